/* The words that the search knows, from data/search.txt. */
#ifndef PMK_CLI_LIST_VOCABULARY_H
#define PMK_CLI_LIST_VOCABULARY_H

#include <stdbool.h>
#include <stddef.h>

enum list_keyword {
    LIST_ENDINGS,
    LIST_IGNORE,
    LIST_SAME,
    LIST_MEANS,
    LIST_COMMON,
    LIST_TOPIC,
    LIST_LACKS,
    LIST_KEYWORD_COUNT
};

/* A line's words before and after its colon. Each list ends with NULL. */
struct list_line {
    const char *const *left, *const *right;
};

/* The lines with this keyword, ended by one with no `left`. They last until the second call. */
const struct list_line *list_lines(enum list_keyword keyword);
void list_forget_vocabulary(void);

/* Part of a text. */
struct list_word {
    const char *bytes;
    size_t length;
};

struct list_word list_word_of(const char *text);

/* The start of a word that its forms share: "branch" for "branches". */
struct list_word list_stem(struct list_word word);

/* Whether two words are forms of one, in any letter case. */
bool list_is_form_of(struct list_word a, struct list_word b);

/* Whether `text` has a form of `word` among its own words. A word with punctuation in it need only
 * be a part of the text. */
bool list_has_word(const char *text, struct list_word word);

/* Whether it has only letters and digits. */
bool list_is_plain(struct list_word word);

size_t list_count_words(const char *text);

#endif
