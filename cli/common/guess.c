#include "common/guess.h"

#include "base/text.h"

enum { LONGEST = 32 };

/* The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`. */
static size_t edits(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[LONGEST + 1][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)(i + j);
            if (i && j) {
                best = cost[i - 1][j - 1] + (pmk_lower(a[i - 1]) != b[j - 1]);
                if (cost[i - 1][j] < best)
                    best = cost[i - 1][j] + 1;
                if (cost[i][j - 1] < best)
                    best = cost[i][j - 1] + 1;
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] &&
                cost[i - 2][j - 2] < best)
                best = cost[i - 2][j - 2] + 1;
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

void cli_guess_try(struct cli_guess *guess, const char *word)
{
    size_t length = strlen(word);
    if (guess->length > LONGEST || length > LONGEST)
        return;
    bool starts_it = guess->length > 1 && strncmp(guess->typed, word, guess->length) == 0;
    size_t distance = starts_it ? 1 : edits(guess->typed, guess->length, word, length);
    if (distance <= (length > 4 ? 2U : 1U) && (!guess->best || distance < guess->distance)) {
        guess->best = word;
        guess->distance = distance;
    }
}
