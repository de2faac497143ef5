#include "api/kernel_walk.h"

#include "base/sized.h"
#include "event/dialect.h"
#include "host/tracefs.h"

pmk_status pmk_kernel_pmu_get(const pmk_context *context, int pmu, pmk_pmu_info *info)
{
    const struct pmk_kernel_pmu *it = pmk_kernel_pmu_at(context, pmu);
    if (!it)
        return PMK_ERR_ARGUMENT;
    const struct pmk_sysfs_pmu *sysfs = &it->sysfs;
    pmk_pmu_info ours = {
        .name = it->node.name,
        .model = it->node.name,
        .title = "Described by the kernel",
        .arch = "any",
        .kernel_pmu = it->node.name,
        .cpus = sysfs->cpus,
        .perf_type = sysfs->type,
        .kind = sysfs->shared         ? PMK_KIND_UNCORE
                : pmk_is_core_pmu(it) ? PMK_KIND_CORE
                                      : PMK_KIND_OS,
        .flags = PMK_PMU_PRESENT | PMK_PMU_FROM_KERNEL | (context->host.root ? 0 : PMK_PMU_REAL),
        .event_count = (int)sysfs->event_names.count,
        .max_codes = 1,
        .levels =
            pmk_filters_levels(it) ? PMK_LEVEL_USER | PMK_LEVEL_KERNEL | PMK_LEVEL_HYPERVISOR : 0,
    };
    for (size_t i = 0; i < sysfs->format_names.count; i++)
        if (sysfs->formats[i].word >= ours.max_codes)
            ours.max_codes = sysfs->formats[i].word + 1;
    return pmk_sized_write(info, &ours, sizeof ours);
}

int pmk_tracepoint_model(const pmk_context *context)
{
    const struct pmk_model *perf = pmk_generic_unit(context)->model;
    struct pmk_input name = {PMK_TRACEPOINT_MODEL, sizeof PMK_TRACEPOINT_MODEL - 1};
    const struct pmk_entry *event = pmk_find_event(perf, name, pmk_whole_word(name));
    return event ? (int)pmk_entry_number(perf, event) : -1;
}

static pmk_status get_subsystem(const pmk_context *context, const struct pmk_subsystem *subsystem,
                                pmk_dialect dialect, pmk_event_info *info)
{
    const struct pmk_model *perf = pmk_generic_unit(context)->model;
    int like = pmk_tracepoint_model(context);
    if (like < 0 || !pmk_is_dialect(dialect))
        return PMK_ERR_ARGUMENT;
    const struct pmk_entry *entry = pmk_real_event(perf, pmk_entry(perf, (uint32_t)like));
    const struct pmk_names *tracepoints = pmk_tracepoints_of(context, subsystem);
    if (!tracepoints)
        return PMK_ERR_NO_MEMORY;
    pmk_event_info ours = {
        .name = subsystem->node.name,
        .description = "Tracepoints of the kernel",
        .flags = PMK_EVENT_TRACEPOINT | PMK_EVENT_NEEDS_UMASK,
        .umask_count = (int)tracepoints->count,
        .modifier_count = pmk_bit_count(pmk_accepted_modifiers(perf, entry, dialect)),
        .group_count = 1,
    };
    return pmk_sized_write(info, &ours, sizeof ours);
}

/* The PMU of sysfs that has this event, or NULL. */
static const struct pmk_sysfs_pmu *owner_of(const pmk_context *context, int pmu, int event,
                                            pmk_dialect dialect)
{
    const struct pmk_kernel_pmu *it = pmk_kernel_pmu_at(context, pmu);
    bool valid =
        it && event >= 0 && (size_t)event < it->sysfs.event_names.count && pmk_is_dialect(dialect);
    return valid ? &it->sysfs : NULL;
}

pmk_status pmk_kernel_event_get(const pmk_context *context, int pmu, int event, pmk_dialect dialect,
                                pmk_event_info *info)
{
    const struct pmk_subsystem *subsystem = pmk_subsystem_at(context, pmu, event);
    if (subsystem)
        return get_subsystem(context, subsystem, dialect, info);
    const struct pmk_sysfs_pmu *sysfs = owner_of(context, pmu, event, dialect);
    if (!sysfs)
        return PMK_ERR_ARGUMENT;
    const char *terms = sysfs->events[event].terms;
    pmk_event_info ours = {
        .name = sysfs->event_names.items[event],
        .description = terms ? terms : "Its file in sysfs cannot be read",
        .modifier_count = (int)sysfs->format_names.count,
    };
    char text[PMK_KERNEL_NAME_SIZE + PMK_FILE_NAME_SIZE + 2];
    struct pmk_text spelling = pmk_text_start(text, sizeof text);
    pmk_text_addf(&spelling, "%s/%s/", pmk_kernel_pmu_at(context, pmu)->node.name, ours.name);
    pmk_encoding encoding;
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    if (!pmk_encode(context, text, NULL, &encoding, NULL))
        ours.code = encoding.perf.config;
    return pmk_check_exhaustion(&context->host, mark, pmk_sized_write(info, &ours, sizeof ours),
                                NULL);
}

pmk_status pmk_kernel_umask_get(const pmk_context *context, int pmu, int event, int umask,
                                pmk_umask_info *info)
{
    const struct pmk_subsystem *subsystem = pmk_subsystem_at(context, pmu, event);
    const struct pmk_names *names = subsystem ? pmk_tracepoints_of(context, subsystem) : NULL;
    if (subsystem && !names)
        return PMK_ERR_NO_MEMORY;
    if (!names || umask < 0 || (size_t)umask >= names->count)
        return PMK_ERR_ARGUMENT;
    pmk_umask_info ours = {
        .name = names->items[umask],
        .description = "Tracepoint",
        .flags = PMK_EVENT_TRACEPOINT | PMK_EVENT_ALONE,
    };
    /* One that has gone since it was listed keeps its number, with the code 0. */
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    if (pmk_read_tracepoint(&context->host, subsystem->node.name, ours.name, &ours.code))
        ours.code = 0;
    return pmk_check_exhaustion(&context->host, mark, pmk_sized_write(info, &ours, sizeof ours),
                                NULL);
}

pmk_status pmk_kernel_modifier_get(const pmk_context *context, int pmu, int event,
                                   pmk_dialect dialect, int modifier, pmk_modifier_info *info)
{
    const struct pmk_sysfs_pmu *sysfs = owner_of(context, pmu, event, dialect);
    if (!sysfs || modifier < 0 || (size_t)modifier >= sysfs->format_names.count)
        return PMK_ERR_ARGUMENT;
    uint64_t max = pmk_field_max(sysfs->formats[modifier].mask);
    pmk_modifier_info ours = {
        .name = sysfs->format_names.items[modifier],
        .description = "a field that the kernel describes",
        .max = max,
        .flags = max == 1 ? PMK_MODIFIER_BOOLEAN : 0,
        .id = modifier,
    };
    return pmk_sized_write(info, &ours, sizeof ours);
}

/* The format that comes next by word, then from the low bit up; or -1. */
static int next_format(const struct pmk_sysfs_pmu *sysfs, int *place)
{
    int next = -1, least = INT32_MAX;
    for (int i = 0; i < (int)sysfs->format_names.count; i++) {
        struct pmk_sysfs_format format = sysfs->formats[i];
        int at = format.mask ? format.word * 64 + pmk_lowest_bit(format.mask) : -1;
        if (at > *place && at < least) {
            next = i;
            least = at;
        }
    }
    *place = least;
    return next;
}

pmk_status pmk_kernel_field_get(const pmk_context *context, const pmk_encoding *encoding, int field,
                                pmk_field_info *info)
{
    const struct pmk_kernel_pmu *it = encoding ? pmk_kernel_pmu_at(context, encoding->pmu) : NULL;
    if (!it || field < 0 || encoding->flags & PMK_ENCODING_GENERIC)
        return PMK_ERR_ARGUMENT;
    int place = -1, found = next_format(&it->sysfs, &place);
    for (; found >= 0 && field > 0; field--)
        found = next_format(&it->sysfs, &place);
    if (found < 0 || (uint32_t)it->sysfs.formats[found].word >= encoding->code_count)
        return PMK_ERR_ARGUMENT;
    struct pmk_sysfs_format format = it->sysfs.formats[found];
    pmk_field_info ours = {
        .register_name = pmk_config_names[format.word],
        .name = it->sysfs.format_names.items[found],
        .description = "",
        .mask = format.mask,
        .value = pmk_field_take(format.mask, encoding->codes[format.word]),
        .code = format.word,
    };
    return pmk_sized_write(info, &ours, sizeof ours);
}
