/* Measuring: from a target, some events and some metrics to a table of results. `pmukit stat` is
 * one user of this (see command.c). The steps are:
 *
 *     struct stat_job job = {.cli = cli, .target = &target};     see target.h
 *     stat_add_events(&job, "cycles,{a,b}", false);              any number of times
 *     stat_prepare(&job, "TopdownL1", 0);
 *     stat_measure(&job, &watch);                                see process.h
 *     ... read job.results, or write it with results/output.h
 *     stat_free(&job);
 *
 * The functions that give an int give an exit status, and have reported any failure. Measuring
 * needs Linux. */
#ifndef PMK_CLI_STAT_H
#define PMK_CLI_STAT_H

#include "results/output.h"
#include "stat/target.h"

struct stat_watch;
struct stat_control;
struct stat_tally;

/* What measuring knows of an event beside the table's own entry, which has the same number. */
struct stat_row {
    char *text;
    struct cli_place place;
    int group;
    const char *filter; /* or NULL */
    bool optional;      /* the user did not name it, so it is left out where it is not supported */
    pmk_perf perf;      /* of its first encoding */
};

struct stat_job {
    /* The caller sets these first. Zero is the default for all but the first two. */
    const struct cli *cli; /* with its context open */
    const struct stat_target *target;
    struct results_output *output; /* for intervals and for progress; else it may be NULL */
    struct stat_control *control;
    const char *before, *after; /* shell commands to run round each run */
    uint64_t repeats;
    uint64_t timeout_ms; /* of each run. With no command, this is a time slice */
    uint64_t delay_ms;
    uint64_t interval_ms, interval_count;
    enum results_split split;
    bool exact;           /* run once for each pass */
    bool no_inherit;      /* leave out the threads and children that are made later */
    bool regions;         /* count in the command's own regions, and nowhere else */
    bool starts_disabled; /* until `control` says otherwise */

    struct results results;
    struct results_metrics metrics;

    /* For the files of this folder. */
    struct stat_row *rows;
    size_t row_count, row_capacity;
    struct results_formulas ratios;
    struct stat_tally *tallies; /* for each part, one for each row */
    size_t tally_count, tally_capacity;
    size_t run_capacity;
    json_t *region_threads; /* their names in the first run, in the order in which they were made */
    int group_count;
    int named_groups; /* those that the user made; the later ones are the metrics' */
    int missed_threads;
    bool split_groups; /* some of the metrics' groups had to be split */
    bool timed_out;
    bool regions_differ; /* a region's calls were not the same in every run */
};

/* Adds the events of one argument of -e, which must outlive the job. */
int stat_add_events(struct stat_job *job, const char *list, bool optional);

/* Adds those of -e, with their --filter, and of -d. With `usual`, and no -e, adds the usual set. */
int stat_choose_events(struct stat_job *job, bool usual);

/* Ends the choice. Compiles `metrics`, which may be NULL, with the PMK_METRICS_* in `flags` and the
 * constants of --const, and adds their events. */
int stat_prepare(struct stat_job *job, const char *metrics, uint32_t flags);

/* Makes the runs, and leaves their results, with the metrics and notes, in `results`; it holds no
 * run if `results.elapsed.n` is 0. Under -I it writes each interval instead. A failure of the
 * command is no failure here: see `results.exit_status` and `results.signal`. It may be called
 * again, and then starts from zero. */
int stat_measure(struct stat_job *job, struct stat_watch *watch);

/* Needed after a failure too. */
void stat_free(struct stat_job *job);

/* Advice if `word` is an option that only perf has, else NULL. */
const char *stat_instead_of(const char *word);

#endif
