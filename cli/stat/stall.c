#ifdef __linux__
#include "stat/stall.h"

#include <sys/time.h>

/* A timer interrupts the write, since poll() cannot promise that a write will not block: the
 * command may fill a shared pipe first. After a signal, a slow reader still gets its report. */
enum { TICK_US = 100000, PATIENCE_NS = 500 * RESULTS_NS_PER_MS };

static void do_nothing(int number)
{
    (void)number;
}

static bool gives_up(void *state, bool made_progress)
{
    struct stat_stall_guard *guard = state;
    if (!stat_is_interrupted(guard->watch))
        return false;
    if (made_progress || !guard->stalled_since_ns)
        guard->stalled_since_ns = stat_now_ns();
    return stat_now_ns() - guard->stalled_since_ns > PATIENCE_NS;
}

void stat_guard_writes(struct stat_stall_guard *guard, struct stat_watch *watch,
                       struct results_output *output)
{
    *guard = (struct stat_stall_guard){.watch = watch, .output = output};
    output->gives_up = gives_up;
    output->state = guard;
    sigset_t alarm;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = do_nothing}, &guard->on_alarm);
    sigprocmask(SIG_UNBLOCK, &alarm, &guard->mask);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, TICK_US}, {0, TICK_US}}, NULL);
}

void stat_end_guard(struct stat_stall_guard *guard)
{
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    sigprocmask(SIG_SETMASK, &guard->mask, NULL);
    sigaction(SIGALRM, &guard->on_alarm, NULL);
    guard->output->gives_up = NULL;
    guard->output->state = NULL;
}

int stat_write(struct stat_watch *watch, struct results_output *output,
               const struct results *results)
{
    struct stat_stall_guard guard;
    stat_guard_writes(&guard, watch, output);
    int status = results_write(output, results);
    stat_end_guard(&guard);
    return status;
}

int stat_deliver(struct stat_watch *watch, struct results_output *output, const char *bytes,
                 size_t length)
{
    struct stat_stall_guard guard;
    stat_guard_writes(&guard, watch, output);
    int status = results_deliver(output, bytes, length);
    stat_end_guard(&guard);
    return status;
}
#endif
