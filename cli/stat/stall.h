/* Writing a report while signals are blocked. A reader that has stalled must not keep Ctrl-C or
 * SIGTERM from the command, nor keep us alive after them. */
#ifndef PMK_CLI_STAT_STALL_H
#define PMK_CLI_STAT_STALL_H

#include "results/output.h"
#include "stat/process.h"

struct stat_stall_guard {
    struct stat_watch *watch;
    struct results_output *output;
    uint64_t stalled_since_ns; /* once we have been asked to end; else 0 */
    struct sigaction on_alarm;
    sigset_t mask;
};

/* Write to `output` between these two. */
void stat_guard_writes(struct stat_stall_guard *guard, struct stat_watch *watch,
                       struct results_output *output);
void stat_end_guard(struct stat_stall_guard *guard);

/* results_write() and results_deliver() with a guard. */
int stat_write(struct stat_watch *watch, struct results_output *output,
               const struct results *results);
int stat_deliver(struct stat_watch *watch, struct results_output *output, const char *bytes,
                 size_t length);

#endif
