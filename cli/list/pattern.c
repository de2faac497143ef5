/* Matching a word with a text letter by letter, with or without wildcards. */
#include "list/list.h"

static bool starts_with(const char *text, const char *start, size_t length)
{
    size_t same = 0;
    while (same < length && list_fold(text[same]) == list_fold(start[same]))
        same++;
    return same == length;
}

bool list_starts_with(const char *text, const char *start)
{
    return starts_with(text, start, strlen(start));
}

bool list_contains(const char *text, const char *word, size_t length)
{
    for (; *text; text++)
        if (starts_with(text, word, length))
            return true;
    return false;
}

/* Only the last star is ever retried, so the time is at most the product of the lengths. */
bool list_fits(const char *text, const char *word, size_t length)
{
    const char *end = word + length, *star = NULL, *resume = NULL;
    while (*text) {
        if (word < end && *word == '*') {
            star = ++word;
            resume = text;
        } else if (word < end && (*word == '?' || list_fold(*word) == list_fold(*text))) {
            word++;
            text++;
        } else if (star) {
            word = star;
            text = ++resume;
        } else {
            return false;
        }
    }
    return word + strspn(word, "*") >= end;
}

bool list_is_glob(const char *word, size_t length)
{
    return memchr(word, '*', length) || memchr(word, '?', length);
}

static bool word_matches(const char *word, size_t length, const char *const *texts)
{
    if (list_is_glob(word, length))
        return list_fits(texts[0], word, length);
    for (; *texts; texts++)
        if (list_contains(*texts, word, length))
            return true;
    return false;
}

bool list_matches(const char *pattern, const char *const *texts)
{
    for (const char *word = pattern; *(word += strspn(word, " \t\n"));) {
        size_t length = strcspn(word, " \t\n");
        if (!word_matches(word, length, texts))
            return false;
        word += length;
    }
    return true;
}
