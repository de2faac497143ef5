/* Counts events in a loop of this program. */
#include "common.h"

#include <limits.h>

int main(int argc, char **argv)
{
    static struct events events;
    unsigned long iterations = DEFAULT_ITERATIONS;
    for (int option; (option = getopt(argc, argv, "n:h")) != -1;) {
        if (option != 'n')
            usage(option, "self [-n ITERATIONS] [EVENT]...");
        iterations = parse_number(optarg, 1, ULONG_MAX);
    }
    while (optind < argc)
        add_events(&events, argv[optind++]);
    if (!events.count)
        add_default_events(&events);

    int fds[MAX_EVENTS], count = events.count;
    for (int i = 0; i < count; i++)
        fds[i] = open_event(&events.at[i], 0, -1, -1);
    for (int i = 0; i < count; i++)
        control(fds[i], PERF_EVENT_IOC_ENABLE, 0);
    spin(iterations);
    for (int i = 0; i < count; i++)
        control(fds[i], PERF_EVENT_IOC_DISABLE, 0);
    for (int i = 0; i < count; i++)
        print_count(&events.at[i], fds[i]);
    return 0;
}
