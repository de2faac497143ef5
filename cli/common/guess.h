/* "Did you mean": the nearest of a few words to one that was mistyped. */
#ifndef PMK_CLI_GUESS_H
#define PMK_CLI_GUESS_H

#include <stddef.h>

struct cli_guess {
    const char *typed;
    size_t length;
    const char *best; /* NULL while no word is near */
    size_t distance;
};

void cli_guess_try(struct cli_guess *guess, const char *word);

#endif
