/* Counts whatever runs on each CPU, for a while. This needs privilege. */
#include "common.h"

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* Linux has no such file for a CPU that cannot go offline. */
static bool is_online(int cpu)
{
    char path[64];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/online", cpu);
    FILE *file = fopen(path, "r");
    bool online = !file || fgetc(file) != '0';
    if (file)
        fclose(file);
    return online;
}

struct counter {
    struct event *event;
    int cpu, fd;
};

static void count(struct events *events, int first_cpu, int last_cpu, unsigned seconds)
{
    struct counter *all = calloc((size_t)last_cpu + 1, MAX_EVENTS * sizeof *all), *end = all;
    if (!all)
        err(1, "cannot make the counters");
    for (int cpu = first_cpu; cpu <= last_cpu; cpu++) {
        if (!is_online(cpu) && first_cpu < last_cpu)
            continue;
        for (struct event *event = events->at; event < events->at + events->count; event++)
            *end++ = (struct counter){event, cpu, open_event(event, -1, cpu, -1)};
    }
    for (const struct counter *it = all; it < end; it++)
        control(it->fd, PERF_EVENT_IOC_ENABLE, 0);
    sleep(seconds);
    for (const struct counter *it = all; it < end; it++)
        control(it->fd, PERF_EVENT_IOC_DISABLE, 0);
    for (const struct counter *it = all; it < end; it++) {
        printf("CPU%-4d", it->cpu);
        print_count(it->event, it->fd);
    }
    free(all);
}

int main(int argc, char **argv)
{
    static struct events events;
    int highest = (int)sysconf(_SC_NPROCESSORS_CONF) - 1, first_cpu = 0, last_cpu = highest;
    unsigned seconds = 1;
    for (int option; (option = getopt(argc, argv, "e:c:d:h")) != -1 || optind < argc;) {
        if (option == 'e')
            add_events(&events, optarg);
        else if (option == 'c')
            first_cpu = last_cpu = (int)parse_number(optarg, 0, (uint64_t)highest);
        else if (option == 'd')
            seconds = (unsigned)parse_number(optarg, 0, INT_MAX);
        else
            usage(option, "syst [-c CPU] [-d SECONDS] [-e EVENT,...]...");
    }
    if (!events.count)
        add_default_events(&events);
    count(&events, first_cpu, last_cpu, seconds);
    return 0;
}
