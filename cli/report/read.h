/* Reading saved counts into tables of results: our own JSON and CSV, the files of regions, and what
 * `perf stat` prints as text, with -x and with -j. The content tells which it is. */
#ifndef PMK_CLI_REPORT_READ_H
#define PMK_CLI_REPORT_READ_H

#include "results/results.h"

enum { REPORT_MAX_EVENTS = PMK_MAX_COUNT_EVENTS, REPORT_MAX_CELLS = 4000000 };

struct report_news {
    bool is_changed; /* the table may differ from the last in more than its counts and times */
    bool is_last;    /* no other follows. An interval may be the last without this */
};

struct report_source {
    const char *path;  /* "-" is standard input */
    char decimal_mark; /* '.' or ',' for numbers that could have either, or 0 */
    /* Gets each run or interval in turn, with its counts but no ratios or metrics. It may change
     * the table, which lasts until it returns. It gives an exit status, and a failure ends the
     * reading.
     */
    int (*take)(void *state, struct results *results, struct report_news news);
    void *state;
};

/* Gives an exit status. A file with no counts is a failure. Memory does not grow with the number of
 * runs or intervals. */
int report_read(const struct report_source *source);

#endif
