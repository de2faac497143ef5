/* What the older interfaces ask about the machine and its PMUs. */
#include "api/compat.h"

#include "context/context.h"
#include "context/host.h"
#include "host/facts.h"
#include "host/sysfs.h"

const char *pmk_trusted_variable(const char *name)
{
    return pmk_host_getenv(name);
}

uint32_t pmk_failure_mark(const pmk_context *context)
{
    return pmk_exhaustion_mark(&context->host);
}

int pmk_failure_since(const pmk_context *context, uint32_t mark)
{
    return pmk_exhaustion_since(&context->host, mark);
}

bool pmk_is_want_of_resources(int failure)
{
    return pmk_is_exhaustion(failure);
}

static bool count_down(void *left, const char *name)
{
    (void)name;
    return --*(int *)left >= 0;
}

static bool has_few_events(const struct pmk_host *host, const char *pmu, int most)
{
    char path[sizeof PMK_PMU_FOLDER + PMK_KERNEL_NAME_SIZE + sizeof "/events"];
    struct pmk_text text = pmk_text_start(path, sizeof path);
    pmk_text_addf(&text, PMK_PMU_FOLDER "/%s/events", pmu);
    int left = most;
    pmk_host_list(host, path, count_down, &left);
    return left >= 0 && left < most;
}

void pmk_visit_small_kernel_pmus(const pmk_context *context, int most,
                                 void (*visit)(void *state, const char *name), void *state)
{
    if (pmk_host_is_imagined(&context->host))
        return;
    struct pmk_names names;
    pmk_host_list_names(&context->host, PMK_PMU_FOLDER, &names);
    for (size_t i = 0; i < names.count; i++)
        if (!pmk_is_disabled(context, names.items[i]) &&
            has_few_events(&context->host, names.items[i], most))
            visit(state, names.items[i]);
    pmk_names_free(&names);
}

const char *pmk_cpu_vendor(const pmk_context *context)
{
    return context->host.core_types[0].id.vendor;
}

unsigned pmk_reported_counter_width(const pmk_context *context)
{
    struct pmk_counter_sets sets;
    uint32_t leaf[4];
    return pmk_host_counters(&context->host, &sets) && pmk_host_cpuid(&context->host, 0xa, 0, leaf)
               ? leaf[0] >> 16 & 0xff
               : 0;
}

int pmk_pmu_of_name(const pmk_context *context, const char *name)
{
    struct pmk_unit unit = pmk_unit_named_string(context, name);
    return unit.model ? unit.first_pmu : -1;
}

const struct pmk_model *pmk_model_of_pmu(const pmk_context *context, int pmu)
{
    return pmu < 0 ? NULL : pmk_unit_of_pmu(context, pmu).model;
}
