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

/* Whether the user chose this model, so that sysfs may tell of another CPU. */
static bool is_assumed(const pmk_context *context, const struct pmk_candidate *candidate)
{
    return !candidate || candidate->forced || pmk_host_is_imagined(&context->host);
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
        is_assumed(context, candidate) && !layout_fits(device->model, &device->kernel->sysfs))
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

/* The present box that the kernel calls `name`, or -1. */
static int box_named(const pmk_context *context, const char *name)
{
    for (size_t i = 0; i < context->candidate_count; i++) {
        const struct pmk_candidate *candidate = &context->candidates[i];
        const struct pmk_unit *unit = &candidate->unit;
        bool core = unit->model->kind == PMK_KIND_CORE;
        if (i && pmk_is_subset(unit->model))
            continue;
        for (uint32_t box = 0; box < unit->box_count; box++) {
            const char *names = pmk_string_or_null(
                unit->table, pmk_box(unit->table, unit->first_box + box)->kernel);
            struct pmk_kernel_box spare;
            int pmu = unit->first_pmu + (int)box;
            if ((core || (names && strstr(names, name))) &&
                !strcmp(pmk_ask_kernel(context, candidate, pmu, &spare)->name, name) &&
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
    int pmu = box_named(context, name);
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

/* The present boxes whose names in sysfs fit, though sysfs may lack them. */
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
                box_named(context, name) == pmu)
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

pmk_status pmk_each_device(struct pmk_device_walk *walk, struct pmk_input name)
{
    const pmk_context *context = walk->context;
    char exact[PMK_KERNEL_NAME_SIZE];
    int cores[PMK_MAX_CORE_TYPES];
    if (!name.length || name.length >= sizeof exact)
        return PMK_OK;
    snprintf(exact, sizeof exact, "%.*s", (int)name.length, name.bytes);
    /* "cpu" is the sole core PMU, whatever the kernel calls it; never that of another machine. */
    size_t core_count = strcmp(exact, "cpu") ? 0 : list_cores(context, cores);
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
    return status || walk->count ? status : visit_models(walk, name);
}

pmk_status pmk_each_device_with(struct pmk_device_walk *walk, struct pmk_input event)
{
    const pmk_context *context = walk->context;
    char lower[PMK_FILE_NAME_SIZE], path[3 * PMK_FILE_NAME_SIZE];
    if (!pmk_is_kernel_name(event.bytes, event.length))
        return PMK_OK;
    for (size_t i = 0; i <= event.length; i++)
        lower[i] = (char)(i < event.length ? pmk_lower(event.bytes[i]) : 0);
    struct pmk_names names;
    pmk_host_list_names(&context->host, PMK_PMU_FOLDER, &names);
    const struct pmk_names *cores = pmk_core_pmus(context);
    size_t core_count = cores ? cores->count : 0;
    pmk_status status = PMK_OK;
    /* The core PMUs come first and in their order, and their names hide the uncore's. */
    for (size_t i = 0; i < core_count + names.count && !status; i++) {
        const char *name = i < core_count ? cores->items[i] : names.items[i - core_count];
        if (i == core_count && walk->count)
            break;
        snprintf(path, sizeof path, PMK_PMU_FOLDER "/%s/events/%s", name, lower);
        if (!pmk_host_probe(&context->host, path))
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
        bool mixed = !strncmp(pmk_ask_kernel(context, forced, pmu, &spare)->name, "cpu_", 4) ||
                     (forced->core_type && context->host.core_type_count > 1);
        return mixed ? visit_pmu(walk, pmu) : PMK_OK;
    }
    if (pmk_host_is_imagined(&context->host)) {
        /* Of the identities that give several core PMUs, only x86's are kinds of core. */
        int cores[PMK_MAX_CORE_TYPES];
        size_t count = list_cores(context, cores);
        const struct pmk_model *first = context->candidates[0].unit.model;
        bool mixed = count > 1 && (context->host.core_type_count > 1 ||
                                   !strcmp(pmk_at(first, first->arch), "x86"));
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
        strcmp(candidate->core_type->id.vendor, "arm") != 0 || candidate->forced)
        return PMK_OK;
    const struct pmk_names *names = pmk_core_pmus(context);
    pmk_status status = PMK_OK;
    for (size_t i = 0; names && names->count > 1 && i < names->count && !status; i++)
        if (box_named(context, names->items[i]) < 0 &&
            has_same_cores(context, candidate, names->items[i]))
            status = visit_name(walk, names->items[i]);
    return status;
}

pmk_status pmk_each_further_box(struct pmk_device_walk *walk, int pmu)
{
    const pmk_context *context = walk->context;
    const struct pmk_candidate *candidate = pmk_candidate_of(context, pmu);
    if (!candidate || pmu == candidate->unit.first_pmu ||
        pmu != candidate->unit.first_pmu + (int)candidate->unit.box_count - 1)
        return PMK_OK;
    struct pmk_kernel_box spare;
    const struct pmk_kernel_box *last = pmk_ask_kernel(context, candidate, pmu, &spare);
    const char *bar = strrchr(last->name, '_');
    uint64_t number;
    if (last->type < 0 || !bar || !pmk_parse_number(bar + 1, strlen(bar + 1), 10, &number))
        return PMK_OK;
    pmk_status status;
    size_t before;
    do {
        char name[PMK_KERNEL_NAME_SIZE];
        snprintf(name, sizeof name, "%.*s_%" PRIu64, (int)(bar - last->name), last->name, ++number);
        before = walk->count;
        status = box_named(context, name) < 0 ? visit_name(walk, name) : PMK_OK;
    } while (!status && walk->count > before);
    return status;
}
