/* The distinct events that a set's formulas name, and what each of them counts. */
#include "api/metrics/metric_set.h"
#include "plan/rules.h"

#include <math.h>

bool pmk_is_latency(const char *name)
{
    size_t length = strlen(name), suffix = sizeof PMK_LATENCY_SUFFIX - 1;
    return length > suffix && pmk_same_name(name + length - suffix, PMK_LATENCY_SUFFIX);
}

double pmk_input_divisor(const struct pmk_input_event *input)
{
    if (strcmp(input->unit, "ns") != 0)
        return 1;
    return input->encoding->perf.type == PMK_TYPE_TOOL ? 1e9 : 1e6;
}

/* Running out of memory or descriptors says nothing about the event, so it fails the whole set. */
static pmk_status unless_exhausted(struct pmk_set_builder *builder, pmk_status status)
{
    if (status == PMK_ERR_NO_MEMORY || status == PMK_ERR_SYSTEM)
        pmk_arena_jump(builder->arena, status);
    return status;
}

static pmk_status encode(struct pmk_set_builder *builder, const char *name, pmk_encoding *encoding)
{
    pmk_encode_options options = {.size = sizeof options, .levels = builder->set->options.levels};
    return unless_exhausted(builder,
                            pmk_encode(builder->context, name, &options, encoding, builder->error));
}

static void classify(const pmk_context *context, struct pmk_input_event *input)
{
    const pmk_encoding *encoding = input->encoding;
    const pmk_perf *perf = &encoding->perf;
    pmk_pmu_info pmu = {.size = sizeof pmu};
    pmk_pmu_get(context, encoding->pmu, &pmu);
    if (perf->type == PMK_TYPE_TOOL && perf->config == PMK_TOOL_DURATION)
        input->counts = PMK_COUNTS_TIME;
    else if (pmu.kind == PMK_KIND_CORE || pmk_is_generic(perf) || perf->type == PMK_TYPE_RAW)
        input->counts = PMK_COUNTS_CORE;
    /* A PMU that only the kernel describes, such as msr, follows a task unless it lists CPUs. */
    else if (pmu.kind == PMK_KIND_UNCORE && (pmu.cpus || !(pmu.flags & PMK_PMU_FROM_KERNEL)))
        input->counts = PMK_COUNTS_MACHINE;
    else
        input->counts = PMK_COUNTS_TARGET;
}

/* The event's name for one type of core, as perf prints it where the kernel has named the PMU. */
static const char *name_on_core_type(struct pmk_set_builder *builder,
                                     const struct pmk_metric_pmu *pmu, const char *name)
{
    pmk_pmu_info info = {.size = sizeof info};
    pmk_pmu_get(builder->context, pmu->pmu, &info);
    size_t size = strlen(name) + strlen(info.kernel_pmu ? info.kernel_pmu : pmu->model) + 3;
    struct pmk_text text = pmk_text_start(pmk_allocate(builder->arena, size), size);
    if (info.kernel_pmu)
        pmk_text_addf(&text, "%s/%s/", info.kernel_pmu, name);
    else
        pmk_text_addf(&text, "%s::%s", pmu->model, name);
    return text.buffer;
}

static void describe(struct pmk_set_builder *builder, struct pmk_input_event *input,
                     const char *name)
{
    pmk_encoding *encoding = PMK_NEW(builder->arena, pmk_encoding, 1);
    *input = (struct pmk_input_event){
        .name = name, .unit = "", .default_amount = NAN, .counts = PMK_COUNTS_CORE};
    if (encode(builder, name, encoding)) {
        input->error = pmk_keep_error(builder->arena, builder->error);
        return;
    }
    input->encoding = encoding;
    input->unit = pmk_count_unit(encoding);
    classify(builder->context, input);
}

/* A latency's default is stored as the scale of a hidden metric. */
static void describe_latency(struct pmk_set_builder *builder, const struct pmk_metric_pmu *pmu,
                             const char *name, struct pmk_input_event *input)
{
    struct pmk_found_metric typical = pmk_metric_named(builder->context, pmu, name);
    input->is_latency = true;
    input->counts = PMK_COUNTS_CORE;
    input->error = NULL;
    if (typical.record) {
        input->default_amount = pmk_describe_metric(typical, 0, false).scale;
        return;
    }
    pmk_error_set(builder->error, PMK_ERR_UNSUPPORTED, (struct pmk_span){0}, 0,
                  "it comes from timed samples, and the vendor gives no typical value for %s",
                  pmu->model);
    input->error = pmk_keep_error(builder->arena, builder->error);
}

/* Finds whose counters the event takes, or why it fits on none. */
static void plan_alone(struct pmk_set_builder *builder, struct pmk_input_event *input)
{
    pmk_plan *plan;
    pmk_plan_options options = builder->plan;
    options.names = &input->name;
    if (unless_exhausted(builder, pmk_plan_new(builder->context, input->encoding, 1, &options,
                                               &plan, builder->error))) {
        input->error = pmk_keep_error(builder->arena, builder->error);
        return;
    }
    pmk_placement placement = {.size = sizeof placement, .event = -1};
    for (int i = 0; placement.event < 0 && !pmk_placement_get(plan, i, &placement); i++)
        input->counting_pmu = placement.flags & PMK_PLACED_FREE ? -1 : placement.pmu;
    pmk_plan_free(plan);
}

/* Where events are to be counted, two names with the same bits are one event. Saved counts may have
 * a row for each name. */
static struct pmk_input_event *add_input(struct pmk_set_builder *builder,
                                         const struct pmk_input_event *described)
{
    struct pmk_input_event *input = PMK_NEW(builder->arena, struct pmk_input_event, 1);
    *input = *described;
    if (pmk_is_planned(builder->set) && input->encoding && !input->is_latency) {
        struct pmk_event_bits *bits = PMK_NEW(builder->arena, struct pmk_event_bits, 1);
        *bits = pmk_bits_of(builder->context, input->encoding);
        struct pmk_input_event *same = pmk_map_find(&builder->inputs_by_bits, bits, sizeof *bits);
        if (same)
            return same;
        pmk_map_store(builder->arena, &builder->inputs_by_bits, bits, sizeof *bits, input);
        plan_alone(builder, input);
    }
    if (builder->inputs.count == PMK_MAX_COUNT_EVENTS)
        pmk_arena_jump(builder->arena,
                       pmk_fail(builder->error, PMK_ERR_LIMIT,
                                "the metrics name more than %d events", PMK_MAX_COUNT_EVENTS));
    input->id = (uint32_t)builder->inputs.count;
    pmk_list_add(builder->arena, &builder->inputs, input);
    return input;
}

struct pmk_input_event *pmk_input_named(struct pmk_set_builder *builder,
                                        const struct pmk_metric_pmu *pmu, const char *name)
{
    struct pmk_map *known = &builder->inputs_by_name[pmu - builder->pmus];
    struct pmk_input_event *input = pmk_map_get(known, name), described;
    if (input)
        return input;
    describe(builder, &described, name);
    bool names_pmu = strchr(name, '/') || strstr(name, "::");
    if (pmk_is_hybrid(builder) && pmu->is_core && !names_pmu &&
        (described.counts == PMK_COUNTS_CORE || pmk_is_latency(name)))
        describe(builder, &described, name_on_core_type(builder, pmu, name));
    if (pmk_is_latency(name))
        describe_latency(builder, pmu, name, &described);
    /* An event that belongs to no type of core is the same for all of them. */
    for (int i = 0; !input && i < builder->pmu_count; i++) {
        input = pmk_map_get(&builder->inputs_by_name[i], name);
        input = input && !strcmp(input->name, described.name) ? input : NULL;
    }
    if (!input)
        input = add_input(builder, &described);
    pmk_map_put(builder->arena, known, name, input);
    return input;
}
