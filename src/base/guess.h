/* Words for a hint: the known one that is nearest to a mistyped one, or a list of them. */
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

/* A list of names for a hint, cut short with "and N more". Starts as {0}. */
struct pmk_name_list {
    char buffer[320];
    size_t length, count, left_out;
};

void pmk_name_list_add(struct pmk_name_list *names, const char *name);
const char *pmk_name_list_finish(struct pmk_name_list *names);

#endif
