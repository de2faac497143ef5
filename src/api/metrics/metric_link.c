/* Writes the final program from the draft. An event of the draft may be counted in several passes.
 * Each part of a formula reads the first pass that has all of that part's events, so a metric that
 * fits in one pass is computed from one pass. */
#include "api/metrics/metric_set.h"

enum { ANY_PASS = -1, WORD_BITS = 64 };

struct linker {
    struct pmk_set_builder *builder;
    pmk_metrics *set;
    struct pmk_list passes; /* of pmk_ids */
    size_t words;           /* in a set of passes */
    uint64_t *passes_with;  /* for each draft operation, the passes that have all its events */
    struct pmk_map events, linked; /* from a `struct place` to its number in the set or program */
};

/* An input or a draft operation, in one pass. */
struct place {
    uint32_t id;
    int32_t pass;
    uint32_t number;
};

static struct place *find_place(const struct pmk_map *map, uint32_t id, int pass)
{
    return pmk_map_find(map, &(struct place){id, pass, 0}, offsetof(struct place, number));
}

static uint32_t note_place(struct linker *linker, struct pmk_map *map, struct place place)
{
    struct place *kept = PMK_NEW(linker->builder->arena, struct place, 1);
    *kept = place;
    pmk_map_store(linker->builder->arena, map, kept, offsetof(struct place, number), kept);
    return place.number;
}

/* A threshold compares metrics. Each must have the value that is reported for it, so the operands
 * of the comparisons are what must share a pass, and not the whole threshold. */
static void list_operands(struct pmk_set_builder *builder, uint32_t operation, bool split_tests,
                          struct pmk_list *lists)
{
    const struct pmk_operation *it = &builder->draft.operations[operation];
    if (split_tests && pmk_is_test(it->code)) {
        list_operands(builder, it->operands[0], true, lists);
        list_operands(builder, it->operands[1], true, lists);
        return;
    }
    struct pmk_ids *list = PMK_NEW(builder->arena, struct pmk_ids, 1);
    *list = pmk_walk_leaves(&builder->walker, operation, PMK_OP_EVENT);
    pmk_list_add(builder->arena, lists, list);
}

/* Where the values fit in one pass, a threshold whose events would take a second is dropped: its
 * flag is not worth turning every value into an estimate. */
static struct pmk_list list_needs(struct pmk_set_builder *builder)
{
    const struct pmk_list *metrics = &builder->set->metrics;
    struct pmk_list lists = {0};
    for (size_t i = 0; i < metrics->count; i++) {
        const struct pmk_set_metric *metric = metrics->at[i];
        if (metric->value != PMK_NO_OPERATION)
            list_operands(builder, metric->value, false, &lists);
    }
    bool is_one_pass = pmk_fit_one_pass(builder, &lists);
    for (size_t i = 0; i < metrics->count; i++) {
        struct pmk_set_metric *metric = metrics->at[i];
        size_t before = lists.count;
        if (metric->threshold == PMK_NO_OPERATION)
            continue;
        list_operands(builder, metric->threshold, true, &lists);
        if (is_one_pass && !pmk_fit_one_pass(builder, &lists)) {
            lists.count = before;
            metric->threshold = PMK_NO_OPERATION;
        }
    }
    return lists;
}

static void add_event(struct linker *linker, uint32_t id, int pass, int group)
{
    pmk_metrics *set = linker->set;
    note_place(linker, &linker->events, (struct place){id, pass, (uint32_t)set->event_count});
    set->events[set->event_count++] =
        (struct pmk_set_event){linker->builder->inputs.at[id], pass, group};
}

/* A pass has one group for each PMU. An event that takes no counter needs none. */
static void add_pass(struct linker *linker, int pass, int *group_count)
{
    const struct pmk_ids *ids = linker->passes.at[pass];
    const struct pmk_set_event *first = linker->set->events + linker->set->event_count;
    for (size_t i = 0; i < ids->count; i++) {
        const struct pmk_input_event *input = linker->builder->inputs.at[ids->at[i]];
        size_t same = 0;
        while (same < i && first[same].input->counting_pmu != input->counting_pmu)
            same++;
        add_event(linker, input->id, pass,
                  input->counting_pmu < 0 ? 0
                  : same < i              ? first[same].group
                                          : ++*group_count);
    }
}

static pmk_status add_passes(struct linker *linker)
{
    pmk_metrics *set = linker->set;
    size_t count = 0;
    for (size_t i = 0; i < linker->passes.count; i++)
        count += ((const struct pmk_ids *)linker->passes.at[i])->count;
    if (count > PMK_MAX_COUNT_EVENTS)
        return pmk_fail(linker->builder->error, PMK_ERR_LIMIT,
                        "the metrics' passes have more than %d events", PMK_MAX_COUNT_EVENTS);
    set->events = PMK_NEW(linker->builder->arena, struct pmk_set_event,
                          count + linker->builder->inputs.count);
    set->pass_count = (int)linker->passes.count;
    for (int pass = 0, group_count = 0; pass < set->pass_count; pass++)
        add_pass(linker, pass, &group_count);
    return PMK_OK;
}

static void find_passes_of_operations(struct linker *linker)
{
    struct pmk_set_builder *builder = linker->builder;
    size_t words = linker->words = (linker->passes.count + WORD_BITS - 1) / WORD_BITS;
    uint64_t *of_inputs = PMK_NEW(builder->arena, uint64_t, builder->inputs.count * words);
    for (size_t i = 0; i < linker->set->event_count; i++) {
        const struct pmk_set_event *it = &linker->set->events[i];
        of_inputs[it->input->id * words + (size_t)it->pass / WORD_BITS] |= UINT64_C(1)
                                                                           << it->pass % WORD_BITS;
    }
    uint64_t *with = linker->passes_with =
        PMK_NEW(builder->arena, uint64_t, builder->draft.count * words);
    for (size_t i = 0; i < builder->draft.count * words; i++) {
        const struct pmk_operation *it = &builder->draft.operations[i / words];
        bool counted = it->code == PMK_OP_EVENT &&
                       !((const struct pmk_input_event *)builder->inputs.at[it->id])->is_latency;
        with[i] = counted ? of_inputs[it->id * words + i % words] : UINT64_MAX;
        for (int j = 0; j < pmk_operand_count(it->code); j++)
            with[i] &= with[it->operands[j] * words + i % words];
    }
}

static int first_pass_with(const struct linker *linker, uint32_t operation)
{
    const uint64_t *with = linker->passes_with + operation * linker->words;
    for (size_t i = 0; i < linker->words; i++)
        if (with[i])
            return (int)i * WORD_BITS + pmk_lowest_bit(with[i]);
    return ANY_PASS;
}

/* An event that no pass has is one whose amount is given, and not counted. */
static uint32_t event_number(struct linker *linker, uint32_t id, int pass)
{
    if (!find_place(&linker->events, id, pass))
        pass = ANY_PASS;
    if (!find_place(&linker->events, id, pass))
        add_event(linker, id, pass, 0);
    return find_place(&linker->events, id, pass)->number;
}

static uint32_t copy_operation(struct linker *linker, uint32_t operation, int pass)
{
    const struct pmk_program *draft = &linker->builder->draft;
    struct pmk_program *program = &linker->set->program;
    struct pmk_operation it = draft->operations[operation];
    if (pass == ANY_PASS)
        pass = first_pass_with(linker, operation);
    const struct place *known = find_place(&linker->linked, operation, pass);
    if (known)
        return known->number;
    for (int i = 0; i < pmk_operand_count(it.code); i++)
        it.operands[i] = copy_operation(linker, it.operands[i], pass);
    struct place place = {operation, pass, 0};
    if (it.code == PMK_OP_NUMBER)
        place.number = pmk_add_number(program, draft->values[operation]);
    else if (it.code == PMK_OP_EVENT)
        place.number = pmk_add_leaf(program, it.code, event_number(linker, it.id, pass));
    else
        place.number = pmk_operand_count(it.code) ? pmk_add_operation(program, it)
                                                  : pmk_add_leaf(program, it.code, it.id);
    return note_place(linker, &linker->linked, place);
}

static uint32_t copy_threshold(struct linker *linker, uint32_t operation)
{
    struct pmk_operation it = linker->builder->draft.operations[operation];
    if (!pmk_is_test(it.code))
        return copy_operation(linker, operation, ANY_PASS);
    for (int i = 0; i < 2; i++)
        it.operands[i] = copy_threshold(linker, it.operands[i]);
    return pmk_add_operation(&linker->set->program, it);
}

pmk_status pmk_link_metrics(struct pmk_set_builder *builder)
{
    pmk_metrics *set = builder->set;
    struct linker linker = {builder, set, .events = {.exact = true}, .linked = {.exact = true}};
    if (pmk_is_planned(set)) {
        struct pmk_list needs = list_needs(builder);
        linker.passes = pmk_pack_passes(builder, &needs);
    }
    pmk_status status = add_passes(&linker);
    if (status)
        return status;
    find_passes_of_operations(&linker);
    for (size_t i = 0; i < set->metrics.count; i++) {
        struct pmk_set_metric *metric = set->metrics.at[i];
        if (metric->value != PMK_NO_OPERATION)
            metric->value = copy_operation(&linker, metric->value, ANY_PASS);
        if (metric->threshold != PMK_NO_OPERATION)
            metric->threshold = copy_threshold(&linker, metric->threshold);
    }
    struct pmk_walker walker = pmk_start_walker(&set->program);
    for (size_t i = 0; i < set->metrics.count; i++) {
        struct pmk_set_metric *metric = set->metrics.at[i];
        if (metric->value != PMK_NO_OPERATION)
            metric->inputs = pmk_walk_leaves(&walker, metric->value, PMK_OP_EVENT);
    }
    return PMK_OK;
}
