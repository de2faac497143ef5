/* The steps of a search that few strings take: odd PMUs, further boxes, other kinds of core. */
#include "lookup/search.h"

/* The sole event of a PMU that takes rNNN. All ones is what an overflow reads as, elsewhere. */
static const struct pmk_entry *raw_event(struct search *search, const struct pmk_model *model)
{
    const char *bytes = search->request.input.bytes + search->name.start;
    uint64_t code;
    if (bytes[0] != 'r' || !model->event_count || search->name.length > 2 * sizeof code + 3 ||
        !pmk_parse_number(bytes + 1, search->name.length - 1, 16, &code) || code == UINT64_MAX)
        return NULL;
    search->request.raw_code = code;
    return pmk_entry(model, 0);
}

const struct pmk_entry *pmk_event_in_choosy(struct search *search)
{
    const struct pmk_model *model = search->unit.model;
    /* In libpfm4, a model's old name answers only to its prefix. */
    if (model->traits & PMK_TRAIT_DEPRECATED && search->options.dialect && !search->named.model)
        return NULL;
    if (model->traits & PMK_TRAIT_RAW_CODES)
        return raw_event(search, model);
    const struct pmk_entry *event = pmk_find_event(model, search->request.input, search->name);
    return event && pmk_event_is_denied(search->context, search->unit.first_pmu, model, event)
               ? NULL
               : event;
}

static bool takes(const struct pmk_model *model, const struct pmk_entry *event, const char *name)
{
    return pmk_modifier_named(model, pmk_usage_of(pmk_real_event(model, event))->modifiers,
                              (struct pmk_input){name, strlen(name)});
}

/* A subset may have a bit that newer cores have dropped; only its prefix insists on it. The core's
 * own version of the subset's first event shows what the core has. */
int pmk_modifier_beyond_core(const struct search *search)
{
    if (search->named.model || !is_core_type(search->context, 0))
        return -1;
    const struct pmk_model *subset = search->request.model;
    const struct pmk_model *core = search->context->candidates[0].unit.model;
    const char *first = pmk_entry_name(subset, pmk_entry(subset, 0));
    struct pmk_input name = {first, strlen(first)};
    const struct pmk_entry *event = pmk_find_event(core, name, pmk_whole_word(name));
    for (int id = 0; event && id < PMK_MAX_MODIFIERS; id++)
        if (search->request.typed >> id & 1 && !takes(core, event, pmk_modifier(subset, id)->name))
            return id;
    return -1;
}

/* Moves to the next uncore unit that takes the string, unless it only borrows a vendor's name. */
static bool next_uncore(struct search *search)
{
    uint32_t vendors = search->request.named->flags & PMK_EVENT_VENDOR;
    while (next_match(search))
        if (search->unit.model->kind == PMK_KIND_UNCORE &&
            !(vendors & ~search->request.named->flags) &&
            pmk_resolve(&search->request, default_levels(&search->options)))
            return true;
    return false;
}

/* Moves to the next kind of core that has the string's words, though it may refuse them. One that
 * reads more than `most` of them as modifiers lacks a unit mask, such as that of L2_LINES_IN.E. */
static bool next_core_type(struct search *search, int most)
{
    const pmk_context *context = search->context;
    while (is_core_type(context, search->next) && next_match(search)) {
        if (is_core_type(context, search->next - 1) &&
            pmk_bit_count(search->request.typed) <= most) {
            pmk_resolve(&search->request, default_levels(&search->options));
            return true;
        }
    }
    return false;
}

bool pmk_next_sibling(struct search *search)
{
    search->box++;
    if (search->box < search->unit.box_count && usable_box(search))
        return true;
    if (search->named.model || search->unit.model->kind == PMK_KIND_OS)
        return false;
    if (search->unit.model->kind == PMK_KIND_UNCORE)
        return next_uncore(search);
    /* libpfm4's callers get one encoding, that of the first kind. */
    return search->options.dialect == PMK_DIALECT_NATIVE &&
           next_core_type(search, pmk_bit_count(search->request.typed));
}

pmk_status pmk_try_other_cores(struct search *search, pmk_error *error)
{
    struct search other = *search;
    if (search->named.model || search->unit.model->kind != PMK_KIND_CORE ||
        !next_core_type(&other, pmk_bit_count(search->request.typed) - 1))
        return pmk_explain(&search->request, error);
    *search = other;
    return search->request.problem.kind ? pmk_explain(&search->request, error) : PMK_OK;
}

/* Leaving out a kind of core that has the event would give a part of the count as the whole. */
pmk_status pmk_explain_sibling(const struct search *search, pmk_error *error)
{
    pmk_status status = pmk_explain(&search->request, error);
    if (error) {
        struct pmk_text message = {error->message, sizeof error->message, strlen(error->message)};
        pmk_text_addf(&message, " on %s", pmk_unit_box_name(&search->unit, 0));
    }
    return status;
}
