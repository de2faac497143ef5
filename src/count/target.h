/* Whose events are counted: the threads, the CPUs or the cgroup that the options name. */
#ifndef PMK_COUNT_TARGET_H
#define PMK_COUNT_TARGET_H

#include "count/cpu_set.h"
#include "host/host.h"

#include <pmukit/count.h>

struct pmk_targets {
    int *threads; /* sorted by id, which is negated once the thread has exited; none for CPUs or a
                     cgroup */
    size_t thread_count, thread_capacity;
    int *cgroup_fds;
    size_t cgroup_count;
    struct pmk_cpu_set cpus; /* read it through pmk_targets_cpus() */
    bool has_cpus;
};

static inline int pmk_thread_id(const struct pmk_targets *targets, int thread)
{
    return targets->threads[thread] < 0 ? -targets->threads[thread] : targets->threads[thread];
}

/* Counters are the running machine's, whichever one the context describes. */
#define PMK_THIS_MACHINE (&(struct pmk_host){0})

/* Close the targets after a failure too. */
pmk_status pmk_targets_open(struct pmk_targets *targets, const pmk_count_options *options,
                            pmk_error *error);
void pmk_targets_close(struct pmk_targets *targets);

/* The CPUs that were asked for, else those that are online. */
const struct pmk_cpu_set *pmk_targets_cpus(struct pmk_targets *targets);

/* The cgroup that the options name as number `n`. */
static inline const char *pmk_cgroup_name(const pmk_count_options *options, size_t n)
{
    return options->cgroup_count ? options->cgroups[n] : options->cgroup;
}

/* How many threads process `pid` now has that are not among the targets. */
int pmk_count_new_threads(const struct pmk_targets *targets, int pid);

void pmk_online_cpus(struct pmk_cpu_set *cpus);
bool pmk_cpu_is_online(int cpu);

/* Says that there is no such process. */
pmk_status pmk_fail_gone(pmk_error *error, int pid);

/* Says that the target changed during every try to attach to it. */
pmk_status pmk_fail_too_many_forks(pmk_error *error);

#endif
