#ifdef __linux__
#include "stat/process.h"

#include "results/results.h"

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
enum { LOOK_EVERY_NS = 50 * RESULTS_NS_PER_MS };

/* The places in `polls`. */
enum { SIGNALS, OTHER, FIRST_TASK };

uint64_t stat_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * RESULTS_NS_PER_S + (uint64_t)now.tv_nsec;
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

static int open_process(const struct stat_target *target, int pid)
{
#ifdef SYS_pidfd_open
    if (!target->command && !target->is_every_task && target->options.target == PMK_TARGET_PROCESS)
        return (int)syscall(SYS_pidfd_open, pid, 0);
#endif
    (void)target, (void)pid;
    return -1;
}

/* A thread's id stands for its whole process, which another of the ids might name again. */
static int check_processes(const struct stat_target *target)
{
    if (target->options.target != PMK_TARGET_PROCESS || target->pid_count < 2)
        return CLI_OK;
    for (size_t i = 0; i < target->pid_count; i++) {
        int pid = target->pids[i];
        if (syscall(SYS_tgkill, pid, pid, 0) && errno == ESRCH && kill(pid, 0) == 0)
            return cli_usage_error("%d is a thread, not a process: -t counts threads", pid);
    }
    return CLI_OK;
}

int stat_watch_open(struct stat_watch *watch, const struct stat_target *target)
{
    *watch = (struct stat_watch){
        .target = target,
        .polls = cli_allocate(target->pid_count + FIRST_TASK, sizeof *watch->polls),
        .gone = cli_allocate(target->pid_count + 1, sizeof *watch->gone),
        .other_fd = -1,
        .gate = -1,
        .verdict = -1,
        .input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR)};
    getrlimit(RLIMIT_NOFILE, &watch->files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){watch->files.rlim_max, watch->files.rlim_max});
    watch->polls[SIGNALS] = (struct pollfd){.fd = take_over_signals(watch), .events = POLLIN};
    int failure = errno;
    for (size_t i = 0; i < target->pid_count; i++)
        watch->polls[FIRST_TASK + i] =
            (struct pollfd){.fd = open_process(target, target->pids[i]), .events = POLLIN};
    return watch->polls[SIGNALS].fd < 0 ? cli_fail("cannot wait for signals: %s", strerror(failure))
                                        : check_processes(target);
}

void stat_watch_close(struct stat_watch *watch)
{
    for (size_t i = 0; i < FIRST_TASK + watch->target->pid_count; i++)
        if (i != OTHER && watch->polls[i].fd >= 0)
            close(watch->polls[i].fd);
    free(watch->polls);
    free(watch->gone);
}

static bool silence_streams(void)
{
    int null = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (null < 0 || dup2(null, fd) < 0)
            return false;
    if (null > STDERR_FILENO)
        close(null);
    return true;
}

/* `gate` is -1 unless the child is held. */
static _Noreturn void become_command(const struct stat_watch *watch, char *const *command, int gate,
                                     int verdict)
{
    char go;
    if (gate >= 0 && read(gate, &go, 1) != 1)
        _exit(STAT_CANNOT_START);
    /* Each run reads the same input, where that is a file. */
    if (watch->input_offset >= 0)
        lseek(STDIN_FILENO, watch->input_offset, SEEK_SET);
    if (!watch->silences_child || silence_streams()) {
        setrlimit(RLIMIT_NOFILE, &watch->files);
        sigaction(SIGCHLD, &watch->on_child, NULL);
        sigprocmask(SIG_SETMASK, &watch->mask, NULL);
        execvp(command[0], command);
    }
    int failure = errno;
    while (write(verdict, &failure, sizeof failure) < 0 && errno == EINTR)
        continue;
    _exit(STAT_CANNOT_START);
}

static int cannot_run(const struct stat_watch *watch, int failure)
{
    cli_show_message(CLI_FAILED, "cannot run \"%.200s\": %s", watch->program, strerror(failure));
    return STAT_CANNOT_START;
}

static void close_pipe_end(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

void stat_cancel(struct stat_watch *watch)
{
    if (watch->verdict < 0)
        return;
    close_pipe_end(&watch->gate);
    close_pipe_end(&watch->verdict);
    if (watch->child)
        waitpid(watch->child, NULL, 0);
    watch->child = 0;
}

static int make_child(struct stat_watch *watch, char *const *command, bool is_held)
{
    int verdict[2] = {-1, -1}, gate[2] = {-1, -1};
    bool has_pipes = pipe2(verdict, O_CLOEXEC) == 0 && (!is_held || pipe2(gate, O_CLOEXEC) == 0);
    pid_t child = has_pipes ? fork() : -1;
    if (child == 0) {
        close_pipe_end(&gate[1]);
        become_command(watch, command, gate[0], verdict[1]);
    }
    int failure = errno;
    close_pipe_end(&gate[0]);
    close_pipe_end(&verdict[1]);
    watch->program = command[0];
    watch->child = child > 0 ? child : 0;
    watch->gate = gate[1];
    watch->verdict = verdict[0];
    if (child > 0)
        return CLI_OK;
    stat_cancel(watch);
    return cannot_run(watch, failure);
}

/* A successful exec closes the pipe, and a failed one writes its errno there. */
static int await_exec(struct stat_watch *watch)
{
    int failure = 0;
    while (read(watch->verdict, &failure, sizeof failure) < 0 && errno == EINTR)
        continue;
    if (failure)
        stat_cancel(watch);
    close_pipe_end(&watch->verdict);
    return failure ? cannot_run(watch, failure) : CLI_OK;
}

int stat_spawn(struct stat_watch *watch, char *const *command)
{
    int status = make_child(watch, command, false);
    return status == CLI_OK ? await_exec(watch) : status;
}

int stat_hold(struct stat_watch *watch, char *const *command)
{
    return make_child(watch, command, true);
}

/* A child whose exec fails has all the memory that a command has before its own exec. */
long stat_least_peak_kib(struct stat_watch *watch)
{
    struct rusage usage = {0};
    if (make_child(watch, (char *[]){".", NULL}, false) == CLI_OK)
        wait4(watch->child, NULL, 0, &usage);
    watch->child = 0;
    stat_cancel(watch);
    return usage.ru_maxrss;
}

int stat_release(struct stat_watch *watch)
{
    /* This fails only if the child has been killed, which waiting for it will tell. */
    while (write(watch->gate, "", 1) < 0 && errno == EINTR)
        continue;
    close_pipe_end(&watch->gate);
    return await_exec(watch);
}

static void take_signals(struct stat_watch *watch)
{
    struct signalfd_siginfo info;
    while (read(watch->polls[SIGNALS].fd, &info, sizeof info) == sizeof info) {
        int number = (int)info.ssi_signo;
        if (number == SIGCHLD)
            continue;
        /* The terminal sends its keys' signals to the command too. */
        bool from_keys = info.ssi_code == SI_KERNEL && number != SIGHUP;
        if (watch->child && !from_keys && (pid_t)info.ssi_pid != watch->child)
            kill(watch->child, number);
        if (!watch->target->command || (number != SIGUSR1 && number != SIGUSR2))
            watch->interrupted_by = number;
    }
}

static void check_timeout(struct stat_watch *watch)
{
    if (!watch->timeout_ns || stat_now_ns() < watch->timeout_ns)
        return;
    watch->timeout_ns = 0;
    watch->timed_out = true;
    if (watch->child)
        kill(watch->child, SIGTERM);
}

bool stat_is_interrupted(struct stat_watch *watch)
{
    take_signals(watch);
    check_timeout(watch);
    return watch->interrupted_by != 0;
}

/* A task that has exited still takes signals until its parent reaps it. A process whose first
 * thread has exited looks the same, but has more threads. */
static bool is_unreaped(int id, bool is_process)
{
    char text[4096];
    snprintf(text, sizeof text, "/proc/%d/status", id);
    int fd = open(text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    return (strstr(text, "\nState:\tZ") || strstr(text, "\nState:\tX")) &&
           (!is_process || strstr(text, "\nThreads:\t1\n"));
}

/* Sets `must_look` if a task is left whose end no descriptor would tell. */
static bool have_tasks_ended(struct stat_watch *watch, bool *must_look)
{
    const struct stat_target *target = watch->target;
    bool ended = target->pid_count > 0 && !target->is_every_task;
    for (size_t i = 0; !target->is_every_task && i < target->pid_count; i++) {
        struct pollfd *task = &watch->polls[FIRST_TASK + i];
        if (task->fd >= 0 && task->revents) {
            close(task->fd);
            task->fd = -1;
            watch->gone[i] = true;
        } else if (task->fd < 0 && !watch->gone[i]) {
            watch->gone[i] =
                (kill(target->pids[i], 0) && errno == ESRCH) ||
                is_unreaped(target->pids[i], target->options.target == PMK_TARGET_PROCESS);
            *must_look = true;
        }
        ended &= watch->gone[i];
    }
    return ended;
}

static bool has_ended(struct stat_watch *watch, bool *must_look)
{
    bool is_interrupted = stat_is_interrupted(watch);
    if (!watch->child && !watch->target->command) {
        watch->tasks_ended = have_tasks_ended(watch, must_look);
        return is_interrupted || watch->timed_out || watch->tasks_ended;
    }
    if (watch->child && wait4(watch->child, &watch->wait_status, WNOHANG, &watch->usage) == 0)
        return false;
    watch->child = 0;
    return true;
}

uint64_t stat_sooner(uint64_t a_ns, uint64_t b_ns)
{
    return a_ns && (!b_ns || a_ns < b_ns) ? a_ns : b_ns;
}

bool stat_wait(struct stat_watch *watch, uint64_t deadline_ns)
{
    watch->polls[OTHER] = (struct pollfd){.fd = watch->other_fd, .events = POLLIN};
    for (bool must_look = false; !has_ended(watch, &must_look);) {
        uint64_t now_ns = stat_now_ns(), until_ns = stat_sooner(deadline_ns, watch->timeout_ns);
        if (watch->polls[OTHER].revents || (deadline_ns && now_ns >= deadline_ns))
            return false;
        if (must_look)
            until_ns = stat_sooner(until_ns, now_ns + LOOK_EVERY_NS);
        uint64_t left_ns = until_ns > now_ns ? until_ns - now_ns : 0;
        struct timespec left = {(time_t)(left_ns / RESULTS_NS_PER_S),
                                (long)(left_ns % RESULTS_NS_PER_S)};
        ppoll(watch->polls, FIRST_TASK + watch->target->pid_count, until_ns ? &left : NULL, NULL);
    }
    return true;
}

int stat_exit_status(const struct stat_watch *watch, int *signal)
{
    int status = watch->wait_status;
    *signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (*signal == SIGTERM && watch->timed_out && !watch->interrupted_by) {
        *signal = 0;
        return 0;
    }
    return *signal ? STAT_SIGNAL_STATUS + *signal : WEXITSTATUS(status);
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
