/* try_plan FILE
 *
 * Each line of FILE has events with spaces between them. Plans them for one pass, opens each kernel
 * group as planned with a bare perf_event_open, and ticks once on the CPU that has it. If the
 * planner refuses, opens the events as they were typed. Prints one line of fields between tabs:
 * the planner's refusal or "ok", the kernel's errno or 0, and each event's count. The errno is -1
 * if an event does not encode. */
#include "simpmu.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <pmukit/pmukit.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

enum { MOST = 32, TICKS = 255 };

static pmk_context *context;

static int open_event(const pmk_encoding *encoding, int leader)
{
    struct perf_event_attr attr = {.size = sizeof attr, .disabled = leader < 0};
    if (pmk_perf_attr(&encoding->perf, &attr, sizeof attr))
        errx(1, "%s has no attr", encoding->name);
    if (attr.precise_ip)
        attr.sample_period = (uint64_t)1 << 30;
    return (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
}

static void move_to_pmu(int pmu)
{
    pmk_pmu_info info = {.size = sizeof info};
    move_to_cpu(!pmk_pmu_get(context, pmu, &info) && info.cpus ? atoi(info.cpus) : 0);
}

/* `numbers` says which event of the line each member is, or is -1 for an added leader. */
static void count_group(const pmk_encoding *const *members, const int *numbers, int count)
{
    int descriptors[MOST], opened = 0;
    uint64_t counts[MOST] = {0}, ignored;
    while (opened < count &&
           (descriptors[opened] = open_event(members[opened], opened ? descriptors[0] : -1)) >= 0)
        opened++;
    printf("\t%d", opened < count ? errno : 0);
    if (opened && opened == count) {
        ioctl(descriptors[0], PERF_EVENT_IOC_ENABLE, 0);
        tick(TICKS, 0);
        ioctl(descriptors[0], PERF_EVENT_IOC_DISABLE, 0);
    }
    for (int i = 0; i < opened; i++)
        if (read(descriptors[i], numbers[i] < 0 ? &ignored : &counts[numbers[i]], 8) != 8)
            err(1, "read");
    while (opened)
        close(descriptors[--opened]);
    for (int i = 0, number = 0; i < count; i++)
        if (numbers[i] >= 0)
            printf("\t%" PRIu64, counts[number++]);
}

static void try_events(const pmk_encoding *events, int count)
{
    const pmk_encoding *members[MOST];
    int numbers[MOST];
    for (int i = 0; i < count; i++)
        members[i] = &events[numbers[i] = i];
    pmk_plan_options options = {.size = sizeof options, .flags = PMK_PLAN_ONE_PASS};
    pmk_plan *plan = NULL;
    pmk_error error;
    fputs(pmk_plan_new(context, events, (size_t)count, &options, &plan, &error) ? error.message
                                                                                : "ok",
          stdout);
    pmk_placement placement = {.size = sizeof placement, .pmu = events->pmu};
    for (int i = 0; plan && i < MOST && !pmk_placement_get(plan, i, &placement); count = ++i) {
        members[i] = placement.encoding;
        numbers[i] = placement.event;
    }
    move_to_pmu(placement.pmu);
    count_group(members, numbers, count);
    pmk_plan_free(plan);
}

static void try_line(char *line)
{
    static pmk_encoding events[MOST];
    pmk_error error;
    int count = 0;
    for (char *word = strtok(line, " \n"); word && count < MOST - 1; word = strtok(NULL, " \n")) {
        if (pmk_encode(context, word, NULL, &events[count++], &error)) {
            printf("%s\t-1", error.message);
            return;
        }
    }
    try_events(events, count);
}

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file || pmk_context_new(NULL, &context, NULL))
        errx(2, "usage: try_plan FILE");
    for (char line[4096]; fgets(line, sizeof line, file); putchar('\n'))
        try_line(line);
    return fclose(file);
}
