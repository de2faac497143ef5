/* The steps of a search that few strings take: prefixes, further boxes, other types of core. */
#include "lookup/search.h"

#include "context/kernel.h"

/* On a CPU that libpfm4 knows by another model's name, that name means this CPU too. */
bool pmk_use_prefix(struct pmk_search *search, struct pmk_word prefix)
{
    const pmk_context *context = search->context;
    search->named = pmk_unit_named(context, search->request.input, prefix);
    const struct pmk_model *named = search->named.model;
    if (!named || pmk_candidate_of(context, search->named.first_pmu))
        return named;
    for (size_t i = 0; i < context->candidate_count && search->named.model == named; i++) {
        const struct pmk_model *model = context->candidates[i].unit.model;
        if (model->known_as && !strcmp(pmk_at(model, model->known_as), pmk_at(named, named->name)))
            search->named = context->candidates[i].unit;
    }
    return true;
}

/* The sole event of a PMU that takes rNNN. A code of all ones is refused, as by libpfm4, since
 * that is what strtoull() gives for a number that is too large. */
static const struct pmk_entry *raw_event(struct pmk_search *search, const struct pmk_model *model)
{
    const char *bytes = search->request.input.bytes + search->name.start;
    uint64_t code;
    if (bytes[0] != 'r' || !model->event_count || search->name.length > 2 * sizeof code + 3 ||
        !pmk_parse_number(bytes + 1, search->name.length - 1, 16, &code) || code == UINT64_MAX)
        return NULL;
    search->request.raw_code = code;
    return pmk_entry(model, 0);
}

/* libpfm4 lists `slots` and a few more names of the core PMU's sysfs among the kernel's own events,
 * with the big core's raw code. That serves its callers, who get one encoding by the fast path. A
 * scanned string may be for any type of core, and so must get each type's own code from sysfs. */
static bool is_copied_from_sysfs(const struct pmk_model *model, const struct pmk_entry *event)
{
    uint64_t words[PMK_TO_COUNT];
    if (model->kind != PMK_KIND_OS)
        return false;
    pmk_move_to_perf(model, false, pmk_entry_bits(event), model->always_registers, words);
    return words[PMK_TO_TYPE] == PMK_TYPE_RAW;
}

const struct pmk_entry *pmk_event_by_traits(struct pmk_search *search)
{
    const struct pmk_model *model = search->unit.model;
    /* In libpfm4, a model's old name answers only to its prefix. */
    if (model->traits & PMK_TRAIT_DEPRECATED && pmk_answers_as_pfm4(search->options.dialect) &&
        !search->named.model)
        return NULL;
    /* libpfm4's callers could not use these: they get no scale, and open whatever they are
     * given. */
    if (model->traits & PMK_TRAIT_OTHER_NAMES && pmk_answers_as_pfm4(search->options.dialect))
        return NULL;
    if (model->traits & PMK_TRAIT_RAW_CODES)
        return raw_event(search, model);
    const struct pmk_request *request = &search->request;
    const struct pmk_entry *event = pmk_find_event(model, request->input, search->name);
    struct pmk_input name = {request->input.bytes + search->name.start, search->name.length};
    if (!event && request->syntax && request->rules & PMK_READ_CAMEL_CASE)
        event = pmk_find_camel_case(model, name, 0, model->event_count);
    if (event && request->syntax && is_copied_from_sysfs(model, event))
        return NULL;
    return event && pmk_event_is_denied(search->context, search->unit.first_pmu, model, event)
               ? NULL
               : event;
}

static bool takes(const struct pmk_model *model, const struct pmk_entry *event, const char *name)
{
    return pmk_modifier_named(model, pmk_usage_of(pmk_real_event(model, event))->modifiers,
                              (struct pmk_input){name, strlen(name)}) >= 0;
}

/* The architectural subset may have a modifier, such as any-thread, that newer cores have dropped.
 * It is then refused, unless a prefix names the subset. To learn which modifiers the core has, this
 * looks up the subset's first event in the core's own model. */
int pmk_modifier_beyond_core(const struct pmk_search *search)
{
    if (search->named.model || !pmk_is_core_type(search->context, 0))
        return -1;
    const struct pmk_model *subset = search->request.model;
    const struct pmk_model *core = search->context->candidates[0].unit.model;
    const char *first = pmk_entry_name(pmk_entry(subset, 0));
    struct pmk_input name = {first, strlen(first)};
    const struct pmk_entry *event = pmk_find_event(core, name, pmk_whole_word(name));
    for (int id = 0; event && id < PMK_MAX_MODIFIERS; id++)
        if (search->request.typed >> id & 1 && !takes(core, event, pmk_modifier(subset, id)->name))
            return id;
    return -1;
}

/* Moves to the next uncore unit that takes the string. If the vendor publishes the name for the
 * first unit, then another that merely has an event of the same name is passed over. */
static bool next_uncore(struct pmk_search *search)
{
    uint32_t vendors = search->request.named->flags & PMK_EVENT_VENDOR;
    while (pmk_next_match(search))
        if (search->unit.model->kind == PMK_KIND_UNCORE &&
            !(vendors & ~search->request.named->flags) && pmk_resolve_match(search))
            return true;
    return false;
}

/* Moves to the next type of core that has the string's words, though it may refuse them. It is
 * passed over if it reads more than `most` of them as modifiers: a core that lacks the unit mask E
 * would take L2_LINES_IN.E for an edge, and count something else. */
static bool next_core_type(struct pmk_search *search, int most)
{
    const pmk_context *context = search->context;
    while (pmk_is_core_type(context, search->next) && pmk_next_match(search)) {
        if (pmk_is_core_type(context, search->next - 1) &&
            pmk_bit_count(search->request.typed) <= most) {
            pmk_resolve_match(search);
            return true;
        }
    }
    return false;
}

bool pmk_next_sibling(struct pmk_search *search)
{
    search->box++;
    if (search->box < search->unit.box_count && pmk_usable_box(search))
        return true;
    if (search->named.model || search->unit.model->kind == PMK_KIND_OS)
        return false;
    if (search->unit.model->kind == PMK_KIND_UNCORE)
        return next_uncore(search);
    return pmk_gives_several(search->options.dialect) &&
           next_core_type(search, pmk_bit_count(search->request.typed));
}

void pmk_try_other_cores(struct pmk_search *search)
{
    struct pmk_search other = *search;
    if (!search->named.model && search->unit.model->kind == PMK_KIND_CORE &&
        next_core_type(&other, pmk_bit_count(search->request.typed) - 1))
        *search = other;
}

/* Leaving out a type of core that has the event would give a part of the count as the whole. */
pmk_status pmk_explain_sibling(const struct pmk_search *search, pmk_error *error)
{
    pmk_status status = pmk_explain(&search->request, error);
    if (error) {
        struct pmk_text message = {error->message, sizeof error->message, strlen(error->message)};
        pmk_text_addf(&message, " on %s", pmk_unit_box_name(&search->unit, 0));
    }
    return status;
}
