/* The one call of perf_event_open. */
#ifdef __linux__
#include "base/text.h"
#include "count/opening.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel that runs may know more than the headers that we were built with. */
enum { ATTR_SIZE_WITH_CONFIG3 = 136, FORMAT_LOST = 1 << 4, SW_CGROUP_SWITCHES = 11 };

union attr {
    struct perf_event_attr fields;
    char bytes[ATTR_SIZE_WITH_CONFIG3];
};

bool pmk_is_kernel_only(const struct pmk_member *member)
{
    const pmk_perf *perf = &member->perf;
    /* The tracepoints of single system calls are charged to the caller's user level. */
    if (perf->type == PERF_TYPE_TRACEPOINT)
        return !strstr(member->encoding->name, ":sys_enter_") &&
               !strstr(member->encoding->name, ":sys_exit_");
    return perf->type == PERF_TYPE_SOFTWARE &&
           (perf->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
            perf->config == PERF_COUNT_SW_CPU_MIGRATIONS || perf->config == SW_CGROUP_SWITCHES);
}

static bool set_inheritance(struct perf_event_attr *attr, const pmk_count_options *options)
{
    attr->inherit = 1;
    if (options->target != PMK_TARGET_PROCESS || options->flags & PMK_COUNT_CHILDREN)
        return true;
#ifdef PERF_ATTR_SIZE_VER7
    attr->inherit_thread = 1;
    return true;
#else
    return false;
#endif
}

static int open_once(const struct pmk_opening *opening, pmk_perf perf,
                     const struct pmk_open_args *args)
{
    bool leader = args->group_fd < 0;
    perf.flags &= ~(uint32_t)(PMK_PERF_PINNED | PMK_PERF_EXCLUSIVE);
    perf.flags |= leader ? args->leader_flags : 0;

    union attr whole;
    memset(&whole, 0, sizeof whole);
    struct perf_event_attr *attr = &whole.fields;
    attr->size = sizeof whole;
    if (pmk_perf_attr(&perf, &whole, sizeof whole) != PMK_OK)
        return -ENOENT;
    attr->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
                        PERF_FORMAT_TOTAL_TIME_RUNNING |
                        (opening->counters->counts_lost ? FORMAT_LOST : 0);
    /* Members follow their leader, so that one call starts or stops them all. */
    attr->disabled = leader;
    attr->enable_on_exec = leader && (args->on_exec || args->check_leader);
    if (args->inherit && !set_inheritance(attr, &opening->options))
        return -EINVAL;
    if (opening->sampling && perf.period)
        opening->sampling->set_attr(opening->sampling->sampler, attr);
    unsigned long flags = PERF_FLAG_FD_CLOEXEC | (args->cgroup ? PERF_FLAG_PID_CGROUP : 0);
    long fd = syscall(SYS_perf_event_open, attr, args->pid, args->cpu, args->group_fd, flags);
    return fd < 0 ? -errno : (int)fd;
}

/* Gets round what a PMU or an older kernel refuses, where that does not change what is counted. */
static int open_somehow(struct pmk_opening *opening, pmk_perf *perf,
                        const struct pmk_open_args *args)
{
    enum {
        IMPLIED = PMK_PERF_EXCLUDE_HV | PMK_PERF_EXCLUDE_GUEST,
        ASKED_FOR = PMK_PERF_EXCLUDE_USER | PMK_PERF_EXCLUDE_KERNEL | PMK_PERF_EXCLUDE_IDLE |
                    PMK_PERF_EXCLUDE_HOST
    };
    int fd = open_once(opening, *perf, args);
    if (fd == -EINVAL && opening->counters->counts_lost && !opening->counters->slot_count) {
        opening->counters->counts_lost = false;
        fd = open_once(opening, *perf, args);
    }

    pmk_perf other = *perf;
    if (fd == -EINVAL && perf->flags & IMPLIED && !(perf->flags & ASKED_FOR))
        other.flags &= ~(uint32_t)IMPLIED; /* a PMU with no filters refuses them all */
    else if (fd == -EOPNOTSUPP && !(perf->flags & (PMK_PERF_EXCLUDE_GUEST | PMK_PERF_EXCLUDE_HOST)))
        other.flags |= PMK_PERF_EXCLUDE_GUEST; /* one that cannot count in guests demands this */
    else
        return fd;
    int other_fd = open_once(opening, other, args);
    if (other_fd < 0)
        return fd;
    *perf = other;
    return other_fd;
}

static int open_readable(struct pmk_opening *opening, pmk_perf *perf,
                         const struct pmk_open_args *args)
{
    pmk_perf readable = *perf;
    readable.config1 |= args->user_readable ? pmk_user_read_request() : 0;
    int fd = readable.config1 == perf->config1 ? -1 : open_once(opening, readable, args);
    return fd >= 0 ? fd : open_somehow(opening, perf, args);
}

static bool may_drop_kernel(const struct pmk_opening *opening, const struct pmk_member *member)
{
    bool levels_asked_for =
        member->event >= 0 &&
        (opening->options.levels ||
         (member->encoding && member->encoding->flags & PMK_ENCODING_LEVELS_NAMED));
    return !levels_asked_for &&
           !(member->perf.flags & (PMK_PERF_EXCLUDE_KERNEL | PMK_PERF_EXCLUDE_USER));
}

int pmk_kernel_open(struct pmk_opening *opening, struct pmk_member *member,
                    const struct pmk_open_args *args)
{
    int fd = open_readable(opening, &member->perf, args);
    if ((fd != -EACCES && fd != -EPERM) || !may_drop_kernel(opening, member))
        return fd;
    member->perf.flags |= PMK_PERF_EXCLUDE_KERNEL | PMK_PERF_EXCLUDE_HV;
    member->user_only = true;
    return open_readable(opening, &member->perf, args);
}

bool pmk_may_count_in_kernel(const struct pmk_opening *opening, struct pmk_open_args args)
{
    pmk_perf perf = PMK_DUMMY_EVENT;
    perf.flags = 0;
    args.group_fd = -1;
    int fd = open_once(opening, perf, &args);
    if (fd >= 0)
        close(fd);
    return fd != -EACCES && fd != -EPERM;
}

int pmk_kernel_try(struct pmk_opening *opening, struct pmk_member member,
                   const struct pmk_open_args *args)
{
    int fd = pmk_kernel_open(opening, &member, args);
    if (fd < 0)
        return -fd;
    close(fd);
    return 0;
}
#endif
