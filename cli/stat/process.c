#ifdef __linux__
#include "stat/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* How often to look for a task that the kernel gives no descriptor for. */
enum { LOOK_EVERY_NS = 50 * STAT_NS_PER_MS };

uint64_t stat_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * STAT_NS_PER_S + (uint64_t)now.tv_nsec;
}

static int take_over_signals(struct stat_watch *watch)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaddset(&set, numbers[i]);
    struct sigaction on_hangup;
    if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler != SIG_IGN)
        sigaddset(&set, SIGHUP); /* not under nohup */
    /* If SIGCHLD were ignored, the command's status would be lost. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &watch->on_child);
    sigprocmask(SIG_BLOCK, &set, &watch->mask);
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

static int open_process(const struct stat_job *job, int pid)
{
#ifdef SYS_pidfd_open
    if (!job->command && job->target.target == PMK_TARGET_PROCESS)
        return (int)syscall(SYS_pidfd_open, pid, 0);
#endif
    (void)job, (void)pid;
    return -1;
}

/* A thread's id stands for its whole process, which another of the ids might name again. */
static int check_processes(const struct stat_job *job)
{
    if (job->target.target != PMK_TARGET_PROCESS || job->pid_count < 2)
        return CLI_OK;
    for (size_t i = 0; i < job->pid_count; i++) {
        int pid = job->pids[i];
        if (syscall(SYS_tgkill, pid, pid, 0) && errno == ESRCH && kill(pid, 0) == 0)
            return cli_usage_error("%d is a thread, not a process: -t counts threads", pid);
    }
    return CLI_OK;
}

int stat_watch_open(struct stat_watch *watch, const struct stat_job *job)
{
    *watch = (struct stat_watch){.job = job,
                                 .polls = cli_allocate(job->pid_count + 1, sizeof *watch->polls),
                                 .gone = cli_allocate(job->pid_count + 1, sizeof *watch->gone),
                                 .input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR)};
    getrlimit(RLIMIT_NOFILE, &watch->files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){watch->files.rlim_max, watch->files.rlim_max});
    watch->polls[0] = (struct pollfd){.fd = take_over_signals(watch), .events = POLLIN};
    int failure = errno;
    for (size_t i = 0; i < job->pid_count; i++)
        watch->polls[i + 1] =
            (struct pollfd){.fd = open_process(job, job->pids[i]), .events = POLLIN};
    return watch->polls[0].fd < 0 ? cli_fail("cannot wait for signals: %s", strerror(failure))
                                  : check_processes(job);
}

void stat_watch_close(struct stat_watch *watch)
{
    for (size_t i = 0; i <= watch->job->pid_count; i++)
        if (watch->polls[i].fd >= 0)
            close(watch->polls[i].fd);
    free(watch->polls);
    free(watch->gone);
}

static _Noreturn void become_command(const struct stat_watch *watch, int report_fd)
{
    /* Each run reads the same input, where that is a file. */
    if (watch->input_offset >= 0)
        lseek(STDIN_FILENO, watch->input_offset, SEEK_SET);
    setrlimit(RLIMIT_NOFILE, &watch->files);
    sigaction(SIGCHLD, &watch->on_child, NULL);
    sigprocmask(SIG_SETMASK, &watch->mask, NULL);
    execvp(watch->job->command[0], watch->job->command);
    int failure = errno;
    while (write(report_fd, &failure, sizeof failure) < 0 && errno == EINTR)
        continue;
    _exit(STAT_CANNOT_START);
}

/* Gives 0 or an errno. A successful exec closes the pipe, and a failed one writes to it. */
static int start_child(struct stat_watch *watch)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return errno;
    pid_t child = fork();
    if (child == 0)
        become_command(watch, ends[1]);
    int failure = child < 0 ? errno : 0;
    close(ends[1]);
    while (read(ends[0], &failure, sizeof failure) < 0 && errno == EINTR)
        continue;
    close(ends[0]);
    if (failure && child > 0)
        waitpid(child, NULL, 0);
    watch->child = failure ? 0 : child;
    return failure;
}

int stat_spawn(struct stat_watch *watch)
{
    int failure = start_child(watch);
    if (!failure)
        return CLI_OK;
    cli_show_message(CLI_FAILED, "cannot run \"%.200s\": %s", watch->job->command[0],
                     strerror(failure));
    return STAT_CANNOT_START;
}

static void take_signals(struct stat_watch *watch)
{
    struct signalfd_siginfo info;
    while (read(watch->polls[0].fd, &info, sizeof info) == sizeof info) {
        int number = (int)info.ssi_signo;
        if (number == SIGCHLD)
            continue;
        /* The terminal sends its keys' signals to the command too. */
        bool from_keys = info.ssi_code == SI_KERNEL && number != SIGHUP;
        if (watch->child && !from_keys && (pid_t)info.ssi_pid != watch->child)
            kill(watch->child, number);
        if (!watch->job->command || (number != SIGUSR1 && number != SIGUSR2))
            watch->interrupted_by = number;
    }
}

bool stat_is_interrupted(struct stat_watch *watch)
{
    take_signals(watch);
    return watch->interrupted_by != 0;
}

/* Sets `must_look` if a task is left whose end no descriptor would tell. */
static bool have_tasks_ended(struct stat_watch *watch, bool *must_look)
{
    bool ended = watch->job->pid_count > 0;
    for (size_t i = 0; i < watch->job->pid_count; i++) {
        struct pollfd *task = &watch->polls[i + 1];
        if (task->fd >= 0 && task->revents) {
            close(task->fd);
            task->fd = -1;
            watch->gone[i] = true;
        } else if (task->fd < 0 && !watch->gone[i]) {
            watch->gone[i] = kill(watch->job->pids[i], 0) && errno == ESRCH;
            *must_look = true;
        }
        ended &= watch->gone[i];
    }
    return ended;
}

static bool has_ended(struct stat_watch *watch, bool *must_look)
{
    take_signals(watch);
    if (!watch->job->command)
        return watch->interrupted_by || have_tasks_ended(watch, must_look);
    if (wait4(watch->child, &watch->wait_status, WNOHANG, &watch->usage) == 0)
        return false;
    watch->child = 0;
    return true;
}

bool stat_wait(struct stat_watch *watch, uint64_t deadline_ns)
{
    for (bool must_look = false; !has_ended(watch, &must_look);) {
        uint64_t now_ns = stat_now_ns(), left_ns = deadline_ns ? deadline_ns - now_ns : UINT64_MAX;
        if (deadline_ns && now_ns >= deadline_ns)
            return false;
        if (must_look && left_ns > LOOK_EVERY_NS)
            left_ns = LOOK_EVERY_NS;
        struct timespec left = {(time_t)(left_ns / STAT_NS_PER_S), (long)(left_ns % STAT_NS_PER_S)};
        ppoll(watch->polls, watch->job->pid_count + 1, left_ns == UINT64_MAX ? NULL : &left, NULL);
    }
    return true;
}

void stat_die_by(int number)
{
    fflush(NULL);
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0); /* our core would overwrite the command's */
    signal(number, SIG_DFL);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
}
#endif
