/* Why a word names no PMU here: it is unknown, or the machine lacks it. */
#include "context/context.h"

#include "base/guess.h"

static const char *name_of(const struct pmk_model *model)
{
    return pmk_at(model, model->name);
}

static void hint_at_present(const pmk_context *context, const struct pmk_model *wanted,
                            pmk_error *error)
{
    for (size_t i = 0; i < context->candidate_count; i++) {
        if (context->candidates[i].unit.model == wanted) {
            pmk_hint(error, "the kernel does not export it; --pmu %s encodes for it all the same",
                     name_of(wanted));
            return;
        }
    }
    const struct pmk_model *first =
        context->candidate_count ? context->candidates[0].unit.model : NULL;
    if (first && first->kind != PMK_KIND_OS)
        pmk_hint(error, "it has %s; to encode for another machine, add --pmu %s", name_of(first),
                 name_of(wanted));
    else
        pmk_hint(error, "--pmu %s encodes for it all the same", name_of(wanted));
}

static bool is_letter_or_digit(char c)
{
    return (c >= '0' && c <= '9') || (pmk_lower(c) >= 'a' && pmk_lower(c) <= 'z');
}

/* Whether the title holds the word, but for case and punctuation: "icelake" is in "Ice Lake". */
static bool title_holds(const char *title, const char *word, size_t length)
{
    for (; *title; title++) {
        size_t same = 0;
        for (const char *at = title; *at && same < length;) {
            if (pmk_lower(*at) == pmk_lower(word[same]))
                at++, same++;
            else if (!is_letter_or_digit(word[same]))
                same++;
            else if (same && !is_letter_or_digit(*at))
                at++;
            else
                break;
        }
        if (same == length)
            return true;
    }
    return false;
}

static bool names_an_event(const pmk_context *context, struct pmk_input input, struct pmk_word word)
{
    for (size_t i = 0; word.hash && i < context->candidate_count; i++)
        if (pmk_find_event(context->candidates[i].unit.model, input, word))
            return true;
    return false;
}

static void hint_at_pmus(const pmk_context *context, struct pmk_input input, struct pmk_word prefix,
                         pmk_error *error)
{
    enum { SHORTEST_TITLE_WORD = 4 };
    struct pmk_guess guess = {.typed = input.bytes, .length = prefix.length};
    struct pmk_name_list titled = {0};
    for (struct pmk_unit unit = {0}; (unit = pmk_next_unit(context, unit)).model;) {
        const struct pmk_model *model = unit.model;
        for (uint32_t box = 0; box <= unit.box_count; box++)
            pmk_guess_try(&guess, box ? pmk_unit_box_name(&unit, box - 1) : name_of(model));
        if (model->kind == PMK_KIND_CORE && prefix.length >= SHORTEST_TITLE_WORD &&
            title_holds(pmk_at(model, model->title), input.bytes, prefix.length))
            pmk_name_list_add(&titled, name_of(model));
    }
    if (names_an_event(context, input, prefix))
        pmk_hint(error, "that is an event; one colon joins it to a unit mask");
    else if (titled.length)
        pmk_hint(error, "did you mean %s%s?", titled.count > 1 ? "one of " : "",
                 pmk_name_list_finish(&titled));
    else if (guess.best)
        pmk_hint(error, "did you mean %s?", guess.best);
    else
        pmk_hint(error, "\"pmukit list --pmus --all\" shows them");
}

pmk_status pmk_explain_pmu(const pmk_context *context, struct pmk_input input,
                           struct pmk_word prefix, pmk_error *error)
{
    pmk_status status = input.length ? pmk_check_text(input, error) : PMK_OK;
    if (status)
        return status;
    struct pmk_input name = {input.bytes, prefix.length};
    struct pmk_unit unit =
        prefix.hash ? pmk_unit_named(context, input, prefix) : (struct pmk_unit){0};
    if (unit.model) {
        pmk_error_set(error, PMK_ERR_ABSENT_PMU, pmk_span_of(prefix), 0,
                      "this machine has no %.*s (%s)", PMK_QUOTE(name),
                      (const char *)pmk_at(unit.model, unit.model->title));
        hint_at_present(context, unit.model, error);
        return PMK_ERR_ABSENT_PMU;
    }
    pmk_error_set(error, PMK_ERR_UNKNOWN_PMU, pmk_span_of(prefix), 0, "no PMU is named \"%.*s\"",
                  PMK_QUOTE(name));
    if (error)
        hint_at_pmus(context, input, prefix, error);
    return PMK_ERR_UNKNOWN_PMU;
}
