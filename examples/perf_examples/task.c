/* Counts events in a command, from its exec to its exit. */
#include "common.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

static const char synopsis[] = "task [-i] [-g] [-e EVENT,...]... COMMAND [ARGUMENT]...\n"
                               "  -i  include its other threads and its children\n"
                               "  -g  count the events as one group, over the very same time";

/* The child runs the command once `go` gets a byte. If we exit first, it runs nothing. */
static pid_t prepare(char **command, int *go)
{
    int ends[2];
    pid_t child = pipe2(ends, O_CLOEXEC) ? -1 : fork();
    if (child < 0)
        err(1, "cannot start %s", command[0]);
    close(ends[child ? 0 : 1]);
    *go = ends[1];
    if (child)
        return child;
    char byte;
    if (read(ends[0], &byte, 1) == 1) {
        execvp(command[0], command);
        warn("cannot run %s", command[0]);
    }
    _exit(127);
}

int main(int argc, char **argv)
{
    static struct events events;
    bool inherit = false, group = false;
    for (int option; (option = getopt(argc, argv, "+e:igh")) != -1;) {
        if (option == 'e')
            add_events(&events, optarg);
        else if (option == 'i')
            inherit = true;
        else if (option == 'g')
            group = true;
        else
            usage(option, synopsis);
    }
    if (optind == argc)
        usage('?', synopsis);
    if (!events.count)
        add_default_events(&events);

    int fds[MAX_EVENTS], count = events.count, leader = -1, go, status;
    pid_t child = prepare(argv + optind, &go);
    for (int i = 0; i < count; i++) {
        struct perf_event_attr *attr = &events.at[i].attr;
        attr->inherit = inherit;
        attr->disabled = attr->enable_on_exec = leader < 0; /* members follow their leader */
        fds[i] = open_event(&events.at[i], child, -1, leader);
        if (group && leader < 0)
            leader = fds[i];
    }
    signal(SIGINT, SIG_IGN); /* Ctrl-C ends the command, and we still print */
    if (write(go, "", 1) != 1 || waitpid(child, &status, 0) < 0)
        err(1, "cannot run %s", argv[optind]);
    for (int i = 0; i < count; i++)
        print_count(&events.at[i], fds[i]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
