/* Tells the planner which PMU each event counts on, and how the machine has that PMU set up. */
#include "plan/plan.h"
#include "base/sized.h"
#include "context/context.h"
#include "host/facts.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

/* The context keeps what was read of the machine in the three words of `plan_facts`: the general
 * counters, the fixed counters together with these flags, and the counters that Linux withholds. */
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

static void read_setup(const pmk_context *context, uint64_t flags, struct pmk_pmu_setup *setup)
{
    const struct pmk_candidate *candidate = pmk_candidate_of(context, setup->pmu);
    bool on_machine =
        candidate && (candidate->detected || context->host.root) && !(flags & PMK_PLAN_BARE);
    bool core = setup->model->kind == PMK_KIND_CORE;
    struct machine machine = {.smt = true};
    if (on_machine && core)
        machine = read_machine(context);
    bool smt = overruled(flags, PMK_PLAN_SMT_ON, PMK_PLAN_SMT_OFF, machine.smt);
    /* The CPU's own figures do not hold for a model that the user chose in place of its own. */
    if (on_machine && candidate->core_type && smt == machine.smt)
        setup->reported = machine.counters;
    setup->in_sysfs = on_machine;
    setup->withheld = machine.withheld;
    setup->watchdog =
        core && overruled(flags, PMK_PLAN_WATCHDOG_ON, PMK_PLAN_WATCHDOG_OFF, machine.watchdog);
    setup->state |=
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
    return type == PMK_TYPE_RAW ? first : -1;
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

/* The PMU whose counters an event takes: its own, unless the kernel passes it on. */
static int counting_pmu(const pmk_context *context, const pmk_encoding *event)
{
    const struct pmk_model *model = pmk_unit_of_pmu(context, event->pmu).model;
    int64_t type = event->perf.type;
    if (model && model->kind == PMK_KIND_CORE && model->traits & PMK_TRAIT_ARCHITECTURAL &&
        pmk_candidate_of(context, event->pmu))
        return core_of_type(context, PMK_TYPE_RAW);
    if ((model && model->kind != PMK_KIND_OS) || pmk_is_software(&event->perf) || type < 0)
        return event->pmu;
    /* On a hybrid CPU, the upper half of a generic event's config names the core type. */
    if (pmk_is_generic(&event->perf))
        type = event->perf.config >> 32 ? (int64_t)(event->perf.config >> 32) : PMK_TYPE_RAW;
    int pmu = core_of_type(context, type);
    if (pmu < 0 && type > PMK_TYPE_BREAKPOINT)
        pmu = box_of_type(context, type);
    return pmu < 0 ? event->pmu : pmu;
}

static struct pmk_pmu_setup make_setup(const pmk_context *context, uint64_t flags, int pmu,
                                       bool software)
{
    struct pmk_unit unit = pmk_unit_of_pmu(context, pmu);
    struct pmk_pmu_setup setup = {
        .model = unit.model, .name = "", .pmu = pmu, .software = software};
    setup.schedule = pmk_schedule_of(unit.model);
    if (unit.model) {
        setup.name = pmk_unit_box_name(&unit, 0);
        setup.state = pmk_field_put(PMK_STATE_BOX, unit.first_box - unit.model->first_box);
        read_setup(context, flags, &setup);
    }
    return setup;
}

static int find_setup(const struct pmk_plan_request *request, int pmu, bool software)
{
    int at = request->setup_count;
    while (at-- > 0)
        if (request->setups[at].pmu == pmu && request->setups[at].software == software)
            break;
    return at;
}

static pmk_status find_setups(const pmk_context *context, struct pmk_plan_request *request,
                              pmk_error *error)
{
    int *setup_of = PMK_TAKE(request->scratch, int, (size_t)request->count);
    request->setups = PMK_TAKE(request->scratch, struct pmk_pmu_setup, (size_t)request->count);
    if (!setup_of || !request->setups)
        return pmk_fail_memory(error);
    int pmu_count = pmk_pmu_count(context);
    for (int i = 0; i < request->count; i++) {
        const pmk_encoding *event = &request->events[i];
        if (event->pmu < 0 || event->pmu >= pmu_count || event->code_count > PMK_MAX_CODES)
            return pmk_fail(error, PMK_ERR_ARGUMENT, "event %d is no encoding of this context",
                            i + 1);
        int pmu = counting_pmu(context, event);
        bool software = pmk_is_software(&event->perf);
        setup_of[i] = find_setup(request, pmu, software);
        if (setup_of[i] < 0) {
            setup_of[i] = request->setup_count++;
            request->setups[setup_of[i]] =
                make_setup(context, request->options.flags, pmu, software);
        }
    }
    request->setup_of = setup_of;
    return PMK_OK;
}

/* Refuses the event if the file of sysfs that a `needs` rule names shows that Linux would not
 * count it. A missing file says nothing about a number: older kernels do not export every limit. */
static pmk_status check_need(const pmk_context *context, const struct pmk_plan_request *request,
                             int event, const struct pmk_rule *rule, const struct pmk_words *words,
                             pmk_error *error)
{
    const struct pmk_pmu_setup *setup = &request->setups[request->setup_of[event]];
    const char *file = pmk_at(setup->schedule, rule->name);
    struct pmk_kernel_box spare;
    const struct pmk_kernel_box *box =
        pmk_ask_kernel(context, pmk_candidate_of(context, setup->pmu), setup->pmu, &spare);
    if (strstr(file, "..") || pmk_host_pmu_type(&context->host, box->name) < 0)
        return PMK_OK;
    char text[32], reason[256];
    uint64_t most, wanted = pmk_rule_value(setup->schedule, rule, words);
    int failure = pmk_host_read_pmu(&context->host, box->name, file, text, sizeof text);
    if (!rule->transfer_count && failure == ENOENT)
        snprintf(reason, sizeof reason, "Linux does not offer it here, as sysfs has no %s/%.100s",
                 box->name, file);
    else if (!failure && pmk_parse_number(text, strlen(text), 10, &most) && most < wanted)
        snprintf(reason, sizeof reason, "it asks for %" PRIu64 ", but %s/%.100s in sysfs is %s",
                 wanted, box->name, file, text);
    else
        return PMK_OK;
    pmk_status status = pmk_refuse_event(request, event, reason, error);
    if (pmk_host_is_guest(&context->host))
        pmk_hint(error, "this is a virtual machine, and its hypervisor may hide the feature");
    return status;
}

static pmk_status check_needs(const pmk_context *context, const struct pmk_plan_request *request,
                              pmk_error *error)
{
    pmk_status status = PMK_OK;
    for (int event = 0; event < request->count && !status; event++) {
        const struct pmk_pmu_setup *setup = &request->setups[request->setup_of[event]];
        if (!setup->in_sysfs || !pmk_has_rules(setup->schedule, PMK_ON_NEEDS))
            continue;
        struct pmk_words words;
        pmk_read_words(setup, &request->events[event], &words);
        const struct pmk_rule *rule = NULL;
        while (!status && (rule = pmk_next_rule(setup->schedule, PMK_ON_NEEDS, rule, &words)))
            status = check_need(context, request, event, rule, &words, error);
    }
    return status;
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
    status = find_setups(context, &request, error);
    if (!status)
        status = check_needs(context, &request, error);
    status = pmk_check_exhaustion(&context->host, mark, status, error);
    if (!status)
        status = pmk_make_plan(&request, plan, error);
    pmk_scratch_free(&scratch);
    return status;
}
