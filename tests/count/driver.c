/* Made-up PMUs that have the habits of drivers for which no emulator exists. This wraps the
 * library's perf_event_open, and hands what a PMU accepts to the kernel's software PMU. The tests
 * describe the PMUs in a sysfs of their own. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <sys/syscall.h>

enum {
    DEMANDS_STOPPED = 9001, /* as Marvell's TAD driver: EINVAL for an event that is not disabled */
    NO_LEVELS = 9002,       /* as s390's cpum_cf: EOPNOTSUPP for any excluded privilege level */
    NEVER_RUNS_GROUPS = 9003
};

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
long __real_syscall(long number, ...);
long __wrap_syscall(long number, ...);

static long refuse(int failure)
{
    errno = failure;
    return -1;
}

static long open_event(struct perf_event_attr *attr, int pid, int cpu, int group,
                       unsigned long flags)
{
    unsigned type = attr->type;
    if (type == DEMANDS_STOPPED && !attr->disabled)
        return refuse(EINVAL);
    if (type == NO_LEVELS && (attr->exclude_kernel || attr->exclude_user || attr->exclude_hv))
        return refuse(EOPNOTSUPP);
    if (type == NEVER_RUNS_GROUPS && group >= 0)
        attr->config = PERF_COUNT_SW_DUMMY;
    if (type >= DEMANDS_STOPPED && type <= NEVER_RUNS_GROUPS)
        attr->type = PERF_TYPE_SOFTWARE;
    return __real_syscall(SYS_perf_event_open, attr, pid, cpu, group, flags);
}

/* The library's only other such call, gettid, takes no arguments. */
long __wrap_syscall(long number, ...)
{
    if (number != SYS_perf_event_open)
        return __real_syscall(number);
    va_list list;
    va_start(list, number);
    struct perf_event_attr *attr = va_arg(list, struct perf_event_attr *);
    int pid = va_arg(list, int), cpu = va_arg(list, int), group = va_arg(list, int);
    unsigned long flags = va_arg(list, unsigned long);
    va_end(list);
    return open_event(attr, pid, cpu, group, flags);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
