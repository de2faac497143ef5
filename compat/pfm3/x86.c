/* Dispatch on x86: the P6 family, K8, and the CPUs that have pmukit's own events. */
#include "pfm3.h"

#include "base/text.h"

enum { RDPMC_FIXED = 1 << 30, K8_MAX_CNT_MASK = 3, MAX_CNT_MASK = 0xff };

/* The number of the PMC at this address, or -1. */
static int pmc_at(const struct pfm3_pmu *pmu, int64_t address)
{
    for (uint64_t left = pmu->pmcs; left; left &= left - 1)
        if (pmu->addresses[pmk_lowest_bit(left)] == address)
            return pmk_lowest_bit(left);
    return -1;
}

static void add_number(struct pfm3_pmu *pmu, int number, int64_t address)
{
    pmu->pmcs |= (uint64_t)1 << number;
    pmu->addresses[number] = address;
}

/* A counter's PMC is the first register that the schedule gives every event on it. The fixed
 * counters all have the same one. Other registers are numbered in the schedule's order. */
void pfm3_number_x86_registers(struct pfm3_pmu *pmu)
{
    struct pmk_register_row row;
    pmu->pmds = pmu->counters;
    for (int n = 0; pmk_register_row(pmu->model, n, &row); n++) {
        for (uint64_t left = row.by_all ? row.counters : 0; left; left &= left - 1) {
            uint64_t number =
                pfm3_counter_numbers(pmu->model, left & -left) & pmu->counters & ~pmu->pmcs;
            int distance = pmk_lowest_bit(left) - pmk_lowest_bit(row.counters);
            if (number)
                add_number(pmu, pmk_lowest_bit(number), row.address + (int64_t)distance * row.step);
        }
    }
    int general = pmu->model->counters;
    int next = general > PFM3_FIRST_FIXED ? general : PFM3_FIRST_SHARED;
    for (int n = 0; next < PFM3_REGISTERS && pmk_register_row(pmu->model, n, &row); n++)
        if (pfm3_counter_numbers(pmu->model, row.counters) & pmu->counters &&
            pmc_at(pmu, row.address) < 0)
            add_number(pmu, next++, row.address);
}

static pfmlib_reg_t make_pmc(int number, const pmk_register_info *info)
{
    return (pfmlib_reg_t){.reg_value = info->value,
                          .reg_addr = (uint64_t)info->address,
                          .reg_num = (unsigned)number,
                          .reg_alt_addr = (unsigned long)info->address};
}

/* Writes the PMC and the PMD of a placement's counter: in its event's place, or else last. */
static int write_counter(const struct pfm3_dispatch *dispatch, const pmk_plan *plan, int index,
                         const pmk_placement *placement)
{
    pfmlib_output_param_t *out = dispatch->out;
    if (placement->counter < 0)
        return PFMLIB_ERR_NOTSUPP;
    int number = pmk_lowest_bit(
        pfm3_counter_numbers(dispatch->pmu->model, (uint64_t)1 << placement->counter));
    pmk_register_info info = {.size = sizeof info, .address = PMK_ADDRESS_UNKNOWN};
    for (int n = 0; info.address != dispatch->pmu->addresses[number]; n++)
        if (pmk_register_get(plan, index, n, &info))
            return PFMLIB_ERR_NOTSUPP;
    if (info.address == PMK_ADDRESS_UNKNOWN)
        return PFMLIB_ERR_NOTSUPP;
    unsigned at = (unsigned)placement->event;
    if (placement->event < 0) {
        at = out->pfp_pmc_count++;
        out->pfp_pmd_count++;
    }
    out->pfp_pmcs[at] = make_pmc(number, &info);
    out->pfp_pmds[at] = (pfmlib_reg_t){
        .reg_addr = (uint64_t)placement->counter_address,
        .reg_num = (unsigned)number,
        .reg_alt_addr = placement->counter == number
                            ? (unsigned long)number
                            : RDPMC_FIXED | (unsigned long)(number - PFM3_FIRST_FIXED),
    };
    return PFMLIB_SUCCESS;
}

static bool is_listed(const pfmlib_output_param_t *out, int64_t address)
{
    for (unsigned i = 0; i < out->pfp_pmc_count; i++)
        if (out->pfp_pmcs[i].reg_addr == (uint64_t)address)
            return true;
    return false;
}

static int add_other_registers(const struct pfm3_dispatch *dispatch, const pmk_plan *plan,
                               int index)
{
    pmk_register_info info = {.size = sizeof info};
    int status = PFMLIB_SUCCESS;
    for (int n = 0; !status && !pmk_register_get(plan, index, n, &info); n++) {
        int number = pmc_at(dispatch->pmu, info.address);
        if (number < 0 || info.address == PMK_ADDRESS_UNKNOWN)
            return PFMLIB_ERR_NOTSUPP;
        if (!is_listed(dispatch->out, info.address))
            status = pfm3_add_pmc(dispatch, make_pmc(number, &info));
    }
    return status;
}

static int place(const struct pfm3_dispatch *dispatch)
{
    pmk_plan *plan;
    int status = pfm3_plan(dispatch->pmu, dispatch->encodings, dispatch->count,
                           pfm3_unavailable(dispatch), &plan);
    if (status)
        return status;
    dispatch->out->pfp_pmc_count = dispatch->out->pfp_pmd_count = dispatch->count;
    pmk_placement placement = {.size = sizeof placement};
    int count = 0;
    for (; !status && !pmk_placement_get(plan, count, &placement); count++)
        status = write_counter(dispatch, plan, count, &placement);
    for (int i = 0; !status && i < count; i++)
        status = add_other_registers(dispatch, plan, i);
    pmk_plan_free(plan);
    return status;
}

/* x86 counters cannot tell rings 1 and 2 from ring 3. */
static bool is_bad_plm(unsigned plm)
{
    return plm & (PFM_PLM1 | PFM_PLM2);
}

static bool has_too_many_masks(const struct pfm3_dispatch *dispatch, unsigned i)
{
    const pfmlib_event_t *event = &dispatch->in->pfp_events[i];
    return dispatch->pmu->classic && event->num_masks > 1 &&
           !dispatch->pmu->events[event->event].combines;
}

/* P6's flags are the first two of AMD64's. */
static int encode(const struct pfm3_dispatch *dispatch, unsigned i, pfmlib_amd64_counter_t counter)
{
    const pfmlib_event_t *event = &dispatch->in->pfp_events[i];
    char buffer[32];
    struct pmk_text modifiers = pmk_text_start(buffer, sizeof buffer);
    if (counter.cnt_mask)
        pmk_text_addf(&modifiers, ":c=%u", (unsigned)counter.cnt_mask);
    /* With no value, these could be taken for the unit masks I and E. */
    pmk_text_add(&modifiers, counter.flags & PFM_AMD64_SEL_INV ? ":i=1" : "");
    pmk_text_add(&modifiers, counter.flags & PFM_AMD64_SEL_EDGE ? ":e=1" : "");
    const struct pmk_model *model = dispatch->pmu->model;
    bool guest = counter.flags & PFM_AMD64_SEL_GUEST, host = counter.flags & PFM_AMD64_SEL_HOST;
    if ((guest && !pfm3_field(model, "guest")) || (host && !pfm3_field(model, "host")))
        return PFMLIB_ERR_BADHOST;
    pmk_encoding *encoding = &dispatch->encodings[i];
    int status =
        pfm3_encode(dispatch->pmu, event, pfm3_plm(dispatch, event->plm), buffer, encoding);
    if (!status)
        encoding->codes[0] |= pfm3_put(model, "guest", guest) | pfm3_put(model, "host", host);
    return status;
}

int pfm3_dispatch_p6(struct pfm3_dispatch *dispatch)
{
    const pfmlib_i386_p6_input_param_t *in = dispatch->model_in;
    const struct pfm3_pmu *pmu = dispatch->pmu;
    int status = is_bad_plm(dispatch->in->pfp_dfl_plm) ? PFMLIB_ERR_INVAL : PFMLIB_SUCCESS;
    for (unsigned i = 0; i < dispatch->count && !status; i++) {
        pfmlib_amd64_counter_t counter = {0};
        if (in)
            counter = (pfmlib_amd64_counter_t){in->pfp_i386_p6_counters[i].cnt_mask & MAX_CNT_MASK,
                                               in->pfp_i386_p6_counters[i].flags};
        if (is_bad_plm(dispatch->in->pfp_events[i].plm) ||
            counter.flags > (PFM_I386_P6_SEL_INV | PFM_I386_P6_SEL_EDGE))
            return PFMLIB_ERR_INVAL;
        status =
            has_too_many_masks(dispatch, i) ? PFMLIB_ERR_FEATCOMB : encode(dispatch, i, counter);
    }
    if (status || dispatch->count)
        return status ? status : place(dispatch);
    /* PMC0 has the enable bit of both counters, and libpfm 3 sets it even for no events. */
    pmk_register_info enable = {.address = pmu->addresses[0],
                                .value = pfm3_put(pmu->model, "en", 1)};
    return pfm3_unavailable(dispatch) & 1 ? PFMLIB_SUCCESS
                                          : pfm3_add_pmc(dispatch, make_pmc(0, &enable));
}

static pfmlib_amd64_counter_t parameters_of(const struct pfm3_dispatch *dispatch, unsigned i)
{
    const pfmlib_amd64_input_param_t *in = dispatch->model_in;
    return in && i < PMU_AMD64_MAX_COUNTERS ? in->pfp_amd64_counters[i]
                                            : (pfmlib_amd64_counter_t){0};
}

static int check_x86_64_event(const struct pfm3_dispatch *dispatch, unsigned i)
{
    const struct pfm3_pmu *pmu = dispatch->pmu;
    const pfmlib_event_t *event = &dispatch->in->pfp_events[i];
    pfmlib_amd64_counter_t counter = parameters_of(dispatch, i);
    if (is_bad_plm(event->plm))
        return PFMLIB_ERR_INVAL;
    if (has_too_many_masks(dispatch, i))
        return PFMLIB_ERR_FEATCOMB;
    if (pmu->events[event->event].absent)
        return PFMLIB_ERR_BADHOST;
    if (counter.flags >= PFM_AMD64_SEL_HOST << 1 ||
        counter.cnt_mask > (pmu->classic ? K8_MAX_CNT_MASK : MAX_CNT_MASK))
        return PFMLIB_ERR_INVAL;
    /* Running out of counters is reported before a later event's faults. */
    int available = pmk_bit_count(pmu->counters & ~pfm3_unavailable(dispatch));
    return (int)i < available ? PFMLIB_SUCCESS : PFMLIB_ERR_NOASSIGN;
}

int pfm3_dispatch_x86_64(struct pfm3_dispatch *dispatch)
{
    const pfmlib_amd64_input_param_t *in = dispatch->model_in;
    bool ibs = in && in->flags & (PFMLIB_AMD64_USE_IBSFETCH | PFMLIB_AMD64_USE_IBSOP);
    if ((!dispatch->count && !ibs) || is_bad_plm(dispatch->in->pfp_dfl_plm))
        return PFMLIB_ERR_INVAL;
    int status = PFMLIB_SUCCESS;
    for (unsigned i = 0; i < dispatch->count && !status; i++)
        status = check_x86_64_event(dispatch, i);
    for (unsigned i = 0; i < dispatch->count && !status; i++)
        status = encode(dispatch, i, parameters_of(dispatch, i));
    if (status || !ibs)
        return status ? status : place(dispatch);
    if (!dispatch->model_out)
        return PFMLIB_ERR_INVAL;
    return dispatch->pmu->classic ? PFMLIB_ERR_BADHOST : PFMLIB_ERR_NOTSUPP;
}

/* libpfm 3 has structs of parameters for these types that we lack, and to read one as another would
 * set the wrong bits. */
int pfm3_dispatch_events_alone(struct pfm3_dispatch *dispatch)
{
    return dispatch->model_in ? PFMLIB_ERR_NOTSUPP : pfm3_dispatch_x86_64(dispatch);
}
