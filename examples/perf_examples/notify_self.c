/* Gets a signal each time that a counter overflows in a loop of this program. */
#include "common.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>

static volatile sig_atomic_t overflows;

/* The counter stops at its overflow, so that the handler is not counted. It allows one more. */
static void on_overflow(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    overflows++;
    ioctl(info->si_fd, PERF_EVENT_IOC_REFRESH, 1);
}

/* With F_SETSIG, the handler learns the descriptor; with F_OWNER_TID, it runs on this thread. */
static void ask_for_signals(int fd)
{
    struct sigaction action = {.sa_sigaction = on_overflow, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct f_owner_ex owner = {F_OWNER_TID, getpid()};
    if (sigaction(SIGIO, &action, NULL) || fcntl(fd, F_SETSIG, SIGIO) ||
        fcntl(fd, F_SETOWN_EX, &owner) || fcntl(fd, F_SETFL, O_ASYNC))
        err(1, "cannot ask for overflow signals");
}

int main(int argc, char **argv)
{
    unsigned long iterations;
    struct event event = sampled_event(argc, argv, &iterations);
    int fd = open_event(&event, 0, -1, -1);
    ask_for_signals(fd);
    control(fd, PERF_EVENT_IOC_REFRESH, 1);
    spin(iterations);
    signal(SIGIO, SIG_IGN); /* or a late handler would start the counter again */
    control(fd, PERF_EVENT_IOC_DISABLE, 0);
    print_count(&event, fd);
    printf("%20d overflows\n", (int)overflows);
    return 0;
}
