/* Why no present PMU has an event or a unit mask: a typo, an absent PMU, or another model. This
 * reads every model, so it runs only if the caller wants a message. */
#include "lookup/diagnose.h"

#include "base/guess.h"
#include "catalog/metrics.h"
#include "host/facts.h"

/* A name that was not found, and the models that were searched for it. */
struct miss {
    const pmk_context *context;
    struct pmk_input input;
    struct pmk_word name;
    const struct pmk_model *only; /* named by a prefix, else NULL */
};

/* How much of a word a message quotes. */
static int quoted_length(struct pmk_word word)
{
    return word.length < 80 ? (int)word.length : 80;
}

static const char *model_name(const struct pmk_model *model)
{
    return pmk_at(model, model->name);
}

/* Model number `n` of those searched, or NULL past the last. */
static const struct pmk_model *searched_model(const struct miss *miss, size_t n)
{
    if (miss->only)
        return n ? NULL : miss->only;
    return n < miss->context->searched_count ? miss->context->candidates[n].unit.model : NULL;
}

/* The model that a message calls this machine's: the first of the hardware's, if there is one. */
static const struct pmk_model *main_model(const struct miss *miss)
{
    const struct pmk_model *model;
    for (size_t n = 0; (model = searched_model(miss, n)); n++)
        if (miss->only || model->kind != PMK_KIND_OS)
            break;
    return model;
}

/* 0 if the model lacks the event, 2 if it knows all the attributes too, else 1. */
static int fit_of(const struct miss *miss, const struct pmk_model *model)
{
    struct pmk_request request = {
        .model = model,
        .input = miss->input,
        .named = pmk_find_event(model, miss->input, miss->name),
        .span = pmk_span_of(miss->name),
    };
    return request.named ? 1 + pmk_parse(&request) : 0;
}

/* The models that fit this well, those of the searched model's architecture first. */
static void list_owners(const struct miss *miss, int fit, struct pmk_name_list *owners)
{
    const struct pmk_model *here = main_model(miss);
    const char *arch = here ? pmk_at(here, here->arch) : "";
    for (int foreign = 0; foreign <= 1; foreign++) {
        for (struct pmk_unit unit = {0}; (unit = pmk_next_unit(miss->context, unit)).model;) {
            const struct pmk_model *model = unit.model;
            if ((strcmp(pmk_at(model, model->arch), arch) != 0) == foreign &&
                !(model->traits & PMK_TRAIT_DEPRECATED) && fit_of(miss, model) == fit)
                pmk_name_list_add(owners, model_name(model));
        }
    }
}

static const char *nearest_event(const struct miss *miss)
{
    struct pmk_guess guess = {.typed = miss->input.bytes + miss->name.start,
                              .length = miss->name.length};
    const struct pmk_model *model;
    for (size_t n = 0; (model = searched_model(miss, n)); n++)
        for (uint32_t i = 0; !(model->traits & PMK_TRAIT_RAW_CODES) && i < model->event_count; i++)
            pmk_guess_try(&guess, pmk_entry_name(pmk_entry(model, i)));
    return guess.distance ? guess.best : NULL;
}

/* Finds the unit masks that the name is, alone or joined to its event by an underscore. */
static void list_umasks_meant(const struct miss *miss, const struct pmk_model *model,
                              struct pmk_name_list *meant)
{
    const char *typed = miss->input.bytes + miss->name.start;
    for (uint32_t i = 0; i < model->event_count; i++) {
        const struct pmk_entry *event = pmk_entry(model, i);
        const char *name = pmk_entry_name(event);
        size_t skipped = event->name_length + 1U;
        if (skipped >= miss->name.length || !pmk_spells(typed, skipped - 1, name))
            skipped = 0;
        for (uint32_t j = 0; !(event->flags & PMK_RULE_ALIAS) && j < event->umask_count; j++) {
            const char *umask = pmk_entry_name(pmk_entry(model, event->first_umask + j));
            if (!pmk_spells(typed + skipped, miss->name.length - skipped, umask))
                continue;
            char both[2 * PMK_MAX_NAME_LENGTH + 2];
            struct pmk_text text = pmk_text_start(both, sizeof both);
            pmk_text_addf(&text, "%s:%s", name, umask);
            pmk_name_list_add(meant, both);
        }
    }
}

static bool has_metric(const pmk_context *context, const char *model, const char *name)
{
    for (size_t i = 0; i < context->table_count; i++) {
        const struct pmk_table *table = context->tables[i].table;
        const struct pmk_metric_list *list = pmk_find_metric_list(table, model);
        const struct pmk_metric *metric = list ? pmk_find_metric(table, list, name) : NULL;
        if (metric && !(metric->flags & PMK_METRIC_HIDDEN))
            return true;
    }
    return false;
}

static bool is_metric(const struct miss *miss)
{
    char name[PMK_MAX_NAME];
    struct pmk_text text = pmk_text_start(name, sizeof name);
    pmk_text_add_bytes(&text, miss->input.bytes + miss->name.start, miss->name.length);
    const struct pmk_model *model;
    for (size_t n = 0; (model = searched_model(miss, n)); n++)
        if (has_metric(miss->context, model_name(model), name))
            return true;
    return has_metric(miss->context, PMK_ANY_CORE, name);
}

static pmk_status explain_unknown(const struct miss *miss, pmk_error *error)
{
    const char *typed = miss->input.bytes + miss->name.start, *nearest = nearest_event(miss);
    struct pmk_word shown = {.length = strcspn(typed, ":.")};
    struct pmk_name_list meant = {0};
    const struct pmk_model *model;
    uint64_t number;
    for (size_t n = 0; !meant.length && (model = searched_model(miss, n)); n++)
        list_umasks_meant(miss, model, &meant);
    pmk_error_set(error, PMK_ERR_UNKNOWN_EVENT, pmk_span_of(miss->name), 0,
                  shown.length ? "no event is named \"%.*s\"" : "the event's name is missing%.*s",
                  quoted_length(shown), typed);
    if (pmk_unit_named(miss->context, miss->input, miss->name).model)
        pmk_hint(error, "that is a PMU; two colons join it to an event: %.*s::EVENT",
                 quoted_length(miss->name), typed);
    else if (pmk_parse_number(typed, miss->name.length, 0, &number))
        pmk_hint(error, "a raw code is written as r and its hex digits, as in r1a8; "
                        "\"pmukit decode\" finds its name");
    else if (is_metric(miss))
        pmk_hint(error, "that is a metric, which is worked out from events: give it to -M");
    else if (meant.length)
        pmk_hint(error, "did you mean %s%s?", meant.count > 1 ? "one of " : "",
                 pmk_name_list_finish(&meant));
    else if (nearest)
        pmk_hint(error, "did you mean %s?", nearest);
    else
        pmk_hint(error, "\"pmukit list PATTERN\" searches names and descriptions");
    return PMK_ERR_UNKNOWN_EVENT;
}

/* A searched model that has the event was passed over for being absent. */
static pmk_status explain_absent(const struct miss *miss, const struct pmk_model *model,
                                 pmk_error *error)
{
    pmk_error_set(error, PMK_ERR_ABSENT_PMU, pmk_span_of(miss->name), 0,
                  "%.*s is an event of %s (%s), which the kernel does not export here",
                  quoted_length(miss->name), miss->input.bytes + miss->name.start,
                  model_name(model), (const char *)pmk_at(model, model->title));
    pmk_hint(error, "\"pmukit host\" may say why; --pmu %s encodes for it all the same",
             model_name(model));
    return PMK_ERR_ABSENT_PMU;
}

static bool is_denied(const struct miss *miss, const struct pmk_model *model)
{
    struct pmk_unit unit = pmk_unit_named_string(miss->context, model_name(model));
    const struct pmk_entry *event = pmk_find_event(model, miss->input, miss->name);
    /* Such a name is a copy of one in sysfs, where the search has just failed to find it. */
    if (model->traits & PMK_TRAIT_OTHER_NAMES && event->flags & PMK_RULE_NEEDS_PREFIX)
        return true;
    return pmk_event_is_denied(miss->context, unit.first_pmu, model, event);
}

static pmk_status explain_unasked(const struct miss *miss, pmk_error *error)
{
    pmk_error_set(error, PMK_ERR_OTHER_MODEL, pmk_span_of(miss->name), 0,
                  "as far as pmukit's data knows, this CPU cannot count %.*s",
                  quoted_length(miss->name), miss->input.bytes + miss->name.start);
    pmk_hint(error, PMK_NEEDS_SYSFS);
    return PMK_ERR_OTHER_MODEL;
}

static pmk_status explain_denied(const struct miss *miss, pmk_error *error)
{
    if (pmk_host_is_imagined(&miss->context->host))
        return explain_unasked(miss, error);
    pmk_error_set(error, PMK_ERR_OTHER_MODEL, pmk_span_of(miss->name), 0,
                  "this CPU reports that it cannot count %.*s", quoted_length(miss->name),
                  miss->input.bytes + miss->name.start);
    pmk_hint(error,
             "a CPU says so in CPUID leaf 0xA, or its kernel by leaving it out of events/ in "
             "sysfs; a hypervisor may hide an event");
    return PMK_ERR_OTHER_MODEL;
}

pmk_status pmk_explain_event(const pmk_context *context, struct pmk_input input,
                             struct pmk_word name, struct pmk_unit searched, pmk_error *error)
{
    if (!error)
        return PMK_ERR_UNKNOWN_EVENT;
    struct miss miss = {context, input, name, searched.model};
    if (input.bytes[pmk_word_end(name)] == '=')
        return explain_unknown(&miss, error);
    const struct pmk_model *model;
    for (size_t n = 0; (model = searched_model(&miss, n)); n++)
        if (!(model->traits & PMK_TRAIT_RAW_CODES) && fit_of(&miss, model))
            return is_denied(&miss, model) ? explain_denied(&miss, error)
                                           : explain_absent(&miss, model, error);
    struct pmk_name_list owners = {0};
    for (int fit = 2; fit && !owners.length; fit--)
        list_owners(&miss, fit, &owners);
    if (!owners.length)
        return explain_unknown(&miss, error);
    model = main_model(&miss);
    pmk_error_set(error, PMK_ERR_OTHER_MODEL, pmk_span_of(name), 0,
                  "%.*s is an event of other models, not of %s", quoted_length(name),
                  input.bytes + name.start, model ? model_name(model) : "this machine");
    const char *nearest = nearest_event(&miss);
    if (nearest)
        pmk_hint(error, "it exists on %s; here, did you mean %s?", pmk_name_list_finish(&owners),
                 nearest);
    else
        pmk_hint(error, "it exists on %s; --pmu encodes for one of those",
                 pmk_name_list_finish(&owners));
    return PMK_ERR_OTHER_MODEL;
}

/* If another model has the unit mask, the hint says so first: the user then made no typo, and the
 * nearest name here may count something else. */
pmk_status pmk_explain_attribute(const pmk_context *context, const struct pmk_request *request,
                                 pmk_error *error)
{
    pmk_status status = pmk_explain(request, error);
    if (!error || request->problem.kind != PMK_PROBLEM_UNKNOWN_ATTRIBUTE)
        return status;
    struct miss miss = {context, request->input,
                        pmk_scan_part(request->input, request->span.start, 0), request->model};
    struct pmk_name_list owners = {0};
    list_owners(&miss, 2, &owners);
    if (!owners.length)
        return status;
    char hint[sizeof error->hint];
    memcpy(hint, error->hint, sizeof hint);
    pmk_hint(error, "it exists on %s, but not on %s%s%s", pmk_name_list_finish(&owners),
             model_name(request->model), *hint ? "; here, " : "", hint);
    return status;
}
