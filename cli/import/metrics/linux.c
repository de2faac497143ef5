/* The metrics in a folder of Linux's pmu-events: the entries that have a MetricExpr. */
#include "import/metrics/formula.h"
#include "import/metrics/readers.h"
#include "import/reader.h"

static const struct {
    const char *theirs, *ours;
} constants[] = {
    {"#slots", "#slots"},           {"#smt_on", "#smt_on"},        {"#num_cores", "#cores"},
    {"#num_packages", "#packages"}, {"#num_cpus_online", "#cpus"}, {"#system_tsc_freq", "#tsc_hz"},
};

/* In a name, a backslash escapes the next character, and @ stands for a slash. */
static char *resolve(void *state, const char *name)
{
    for (size_t i = 0; i < PMK_COUNT_OF(constants); i++)
        if (pmk_same_name(constants[i].theirs, name))
            return import_format("%s", constants[i].ours);
    const struct import_metric *metric = import_find_metric(state, name);
    if (metric || *name == '#')
        return metric ? import_format("%s", metric->name) : NULL;
    char event[IMPORT_MAX_NAME + 1], *out = event;
    for (const char *c = name; *c; c++) {
        c += *c == '\\' && c[1];
        *out++ = (char)(*c == '@' ? '/' : *c);
    }
    *out = '\0';
    return import_event_operand(event);
}

/* ScaleUnit is a number and then a unit, as in "100%" or "6.4e-5MB/s". */
static void read_scale(struct import_metric *metric, const char *text)
{
    char *unit;
    double scale = strtod(text, &unit);
    if (unit != text && !(scale > 0 && scale < 1e30))
        import_reject_metric(metric, "its ScaleUnit is out of range");
    else if (unit != text && scale != 1)
        metric->scale = import_format("%.15g", scale);
    import_set_unit(metric, unit);
}

/* The group PARENT_group holds a node's children. "Default" is what perf counts if not told. */
static void read_groups(const struct import_metric_set *set, struct import_metric *metric,
                        const char *list)
{
    for (char *group; (group = import_next_item(&list)); free(group)) {
        bool is_top = pmk_same_name(group, "TopdownL1");
        metric->root |= is_top || pmk_same_name(group, "PipelineL1");
        if (!is_top && !pmk_same_name(group, "Default"))
            import_add_groups(metric, group);
        if (!import_ends_with(group, "_group") || metric->parent)
            continue;
        group[strlen(group) - strlen("_group")] = '\0';
        const struct import_metric *parent = import_find_metric(set, group);
        metric->parent = parent ? import_format("%s", parent->name) : NULL;
    }
    metric->root &= !metric->parent;
}

static void read_entry(struct import_metric_set *set, struct import_metric *metric,
                       const json_t *entry)
{
    const char *threshold = import_json_text(entry, "MetricThreshold");
    metric->formula =
        import_translate(import_json_text(entry, "MetricExpr"), resolve, set, metric, NULL);
    if (*threshold)
        metric->threshold = import_translate(threshold, resolve, set, metric, NULL);
    if (strcmp(import_json_text(entry, "PerPkg"), "1") == 0)
        metric->scope = PMK_SCOPE_PACKAGE;
    read_scale(metric, import_json_text(entry, "ScaleUnit"));
    read_groups(set, metric, import_json_text(entry, "MetricGroup"));
}

/* An entry with ArchStdEvent takes the keys that it lacks from Arm's standard metric. */
static void inherit(json_t *entry, const json_t *standard)
{
    const char *name = import_json_text(entry, "ArchStdEvent");
    for (size_t i = 0; *name && i < json_array_size(standard); i++)
        if (pmk_same_name(import_json_text(json_array_get(standard, i), "MetricName"), name))
            json_object_update_missing(entry, json_array_get(standard, i));
}

/* Names the file's metrics in `set`, and keeps the entry of each at the same place in `entries`. */
static void collect(struct import_metric_set *set, json_t *entries, const json_t *file,
                    const json_t *standard, const char *kernel_pmu)
{
    for (size_t i = 0; i < json_array_size(file); i++) {
        json_t *entry = json_array_get(file, i);
        inherit(entry, standard);
        const char *unit = import_json_text(entry, "Unit");
        const char *name = import_json_text(entry, "MetricName");
        if (!*name || (kernel_pmu && *unit && !pmk_same_name(unit, kernel_pmu)))
            continue;
        /* Some files have a group in front of the name, by mistake. */
        const char *semicolon = strrchr(name, ';');
        if (import_new_metric(set, semicolon ? semicolon + 1 : name))
            json_array_append(entries, entry);
    }
}

int import_read_linux_metrics(const struct import_paths *files, const char *release,
                              const char *kernel_pmu, struct import_metric_set *set)
{
    if (!files->count)
        return CLI_OK;
    char *folder = import_parent(files->items[0]);
    char *standard_path = import_find_above(files->items[0], "sbsa.json");
    json_t *standard = standard_path ? import_load_json(standard_path) : NULL;
    json_t *entries = json_array();
    int status = standard_path && !standard ? CLI_FAILED : CLI_OK;
    for (size_t i = 0; i < files->count && status == CLI_OK; i++) {
        if (IMPORT_RULE("skip-metrics", import_base_name(files->items[i])))
            continue;
        json_t *file = import_load_json(files->items[i]);
        status = file ? CLI_OK : CLI_FAILED;
        collect(set, entries, file, standard, kernel_pmu);
        json_decref(file);
    }
    for (size_t i = 0; i < set->count; i++)
        read_entry(set, set->items[i], json_array_get(entries, i));
    set->source = import_format("Linux%s%s, pmu-events folder %s", release ? " " : "",
                                release ? release : "", import_base_name(folder));
    json_decref(entries);
    json_decref(standard);
    free(standard_path);
    free(folder);
    return status;
}
