/* Event strings in both spellings. Input: a machine, the options, and the string. */
#include "fuzz.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    return mutate_event(machine(size ? data[0] : 0), 2, data, size, room, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint32_t levels[] = {0, PMK_LEVEL_USER, PMK_LEVEL_KERNEL,
                                      PMK_LEVEL_USER | PMK_LEVEL_KERNEL | PMK_LEVEL_HYPERVISOR};
    struct input input = {data, size};
    const pmk_context *context = machine(take_number(&input, 1));
    uint64_t choices = take_number(&input, 1);
    char *text = take_string(&input);
    pmk_encode_options options = {.size = sizeof options,
                                  .levels = levels[choices & 3],
                                  .flags = choices & 4 ? 0 : PMK_ENCODE_ABSENT,
                                  .dialect = choices & 8 ? choices >> 6 : 0};
    pmk_encoding encoding;
    /* Wording a refusal searches every model, so most inputs do without. */
    bool wanted = !(choices & 48) || !pmk_encode(context, text, &options, &encoding, NULL);
    if (wanted && check_encode(context, text, options, &encoding) && !options.dialect)
        check_round_trip(context, &encoding);
    int pmu, event;
    pmk_event_find(context, text, &pmu, &event, NULL);
    pmk_pmu_find(context, text, &pmu, NULL);
    free(text);
    return 0;
}
