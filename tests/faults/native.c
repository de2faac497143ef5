/* usage: native encode|walk|count EVENT...
 * Takes events through the native API, on the machine that the environment names. */
#include "steps.h"

#include <inttypes.h>
#include <pmukit/pmukit.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { MOST = 32 };

static pmk_context *context;
static pmk_error error;

/* A shortage must not be passed off as a fault of the input or of the machine. */
static int blamed(pmk_status status)
{
    if (status && status != PMK_ERR_NO_MEMORY && status != PMK_ERR_SYSTEM)
        printf("misleading: %s: %s\n", pmk_status_name(status), error.message);
    error.message[0] = '\0';
    return status;
}

#define CALL(call) STEP(blamed(call))

static bool show(const pmk_encoding *it)
{
    char for_perf[PMK_MAX_NAME];
    pmk_pmu_info pmu = {.size = sizeof pmu};
    if (!CALL(pmk_pmu_get(context, it->pmu, &pmu)) ||
        !CALL(pmk_perf_string(context, it, for_perf, sizeof for_perf)))
        return false;
    printf("%s %s type=%" PRId64 ",%" PRId64 " config=%" PRIx64 " precise=%u flags=%x %g%s on %s\n",
           it->name, for_perf, it->perf.type, pmu.perf_type, it->perf.config, it->perf.precise,
           it->flags, it->scale, it->unit, pmu.cpus ? pmu.cpus : "all");
    return true;
}

static bool plan(const pmk_encoding *events, size_t count)
{
    pmk_plan *made;
    pmk_placement it = {.size = sizeof it};
    if (!CALL(pmk_plan_new(context, events, count, NULL, &made, &error)))
        return false;
    for (int i = 0; !pmk_placement_get(made, i, &it); i++)
        printf("event %d: pass %d, counter %d\n", it.event, it.pass, it.counter);
    pmk_plan_free(made);
    return true;
}

static bool encode(char **texts)
{
    static pmk_encoding all[MOST];
    size_t used = 0, count;
    for (; *texts; texts++, used += count) {
        pmk_decoding found;
        int pmu, event;
        if (!CALL(pmk_encode(context, *texts, NULL, &all[used], &error)) || !show(&all[used]) ||
            !CALL(pmk_event_find(context, *texts, &pmu, &event, &error)) ||
            !CALL(pmk_decode_perf(context, &all[used].perf, NULL, &found, 1, &count, &error)) ||
            !CALL(pmk_encode_all(context, *texts, NULL, all + used, MOST - used, &count, &error)))
            return false;
        printf("%zu encodings; decoded as %s\n", count, found.encoding.name);
    }
    return plan(all, used);
}

static bool walk(char **names)
{
    pmk_host_info host = {.size = sizeof host};
    pmk_pmu_info pmu = {.size = sizeof pmu};
    int number;
    if (!CALL(pmk_host_get(context, &host)))
        return false;
    printf("%s %x %d %d %s\n", host.cpuid, host.flags, host.paranoid, host.smt, host.online_cpus);
    if (!CALL(pmk_kernel_scan(context, PMK_SCAN_PMUS | PMK_SCAN_TRACEPOINTS, &error)))
        return false;
    for (; *names; names++) {
        if (!CALL(pmk_pmu_find(context, *names, &number, &error)) ||
            !CALL(pmk_pmu_get(context, number, &pmu)))
            return false;
        printf("%s %x %" PRId64 " %d\n", pmu.name, pmu.flags, pmu.perf_type, pmu.event_count);
    }
    return true;
}

static bool use_counters(pmk_counters *counters, size_t count)
{
    pmk_value values[MOST];
    if (!CALL(pmk_counters_start(counters, &error)) ||
        !CALL(pmk_counters_reset(counters, &error)) ||
        !CALL(pmk_counters_lap(counters, values, MOST, &error)) ||
        !CALL(pmk_counters_stop(counters, &error)) ||
        !CALL(pmk_counters_read(counters, values, MOST, &error)))
        return false;
    for (size_t i = 0; i < count; i++)
        printf("state %d\n", values[i].state);
    return true;
}

static bool sample(const char *event)
{
    pmk_sampler *sampler;
    pmk_record record = {.size = sizeof record};
    pmk_sample_options options = {
        .size = sizeof options, .buffer_size = 1, .signal = SIGURG, .flags = PMK_SAMPLE_CALL_CHAIN};
    uint64_t lost;
    if (!CALL(pmk_sampler_open(context, event, NULL, &options, &sampler, &error)))
        return false;
    bool done = use_counters(pmk_sampler_counters(sampler), 1) &&
                CALL(pmk_sampler_next(sampler, &record, &error)) &&
                CALL(pmk_sampler_lost(sampler, &lost, &error));
    pmk_sampler_close(sampler);
    return done;
}

static bool count(char **events, size_t number)
{
    int groups[MOST] = {1, 1};
    bool done = true;
    for (pmk_target target = PMK_TARGET_THREAD; done && target <= PMK_TARGET_PROCESS; target++) {
        pmk_count_options options = {.size = sizeof options, .target = target, .groups = groups};
        pmk_counters *counters = NULL;
        done = CALL(pmk_counters_open(context, (const char *const *)events, number, &options,
                                      &counters, &error)) &&
               use_counters(counters, number);
        pmk_counters_close(counters);
    }
    return done && sample(events[0]);
}

int main(int argc, char **argv)
{
    if (argc < 3 || !CALL(pmk_context_new(NULL, &context, &error)))
        return 1;
    const char *warning = pmk_context_warning(context, 0);
    if (warning)
        puts(warning);
    bool done = !strcmp(argv[1], "encode") ? encode(argv + 2)
                : !strcmp(argv[1], "walk") ? walk(argv + 2)
                                           : count(argv + 2, (size_t)argc - 2);
    pmk_context_free(context);
    return !done;
}
