/* Puts a request's problem into words, with the way out. */
#include "event/event.h"

#include "base/guess.h"

#include <inttypes.h>

enum { MAX_QUOTED = 80, ANY_GROUP = -1 };

static const char *event_name(const struct pmk_request *request)
{
    return pmk_entry_name(request->named);
}

static const struct pmk_entry *umask_at(const struct pmk_request *request, uint32_t index)
{
    return pmk_entry(request->model, request->event->first_umask + index);
}

static const char *quoted(const struct pmk_request *request)
{
    return request->input.bytes + request->problem.span.start;
}

static int quoted_length(const struct pmk_request *request)
{
    uint32_t length = request->problem.span.length;
    return length < MAX_QUOTED ? (int)length : MAX_QUOTED;
}

/* The unit masks of a group that have all of `uses`. */
static void add_umasks(struct pmk_name_list *names, const struct pmk_request *request, int group,
                       uint32_t uses)
{
    /* If the string has a unit mask already, those that combine with no other cannot be added. */
    uint32_t unwanted = request->count && group != ANY_GROUP ? PMK_RULE_WHOLE | PMK_RULE_ENDS_GROUPS
                                                             : PMK_EVENT_SYNONYM;
    for (uint32_t i = 0; i < request->event->umask_count; i++) {
        const struct pmk_entry *umask = umask_at(request, i);
        bool in_group = group == ANY_GROUP || pmk_usage_of(umask)->group == group ||
                        umask->flags & PMK_RULE_WHOLE;
        if (in_group &&
            ((pmk_usage_of(umask)->uses | pmk_usage_of(umask)->requires) & uses) == uses &&
            (uses || !(umask->flags & unwanted)))
            pmk_name_list_add(names, pmk_entry_name(umask));
    }
}

static const char *nearest_attribute(const struct pmk_request *request, bool has_value)
{
    struct pmk_guess guess = {.typed = quoted(request), .length = request->problem.span.length};
    /* The rest of the string may be one dotted name. */
    struct pmk_guess dotted = {.typed = guess.typed, .length = strcspn(guess.typed, ":")};
    for (uint32_t i = 0; !has_value && i < request->event->umask_count; i++) {
        pmk_guess_try(&guess, pmk_entry_name(umask_at(request, i)));
        pmk_guess_try(&dotted, pmk_entry_name(umask_at(request, i)));
    }
    for (uint32_t rest = request->accepted; rest; rest &= rest - 1)
        pmk_guess_try(&guess, pmk_modifier(request->model, pmk_lowest_bit(rest))->name);
    return dotted.best && dotted.length > guess.length ? dotted.best : guess.best;
}

int pmk_modifier_named(const struct pmk_model *model, uint32_t accepted, struct pmk_input name)
{
    for (uint32_t rest = accepted; rest; rest &= rest - 1)
        if (pmk_spells(name.bytes, name.length, pmk_modifier(model, pmk_lowest_bit(rest))->name))
            return pmk_lowest_bit(rest);
    return -1;
}

int pmk_modifier_of_field(const struct pmk_model *model, uint32_t accepted, struct pmk_input name)
{
    const struct pmk_field *field = pmk_find_field(model, name.bytes, name.length);
    for (uint32_t rest = field ? accepted : 0; rest; rest &= rest - 1) {
        const struct pmk_modifier *it = pmk_modifier(model, pmk_lowest_bit(rest));
        if (it->mask == field->mask && it->code == field->code)
            return pmk_lowest_bit(rest);
    }
    return -1;
}

static const char *modifier_for_field(const struct pmk_request *request)
{
    struct pmk_input name = {quoted(request), request->problem.span.length};
    int id = pmk_modifier_of_field(request->model, request->accepted, name);
    return id < 0 ? NULL : pmk_modifier(request->model, id)->name;
}

static void explain_unknown(const struct pmk_request *request, pmk_status status, pmk_error *error)
{
    struct pmk_span span = request->problem.span;
    bool has_value = request->input.bytes[span.start + span.length] == '=';
    const char *by_field = modifier_for_field(request);
    const char *nearest = by_field ? by_field : nearest_attribute(request, has_value);
    /* Modifiers have short names, and unit masks rarely do. */
    bool modifier = by_field || has_value || span.length <= 2 || !request->event->umask_count;
    if (!span.length) {
        pmk_error_set(error, status, (struct pmk_span){span.start - 1, 1}, 0,
                      "a unit mask or modifier is missing after '%c'", quoted(request)[-1]);
        pmk_hint(error, "name one, or remove the separator");
        return;
    }
    pmk_error_set(error, status, span, 0, "%s has no %s \"%.*s\"", event_name(request),
                  !modifier                                   ? "unit mask"
                  : by_field || has_value || span.length <= 2 ? "modifier"
                                                              : "unit mask or modifier",
                  quoted_length(request), quoted(request));
    struct pmk_name_list names = {0};
    for (uint32_t rest = modifier ? request->accepted : 0; rest; rest &= rest - 1)
        pmk_name_list_add(&names, pmk_modifier(request->model, pmk_lowest_bit(rest))->name);
    if (!modifier)
        add_umasks(&names, request, ANY_GROUP, 0);
    if (nearest)
        pmk_hint(error, "did you mean %s?", nearest);
    else if (names.length)
        pmk_hint(error, "its %s are %s", modifier ? "modifiers" : "unit masks",
                 pmk_name_list_finish(&names));
}

static void explain_conflict(const struct pmk_request *request, pmk_status status, pmk_error *error)
{
    const struct pmk_problem *problem = &request->problem;
    pmk_error_set(error, status, problem->span, 0, "unit masks %s and %s of %s exclude each other",
                  pmk_entry_name(problem->other), pmk_entry_name(problem->umask),
                  event_name(request));
    pmk_hint(error, "keep one, or count them as two events");
}

static void explain_missing_umask(const struct pmk_request *request, pmk_status status,
                                  pmk_error *error)
{
    const struct pmk_problem *problem = &request->problem;
    struct pmk_name_list names = {0};
    add_umasks(&names, request, problem->id, 0);
    if (problem->umask)
        pmk_error_set(error, status, problem->span, 0, "unit mask %s of %s needs another beside it",
                      pmk_entry_name(problem->umask), event_name(request));
    else
        pmk_error_set(error, status, problem->span, 0, "%s needs %s unit mask", event_name(request),
                      request->groups ? "one more" : "a");
    if (names.length)
        pmk_hint(error, "add one of %s", pmk_name_list_finish(&names));
}

static void explain_value(const struct pmk_request *request, pmk_status status, pmk_error *error)
{
    const struct pmk_problem *problem = &request->problem;
    const struct pmk_modifier *modifier = pmk_modifier(request->model, problem->id);
    if (problem->kind != PMK_PROBLEM_MALFORMED_VALUE)
        pmk_error_set(error, status, problem->span, 0, "%.*s is out of range",
                      quoted_length(request), quoted(request));
    else
        pmk_error_set(error, status, problem->span, 0, "modifier %s needs %s as its value",
                      modifier->name, modifier->flags & PMK_MOD_BOOLEAN ? "yes or no" : "a number");
    if (modifier->flags & PMK_MOD_BOOLEAN)
        pmk_hint(error, "write %s alone, or with one of =1 =y =t =0 =n =f", modifier->name);
    else
        pmk_hint(error, "the range is %" PRIu64 " to %" PRIu64, modifier->min, modifier->max);
}

static void explain_unused(const struct pmk_request *request, pmk_status status, pmk_error *error)
{
    const struct pmk_problem *problem = &request->problem;
    struct pmk_name_list names = {0};
    add_umasks(&names, request, ANY_GROUP, 1U << problem->id);
    pmk_error_set(error, status, problem->span, 0,
                  "modifier %s has no effect on this unit mask of %s",
                  pmk_modifier(request->model, problem->id)->name, event_name(request));
    if (names.length)
        pmk_hint(error, "it applies to %s", pmk_name_list_finish(&names));
    else
        pmk_hint(error, "remove it");
}

static const struct pmk_step *step_that_sets(const struct pmk_entry *alias, int id)
{
    const struct pmk_step *steps = pmk_entry_steps(alias);
    for (int i = 0; alias->flags & PMK_RULE_ALIAS && i < pmk_usage_of(alias)->step_count; i++)
        if (steps[i].is_modifier && steps[i].id == (uint32_t)id)
            return &steps[i];
    return NULL;
}

static void explain_repeat(const struct pmk_request *request, pmk_status status, pmk_error *error)
{
    const struct pmk_problem *problem = &request->problem;
    const char *name = pmk_modifier(request->model, problem->id)->name;
    for (size_t i = 0; i <= request->count; i++) {
        const struct pmk_entry *alias = i ? request->umasks[i - 1].typed : request->named;
        const struct pmk_step *step = alias ? step_that_sets(alias, problem->id) : NULL;
        if (!step)
            continue;
        pmk_error_set(error, status, problem->span, 0, "%s already sets %s=%" PRIu32,
                      pmk_entry_name(alias), name, step->value);
        pmk_hint(error, "it stands for %s; write that out to change %s", pmk_entry_alias_of(alias),
                 name);
        return;
    }
    pmk_error_set(error, status, problem->span, 0, "%s already has another value", name);
    pmk_hint(error, problem->id == PMK_MOD_MG || problem->id == PMK_MOD_MH
                        ? "give it once; G stands for mg=1:mh=0, and H for mg=0:mh=1"
                        : "give it once");
}

static void explain_modifier(const struct pmk_request *request, pmk_status status, pmk_error *error)
{
    const struct pmk_problem *problem = &request->problem;
    const struct pmk_modifier *modifier = pmk_modifier(request->model, problem->id);
    if (problem->kind == PMK_PROBLEM_NEEDS_MODIFIER) {
        pmk_error_set(error, status, problem->span, 0,
                      "%s means nothing without the filter %s (%s)", event_name(request),
                      modifier->name, pmk_modifier_description(request->model, problem->id));
        if (modifier->mask)
            pmk_hint(error, "add :%s=N, from %" PRIu64 " to %" PRIu64, modifier->name,
                     modifier->min, modifier->max);
        else
            pmk_hint(error, "Linux offers no way to set that filter: choose another event");
    } else {
        pmk_error_set(error, status, problem->span, 0,
                      "this event already sets %s to another value", modifier->name);
        pmk_hint(error, "remove it, or choose a unit mask that leaves %s free", modifier->name);
    }
}

/* The problems whose words need nothing but the span. */
static void explain_plainly(const struct pmk_request *request, pmk_status status, pmk_error *error)
{
    static const struct {
        enum pmk_problem_kind kind;
        char message[56], hint[64];
    } texts[] = {
        {PMK_PROBLEM_UMASK_WITH_VALUE, "a unit mask takes no value",
         "remove the '=' and what follows"},
        {PMK_PROBLEM_SECOND_NUMBER, "a number stands for all of the unit masks",
         "give names alone, or one number with all the bits"},
        {PMK_PROBLEM_NUMBER_TOO_WIDE, "this number is too wide for the unit mask field",
         "name a unit mask, or give fewer bits"},
        {PMK_PROBLEM_TOO_MANY, "more than 64 different unit masks", "count them as several events"},
        {PMK_PROBLEM_LETTERS, "this event does not take these modifiers",
         "\"pmukit info EVENT\" shows those that it takes"},
        {PMK_PROBLEM_NO_BOXES, "only an uncore event has boxes to choose from",
         "remove the number"},
        {PMK_PROBLEM_FIELD_VALUE, "this is no number that fits the field",
         "\"pmukit encode EVENT\" shows the bits of each field"},
        {PMK_PROBLEM_FIELD_REPEATED, "these bits already have another value", "give them once"},
        {PMK_PROBLEM_EDGE_NEEDS_CMASK, "edge needs a counter mask of 1 or more", "add :c=1"},
        {PMK_PROBLEM_REFUSED, "no known encoding counts this unit mask", "choose another"},
        {PMK_PROBLEM_PERIOD_AND_FREQ, "period and freq exclude each other", "keep one"},
        {PMK_PROBLEM_NAME_TOO_LONG, "the qualified string would pass 1023 bytes",
         "name fewer unit masks, or give their bits as a number"},
    };
    for (size_t i = 0; i < PMK_COUNT_OF(texts); i++) {
        if (texts[i].kind == request->problem.kind) {
            pmk_error_set(error, status, request->problem.span, 0, "%s", texts[i].message);
            pmk_hint(error, "%s", texts[i].hint);
        }
    }
}

typedef void explainer(const struct pmk_request *request, pmk_status status, pmk_error *error);

static pmk_status say(explainer *explain, pmk_status status, const struct pmk_request *request,
                      pmk_error *error)
{
    if (error)
        explain(request, status, error);
    return status;
}

pmk_status pmk_explain(const struct pmk_request *request, pmk_error *error)
{
    switch (request->problem.kind) {
    case PMK_PROBLEM_UNKNOWN_ATTRIBUTE:
        return say(explain_unknown, PMK_ERR_UNKNOWN_ATTRIBUTE, request, error);
    case PMK_PROBLEM_MALFORMED_VALUE:
    case PMK_PROBLEM_RANGE:
    case PMK_PROBLEM_PERF_RANGE:
        return say(explain_value, PMK_ERR_VALUE, request, error);
    case PMK_PROBLEM_REPEATED:
        return say(explain_repeat, PMK_ERR_ALREADY_SET, request, error);
    case PMK_PROBLEM_FIXED:
        return say(explain_modifier, PMK_ERR_ALREADY_SET, request, error);
    case PMK_PROBLEM_NEEDS_MODIFIER:
        return say(explain_modifier, PMK_ERR_NEEDS_MODIFIER, request, error);
    case PMK_PROBLEM_CONFLICT:
        return say(explain_conflict, PMK_ERR_CONFLICT, request, error);
    case PMK_PROBLEM_NEEDS_UMASK:
        return say(explain_missing_umask, PMK_ERR_NEEDS_UMASK, request, error);
    case PMK_PROBLEM_NEEDS_GROUP:
        return say(explain_missing_umask, PMK_ERR_CONFLICT, request, error);
    case PMK_PROBLEM_UNUSED_MODIFIER:
        return say(explain_unused, PMK_ERR_UNKNOWN_ATTRIBUTE, request, error);
    case PMK_PROBLEM_EDGE_NEEDS_CMASK:
        return say(explain_plainly, PMK_ERR_NEEDS_MODIFIER, request, error);
    case PMK_PROBLEM_FIELD_REPEATED:
        return say(explain_plainly, PMK_ERR_ALREADY_SET, request, error);
    case PMK_PROBLEM_LETTERS:
    case PMK_PROBLEM_NO_BOXES:
    case PMK_PROBLEM_SECOND_NUMBER:
    case PMK_PROBLEM_NUMBER_TOO_WIDE:
        return say(explain_plainly, PMK_ERR_UNKNOWN_ATTRIBUTE, request, error);
    case PMK_PROBLEM_UMASK_WITH_VALUE:
        return say(explain_plainly, pmk_umask_value_status(request->dialect), request, error);
    case PMK_PROBLEM_REFUSED:
        return say(explain_plainly, PMK_ERR_UNSUPPORTED, request, error);
    case PMK_PROBLEM_TOO_MANY:
    case PMK_PROBLEM_NAME_TOO_LONG:
        return say(explain_plainly, PMK_ERR_LIMIT, request, error);
    default:
        return say(explain_plainly, PMK_ERR_VALUE, request, error);
    }
}
