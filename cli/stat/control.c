#ifdef __linux__
#include "stat/control.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int refuse(const char *text)
{
    return cli_usage_error("--control takes fd:N[,ACK] or fifo:PATH[,ACK], not \"%.80s\"", text);
}

static int use_descriptor(const char *number, size_t length, int *fd)
{
    uint64_t value;
    if (!pmk_parse_number(number, length, 10, &value) || value > INT_MAX)
        return refuse(number);
    if (fcntl((int)value, F_GETFD) < 0)
        return cli_fail("--control: descriptor %d is not open", (int)value);
    *fd = (int)value;
    return CLI_OK;
}

/* With both ends open, it neither blocks here nor ends when one writer leaves. */
static int open_fifo(const char *name, size_t length, int *fd)
{
    char *path = cli_copy(name, length);
    struct stat file;
    int status = CLI_OK;
    *fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (*fd < 0)
        status = cli_fail("--control: cannot open %.200s: %s", path, strerror(errno));
    else if (fstat(*fd, &file) || !S_ISFIFO(file.st_mode))
        status = cli_fail("--control: %.200s is no FIFO; make one with mkfifo", path);
    free(path);
    return status;
}

int stat_control_open(struct stat_control *control, const char *text)
{
    *control = (struct stat_control){.command_fd = -1, .ack_fd = -1};
    control->owns_fds = strncmp(text, "fifo:", 5) == 0;
    if (!control->owns_fds && strncmp(text, "fd:", 3) != 0)
        return refuse(text);
    int (*take)(const char *, size_t, int *) = control->owns_fds ? open_fifo : use_descriptor;
    const char *first = strchr(text, ':') + 1, *comma = first + strcspn(first, ",");
    int status = take(first, (size_t)(comma - first), &control->command_fd);
    if (status == CLI_OK && *comma)
        status = take(comma + 1, strlen(comma + 1), &control->ack_fd);
    return status;
}

void stat_control_close(struct stat_control *control)
{
    if (control->owns_fds && control->command_fd >= 0)
        close(control->command_fd);
    if (control->owns_fds && control->ack_fd >= 0)
        close(control->ack_fd);
}

static bool is_ready(int fd, short events)
{
    return poll(&(struct pollfd){.fd = fd, .events = events}, 1, 0) > 0;
}

static enum stat_order order_of(const char *word, size_t length)
{
    static const char names[][8] = {
        [STAT_ENABLE] = "enable", [STAT_DISABLE] = "disable", [STAT_PING] = "ping"};
    for (enum stat_order order = STAT_ENABLE; order <= STAT_PING; order++)
        if (pmk_spells(word, length, names[order]))
            return order;
    return STAT_NO_ORDER;
}

/* As in perf, a command ends with a line end or a zero byte, and an unknown one is ignored. The
 * bytes of one call are limited, so that a writer that never stops cannot keep signals waiting. */
enum stat_order stat_control_next(struct stat_control *control)
{
    for (int n = 0; n < PIPE_BUF && !control->at_end && is_ready(control->command_fd, POLLIN);
         n++) {
        char byte = '\n';
        ssize_t count = read(control->command_fd, &byte, 1);
        if (count < 0 && (errno == EINTR || errno == EAGAIN))
            return STAT_NO_ORDER;
        control->at_end = count <= 0;
        if (byte && byte != '\n' && byte != '\r') {
            if (control->length < sizeof control->word)
                control->word[control->length++] = byte;
            continue;
        }
        enum stat_order order = order_of(control->word, control->length);
        control->length = 0;
        if (order != STAT_NO_ORDER)
            return order;
    }
    /* perf also takes a command that has no end, once nothing more is waiting. */
    enum stat_order order = order_of(control->word, control->length);
    if (order != STAT_NO_ORDER)
        control->length = 0;
    return order;
}

/* perf sends the terminator too, and programs compare the five bytes. */
void stat_control_acknowledge(const struct stat_control *control)
{
    static const char answer[] = "ack\n";
    if (control->ack_fd >= 0 && is_ready(control->ack_fd, POLLOUT))
        while (write(control->ack_fd, answer, sizeof answer) < 0 && errno == EINTR)
            continue;
}
#endif
