/* Whose events to count, and what reports call them. */
#ifndef PMK_CLI_STAT_TARGET_H
#define PMK_CLI_STAT_TARGET_H

#include "cli.h"

/* A command offers all of these, or those that suit it. */
#define STAT_TARGET_OPTIONS                                                           \
    {"pid", 'p', "PIDS", "count running processes, and the children that they make"}, \
        {"tid", 't', "TIDS", "count running threads, likewise"},                      \
        {"all-cpus", 'a', NULL, "count on every CPU"},                                \
        {"cpu", 'C', "CPUS", "count on these CPUs, such as 0-3,8"},                   \
    {                                                                                 \
        "cgroup", 'G', "CGROUPS", "count the tasks of each of these cgroups"          \
    }

struct stat_target {
    char **command;            /* or NULL. With another target, it only sets how long to count */
    pmk_count_options options; /* for pmk_counters_open(), but for `pid` */
    int *pids;                 /* of -p or -t */
    size_t pid_count;
    bool is_every_task; /* the pids are all that there were, and some may have exited since */
    const char *kind;   /* "command", "pid", "tid", "cpus" or "cgroup" */
    char *name;         /* the command as a shell would take it, the pids, and so on */
};

/* Reads those options. `command` ends with NULL, is NULL if there is none, and must outlive the
 * target. Gives an exit status. Free the target after a failure too. */
int stat_choose_target(struct stat_target *target, const struct cli *cli, char **command);
void stat_free_target(struct stat_target *target);

/* Adds a word as a shell would take it. That needs at most 4 bytes for each of its own, and 2. */
void stat_add_quoted(struct pmk_text *text, const char *word);

#endif
