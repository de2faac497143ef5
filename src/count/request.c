/* From the caller's strings to encodings that this machine may count. */
#ifdef __linux__
#include "base/error.h"
#include "count/grow.h"
#include "count/opening.h"
#include "host/sysfs.h"

enum { DEFAULT_FREQUENCY = 1000 };

pmk_status pmk_give_up_event(struct pmk_opening *opening, int event)
{
    pmk_status status = opening->error->code;
    bool event_is_at_fault = status == PMK_ERR_UNSUPPORTED || status == PMK_ERR_PERMISSION;
    bool dispensable =
        opening->options.flags & PMK_COUNT_PARTIAL || opening->pending[event].kernel_only;
    if (!event_is_at_fault || !dispensable) {
        opening->at_fault = event;
        return status;
    }
    struct pmk_counted *counted = &opening->counters->events[event];
    counted->error = malloc(sizeof *counted->error);
    if (!counted->error)
        return pmk_fail_memory(opening->error);
    *counted->error = *opening->error;
    counted->blank.state =
        status == PMK_ERR_PERMISSION ? PMK_VALUE_NOT_PERMITTED : PMK_VALUE_NOT_SUPPORTED;
    counted->blank.flags = 0;
    return PMK_OK;
}

bool pmk_drop_core_type(struct pmk_opening *opening, int event, size_t encoding)
{
    struct pmk_pending_event *pending = &opening->pending[event];
    pmk_pmu_info pmu = {.size = sizeof pmu, .kind = PMK_KIND_OS};
    pmk_pmu_get(opening->context, opening->encodings[encoding].pmu, &pmu);
    /* A sum that lacks a box or a tracepoint would be false, and no mark could say so. */
    bool is_core_type =
        pmu.kind == PMK_KIND_CORE || pmk_is_generic(&opening->encodings[encoding].perf);
    if (!is_core_type || pending->dropped_count + 1 >= pending->encoding_count)
        return false;
    pending->dropped_count++;
    opening->dropped[encoding] = true;
    return true;
}

/* Encodes into the room after the last encoding. */
static pmk_status encode(struct pmk_opening *opening, const char *text, size_t *count)
{
    pmk_encode_options options = {.size = sizeof options, .levels = opening->options.levels};
    pmk_status status;
    size_t room;
    *count = 1;
    do {
        if (opening->encoding_count + *count > PMK_MAX_PLAN_EVENTS)
            return pmk_fail(opening->error, PMK_ERR_LIMIT,
                            "with every core type and box, these are more than %d events",
                            PMK_MAX_PLAN_EVENTS);
        pmk_encoding *encodings = pmk_grow(opening->encodings, &opening->encoding_capacity,
                                           opening->encoding_count + *count, sizeof *encodings);
        if (!encodings)
            return pmk_fail_memory(opening->error);
        opening->encodings = encodings;
        room = opening->encoding_capacity - opening->encoding_count;
        status = pmk_encode_all(opening->context, text, &options,
                                encodings + opening->encoding_count, room, count, opening->error);
    } while (status == PMK_ERR_TOO_SMALL && *count > room);
    return status;
}

/* The kernel takes any code, and another model's would count something else. */
static pmk_status check_real(struct pmk_opening *opening, const pmk_encoding *encoding,
                             const char *text)
{
    pmk_pmu_info pmu = {.size = sizeof pmu};
    if (pmk_pmu_get(opening->context, encoding->pmu, &pmu) == PMK_OK && pmu.flags & PMK_PMU_REAL)
        return PMK_OK;
    pmk_status status =
        pmk_fail(opening->error, PMK_ERR_OTHER_MODEL,
                 "cannot count %.200s: it was encoded for %s, which this machine is not", text,
                 pmu.name ? pmu.name : "a model");
    pmk_hint(opening->error, "count without --pmu, --cpuid, --host, PMUKIT_CPUID and PMUKIT_HOST; "
                             "`pmukit host` shows this machine's PMUs");
    return status;
}

static void set_period(struct pmk_sampling *sampling, pmk_perf *perf)
{
    if (sampling && !sampling->period) {
        sampling->is_frequency = !perf->period || perf->flags & PMK_PERF_FREQ;
        sampling->period = perf->period ? perf->period : DEFAULT_FREQUENCY;
    }
    perf->period = sampling ? sampling->period : 0;
    perf->flags &= ~(uint32_t)PMK_PERF_FREQ;
    if (sampling && sampling->is_frequency)
        perf->flags |= PMK_PERF_FREQ;
    /* Precision is a property of samples, and Intel's driver refuses it without them. */
    if (!sampling)
        perf->precise = 0;
}

/* The data gives some cores no privilege levels, so their encodings count at all of them. If the
 * caller wants fewer, the kernel is asked all the same, and either obeys or refuses. */
static void ask_for_levels(const struct pmk_opening *opening, pmk_encoding *encoding)
{
    uint32_t wanted = opening->options.levels;
    if (!wanted || (wanted & PMK_LEVEL_USER && wanted & PMK_LEVEL_KERNEL) ||
        encoding->flags & PMK_ENCODING_LEVELS_NAMED)
        return;
    pmk_pmu_info pmu = {.size = sizeof pmu, .kind = PMK_KIND_OS};
    pmk_pmu_get(opening->context, encoding->pmu, &pmu);
    if (pmu.kind != PMK_KIND_CORE || pmu.levels)
        return;
    encoding->levels = wanted;
    encoding->perf.flags |= (wanted & PMK_LEVEL_USER ? 0 : PMK_PERF_EXCLUDE_USER) |
                            (wanted & PMK_LEVEL_KERNEL ? 0 : PMK_PERF_EXCLUDE_KERNEL) |
                            (wanted & PMK_LEVEL_HYPERVISOR ? 0 : PMK_PERF_EXCLUDE_HV);
}

/* Without some of its bits, an event would count something else. */
static pmk_status check_bits(struct pmk_opening *opening, const pmk_encoding *encoding,
                             const char *text)
{
    pmk_error why;
    pmk_status status = pmk_check_bits(opening->context, encoding, &why);
    if (status == PMK_OK)
        return PMK_OK;
    (void)pmk_fail(opening->error, status, "cannot count %.200s: %s", text, why.message);
    pmk_hint(opening->error, "%s", why.hint);
    opening->error->system_error = why.system_error;
    return status;
}

static pmk_status check_countable(struct pmk_opening *opening, const pmk_encoding *encoding,
                                  const char *text)
{
    if (encoding->flags & PMK_ENCODING_RETIRE_LATENCY)
        return pmk_fail(opening->error, PMK_ERR_UNSUPPORTED,
                        "cannot count %.200s: a retire latency is a mean of timed samples, not a "
                        "count",
                        text);
    if (encoding->perf.type != PMK_TYPE_TOOL) {
        pmk_status status = check_real(opening, encoding, text);
        return status == PMK_OK ? check_bits(opening, encoding, text) : status;
    }
    if (!opening->sampling)
        return PMK_OK;
    pmk_status status = pmk_fail(opening->error, PMK_ERR_UNSUPPORTED,
                                 "cannot sample %.200s: it is a time, not an event", text);
    pmk_hint(opening->error, "sample cpu-clock");
    return status;
}

static void describe(struct pmk_opening *opening, int event, const pmk_encoding *encoding)
{
    pmk_value *blank = &opening->counters->events[event].blank;
    struct pmk_pending_event *pending = &opening->pending[event];
    opening->pending[pending->head].leader_flags |=
        encoding->perf.flags & (PMK_PERF_PINNED | PMK_PERF_EXCLUSIVE);
    pending->tool = encoding->perf.type == PMK_TYPE_TOOL ? (int)encoding->perf.config : 0;
    blank->scale = encoding->scale;
    blank->unit = pmk_count_unit(encoding);
    if (encoding->flags & PMK_ENCODING_SNAPSHOT)
        blank->flags |= PMK_VALUE_SNAPSHOT;
}

/* Linux keeps the PMU of a core type whose CPUs are all offline, but refuses its events. */
static bool is_offline(const struct pmk_opening *opening, const pmk_encoding *encoding)
{
    pmk_pmu_info pmu = {.size = sizeof pmu};
    char cpus[PMK_CPU_LIST_SIZE];
    pmk_pmu_get(opening->context, encoding->pmu, &pmu);
    return pmu.kernel_pmu && pmk_names_a_core_type(pmu.kernel_pmu) &&
           !pmk_host_read_pmu(&opening->machine, pmu.kernel_pmu, "cpus", cpus, sizeof cpus) &&
           !*cpus;
}

/* Takes such core types out of the encodings that encode() has just made. */
static pmk_status leave_out_offline(struct pmk_opening *opening, const char *text, size_t *count)
{
    pmk_encoding *encodings = opening->encodings + opening->encoding_count;
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (!is_offline(opening, &encodings[i]))
            encodings[kept++] = encodings[i];
    *count = kept;
    return kept ? PMK_OK
                : pmk_fail(opening->error, PMK_ERR_UNSUPPORTED,
                           "cannot count %.200s: all the CPUs of its core type are offline", text);
}

static pmk_status request_event(struct pmk_opening *opening, int event)
{
    const char *name = opening->counters->events[event].name;
    struct pmk_pending_event *pending = &opening->pending[event];
    size_t count;
    pmk_status status = encode(opening, name, &count);
    if (status == PMK_OK)
        status = leave_out_offline(opening, name, &count);
    for (size_t i = 0; status == PMK_OK && i < count; i++) {
        pmk_encoding *encoding = &opening->encodings[opening->encoding_count + i];
        status = check_countable(opening, encoding, name);
        set_period(opening->sampling, &encoding->perf);
        ask_for_levels(opening, encoding);
        describe(opening, event, encoding);
    }
    if (status != PMK_OK)
        return pmk_give_up_event(opening, event);
    pending->first_encoding = opening->encoding_count;
    pending->encoding_count = pending->tool ? 0 : count;
    opening->encoding_count += pending->encoding_count;
    return PMK_OK;
}

static int find_head(const struct pmk_opening *opening, int event)
{
    const int *groups = opening->options.groups;
    if (groups && groups[event])
        for (int other = event - 1; other >= 0; other--)
            if (groups[other] == groups[event])
                return opening->pending[other].head;
    return event;
}

pmk_status pmk_request_events(struct pmk_opening *opening, const char *const *events)
{
    pmk_counters *counters = opening->counters;
    for (int event = 0; (size_t)event < counters->event_count; event++) {
        if (!events[event])
            return pmk_fail(opening->error, PMK_ERR_ARGUMENT, "event %d is a null pointer", event);
        counters->events[event] =
            (struct pmk_counted){.blank = {.scale = 1, .unit = ""}, .name = strdup(events[event])};
        if (!counters->events[event].name)
            return pmk_fail_memory(opening->error);
        opening->pending[event].head = find_head(opening, event);
        opening->pending[event].grouped = opening->options.groups && opening->options.groups[event];
        pmk_status status = request_event(opening, event);
        if (status != PMK_OK)
            return status;
    }
    opening->dropped = calloc(opening->encoding_count + 1, sizeof *opening->dropped);
    return opening->dropped ? PMK_OK : pmk_fail_memory(opening->error);
}
#endif
