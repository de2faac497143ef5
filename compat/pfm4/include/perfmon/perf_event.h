/* Linux's own perf_event header, and the names that libpfm4's copy of it adds. */
#ifndef __PERFMON_PERF_EVENT_H__ /* NOLINT(bugprone-reserved-identifier): programs test for it */
#define __PERFMON_PERF_EVENT_H__ /* NOLINT(bugprone-reserved-identifier) */

#include <inttypes.h>
#include <sys/types.h>

#ifdef __linux__
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PERF_EVENT_MISC_CPUMODE_MASK 3
#define PERF_EVENT_MISC_CPUMODE_UNKNOWN PERF_RECORD_MISC_CPUMODE_UNKNOWN
#define PERF_EVENT_MISC_KERNEL PERF_RECORD_MISC_KERNEL
#define PERF_EVENT_MISC_USER PERF_RECORD_MISC_USER
#define PERF_EVENT_MISC_HYPERVISOR PERF_RECORD_MISC_HYPERVISOR
#define PERF_RECORD_MISC_EXACT PERF_RECORD_MISC_EXACT_IP
#define cap_usr_rdpmc cap_user_rdpmc

/* As in a sample that has PERF_SAMPLE_BRANCH_STACK. */
struct perf_branch_stack {
    uint64_t nr;
    __extension__ struct perf_branch_entry entries[0];
};

/* Strict C hides libc's declaration. */
#if defined(__STRICT_ANSI__) && !defined(__cplusplus)
long syscall(long number, ...); /* NOLINT(readability-redundant-declaration) */
#endif

static inline int perf_event_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
                                  unsigned long flags)
{
    return (int)syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, flags);
}
#else
/* Elsewhere, a program that encodes for Linux brings the struct's definition. */
struct perf_event_attr;
#endif

typedef struct perf_event_attr perf_event_attr_t;

#endif
