/* From descriptors to names, codes, counters and descriptions. */
#include "pfm3.h"

#include "base/text.h"

#include <limits.h>
#include <stdlib.h>

static void add_upper(struct pmk_text *text, const char *name)
{
    for (; *name; name++)
        pmk_text_add_bytes(text, &(char){pmk_upper(*name)}, 1);
}

static int duplicate(const char *source, char **copy)
{
    *copy = strdup(source);
    return *copy ? PFMLIB_SUCCESS : PFMLIB_ERR_NOMEM;
}

pfm_err_t pfm_get_max_event_name_len(size_t *longest)
{
    const struct pfm3_event *event;
    int status = pfm3_event_at(0, longest, &event);
    if (status)
        return status;
    for (*longest = 0; event < pfm3_current->events + pfm3_current->event_count; event++) {
        size_t length = strlen(event->name);
        for (unsigned i = 0; i < event->mask_count; i++)
            length += 1 + strlen(event->masks[i].name);
        *longest = length > *longest ? length : *longest;
    }
    return PFMLIB_SUCCESS;
}

pfm_err_t pfm_get_event_name(unsigned int descriptor, char *name, size_t maxlen)
{
    const struct pfm3_event *event;
    int status = pfm3_event_at(descriptor, maxlen ? name : NULL, &event);
    if (status || event->absent)
        return status ? status : PFMLIB_ERR_BADHOST;
    struct pmk_text text = pmk_text_start(name, maxlen);
    add_upper(&text, event->name);
    return pmk_text_fits(&text) ? PFMLIB_SUCCESS : PFMLIB_ERR_INVAL;
}

pfm_err_t pfm_get_full_event_name(pfmlib_event_t *given, char *name, size_t maxlen)
{
    if (!name || !maxlen)
        return pfm3_current ? PFMLIB_ERR_INVAL : PFMLIB_ERR_NOINIT;
    int status = pfm3_check_event(given);
    if (status)
        return status;
    const struct pfm3_event *event = &pfm3_current->events[given->event];
    struct pmk_text text = pmk_text_start(name, maxlen);
    bool absent = event->absent;
    add_upper(&text, event->name);
    for (unsigned i = 0; i < given->num_masks; i++) {
        const struct pfm3_mask *mask = &event->masks[given->unit_masks[i]];
        absent |= mask->absent;
        pmk_text_add(&text, ":");
        add_upper(&text, mask->name);
    }
    if (absent)
        return PFMLIB_ERR_BADHOST;
    return pmk_text_fits(&text) ? PFMLIB_SUCCESS : PFMLIB_ERR_FULL;
}

pfm_err_t pfm_get_event_code(unsigned int descriptor, int *code)
{
    return pfm_get_event_code_counter(descriptor, UINT_MAX, code);
}

pfm_err_t pfm_get_event_code_counter(unsigned int descriptor, unsigned int counter, int *code)
{
    const struct pfm3_event *event;
    int status = pfm3_event_at(descriptor, code, &event);
    if (status)
        return status;
    if (counter != UINT_MAX &&
        (counter >= PFM3_REGISTERS || !(pfm3_current->counters >> counter & 1)))
        return PFMLIB_ERR_INVAL;
    *code = event->code;
    return PFMLIB_SUCCESS;
}

/* The counters on which the planner would put this event alone, of those not yet in `known`. */
static uint64_t try_counters(const struct pfm3_pmu *pmu, const pfmlib_event_t *event,
                             uint64_t known)
{
    pmk_encoding encoding;
    if (pfm3_encode(pmu, event, PFM_PLM3, "", &encoding))
        return 0;
    /* An event set binds a counter only in company, so libpfm 3 leaves sets out. */
    if (pmu->type->pmcs)
        return encoding.counters ? encoding.counters : pmu->counters;
    uint64_t found = 0;
    for (uint64_t left = pmu->counters & ~known; left; left &= left - 1) {
        pmk_plan *plan;
        pmk_placement placement = {.size = sizeof placement};
        /* The lowest counter wins, and an event may need the next one too. */
        if (pfm3_plan(pmu, &encoding, 1, (left & -left) - 1, &plan))
            break;
        for (int i = 0; !pmk_placement_get(plan, i, &placement); i++)
            if (placement.event == 0 && placement.counter >= 0)
                found |=
                    pfm3_counter_numbers(pfm3_current->model, (uint64_t)1 << placement.counter);
        pmk_plan_free(plan);
    }
    return found;
}

pfm_err_t pfm_get_event_counters(unsigned int descriptor, pfmlib_regmask_t *counters)
{
    const struct pfm3_event *event;
    int status = pfm3_event_at(descriptor, counters, &event);
    if (status)
        return status;
    pfmlib_event_t trial = {.event = descriptor};
    uint64_t found = event->absent ? pfm3_current->counters : try_counters(pfm3_current, &trial, 0);
    for (trial.num_masks = 1; trial.unit_masks[0] < event->mask_count; trial.unit_masks[0]++)
        found |= try_counters(pfm3_current, &trial, found);
    pfm3_fill_regmask(counters, found);
    return PFMLIB_SUCCESS;
}

pfm_err_t pfm_get_event_description(unsigned int descriptor, char **description)
{
    const struct pfm3_event *event;
    int status = pfm3_event_at(descriptor, description, &event);
    return status ? status : duplicate(event->description, description);
}

pfm_err_t pfm_get_num_event_masks(unsigned int descriptor, unsigned int *count)
{
    const struct pfm3_event *event;
    int status = pfm3_event_at(descriptor, count, &event);
    if (!status)
        *count = event->mask_count;
    return status;
}

/* Gives NOTSUPP for an event that has no masks. */
static int mask_at(unsigned descriptor, unsigned index, const void *result,
                   const struct pfm3_mask **mask)
{
    const struct pfm3_event *event;
    int status = pfm3_event_at(descriptor, result, &event);
    if (status)
        return status;
    if (index >= event->mask_count)
        return event->mask_count ? PFMLIB_ERR_INVAL : PFMLIB_ERR_NOTSUPP;
    *mask = &event->masks[index];
    return PFMLIB_SUCCESS;
}

pfm_err_t pfm_get_event_mask_name(unsigned int descriptor, unsigned int index, char *name,
                                  size_t maxlen)
{
    const struct pfm3_mask *mask;
    int status = mask_at(descriptor, index, maxlen ? name : NULL, &mask);
    if (status || mask->absent)
        return status ? status : PFMLIB_ERR_BADHOST;
    /* libpfm 3 wants one byte more than it writes. */
    if (maxlen < strlen(mask->name) + 2)
        return PFMLIB_ERR_FULL;
    struct pmk_text text = pmk_text_start(name, maxlen);
    add_upper(&text, mask->name);
    return PFMLIB_SUCCESS;
}

static bool has_any_masks(const struct pfm3_pmu *pmu)
{
    return pmu->model->entry_count > pmu->model->event_count;
}

pfm_err_t pfm_get_event_mask_code(unsigned int descriptor, unsigned int index, unsigned int *code)
{
    const struct pfm3_mask *mask;
    int status = mask_at(descriptor, index, code, &mask);
    if (status == PFMLIB_ERR_NOTSUPP && has_any_masks(pfm3_current))
        return PFMLIB_ERR_INVAL;
    if (status && status != PFMLIB_ERR_NOTSUPP)
        return status;
    *code = status ? 0 : mask->code;
    return PFMLIB_SUCCESS;
}

pfm_err_t pfm_get_event_mask_description(unsigned int descriptor, unsigned int index,
                                         char **description)
{
    const struct pfm3_mask *mask;
    int status = mask_at(descriptor, index, description, &mask);
    if (status)
        return status == PFMLIB_ERR_NOTSUPP ? PFMLIB_ERR_INVAL : status;
    return duplicate(mask->description, description);
}
