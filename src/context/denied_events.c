/* A model that stands for many CPUs has events that some of them lack. This asks the machine. */
#include "catalog/driver.h"
#include "context/devices.h"

#include <stdlib.h>

/* Whether `event` is the event `plain` of CPUID's list, or has a unit mask with the same bits. */
static bool is_named_by(const struct pmk_model *model, const struct pmk_entry *event,
                        const struct pmk_entry *plain)
{
    uint64_t code = pmk_entry_bits(event)[0], wanted = pmk_entry_bits(plain)[0];
    for (uint32_t i = 0; i < event->umask_count; i++)
        if ((code | pmk_entry_bits(pmk_entry(model, event->first_umask + i))[0]) == wanted)
            return true;
    return event == plain;
}

static bool is_denied_by_cpuid(const pmk_context *context, int pmu, const struct pmk_model *model,
                               const struct pmk_entry *event)
{
    const struct pmk_candidate *candidate = pmk_candidate_of(context, pmu);
    struct pmk_kernel_box spare;
    uint32_t denied =
        candidate ? pmk_ask_kernel(context, candidate, pmu, &spare)->denied_events : 0;
    for (uint32_t n = 0; denied && n < model->event_count; n++, denied >>= 1)
        if (denied & 1 && !pmk_entry(model, n)->umask_count &&
            is_named_by(model, pmk_real_event(model, event), pmk_entry(model, n)))
            return true;
    return false;
}

static bool core_lists_code(const pmk_context *context, const char *name, uint64_t code)
{
    const struct pmk_kernel_pmu *kernel;
    return !pmk_load_kernel_pmu(context, name, &kernel) &&
           pmk_sysfs_lists_code(&kernel->sysfs, code);
}

/* Arm's cores report their optional events to the kernel, which lists them. The model is counted
 * on each core PMU that has no model of its own, so all of those must list the event. */
static bool is_unlisted(const pmk_context *context, int pmu, const struct pmk_model *model,
                        const struct pmk_entry *event)
{
    uint64_t code = pmk_entry_bits(event)[0];
    for (const struct pmk_driver_rule *rule = pmk_driver_rules(model); rule->kind; rule++)
        if (rule->kind == PMK_DRIVER_UNLISTED_EVENT && pmk_driver_rule_applies(rule, code))
            return false;
    const struct pmk_candidate *candidate = pmk_candidate_of(context, pmu);
    if (!candidate || candidate->forced)
        return false;
    const struct pmk_names *cores = pmk_core_pmus(context);
    if (pmk_host_is_imagined(&context->host) || !cores || !cores->count)
        return true;
    for (size_t i = 0; i < cores->count; i++) {
        int owner = pmk_box_named(context, cores->items[i]);
        if ((owner < 0 || owner == pmu) && !core_lists_code(context, cores->items[i], code))
            return true;
    }
    return false;
}

/* A named event of `perf` that has a raw code is one that only some core PMUs have. Another core
 * may list the same name with another event select. */
static bool core_lacks(const pmk_context *context, const struct pmk_model *model,
                       const struct pmk_entry *event)
{
    uint64_t words[PMK_TO_COUNT];
    pmk_move_to_perf(model, false, pmk_entry_bits(event), model->always_registers, words);
    if (words[PMK_TO_TYPE] != PMK_TYPE_RAW || model->traits & PMK_TRAIT_RAW_CODES)
        return false;
    char file[sizeof "events/" + PMK_MAX_NAME_LENGTH], terms[128];
    struct pmk_text text = pmk_text_start(file, sizeof file);
    pmk_text_addf(&text, "events/%s", pmk_entry_name(event));
    if (pmk_host_read_pmu(&context->host, PMK_SOLE_CORE_PMU, file, terms, sizeof terms) &&
        pmk_host_read_pmu(&context->host, PMK_BIG_CORE_PMU, file, terms, sizeof terms))
        return true;
    const char *select = strstr(terms, "event=");
    return select && strtoull(select + strlen("event="), NULL, 0) != (words[PMK_TO_CONFIG] & 0xff);
}

bool pmk_event_is_denied(const pmk_context *context, int pmu, const struct pmk_model *model,
                         const struct pmk_entry *event)
{
    if (model->kind == PMK_KIND_OS)
        return core_lacks(context, model, event);
    if (model->traits & PMK_TRAIT_LISTED_EVENTS)
        return is_unlisted(context, pmu, model, event);
    return model->traits & PMK_TRAIT_CPUID_EVENTS && is_denied_by_cpuid(context, pmu, model, event);
}
