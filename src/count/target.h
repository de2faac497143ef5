/* Whose events are counted: the threads, the CPUs or the cgroup that the options name. */
#ifndef PMK_COUNT_TARGET_H
#define PMK_COUNT_TARGET_H

#include "count/cpus.h"
#include "host/host.h"

#include <pmukit/count.h>

enum { PMK_THREAD_GONE = -1 };

struct pmk_targets {
    int *threads; /* sorted; none for CPUs or a cgroup */
    size_t thread_count, thread_capacity;
    int cgroup_fd;           /* or -1 */
    struct pmk_cpu_set cpus; /* read it through pmk_targets_cpus() */
    bool has_cpus;
};

/* Counters are the running machine's, whichever one the context describes. */
#define PMK_THIS_MACHINE (&(struct pmk_host){0})

/* Close the targets after a failure too. */
pmk_status pmk_targets_open(struct pmk_targets *targets, const pmk_count_options *options,
                            pmk_error *error);
void pmk_targets_close(struct pmk_targets *targets);

/* The CPUs that were asked for, else those that are online. */
const struct pmk_cpu_set *pmk_targets_cpus(struct pmk_targets *targets);

/* Whether process `pid` now has a thread that the targets lacks. */
bool pmk_targets_has_grown(const struct pmk_targets *targets, int pid);

bool pmk_cpu_is_online(int cpu);

/* Says that there is no such process. */
pmk_status pmk_fail_gone(pmk_error *error, int pid);

/* Says that the target changed during every try to attach to it. */
pmk_status pmk_fail_too_many_forks(pmk_error *error);

#endif
