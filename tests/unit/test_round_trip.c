/* For every name of every model, and for seeded mixes of attributes: the qualified string parses
 * back, and decoding the codes or the perf_event_attr gives a string with the same bits.
 * REPORT_ALL=1 prints every fault, and every name that does not encode. */
#include "unit.h"

#include "base/text.h"

#include <pmukit/pmukit.h>
#include <stdlib.h>

enum { MIXES_PER_EVENT = 3, MAX_REPORTS = 20, LEAST_NAMES = 80 };

struct run {
    pmk_context *context;
    pmk_pmu_info pmu;
    int number;
    uint64_t seed;
    size_t checked, failed;
    size_t refused; /* names that no one attribute completes */
};

static uint64_t below(struct run *run, uint64_t limit)
{
    run->seed = run->seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (run->seed >> 24) % limit;
}

static bool encode(const struct run *run, const char *text, uint32_t levels, pmk_encoding *encoding)
{
    pmk_encode_options options = {sizeof options, levels, .flags = PMK_ENCODE_ABSENT};
    return pmk_encode(run->context, text, &options, encoding, NULL) == PMK_OK;
}

static bool same_codes(const pmk_encoding *a, const pmk_encoding *b)
{
    return a->code_count == b->code_count && !memcmp(a->codes, b->codes, sizeof a->codes);
}

static bool same_perf(const pmk_perf *a, const pmk_perf *b)
{
    return a->type == b->type && a->config == b->config && a->config1 == b->config1 &&
           a->config2 == b->config2 && a->flags == b->flags && a->period == b->period &&
           a->precise == b->precise;
}

/* What went wrong for an encoding, or NULL. `other` is the string that it led to. */
static const char *fault_of(const struct run *run, const pmk_encoding *first, pmk_decoding *other)
{
    pmk_decode_options options = {.size = sizeof options, .pmu = run->pmu.name};
    pmk_encoding again;
    size_t count;
    other->encoding = *first;
    if (!encode(run, first->name, 0, &again) || !same_codes(first, &again) ||
        !same_perf(&first->perf, &again.perf))
        return "its qualified string gives other bits";
    if (pmk_decode(run->context, first->codes, first->code_count, &options, other, 1, &count, NULL))
        return "its codes do not decode";
    if (other->flags & PMK_DECODING_PARTIAL || !encode(run, other->encoding.name, 0, &again) ||
        !same_codes(first, &again))
        return "its codes decode to other bits";
    if (pmk_decode_perf(run->context, &first->perf, &options, other, 1, &count, NULL))
        return "its attr does not decode";
    if (!encode(run, other->encoding.name, 0, &again) || !same_perf(&first->perf, &again.perf))
        return "its attr decodes to other bits";
    return NULL;
}

/* False if the string is refused. */
static bool check(struct run *run, const char *text, uint32_t levels)
{
    pmk_encoding encoding;
    pmk_decoding other;
    if (!encode(run, text, levels, &encoding))
        return false;
    const char *fault = fault_of(run, &encoding, &other);
    run->checked++;
    if (fault && (run->failed++ < MAX_REPORTS || getenv("REPORT_ALL")))
        print_error("%s: %s (%s)\n", text, fault, other.encoding.name);
    return true;
}

static void add_umask(const struct run *run, struct pmk_text *text, int event, int number)
{
    pmk_umask_info umask = {.size = sizeof umask};
    assert_int_equal(pmk_umask_get(run->context, run->number, event, number, &umask), PMK_OK);
    pmk_text_add(text, ":");
    pmk_text_add(text, umask.name);
}

static void add_modifier(struct run *run, struct pmk_text *text, int event, int number)
{
    pmk_modifier_info it = {.size = sizeof it};
    assert_int_equal(
        pmk_modifier_get(run->context, run->number, event, PMK_DIALECT_NATIVE, number, &it),
        PMK_OK);
    uint64_t span = it.max - it.min < 0xffff ? it.max - it.min + 1 : 0xffff;
    pmk_text_addf(text, ":%s=", it.name);
    pmk_text_add_decimal(text, it.min + below(run, span));
}

static struct pmk_text start(const struct run *run, char buffer[PMK_MAX_STRING], const char *event)
{
    struct pmk_text text = pmk_text_start(buffer, PMK_MAX_STRING);
    pmk_text_add(&text, run->pmu.name);
    pmk_text_add(&text, "::");
    pmk_text_add(&text, event);
    return text;
}

/* A name that is incomplete by itself gets the first modifier or unit mask that completes it. */
static void check_name(struct run *run, int number, const pmk_event_info *event, int umask)
{
    char buffer[PMK_MAX_STRING];
    int completions = event->modifier_count + (umask < 0 ? 0 : event->umask_count);
    for (int added = -1; added < completions; added++) {
        struct pmk_text text = start(run, buffer, event->name);
        if (umask >= 0)
            add_umask(run, &text, number, umask);
        if (added >= event->modifier_count)
            add_umask(run, &text, number, added - event->modifier_count);
        else if (added >= 0)
            add_modifier(run, &text, number, added);
        if (check(run, buffer, 0))
            return;
    }
    if (umask < 0 && event->umask_count)
        return;
    run->refused++;
    if (getenv("REPORT_ALL"))
        print_message("refused: %s\n", buffer);
}

static void check_names(struct run *run, int number, const pmk_event_info *event)
{
    for (int umask = -1; umask < event->umask_count; umask++)
        check_name(run, number, event, umask);
}

static void check_mixes(struct run *run, int number, const pmk_event_info *event)
{
    static const uint32_t levels[] = {0, 0, PMK_LEVEL_USER, PMK_LEVEL_KERNEL};
    char buffer[PMK_MAX_STRING];
    int mixes = event->umask_count ? MIXES_PER_EVENT * (1 + 20 * (event->group_count > 1)) : 1;
    for (int mix = 0; mix < mixes; mix++) {
        struct pmk_text text = start(run, buffer, event->name);
        for (uint64_t n = event->umask_count ? 1 + below(run, 4) : 0; n; n--)
            add_umask(run, &text, number, (int)below(run, (uint64_t)event->umask_count));
        for (uint64_t n = event->modifier_count ? below(run, 4) : 0; n; n--)
            add_modifier(run, &text, number, (int)below(run, (uint64_t)event->modifier_count));
        check(run, buffer, levels[below(run, 4)]);
    }
}

static void for_each_event(void (*visit)(struct run *, int, const pmk_event_info *))
{
    /* A CPU that the data does not know has no PMU that could stand in for the one named. */
    pmk_context_options options = {.size = sizeof options,
                                   .cpuid = "pvr:0x7fff0000",
                                   .flags = PMK_CONTEXT_NO_ENVIRONMENT | PMK_CONTEXT_NO_PACKS};
    struct run run = {.pmu.size = sizeof run.pmu, .seed = 1};
    assert_int_equal(pmk_context_new(&options, &run.context, NULL), PMK_OK);
    const char *model = "";
    for (; pmk_pmu_get(run.context, run.number, &run.pmu) == PMK_OK; run.number++) {
        /* The boxes of a model share its events, and rNNN is no name. What this machine's own
         * sysfs adds is no part of the data. */
        if (!strcmp(model, run.pmu.model) || !strcmp(run.pmu.model, "perf_raw") ||
            run.pmu.flags & PMK_PMU_FROM_KERNEL)
            continue;
        model = run.pmu.model;
        pmk_event_info event = {.size = sizeof event};
        for (int i = 0; !pmk_event_get(run.context, run.number, i, PMK_DIALECT_NATIVE, &event); i++)
            visit(&run, i, &event);
    }
    print_message("%zu strings, %zu faults; %zu names do not encode\n", run.checked, run.failed,
                  run.refused);
    pmk_context_free(run.context);
    assert_int_equal(run.failed, 0);
    assert_true(run.checked >= LEAST_NAMES);
}

static void every_name_comes_back(void **state)
{
    (void)state;
    for_each_event(check_names);
}

static void mixed_attributes_come_back(void **state)
{
    (void)state;
    for_each_event(check_mixes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_name_comes_back),
        cmocka_unit_test(mixed_attributes_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
