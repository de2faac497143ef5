/* Running the command, and waiting for it, for other processes or for Ctrl-C. */
#ifndef PMK_CLI_STAT_PROCESS_H
#define PMK_CLI_STAT_PROCESS_H

#include "stat/stat.h"

#include <poll.h>
#include <signal.h>
#include <sys/resource.h>

enum { STAT_CANNOT_START = 127 };

struct stat_watch {
    const struct stat_job *job;
    struct pollfd *polls; /* the signals, then each of the job's pids */
    bool *gone;           /* for each pid */
    pid_t child;          /* or 0 */
    int wait_status;      /* of the last child */
    struct rusage usage;
    int interrupted_by; /* a signal that asked us to end, or 0 */

    /* As we found them, for the command. */
    sigset_t mask;
    struct sigaction on_child;
    struct rlimit files;
    off_t input_offset; /* or -1 */
};

/* From here on signals wait for stat_wait(), and all the files that are allowed can be opened. */
int stat_watch_open(struct stat_watch *watch, const struct stat_job *job);
void stat_watch_close(struct stat_watch *watch);

/* Refuses a command that the kernel would not count for. */
int stat_check_command(const struct stat_job *job);

/* Starts the command. Gives CLI_OK or STAT_CANNOT_START. */
int stat_spawn(struct stat_watch *watch);

/* True once the command has ended; or, with no command, once the job's pids have or a signal came.
 * False at `deadline_ns`, if that is not 0. Signals that were sent to us alone go on to the
 * command. */
bool stat_wait(struct stat_watch *watch, uint64_t deadline_ns);

/* Whether we were asked to end, between two runs. */
bool stat_is_interrupted(struct stat_watch *watch);

uint64_t stat_now_ns(void);

/* Ends this process by a signal, so that its parent sees what we saw. */
void stat_die_by(int number);

#endif
