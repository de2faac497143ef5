/* Puts each event of each input in its model. */
#include "import/import.h"

struct placing {
    struct import_models *models;
    const struct import_choices *choices;
    const struct import_input *input;
    const struct import_target *target;
    unsigned long left_out;
};

static void add_cpus(struct import_model *model, const struct placing *placing)
{
    for (size_t i = 0; i < placing->input->cpus.count; i++) {
        const struct import_cpus *cpus = &placing->input->cpus.items[i];
        char *first = import_first_cpu(cpus);
        char *known = model->unit ? NULL : import_built_in_core(cpus, model->kernel_pmu);
        bool is_same = known && strcmp(known, model->name) == 0;
        bool is_for_it = pmk_matches(placing->target->cpus, first) &&
                         (is_same || !known || !placing->target->by_identity);
        if (is_for_it)
            *IMPORT_ADD(&model->cpus) =
                (struct import_identity){import_cpus_words(cpus), is_same && model->kernel_pmu};
        if (is_for_it && known && !is_same && !placing->choices->built_in_only &&
            model->input == placing->input)
            cli_warn("on %s, %s will take the place of the built-in %s and its events", first,
                     model->name, known);
        free(known);
        free(first);
    }
}

static struct import_model *model_named(struct placing *placing, const char *name, const char *unit,
                                        const char *kernel_pmu)
{
    struct import_model *model = NULL;
    for (size_t i = placing->models->count; i-- && !model;)
        if (strcmp(placing->models->items[i].name, name) == 0)
            model = &placing->models->items[i];
    if (!model) {
        model = IMPORT_ADD(placing->models);
        model->name = import_format("%s", name);
        model->unit = unit ? import_format("%s", unit) : NULL;
        model->kernel_pmu = unit ? NULL : kernel_pmu;
        model->input = placing->input;
    }
    if (!model->names.count || model->names.items[model->names.count - 1].input != placing->input)
        add_cpus(model, placing);
    return model;
}

static void leave_out(struct placing *placing, const struct import_event *event, const char *cause,
                      const char *more)
{
    if (placing->left_out++ < IMPORT_MAX_WARNINGS)
        cli_warn("%s: event %s is left out: %s%.80s", placing->input->path, event->name, cause,
                 more);
}

static void add_name(struct placing *placing, const struct import_event *event, const char *name,
                     const char *unit, const char *kernel_pmu)
{
    if (event->obstacle) {
        if (!event->undefined || !import_built_in_has(name, event->name))
            leave_out(placing, event, event->obstacle, "");
        return;
    }
    struct import_name added = {.event = event, .input = placing->input};
    added.terms = import_terms(placing->input, name, event, &added.bits_length);
    if (!added.terms) {
        leave_out(placing, event, "Filter: this release does not know ",
                  event->filter ? event->filter : "which one it needs");
        return;
    }
    struct import_model *model = model_named(placing, name, unit, kernel_pmu);
    added.order = model->names.count;
    *IMPORT_ADD(&model->names) = added;
}

/* Linux's files for a hybrid CPU mix the core types, and name each event's as its Unit. */
static void place_in_core_type(struct placing *placing, const struct import_event *event,
                               const char *kernel_pmu)
{
    const struct import_input *input = placing->input;
    char *first = input->cpus.count ? import_built_in_core(input->cpus.items, NULL) : NULL;
    char *name = first && strcmp(first, placing->target->core) == 0
                     ? import_built_in_core(input->cpus.items, kernel_pmu)
                     : NULL;
    name = name ? name : import_format("%s%s", placing->target->core, strchr(kernel_pmu, '_'));
    add_name(placing, event, name, NULL, kernel_pmu);
    free(name);
    free(first);
}

static void place_in_unit(struct placing *placing, const struct import_event *event,
                          const char *unit)
{
    char *name = import_format("%s%s", placing->target->uncore, unit);
    add_name(placing, event, name, unit, NULL);
    free(name);
}

static void place_in_uncore(struct placing *placing, const struct import_event *event)
{
    const char *prefix = placing->target->uncore;
    const struct import_rule *rule = IMPORT_RULE(event->free_running ? "free-running" : "unit",
                                                 prefix, event->unit, event->name);
    if (!rule && event->free_running) {
        leave_out(placing, event, "CounterType: this release does not know ",
                  "Linux's code for this free-running counter");
        return;
    }
    if (rule) {
        for (size_t i = 3; i < IMPORT_RULE_WORDS && rule->word[i]; i++)
            place_in_unit(placing, event, rule->word[i]);
        return;
    }
    char *unit = import_identifier(event->unit, strnlen(event->unit, IMPORT_MAX_MODEL_NAME / 2));
    place_in_unit(placing, event, unit);
    free(unit);
}

static void place_events(struct placing *placing)
{
    const struct import_input *input = placing->input;
    for (size_t i = 0; i < input->events.count; i++) {
        const struct import_event *event = &input->events.items[i];
        const struct import_rule *core = event->unit ? IMPORT_RULE("core", event->unit) : NULL;
        if (event->unit && !core && placing->target->uncore)
            place_in_uncore(placing, event);
        else if (core && core->word[1] && placing->target->core)
            place_in_core_type(placing, event, core->word[1]);
        else if ((core || !event->unit) && placing->target->core)
            add_name(placing, event, placing->target->core, NULL, input->kernel_pmu);
    }
    if (placing->left_out > IMPORT_MAX_WARNINGS)
        cli_warn("%s: %lu events in all are left out", input->path, placing->left_out);
}

static int compare_names(const void *left, const void *right)
{
    const struct import_name *a = left, *b = right;
    int order = import_compare_names(a->event->name, b->event->name);
    order = order ? order : a->input->experimental - b->input->experimental;
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static bool same_fields(const struct import_event *a, const struct import_event *b)
{
    bool same = a->field_count == b->field_count;
    for (size_t i = 0; same && i < a->field_count; i++)
        same = a->fields[i].value == b->fields[i].value &&
               strcmp(a->fields[i].name, b->fields[i].name) == 0;
    return same;
}

/* Two encodings for a name are a fault in one CPU's files. Where CPUs share a model, neither is
 * right for all, so `usable` is cleared. */
static int check_namesakes(const struct import_name *first, const struct import_name *other,
                           bool *usable)
{
    const struct import_input *a = first->input, *b = other->input;
    if (!*usable || same_fields(first->event, other->event))
        return CLI_OK;
    *usable = false;
    const char *key = a->format == IMPORT_ARM ? "name" : "EventName";
    bool needs_map = a != b && a->format == IMPORT_INTEL && !a->family;
    if (!a->family || !b->family || strcmp(a->family, b->family) == 0)
        return cli_fail("%s: event %s: %s: %s has the same name with other bits%s", b->path,
                        first->event->name, key, a == b ? "an earlier event" : a->path,
                        needs_map ? "; put Intel's mapfile.csv beside them to tell them apart"
                                  : "");
    cli_warn("%s: event %s is left out: %s: %s has the same name with other bits", b->path,
             first->event->name, key, a->path);
    return CLI_OK;
}

/* Of the lines for one name, the first stays, but one that is not experimental before any. */
static int sort_names(struct import_model *model)
{
    struct import_name *names = model->names.items;
    qsort(names, model->names.count, sizeof *names, compare_names);
    size_t kept = 0;
    int status = CLI_OK;
    for (size_t first = 0, end = 1; first < model->names.count; first = end++) {
        bool usable = status == CLI_OK;
        for (; end < model->names.count &&
               pmk_same_name(names[first].event->name, names[end].event->name);
             end++) {
            status =
                status == CLI_OK ? check_namesakes(&names[first], &names[end], &usable) : status;
            free(names[end].terms);
        }
        if (usable)
            names[kept++] = names[first];
        else
            free(names[first].terms);
    }
    model->names.count = kept;
    return status;
}

static int compare_models(const void *a, const void *b)
{
    return strcmp(((const struct import_model *)a)->name, ((const struct import_model *)b)->name);
}

static int refuse_maker(const struct import_input *input, const char *what, const char *maker)
{
    return cli_fail("%s: its events are for %s CPUs, and would count something else on %s%s",
                    input->path, input->maker, what, maker);
}

/* The makers' codes look alike, so no later check would find a file that is for another's CPU. */
static int check_maker(const struct import_input *input, const struct import_targets *targets)
{
    for (size_t i = 0; input->maker[0] && i < input->cpus.count; i++)
        if (!import_same_maker(input->maker, input->cpus.items[i].vendor))
            return refuse_maker(input, "those of ", input->cpus.items[i].vendor);
    for (size_t i = 0; input->maker[0] && i < targets->count; i++) {
        const char *core = targets->items[i].core;
        const char *maker = core ? import_built_in_maker(core) : NULL;
        if (maker && !import_same_maker(input->maker, maker))
            return refuse_maker(input, "", core);
    }
    return CLI_OK;
}

static int place_input(struct import_models *models, const struct import_input *input,
                       const struct import_choices *choices, bool is_alone)
{
    struct import_targets targets = import_targets_of(input, choices);
    if (!targets.count && !is_alone && !import_is_copy_of_intel(input) &&
        !IMPORT_RULE("generic", import_base_name(input->path)))
        cli_warn("%s is left out: %s", input->path,
                 choices->built_in_only ? "data/sources.txt gives it no model"
                                        : "nothing says which CPU it is for");
    int status = check_maker(input, &targets);
    for (size_t i = 0; i < targets.count && status == CLI_OK; i++)
        place_events(&(struct placing){models, choices, input, &targets.items[i], 0});
    import_free_targets(&targets);
    return status;
}

int import_make_models(struct import_inputs *inputs, const struct import_choices *choices,
                       struct import_models *models)
{
    int status = import_select(inputs, choices);
    for (size_t i = 0; i < inputs->count && status == CLI_OK; i++)
        status = place_input(models, &inputs->items[i], choices, inputs->count == 1);
    for (size_t i = 0; i < models->count && status == CLI_OK; i++)
        status = sort_names(&models->items[i]);
    for (size_t i = 0; i < models->count && status == CLI_OK && !choices->built_in_only; i++)
        import_keep_built_in(&models->items[i]);
    if (status != CLI_OK)
        return status;
    if (!models->count && !choices->pmu && !inputs->items[0].cpus.count)
        return cli_usage_error(
            "%s: no mapfile.csv says which CPU it is for: give --cpuid and --pmu",
            inputs->items[0].path);
    if (!models->count)
        return cli_fail("%s: none of its events can be imported", inputs->items[0].path);
    qsort(models->items, models->count, sizeof *models->items, compare_models);
    return CLI_OK;
}

static int compare_with_name(const void *name, const void *item)
{
    return import_compare_names(name, ((const struct import_name *)item)->event->name);
}

const struct import_name *import_find_name(const struct import_model *model, const char *name)
{
    if (!model->names.count)
        return NULL;
    return bsearch(name, model->names.items, model->names.count, sizeof *model->names.items,
                   compare_with_name);
}

void import_free_models(struct import_models *models)
{
    for (size_t i = 0; i < models->count; i++) {
        struct import_model *model = &models->items[i];
        for (size_t j = 0; j < model->names.count; j++)
            free(model->names.items[j].terms);
        for (size_t j = 0; j < model->cpus.count; j++)
            free(model->cpus.items[j].words);
        free(model->names.items);
        free(model->cpus.items);
        free(model->name);
        free(model->unit);
    }
    free(models->items);
}
