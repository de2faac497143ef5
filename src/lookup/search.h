/* A string's way through the PMUs that may have it. What every string needs is inline. */
#ifndef PMK_CONTEXT_SEARCH_H
#define PMK_CONTEXT_SEARCH_H

#include "context/context.h"

/* One string, on its way through the PMUs that may have it. */
struct search {
    const pmk_context *context;
    pmk_encode_options options;
    bool find_only; /* the attributes need only exist */
    struct pmk_word prefix, name;
    struct pmk_unit named; /* by the prefix; no model if there is none */
    size_t next;           /* the candidate to try next */
    uint32_t box;          /* and the box of the unit at hand */
    bool seen;             /* some PMU has the event, and `request` says what else is wrong */
    struct pmk_unit unit;
    const struct pmk_candidate *candidate;
    struct pmk_request request;
};

/* search.c */
const struct pmk_entry *pmk_event_in_choosy(struct search *search);
/* A modifier that the subset at hand has taken though the core lacks it, or -1. */
int pmk_modifier_beyond_core(const struct search *search);
/* Moves to the next box or kind of core that has the string. A kind of core may have a problem. */
bool pmk_next_sibling(struct search *search);
/* After the first match has refused the string. */
__attribute__((cold)) pmk_status pmk_try_other_cores(struct search *search, pmk_error *error);
__attribute__((cold)) pmk_status pmk_explain_sibling(const struct search *search, pmk_error *error);

enum { CHOOSY_TRAITS = PMK_TRAIT_DEPRECATED | PMK_TRAIT_RAW_CODES | PMK_TRAIT_CPUID_EVENTS };

PMK_INLINE const struct pmk_entry *event_in(struct search *search, const struct pmk_model *model)
{
    search->request.raw_code = 0;
    if (PMK_RARELY(search->request.input.bytes[pmk_word_end(search->name)] == '='))
        return NULL;
    return PMK_RARELY(model->traits & CHOOSY_TRAITS)
               ? pmk_event_in_choosy(search)
               : pmk_find_event(model, search->request.input, search->name);
}

/* Moves to the first box, from the one at hand on, that can be used. */
PMK_INLINE bool usable_box(struct search *search)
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

PMK_INLINE bool next_unit(struct search *search)
{
    const pmk_context *context = search->context;
    size_t turn = search->next++;
    search->box = 0;
    if (PMK_RARELY(search->named.model)) {
        search->unit = search->named;
        search->candidate = pmk_candidate_of(context, search->named.first_pmu);
        return turn == 0;
    }
    if (PMK_RARELY(turn >= context->candidate_count))
        return false;
    search->candidate = &context->candidates[turn];
    search->unit = search->candidate->unit;
    return true;
}

/* Moves to the next unit that has the event and all its attributes, and to its first usable box.
 * An attribute that one core type lacks may be another's, so the search goes on past it. */
PMK_INLINE bool next_match(struct search *search)
{
    struct pmk_request *request = &search->request;
    while (next_unit(search)) {
        const struct pmk_entry *event = event_in(search, search->unit.model);
        if (!event || (PMK_RARELY(event->flags & PMK_RULE_NEEDS_PREFIX) && !search->named.model) ||
            !usable_box(search))
            continue;
        request->model = search->unit.model;
        request->named = event;
        request->span = pmk_span_of(search->name);
        search->seen = true;
        if (pmk_parse(request) &&
            (!PMK_RARELY(pmk_is_subset(request->model)) || pmk_modifier_beyond_core(search) < 0))
            return true;
    }
    return false;
}

static inline uint32_t default_levels(const pmk_encode_options *options)
{
    return options->levels ? options->levels & ~(uint32_t)PMK_LEVEL_NONE
                           : PMK_LEVEL_USER | PMK_LEVEL_KERNEL;
}

/* The kinds of core are the first candidates. A subset of the core PMU is not one. */
static inline bool is_core_type(const pmk_context *context, size_t candidate)
{
    const struct pmk_model *model =
        candidate < context->candidate_count ? context->candidates[candidate].unit.model : NULL;
    return model && model->kind == PMK_KIND_CORE && !(model->traits & PMK_TRAIT_ARCHITECTURAL);
}

#endif
