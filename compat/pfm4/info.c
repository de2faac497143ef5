/* Walking PMUs, events and attributes. */
#include "pfm4.h"

#include "api/compat.h"

#include <pmukit/host.h>
#include <string.h>

enum { EVENT_MASK = (1 << PMK_PFM4_EVENT_BITS) - 1 };

/* PAPI runs only if exactly one present PMU, ix86arch aside, is of the core type. */
static bool is_second_core(const pmk_context *context, int pmu, const pmk_pmu_info *info)
{
    return info->kind == PMK_KIND_CORE && pmu != pmk_pmu_present(context, 0) &&
           info->pfm4_id != PFM_PMU_INTEL_X86_ARCH;
}

/* With no core PMU it would not run either, so the raw codes stand for an unknown CPU's. */
static bool stands_for_core(const pmk_context *context, int id)
{
    pmk_pmu_info first = {.size = sizeof first};
    return id == PFM_PMU_PERF_EVENT_RAW &&
           !pmk_pmu_get(context, pmk_pmu_present(context, 0), &first) &&
           first.pfm4_id == PFM_PMU_PERF_EVENT;
}

/* The first event from `number` on that the CPU does not deny, or -1. */
static int shown_event(const pmk_context *context, int pmu, int number)
{
    pmk_event_info info = {.size = sizeof info};
    for (; number <= EVENT_MASK; number++) {
        if (pmk_event_get(context, pmu, number, PMK_DIALECT_PFM4_RAW, &info))
            break;
        if (!(info.flags & PMK_EVENT_REFUSED))
            return number;
    }
    return -1;
}

static void count_shown_events(const pmk_context *context, int pmu, pfm_pmu_info_t *out)
{
    int number = shown_event(context, pmu, 0);
    out->first_event = number < 0 ? -1 : out->first_event + number;
    for (out->nevents = 0; number >= 0; out->nevents++)
        number = shown_event(context, pmu, number + 1);
}

/* The events of `perf` that need a core PMU which this machine lacks. Its tracepoints come last,
 * are slow to describe, and are all shown. They alone have unit masks and no PERF_COUNT name. */
static int count_lacking_events(const pmk_context *context, int pmu)
{
    int lacking = 0;
    pmk_event_info info = {.size = sizeof info};
    for (int number = 0; !pmk_event_get(context, pmu, number, PMK_DIALECT_PFM4_RAW, &info) &&
                         (!info.umask_count || strstr(info.name, "PERF_COUNT"));
         number++)
        lacking += !!(info.flags & PMK_EVENT_REFUSED);
    return lacking;
}

static void describe_pmu(const pmk_context *context, int pmu, int id, pfm_pmu_info_t *out)
{
    if (id == PFM_PMU_PERF_EVENT) /* whoever walks its events expects the tracepoints too */
        pmk_kernel_scan(context, PMK_SCAN_TRACEPOINTS, NULL);
    pmk_pmu_info info = pmk_pfm4_info(context, pmu);
    bool present = info.flags & PMK_PMU_PRESENT && !(info.flags & PMK_PMU_DEPRECATED) &&
                   pmk_pfm4_is_shown_at(pmu, id);
    bool only = pmk_pmu_present(context, 0) == pmu && pmk_pmu_present(context, 1) < 0;
    *out = (pfm_pmu_info_t){
        .name = info.known_as ? info.known_as : info.name,
        .desc = info.title,
        .size = sizeof *out,
        .pmu = (pfm_pmu_t)id,
        .type = (pfm_pmu_type_t)(PFM_PMU_TYPE_CORE + info.kind),
        .nevents = info.event_count,
        .first_event = info.event_count ? id << PMK_PFM4_EVENT_BITS : -1,
        .max_encoding = info.max_codes,
        .num_cntrs = info.counters,
        .num_fixed_cntrs = info.fixed_counters,
        .is_present = present || (only && pmk_pfm4_is_shown_at(pmu, id)),
        .is_dfl =
            (info.flags & (PMK_PMU_ARCHITECTURAL | PMK_PMU_DEPRECATED)) == PMK_PMU_ARCHITECTURAL,
    };
    if (present && info.flags & (PMK_PMU_ARCHITECTURAL | PMK_PMU_GENERIC))
        count_shown_events(context, pmu, out);
    if (id == PFM_PMU_PERF_EVENT)
        out->nevents -= count_lacking_events(context, pmu);
    if (present && stands_for_core(context, id))
        out->type = PFM_PMU_TYPE_CORE;
    if (present && is_second_core(context, pmu, &info)) {
        out->type = PFM_PMU_TYPE_OS_GENERIC;
        if (!out->is_dfl && !strstr(info.title, "E-Core"))
            out->desc = "A further core type of this CPU (E-Core)";
    }
}

pfm_err_t pfm_get_pmu_info(pfm_pmu_t id, pfm_pmu_info_t *info)
{
    const struct pmk_pfm4 *state = pmk_pfm4_get();
    if (!state)
        return PFM_ERR_NOINIT;
    if ((unsigned)id >= PFM_PMU_MAX || !info || !pmk_pfm4_size_fits(info, info->size, sizeof *info))
        return PFM_ERR_INVAL;
    uint32_t mark = pmk_failure_mark(state->context);
    int pmu = pmk_pfm4_pmu(state->context, (int)id);
    if (pmu >= 0)
        describe_pmu(state->context, pmu, (int)id, info);
    return pmk_pfm4_failure_since(state->context, mark, pmu < 0 ? PFM_ERR_NOTSUPP : PFM_SUCCESS);
}

/* The build has checked the tables already. */
pfm_err_t pfm_pmu_validate(pfm_pmu_t id, FILE *report)
{
    const struct pmk_pfm4 *state = pmk_pfm4_get();
    if (!state || !report || (unsigned)id >= PFM_PMU_MAX)
        return PFM_ERR_INVAL;
    return pmk_pfm4_pmu(state->context, (int)id) < 0 ? PFM_ERR_INVAL : PFM_SUCCESS;
}

struct event {
    const pmk_context *context;
    int pmu, number;
    pmk_event_info info;
    int perf, cycles, perf_modifiers; /* whose modifiers an event of sysfs takes after its own */
};

/* PAPI refuses a modifier that is not listed, and needs `cpu` or the levels to open these. */
static void add_perf_modifiers(struct event *event, pfm_os_t os)
{
    pmk_event_info like = {.size = sizeof like};
    if (!pmk_event_find(event->context, "perf::CYCLES", &event->perf, &event->cycles, NULL) &&
        !pmk_event_get(event->context, event->perf, event->cycles, pmk_pfm4_dialect(os), &like))
        event->perf_modifiers = like.modifier_count;
}

static pfm_err_t find_index(int idx, pfm_os_t os, struct event *event)
{
    const struct pmk_pfm4 *state = pmk_pfm4_get();
    if (!state)
        return PFM_ERR_NOINIT;
    int id = idx >> PMK_PFM4_EVENT_BITS;
    if (idx < 0 || id >= PFM_PMU_MAX || (unsigned)os >= PFM_OS_MAX)
        return PFM_ERR_INVAL;
    *event = (struct event){
        .context = state->context,
        .pmu = pmk_pfm4_pmu(state->context, id),
        .number = idx & EVENT_MASK,
        .info.size = sizeof event->info,
    };
    if (pmk_pfm4_is_from_sysfs(id))
        add_perf_modifiers(event, os);
    pmk_status status = pmk_event_get(event->context, event->pmu, event->number,
                                      pmk_pfm4_dialect(os), &event->info);
    return status ? pmk_pfm4_error(status, "") : PFM_SUCCESS;
}

int pfm_get_event_next(int idx)
{
    struct event event;
    if (find_index(idx, PFM_OS_NONE, &event))
        return -1;
    int next = shown_event(event.context, event.pmu, event.number + 1);
    return next < 0 ? -1 : idx - event.number + next;
}

int pfm_find_event(const char *text)
{
    const struct pmk_pfm4 *state = pmk_pfm4_get();
    if (!state)
        return PFM_ERR_NOINIT;
    if (!text)
        return PFM_ERR_INVAL;
    int pmu, event;
    pmk_status status = pmk_event_find(state->context, text, &pmu, &event, NULL);
    if (status)
        return pmk_pfm4_error(status, text);
    pmk_pmu_info info = {.size = sizeof info};
    if ((status = pmk_pmu_get(state->context, pmu, &info)))
        return pmk_pfm4_error(status, "");
    if (!(info.flags & PMK_PMU_PRESENT) && !(state->encode_flags & PMK_ENCODE_ABSENT))
        return PFM_ERR_NOTFOUND;
    return pmk_pfm4_index(state->context, pmu, event);
}

static unsigned speculation(uint32_t flags)
{
    if (flags & PMK_EVENT_SPECULATIVE)
        return PFM_EVENT_INFO_SPEC_TRUE;
    return flags & PMK_EVENT_NOT_SPECULATIVE ? PFM_EVENT_INFO_SPEC_FALSE : PFM_EVENT_INFO_SPEC_NA;
}

pfm_err_t pfm_get_event_info(int idx, pfm_os_t os, pfm_event_info_t *info)
{
    struct event event;
    pfm_err_t result = find_index(idx, os, &event);
    if (result)
        return result;
    if (!info || !pmk_pfm4_size_fits(info, info->size, sizeof *info))
        return PFM_ERR_INVAL;
    *info = (pfm_event_info_t){
        .name = event.info.name,
        .desc = event.info.description,
        .equiv = event.info.alias_of,
        .size = sizeof *info,
        .code = event.info.code,
        .pmu = (pfm_pmu_t)(idx >> PMK_PFM4_EVENT_BITS),
        .dtype = PFM_DTYPE_UINT64,
        .idx = idx,
        .nattrs = event.info.umask_count + event.info.modifier_count + event.perf_modifiers,
        .is_precise = !!(event.info.flags & PMK_EVENT_PRECISE),
        .is_speculative = speculation(event.info.flags),
        .support_hw_smpl = !!(event.info.flags & PMK_EVENT_HW_SAMPLING),
    };
    return PFM_SUCCESS;
}

static pfm_err_t describe_umask(const struct event *event, int number, pfm_event_attr_info_t *out)
{
    pmk_umask_info info = {.size = sizeof info};
    if (pmk_umask_get(event->context, event->pmu, event->number, number, &info))
        return PFM_ERR_INVAL;
    *out = (pfm_event_attr_info_t){
        .name = info.name,
        .desc = info.description,
        .equiv = info.alias_of,
        .size = sizeof *out,
        .code = info.code,
        .type = PFM_ATTR_UMASK,
        .idx = number,
        .ctrl = PFM_ATTR_CTRL_PMU,
        .is_dfl = !!(info.flags & PMK_EVENT_DEFAULT),
        .is_precise = !!(info.flags & PMK_EVENT_PRECISE),
        .is_speculative = speculation(info.flags),
        .support_hw_smpl = !!(info.flags & PMK_EVENT_HW_SAMPLING),
        .support_no_mods = !!(info.flags & PMK_EVENT_NO_MODIFIERS),
    };
    return PFM_SUCCESS;
}

static pfm_err_t describe_modifier(const struct event *event, int number, pfm_os_t os,
                                   pfm_event_attr_info_t *out)
{
    pmk_modifier_info info = {.size = sizeof info};
    int modifier = number - event->info.umask_count,
        further = modifier - event->info.modifier_count;
    pmk_dialect dialect = pmk_pfm4_dialect(os);
    if (further >= 0 && further < event->perf_modifiers
            ? pmk_modifier_get(event->context, event->perf, event->cycles, dialect, further, &info)
            : pmk_modifier_get(event->context, event->pmu, event->number, dialect, modifier, &info))
        return PFM_ERR_INVAL;
    *out = (pfm_event_attr_info_t){
        .name = info.name,
        .desc = info.description,
        .size = sizeof *out,
        .code = (uint64_t)info.id,
        .type = info.flags & PMK_MODIFIER_BOOLEAN ? PFM_ATTR_MOD_BOOL : PFM_ATTR_MOD_INTEGER,
        .idx = number,
        .ctrl = info.flags & PMK_MODIFIER_PERF ? PFM_ATTR_CTRL_PERF_EVENT : PFM_ATTR_CTRL_PMU,
    };
    return PFM_SUCCESS;
}

pfm_err_t pfm_get_event_attr_info(int idx, int attribute, pfm_os_t os, pfm_event_attr_info_t *info)
{
    struct event event;
    pfm_err_t result = find_index(idx, os, &event);
    if (result)
        return result;
    if (!info || !pmk_pfm4_size_fits(info, info->size, sizeof *info))
        return PFM_ERR_INVAL;
    return attribute < event.info.umask_count ? describe_umask(&event, attribute, info)
                                              : describe_modifier(&event, attribute, os, info);
}
