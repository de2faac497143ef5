/* The table of results: what some events counted, and what some metrics make of that, in each part
 * of a target, for one run or one interval.
 *
 *     stat/ or report/     add the events and the parts, and fill in the counts
 *     results/metrics.h    works out the metrics, and the ratio beside each count
 *     results/output.h     writes the table in the format that the user chose
 *
 * The table owns all its strings. It starts as {0}. */
#ifndef PMK_CLI_RESULTS_H
#define PMK_CLI_RESULTS_H

#include "cli.h"

enum { RESULTS_NS_PER_MS = 1000000, RESULTS_NS_PER_S = 1000000000 };

/* A running mean and variance. */
struct results_series {
    uint64_t n;
    double mean, squares;
};

void results_series_add(struct results_series *series, double value);
double results_deviation(const struct results_series *series);

/* The series of `n` values that has this mean and standard deviation. */
struct results_series results_series_of(uint64_t n, double mean, double deviation);

/* The standard error of the mean, in percent of the mean: what perf prints after "+-". */
double results_spread(const struct results_series *series);

/* The values that were merged into one, such as those of a program's ranks. */
struct results_range {
    uint64_t n;
    double least, most;
};

struct results_event {
    char *name;       /* in reports */
    char *string;     /* what was counted, where `name` is only a label; else NULL */
    char *unit;       /* "" for a plain count */
    double scale;     /* a raw count times this is in `unit` */
    pmk_error *error; /* why it is not supported or not permitted, or NULL */
    int pass;         /* events of one pass were on the counters together; -1 if unknown */
    bool left_out;    /* the user did not name it, and the machine lacks it */
    int next_copy;    /* the next event of the same name, or -1 */
    int last_copy;    /* kept up to date in the first of a name only */
};

/* The figure beside a count, such as the instructions per cycle. */
struct results_ratio {
    const char *unit; /* NULL if there is none */
    double value;
    bool is_rate; /* it is only the amount per second */
};

/* What one event counted in one part. Of several runs, each number is the mean. */
struct results_count {
    bool present;  /* false where the event has no counter in this part */
    bool is_whole; /* the amount is exactly `whole`, whose last digits a double could lose */
    bool has_raw;
    pmk_value_state state;
    uint32_t marks;               /* PMK_VALUE_* */
    struct results_series amount; /* in the event's unit; one value for each run that counted */
    uint64_t whole, raw, enabled_ns, running_ns;
    double percent; /* the share of the time that it had a counter */
    double margin;  /* how far off the amount may be; see pmk_value_margin() */
    struct results_range range;
    struct results_ratio ratio;
};

/* What one metric comes to in one part. */
struct results_value {
    bool present;   /* false where its events have no counter in this part */
    uint32_t marks; /* those of its events */
    int missing;    /* the table's event that has no count, or -1 */
    pmk_metric_value result;
    struct results_range range;
};

/* What tells one part from another. All three are NULL for the total. */
struct results_key {
    const char *label;  /* as perf prints it: CPU3, S0-D0-C1, N0 or name-tid */
    const char *cgroup; /* its name */
    const char *region; /* outer/inner; `label` is then the thread */
};

struct results_part {
    struct results_key key;
    int cpu_count;                /* of a core, die, socket or node */
    double calls, elapsed_s;      /* of a region */
    uint64_t sources;             /* how many parts were merged into it */
    struct results_count *counts; /* use results_count() and results_put() */
    size_t count_capacity;
    struct results_value *values; /* one for each metric, once they are evaluated */
};

enum results_split {
    RESULTS_TOTAL,
    RESULTS_BY_CPU,
    RESULTS_BY_CORE,
    RESULTS_BY_DIE,
    RESULTS_BY_SOCKET,
    RESULTS_BY_NODE,
    RESULTS_BY_THREAD,
    RESULTS_SPLIT_COUNT
};

/* "total", then "cpu", "core" and the other keys of `perf stat -j`. */
extern const char *const results_split_names[RESULTS_SPLIT_COUNT];

/* By pmk_scope, and by pmk_value_state. */
extern const char *const results_scope_names[PMK_SCOPE_UNKNOWN + 1];
extern const char *const results_state_names[PMK_VALUE_NOT_PERMITTED + 1];

/* Whether such parts are sums over CPUs, for which perf prints how many. */
static inline bool results_sums_cpus(enum results_split split)
{
    return split >= RESULTS_BY_CORE && split <= RESULTS_BY_NODE;
}

/* A mark says how a count differs from a plain count of the target. */
struct results_mark {
    uint32_t flag;      /* PMK_VALUE_* */
    const char *key;    /* in JSON, CSV and OpenMetrics */
    const char *remark; /* in the table */
};

enum { RESULTS_MARK_COUNT = 8 };

extern const struct results_mark results_marks[RESULTS_MARK_COUNT + 1]; /* ends with {0} */

struct results_note {
    char *message, *hint; /* the hint may be "" */
};

/* Named numbers, such as those that formulas need of a machine. */
struct results_constants {
    pmk_constant *items;
    size_t count, capacity;
};

void results_set_constant(struct results_constants *constants, const char *name, double value);
void results_free_constants(struct results_constants *constants);

struct results {
    /* Whose counts they are. */
    char *target_kind; /* "command", "pid", "tid", "cpus", "cgroup" or "file" */
    char *target;      /* the command as a shell would take it, the pids, and so on */
    char *cpus;        /* those on which cgroups were counted, or NULL for all */
    json_t *command;   /* its words, or NULL */
    char *cpuid;       /* or NULL if it is unknown */
    char *metric_list; /* the metrics that were asked for, or NULL */
    struct results_constants constants;
    enum results_split split;
    pmk_scope scope; /* how much of the machine each part covers */

    /* How they were counted. */
    bool is_interval;
    double time_s;                               /* at the end of the interval, since the start */
    struct results_series elapsed, user, system; /* seconds, one value for each run */
    double *run_times;                           /* each value of `elapsed`, or NULL */
    uint64_t repeats;                            /* the runs asked for, or 0 */
    uint64_t sources;                            /* how many tables were merged into this, or 0 */
    int pass_count;                              /* the runs that --exact needed, or 0 */
    bool has_regions;
    bool ended; /* the command has, so `exit_status` is set */
    int exit_status, signal;

    struct results_event *events;
    struct results_part *parts;
    struct results_note *notes;
    size_t event_count, part_count, note_count;
    const struct results_metrics *metrics; /* as results_evaluate() was given them, or NULL */

    size_t event_capacity, part_capacity, note_capacity;
    json_t *event_index, *part_index, *note_index; /* hash tables, from a name to its number */
};

void results_free(struct results *results);

/* Replaces one of the table's strings by a copy of `text`, which may be NULL. */
void results_set_text(char **field, const char *text);
void results_set_target(struct results *results, const char *kind, const char *name);

/* Adding an event or a part may move the others. */
size_t results_add_event(struct results *results, const char *name, const char *unit);
void results_set_error(struct results_event *event, const pmk_error *error);

/* The first event of this name, or -1. */
int results_find_event(const struct results *results, const char *name);

/* The part with this key, which is added if it is new. */
struct results_part *results_part(struct results *results, struct results_key key);

/* Drops the parts and the notes, and keeps the events for the next interval. */
void results_clear(struct results *results);

/* Tells the reader something that the counts do not show. A message is kept once. */
PMK_PRINTF(3, 4)
void results_note(struct results *results, const char *hint, const char *format, ...);
void results_clear_notes(struct results *results);

/* An event's count in a part, to read; NULL where it is not present. */
static inline const struct results_count *results_count(const struct results_part *part,
                                                        size_t event)
{
    return event < part->count_capacity && part->counts[event].present ? &part->counts[event]
                                                                       : NULL;
}

/* The same to write, made present. */
struct results_count *results_put(struct results_part *part, size_t event);

static inline bool results_is_counted(const struct results_count *count)
{
    return count && count->state == PMK_VALUE_COUNTED;
}

/* Whether it counts nanoseconds, which people read as milliseconds. */
static inline bool results_is_time(const struct results_event *event)
{
    return strcmp(event->unit, "ns") == 0;
}

/* What the key `part` holds: the label, else the cgroup, else NULL. */
static inline const char *results_part_name(const struct results_part *part)
{
    return part->key.label ? part->key.label : part->key.cgroup;
}

#endif
