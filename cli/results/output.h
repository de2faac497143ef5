/* In which format reports are written, and where. A file never holds half of one. The functions
 * that give an int give an exit status. */
#ifndef PMK_CLI_RESULTS_OUTPUT_H
#define PMK_CLI_RESULTS_OUTPUT_H

#include "results/format.h"

/* A command offers those of the options that suit it; --json is shared by all. */
#define RESULTS_FORMAT_OPTIONS                                                     \
    {"csv", 0, NULL, "print CSV with a header"},                                   \
        {"field-separator", 'x', "SEP", "print the fields of `perf stat -x SEP`"}, \
        {"json-output", 'j', NULL, "print the lines of `perf stat -j`"},           \
        {"openmetrics", 0, NULL, "print OpenMetrics, for Prometheus"},             \
    {                                                                              \
        "metric-only", 0, NULL, "print the metrics without the counts behind them" \
    }

struct results_output {
    const struct results_format *format;
    struct results_style style;
    /* Asked whenever a signal interrupts a write, with whether any bytes went out. If it gives
     * true, this and all later reports are dropped. May be NULL. */
    bool (*gives_up)(void *state, bool made_progress);
    void *state;
    bool gave_up;

    /* For output.c alone. */
    const char *name; /* for messages */
    char *path;       /* of the file that the first report replaces, or NULL */
    int fd;           /* where reports are added, or -1 */
    bool owns_fd;
    FILE *stream; /* in place of both, or NULL */
    struct buffer text;
    json_t *shown_notes; /* the messages of the intervals so far, as keys; or NULL */
};

/* Reads the options that choose a format. Call it first, and results_output_close() last. */
int results_choose_format(struct results_output *output, const struct cli *cli);

/* Reads -o and --append, and refuses now what would fail only after the run. An existing file stays
 * as it is. With no -o, reports go to `usual`: stderr, at once, or stdout, through its buffer. */
int results_output_open(struct results_output *output, const struct cli *cli, FILE *usual);
void results_output_close(struct results_output *output);

/* Writes the table. */
int results_write(struct results_output *output, const struct results *results);

/* Writes a report that the caller has made, such as through open_memstream(). */
int results_deliver(struct results_output *output, const char *bytes, size_t length);

/* Whether a line for people on stderr would spoil no report. */
bool results_may_remark(const struct results_output *output);

#endif
