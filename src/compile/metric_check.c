/* Reads each formula of a model, to find the mistakes in it and what it takes over from the metrics
 * that it names. Also links the top-down tree. */
#include "compile/metrics.h"
#include "metric/formula.h"

#include <pmukit/metric.h>

struct checker {
    const struct pmk_source *source;
    struct pmk_draft_metrics *metrics;
    const struct pmk_list *others;
    bool strict;
    struct pmk_program program;
};

/* One formula of one metric. */
struct reading {
    struct checker *checker;
    struct pmk_draft_metric *metric;
    bool is_threshold;
};

static void check_metric(struct checker *checker, struct pmk_draft_metric *metric, int depth);

/* `name` is EVENT or EVENT.UMASK. */
static bool has_event(const struct pmk_draft *draft, const char *name, size_t length)
{
    const char *dot = memchr(name, '.', length);
    size_t head = dot ? (size_t)(dot - name) : length;
    const struct pmk_draft_entry *event = pmk_map_find(&draft->event_names, name, head);
    if (!event || !dot)
        return event;
    event = event->target ? event->target : event;
    return pmk_map_find(&event->umask_names, dot + 1, length - head - 1);
}

/* Only the name is checked here. The tests encode every event whole, with its suffixes and
 * terms. */
static bool is_event(const struct checker *checker, const char *text)
{
    const char *name = strchr(text, '/') ? strchr(text, '/') + 1 : text;
    size_t length = strcspn(name, ":,/[=");
    const struct pmk_draft *core = checker->metrics->model;
    bool found = name[length] == '=' || pmk_map_find(&checker->metrics->external, name, length) ||
                 (core && has_event(core, name, length));
    for (size_t i = 0; !found && i < checker->others->count; i++)
        found = has_event(checker->others->at[i], name, length);
    return found;
}

static bool is_constant(const char *name)
{
    for (int i = 0; i < PMK_CONSTANT_COUNT; i++)
        if (pmk_same_name(name, pmk_constant_names[i]))
            return true;
    return false;
}

static pmk_status follow(const struct reading *reading, struct pmk_draft_metric *named, int depth,
                         pmk_error *error)
{
    struct pmk_draft_metric *metric = reading->metric;
    if (reading->is_threshold)
        return PMK_OK;
    if (named->progress == PMK_BEING_CHECKED)
        return pmk_fail(error, PMK_ERR_DATA, "it depends on itself, through %s",
                        named->texts[PMK_TEXT_NAME]);
    check_metric(reading->checker, named, depth);
    if (!metric->texts[PMK_TEXT_UNAVAILABLE])
        metric->texts[PMK_TEXT_UNAVAILABLE] = named->texts[PMK_TEXT_UNAVAILABLE];
    /* A portable ratio is as approximate as the count that it is built on. */
    if (metric->layer == PMK_LAYER_PORTABLE && !metric->texts[PMK_TEXT_NOTE])
        metric->texts[PMK_TEXT_NOTE] = named->texts[PMK_TEXT_NOTE];
    return PMK_OK;
}

static pmk_status resolve(void *state, const struct pmk_formula_name *name, uint32_t *operation,
                          pmk_error *error)
{
    const struct reading *reading = state;
    struct checker *checker = reading->checker;
    struct pmk_draft_metric *named =
        name->kind == PMK_NAME_BARE ? pmk_draft_metric_named(checker->metrics, name->text) : NULL;
    *operation = pmk_add_leaf(&checker->program, PMK_OP_EVENT, 0);
    if (named)
        return follow(reading, named, name->depth, error);
    if (!checker->strict || name->kind == PMK_NAME_HAS_EVENT)
        return PMK_OK;
    if (name->kind == PMK_NAME_CONSTANT ? is_constant(name->text) : is_event(checker, name->text))
        return PMK_OK;
    return pmk_fail(error, PMK_ERR_DATA, "no %s is named %s",
                    name->kind == PMK_NAME_CONSTANT ? "constant" : "metric or event", name->text);
}

/* In a pack, a mistake costs only its own metric, which then says what is wrong with it. */
static void reject(const struct checker *checker, struct pmk_draft_metric *metric, const char *why)
{
    if (checker->strict)
        pmk_fault(checker->source, metric->line, "metric %s of %s: %s",
                  metric->texts[PMK_TEXT_NAME], checker->metrics->name, why);
    metric->texts[PMK_TEXT_UNAVAILABLE] = pmk_copy_string(checker->source->arena, why, strlen(why));
}

static void check_formula(struct reading reading, const char *formula, int depth)
{
    struct pmk_formula_reader reader = {&reading.checker->program, resolve, NULL, &reading, depth};
    pmk_error error;
    uint32_t operation;
    if (formula && pmk_read_whole_formula(&reader, formula, &operation, &error))
        reject(reading.checker, reading.metric, error.message);
}

static void check_metric(struct checker *checker, struct pmk_draft_metric *metric, int depth)
{
    if (metric->progress != PMK_UNCHECKED || metric->texts[PMK_TEXT_UNAVAILABLE])
        return;
    metric->progress = PMK_BEING_CHECKED;
    check_formula((struct reading){checker, metric, false}, metric->texts[PMK_TEXT_FORMULA], depth);
    for (int text = PMK_TEXT_THRESHOLD; text <= PMK_TEXT_OUR_THRESHOLD; text++)
        check_formula((struct reading){checker, metric, true}, metric->texts[text], 0);
    metric->progress = PMK_CHECKED;
}

static void set_level(const struct checker *checker, struct pmk_draft_metric *metric)
{
    int level = 1;
    const struct pmk_draft_metric *top = metric;
    for (; top->parent && level <= PMK_MAX_DEPTH; level++)
        top = top->parent;
    if (top->parent) {
        reject(checker, metric, "its parents form a circle, or are too many");
        metric->parent = NULL;
    } else if (top->is_root) {
        char group[32];
        struct pmk_text text = pmk_text_start(group, sizeof group);
        pmk_text_addf(&text, PMK_LEVEL_GROUP "%d", level);
        metric->level = (uint8_t)level;
        pmk_add_to_groups(checker->source->arena, metric, group);
    }
}

void pmk_check_metrics(const struct pmk_source *source, struct pmk_draft_metrics *metrics,
                       const struct pmk_list *others, bool strict)
{
    struct checker checker = {source, metrics, others, strict, {.arena = source->arena}};
    struct pmk_list kept = {0};
    for (size_t i = 0; i < metrics->metrics.count; i++) {
        struct pmk_draft_metric *metric = metrics->metrics.at[i];
        const char *parent = metric->texts[PMK_TEXT_PARENT];
        if (metric->dropped)
            continue;
        check_metric(&checker, metric, 0);
        metric->parent = parent ? pmk_draft_metric_named(metrics, parent) : NULL;
        if (metric->parent)
            metric->texts[PMK_TEXT_PARENT] = metric->parent->texts[PMK_TEXT_NAME];
        else if (parent && strict)
            reject(&checker, metric, "its parent is no metric of that model");
        pmk_list_add(source->arena, &kept, metric);
    }
    for (size_t i = 0; i < kept.count; i++)
        set_level(&checker, kept.at[i]);
    metrics->metrics = kept;
}
