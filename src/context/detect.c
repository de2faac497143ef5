/* Chooses the models that a machine may have, from its identity or from the user's word. */
#include "context/context.h"

#include "host/facts.h"

#include <stdlib.h>

enum { CANDIDATES_AT_ONCE = 24 };

/* The order in which names are looked up: cores, their architectural subsets, the kernel's own
 * events, and last the uncore, whose names are the least used. Mere names follow the PMUs. */
static int rank(const struct pmk_model *model)
{
    if (model->traits & PMK_TRAIT_OTHER_NAMES)
        return 4;
    return model->kind == PMK_KIND_CORE ? !!(model->traits & PMK_TRAIT_ARCHITECTURAL)
           : model->kind == PMK_KIND_OS ? 2
                                        : 3;
}

static pmk_status add(pmk_context *context, struct pmk_candidate candidate, pmk_error *error)
{
    size_t count = context->searched_count, place = 0;
    for (size_t i = 0; i < count; i++) {
        if (context->candidates[i].unit.model == candidate.unit.model)
            return PMK_OK;
        place += rank(context->candidates[i].unit.model) <= rank(candidate.unit.model);
    }
    /* Growing by one would leave a trail of freed blocks, whose page faults slow the start. */
    size_t room = (count / CANDIDATES_AT_ONCE + 1) * CANDIDATES_AT_ONCE;
    struct pmk_candidate *all = realloc(context->candidates, room * sizeof *all);
    if (!all)
        return pmk_fail_memory(error);
    context->candidates = all;
    candidate.kernel = calloc(candidate.unit.box_count, sizeof *candidate.kernel);
    if (!candidate.kernel)
        return pmk_fail_memory(error);
    memmove(all + place + 1, all + place, (count - place) * sizeof *all);
    all[place] = candidate;
    context->searched_count++;
    context->candidate_count += !(candidate.unit.model->traits & PMK_TRAIT_OTHER_NAMES);
    return PMK_OK;
}

/* Adds the line's core models, or all the others. */
static pmk_status add_line(pmk_context *context, struct pmk_cpu_line line, bool cores,
                           pmk_error *error)
{
    const struct pmk_table *table = line.loaded->table;
    const struct pmk_host *host = &context->host;
    pmk_status status = PMK_OK;
    for (const uint32_t *offset = pmk_at(table, line.cpu->models); *offset && !status; offset++) {
        const struct pmk_model *model = pmk_at(table, *offset);
        if (pmk_is_whole_core(model) != cores)
            continue;
        struct pmk_candidate candidate = {
            .unit = context->table_count == 1
                        ? pmk_unit_of_model(line.loaded, model)
                        : pmk_unit_named_string(context, pmk_at(model, model->name)),
            .certain =
                (model->kind != PMK_KIND_UNCORE && !(model->traits & PMK_TRAIT_IF_EXPORTED)) ||
                pmk_host_is_imagined(host),
            .detected = !host->assumed && !host->root,
        };
        status = add(context, candidate, error);
    }
    return status;
}

/* Gives the core models that were just added their core type and their order of size. Whether the
 * kernel exports the smaller ones, or CPUID reports the subset, is asked when they are first
 * used. */
static void place_cores(pmk_context *context, const struct pmk_core_type *core_type)
{
    struct pmk_candidate *first = NULL;
    for (size_t i = 0; i < context->candidate_count; i++) {
        struct pmk_candidate *candidate = &context->candidates[i];
        int its_rank = rank(candidate->unit.model);
        if (its_rank > 1 || candidate->core_type)
            continue;
        candidate->core_type = core_type;
        if (its_rank == 0 && first) {
            first->place = PMK_BIGGEST_CORE;
            candidate->place = PMK_SMALLER_CORE;
        } else if (its_rank == 0) {
            first = candidate;
            first->place = PMK_ONLY_CORE;
        }
        /* An unknown CPU gets a second, generic core only if its kernel exports one. */
        bool guessed = candidate->unit.model->traits & PMK_TRAIT_GENERIC;
        if (pmk_is_subset(candidate->unit.model))
            candidate->certain = context->host.assumed;
        else if (candidate != first)
            candidate->certain = pmk_host_is_imagined(&context->host) && !guessed;
    }
}

static pmk_status detect_core_type(pmk_context *context, const struct pmk_core_type *core_type,
                                   pmk_error *error)
{
    const struct pmk_cpu_id *id = &core_type->id;
    struct pmk_cpu_line best = pmk_core_line(context, id);
    uint32_t traits = pmk_cpu_traits(context, id);
    context->cpu_traits |= traits;
    pmk_status status = PMK_OK;
    for (struct pmk_cpu_line line = {0};
         !status && (line = pmk_next_cpu_line(context, line, id)).cpu;)
        status = add_line(context, line, false, error);
    if (!status && best.cpu)
        status = add_line(context, best, true, error);
    place_cores(context, core_type);
    if (status || (best.cpu && !best.cpu->fallback) || traits & PMK_CPU_DEVICE)
        return status;
    char text[PMK_ID_TEXT_SIZE];
    pmk_host_format_id(id, text, sizeof text);
    return pmk_warn(context, error,
                    "CPU %s is not in pmukit's data, so it has only %s events; \"pmukit import\" "
                    "adds a vendor's event file",
                    text, best.cpu ? "the architectural and the kernel's" : "the kernel's");
}

static pmk_status add_os_pmu(pmk_context *context, const char *name, pmk_error *error)
{
    struct pmk_unit unit = pmk_unit_named_string(context, name);
    return add(context, (struct pmk_candidate){.unit = unit, .certain = true, .detected = true},
               error);
}

static bool starts_name(const char *start, const struct pmk_model *model)
{
    const char *name = pmk_at(model, model->name);
    size_t length = strlen(start);
    return length && length <= strlen(name) && pmk_spells(name, length, start);
}

/* An exact name wins. Else a prefix will do if it fits one model. */
static pmk_status find_forced(const pmk_context *context, const char *name, struct pmk_unit *found,
                              pmk_error *error)
{
    *found = pmk_unit_named_string(context, name);
    if (found->model)
        return PMK_OK;
    char buffer[sizeof error->hint];
    struct pmk_text list = pmk_text_start(buffer, sizeof buffer);
    int count = 0;
    for (struct pmk_unit unit = {0}; (unit = pmk_next_unit(context, unit)).model;) {
        if (!starts_name(name, unit.model))
            continue;
        *found = unit;
        if (list.length < sizeof buffer - 80)
            pmk_text_addf(&list, "%s%s", count ? ", " : "",
                          (const char *)pmk_at(unit.model, unit.model->name));
        else if (buffer[list.length - 1] != '.')
            pmk_text_add(&list, ", ...");
        count++;
    }
    struct pmk_input input = {name, strlen(name)};
    if (count == 0)
        return pmk_explain_pmu(context, input, (struct pmk_word){.length = input.length}, error);
    if (count == 1)
        return PMK_OK;
    pmk_error_set(error, PMK_ERR_UNKNOWN_PMU, (struct pmk_span){0, (uint32_t)input.length}, 0,
                  "\"%s\" fits %d models", name, count);
    pmk_hint(error, "choose one of %s", buffer);
    return PMK_ERR_UNKNOWN_PMU;
}

/* Makes the forced PMU the only candidate, and remembers whether the machine really has it. */
static pmk_status force(pmk_context *context, const char *name, pmk_error *error)
{
    struct pmk_unit unit;
    pmk_status status = find_forced(context, name, &unit, error);
    if (status)
        return status;
    const struct pmk_candidate *same = pmk_candidate_of(context, unit.first_pmu);
    struct pmk_candidate forced = same ? *same : (struct pmk_candidate){0};
    forced.unit = unit;
    forced.certain = forced.forced = true;
    forced.detected |= unit.model->kind == PMK_KIND_OS;
    while (context->searched_count)
        pmk_forget_kernel(&context->candidates[--context->searched_count]);
    context->candidate_count = 0;
    return add(context, forced, error);
}

pmk_status pmk_detect(pmk_context *context, const pmk_context_options *options, pmk_error *error)
{
    pmk_status status = PMK_OK;
    size_t earlier_warnings = context->warning_count;
    for (size_t i = 0; i < context->host.core_type_count && !status; i++)
        status = detect_core_type(context, &context->host.core_types[i], error);
    const struct pmk_host *host = &context->host;
    if (!host->core_type_count && (host->root || host->cpuinfo) &&
        !pmk_host_probe(host, "/proc/cpuinfo"))
        status = pmk_warn(context, error,
                          "the given cpuinfo names no CPU that pmukit can identify, so there are "
                          "only the kernel's events; --cpuid names one");
    if (!status && options->pmu) {
        status = force(context, options->pmu, error);
        while (context->warning_count > earlier_warnings)
            free(context->warnings[--context->warning_count]);
    }
    if (status || (options->pmu && options->flags & PMK_CONTEXT_ONLY_PMU))
        return status;
    status = add_os_pmu(context, "perf", error);
    if (!status)
        status = add_os_pmu(context, "perf_raw", error);
    return status ? status : add_os_pmu(context, "tool", error);
}
