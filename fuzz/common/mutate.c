/* Mutations that keep enough of an input's syntax to get past the first checks. */
#include "fuzz.h"

size_t random_below(unsigned *seed, size_t limit)
{
    *seed = *seed * 1103515245U + 12345U;
    return limit ? (*seed >> 8) % limit : 0;
}

struct piece {
    size_t start, length;
};

static struct piece some_piece(const uint8_t *data, size_t size, unsigned *seed, const char *ends)
{
    size_t start = random_below(seed, size), end = start;
    while (start && !strchr(ends, data[start - 1]))
        start--;
    while (end < size && !strchr(ends, data[end]))
        end++;
    return (struct piece){start, end - start};
}

size_t mutate_piece(uint8_t *data, size_t size, size_t room, unsigned seed, const char *ends)
{
    static const char *const numbers[] = {
        "0",  "1",   "3",   "31",    "32",         "63",          "64",
        "-1", "255", "256", "65536", "0xffffffff", "0x100000000", "0xffffffffffffffff",
    };
    uint8_t bytes[256];
    size_t how = random_below(&seed, 8);
    if (how >= 6)
        ends = "\n";
    struct piece old = some_piece(data, size, &seed, ends);
    struct piece other = how < 3 ? old : some_piece(data, size, &seed, ends);
    if (how == 0 || other.length >= sizeof bytes)
        return LLVMFuzzerMutate(data, size, room);

    size_t length = other.length;
    memcpy(bytes, data + other.start, length);
    if (how < 3) {
        length = LLVMFuzzerMutate(bytes, length, sizeof bytes);
    } else if (how == 3) {
        const char *number = numbers[random_below(&seed, PMK_COUNT_OF(numbers))];
        length = (size_t)snprintf((char *)bytes, sizeof bytes, "%s", number);
    } else if (how == 6) { /* one more line */
        bytes[length++] = '\n';
        old.length = 0;
    } else if (how == 7) { /* one line less */
        length = 0;
    }
    if (size - old.length + length > room)
        return LLVMFuzzerMutate(data, size, room);
    memmove(data + old.start + length, data + old.start + old.length,
            size - old.start - old.length);
    memcpy(data + old.start, bytes, length);
    return size - old.length + length;
}

static void add_event(const pmk_context *context, struct pmk_text *text, unsigned *seed)
{
    int pmu = pmk_pmu_present(context, (int)random_below(seed, 4));
    if (pmu < 0 || random_below(seed, 2))
        pmu = (int)random_below(seed, (size_t)pmk_pmu_count(context));
    pmk_pmu_info info = {.size = sizeof info};
    pmk_event_info event = {.size = sizeof event};
    if (pmk_pmu_get(context, pmu, &info) ||
        pmk_event_get(context, pmu, (int)random_below(seed, (size_t)info.event_count), 0, &event))
        return;
    if (!(info.flags & PMK_PMU_PRESENT) || random_below(seed, 2))
        pmk_text_addf(text, "%s::", info.name);
    pmk_text_add(text, event.name);
}

static void add_attribute(const pmk_context *context, struct pmk_text *text, int pmu, int number,
                          unsigned *seed)
{
    pmk_event_info event = {.size = sizeof event};
    pmk_umask_info umask = {.size = sizeof umask};
    pmk_modifier_info modifier = {.size = sizeof modifier};
    pmk_event_get(context, pmu, number, 0, &event);
    int some_umask = (int)random_below(seed, (size_t)event.umask_count);
    int some_modifier = (int)random_below(seed, (size_t)event.modifier_count);
    if (random_below(seed, 2) && !pmk_umask_get(context, pmu, number, some_umask, &umask)) {
        pmk_text_addf(text, ":%s", umask.name);
    } else if (!pmk_modifier_get(context, pmu, number, 0, some_modifier, &modifier)) {
        uint64_t values[] = {0, 1, modifier.min, modifier.max, modifier.max + 1, *seed >> 24};
        pmk_text_addf(text, ":%s=", modifier.name);
        pmk_text_add_decimal(text, values[random_below(seed, PMK_COUNT_OF(values))]);
    }
}

size_t mutate_event(const pmk_context *context, size_t head, uint8_t *data, size_t size,
                    size_t room, unsigned seed)
{
    size_t how = random_below(&seed, 4);
    if (size <= head || how < 2)
        return mutate_piece(data, size, room, seed, ":/,=.");
    char buffer[PMK_MAX_STRING];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    int pmu, event;
    if (how == 2)
        add_event(context, &text, &seed);
    else
        pmk_text_add_bytes(&text, (const char *)data + head, size - head);
    if (!pmk_event_find(context, buffer, &pmu, &event, NULL))
        for (size_t n = 1 + random_below(&seed, 3); n; n--)
            add_attribute(context, &text, pmu, event, &seed);
    if (!pmk_text_fits(&text) || head + text.length > room)
        return LLVMFuzzerMutate(data, size, room);
    memcpy(data + head, buffer, text.length);
    return head + text.length;
}
