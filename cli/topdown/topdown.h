/* `pmukit topdown`: where a program's time goes in the core, and what to try.
 *
 *   command.c  reads the options
 *   steps.c    measures the top of the tree and then, with --drill, the children of flagged nodes
 *   tree.c     keeps the values, and finds the bottleneck
 *   trust.c    notes why the result may mislead
 *   verdict.c  works out what both forms of the report say
 *   words.c    writes the report for people, and report_json.c that for programs */
#ifndef PMK_CLI_TOPDOWN_H
#define PMK_CLI_TOPDOWN_H

#include "stat/stat.h"
#include "topdown/tree.h"

/* The first rows of the first step's table. */
#define TOPDOWN_SOFTWARE_EVENTS \
    "task-clock,context-switches,cpu-migrations,page-faults,major-faults"
enum { TOPDOWN_SOFTWARE_EVENT_COUNT = 5 };

/* The least and the most that one event has counted, in the runs that had it. */
struct topdown_spread {
    char *event;
    double least, most;
};

struct topdown {
    const struct cli *cli;
    const struct stat_target *target;
    struct results_output *output;
    uint64_t level; /* the deepest to measure, or 0 if the user did not say */
    uint64_t timeout_ms;
    bool drills, exact, shows_all;

    bool has_pmu; /* the kernel drives the CPU's counters */
    /* The formulas need a whole core, so the target's tasks are taken to have theirs to themselves.
     */
    bool assumes_own_cores;
    bool has_shared_cores; /* that proved false, so the tree is withheld */
    struct topdown_trees trees;
    /* The first step. Its table also has the software events, and takes the notes of all steps. */
    struct stat_job first;
    json_t *events; /* the rows of all steps */
    int runs;
    int exit_status, signal;

    /* For trust.c. */
    struct topdown_spread *spreads;
    size_t spread_count, spread_capacity;
    pmk_counters *cpu_times;
};

/* steps.c. Gives an exit status; `runs` is 0 if nothing was measured. */
int topdown_measure(struct topdown *it, struct stat_watch *watch);

/* verdict.c. Whether a tree has values. If none has, the report is that of the software events. */
bool topdown_has_tree(const struct topdown *it);
const char *topdown_why_no_tree(const struct topdown *it);

/* trust.c, in the order in which they are called. */
void topdown_watch_cpus(struct topdown *it);
void topdown_note_counts(struct topdown *it, const struct results *results);
void topdown_check_own_cores(struct topdown *it);
void topdown_note_doubts(struct topdown *it);
void topdown_free_doubts(struct topdown *it);

/* Whether the target is a command, processes or threads, and not CPUs or a cgroup. */
static inline bool topdown_is_for_tasks(const struct topdown *it)
{
    return it->target->options.target < PMK_TARGET_CPUS;
}

/* Whether the tasks were on a CPU for less than half of the first step, and whether that step
 * was too short for anything but the program's start and end to show. */
bool topdown_mostly_waited(const struct topdown *it);
bool topdown_is_brief(const struct topdown *it);

/* What a software event counted in the first step, or NaN. */
double topdown_amount(const struct topdown *it, const char *event);

/* The CPU time of the target's tasks in the first step over its length; NaN for a target of
 * CPUs. */
double topdown_cpus_used(const struct topdown *it);

/* A core type's share of the tasks' CPU time, in percent; NaN for a target of CPUs. */
double topdown_time_percent(const struct topdown *it, const struct topdown_tree *tree);

/* The node that has something to say of a bottleneck: itself, or the nearest one above it. */
const struct topdown_node *topdown_adviser(const struct topdown_node *bottleneck);

/* For a shell: each use of the option `name`, spelled as `flag`; and the options and the command
 * that say what is measured. */
void topdown_write_option(struct buffer *out, const struct topdown *it, const char *name,
                          const char *flag);
void topdown_write_target(struct buffer *out, const struct topdown *it);

/* The command that finds where in the program a bottleneck arises. False if there is none. */
bool topdown_write_profile_line(struct buffer *out, const struct topdown *it,
                                const struct topdown_tree *tree);

void topdown_write_words(struct buffer *out, const struct topdown *it);
void topdown_write_json(struct buffer *out, const struct topdown *it);

#endif
