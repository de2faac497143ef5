/* Bits to decode. Input: a machine, the options, an event by its numbers, and changes to its
 * bits. */
#include "fuzz.h"

static pmk_encoding take_event(struct input *input, const pmk_context *context, const char **pmu)
{
    pmk_pmu_info info = {.size = sizeof info};
    pmk_event_info event = {.size = sizeof event, .name = ""};
    pmk_umask_info umask = {.size = sizeof umask, .name = "u"};
    int number = (int)(take_number(input, 2) % (uint64_t)pmk_pmu_count(context));
    pmk_pmu_get(context, number, &info);
    int index = (int)take_number(input, 2) % (info.event_count + 1);
    pmk_event_get(context, number, index, 0, &event);
    pmk_umask_get(context, number, index, (int)take_number(input, 1) % (event.umask_count + 1),
                  &umask);
    char text[PMK_MAX_STRING];
    snprintf(text, sizeof text, "%s::%s:%s", info.name, event.name, umask.name);
    pmk_encode_options options = {.size = sizeof options, .flags = PMK_ENCODE_ABSENT};
    pmk_encoding encoding = {.code_count = 1};
    pmk_encode(context, text, &options, &encoding, NULL);
    *pmu = info.name;
    return encoding;
}

static void check_found(const pmk_context *context, const pmk_decoding *found, const pmk_perf *perf)
{
    pmk_encode_options options = {.size = sizeof options, .flags = PMK_ENCODE_ABSENT};
    pmk_encoding again;
    const char *name = found->encoding.name;
    CHECK(check_encode(context, name, options, &again), "%s", name);
    /* A string that may count on any core type has an encoding for each. */
    CHECK(again.flags & PMK_ENCODING_GENERIC || (same_codes(&found->encoding, &again) &&
                                                 same_config(&found->encoding.perf, &again.perf)),
          "%s", name);
    /* No string sets a bit that the input has not. */
    const pmk_perf *its = &found->encoding.perf;
    if (perf && !(found->encoding.flags & PMK_ENCODING_GENERIC))
        CHECK(!(its->config & ~perf->config) && !(its->config1 & ~perf->config1) &&
                  !(its->config2 & ~perf->config2),
              "%s", name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    const pmk_context *context = machine(take_number(&input, 1));
    uint64_t choices = take_number(&input, 1);
    pmk_decode_options options = {.size = sizeof options, .flags = choices & PMK_DECODE_NEAREST};
    pmk_encoding it = take_event(&input, context, &options.pmu);
    if (choices & 2)
        options.pmu = NULL;

    pmk_decoding found[3];
    pmk_error error;
    pmk_status status;
    size_t count, capacity = PMK_COUNT_OF(found);
    memset(found, UNTOUCHED, sizeof found);
    if (choices & 4) {
        take_changes(&input, &it.perf, sizeof it.perf);
        status = pmk_decode_perf(context, &it.perf, &options, found, capacity, &count, &error);
    } else {
        take_changes(&input, it.codes, sizeof it.codes);
        size_t codes = choices & 8 ? choices >> 5 : it.code_count;
        status = pmk_decode(context, it.codes, codes, &options, found, capacity, &count, &error);
    }
    if (status) {
        check_error(status, &error, 0);
        CHECK(is_untouched(found, sizeof found), "%s", error.message);
        return 0;
    }
    CHECK(count >= 1 && count <= capacity, "%zu", count);
    for (size_t i = 0; i < count; i++)
        check_found(context, &found[i], choices & 4 ? &it.perf : NULL);
    return 0;
}
