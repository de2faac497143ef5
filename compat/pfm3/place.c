/* Where libpfm 3's events meet the encoder and the planner. */
#include "pfm3.h"

#include "base/text.h"

static int refusal(const pmk_error *error)
{
    pfm3_trace_refusal(error);
    switch (error->code) {
    case PMK_ERR_NO_MEMORY:
        return PFMLIB_ERR_NOMEM;
    case PMK_ERR_NO_FIT:
        return PFMLIB_ERR_NOASSIGN;
    case PMK_ERR_NEEDS_UMASK:
        return PFMLIB_ERR_UMASK;
    case PMK_ERR_CONFLICT:
    case PMK_ERR_ALREADY_SET:
    case PMK_ERR_UNKNOWN_ATTRIBUTE:
        return PFMLIB_ERR_FEATCOMB;
    default:
        return PFMLIB_ERR_INVAL;
    }
}

/* Encodes the event with `count` of its masks. */
static int encode_masks(const struct pfm3_pmu *pmu, const struct pfm3_event *event,
                        const unsigned *masks, unsigned count, const char *modifiers,
                        const pmk_encode_options *options, pmk_encoding *encoding)
{
    char buffer[PMK_MAX_STRING + 1];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    pmk_text_addf(&text, "%s::%s", (const char *)pmk_at(pmu->model, pmu->model->name), event->name);
    for (unsigned i = 0; i < count; i++) {
        if (event->masks[masks[i]].absent)
            return PFMLIB_ERR_BADHOST;
        pmk_text_addf(&text, ":%s", event->masks[masks[i]].name);
    }
    pmk_text_add(&text, modifiers);
    if (!pmk_text_fits(&text))
        return PFMLIB_ERR_TOOMANY;
    pmk_error error;
    return pmk_encode(pmu->context, buffer, options, encoding, &error) ? refusal(&error)
                                                                       : PFMLIB_SUCCESS;
}

int pfm3_encode(const struct pfm3_pmu *pmu, const pfmlib_event_t *given, unsigned plm,
                const char *modifiers, pmk_encoding *encoding)
{
    const struct pfm3_event *event = &pmu->events[given->event];
    if (event->absent)
        return PFMLIB_ERR_BADHOST;
    /* PFM_PLM0 to PFM_PLM3 are the bits of PMK_LEVEL_KERNEL to PMK_LEVEL_USER. */
    pmk_encode_options options = {.size = sizeof options, .levels = (plm & 0xf) | PMK_LEVEL_NONE};
    /* libpfm 3 ORs masks that the encoder keeps apart, such as ALL and one of its parts. */
    unsigned together = pmu->classic && given->num_masks ? 1 : given->num_masks;
    int status =
        encode_masks(pmu, event, given->unit_masks, together, modifiers, &options, encoding);
    for (unsigned i = together; i < given->num_masks && !status; i++) {
        pmk_encoding more;
        status = encode_masks(pmu, event, given->unit_masks + i, 1, modifiers, &options, &more);
        if (!status) {
            encoding->codes[0] |= more.codes[0];
            encoding->perf.config |= more.perf.config;
        }
    }
    return status;
}

/* The planner numbers the fixed counters from 32. */
enum { GENERAL = (1 << PFM3_FIRST_FIXED) - 1, FIXED_SHIFT = 32 - PFM3_FIRST_FIXED };

uint64_t pfm3_counter_numbers(const struct pmk_model *model, uint64_t counters)
{
    if (model->counters > PFM3_FIRST_FIXED)
        return counters & UINT32_MAX;
    return (counters & GENERAL) | (counters >> FIXED_SHIFT & (uint64_t)GENERAL << PFM3_FIRST_FIXED);
}

uint64_t pfm3_unavailable(const struct pfm3_dispatch *dispatch)
{
    uint64_t numbers = 0;
    for (unsigned n = 0; n < PFM3_REGISTERS; n++)
        numbers |= (uint64_t)pfm_regmask_isset(&dispatch->in->pfp_unavail_pmcs, n) << n;
    return numbers;
}

int pfm3_add_pmc(const struct pfm3_dispatch *dispatch, pfmlib_reg_t pmc)
{
    if (pfm_regmask_isset(&dispatch->in->pfp_unavail_pmcs, pmc.reg_num))
        return PFMLIB_ERR_NOASSIGN;
    dispatch->out->pfp_pmcs[dispatch->out->pfp_pmc_count++] = pmc;
    return PFMLIB_SUCCESS;
}

int pfm3_plan(const struct pfm3_pmu *pmu, const pmk_encoding *encodings, unsigned count,
              uint64_t unavailable, pmk_plan **plan)
{
    uint64_t free = pmu->counters & ~unavailable;
    uint64_t fixed = pmu->model->counters > PFM3_FIRST_FIXED ? 0 : ~(uint64_t)GENERAL;
    int64_t addresses[PFM3_REGISTERS];
    size_t address_count = 0;
    /* Only x86 has a choice of shared registers, and only there does the schedule number them. */
    uint64_t shared = pmu->type->pmcs ? 0 : pmu->pmcs & ~pmu->counters;
    for (uint64_t left = shared & unavailable; left; left &= left - 1)
        addresses[address_count++] = pmu->addresses[pmk_lowest_bit(left)];
    pmk_plan_options options = {
        .size = sizeof options,
        .unavailable = ~((free & ~fixed) | (free & fixed) << FIXED_SHIFT),
        .flags = PMK_PLAN_ONE_PASS | PMK_PLAN_BARE | PMK_PLAN_LOWEST,
        .unavailable_registers = addresses,
        .unavailable_register_count = address_count,
    };
    pmk_error error;
    return pmk_plan_new(pmu->context, encodings, count, &options, plan, &error) ? refusal(&error)
                                                                                : PFMLIB_SUCCESS;
}
