/* The CPU time that the running kernel has accounted to a task, a CPU or a cgroup. */
#ifndef PMK_HOST_CPU_TIME_H
#define PMK_HOST_CPU_TIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct pmk_cpu_time {
    uint64_t user_ns, system_ns;
    bool known;
};

/* Of process `id`, or with `one_thread` of that thread alone. `children` adds the children that the
 * process has waited for. */
struct pmk_cpu_time pmk_task_time(int id, bool one_thread, bool children);

/* Sets `times[n]` for each CPU n below `count`. */
void pmk_cpu_times(struct pmk_cpu_time *times, size_t count);

/* Of the cgroup whose folder is open as `folder`. Only version 2 keeps it there. */
struct pmk_cpu_time pmk_cgroup_time(int folder);

#endif
