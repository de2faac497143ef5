/* Which of pmc(3)'s classes the machine belongs to. */
#include "internal.h"

#include "base/bits.h"

#include <errno.h>
#include <pmukit/host.h>
#include <string.h>

enum { CYCLE_TYPE = 1, PROGRAMMABLE_TYPE = 2, COUNTERS_OF_UNKNOWN_CPU = 4 };

#define NAMES(name)                                              \
    {                                                            \
        name, name " cycle counter", name " performance counter" \
    }

static const struct pmk_pmc_class classes[] = {
    {PMC_CLASS_GENERIC, NULL, {"generic", NULL, "generic performance counter"}, NULL},
    {PMC_CLASS_I586, "i586", NAMES("i586"), "msr/tsc/"},
    {PMC_CLASS_I686, "i686", NAMES("i686"), "msr/tsc/"},
    {PMC_CLASS_K7, "k7", NAMES("K7"), "msr/tsc/"},
    {PMC_CLASS_I80200, "i80200", NAMES("i80200"), NULL},
};

const char *pmk_pmc_class_or_type_name(int id)
{
    for (size_t i = 0; i < PMK_COUNT_OF(classes); i++)
        if (id >= classes[i].id && id <= classes[i].id + PROGRAMMABLE_TYPE)
            return classes[i].names[id - classes[i].id];
    return NULL;
}

int pmk_pmc_counter_type(const struct pmk_pmc_machine *machine, int counter)
{
    if (counter >= machine->counter_count)
        return -1;
    return machine->class->id +
           (machine->class->model && !counter ? CYCLE_TYPE : PROGRAMMABLE_TYPE);
}

/* A CPU that has only part of a class is the model CLASS_CPU. */
static const struct pmk_pmc_class *class_of(const char *model)
{
    for (size_t i = 1; i < PMK_COUNT_OF(classes); i++) {
        size_t length = strlen(classes[i].model);
        if (!strncmp(model, classes[i].model, length) && (!model[length] || model[length] == '_'))
            return &classes[i];
    }
    return NULL;
}

/* The CPU's own word comes first, since a guest may have fewer than the model. */
static int generic_counter_count(const pmk_context *context)
{
    pmk_host_info host = {.size = sizeof host};
    pmk_pmu_info core = {.size = sizeof core};
    int count = 0;
    if (pmk_host_get(context, &host) == PMK_OK && host.counters > 0)
        count = host.counters + (host.fixed_counters > 0 ? host.fixed_counters : 0);
    else if (pmk_pmu_get(context, pmk_pmu_present(context, 0), &core) == PMK_OK)
        count = core.counters + core.fixed_counters;
    if (count > PMK_PMC_MAX_COUNTERS)
        return PMK_PMC_MAX_COUNTERS;
    return count > 0 ? count : COUNTERS_OF_UNKNOWN_CPU;
}

static void classify(pmk_context *context, struct pmk_pmc_machine *machine)
{
    *machine = (struct pmk_pmc_machine){context, &classes[0], -1, -1, 0};
    pmk_pmu_info info = {.size = sizeof info};
    for (int n = 0, pmu; (pmu = pmk_pmu_present(context, n)) >= 0; n++) {
        if (pmk_pmu_get(context, pmu, &info) != PMK_OK || info.kind != PMK_KIND_CORE)
            break;
        const struct pmk_pmc_class *class = class_of(info.model);
        if (class && pmk_pmu_find(context, class->model, &machine->class_pmu, NULL) == PMK_OK) {
            machine->class = class;
            machine->cpu_pmu = pmu;
            machine->counter_count = 1 + info.counters;
            return;
        }
    }
    machine->counter_count = generic_counter_count(context);
}

int pmk_pmc_identify(struct pmk_pmc_machine *machine)
{
    pmk_context *context;
    pmk_error error;
    if (pmk_context_new(NULL, &context, &error) == PMK_OK) {
        classify(context, machine);
        if (pmk_context_check(context, &error) == PMK_OK)
            return 0;
        pmk_context_free(context);
        machine->context = NULL;
    }
    if (error.code == PMK_ERR_NO_MEMORY)
        return ENOMEM;
    return error.code == PMK_ERR_SYSTEM && error.system_error ? error.system_error : ENXIO;
}
