/* Counts events in one region of a program.
 *
 *     cc count_region.c -lpmukit -o count_region
 *     ./count_region [EVENT]...
 */
#include <pmukit/pmukit.h>
#include <stdio.h>
#include <stdlib.h>

enum { BYTES = 4 << 20 };

/* The code to measure. */
static void work(void)
{
    volatile char *memory = malloc(BYTES);
    for (size_t i = 0; memory && i < BYTES; i += 64)
        memory[i] = 1;
    free((void *)memory);
}

static void print(const pmk_counters *counters, int event, const pmk_value *value)
{
    pmk_counter_info info = {.size = sizeof info};
    pmk_counter_get(counters, event, &info);
    if (value->state != PMK_VALUE_COUNTED)
        printf("%s: %s\n", info.name, info.error ? info.error->message : "it never ran");
    else
        printf("%s: %.15g%s%s%s%s\n", info.name, (double)value->count * value->scale,
               *value->unit ? " " : "", value->unit,
               value->flags & PMK_VALUE_SCALED ? " (estimated)" : "",
               value->flags & PMK_VALUE_USER_ONLY ? " (user only)" : "");
}

static pmk_status measure(pmk_counters *counters, size_t count, pmk_error *error)
{
    static pmk_value values[PMK_MAX_COUNT_EVENTS];
    pmk_status status = pmk_counters_start(counters, error);
    if (status != PMK_OK)
        return status;
    work();
    status = pmk_counters_stop(counters, error);
    if (status == PMK_OK)
        status = pmk_counters_read(counters, values, count, error);
    for (size_t i = 0; status == PMK_OK && i < count; i++)
        print(counters, (int)i, &values[i]);
    return status;
}

int main(int argc, char **argv)
{
    static const char *const usual[] = {"task-clock", "page-faults", "cycles", "instructions"};
    const char *const *events = argc > 1 ? (const char *const *)argv + 1 : usual;
    size_t count = argc > 1 ? (size_t)argc - 1 : sizeof usual / sizeof *usual;

    /* Count for this thread, and go on without the events that this machine lacks. */
    pmk_count_options options = {.size = sizeof options, .flags = PMK_COUNT_PARTIAL};
    pmk_context *context = NULL;
    pmk_counters *counters = NULL;
    pmk_error error;
    pmk_status status = pmk_context_new(NULL, &context, &error);
    if (status == PMK_OK)
        status = pmk_counters_open(context, events, count, &options, &counters, &error);
    if (status == PMK_OK)
        status = measure(counters, count, &error);
    if (status != PMK_OK)
        fprintf(stderr, "%s\n%s\n", error.message, error.hint);
    pmk_counters_close(counters);
    pmk_context_free(context);
    return status != PMK_OK;
}
