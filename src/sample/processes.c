#ifdef __linux__
#include "sample/processes.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* While this many run at once, further ones are not waited for. */
enum { MAX_PROCESSES = 1024 };

struct pmk_processes {
    pid_t pids[MAX_PROCESSES]; /* the oldest first */
    size_t count;
    size_t until_sweep; /* further processes to pass over before a full list is swept again */
    bool started;
    int fd; /* a pidfd of the first, or -1 */
};

struct pmk_processes *pmk_processes_new(void)
{
    struct pmk_processes *processes = calloc(1, sizeof *processes);
    if (processes)
        processes->fd = -1;
    return processes;
}

void pmk_processes_free(struct pmk_processes *processes)
{
    if (processes && processes->fd >= 0)
        close(processes->fd);
    free(processes);
}

static bool is_gone(pid_t pid)
{
    int saved = errno;
    bool gone = kill(pid, 0) && errno == ESRCH;
    errno = saved;
    return gone;
}

/* The first stays, since `fd` may be open for it. */
static void sweep(struct pmk_processes *processes)
{
    if (processes->until_sweep && processes->until_sweep--)
        return;
    size_t kept = 1;
    for (size_t i = 1; i < processes->count; i++)
        if (!is_gone(processes->pids[i]))
            processes->pids[kept++] = processes->pids[i];
    processes->count = kept;
    processes->until_sweep = kept == MAX_PROCESSES ? MAX_PROCESSES : 0;
}

void pmk_note_process(struct pmk_processes *processes, const pmk_record *record)
{
    bool starts = record->kind == PMK_RECORD_FORK
                      ? record->pid == record->tid
                      : record->kind == PMK_RECORD_COMM && record->flags & PMK_RECORD_EXEC;
    if (!starts || record->pid <= 0)
        return;
    processes->started = true;
    for (size_t i = 0; i < processes->count; i++)
        if (processes->pids[i] == record->pid)
            return;
    if (processes->count == MAX_PROCESSES)
        sweep(processes);
    if (processes->count < MAX_PROCESSES)
        processes->pids[processes->count++] = record->pid;
}

bool pmk_any_process_started(const struct pmk_processes *processes)
{
    return processes->started;
}

/* A pidfd also tells of a process that has exited but that its parent has not yet waited for. */
static bool first_runs(struct pmk_processes *processes)
{
#ifdef SYS_pidfd_open
    if (processes->fd < 0)
        processes->fd = (int)syscall(SYS_pidfd_open, processes->pids[0], 0);
#endif
    if (processes->fd < 0)
        return !is_gone(processes->pids[0]);
    if (poll(&(struct pollfd){.fd = processes->fd, .events = POLLIN}, 1, 0) <= 0)
        return true;
    close(processes->fd);
    processes->fd = -1;
    return false;
}

bool pmk_find_running_process(struct pmk_processes *processes, int *fd)
{
    while (processes->count && !first_runs(processes))
        memmove(processes->pids, processes->pids + 1, --processes->count * sizeof(pid_t));
    *fd = processes->fd;
    return processes->count;
}
#endif
