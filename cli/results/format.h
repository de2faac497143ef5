/* The writers: one for each format. */
#ifndef PMK_CLI_RESULTS_FORMAT_H
#define PMK_CLI_RESULTS_FORMAT_H

#include "results/buffer.h"
#include "results/metrics.h"

/* What a writer must know beside the table. */
struct results_style {
    const char *separator; /* of -x */
    uint64_t reports;      /* written so far */
    bool one_line;         /* JSON: other reports come before or after this one */
    bool metrics_only;     /* leave out the rows of events */
    bool lists_runs;       /* the table shows the time of each run */
    /* CSV: the columns that the file's header has already, or 0 if it needs one. */
    size_t header_columns;
};

struct results_format {
    void (*write)(struct buffer *out, const struct results *results, struct results_style *style);
    bool for_people;
    bool has_notes;  /* else the notes go to stderr, as warnings */
    bool cumulative; /* under -I, a report holds the totals so far, and replaces the one before */
};

extern const struct results_format results_table, results_json, results_csv, results_perf_fields,
    results_perf_json, results_openmetrics;

/* An event's count in a part, or NULL if it gets no row. */
static inline const struct results_count *results_row(const struct results *results,
                                                      const struct results_style *style,
                                                      const struct results_part *part, size_t event)
{
    return style->metrics_only || results->events[event].left_out ? NULL
                                                                  : results_count(part, event);
}

/* The amount of an event that was counted, with all its digits. */
static inline struct numeral results_amount(const struct results_count *count)
{
    return count->is_whole ? numeral_whole(count->whole) : numeral_real(count->amount.mean, 15);
}

/* The notes as the table has them, for commands whose text has another shape. */
void results_write_notes(struct buffer *out, const struct results *results);

/* For commands whose JSON has another shape round the same rows: the whole table, as --json prints
 * it. Take "events", "metrics" or "notes" from it, and add keys. */
json_t *results_to_json(const struct results *results);

#endif
