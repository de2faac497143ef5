#include "base/guess.h"

#include "base/text.h"

enum { MAX_LENGTH = 96, EDIT = 4 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours. */
static size_t edits(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][MAX_LENGTH + 1];
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            char x = pmk_upper(a[i - 1]), y = pmk_upper(b[j - 1]);
            row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + (x != y));
            if (i > 1 && j > 1 && x == pmk_upper(b[j - 2]) && y == pmk_upper(a[i - 2]))
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

static bool starts_with(const char *word, const char *start, size_t length)
{
    size_t same = 0;
    while (same < length && word[same] && pmk_upper(word[same]) == pmk_upper(start[same]))
        same++;
    return same == length;
}

void pmk_guess_try(struct pmk_guess *guess, const char *word)
{
    size_t length = strlen(word), typed = guess->length, allowed = least(typed / 3, 3);
    if (length > MAX_LENGTH || typed > MAX_LENGTH)
        return;
    size_t gap = length > typed ? length - typed : typed - length;
    size_t distance = gap <= allowed ? EDIT * edits(guess->typed, typed, word, length) : SIZE_MAX;
    if (distance > EDIT * allowed)
        distance = SIZE_MAX;
    /* A word cut short is likelier than a slip of the same size, and is near however short. */
    if (typed >= 3 && starts_with(word, guess->typed, typed))
        distance = least(EDIT * gap, 2 * EDIT + gap) - (gap > 0);
    if (distance != SIZE_MAX && (!guess->best || distance < guess->distance)) {
        guess->best = word;
        guess->distance = distance;
    }
}

void pmk_name_list_add(struct pmk_name_list *names, const char *name)
{
    enum { MAX_NAMED = 20, ROOM_FOR_COUNT = 32 };
    if (++names->count > MAX_NAMED || names->left_out ||
        names->length + strlen(name) + ROOM_FOR_COUNT > sizeof names->buffer) {
        names->left_out++;
        return;
    }
    struct pmk_text text = {names->buffer, sizeof names->buffer, names->length};
    pmk_text_addf(&text, "%s%s", names->length ? ", " : "", name);
    names->length = text.length;
}

const char *pmk_name_list_finish(struct pmk_name_list *names)
{
    struct pmk_text text = {names->buffer, sizeof names->buffer, names->length};
    if (names->left_out)
        pmk_text_addf(&text, " and %zu more", names->left_out);
    return names->buffer;
}
