#ifdef __linux__
#include "count/target.h"

#include "base/error.h"
#include "count/grow.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <unistd.h>

void pmk_online_cpus(struct pmk_cpu_set *cpus)
{
    if (!pmk_host_online_cpus(PMK_THIS_MACHINE, cpus))
        return;
    /* With no sysfs, the C library still has a good guess. */
    for (long cpu = sysconf(_SC_NPROCESSORS_CONF); cpu-- > 0;)
        pmk_cpus_add(cpus, (int)cpu);
}

bool pmk_cpu_is_online(int cpu)
{
    struct pmk_cpu_set online;
    pmk_online_cpus(&online);
    return pmk_cpu_set_has(&online, cpu);
}

const struct pmk_cpu_set *pmk_targets_cpus(struct pmk_targets *targets)
{
    if (!targets->has_cpus)
        pmk_online_cpus(&targets->cpus);
    targets->has_cpus = true;
    return &targets->cpus;
}

static pmk_status choose_cpus(struct pmk_targets *targets, const char *list, pmk_error *error)
{
    struct pmk_cpu_set wanted = {0};
    if (!pmk_cpus_add_list(&wanted, list)) {
        pmk_status status = pmk_fail(error, PMK_ERR_VALUE, "\"%.80s\" is no list of CPUs", list);
        pmk_hint(error, "give numbers and ranges below %d, as in 0-3,8", PMK_MAX_CPUS);
        return status;
    }
    int missing = pmk_cpus_missing(pmk_targets_cpus(targets), &wanted);
    if (missing >= 0) {
        pmk_status status =
            pmk_fail(error, PMK_ERR_VALUE, "CPU %d is offline, or does not exist", missing);
        pmk_hint(error, "/sys/devices/system/cpu/online lists those that can count");
        return status;
    }
    targets->cpus = wanted;
    return PMK_OK;
}

pmk_status pmk_fail_gone(pmk_error *error, int pid)
{
    pmk_status status =
        pmk_fail(error, PMK_ERR_SYSTEM, "process %d does not exist, or has exited", pid);
    if (error)
        error->system_error = ESRCH;
    return status;
}

pmk_status pmk_fail_too_many_forks(pmk_error *error)
{
    pmk_status status =
        pmk_fail_system(error, PMK_ERR_SYSTEM, EAGAIN,
                        "the process starts threads or children too fast to attach to");
    pmk_hint(error, "try again, or count for its cgroup");
    return status;
}

static bool add_thread(struct pmk_targets *targets, int thread)
{
    int *threads = pmk_grow(targets->threads, &targets->thread_capacity, targets->thread_count + 1,
                            sizeof *threads);
    if (!threads)
        return false;
    targets->threads = threads;
    threads[targets->thread_count++] = thread;
    return true;
}

struct listing {
    struct pmk_targets *targets;
    bool out_of_memory;
};

static bool visit_thread(void *state, const char *name)
{
    struct listing *listing = state;
    uint64_t thread;
    if (pmk_parse_number(name, strlen(name), 10, &thread) && thread <= INT_MAX)
        listing->out_of_memory = !add_thread(listing->targets, (int)thread);
    return !listing->out_of_memory;
}

static int compare_threads(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

static pmk_status list_threads(struct pmk_targets *targets, int pid, pmk_error *error)
{
    char folder[32] = "/proc/self/task";
    if (pid)
        snprintf(folder, sizeof folder, "/proc/%d/task", pid);
    struct listing listing = {targets, false};
    int failure = pmk_host_list(PMK_THIS_MACHINE, folder, visit_thread, &listing);
    if (listing.out_of_memory)
        return pmk_fail_memory(error);
    if (failure && !(pid && kill(pid, 0) && errno == ESRCH)) {
        pmk_status status = pmk_fail_system(error, PMK_ERR_SYSTEM, failure,
                                            "cannot list the threads in %s", folder);
        if (failure == ENOENT)
            pmk_hint(error, "/proc must be mounted, and must show the process to this user");
        return status;
    }
    if (failure || !targets->thread_count)
        return pmk_fail_gone(error, pid);
    qsort(targets->threads, targets->thread_count, sizeof *targets->threads, compare_threads);
    return PMK_OK;
}

int pmk_count_new_threads(const struct pmk_targets *targets, int pid)
{
    struct pmk_targets now = {0};
    int count = 0;
    if (list_threads(&now, pid, NULL) == PMK_OK) {
        for (size_t i = 0, known = 0; i < now.thread_count; i++) {
            while (known < targets->thread_count &&
                   pmk_thread_id(targets, (int)known) < now.threads[i])
                known++;
            count += known == targets->thread_count ||
                     pmk_thread_id(targets, (int)known) != now.threads[i];
        }
    }
    pmk_targets_close(&now);
    return count;
}

/* Opens a folder if it is a cgroup. Else gives -1, and sets errno. */
static int open_cgroup_folder(const char *root, const char *name)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", root, name) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return -1;
    }
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct statfs system;
    if (fd < 0 || (fstatfs(fd, &system) == 0 &&
                   (system.f_type == CGROUP_SUPER_MAGIC || system.f_type == CGROUP2_SUPER_MAGIC)))
        return fd;
    close(fd);
    errno = ENOENT;
    return -1;
}

static pmk_status open_cgroup(struct pmk_targets *targets, const char *name, pmk_error *error)
{
    /* Where systems mount the perf_event controller: by itself, in version 2, or beside version 1.
     * The empty root takes a full path as it is. */
    static const char roots[][32] = {"/sys/fs/cgroup/perf_event", "/sys/fs/cgroup/unified",
                                     "/sys/fs/cgroup", ""};
    if (!name || !*name)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "no cgroup is named");
    int failure = ENOENT;
    for (size_t i = 0; i < sizeof roots / sizeof *roots && failure == ENOENT; i++) {
        int fd = open_cgroup_folder(roots[i], name);
        if (fd >= 0) {
            targets->cgroup_fds[targets->cgroup_count++] = fd;
            return PMK_OK;
        }
        failure = errno;
    }
    pmk_status status =
        pmk_fail_system(error, failure == EACCES ? PMK_ERR_PERMISSION : PMK_ERR_SYSTEM, failure,
                        "cannot open the cgroup \"%.200s\"", name);
    pmk_hint(error, "give its name as /proc/PID/cgroup shows it, or the full path of its folder");
    return status;
}

static pmk_status open_cgroups(struct pmk_targets *targets, const pmk_count_options *options,
                               pmk_error *error)
{
    size_t count = options->cgroup_count ? options->cgroup_count : 1;
    targets->cgroup_fds = calloc(count, sizeof *targets->cgroup_fds);
    pmk_status status = targets->cgroup_fds ? PMK_OK : pmk_fail_memory(error);
    for (size_t i = 0; i < count && status == PMK_OK; i++)
        status = open_cgroup(targets, pmk_cgroup_name(options, i), error);
    return status;
}

static pmk_status check_options(const pmk_count_options *options, pmk_error *error)
{
    if ((unsigned)options->target > PMK_TARGET_CGROUP)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "there is no target %d", (int)options->target);
    bool tasks = options->target < PMK_TARGET_CPUS;
    if (options->pid < 0 || (options->pid && !tasks))
        return pmk_fail(error, PMK_ERR_ARGUMENT, "pid %d does not suit the target", options->pid);
    if (options->cpus && tasks)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a list of CPUs suits only CPUs or a cgroup");
    if ((options->cgroup || options->cgroup_count) && options->target != PMK_TARGET_CGROUP)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a cgroup is named, but the target is not one");
    if (options->cgroup_count && (options->cgroup || !options->cgroups))
        return pmk_fail(error, PMK_ERR_ARGUMENT, "name either one cgroup or an array of them");
    if (!(options->flags & PMK_COUNT_NO_INHERIT))
        return PMK_OK;
    if (options->flags & PMK_COUNT_CHILDREN)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "the flags both add and leave out children");
    if (options->target == PMK_TARGET_COMMAND && !options->pid)
        return pmk_fail(error, PMK_ERR_ARGUMENT,
                        "without inheritance, a command needs the pid of the child that runs it");
    return PMK_OK;
}

pmk_status pmk_targets_open(struct pmk_targets *targets, const pmk_count_options *options,
                            pmk_error *error)
{
    *targets = (struct pmk_targets){0};
    pmk_status status = check_options(options, error);
    if (status == PMK_OK && options->cpus)
        status = choose_cpus(targets, options->cpus, error);
    if (status != PMK_OK || options->target == PMK_TARGET_CPUS)
        return status;
    if (options->target == PMK_TARGET_CGROUP)
        return open_cgroups(targets, options, error);
    if (options->target == PMK_TARGET_PROCESS)
        return list_threads(targets, options->pid, error);
    return add_thread(targets, options->pid) ? PMK_OK : pmk_fail_memory(error);
}

void pmk_targets_close(struct pmk_targets *targets)
{
    free(targets->threads);
    for (size_t i = 0; i < targets->cgroup_count; i++)
        close(targets->cgroup_fds[i]);
    free(targets->cgroup_fds);
}
#endif
