/* Sets of events to plan. Input: a machine, the options, a PMU, and its events by their numbers. */
#include "fuzz.h"

enum { MOST_EVENTS = 16 };

static bool take_event(struct input *input, const pmk_context *context, int pmu,
                       pmk_encoding *encoding)
{
    static const char *const endings[] = {"",     "",           ":u",      ":k",
                                          ":c=1", ":precise=2", ":pinned", ":e"};
    pmk_pmu_info info = {.size = sizeof info};
    pmk_event_info event = {.size = sizeof event, .name = "cycles"};
    pmk_umask_info umask = {.size = sizeof umask, .name = ""};
    pmk_pmu_get(context, pmu, &info);
    int index = (int)take_number(input, 2) % (info.event_count + 1);
    if (pmk_event_get(context, pmu, index, 0, &event))
        info.name = "perf";
    pmk_umask_get(context, pmu, index, (int)take_number(input, 1) % (event.umask_count + 1),
                  &umask);
    char text[PMK_MAX_STRING];
    snprintf(text, sizeof text, "%s::%s%s%s%s", info.name, event.name, *umask.name ? ":" : "",
             umask.name, endings[take_number(input, 1) % PMK_COUNT_OF(endings)]);
    pmk_encode_options options = {.size = sizeof options, .flags = PMK_ENCODE_ABSENT};
    return !pmk_encode(context, text, &options, encoding, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    const pmk_context *context = machine(take_number(&input, 1));
    pmk_encoding events[MOST_EVENTS];
    int groups[MOST_EVENTS];
    unsigned char conflict[MOST_EVENTS];
    pmk_plan_options options = {.size = sizeof options, .groups = groups, .conflict = conflict};
    options.flags = take_number(&input, 1);
    take_changes(&input, &options.unavailable, sizeof options.unavailable);
    int pmu = (int)(take_number(&input, 2) % (uint64_t)pmk_pmu_count(context));
    size_t count = 0;
    for (int tries = 0; input.size && count < MOST_EVENTS && tries < 2 * MOST_EVENTS; tries++) {
        uint64_t choices = take_number(&input, 1);
        groups[count] = choices & 4 ? (int)(choices & 3) : 0;
        count += take_event(&input, context, choices & 8 ? pmk_pmu_present(context, 0) : pmu,
                            &events[count]);
    }
    check_plan(context, events, count, &options);
    return 0;
}
