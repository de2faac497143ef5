/* The patterns that `pmukit list` searches by. */
#include "list/list.h"

static char fold(char c)
{
    return pmk_lower((char)(c == '.' ? ':' : c));
}

static bool starts_with(const char *text, const char *start, size_t length)
{
    size_t same = 0;
    while (same < length && fold(text[same]) == fold(start[same]))
        same++;
    return same == length;
}

bool list_starts_with(const char *text, const char *start)
{
    return starts_with(text, start, strlen(start));
}

static bool contains(const char *text, const char *word, size_t length)
{
    for (; *text; text++)
        if (starts_with(text, word, length))
            return true;
    return false;
}

/* Only the last star is ever retried, so the time is at most the product of the lengths. */
static bool fits(const char *text, const char *word, const char *end)
{
    const char *star = NULL, *resume = NULL;
    while (*text) {
        if (word < end && *word == '*') {
            star = ++word;
            resume = text;
        } else if (word < end && (*word == '?' || fold(*word) == fold(*text))) {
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

static bool word_matches(const char *word, size_t length, const char *const *texts)
{
    if (strcspn(word, "*?") < length)
        return fits(texts[0], word, word + length);
    for (; *texts; texts++)
        if (contains(*texts, word, length))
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
