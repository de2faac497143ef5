/* How long it takes to compile and to evaluate all the metrics of Sapphire Rapids. */
#include "timing.h"

#include <pmukit/pmukit.h>
#include <stdio.h>

enum { ROUNDS = 1001, MAX_ITEMS = 8192 };

static int time_set(const pmk_context *context, const char *title, uint32_t flags)
{
    static double amounts[MAX_ITEMS], percents[MAX_ITEMS], times[ROUNDS];
    static pmk_metric_value values[MAX_ITEMS];
    const pmk_constant constants[] = {{"smt_on", 1},   {"cpus", 224},   {"cores", 112},
                                      {"packages", 2}, {"tsc_hz", 2e9}, {"chas_per_package", 56}};
    pmk_metrics_options options = {sizeof options, constants, sizeof constants / sizeof *constants,
                                   PMK_SCOPE_MACHINE, .flags = flags};
    pmk_metrics_info info = {.size = sizeof info};
    pmk_metrics *set;
    double start = bench_now_ns();
    if (pmk_metrics_new(context, "*", &options, &set, NULL) || pmk_metrics_get(set, &info))
        return 1;
    double compiling = bench_now_ns() - start;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < info.event_count; i++) {
            amounts[i] = 1e6 + 7919.0 * ((i * 31 + round) % 1009);
            percents[i] = 1 + (i + round) % 100;
        }
        start = bench_now_ns();
        pmk_metrics_evaluate(set, amounts, percents, values, MAX_ITEMS);
        times[round] = bench_now_ns() - start;
    }
    printf("%-24s %8d %8d %8d %12.1f %12.1f\n", title, info.metric_count, info.event_count,
           info.pass_count, compiling / 1e6, bench_median(times, ROUNDS) / 1e3);
    pmk_metrics_free(set);
    return 0;
}

int main(void)
{
    pmk_context_options options = {.size = sizeof options, .cpuid = "GenuineIntel-6-8F-8"};
    pmk_context *context;
    if (pmk_context_new(&options, &context, NULL))
        return 1;
    printf("%-24s %8s %8s %8s %12s %12s\n", "All of spr's metrics", "metrics", "events", "passes",
           "compile, ms", "evaluate, us");
    int status = time_set(context, "on given counts", PMK_METRICS_NO_PLAN) ||
                 time_set(context, "planned in passes", 0);
    pmk_context_free(context);
    return status;
}
