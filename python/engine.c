/* What Python cannot reach through the libraries: the number of a system call. */
#include <errno.h>
#include <perfmon/perf_event.h>

int perfmon_event_open(struct perf_event_attr *attr, int pid, int cpu, int group_fd,
                       unsigned long flags);

int perfmon_event_open(struct perf_event_attr *attr, int pid, int cpu, int group_fd,
                       unsigned long flags)
{
#ifdef __linux__
    return perf_event_open(attr, pid, cpu, group_fd, flags);
#else
    (void)attr, (void)pid, (void)cpu, (void)group_fd, (void)flags;
    errno = ENOSYS;
    return -1;
#endif
}
