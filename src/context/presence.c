/* Which candidates the kernel exports, asked only when a box is named. */
#include "context/host.h"
#include "context/kernel.h"
#include "host/facts.h"

#include <errno.h>
#include <stdlib.h>

const struct pmk_candidate *pmk_candidate_of(const pmk_context *context, int pmu)
{
    for (size_t i = 0; i < context->searched_count; i++) {
        const struct pmk_candidate *candidate = &context->candidates[i];
        if ((uint32_t)(pmu - candidate->unit.first_pmu) < candidate->unit.box_count)
            return candidate;
    }
    return NULL;
}

static bool try_name(const pmk_context *context, const char *name, size_t length,
                     struct pmk_kernel_box *answer)
{
    struct pmk_text text = pmk_text_start(answer->name, sizeof answer->name);
    pmk_text_add_bytes(&text, name, length);
    answer->type = pmk_host_pmu_type(&context->host, answer->name);
    return answer->type >= 0;
}

static bool try_names(const pmk_context *context, const char *names, struct pmk_kernel_box *answer)
{
    for (const char *name = names; *name; name += strspn(name, ",")) {
        size_t length = strcspn(name, ",");
        if (try_name(context, name, length, answer))
            return true;
        name += length;
    }
    struct pmk_text text = pmk_text_start(answer->name, sizeof answer->name);
    pmk_text_add_bytes(&text, names, strcspn(names, ","));
    return false;
}

bool pmk_is_box_of(const struct pmk_model *model, const char *name)
{
    return model->kind == PMK_KIND_UNCORE &&
           pmk_name_fits_numbered(pmk_string_or_null(model, model->box_patterns), name);
}

bool pmk_is_listed_box(const pmk_context *context, const char *name)
{
    for (size_t i = 0; i < context->candidate_count; i++) {
        const struct pmk_unit *unit = &context->candidates[i].unit;
        for (uint32_t box = 0; box < unit->box_count; box++)
            if (pmk_name_fits_numbered(pmk_unit_kernel_names(unit, box), name))
                return true;
    }
    return false;
}

/* Linux numbers some boxes by their place on the chip. If it exports a unit under none of the
 * numbers in the data, the model's first box stands for the first that it does export. */
static void try_unlisted_boxes(const pmk_context *context, const struct pmk_model *model,
                               struct pmk_kernel_box *answer)
{
    struct pmk_names names = {0};
    if (model->kind == PMK_KIND_UNCORE && model->box_patterns)
        pmk_host_list_names(&context->host, PMK_PMU_FOLDER, &names);
    const char *first = NULL;
    bool has_listed = false;
    for (size_t i = 0; i < names.count && !has_listed; i++) {
        if (!pmk_is_box_of(model, names.items[i]))
            continue;
        has_listed = pmk_is_listed_box(context, names.items[i]);
        first = first ? first : names.items[i];
    }
    if (first && !has_listed)
        try_name(context, first, strlen(first), answer);
    pmk_names_free(&names);
}

bool pmk_pmu_covers(const pmk_context *context, const char *name, int cpu)
{
    char list[PMK_CPU_LIST_SIZE];
    struct pmk_cpu_set set;
    return !pmk_host_read_pmu(&context->host, name, "cpus", list, sizeof list) &&
           pmk_cpu_set_parse(list, &set) && pmk_cpu_set_has(&set, cpu);
}

/* Where firmware names a core's PMU, it is found by the CPUs that it covers. Returns false if they
 * do not tell, and the model's names must be tried. */
static bool try_cpus(const pmk_context *context, const struct pmk_core_type *core_type,
                     struct pmk_kernel_box *answer)
{
    const struct pmk_host *host = &context->host;
    if (!core_type || !(context->cpu_traits & PMK_CPU_PMU_BY_CPUS) || pmk_host_is_imagined(host))
        return false;
    const struct pmk_names *cores = pmk_core_pmus(context);
    if (!cores || !cores->count)
        return false;
    for (size_t i = 0; i < cores->count; i++)
        if ((cores->count == 1 && host->core_type_count == 1) ||
            pmk_pmu_covers(context, cores->items[i], core_type->first_cpu))
            return try_name(context, cores->items[i], strlen(cores->items[i]), answer);
    *answer->name = '\0';
    return core_type->first_cpu >= 0;
}

static void set_plain_cpu(struct pmk_kernel_box *answer)
{
    answer->type = PMK_TYPE_RAW;
    memcpy(answer->name, PMK_SOLE_CORE_PMU, sizeof PMK_SOLE_CORE_PMU);
}

/* For a core type that the kernel does not export by its own name. In a guest, or with one type of
 * core, the kernel has a sole core PMU, which is taken for the biggest core. */
static void settle_hybrid(const pmk_context *context, const struct pmk_candidate *candidate,
                          struct pmk_kernel_box *answer)
{
    const struct pmk_host *host = &context->host;
    enum pmk_core_place place = candidate ? candidate->place : PMK_NO_CORE;
    if (place == PMK_ONLY_CORE || !strcmp(answer->name, PMK_SOLE_CORE_PMU) ||
        (place == PMK_BIGGEST_CORE && !pmk_host_is_imagined(host) &&
         pmk_host_pmu_type(host, PMK_SOLE_CORE_PMU) >= 0))
        set_plain_cpu(answer);
    else if (pmk_has_raw_type(answer->name))
        answer->type = PMK_TYPE_RAW;
    answer->present = place == PMK_SMALLER_CORE &&
                      !(candidate->unit.model->traits & PMK_TRAIT_IF_EXPORTED) &&
                      !pmk_host_has_core_pmu(host);
}

static void read_kernel(const pmk_context *context, const struct pmk_candidate *candidate, int pmu,
                        struct pmk_kernel_box *answer)
{
    struct pmk_unit unit = pmk_unit_of_pmu(context, pmu);
    const char *names = pmk_unit_kernel_names(&unit, 0);
    *answer = (struct pmk_kernel_box){.type = PMK_TYPE_UNKNOWN};
    if (unit.model->kind == PMK_KIND_OS ||
        try_cpus(context, candidate ? candidate->core_type : NULL, answer))
        answer->present = answer->type >= 0;
    else if (unit.model->kind == PMK_KIND_CORE && (!names || !strcmp(names, PMK_SOLE_CORE_PMU)))
        set_plain_cpu(answer);
    else if (!names)
        answer->type = PMK_TYPE_RAW;
    else if (!try_names(context, names, answer) &&
             (pmk_has_raw_type(answer->name) || pmk_names_a_core_type(answer->name)))
        settle_hybrid(context, candidate, answer);
    if (answer->type < 0 && candidate && !candidate->certain && pmu == candidate->unit.first_pmu)
        try_unlisted_boxes(context, unit.model, answer);
    answer->present |= answer->type >= 0;
    if (pmk_is_subset(unit.model) && candidate && !candidate->certain)
        answer->present = pmk_host_has_architectural_pmu(&context->host);
    if (unit.model->traits & PMK_TRAIT_CPUID_EVENTS && candidate && !candidate->forced)
        answer->denied_events = pmk_host_denied_events(&context->host);
}

const struct pmk_kernel_box *pmk_ask_kernel_now(const pmk_context *context,
                                                const struct pmk_candidate *candidate, int pmu,
                                                struct pmk_kernel_box *spare)
{
    _Atomic(const struct pmk_kernel_box *) *slot =
        candidate ? &candidate->kernel[pmu - candidate->unit.first_pmu] : NULL;
    const struct pmk_kernel_box *known = NULL;
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    read_kernel(context, candidate, pmu, spare);
    if (!slot || pmk_exhaustion_since(&context->host, mark))
        return spare;
    struct pmk_kernel_box *kept = malloc(sizeof *kept);
    if (!kept) {
        pmk_note_failure(&context->host, ENOMEM);
        return spare;
    }
    *kept = *spare;
    if (atomic_compare_exchange_strong(slot, &known, kept))
        return kept;
    free(kept);
    return known;
}

void pmk_forget_kernel(struct pmk_candidate *candidate)
{
    for (uint32_t i = 0; i < candidate->unit.box_count; i++)
        free((void *)atomic_load(&candidate->kernel[i]));
    free(candidate->kernel);
}

bool pmk_is_disabled(const pmk_context *context, const char *name)
{
    for (const char *item = context->disabled; item && *item; item += strspn(item, ",")) {
        size_t length = strcspn(item, ",");
        for (const char *at = name; length && *at; at++)
            if (!strncmp(at, item, length))
                return true;
        item += length;
    }
    return false;
}

bool pmk_box_is_present(const pmk_context *context, const struct pmk_candidate *candidate,
                        uint32_t box)
{
    if (context->disabled && pmk_is_disabled(context, pmk_unit_box_name(&candidate->unit, box)))
        return false;
    struct pmk_kernel_box spare;
    return candidate->certain ||
           pmk_ask_kernel(context, candidate, candidate->unit.first_pmu + (int)box, &spare)
               ->present;
}

static const char *cpus_of(const pmk_context *context, const struct pmk_kernel_box *box)
{
    _Atomic(const char *) *slot = &((struct pmk_kernel_box *)box)->cpus;
    const char *cpus = atomic_load(slot);
    char *read = NULL;
    bool shared;
    if (!cpus && !pmk_sysfs_read_cpus(&context->host, box->name, &read, &shared)) {
        cpus = read ? pmk_keep_string(context, read, strlen(read)) : "";
        atomic_store(slot, cpus);
    }
    free(read);
    return cpus && *cpus ? cpus : NULL;
}

/* Describes a PMU that the machine lacks from the data alone, so that walking hundreds of them
 * reads no file. */
static void describe_absent(const pmk_context *context, struct pmk_unit unit, pmk_pmu_info *info)
{
    const char *names = pmk_unit_kernel_names(&unit, 0);
    if (!names && unit.model->kind == PMK_KIND_CORE)
        names = PMK_SOLE_CORE_PMU;
    if (names && pmk_has_raw_type(names))
        info->perf_type = PMK_TYPE_RAW;
    info->kernel_pmu =
        names && strchr(names, ',') ? pmk_keep_string(context, names, strcspn(names, ",")) : names;
}

void pmk_describe_box(const pmk_context *context, int pmu, pmk_pmu_info *info)
{
    const struct pmk_candidate *candidate = pmk_candidate_of(context, pmu);
    struct pmk_kernel_box spare;
    const struct pmk_kernel_box *box =
        candidate ? pmk_ask_kernel(context, candidate, pmu, &spare) : &spare;
    info->perf_type = PMK_TYPE_UNKNOWN;
    if (!candidate || box == &spare) {
        describe_absent(context, pmk_unit_of_pmu(context, pmu), info);
        return;
    }
    info->perf_type = box->type;
    info->kernel_pmu = *box->name ? box->name : NULL;
    if (box->type >= 0 && *box->name && strcmp(box->name, PMK_SOLE_CORE_PMU) != 0)
        info->cpus = cpus_of(context, box);
    /* A model that stands for many CPUs has the counters that this one reports. */
    struct pmk_counter_sets sets;
    if (candidate->unit.model->traits & (PMK_TRAIT_ARCHITECTURAL | PMK_TRAIT_GENERIC) &&
        candidate->core_type && pmk_host_counters(&context->host, &sets)) {
        info->counters = pmk_bit_count(sets.general);
        info->fixed_counters = pmk_bit_count(sets.fixed);
    }
}
