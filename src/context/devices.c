/* PMUs by the names that Linux gives them: from sysfs, or from our models where it has none. */
#include "context/devices.h"

#include "host/facts.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

struct pmk_sysfs_format pmk_format_of(const struct pmk_model *model, const struct pmk_field *field)
{
    uint64_t bits[PMK_WORDS] = {0}, words[PMK_TO_COUNT];
    bits[field->code] = field->mask;
    pmk_move_to_perf(model, false, bits, 1U << field->owner, words);
    for (int word = 0; word < PMK_TO_TYPE; word++)
        if (pmk_bit_count(words[word]) == pmk_bit_count(field->mask))
            return (struct pmk_sysfs_format){word, words[word]};
    return (struct pmk_sysfs_format){0, 0};
}

/* Whether the kernel's PMU has its event select where the model has. */
static bool layout_fits(const struct pmk_model *model, const struct pmk_sysfs_pmu *sysfs)
{
    const struct pmk_field *field = pmk_find_field(model, "event", 5);
    int found = pmk_names_find(&sysfs->format_names, "event", 5);
    return !field || found < 0 || pmk_format_of(model, field).mask == sysfs->formats[found].mask;
}

bool pmk_device_of(const pmk_context *context, int pmu, struct pmk_device *device)
{
    *device = (struct pmk_device){.pmu = pmu, .kernel = pmk_kernel_pmu_at(context, pmu)};
    if (device->kernel) {
        snprintf(device->name, sizeof device->name, "%s", device->kernel->node.name);
        device->type = device->kernel->sysfs.type;
        return true;
    }
    device->model = pmk_unit_of_pmu(context, pmu).model;
    if (!device->model)
        return false;
    const struct pmk_candidate *candidate = pmk_candidate_of(context, pmu);
    struct pmk_kernel_box spare;
    const struct pmk_kernel_box *box = pmk_ask_kernel(context, candidate, pmu, &spare);
    memcpy(device->name, box->name, sizeof device->name);
    device->type = box->type;
    if (*box->name && !pmk_load_kernel_pmu(context, box->name, &device->kernel) &&
        pmk_is_assumed(context, candidate) && !layout_fits(device->model, &device->kernel->sysfs))
        device->kernel = NULL;
    return *box->name;
}

static pmk_status visit_pmu(struct pmk_device_walk *walk, int pmu)
{
    struct pmk_device device;
    if (!pmk_device_of(walk->context, pmu, &device))
        return PMK_OK;
    walk->count++;
    return walk->visit(walk->state, &device);
}

int pmk_box_named(const pmk_context *context, const char *name)
{
    for (size_t i = 0; i < context->candidate_count; i++) {
        const struct pmk_candidate *candidate = &context->candidates[i];
        const struct pmk_unit *unit = &candidate->unit;
        bool core = unit->model->kind == PMK_KIND_CORE;
        if (i && pmk_is_subset(unit->model))
            continue;
        for (uint32_t box = 0; box < unit->box_count; box++) {
            const char *names = pmk_unit_kernel_names(unit, box);
            struct pmk_kernel_box spare;
            int pmu = unit->first_pmu + (int)box;
            bool may_fit = core || (names && strstr(names, name)) ||
                           (box == 0 && pmk_is_box_of(unit->model, name));
            if (may_fit && !strcmp(pmk_ask_kernel(context, candidate, pmu, &spare)->name, name) &&
                pmk_box_is_present(context, candidate, box))
                return pmu;
        }
    }
    return -1;
}

/* Visits the PMU of exactly this name, if there is one. */
static pmk_status visit_name(struct pmk_device_walk *walk, const char *name)
{
    const pmk_context *context = walk->context;
    const struct pmk_kernel_pmu *kernel;
    int pmu = pmk_box_named(context, name);
    if (pmu >= 0)
        return visit_pmu(walk, pmu);
    int failure = pmk_generic_unit(context) ? pmk_load_kernel_pmu(context, name, &kernel) : ENOENT;
    if (!failure)
        return visit_pmu(walk, context->pmu_count + kernel->node.number);
    if (failure == ENOENT)
        return PMK_OK;
    return pmk_fail_system(walk->error, failure == EINVAL ? PMK_ERR_DATA : PMK_ERR_SYSTEM, failure,
                           "cannot read " PMK_PMU_FOLDER "/%s/type", name);
}

/* For a machine given by its identity, which has no sysfs to search: visits the boxes of our models
 * whose names in Linux fit the pattern. */
static pmk_status visit_models(struct pmk_device_walk *walk, struct pmk_input pattern)
{
    const pmk_context *context = walk->context;
    pmk_status status = PMK_OK;
    for (size_t i = 0; i < context->candidate_count && !status; i++) {
        const struct pmk_candidate *candidate = &context->candidates[i];
        for (uint32_t box = 0; candidate->certain && box < candidate->unit.box_count && !status;
             box++) {
            struct pmk_kernel_box spare;
            int pmu = candidate->unit.first_pmu + (int)box;
            const char *name = pmk_ask_kernel(context, candidate, pmu, &spare)->name;
            if (*name && pmk_unit_has_box(pattern.bytes, pattern.length, name) &&
                pmk_box_named(context, name) == pmu)
                status = visit_pmu(walk, pmu);
        }
    }
    return status;
}

/* Lists the present core PMUs that are no subset of another, and counts them. */
static size_t list_cores(const pmk_context *context, int pmus[PMK_MAX_CORE_TYPES])
{
    size_t count = 0;
    for (size_t i = 0; i < context->candidate_count && count < PMK_MAX_CORE_TYPES; i++) {
        const struct pmk_candidate *candidate = &context->candidates[i];
        const struct pmk_model *model = candidate->unit.model;
        if (model->kind == PMK_KIND_CORE && (!i || !(model->traits & PMK_TRAIT_ARCHITECTURAL)) &&
            pmk_box_is_present(context, candidate, 0))
            pmus[count++] = candidate->unit.first_pmu;
    }
    return count;
}

/* Whether Linux has this name for the PMU on some machines. Firmware chooses among them. */
static bool may_be_called(const pmk_context *context, int pmu, const char *name)
{
    struct pmk_unit unit = pmk_unit_of_pmu(context, pmu);
    return pmk_name_fits_numbered(pmk_unit_kernel_names(&unit, 0), name) ||
           pmk_name_fits_numbered(pmk_string_or_null(unit.model, unit.model->box_patterns), name);
}

pmk_status pmk_each_device(struct pmk_device_walk *walk, struct pmk_input name)
{
    const pmk_context *context = walk->context;
    char exact[PMK_KERNEL_NAME_SIZE];
    int cores[PMK_MAX_CORE_TYPES];
    if (!name.length || name.length >= sizeof exact)
        return PMK_OK;
    snprintf(exact, sizeof exact, "%.*s", (int)name.length, name.bytes);
    /* "cpu" stands for the sole core PMU, whatever the kernel calls it. If the machine is given by
     * its identity, this kernel's "cpu" is another CPU's, and must not be found. */
    size_t core_count = strcmp(exact, PMK_SOLE_CORE_PMU) ? 0 : list_cores(context, cores);
    if (core_count == 1)
        return visit_pmu(walk, cores[0]);
    if (core_count && pmk_host_is_imagined(&context->host))
        return PMK_OK;
    pmk_status status = visit_name(walk, exact);
    if (status || walk->count)
        return status;
    struct pmk_names names;
    pmk_host_list_names(&context->host, PMK_PMU_FOLDER, &names);
    for (size_t i = 0; i < names.count && !status; i++)
        if (pmk_unit_has_box(name.bytes, name.length, names.items[i]))
            status = visit_name(walk, names.items[i]);
    pmk_names_free(&names);
    if (!status && !walk->count)
        status = visit_models(walk, name);
    if (!status && !walk->count && list_cores(context, cores) == 1 &&
        may_be_called(context, cores[0], exact))
        status = visit_pmu(walk, cores[0]);
    return status;
}

pmk_status pmk_each_device_with(struct pmk_device_walk *walk, struct pmk_input event)
{
    const pmk_context *context = walk->context;
    if (!pmk_is_kernel_name(event.bytes, event.length))
        return PMK_OK;
    struct pmk_names names;
    pmk_host_list_names(&context->host, PMK_PMU_FOLDER, &names);
    const struct pmk_names *cores = pmk_core_pmus(context);
    size_t core_count = cores ? cores->count : 0;
    pmk_status status = PMK_OK;
    /* The core PMUs are tried first. If one has the event, no other PMU's event of that name is
     * added to it. */
    for (size_t i = 0; i < core_count + names.count && !status; i++) {
        const char *name = i < core_count ? cores->items[i] : names.items[i - core_count];
        if (i == core_count && walk->count)
            break;
        if (pmk_sysfs_has_event(&context->host, name, event.bytes, event.length))
            status = visit_name(walk, name);
    }
    pmk_names_free(&names);
    return status;
}

pmk_status pmk_each_core_type(struct pmk_device_walk *walk)
{
    const pmk_context *context = walk->context;
    pmk_status status = PMK_OK;
    const struct pmk_candidate *forced = context->candidates;
    if (forced->forced) {
        struct pmk_kernel_box spare;
        int pmu = forced->unit.first_pmu;
        bool mixed = pmk_names_a_core_type(pmk_ask_kernel(context, forced, pmu, &spare)->name) ||
                     (forced->core_type && context->host.core_type_count > 1);
        return mixed ? visit_pmu(walk, pmu) : PMK_OK;
    }
    if (pmk_host_is_imagined(&context->host)) {
        /* One identity may also give several PMUs of the same core, as on s390. */
        int cores[PMK_MAX_CORE_TYPES];
        size_t count = list_cores(context, cores);
        bool mixed = count > 1 && (context->host.core_type_count > 1 ||
                                   context->cpu_traits & PMK_CPU_MIXED_CORES);
        for (size_t i = 0; mixed && i < count && !status; i++)
            status = visit_pmu(walk, cores[i]);
        return status;
    }
    const struct pmk_names *names = pmk_core_pmus(context);
    if (!names)
        return pmk_fail(walk->error, PMK_ERR_SYSTEM, "cannot read " PMK_PMU_FOLDER);
    for (size_t i = 0; names->count > 1 && i < names->count && !status; i++)
        status = visit_name(walk, names->items[i]);
    return status;
}

/* Whether the cores under this kernel PMU have the candidate's model. */
static bool has_same_cores(const pmk_context *context, const struct pmk_candidate *candidate,
                           const char *name)
{
    const struct pmk_host *host = &context->host;
    const struct pmk_cpu_id *id = &candidate->core_type->id;
    for (size_t i = 0; i < host->core_type_count; i++) {
        const struct pmk_core_type *other = &host->core_types[i];
        if (host->core_type_count == 1 || pmk_pmu_covers(context, name, other->first_cpu))
            return candidate->unit.model->traits & PMK_TRAIT_GENERIC ||
                   (other->id.part[0] == id->part[0] && other->id.part[1] == id->part[1]);
    }
    return false;
}

pmk_status pmk_each_further_core_pmu(struct pmk_device_walk *walk, int pmu)
{
    const pmk_context *context = walk->context;
    const struct pmk_candidate *candidate = pmk_candidate_of(context, pmu);
    if (!candidate || !candidate->core_type || pmk_host_is_imagined(&context->host) ||
        !(context->cpu_traits & PMK_CPU_PMU_BY_CPUS) || candidate->forced)
        return PMK_OK;
    const struct pmk_names *names = pmk_core_pmus(context);
    pmk_status status = PMK_OK;
    for (size_t i = 0; names && names->count > 1 && i < names->count && !status; i++)
        if (pmk_box_named(context, names->items[i]) < 0 &&
            has_same_cores(context, candidate, names->items[i]))
            status = visit_name(walk, names->items[i]);
    return status;
}

static bool is_last_present_box(const pmk_context *context, const struct pmk_candidate *candidate,
                                int pmu)
{
    for (uint32_t box = (uint32_t)(pmu - candidate->unit.first_pmu) + 1;
         box < candidate->unit.box_count; box++)
        if (pmk_box_is_present(context, candidate, box))
            return false;
    return true;
}

pmk_status pmk_each_further_box(struct pmk_device_walk *walk, int pmu)
{
    const pmk_context *context = walk->context;
    const struct pmk_candidate *candidate = pmk_candidate_of(context, pmu);
    if (pmk_is_assumed(context, candidate) || candidate->unit.model->kind != PMK_KIND_UNCORE ||
        !candidate->unit.model->box_patterns || !is_last_present_box(context, candidate, pmu))
        return PMK_OK;
    struct pmk_names names;
    pmk_status status = PMK_OK;
    pmk_host_list_names(&context->host, PMK_PMU_FOLDER, &names);
    for (size_t i = 0; i < names.count && !status; i++)
        if (pmk_is_box_of(candidate->unit.model, names.items[i]) &&
            !pmk_is_listed_box(context, names.items[i]) &&
            pmk_box_named(context, names.items[i]) < 0)
            status = visit_name(walk, names.items[i]);
    pmk_names_free(&names);
    return status;
}

/* The model of a PMU that the kernel describes, if it is one of a model's boxes or cores. */
static const struct pmk_model *model_behind(const pmk_context *context, const char *name)
{
    int pmu = pmk_box_named(context, name);
    if (pmu >= 0)
        return pmk_unit_of_pmu(context, pmu).model;
    for (size_t i = 0; i < context->candidate_count; i++)
        if (pmk_is_box_of(context->candidates[i].unit.model, name))
            return context->candidates[i].unit.model;
    return NULL;
}

bool pmk_device_that_counts(const pmk_context *context, int pmu, struct pmk_device *device)
{
    const struct pmk_model *model = pmk_unit_of_pmu(context, pmu).model;
    int cores[PMK_MAX_CORE_TYPES];
    if (model && model->kind == PMK_KIND_OS) {
        if (!list_cores(context, cores))
            return false;
        pmu = cores[0];
    }
    if (!pmk_device_of(context, pmu, device))
        return false;
    if (!device->model)
        device->model = model_behind(context, device->name);
    return true;
}
