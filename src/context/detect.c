/* Chooses the models that a machine may have, from its identity or from the user's word. */
#include "context/context.h"

#include "host/facts.h"

#include <stdlib.h>

/* Core PMUs come first, so that theirs are the names that win; the uncore's are the least used. */
static int rank(const struct pmk_model *model)
{
    return model->kind == PMK_KIND_CORE ? !!(model->traits & PMK_TRAIT_ARCHITECTURAL)
           : model->kind == PMK_KIND_OS ? 2
                                        : 3;
}

static pmk_status add(pmk_context *context, struct pmk_candidate candidate, pmk_error *error)
{
    size_t count = context->candidate_count, place = 0;
    for (size_t i = 0; i < count; i++) {
        if (context->candidates[i].unit.model == candidate.unit.model)
            return PMK_OK;
        place += rank(context->candidates[i].unit.model) <= rank(candidate.unit.model);
    }
    struct pmk_candidate *all = realloc(context->candidates, (count + 1) * sizeof *all);
    if (!all)
        return pmk_fail_memory(error);
    context->candidates = all;
    candidate.kernel = calloc(candidate.unit.box_count, sizeof *candidate.kernel);
    if (!candidate.kernel)
        return pmk_fail_memory(error);
    memmove(all + place + 1, all + place, (count - place) * sizeof *all);
    all[place] = candidate;
    context->candidate_count++;
    return PMK_OK;
}

static bool matches(const struct pmk_table *table, const struct pmk_cpu *cpu,
                    const struct pmk_cpu_id *id)
{
    for (int part = 0; part < PMK_ID_PARTS; part++)
        if (id->part[part] < cpu->low[part] || id->part[part] > cpu->high[part])
            return false;
    return !strcmp(pmk_at(table, cpu->vendor), id->vendor);
}

/* Whether `a` says more of a CPU than `b`. */
static bool is_narrower(const struct pmk_cpu *a, const struct pmk_cpu *b)
{
    if (a->fallback != b->fallback)
        return b->fallback;
    for (int part = 0; part < PMK_ID_PARTS; part++)
        if (a->high[part] - a->low[part] != b->high[part] - b->low[part])
            return a->high[part] - a->low[part] < b->high[part] - b->low[part];
    return false;
}

struct line {
    const struct pmk_loaded_table *loaded;
    const struct pmk_cpu *cpu;
};

/* Adds the line's core models, or all the others. Counts those that it leaves. */
static pmk_status add_line(pmk_context *context, struct line line, bool cores, size_t *left,
                           pmk_error *error)
{
    const struct pmk_table *table = line.loaded->table;
    const struct pmk_host *host = &context->host;
    pmk_status status = PMK_OK;
    for (const uint32_t *offset = pmk_at(table, line.cpu->models); *offset && !status; offset++) {
        const struct pmk_model *model = pmk_at(table, *offset);
        if ((rank(model) == 0) != cores) {
            ++*left;
            continue;
        }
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

/* Notes where the new core models come from. What the kernel or CPUID may deny is asked later. */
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
        /* Nothing says that a CPU which the data does not know has a second kind of core. */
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
    struct line best = {0};
    pmk_status status = PMK_OK;
    for (size_t s = 0; s < context->table_count; s++) {
        const struct pmk_loaded_table *loaded = &context->tables[s];
        const struct pmk_cpu *cpus = pmk_at(loaded->table, loaded->table->cpus);
        for (uint32_t i = 0; i < loaded->table->cpu_count && !status; i++) {
            size_t cores = 0;
            if (!matches(loaded->table, &cpus[i], id))
                continue;
            status = add_line(context, (struct line){loaded, &cpus[i]}, false, &cores, error);
            if (cores && (best.loaded != loaded || is_narrower(&cpus[i], best.cpu)))
                best = (struct line){loaded, &cpus[i]};
        }
    }
    if (!status && best.cpu)
        status = add_line(context, best, true, &(size_t){0}, error);
    place_cores(context, core_type);
    if (status || (best.cpu && !best.cpu->fallback) || !strcmp(id->vendor, "torrent"))
        return status;
    char text[PMK_ID_TEXT_SIZE];
    pmk_host_format_id(id, text, sizeof text);
    return pmk_warn(context, error,
                    "CPU %s is not in pmukit's data, so it has only %s events; \"pmukit import\" "
                    "adds a vendor's event file",
                    text, best.cpu ? "the architectural and the kernel's" : "the kernel's");
}

static pmk_status add_kernels(pmk_context *context, const char *name, pmk_error *error)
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

/* Leaves the forced PMU alone, remembering whether the machine really has it. */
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
    while (context->candidate_count)
        pmk_forget_kernel(&context->candidates[--context->candidate_count]);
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
    status = add_kernels(context, "perf", error);
    return status ? status : add_kernels(context, "perf_raw", error);
}
