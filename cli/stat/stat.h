/* `pmukit stat`. The command line becomes a job; measuring fills its rows; a format prints them. */
#ifndef PMK_CLI_STAT_H
#define PMK_CLI_STAT_H

#include "cli.h"

#include <pmukit/count.h>

enum { STAT_NS_PER_MS = 1000000, STAT_NS_PER_S = 1000000000, STAT_NUMBER_SIZE = 48 };

/* A running mean and variance. */
struct stat_series {
    uint64_t n;
    double mean, squares;
};

void stat_series_add(struct stat_series *series, double value);
double stat_deviation(const struct stat_series *series);

/* The standard error of the mean, in percent of the mean: what perf prints after "+-". */
double stat_spread(const struct stat_series *series);

/* One event, and what it has counted. */
struct stat_row {
    const struct cli_event *event;
    char *name;    /* in reports */
    pmk_perf perf; /* of its first encoding, by which ratios know it */
    int pass;      /* the run of the command that counts it, under --exact */
    bool optional; /* the user did not name it, so it is left out where it is not supported */
    pmk_error *error;
    pmk_value sum; /* over the runs that counted it */
    struct stat_series counts;
    uint64_t idle_runs; /* which join `counts` as zeros, once a run has counted */
};

void stat_value_add(pmk_value *sum, const pmk_value *value);
void stat_row_add(struct stat_row *row, const pmk_value *value);
bool stat_is_counted(const struct stat_row *row);
bool stat_is_shown(const struct stat_row *row);

/* "counted", "not counted", "not supported" or "not permitted". */
const char *stat_state(const struct stat_row *row);

/* The amounts need a row that is counted. Each is a mean over the runs. */
double stat_amount(const struct stat_row *row); /* in the row's unit */
uint64_t stat_mean(const struct stat_row *row, uint64_t sum);
double stat_share(const struct stat_row *row); /* of the time that it had a counter, in percent */
bool stat_is_whole(const struct stat_row *row);
const char *stat_amount_text(const struct stat_row *row, char text[STAT_NUMBER_SIZE]);

/* Whether it counts nanoseconds, which people read as milliseconds. */
bool stat_is_time(const struct stat_row *row);

/* Whether it is task-clock or cpu-clock. */
bool stat_is_clock(const struct stat_row *row);

struct stat_job;

struct stat_format {
    void (*print)(FILE *stream, const struct stat_job *job);
    bool for_people;
    bool cumulative; /* under -I, a report holds the totals so far, and replaces the one before */
};

extern const struct stat_format stat_table, stat_json, stat_csv, stat_perf_fields, stat_openmetrics;

struct stat_job {
    const struct cli *cli;
    char **command; /* or NULL */
    pmk_count_options target;
    int *pids; /* of -p or -t */
    size_t pid_count;
    const char *subject_kind; /* "command", "pid", "tid", "cpus" or "cgroup" */
    char *subject;            /* the command as a shell would take it, the pids, ... */
    uint64_t repeats, interval_ms;
    bool exact;
    const struct stat_format *format;
    const char *separator; /* of -x */
    struct stat_output *output;
    bool continues_file; /* --append found earlier reports */

    struct cli_events events;
    struct stat_row *rows;
    size_t row_count;
    int pass_count;

    struct stat_series elapsed, user, system; /* seconds, one value for each run */
    double time;                              /* under -I, seconds since the start */
    uint64_t reports;                         /* made so far */
    bool ended;                               /* the command has, so `exit_status` is set */
    int exit_status;                          /* the first that was not 0 */
    int signal;                               /* that ended the command or the runs, or 0 */
};

/* Makes the rows, from -e and -d or the default set. */
int stat_choose_events(struct stat_job *job);
void stat_free_events(struct stat_job *job);

/* Sets the target and the subject, from -p, -t, -a, -C, -G and the command. */
int stat_choose_target(struct stat_job *job);

/* Advice if `word` is an option that only perf has, else NULL. */
const char *stat_instead_of(const char *word);

/* Counts and reports. Gives the exit status. */
int stat_measure(struct stat_job *job);

struct stat_ratio {
    const char *unit; /* such as "instructions per cycle"; NULL if the row has no ratio */
    double value;
    bool is_rate; /* it is only the amount per second */
};

struct stat_ratio stat_ratio_of(const struct stat_job *job, const struct stat_row *row);

/* Calls `note` with each thing that a reader of the counts must know. `hint` may be "". */
typedef void stat_note_taker(void *state, const char *message, const char *hint);
void stat_notes(const struct stat_job *job, stat_note_taker *note, void *state);

#endif
