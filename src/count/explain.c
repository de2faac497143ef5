/* Why perf_event_open failed, and what to do about it. */
#ifdef __linux__
#include "base/error.h"
#include "count/opening.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <sys/prctl.h>

#define ASK_FOR_LEVEL "run `sysctl kernel.perf_event_paranoid=%d` as root, or get CAP_PERFMON"

struct failure {
    pmk_error *error;
    const char *name;
    int number;
    struct pmk_opening *opening;
    const struct pmk_member *member;
    const struct pmk_open_args *args;
};

/* The errno is kept for programs. Its text, such as "No such file", would mislead people. */
static void say(const struct failure *failure, pmk_status code, const char *why)
{
    pmk_error_set(failure->error, code, (struct pmk_span){0, 0}, 0, "%s %.200s%s: %s",
                  code == PMK_ERR_PERMISSION ? "counting" : "cannot count", failure->name,
                  code == PMK_ERR_PERMISSION ? " is not permitted" : "", why);
    failure->error->system_error = failure->number;
}

static int paranoid_level(void)
{
    enum { KERNEL_DEFAULT = 2 };
    int level = pmk_host_paranoid(PMK_THIS_MACHINE);
    return level == PMK_HOST_UNKNOWN ? KERNEL_DEFAULT : level;
}

static void say_paranoid(const struct failure *failure, const char *forbidden)
{
    char why[160];
    snprintf(why, sizeof why, "%s, and kernel.perf_event_paranoid is %d", forbidden,
             paranoid_level());
    say(failure, PMK_ERR_PERMISSION, why);
}

static bool lacks_core_pmu(const struct failure *failure)
{
    const pmk_encoding *encoding = failure->member->encoding;
    int64_t type = failure->member->perf.type;
    pmk_pmu_info pmu = {.size = sizeof pmu, .kind = PMK_KIND_OS};
    if (encoding)
        pmk_pmu_get(failure->opening->context, encoding->pmu, &pmu);
    if (type != PERF_TYPE_HARDWARE && type != PERF_TYPE_HW_CACHE && type != PERF_TYPE_RAW &&
        (pmu.kind != PMK_KIND_CORE || pmu.flags & PMK_PMU_FROM_KERNEL))
        return false;
    if (pmk_host_probe(PMK_THIS_MACHINE, PMK_PMU_FOLDER))
        return failure->number == ENOENT && type == PERF_TYPE_RAW;
    return !pmk_host_has_core_pmu(PMK_THIS_MACHINE);
}

static bool explain_blocked_call(const struct failure *failure)
{
    if (failure->number != EPERM && failure->number != ENOSYS)
        return false;
    if (prctl(PR_GET_SECCOMP, 0, 0, 0, 0) == SECCOMP_MODE_FILTER) {
        say(failure, PMK_ERR_PERMISSION,
            "a seccomp filter, such as a container's, blocks perf_event_open");
        pmk_hint(failure->error, "start the container with --cap-add PERFMON, or with a seccomp "
                                 "profile that allows the call");
    } else if (failure->number == ENOSYS) {
        say(failure, PMK_ERR_UNSUPPORTED, "this kernel has no perf_event_open");
        pmk_hint(failure->error,
                 "it needs CONFIG_PERF_EVENTS; emulators such as qemu-user lack it");
    } else {
        return false;
    }
    return true;
}

static void explain_permission(const struct failure *failure)
{
    int level = paranoid_level();
    bool whole_cpu = failure->args->thread < 0;
    bool in_kernel = !(failure->member->perf.flags & PMK_PERF_EXCLUDE_KERNEL);
    if (whole_cpu && level > 0) {
        say_paranoid(failure, "this user may not count for a whole CPU, machine or cgroup");
        pmk_hint(failure->error, ASK_FOR_LEVEL, 0);
    } else if (level > 2) {
        say_paranoid(failure, "this user may not count at all");
        pmk_hint(failure->error, "run `sysctl kernel.perf_event_paranoid=2` as root");
    } else if (level == 2 && in_kernel) {
        say_paranoid(failure, "this user may not count in the kernel");
        pmk_hint(failure->error, "count at user level alone (:u), or " ASK_FOR_LEVEL, 1);
    } else if (!whole_cpu && failure->args->pid) {
        say(failure, PMK_ERR_PERMISSION, "this user may not trace that process");
        pmk_hint(failure->error, "count as the process's owner, or get CAP_PERFMON");
    } else {
        say_paranoid(failure, "the kernel or a security module forbids it to this user");
        pmk_hint(failure->error, "count as root, or get CAP_PERFMON");
    }
}

static void explain_invalid_sampling(const struct failure *failure)
{
    const struct pmk_sampling *sampling = failure->opening->sampling;
    int64_t most;
    if (sampling->is_frequency &&
        pmk_host_read_number(PMK_THIS_MACHINE, "/proc/sys/kernel/perf_event_max_sample_rate",
                             &most) &&
        sampling->period > (uint64_t)most) {
        say(failure, PMK_ERR_VALUE, "the frequency is above kernel.perf_event_max_sample_rate");
        pmk_hint(failure->error, "ask for at most %" PRId64 " samples a second", most);
    } else if (failure->member->perf.precise) {
        say(failure, PMK_ERR_UNSUPPORTED, "the kernel's driver cannot sample it this precisely");
        pmk_hint(failure->error, "ask for less precision, with fewer p's");
    } else {
        say(failure, PMK_ERR_UNSUPPORTED, "its PMU cannot sample, or not with this period");
        pmk_hint(failure->error, "uncore, energy and msr events can only be counted");
    }
}

/* Whether the event opens once it asks for no privilege level, and for neither host nor guest. */
static bool refuses_only_levels(const struct failure *failure)
{
    enum {
        EXCLUSIONS = PMK_PERF_EXCLUDE_USER | PMK_PERF_EXCLUDE_KERNEL | PMK_PERF_EXCLUDE_HV |
                     PMK_PERF_EXCLUDE_HOST | PMK_PERF_EXCLUDE_GUEST | PMK_PERF_EXCLUDE_IDLE
    };
    struct pmk_member plain = *failure->member;
    struct pmk_open_args alone = *failure->args;
    plain.perf.flags &= ~(uint32_t)EXCLUSIONS;
    alone.group_fd = -1;
    return plain.perf.flags != failure->member->perf.flags &&
           pmk_kernel_try(failure->opening, plain, &alone) == 0;
}

static void explain_unsupported(const struct failure *failure)
{
    say(failure, PMK_ERR_UNSUPPORTED, "this CPU or kernel does not support it");
    pmk_hint(failure->error, failure->member->perf.precise
                                 ? "ask for less precision"
                                 : "`pmukit list` shows the events of this machine's PMUs");
}

static void explain_invalid(const struct failure *failure)
{
    const pmk_count_options *options = &failure->opening->options;
    bool threads_only =
        options->target == PMK_TARGET_PROCESS && !(options->flags & PMK_COUNT_CHILDREN);
    if (failure->opening->sampling) {
        explain_invalid_sampling(failure);
    } else if (failure->member->perf.type == PERF_TYPE_BREAKPOINT) {
        say(failure, PMK_ERR_UNSUPPORTED, "the CPU cannot set such a breakpoint");
        pmk_hint(failure->error, "align the address to the length; x86 cannot watch reads alone");
    } else if (refuses_only_levels(failure)) {
        say(failure, PMK_ERR_UNSUPPORTED, "its PMU cannot tell privilege levels or guests apart");
        pmk_hint(failure->error, "count it without the modifiers u, k, h, G, H and I");
    } else if (failure->member->perf.type == PERF_TYPE_HW_CACHE && !threads_only) {
        /* Linux says EINVAL for a cache event that makes no sense on the CPU. */
        explain_unsupported(failure);
    } else {
        say(failure, PMK_ERR_UNSUPPORTED, "the kernel's driver refuses this event or a modifier");
        pmk_hint(failure->error,
                 "check its code and its fields for reserved bits, and try it without modifiers%s",
                 threads_only ? "; a process without its children needs Linux 5.13" : "");
    }
}

/* Whether the event failed only in the form to which we cut it down for want of permission. A PMU
 * that cannot tell privilege levels apart says EINVAL or, on s390, EOPNOTSUPP. A gap in the table
 * of generic events, or a want of precision, gives the same numbers to root too. */
static bool needs_every_level(const struct failure *failure)
{
    const struct pmk_member *member = failure->member;
    if (!member->user_only || pmk_is_generic(&member->perf) || pmk_is_software(&member->perf) ||
        failure->opening->sampling)
        return false;
    pmk_pmu_info pmu = {.size = sizeof pmu};
    pmk_pmu_get(failure->opening->context, member->pmu, &pmu);
    bool tells_levels = pmu.levels & PMK_LEVEL_USER && !(pmu.flags & PMK_PMU_FROM_KERNEL);
    return failure->number == EOPNOTSUPP || (failure->number == EINVAL && !tells_levels);
}

static void explain_every_level(const struct failure *failure)
{
    say_paranoid(failure,
                 "its PMU cannot count at user level alone, which is all that this user may");
    failure->error->system_error = EACCES;
    pmk_hint(failure->error, ASK_FOR_LEVEL, failure->args->thread < 0 ? 0 : 1);
}

static void explain_files(const struct failure *failure)
{
    say(failure, PMK_ERR_SYSTEM, "too many open files");
    pmk_hint(failure->error,
             "each event takes one for each thread, CPU and box: count fewer, or raise %s",
             failure->number == ENFILE ? "fs.file-max" : "`ulimit -n`");
}

static void explain_by_number(const struct failure *failure)
{
    pmk_error *error = failure->error;
    switch (failure->number) {
    case EACCES:
    case EPERM:
        explain_permission(failure);
        break;
    case EINVAL:
        explain_invalid(failure);
        break;
    case EMFILE:
    case ENFILE:
        explain_files(failure);
        break;
    case ENOMEM:
        say(failure, PMK_ERR_NO_MEMORY, "the kernel is out of memory");
        break;
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        explain_unsupported(failure);
        break;
    case ENOSPC:
        say(failure, PMK_ERR_UNSUPPORTED, "the CPU has no breakpoint register left");
        pmk_hint(error, "set fewer breakpoints at once; x86 has four");
        break;
    case ENXIO:
        say(failure, PMK_ERR_UNSUPPORTED, "the kernel cannot reach the extra register it needs");
        pmk_hint(error, "hypervisors often hide the offcore, latency and frontend registers");
        break;
    case ENODATA:
        say(failure, PMK_ERR_UNSUPPORTED, "it needs mem-loads-aux before it in its group");
        break;
    case EBUSY:
        say(failure, PMK_ERR_UNSUPPORTED, "another driver or program holds the PMU");
        pmk_hint(error, "stop the other profiler, such as VTune's or LIKWID's");
        break;
    case E2BIG:
        say(failure, PMK_ERR_UNSUPPORTED, "it uses a setting that this kernel is too old for");
        break;
    default:
        pmk_error_set(error, PMK_ERR_SYSTEM, (struct pmk_span){0, 0}, failure->number,
                      "cannot count %.200s", failure->name);
    }
}

static const char *name_of(const struct pmk_opening *opening, int event)
{
    bool named = event >= 0 && (size_t)event < opening->counters->event_count;
    return named ? opening->counters->events[event].name : "these events";
}

static bool refuses_any_event(struct pmk_opening *opening, struct pmk_open_args args)
{
    args.group_fd = -1;
    return pmk_kernel_try(opening, PMK_DUMMY_MEMBER, &args) != 0;
}

void pmk_explain_open(struct pmk_opening *opening, const struct pmk_member *member,
                      const struct pmk_open_args *args, int number)
{
    struct failure failure = {
        opening->error, name_of(opening, member->event), number, opening, member, args};
    if (explain_blocked_call(&failure))
        return;
    /* The kernel checks permissions first, but no permission would help here. */
    if ((number == ENOENT || number == EACCES) && lacks_core_pmu(&failure)) {
        say(&failure, PMK_ERR_UNSUPPORTED,
            "this machine has no hardware PMU, as is common in a virtual machine");
        pmk_hint(opening->error, "have the hypervisor give the guest a PMU, or count software "
                                 "events such as task-clock and page-faults");
    } else if (args->cgroup && (number == EBADF || number == ENOENT) &&
               refuses_any_event(opening, *args)) {
        say(&failure, PMK_ERR_SYSTEM, "the cgroup is gone, or has no perf_event controller");
        pmk_hint(opening->error,
                 "name a cgroup of the perf_event hierarchy, or one of version 2 after enabling "
                 "any controller in the root's cgroup.subtree_control");
    } else if (needs_every_level(&failure)) {
        explain_every_level(&failure);
    } else {
        explain_by_number(&failure);
    }
}

void pmk_explain_filter(struct pmk_opening *opening, const struct pmk_member *member,
                        const char *filter, int number)
{
    pmk_error_set(opening->error, number == ENOMEM ? PMK_ERR_NO_MEMORY : PMK_ERR_VALUE,
                  (struct pmk_span){0, 0}, 0, "the kernel refuses the filter \"%.200s\" for %.200s",
                  filter, name_of(opening, member->event));
    opening->error->system_error = number;
    pmk_hint(opening->error,
             member->perf.type == PERF_TYPE_TRACEPOINT
                 ? "compare fields of the tracepoint's `format` file in tracefs, as in \"fd == 1\""
                 : "only a tracepoint takes a filter");
}

void pmk_explain_kernel_only(struct pmk_opening *opening, int event)
{
    struct failure failure = {
        .error = opening->error, .name = name_of(opening, event), .number = EACCES};
    say_paranoid(&failure, "it happens only in the kernel, where this user may not count");
    pmk_hint(opening->error, ASK_FOR_LEVEL, 1);
}
#endif
