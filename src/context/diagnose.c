/* Why a string names nothing here: bad bytes, a typo, an unknown or absent PMU, or another model.
 */
#include "context/context.h"

#include "base/guess.h"

enum { MAX_QUOTED = 80, MAX_LISTED = 8 };

static int quoted_length(struct pmk_word word)
{
    return word.length < MAX_QUOTED ? (int)word.length : MAX_QUOTED;
}

static const char *model_name(const struct pmk_model *model)
{
    return pmk_at(model, model->name);
}

static pmk_status explain_byte(struct pmk_input input, size_t at, pmk_error *error)
{
    unsigned char byte = (unsigned char)input.bytes[at];
    struct pmk_span span = {(uint32_t)at, 1};
    while (byte > 0x7f && (input.bytes[at + span.length] & 0xc0) == 0x80)
        span.length++;
    if (byte == ',') {
        pmk_error_set(error, PMK_ERR_SYNTAX, span, 0, "a string names one event, not a list");
        pmk_hint(error, "give each event on its own");
    } else if (byte == ' ') {
        pmk_error_set(error, PMK_ERR_SYNTAX, span, 0, "an event string has no spaces");
        pmk_hint(error, "join a unit mask or modifier with ':'");
    } else {
        pmk_error_set(error, PMK_ERR_SYNTAX, span, 0, "\"%.*s\" is %s", (int)span.length,
                      input.bytes + at, byte > 0x7f ? "not ASCII" : "a control character");
        pmk_hint(error, "event strings are plain ASCII; if this one was pasted, type it again");
    }
    return PMK_ERR_SYNTAX;
}

pmk_status pmk_check_text(struct pmk_input input, pmk_error *error)
{
    if (input.length > PMK_MAX_STRING)
        return pmk_fail(error, PMK_ERR_LIMIT, "the event string is longer than %d bytes",
                        PMK_MAX_STRING);
    if (!input.length) {
        pmk_error_set(error, PMK_ERR_UNKNOWN_EVENT, (struct pmk_span){0}, 0,
                      "the event string is empty");
        pmk_hint(error, "name an event, such as cycles");
        return PMK_ERR_UNKNOWN_EVENT;
    }
    for (size_t at = 0; at < input.length; at++) {
        unsigned char byte = (unsigned char)input.bytes[at];
        if (byte <= ' ' || byte > '~' || byte == ',')
            return explain_byte(input, at, error);
    }
    return PMK_OK;
}

static void hint_at_present(const pmk_context *context, const struct pmk_model *wanted,
                            pmk_error *error)
{
    for (size_t i = 0; i < context->candidate_count; i++) {
        if (context->candidates[i].unit.model == wanted) {
            pmk_hint(error, "the kernel does not export it; --pmu %s encodes for it all the same",
                     model_name(wanted));
            return;
        }
    }
    const struct pmk_model *first =
        context->candidate_count ? context->candidates[0].unit.model : NULL;
    if (first && first->kind != PMK_KIND_OS)
        pmk_hint(error, "it has %s; --pmu %s encodes for the other all the same", model_name(first),
                 model_name(wanted));
    else
        pmk_hint(error, "--pmu %s encodes for it all the same", model_name(wanted));
}

pmk_status pmk_explain_pmu(const pmk_context *context, struct pmk_input input,
                           struct pmk_word prefix, pmk_error *error)
{
    pmk_status status = input.length ? pmk_check_text(input, error) : PMK_OK;
    if (status)
        return status;
    struct pmk_unit unit =
        prefix.hash ? pmk_unit_named(context, input, prefix) : (struct pmk_unit){0};
    if (unit.model) {
        pmk_error_set(error, PMK_ERR_ABSENT_PMU, pmk_span_of(prefix), 0,
                      "this machine has no %.*s (%s)", quoted_length(prefix), input.bytes,
                      (const char *)pmk_at(unit.model, unit.model->title));
        hint_at_present(context, unit.model, error);
        return PMK_ERR_ABSENT_PMU;
    }
    struct pmk_guess guess = {.typed = input.bytes, .length = prefix.length};
    while (error && (unit = pmk_next_unit(context, unit)).model)
        for (uint32_t box = 0; box <= unit.box_count; box++)
            pmk_guess_try(&guess, box ? pmk_unit_box_name(&unit, box - 1) : model_name(unit.model));
    pmk_error_set(error, PMK_ERR_UNKNOWN_PMU, pmk_span_of(prefix), 0, "no PMU is named \"%.*s\"",
                  quoted_length(prefix), input.bytes);
    if (guess.best)
        pmk_hint(error, "did you mean %s?", guess.best);
    else
        pmk_hint(error, "\"pmukit list --pmus --all\" shows them");
    return PMK_ERR_UNKNOWN_PMU;
}

static void guess_in(struct pmk_guess *guess, const struct pmk_model *model)
{
    for (uint32_t i = 0; !(model->traits & PMK_TRAIT_RAW_CODES) && i < model->event_count; i++)
        pmk_guess_try(guess, pmk_entry_name(model, pmk_entry(model, i)));
}

/* Lists the models that have the event, and counts them. */
static int list_owners(const pmk_context *context, struct pmk_input input, struct pmk_word name,
                       struct pmk_text *list)
{
    int count = 0;
    for (struct pmk_unit unit = {0}; (unit = pmk_next_unit(context, unit)).model;) {
        if (pmk_find_event(unit.model, input, name) && ++count <= MAX_LISTED)
            pmk_text_addf(list, "%s%s", count > 1 ? ", " : "", model_name(unit.model));
    }
    if (count > MAX_LISTED)
        pmk_text_addf(list, " and %d more", count - MAX_LISTED);
    return count;
}

pmk_status pmk_explain_event(const pmk_context *context, struct pmk_input input,
                             struct pmk_word name, struct pmk_unit searched, pmk_error *error)
{
    /* Telling a typo from another model's event reads every model, which only a message is worth.
     */
    if (!error)
        return PMK_ERR_UNKNOWN_EVENT;
    const char *typed = input.bytes + name.start, *here = "this machine";
    struct pmk_guess guess = {.typed = typed, .length = name.length};
    if (searched.model) {
        here = model_name(searched.model);
        guess_in(&guess, searched.model);
    } else {
        for (size_t i = 0; i < context->candidate_count; i++)
            guess_in(&guess, context->candidates[i].unit.model);
        if (context->candidate_count && context->candidates[0].unit.model->kind != PMK_KIND_OS)
            here = model_name(context->candidates[0].unit.model);
    }
    char owners[320];
    struct pmk_text list = pmk_text_start(owners, sizeof owners);
    if (typed[name.length] != '=' && list_owners(context, input, name, &list)) {
        pmk_error_set(error, PMK_ERR_OTHER_MODEL, pmk_span_of(name), 0,
                      "%.*s is an event of other models, not of %s", quoted_length(name), typed,
                      here);
        if (guess.best && guess.distance)
            pmk_hint(error, "it exists on %s; here, did you mean %s?", owners, guess.best);
        else
            pmk_hint(error, "it exists on %s; --pmu encodes for one of those", owners);
        return PMK_ERR_OTHER_MODEL;
    }
    pmk_error_set(error, PMK_ERR_UNKNOWN_EVENT, pmk_span_of(name), 0, "no event is named \"%.*s\"",
                  (int)strcspn(typed, ":.") < MAX_QUOTED ? (int)strcspn(typed, ":.") : MAX_QUOTED,
                  typed);
    if (pmk_unit_named(context, input, name).model)
        pmk_hint(error, "that is a PMU; two colons join it to an event: %.*s::EVENT",
                 quoted_length(name), typed);
    else if (guess.best)
        pmk_hint(error, "did you mean %s?", guess.best);
    else
        pmk_hint(error, "\"pmukit list PATTERN\" searches names and descriptions");
    return PMK_ERR_UNKNOWN_EVENT;
}
