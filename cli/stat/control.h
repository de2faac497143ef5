/* --control: another program turns counting on and off, with the commands that perf takes. */
#ifndef PMK_CLI_STAT_CONTROL_H
#define PMK_CLI_STAT_CONTROL_H

#include "cli.h"

struct stat_control {
    int command_fd, ack_fd; /* or -1 */
    bool owns_fds;
    bool at_end; /* the other program has closed its end */
    char word[16];
    size_t length;
};

enum stat_order { STAT_NO_ORDER, STAT_ENABLE, STAT_DISABLE, STAT_PING };

/* `text` is fd:N[,ACK] or fifo:PATH[,ACK]. Gives an exit status. Close it after a failure too. */
int stat_control_open(struct stat_control *control, const char *text);
void stat_control_close(struct stat_control *control);

/* The next command, or STAT_NO_ORDER if no whole one has come. It does not block. */
enum stat_order stat_control_next(struct stat_control *control);

/* Tells the other program that its command has been carried out. */
void stat_control_acknowledge(const struct stat_control *control);

#endif
