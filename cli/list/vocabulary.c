#include "list/vocabulary.h"

#include "base/embed.h"
#include "list/list.h"

#include <stdlib.h>

PMK_EMBED(list_vocabulary_text, LIST_VOCABULARY_PATH);

enum { SHORTEST_STEM = 3 };

static const char keywords[LIST_KEYWORD_COUNT][8] = {"endings", "ignore", "same", "means",
                                                     "common",  "topic",  "lacks"};

static struct {
    struct list_line *at;
    size_t count, capacity;
} lines[LIST_KEYWORD_COUNT];

/* What `lines` points into. */
static char *copied_text;
static const char **all_words;

/* Splits a line in place into `words`, and returns the room after them. */
static const char **read_line(char *line, const char **words)
{
    const char *keyword = strtok(line, " \r");
    struct list_line it = {words, NULL};
    for (const char *word; (word = strtok(NULL, " \r")); words++) {
        *words = strcmp(word, ":") ? word : NULL;
        it.right = *words ? it.right : words + 1;
    }
    for (int i = 0; it.right && i < LIST_KEYWORD_COUNT; i++) {
        if (strcmp(keyword, keywords[i]) != 0)
            continue;
        lines[i].at = cli_grow(lines[i].at, &lines[i].capacity, lines[i].count + 2, sizeof it);
        lines[i].at[lines[i].count++] = it;
        lines[i].at[lines[i].count] = (struct list_line){0};
    }
    return words + 1;
}

const struct list_line *list_lines(enum list_keyword keyword)
{
    static const struct list_line none;
    if (!copied_text) {
        size_t length = strlen(list_vocabulary_text);
        copied_text = cli_copy(list_vocabulary_text, length);
        const char **room = all_words = cli_allocate(length + 1, sizeof *all_words);
        for (char *line = copied_text, *end; (end = strchr(line, '\n')); line = end + 1) {
            *end = '\0';
            room = *line == '#' ? room : read_line(line, room);
        }
    }
    return lines[keyword].at ? lines[keyword].at : &none;
}

void list_forget_vocabulary(void)
{
    for (int i = 0; i < LIST_KEYWORD_COUNT; i++)
        free(lines[i].at);
    memset(lines, 0, sizeof lines);
    free(all_words);
    free(copied_text);
    copied_text = NULL;
    all_words = NULL;
}

static bool is_letter_or_digit(char c)
{
    return (pmk_lower(c) >= 'a' && pmk_lower(c) <= 'z') || (c >= '0' && c <= '9');
}

struct list_word list_word_of(const char *text)
{
    return (struct list_word){text, strlen(text)};
}

struct list_word list_stem(struct list_word word)
{
    for (const char *const *ending = list_lines(LIST_ENDINGS)->right; *ending; ending++) {
        size_t length = strlen(*ending), rest = word.length - length;
        if (word.length < length + SHORTEST_STEM || !pmk_spells(word.bytes + rest, length, *ending))
            continue;
        /* The second of two equal letters is no ending: "miss" is not the plural of "mis". */
        if (length > 1 || pmk_lower(word.bytes[rest - 1]) != **ending)
            return (struct list_word){word.bytes, rest};
    }
    return word;
}

static bool start_alike(struct list_word a, struct list_word b, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (pmk_lower(a.bytes[i]) != pmk_lower(b.bytes[i]))
            return false;
    return true;
}

bool list_is_form_of(struct list_word a, struct list_word b)
{
    if (!a.length || !b.length || !start_alike(a, b, 1))
        return false;
    a = list_stem(a);
    b = list_stem(b);
    return a.length == b.length && start_alike(a, b, a.length);
}

/* The first word at or after `text`; it is empty at the end. */
static struct list_word next_word(const char *text)
{
    while (*text && !is_letter_or_digit(*text))
        text++;
    size_t length = 0;
    while (is_letter_or_digit(text[length]))
        length++;
    return (struct list_word){text, length};
}

bool list_is_plain(struct list_word word)
{
    struct list_word first = next_word(word.bytes);
    return first.bytes == word.bytes && first.length >= word.length;
}

bool list_has_word(const char *text, struct list_word word)
{
    if (!list_is_plain(word))
        return list_contains(text, word.bytes, word.length);
    for (struct list_word it = next_word(text); it.length; it = next_word(it.bytes + it.length))
        if (list_is_form_of(it, word))
            return true;
    return false;
}

size_t list_count_words(const char *text)
{
    size_t count = 0;
    for (struct list_word it = next_word(text); it.length; it = next_word(it.bytes + it.length))
        count++;
    return count;
}
