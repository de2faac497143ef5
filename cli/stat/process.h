/* Running a command, and waiting for it, for other processes or for Ctrl-C. Linux only. The
 * functions that give an int give an exit status. */
#ifndef PMK_CLI_STAT_PROCESS_H
#define PMK_CLI_STAT_PROCESS_H

#include "stat/target.h"

#include <poll.h>
#include <signal.h>
#include <sys/resource.h>

enum { STAT_CANNOT_START = 127, STAT_SIGNAL_STATUS = 128 };

struct stat_watch {
    /* The caller may set these three. */
    bool silences_child; /* its standard streams are /dev/null */
    int other_fd;        /* stat_wait() also returns when this can be read; or -1 */
    uint64_t timeout_ns; /* when the child gets SIGTERM, or the wait for a target ends; or 0 */

    pid_t child;     /* or 0 */
    int wait_status; /* of the last child */
    struct rusage usage;
    int interrupted_by; /* a signal that asked us to end, or 0 */
    bool timed_out;
    bool tasks_ended; /* those of -p or -t all have */

    /* For process.c alone. */
    const struct stat_target *target;
    struct pollfd *polls;
    bool *gone;          /* for each pid */
    const char *program; /* the child's */
    int gate;            /* the pipe on which a held child waits, or -1 */
    int verdict; /* the pipe that tells whether its exec worked, until it has told; else -1 */
    /* As we found them, for the command. */
    sigset_t mask;
    struct sigaction on_child;
    struct rlimit files;
    off_t input_offset; /* or -1 */
};

/* From here on signals wait for stat_wait(), and all the files that are allowed can be opened. Open
 * one watch for all the runs of a program, and close it after a failure too. */
int stat_watch_open(struct stat_watch *watch, const struct stat_target *target);
void stat_watch_close(struct stat_watch *watch);

/* Refuses a command that the kernel would not count for. */
int stat_check_command(const struct stat_target *target);

/* Starts a command. Gives CLI_OK or STAT_CANNOT_START. */
int stat_spawn(struct stat_watch *watch, char *const *command);

/* The same in two steps, between which counters can be opened on `child`. stat_cancel() ends a
 * child that is still held, if there is one. */
int stat_hold(struct stat_watch *watch, char *const *command);
int stat_release(struct stat_watch *watch);
void stat_cancel(struct stat_watch *watch);

/* Linux starts a command's peak memory at the size of our child before its exec. This gives that
 * size. No child may be running. */
long stat_least_peak_kib(struct stat_watch *watch);

/* True once the child has ended; or, with no command, once the target's pids have, a signal came or
 * the time ran out. False at `deadline_ns`, if that is not 0, and when `other_fd` can be read.
 * Signals that were sent to us alone go on to the child. */
bool stat_wait(struct stat_watch *watch, uint64_t deadline_ns);

/* The last child's status, as a shell gives it. Sets `signal` to the one that ended it, or to 0.
 * Ending at our own timeout is no failure. */
int stat_exit_status(const struct stat_watch *watch, int *signal);

/* Passes waiting signals on, and tells whether we were asked to end. */
bool stat_is_interrupted(struct stat_watch *watch);

uint64_t stat_now_ns(void);

/* The earlier of two deadlines, where 0 is none. */
uint64_t stat_sooner(uint64_t a_ns, uint64_t b_ns);

/* Ends this process by a signal, so that its parent sees what we saw. */
void stat_die_by(int number);

#endif
