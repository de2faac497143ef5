/* What the examples share: libpfm4 turns a name into a perf_event_attr, and Linux counts it.
 * Each function prints the cause and exits when it fails. To build one by hand:
 *
 *     cc -D_GNU_SOURCE self.c common.c -lpfm -o self
 */
#ifndef PERF_EXAMPLES_COMMON_H
#define PERF_EXAMPLES_COMMON_H

#include <perfmon/pfmlib_perf_event.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_EVENTS = 256, DEFAULT_ITERATIONS = 100000000, DEFAULT_PERIOD = 1000000 };

struct event {
    const char *name;
    struct perf_event_attr attr; /* set your own fields before opening it */
    bool optional;               /* one of the default set, left out if the machine lacks it */
    bool user_only;              /* this user may not count the kernel's share */
};

struct events {
    struct event at[MAX_EVENTS];
    int count;
};

/* Adds each name of a list with commas, which must last as long as the events. */
void add_events(struct events *events, char *names);
void add_default_events(struct events *events);

/* Reads the command line of a sampling example: [-n ITERATIONS] [-p PERIOD] [EVENT]. */
struct event sampled_event(int argc, char **argv, unsigned long *iterations);

/* Gives the descriptor of a stopped counter, or -1 for an optional event that the machine lacks. */
int open_event(struct event *event, pid_t pid, int cpu, int leader);

/* PERF_EVENT_IOC_ENABLE and the like. Does nothing for -1. */
void control(int fd, unsigned long request, int argument);

/* Prints the count, scaled up if the event had to take turns on a counter. */
void print_count(const struct event *event, int fd);

/* A decimal option's value, from `least` to `most`. */
uint64_t parse_number(const char *text, uint64_t least, uint64_t most);

/* The work to measure: on x86 and arm64, exactly two instructions an iteration. */
void spin(unsigned long iterations);

/* For -h, or with any other `option` for wrong usage. */
_Noreturn void usage(int option, const char *text);

#endif
