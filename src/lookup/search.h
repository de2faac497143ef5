/* The search for a name through the PMUs that may have it, in the order of the context's
 * candidates. The steps that every string takes are inline, since they are most of its cost. */
#ifndef PMK_LOOKUP_SEARCH_H
#define PMK_LOOKUP_SEARCH_H

#include "context/context.h"
#include "event/spelled.h"

struct pmk_search {
    const pmk_context *context;
    pmk_encode_options options;
    struct pmk_word name;
    struct pmk_unit named; /* the only one to search, as by a prefix; else it has no model */
    size_t next;           /* the candidate to try next */
    uint32_t box;          /* and the box of the unit at hand */
    bool seen;             /* some PMU has the event, and `request` says what else is wrong */
    struct pmk_unit unit;
    const struct pmk_candidate *candidate;
    struct pmk_request request; /* its `syntax` is NULL if the ordinary grammar alone applies */
};

/* search.c: the steps that few strings take. */

/* Sets `named` from the prefix of the request's input. False if no PMU has that name. */
bool pmk_use_prefix(struct pmk_search *search, struct pmk_word prefix);
/* The event in the unit at hand, heeding its PMK_LOOKUP_TRAITS and the request's rules. */
const struct pmk_entry *pmk_event_by_traits(struct pmk_search *search);
/* A modifier that the subset at hand has taken though the core lacks it, or -1. */
int pmk_modifier_beyond_core(const struct pmk_search *search);
/* Moves to the next box or type of core that has the string. A type of core may have a problem. */
bool pmk_next_sibling(struct pmk_search *search);
/* After the first match has refused the string, moves to a type of core that reads it better. */
__attribute__((cold)) void pmk_try_other_cores(struct pmk_search *search);
__attribute__((cold)) pmk_status pmk_explain_sibling(const struct pmk_search *search,
                                                     pmk_error *error);

/* With these traits, being in a model's index is not what decides whether it has a name. */
enum {
    PMK_LOOKUP_TRAITS = PMK_TRAIT_DEPRECATED | PMK_TRAIT_RAW_CODES | PMK_TRAIT_CPUID_EVENTS |
                        PMK_TRAIT_LISTED_EVENTS | PMK_TRAIT_OTHER_NAMES
};

PMK_INLINE void pmk_start_search(struct pmk_search *search, struct pmk_input input, size_t name)
{
    search->request.input = input;
    search->request.dialect = search->options.dialect;
    search->name = pmk_scan_part(input, name, 0);
    search->named = (struct pmk_unit){0};
    search->unit.box_count = search->box = 0;
    search->next = 0;
    search->seen = false;
}

PMK_INLINE const struct pmk_entry *pmk_event_in_unit(struct pmk_search *search)
{
    const struct pmk_model *model = search->unit.model;
    search->request.raw_code = 0;
    return PMK_RARELY(model->traits & PMK_LOOKUP_TRAITS || model->kind == PMK_KIND_OS ||
                      search->request.syntax)
               ? pmk_event_by_traits(search)
               : pmk_find_event(model, search->request.input, search->name);
}

/* Moves to the first box, from the one at hand on, that can be used. */
PMK_INLINE bool pmk_usable_box(struct pmk_search *search)
{
    const struct pmk_candidate *candidate = search->candidate;
    if (PMK_RARELY(search->named.model) && search->options.flags & PMK_ENCODE_ABSENT &&
        (!candidate || search->unit.box_count == 1))
        return search->box < search->unit.box_count;
    for (; candidate && search->box < search->unit.box_count; search->box++) {
        uint32_t box = (uint32_t)(search->unit.first_pmu - candidate->unit.first_pmu) + search->box;
        if (box < candidate->unit.box_count &&
            (!PMK_RARELY(!candidate->certain || search->context->disabled) ||
             pmk_box_is_present(search->context, candidate, box)))
            return true;
    }
    return false;
}

PMK_INLINE bool pmk_search_next_unit(struct pmk_search *search)
{
    const pmk_context *context = search->context;
    size_t turn = search->next++;
    search->box = 0;
    if (PMK_RARELY(search->named.model)) {
        search->unit = search->named;
        search->candidate = pmk_candidate_of(context, search->named.first_pmu);
        return turn == 0;
    }
    if (PMK_RARELY(turn >= context->searched_count))
        return false;
    search->candidate = &context->candidates[turn];
    search->unit = search->candidate->unit;
    return true;
}

PMK_INLINE bool pmk_parse_match(struct pmk_search *search, const struct pmk_entry *event)
{
    struct pmk_request *request = &search->request;
    request->model = search->unit.model;
    request->named = event;
    request->span = pmk_span_of(search->name);
    return request->syntax ? pmk_parse_spelled(request) : pmk_parse(request);
}

/* Whether an event may match though its bare name is another PMU's, or one in sysfs. */
static inline bool pmk_lifts_prefix(const struct pmk_search *search)
{
    const struct pmk_model *model = search->unit.model;
    /* In an uncore model, such an event belongs to a free-running PMU beside the model's own. */
    bool copies_sysfs = model->kind == PMK_KIND_CORE || model->traits & PMK_TRAIT_OTHER_NAMES;
    return search->named.model || (copies_sysfs && search->request.syntax &&
                                   search->request.rules & PMK_READ_WITHOUT_SYSFS);
}

/* Moves to the next unit that has the event and all its attributes, and to its first usable box.
 * An attribute that one core type lacks may be another's, so the search goes on past it. */
PMK_INLINE bool pmk_next_match(struct pmk_search *search)
{
    while (pmk_search_next_unit(search)) {
        const struct pmk_entry *event = pmk_event_in_unit(search);
        if (!event ||
            (PMK_RARELY(event->flags & PMK_RULE_NEEDS_PREFIX) && !pmk_lifts_prefix(search)) ||
            !pmk_usable_box(search))
            continue;
        search->seen = true;
        if (pmk_parse_match(search, event) && (!PMK_RARELY(pmk_is_subset(search->unit.model)) ||
                                               pmk_modifier_beyond_core(search) < 0))
            return true;
    }
    return false;
}

PMK_INLINE bool pmk_resolve_match(struct pmk_search *search)
{
    struct pmk_request *request = &search->request;
    uint32_t levels = search->options.levels ? search->options.levels & ~(uint32_t)PMK_LEVEL_NONE
                                             : PMK_LEVEL_USER | PMK_LEVEL_KERNEL;
    if (!request->syntax)
        return pmk_resolve(request, levels);
    if (!search->options.levels && request->rules & PMK_READ_PERFS_LEVELS &&
        request->model->kind == PMK_KIND_OS)
        levels |= PMK_LEVEL_HYPERVISOR;
    return pmk_resolve_spelled(request, levels, NULL);
}

/* False if the qualified string is too long. libpfm4's programs look for its name for the CPU. */
PMK_INLINE bool pmk_write_match(struct pmk_search *search, pmk_encoding *encoding)
{
    const struct pmk_model *model = search->unit.model;
    if (search->options.flags & PMK_ENCODE_NO_NAME)
        encoding->name[0] = '\0';
    else if (!pmk_format(&search->request,
                         model->known_as && pmk_answers_as_pfm4(search->options.dialect)
                             ? pmk_at(model, model->known_as)
                             : pmk_unit_box_name(&search->unit, search->box),
                         encoding->name))
        return false;
    struct pmk_kernel_box spare;
    encoding->pmu = search->unit.first_pmu + (int)search->box;
    pmk_fill(&search->request,
             pmk_ask_kernel(search->context, search->candidate, encoding->pmu, &spare)->type,
             encoding);
    return true;
}

/* The types of core are the first candidates. A subset of the core PMU is not one. */
static inline bool pmk_is_core_type(const pmk_context *context, size_t candidate)
{
    const struct pmk_model *model =
        candidate < context->candidate_count ? context->candidates[candidate].unit.model : NULL;
    return model && model->kind == PMK_KIND_CORE && !(model->traits & PMK_TRAIT_ARCHITECTURAL);
}

#endif
