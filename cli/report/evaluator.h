/* The metrics of saved counts. A file says on which CPU it was counted and what the constants were,
 * so the metrics are compiled once its first table has been read, and anew if a later one differs.
 * The functions that give an int give an exit status. */
#ifndef PMK_CLI_REPORT_EVALUATOR_H
#define PMK_CLI_REPORT_EVALUATOR_H

#include "results/buffer.h"
#include "results/metrics.h"

struct report_evaluator {
    struct cli *cli; /* whose context this opens */
    char *list;      /* of -M, or NULL for every metric that the counts allow */
    /* With no -M: keep the metrics that the counts do not allow, so that the list is the same for
     * every table. report_hide_unallowed() takes their rows out. */
    bool keeps_all;
    struct results_metrics metrics;
    struct results_formulas ratios;

    /* For evaluator.c alone. */
    struct results_constants given, of_host;
    char *cpuid;             /* the file's, for which the context was made; or NULL */
    char *saved_list;        /* the metrics that the file was saved with, or NULL */
    struct buffer signature; /* all of a table that the compiled metrics depend on */
    /* With no -M, those for want of which some metrics were left out. */
    struct results_constants lacking;
};

/* Reads -M and --const. Close it after a failure too. */
int report_evaluator_open(struct report_evaluator *evaluator, struct cli *cli);
void report_evaluator_close(struct report_evaluator *evaluator);

/* Adds the user's CPU and constants to a table, and finds the metrics' events in it. Unless
 * `is_changed`, the table has the events of the last call's. */
int report_prepare(struct report_evaluator *evaluator, struct results *results, bool is_changed);

/* Notes what was assumed about a table that has been evaluated. */
void report_note_assumptions(const struct report_evaluator *evaluator, struct results *results);

void report_hide_unallowed(struct report_evaluator *evaluator, struct results *results);

#endif
