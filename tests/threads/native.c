/* Threads share a new context, so that they race to fill in what it learns from the kernel. */
#include "race.h"

#include <pmukit/pmukit.h>

enum { ROUNDS = 10, MOST = 16 };

static pmk_context *context;
static char **events;
static int event_count;

int start(void)
{
    return pmk_context_new(NULL, &context, NULL);
}

static uint64_t describe(const pmk_encoding *it)
{
    char for_perf[PMK_MAX_NAME];
    pmk_pmu_info pmu = {.size = sizeof pmu};
    pmk_event_info event = {.size = sizeof event};
    pmk_decoding found = {0};
    size_t count;
    EXPECT(!pmk_pmu_get(context, it->pmu, &pmu));
    EXPECT(it->event < 0 || !pmk_event_get(context, it->pmu, it->event, 0, &event));
    EXPECT(!pmk_perf_string(context, it, for_perf, sizeof for_perf));
    pmk_decode_perf(context, &it->perf, NULL, &found, 1, &count, NULL);
    return digest(it->name, it->perf.config) + digest(pmu.name, (uint64_t)it->perf.type) +
           digest(pmu.cpus, 0) + digest(event.name, 0) + digest(for_perf, 0) +
           digest(found.encoding.name, 0);
}

static uint64_t use(const char *text)
{
    pmk_encoding all[MOST];
    pmk_error error;
    pmk_plan *plan;
    size_t count;
    if (pmk_encode_all(context, text, NULL, all, MOST, &count, &error)) {
        EXPECT(text[0] == 'x'); /* the ones that are meant to fail */
        return digest(error.message, error.code);
    }
    EXPECT(!pmk_plan_new(context, all, count, NULL, &plan, &error));
    pmk_placement first = {.size = sizeof first};
    EXPECT(!pmk_placement_get(plan, 0, &first));
    pmk_plan_free(plan);
    return describe(all) + describe(all + count - 1) + digest("counter", (uint64_t)first.counter);
}

static uint64_t walk(void)
{
    uint64_t sum = 0;
    pmk_pmu_info pmu = {.size = sizeof pmu};
    pmk_event_info event = {.size = sizeof event};
    EXPECT(!pmk_kernel_scan(context, PMK_SCAN_PMUS | PMK_SCAN_TRACEPOINTS, NULL));
    for (int i = 0; !pmk_pmu_get(context, i, &pmu); i++) {
        /* With their numbers, which every thread must see the same. */
        sum += digest(pmu.name, (uint64_t)i) + digest(pmu.kernel_pmu, pmu.flags);
        for (int j = 0; pmu.kind == PMK_KIND_OS && !pmk_event_get(context, i, j, 0, &event); j++)
            sum += digest(event.name, (uint64_t)j * 100 + (uint64_t)event.umask_count);
    }
    return sum;
}

/* Where this user may not count, the threads all get the refusal. */
static uint64_t count_time(void)
{
    pmk_counters *counters;
    pmk_value value;
    pmk_status status =
        pmk_counters_open(context, (const char *[]){"task-clock"}, 1, NULL, &counters, NULL);
    EXPECT(status || (!pmk_counters_start(counters, NULL) && !pmk_counters_stop(counters, NULL) &&
                      !pmk_counters_read(counters, &value, 1, NULL)));
    pmk_counters_close(counters);
    return status;
}

/* Each thread starts at another place. */
static uint64_t work(int thread)
{
    uint64_t sum = thread % 4 == 3 ? walk() : 0;
    for (int i = 0; i < event_count; i++)
        sum += use(events[(i + thread / 2) % event_count]);
    return sum + count_time() + (thread % 4 == 3 ? 0 : walk());
}

void run(char **given)
{
    for (events = given; events[event_count];)
        event_count++;
    for (int round = 0; round < ROUNDS; round++) {
        EXPECT(!start());
        uint64_t raced = race(work);
        EXPECT(raced == work(0));
        pmk_context_free(context);
    }
}
