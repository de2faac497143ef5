/* Tells the planner which PMU each event counts on, and how the machine has that PMU set up. */
#include "plan/plan.h"
#include "base/sized.h"
#include "context/context.h"
#include "host/facts.h"

/* The second word of the context's `plan_facts` is these and the fixed counters. The first is the
 * general counters, and the third those that Linux withholds. */
enum { FACT_KNOWN = 1 << 16, FACT_NO_SMT = 1 << 17, FACT_WATCHDOG = 1 << 18 };

struct machine {
    uint64_t counters; /* 0 if the CPU does not say */
    uint32_t withheld;
    bool smt, watchdog;
};

/* Reading the machine takes far longer than a plan. Threads that race store the same words. */
static struct machine read_machine(const pmk_context *context)
{
    _Atomic uint32_t *kept = ((pmk_context *)context)->plan_facts;
    uint32_t facts = atomic_load(&kept[1]);
    if (!facts) {
        struct pmk_counter_sets sets;
        uint32_t mark = pmk_exhaustion_mark(&context->host);
        if (!pmk_host_counters(&context->host, &sets))
            sets = (struct pmk_counter_sets){0};
        facts = FACT_KNOWN | (sets.fixed & UINT16_MAX) |
                (pmk_host_smt(&context->host) == 0 ? FACT_NO_SMT : 0) |
                (pmk_host_nmi_watchdog(&context->host) == 1 ? FACT_WATCHDOG : 0);
        uint32_t withheld = pmk_host_withheld_counters(&context->host);
        if (pmk_exhaustion_since(&context->host, mark))
            return (struct machine){0};
        atomic_store(&kept[0], sets.general);
        atomic_store(&kept[2], withheld);
        atomic_store(&kept[1], facts);
    }
    uint64_t fixed = (uint64_t)(facts & UINT16_MAX) << PMK_FIRST_FIXED;
    return (struct machine){atomic_load(&kept[0]) | fixed, atomic_load(&kept[2]),
                            !(facts & FACT_NO_SMT), (facts & FACT_WATCHDOG) != 0};
}

static bool overruled(uint64_t flags, uint64_t on, uint64_t off, bool value)
{
    return flags & (on | off) ? (flags & on) != 0 : value;
}

static void set_up_site(const pmk_context *context, uint64_t flags, struct pmk_site *site)
{
    const struct pmk_candidate *candidate = pmk_candidate_of(context, site->pmu);
    bool on_machine =
        candidate && (candidate->detected || context->host.root) && !(flags & PMK_PLAN_BARE);
    bool core = site->model->kind == PMK_KIND_CORE;
    struct machine machine = {.smt = true};
    if (on_machine && core)
        machine = read_machine(context);
    bool smt = overruled(flags, PMK_PLAN_SMT_ON, PMK_PLAN_SMT_OFF, machine.smt);
    if (machine.counters && smt == machine.smt &&
        !strcmp(pmk_at(site->model, site->model->arch), "x86"))
        site->reported = machine.counters;
    site->withheld = machine.withheld;
    site->watchdog =
        core && overruled(flags, PMK_PLAN_WATCHDOG_ON, PMK_PLAN_WATCHDOG_OFF, machine.watchdog);
    site->state |=
        (smt ? PMK_STATE_SMT : 0) | (on_machine || flags & PMK_PLAN_LINUX ? PMK_STATE_LINUX : 0);
}

/* The core PMU that the kernel hands an event of this type to, or -1. */
static int core_of_type(const pmk_context *context, int64_t type)
{
    int first = -1;
    for (size_t i = 0; i < context->candidate_count; i++) {
        const struct pmk_candidate *candidate = &context->candidates[i];
        int pmu = candidate->unit.first_pmu;
        struct pmk_kernel_box spare;
        if (candidate->unit.model->kind != PMK_KIND_CORE)
            break;
        if (pmk_ask_kernel(context, candidate, pmu, &spare)->type == type)
            return pmu;
        first = first < 0 ? pmu : first;
    }
    return type == PMK_PERF_RAW ? first : -1;
}

/* The same for an uncore box, which perf's spelling may name by its folder in sysfs. */
static int box_of_type(const pmk_context *context, int64_t type)
{
    for (size_t i = 0; i < context->candidate_count; i++) {
        const struct pmk_candidate *candidate = &context->candidates[i];
        const struct pmk_unit *unit = &candidate->unit;
        struct pmk_kernel_box spare;
        for (int box = 0; unit->model->kind == PMK_KIND_UNCORE && box < (int)unit->box_count; box++)
            if (pmk_ask_kernel(context, candidate, unit->first_pmu + box, &spare)->type == type)
                return unit->first_pmu + box;
    }
    return -1;
}

static bool is_software(const pmk_perf *perf)
{
    return perf->type == PMK_PERF_SOFTWARE || perf->type == PMK_PERF_TRACEPOINT ||
           perf->type == PMK_PERF_BREAKPOINT;
}

/* The PMU whose counters an event takes: its own, unless the kernel passes it on. */
static int counting_pmu(const pmk_context *context, const pmk_encoding *event)
{
    const struct pmk_model *model = pmk_unit_of_pmu(context, event->pmu).model;
    int64_t type = event->perf.type;
    if (model && model->kind == PMK_KIND_CORE && model->traits & PMK_TRAIT_ARCHITECTURAL &&
        pmk_candidate_of(context, event->pmu))
        return core_of_type(context, PMK_PERF_RAW);
    if ((model && model->kind != PMK_KIND_OS) || is_software(&event->perf) || type < 0)
        return event->pmu;
    /* On a hybrid CPU, the upper half of a generic event's config names the core type. */
    if (pmk_is_generic(&event->perf))
        type = event->perf.config >> 32 ? (int64_t)(event->perf.config >> 32) : PMK_PERF_RAW;
    int pmu = core_of_type(context, type);
    if (pmu < 0 && type > PMK_PERF_BREAKPOINT)
        pmu = box_of_type(context, type);
    return pmu < 0 ? event->pmu : pmu;
}

static struct pmk_site make_site(const pmk_context *context, uint64_t flags, int pmu, bool software)
{
    struct pmk_unit unit = pmk_unit_of_pmu(context, pmu);
    struct pmk_site site = {.model = unit.model, .name = "", .pmu = pmu, .software = software};
    site.schedule = pmk_schedule_of(unit.model);
    if (unit.model) {
        site.name = pmk_unit_box_name(&unit, 0);
        site.state = pmk_field_put(PMK_STATE_BOX, unit.first_box - unit.model->first_box);
        set_up_site(context, flags, &site);
    }
    return site;
}

static int find_site(const struct pmk_plan_request *request, int pmu, bool software)
{
    int at = request->site_count;
    while (at-- > 0)
        if (request->sites[at].pmu == pmu && request->sites[at].software == software)
            break;
    return at;
}

static pmk_status find_sites(const pmk_context *context, struct pmk_plan_request *request,
                             pmk_error *error)
{
    int *site_of = PMK_TAKE(request->scratch, int, (size_t)request->count);
    request->sites = PMK_TAKE(request->scratch, struct pmk_site, (size_t)request->count);
    if (!site_of || !request->sites)
        return pmk_fail_memory(error);
    int pmu_count = pmk_pmu_count(context);
    for (int i = 0; i < request->count; i++) {
        const pmk_encoding *event = &request->events[i];
        if (event->pmu < 0 || event->pmu >= pmu_count || event->code_count > PMK_MAX_CODES)
            return pmk_fail(error, PMK_ERR_ARGUMENT, "event %d is no encoding of this context",
                            i + 1);
        int pmu = counting_pmu(context, event);
        bool software = is_software(&event->perf);
        site_of[i] = find_site(request, pmu, software);
        if (site_of[i] < 0) {
            site_of[i] = request->site_count++;
            request->sites[site_of[i]] = make_site(context, request->options.flags, pmu, software);
        }
    }
    request->site_of = site_of;
    return PMK_OK;
}

static bool has_both(uint64_t flags, uint64_t pair)
{
    return (flags & pair) == pair;
}

static pmk_status check_request(size_t count, uint64_t flags, pmk_error *error)
{
    if (count == 0)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "there are no events to plan");
    if (count > PMK_MAX_PLAN_EVENTS)
        return pmk_fail(error, PMK_ERR_LIMIT, "a plan takes at most %d events, not %zu",
                        PMK_MAX_PLAN_EVENTS, count);
    if (flags >= (uint64_t)PMK_PLAN_LINUX << 1)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "an unknown flag");
    if (has_both(flags, PMK_PLAN_SMT_ON | PMK_PLAN_SMT_OFF) ||
        has_both(flags, PMK_PLAN_WATCHDOG_ON | PMK_PLAN_WATCHDOG_OFF))
        return pmk_fail(error, PMK_ERR_ARGUMENT, "the flags turn one thing both on and off");
    return PMK_OK;
}

pmk_status pmk_plan_new(const pmk_context *context, const pmk_encoding *events, size_t count,
                        const pmk_plan_options *options, pmk_plan **plan, pmk_error *error)
{
    if (!context || !plan || (!events && count))
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    uint64_t buffer[512];
    struct pmk_scratch scratch = {(unsigned char *)buffer, sizeof buffer, NULL};
    struct pmk_plan_request request = {.events = events, .scratch = &scratch};
    pmk_status status = pmk_sized_read(&request.options, sizeof request.options, options, error);
    if (status || (status = check_request(count, request.options.flags, error)))
        return status;
    request.count = (int)count;
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    status =
        pmk_check_exhaustion(&context->host, mark, find_sites(context, &request, error), error);
    if (!status)
        status = pmk_make_plan(&request, plan, error);
    pmk_scratch_free(&scratch);
    return status;
}
