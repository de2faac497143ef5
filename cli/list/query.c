#include "list/query.h"

#include "list/list.h"

#include <stdlib.h>

#define SPACES " \t\n"

/* What a term scores, by where and how it is found. A name's score is the mean of its terms'. */
enum {
    KEYWORD = 1100,
    WORD_IN_NAME = 1000,
    SYNONYM_IN_NAME = 900,
    PART_OF_NAME = 700,
    WORD_IN_TEXT = 400,
    SYNONYM_IN_TEXT = 250,
    PART_OF_TEXT = 150,
    /* Then these are added or taken away. */
    WHOLE_NAME = 600,
    COMMON = 500,
    FOR_EACH_WORD_OF_NAME = 12,
    /* A shorter stem is a part of too many other words. */
    SHORTEST_PART = 4
};

static struct list_word next_typed(const char *text)
{
    text += strspn(text, SPACES);
    return (struct list_word){text, strcspn(text, SPACES)};
}

static bool is_among(struct list_word word, const char *const *words)
{
    for (; *words; words++)
        if (list_is_form_of(word, list_word_of(*words)))
            return true;
    return false;
}

/* How many bytes from `text` on are the hyphenated `phrase`, as whole typed words; or 0. */
static size_t phrase_length(const char *text, const char *phrase)
{
    for (const char *at = text;; phrase++) {
        struct list_word typed = {at, strcspn(at, SPACES "-")};
        struct list_word wanted = {phrase, strcspn(phrase, "-")};
        if (!list_is_form_of(typed, wanted))
            return 0;
        at += typed.length;
        phrase += wanted.length;
        if (!*phrase)
            return *at == '-' ? 0 : (size_t)(at - text);
        at += strspn(at, SPACES "-");
    }
}

static size_t longest_phrase(const char *text, const struct list_line *line)
{
    size_t longest = 0;
    for (const char *const *phrase = line->left; *phrase; phrase++) {
        size_t length = phrase_length(text, *phrase);
        longest = length > longest ? length : longest;
    }
    return longest;
}

static void add_synonyms(struct list_term *term, const char *const *words)
{
    for (; *words; words++) {
        term->synonyms =
            cli_grow(term->synonyms, &term->capacity, term->synonym_count + 1, sizeof *words);
        term->synonyms[term->synonym_count++] = *words;
    }
}

/* The term that starts with `word`: the longest phrase that the vocabulary knows, or that word. */
static struct list_term read_term(struct list_word word)
{
    struct list_term term = {.typed = word};
    const struct list_line *line;
    for (line = list_lines(LIST_MEANS); line->left; line++)
        if (longest_phrase(word.bytes, line) > term.typed.length)
            term.typed.length = longest_phrase(word.bytes, line);
    for (line = list_lines(LIST_MEANS); line->left; line++)
        if (longest_phrase(word.bytes, line) == term.typed.length)
            add_synonyms(&term, line->right);
    for (line = list_lines(LIST_SAME); line->left; line++)
        if (is_among(term.typed, line->right))
            add_synonyms(&term, line->right);
    return term;
}

static void read_terms(struct list_query *query, bool skip_ignored)
{
    for (struct list_word word = next_typed(query->whole.bytes); word.length;
         word = next_typed(word.bytes + word.length)) {
        if (skip_ignored && is_among(word, list_lines(LIST_IGNORE)->right))
            continue;
        query->terms =
            cli_grow(query->terms, &query->capacity, query->count + 1, sizeof *query->terms);
        query->terms[query->count] = read_term(word);
        word = query->terms[query->count++].typed;
    }
}

struct list_query list_read_query(const char *text)
{
    struct list_query query = {.whole = list_word_of(text)};
    read_terms(&query, true);
    if (!query.count)
        read_terms(&query, false);
    return query;
}

void list_free_query(struct list_query *query)
{
    for (size_t i = 0; i < query->count; i++)
        free(query->terms[i].synonyms);
    free(query->terms);
}

static bool has_synonym(const char *text, const struct list_term *term)
{
    for (size_t i = 0; i < term->synonym_count; i++)
        if (list_has_word(text, list_word_of(term->synonyms[i])))
            return true;
    return false;
}

static bool has_part(const char *text, struct list_word word)
{
    struct list_word stem = list_is_plain(word) ? list_stem(word) : word;
    return list_contains(text, word.bytes, stem.length < SHORTEST_PART ? word.length : stem.length);
}

/* AMD's manuals write ex_ret_instr as ExRetInstr, so underscores do not count here. */
static bool is_whole_name(const char *name, struct list_word word, bool or_its_event)
{
    size_t at = 0;
    for (; *name && at < word.length; name++) {
        if (list_fold(*name) == list_fold(word.bytes[at]))
            at++;
        else if (*name != '_')
            return false;
    }
    return at == word.length && (!*name || (or_its_event && list_fold(*name) == ':'));
}

static bool has_keyword(const struct list_term *term, const char *const *keywords)
{
    bool found = is_among(term->typed, keywords);
    /* A phrase is no keyword itself, but its first synonym may be. */
    if (!found && !list_is_plain(term->typed) && term->synonym_count)
        found = is_among(list_word_of(term->synonyms[0]), keywords);
    return found;
}

static int score_term(const struct list_term *term, const char *const *texts,
                      const struct list_line *common)
{
    const char *name = texts[0];
    if (list_is_glob(term->typed.bytes, term->typed.length))
        return list_fits(name, term->typed.bytes, term->typed.length) ? WORD_IN_NAME : 0;
    if (common && has_keyword(term, common->right))
        return KEYWORD;
    if (list_has_word(name, term->typed) || is_whole_name(name, term->typed, true))
        return WORD_IN_NAME;
    if (has_synonym(name, term))
        return SYNONYM_IN_NAME;
    if (has_part(name, term->typed))
        return PART_OF_NAME;
    int best = 0;
    while (*++texts && best < WORD_IN_TEXT) {
        int score = list_has_word(*texts, term->typed)                             ? WORD_IN_TEXT
                    : has_synonym(*texts, term)                                    ? SYNONYM_IN_TEXT
                    : list_contains(*texts, term->typed.bytes, term->typed.length) ? PART_OF_TEXT
                                                                                   : 0;
        best = score > best ? score : best;
    }
    return best;
}

/* The line that names this event or metric as a common one, and its place among those lines. */
static const struct list_line *common_line(const char *name, int *place)
{
    const struct list_line *first = list_lines(LIST_COMMON);
    for (const struct list_line *line = first; line->left; line++) {
        for (const char *const *it = line->left; *it; it++) {
            if (list_fold(**it) == list_fold(*name) && list_fits(name, *it, strlen(*it))) {
                *place = (int)(line - first);
                return line;
            }
        }
    }
    return NULL;
}

int list_score(const struct list_query *query, const char *const *texts)
{
    int place = 0;
    const struct list_line *common = query->count ? common_line(texts[0], &place) : NULL;
    size_t sum = 0;
    for (size_t i = 0; i < query->count; i++) {
        int score = score_term(&query->terms[i], texts, common);
        if (!score)
            return 0;
        sum += (size_t)score;
    }
    /* A pattern with wildcards asks for a listing, which keeps its order. */
    if (!query->count || list_is_glob(query->whole.bytes, query->whole.length))
        return WORD_IN_NAME;
    int score = (int)(sum / query->count);
    if (common && score >= LIST_GOOD_SCORE)
        score += COMMON - 2 * place;
    else
        score -= FOR_EACH_WORD_OF_NAME * (int)list_count_words(texts[0]);
    score += is_whole_name(texts[0], query->whole, false) ? WHOLE_NAME : 0;
    return score > 1 ? score : 1;
}
