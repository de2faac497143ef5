/* "Did you mean": the known word that is nearest to a mistyped one. */
#ifndef PMK_BASE_GUESS_H
#define PMK_BASE_GUESS_H

#include <stddef.h>

struct pmk_guess {
    const char *typed;
    size_t length;
    const char *best; /* NULL until a word is near enough */
    size_t distance;
};

/* Keeps `word` if it is near, and nearer than the best so far. Letter case does not count. */
void pmk_guess_try(struct pmk_guess *guess, const char *word);

#endif
