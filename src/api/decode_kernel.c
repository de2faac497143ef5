/* Writes each string that the kernel's names allow, and keeps the one that encodes to the input. */
#include "api/decode.h"

#include "perf/generic.h"
#include "perf/perf_string.h"

#include <inttypes.h>
#include <pmukit/host.h>

struct lookup {
    const pmk_context *context;
    const pmk_perf *perf;
    pmk_encoding *result;
};

static bool encodes(const struct lookup *lookup, const char *text)
{
    const pmk_perf *perf = lookup->perf;
    pmk_encoding it;
    if (pmk_encode(lookup->context, text, NULL, &it, NULL) ||
        (perf->type != PMK_TYPE_UNKNOWN && it.perf.type != perf->type) ||
        it.perf.config != perf->config || it.perf.config1 != perf->config1 ||
        it.perf.config2 != perf->config2 || it.perf.config3 != perf->config3)
        return false;
    *lookup->result = it;
    return true;
}

/* `event` is a whole string, or with `device` what goes between its slashes. A PMU that filters
 * nothing refuses the letters, so they are tried once the event is known to be the one. */
static bool try_event(const struct lookup *lookup, const char *device, const char *event)
{
    const pmk_perf *perf = lookup->perf;
    char string[PMK_MAX_NAME];
    struct pmk_text text = pmk_text_start(string, sizeof string);
    if (device)
        pmk_text_addf(&text, "%s/", device);
    pmk_text_add(&text, event);
    size_t length = text.length;
    pmk_text_add(&text, device ? "/" : "");
    if (!pmk_text_fits(&text) || !encodes(lookup, string))
        return false;
    if (lookup->result->perf.flags == perf->flags && !perf->period && !perf->precise)
        return true;
    text.length = length;
    if (perf->period)
        pmk_text_addf(&text, "%s%s=%" PRIu64, device ? "," : "/",
                      perf->flags & PMK_PERF_FREQ ? "freq" : "period", perf->period);
    pmk_text_add(&text, device || perf->period ? "/" : ":");
    pmk_write_letters(&text, perf, device && !lookup->result->perf.flags ? PMK_PERF_LEVELS : 0);
    encodes(lookup, string);
    return true;
}

static bool try_tracepoints(const struct lookup *lookup)
{
    const struct pmk_unit *generic = pmk_generic_unit(lookup->context);
    pmk_event_info subsystem = {.size = sizeof subsystem};
    pmk_umask_info it = {.size = sizeof it};
    if (!generic || pmk_kernel_scan(lookup->context, PMK_SCAN_TRACEPOINTS, NULL))
        return false;
    for (int event = (int)generic->model->event_count;
         !pmk_event_get(lookup->context, generic->first_pmu, event, PMK_DIALECT_NATIVE, &subsystem);
         event++) {
        for (int n = 0; !pmk_umask_get(lookup->context, generic->first_pmu, event, n, &it); n++) {
            if (it.code != lookup->perf->config)
                continue;
            char name[PMK_MAX_NAME];
            struct pmk_text text = pmk_text_start(name, sizeof name);
            pmk_text_addf(&text, "%s:%s", subsystem.name, it.name);
            if (try_event(lookup, NULL, name))
                return true;
        }
    }
    return false;
}

/* The first PMU of sysfs that has this type, or NULL. */
static const struct pmk_kernel_pmu *pmu_of_type(const pmk_context *context, int64_t type)
{
    const struct pmk_kernel_pmu *it;
    pmk_kernel_scan(context, PMK_SCAN_PMUS, NULL);
    for (int n = 0; (it = pmk_list_at(&context->kernel_pmus, n)); n++)
        if (it->sysfs.type == type)
            break;
    return it;
}

static bool try_sysfs_events(const struct lookup *lookup, const struct pmk_kernel_pmu *pmu)
{
    for (size_t i = 0; pmu && i < pmu->sysfs.event_names.count; i++)
        if (try_event(lookup, pmu->node.name, pmu->sysfs.event_names.items[i]))
            return true;
    return false;
}

/* On a hybrid CPU, the upper half of `config` is the type of one core PMU. */
static bool try_generic(const struct lookup *lookup)
{
    const pmk_perf *perf = lookup->perf;
    const struct pmk_kernel_pmu *core =
        perf->config >> 32 ? pmu_of_type(lookup->context, (int64_t)(perf->config >> 32)) : NULL;
    char name[PMK_MAX_NAME];
    struct pmk_text text = pmk_text_start(name, sizeof name);
    /* Not between slashes, where a name means the PMU's event in sysfs, if it has one. */
    if (core)
        pmk_text_addf(&text, "%s::", core->node.name);
    return pmk_write_generic(&text, perf->type, perf->config & UINT32_MAX) &&
           try_event(lookup, NULL, name);
}

static bool try_breakpoint(const struct lookup *lookup)
{
    char name[PMK_MAX_NAME];
    struct pmk_text text = pmk_text_start(name, sizeof name);
    return pmk_write_breakpoint(&text, lookup->perf) && try_event(lookup, NULL, name);
}

bool pmk_decode_by_kernel(const pmk_context *context, const pmk_perf *perf, int only,
                          pmk_encoding *encoding)
{
    struct lookup lookup = {context, perf, encoding};
    if (only >= 0)
        return try_sysfs_events(&lookup, pmk_kernel_pmu_at(context, only));
    switch (perf->type) {
    case PMK_TYPE_UNKNOWN:
        return false;
    case PMK_TYPE_HARDWARE:
    case PMK_TYPE_SOFTWARE:
    case PMK_TYPE_CACHE:
        return try_generic(&lookup);
    case PMK_TYPE_TRACEPOINT:
        return try_tracepoints(&lookup);
    case PMK_TYPE_BREAKPOINT:
        return try_breakpoint(&lookup);
    default:
        return try_sysfs_events(&lookup, pmu_of_type(context, perf->type));
    }
}
