/* Samples where a program is, once in every PERIOD events.
 *
 *     cc sample.c -lpmukit -o sample
 *     ./sample [EVENT [PERIOD]]
 */
#include <inttypes.h>
#include <pmukit/pmukit.h>
#include <stdio.h>
#include <stdlib.h>

/* The code to measure. */
static void work(void)
{
    for (volatile uint32_t i = 0; i < 30000000; i++)
        continue;
}

/* A longer run would take records as it goes, after pmk_sampler_wait(). */
static pmk_status print_samples(pmk_sampler *sampler, pmk_error *error)
{
    pmk_record record = {.size = sizeof record};
    uint64_t samples = 0, lost = 0;
    pmk_status status;
    while ((status = pmk_sampler_next(sampler, &record, error)) == PMK_OK &&
           record.kind != PMK_RECORD_NONE) {
        if (record.kind != PMK_RECORD_SAMPLE)
            continue;
        printf("ip 0x%" PRIx64 " cpu %d thread %d period %" PRIu64 "\n", record.ip, record.cpu,
               record.tid, record.period);
        samples++;
    }
    if (status == PMK_OK)
        status = pmk_sampler_lost(sampler, &lost, error);
    printf("%" PRIu64 " samples, %" PRIu64 " lost\n", samples, lost);
    return status;
}

static pmk_status measure(pmk_sampler *sampler, pmk_error *error)
{
    pmk_counters *counters = pmk_sampler_counters(sampler);
    pmk_status status = pmk_counters_start(counters, error);
    if (status != PMK_OK)
        return status;
    work();
    status = pmk_counters_stop(counters, error);
    return status == PMK_OK ? print_samples(sampler, error) : status;
}

int main(int argc, char **argv)
{
    const char *event = argc > 1 ? argv[1] : "task-clock";
    pmk_sample_options options = {.size = sizeof options, .period = 1000000};
    char *end = NULL;
    if (argc > 2)
        options.period = strtoull(argv[2], &end, 10);
    if (argc > 3 || (end && *end) || !options.period) {
        fputs("usage: sample [EVENT [PERIOD]]\n", stderr);
        return 2;
    }

    pmk_context *context = NULL;
    pmk_sampler *sampler = NULL;
    pmk_error error;
    pmk_status status = pmk_context_new(NULL, &context, &error);
    if (status == PMK_OK)
        status = pmk_sampler_open(context, event, NULL, &options, &sampler, &error);
    if (status == PMK_OK)
        status = measure(sampler, &error);
    if (status != PMK_OK)
        fprintf(stderr, "%s\n%s\n", error.message, error.hint);
    pmk_sampler_close(sampler);
    pmk_context_free(context);
    return status != PMK_OK;
}
