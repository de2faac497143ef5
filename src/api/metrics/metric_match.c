/* Which strings count the same, whatever their spelling. */
#include "api/metrics/metric_set.h"
#include "plan/rules.h"

#include <stdlib.h>

/* The core PMU that counts the event, or -1 if it is none or not just one. */
static int core_of(const pmk_context *context, const pmk_encoding *encoding)
{
    const struct pmk_model *model = pmk_unit_of_pmu(context, encoding->pmu).model;
    struct pmk_metric_pmu pmus[PMK_MAX_METRIC_PMUS];
    if (model && model->kind == PMK_KIND_CORE)
        return encoding->pmu;
    bool is_passed_on = pmk_is_generic(&encoding->perf) || encoding->perf.type == PMK_TYPE_RAW;
    return is_passed_on && pmk_metric_pmus(context, pmus) == 2 &&
                   strcmp(pmus[0].model, PMK_ANY_CORE) != 0
               ? pmus[0].pmu
               : -1;
}

/* A fixed counter counts one thing, so all the codes that it takes mean the same. The counter then
 * stands in for the bits that its rule tests. */
static void merge_fixed_codes(const struct pmk_pmu_setup *setup, const struct pmk_words *words,
                              struct pmk_event_bits *bits)
{
    const struct pmk_rule *rule = pmk_next_rule(setup->schedule, PMK_ON_FIXED, NULL, words);
    if (!rule)
        return;
    const struct pmk_test *tests = pmk_at(setup->schedule, rule->tests);
    for (int i = 0; i < rule->test_count; i++)
        if (tests[i].word == 0 || tests[i].word == PMK_WORD_CONFIG)
            bits->config[0] &= ~tests[i].mask;
    bits->fixed_counters = rule->counters;
}

/* Puts the core's own code in place of a raw one, or of a generic event's where the schedule knows
 * which bits Linux uses for it. */
static void use_core_code(const pmk_context *context, const pmk_encoding *encoding,
                          struct pmk_event_bits *bits)
{
    struct pmk_pmu_setup setup = {.pmu = core_of(context, encoding), .state = PMK_STATE_LINUX};
    if (setup.pmu < 0)
        return;
    setup.model = pmk_unit_of_pmu(context, setup.pmu).model;
    setup.schedule = pmk_schedule_of(setup.model);
    struct pmk_words words;
    if (!pmk_read_words(&setup, encoding, &words))
        return;
    bits->pmu = setup.pmu;
    bits->type = 0;
    memcpy(bits->config, &words.at[PMK_WORD_CONFIG], 3 * sizeof *bits->config);
    merge_fixed_codes(&setup, &words, bits);
}

struct pmk_event_bits pmk_bits_of(const pmk_context *context, const pmk_encoding *encoding)
{
    const uint32_t of_meaning = PMK_ENCODING_MORE | PMK_ENCODING_ONE_UNIT | PMK_ENCODING_PER_CORE |
                                PMK_ENCODING_RETIRE_LATENCY;
    const pmk_perf *perf = &encoding->perf;
    const struct pmk_model *model = pmk_unit_of_pmu(context, encoding->pmu).model;
    /* A core has one type, which may be unknown; the kernel's own PMU has several. */
    bool is_own = model && model->kind != PMK_KIND_OS && !(encoding->flags & PMK_ENCODING_GENERIC);
    struct pmk_event_bits bits = {
        .pmu = encoding->pmu,
        .type = is_own ? 0 : perf->type + 2,
        .cpu = perf->cpu,
        .config = {perf->config, perf->config1, perf->config2, perf->config3},
        .flags = (uint64_t)(encoding->flags & of_meaning) << 32 |
                 (perf->flags & (PMK_PERF_EXCLUDE_IDLE | PMK_PERF_EXCLUDE_HOST)),
        .levels = encoding->levels & (PMK_LEVEL_USER | PMK_LEVEL_KERNEL),
        .scale = encoding->scale};
    use_core_code(context, encoding, &bits);
    return bits;
}

/* Linux's names for the energy counters come from sysfs, which a machine that only reads the counts
 * may lack. They are the same on every x86, so the models' own names can stand in. */
static const char *without_sysfs(const char *name)
{
    static const char names[][2][20] = {{"power/energy-pkg/", "RAPL_ENERGY_PKG"},
                                        {"power/energy-cores/", "RAPL_ENERGY_CORES"},
                                        {"power/energy-ram/", "RAPL_ENERGY_DRAM"},
                                        {"power/energy-gpu/", "RAPL_ENERGY_GPU"},
                                        {"power/energy-psys/", "RAPL_ENERGY_PSYS"}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (pmk_same_name(name, names[i][0]))
            return names[i][1];
    return name;
}

struct matcher {
    const pmk_metrics *set;
    struct pmk_arena arena;
    const char *const *names;
    size_t count;
    int *sources;
};

static void match_bits(struct matcher *matcher)
{
    const pmk_metrics *set = matcher->set;
    struct pmk_map by_bits = {.exact = true};
    pmk_encoding encoding;
    /* A row's name says which levels it counted, so the set's default does not apply to it. */
    pmk_encode_options options = {.size = sizeof options, .flags = PMK_ENCODE_NO_NAME};
    for (size_t i = matcher->count; i--;) {
        if (pmk_encode(set->context, matcher->names[i], &options, &encoding, NULL) &&
            pmk_encode(set->context, without_sysfs(matcher->names[i]), &options, &encoding, NULL))
            continue;
        struct pmk_event_bits *bits = PMK_NEW(&matcher->arena, struct pmk_event_bits, 1);
        *bits = pmk_bits_of(set->context, &encoding);
        pmk_map_store(&matcher->arena, &by_bits, bits, sizeof *bits, &matcher->names[i]);
    }
    for (size_t i = 0; i < set->event_count; i++) {
        const pmk_encoding *wanted = set->events[i].input->encoding;
        if (!wanted || matcher->sources[i] >= 0)
            continue;
        struct pmk_event_bits bits = pmk_bits_of(set->context, wanted);
        const char *const *name = pmk_map_find(&by_bits, &bits, sizeof bits);
        matcher->sources[i] = name ? (int)(name - matcher->names) : -1;
    }
}

static void match(struct matcher *matcher)
{
    const pmk_metrics *set = matcher->set;
    struct pmk_map by_name = {0};
    bool complete = true;
    for (size_t i = matcher->count; i--;)
        pmk_map_put(&matcher->arena, &by_name, matcher->names[i], &matcher->names[i]);
    for (size_t i = 0; i < set->event_count; i++) {
        const char *const *name = pmk_map_get(&by_name, set->events[i].input->name);
        matcher->sources[i] = name ? (int)(name - matcher->names) : -1;
        complete &= name != NULL;
    }
    if (!complete)
        match_bits(matcher);
}

/* Apart from its caller, since a jump leaves the locals of setjmp's caller unspecified. */
PMK_NOINLINE pmk_status try_match(struct matcher *matcher)
{
    if (setjmp(matcher->arena.failed))
        return matcher->arena.status;
    match(matcher);
    return PMK_OK;
}

pmk_status pmk_metrics_match(const pmk_metrics *metrics, const char *const *names, size_t count,
                             int *sources, pmk_error *error)
{
    bool sound = metrics && (names || !count) && (sources || !metrics->event_count);
    for (size_t i = 0; sound && i < count; i++)
        sound = names[i] && i < INT32_MAX;
    if (!sound)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    struct matcher matcher = {metrics, {.error = error}, names, count, sources};
    const struct pmk_host *host = &metrics->context->host;
    uint32_t mark = pmk_exhaustion_mark(host);
    pmk_status status = pmk_check_exhaustion(host, mark, try_match(&matcher), error);
    pmk_arena_free(&matcher.arena);
    return status;
}
