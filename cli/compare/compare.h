/* `pmukit compare`. A subject is a command or a file of saved results, and the first is the
 * baseline. A row is something that is measured: a time, the peak memory, an event or a metric.
 *
 *     measure.c, saved.c   turn each run into a table of results
 *     samples.c            keeps the value of each row in each run of each subject
 *     verdict.c            works out the changes, and checks them against --fail-above
 *     report.c             writes the report, with text.c or json.c
 *
 * The functions that give an int give an exit status, and have reported any failure. */
#ifndef PMK_CLI_COMPARE_H
#define PMK_CLI_COMPARE_H

#include "results/output.h"

enum { COMPARE_MAX_SUBJECTS = 100 };

#define COMPARE_TIME "duration_time"
#define COMPARE_MEMORY "peak_memory"

struct compare_row {
    char *name, *unit;
    char *pmu;   /* of a metric; NULL for any other row */
    char *label; /* for people: a metric's has its PMU where there are several */
};

/* What one subject has for one row. */
struct compare_cell {
    bool present;
    struct results_series series;
    double *values; /* of each run; fewer than `series.n` if a file gave only their summary */
    size_t value_count, value_capacity;
    pmk_value_state state;
    char *error;            /* why a run gave no value; the others then do not stand for it */
    double least_percent;   /* of the time that it was counted */
    uint32_t marks;         /* PMK_VALUE_* */
    int flagged, unflagged; /* the runs in which a metric was past its threshold, and within it */

    /* Set by compare_judge(), if the baseline has a value too. The percents are NaN where the
     * baseline is 0, and the margin also where no spread is known. */
    bool compared, has_interval, significant;
    double difference, change_percent, margin_percent;
};

struct compare_subject {
    char *name;      /* the command as it was typed, or the file's name */
    bool is_command; /* that is run now */
    uint64_t runs;
    struct compare_cell *cells; /* use compare_cell() and compare_put() */
    size_t cell_capacity;
};

/* --fail-above or --fail-below. */
struct compare_limit {
    char *name;
    double percent; /* negative for --fail-below */
    bool is_upper;
};

/* Starts as {0}. */
struct comparison {
    struct compare_subject *subjects;
    struct compare_row *rows;
    struct compare_limit *limits;
    size_t subject_count, row_count, limit_count;
    size_t subject_capacity, row_capacity, limit_capacity;
    json_t *row_index;
    double
        least_memory; /* in bytes: a command that is run now shows this peak, if its own is less */
    char *cpuid;      /* of the first subject that has one */
    struct results notes;    /* only its notes are used */
    struct results failures; /* likewise: the limits that were passed */
};

/* samples.c */
size_t compare_add_subject(struct comparison *comparison, const char *name, bool is_command);
/* The cell of a row, which is added if it is new. A unit unlike the row's makes it an error. */
struct compare_cell *compare_put(struct comparison *comparison, size_t subject,
                                 const struct compare_row *row);
void compare_add_value(struct compare_cell *cell, double value);
void compare_add_series(struct compare_cell *cell, struct results_series series);
void compare_set_error(struct compare_cell *cell, const char *message);
/* Adds a table's times, and then its metrics and the events that `wanted` marks. */
void compare_add_times(struct comparison *comparison, size_t subject,
                       const struct results *results);
void compare_add_rows(struct comparison *comparison, size_t subject, const struct results *results,
                      const bool *wanted);
/* Notes it if a subject was counted on another CPU than the first. `cpuid` may be NULL. */
void compare_note_cpu(struct comparison *comparison, const char *cpuid);
void compare_free(struct comparison *comparison);

/* NULL if the subject has no such row. */
static inline struct compare_cell *compare_cell(const struct comparison *comparison, size_t subject,
                                                size_t row)
{
    const struct compare_subject *it = &comparison->subjects[subject];
    return row < it->cell_capacity && it->cells[row].present ? &it->cells[row] : NULL;
}

static inline bool compare_has_value(const struct compare_cell *cell)
{
    return cell && cell->series.n && !cell->error;
}

/* saved.c: adds the subject in a file, or those in a report of our own. */
bool compare_is_saved(const char *argument);
int compare_add_saved(struct comparison *comparison, const struct cli *cli, const char *argument);

/* measure.c: runs the subjects that are commands, and reports. Sets `signal` if we were asked to
 * end. */
int compare_measure(struct comparison *comparison, struct cli *cli, struct results_output *output,
                    int *signal);

/* verdict.c */
int compare_read_limits(struct comparison *comparison, const struct cli *cli);
/* Refuses a limit on a row that some subject has no value for, since it could never fail. */
int compare_check_limits(const struct comparison *comparison);
void compare_judge(struct comparison *comparison);

/* report.c. Gives CLI_FAILED if a limit was passed, too. */
int compare_report(struct comparison *comparison, const struct cli *cli,
                   struct results_output *output);

/* text.c and json.c */
void compare_write_table(struct buffer *out, const struct comparison *comparison);
void compare_write_markdown(struct buffer *out, const struct comparison *comparison);
void compare_write_json(struct buffer *out, const struct comparison *comparison);

#endif
