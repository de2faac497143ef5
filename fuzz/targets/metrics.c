/* Lists of metrics and formulas. Input: a machine, the options, and the list. */
#include "fuzz.h"

#include <math.h>

enum { MAX_ITEMS = 4096 };

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    return mutate_piece(data, size, room, seed, " ,()");
}

static void check_values(pmk_metrics *set, size_t seed)
{
    static const double some[] = {1, 0, 3.5e9, NAN, 7, 1e300};
    static double amounts[MAX_ITEMS];
    static pmk_metric_value values[MAX_ITEMS];
    pmk_metrics_info info = {.size = sizeof info};
    pmk_metrics_get(set, &info);
    if (info.event_count > MAX_ITEMS || info.metric_count > MAX_ITEMS)
        return;
    for (size_t i = 0; i < (size_t)info.event_count; i++)
        amounts[i] = some[(i + seed) % PMK_COUNT_OF(some)];
    CHECK(!pmk_metrics_evaluate(set, amounts, NULL, values, MAX_ITEMS), "evaluating failed");
    for (int i = 0; i < info.metric_count; i++) {
        pmk_error error;
        pmk_status status = pmk_metrics_explain(set, i, &values[i], &error);
        CHECK(status != PMK_ERR_ARGUMENT && !status == !!isfinite(values[i].value),
              "metric %d has both or neither of a value and a reason", i);
        if (status)
            check_error(status, &error, 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    const pmk_context *context = machine(take_number(&input, 1));
    uint64_t choices = take_number(&input, 1);
    char *list = take_string(&input);
    /* Planning a whole CPU's metrics is slow, so a list with a pattern is not planned. */
    pmk_metrics_options options = {.size = sizeof options,
                                   .flags =
                                       (choices & 7) | (strchr(list, '*') && !strchr(list, '=')),
                                   .scope = (choices >> 3) % (PMK_SCOPE_UNKNOWN + 1)};
    pmk_metrics *set = NULL;
    pmk_error error;
    pmk_status status = pmk_metrics_new(context, list, &options, &set, &error);
    if (status)
        check_error(status, &error, strlen(list));
    else
        check_values(set, size);
    pmk_metrics_free(set);
    free(list);
    return 0;
}
