/* Linux's own perf_event header, with the types and the further names of libpfm4's copy of it. */
#ifndef __PERFMON_PERF_EVENT_H__ /* NOLINT(bugprone-reserved-identifier): programs test for it */
#define __PERFMON_PERF_EVENT_H__ /* NOLINT(bugprone-reserved-identifier) */

#include <inttypes.h>
#include <sys/types.h>

#ifdef __linux__
#include <asm/byteorder.h>
#include <linux/ioctl.h>
#include <linux/types.h>
#include <linux/version.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A program that has included Linux's header already keeps Linux's types, as with libpfm4. */
#if !defined(_LINUX_PERF_EVENT_H) && !defined(_UAPI_LINUX_PERF_EVENT_H)
/* Linux's __u64 is never `unsigned long`, which uint64_t is on 64-bit systems. Its header includes
 * nothing but the headers above, so these macros reach its own structs alone. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define __u64 uint64_t
#define __s64 int64_t
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0)
#include <linux/perf_event.h>
#else
#define perf_event_attr perf_event_attr_of_linux_headers
#include <linux/perf_event.h>
#undef perf_event_attr

/* The struct of Linux 6.3. An older kernel takes it if the members that it lacks are 0. */
struct perf_event_attr {
    uint32_t type, size;
    uint64_t config;
    __extension__ union {
        uint64_t sample_period, sample_freq;
    };
    uint64_t sample_type, read_format;
    __extension__ uint64_t disabled : 1, inherit : 1, pinned : 1, exclusive : 1, exclude_user : 1,
        exclude_kernel : 1, exclude_hv : 1, exclude_idle : 1, mmap : 1, comm : 1, freq : 1,
        inherit_stat : 1, enable_on_exec : 1, task : 1, watermark : 1, precise_ip : 2,
        mmap_data : 1, sample_id_all : 1, exclude_host : 1, exclude_guest : 1,
        exclude_callchain_kernel : 1, exclude_callchain_user : 1, mmap2 : 1, comm_exec : 1,
        use_clockid : 1, context_switch : 1, write_backward : 1, namespaces : 1, ksymbol : 1,
        bpf_event : 1, aux_output : 1, cgroup : 1, text_poke : 1, build_id : 1, inherit_thread : 1,
        remove_on_exec : 1, sigtrap : 1, __reserved_1 : 26;
    __extension__ union {
        uint32_t wakeup_events, wakeup_watermark;
    };
    uint32_t bp_type;
    __extension__ union {
        uint64_t bp_addr, kprobe_func, uprobe_path, config1;
    };
    __extension__ union {
        uint64_t bp_len, kprobe_addr, probe_offset, config2;
    };
    uint64_t branch_sample_type, sample_regs_user;
    uint32_t sample_stack_user;
    int32_t clockid;
    uint64_t sample_regs_intr;
    uint32_t aux_watermark;
    uint16_t sample_max_stack, __reserved_2;
    uint32_t aux_sample_size, __reserved_3;
    uint64_t sig_data, config3;
};
#endif
#undef __u64
#undef __s64
/* NOLINTEND(bugprone-reserved-identifier) */
#endif

/* What libpfm4 has, and Linux's headers only from 6.3 or 6.8 on. */
#ifndef PERF_ATTR_SIZE_VER8
#define PERF_ATTR_SIZE_VER8 136
#endif
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 8, 0)
#define PERF_SAMPLE_BRANCH_COUNTERS_SHIFT 19
#define PERF_SAMPLE_BRANCH_COUNTERS (1U << PERF_SAMPLE_BRANCH_COUNTERS_SHIFT)
#endif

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
