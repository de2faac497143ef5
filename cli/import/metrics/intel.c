/* Intel's JSON files of metrics. A top-down metric has a short BaseFormula, in lower case, which
 * names others as tma_NAME. Any other has only a Formula, over the aliases that its entry lists. */
#include "import/metrics/formula.h"
#include "import/metrics/intel_names.h"
#include "import/metrics/readers.h"
#include "import/reader.h"

struct reader {
    struct import_metric_set *set;
    json_t *by_legacy_name; /* the metrics' names, by the names that thresholds use */
    const json_t *entry;
};

/* The `wanted` string of the item of `list` whose `key` is `value`, or NULL. */
static const char *look_up(const json_t *list, const char *key, const char *value,
                           const char *wanted)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (pmk_same_name(import_json_text(json_array_get(list, i), key), value))
            return import_json_text(json_array_get(list, i), wanted);
    return NULL;
}

static char *resolve_base_name(void *state, const char *name)
{
    const struct reader *reader = state;
    const struct import_metric *metric =
        pmk_matches("tma_*", name) ? import_find_metric(reader->set, name + strlen("tma_")) : NULL;
    if (metric)
        return import_format("%s", metric->name);
    if (pmk_same_name(name, "tsc"))
        return import_intel_tsc(import_find_metric(reader->set, "Info_System_CPUs_Utilized"));
    char *constant = import_intel_constant(name);
    const char *event = look_up(json_object_get(reader->entry, "Events"), "Name", name, "Name");
    return constant || *name == '#' ? constant : import_event_operand(event ? event : name);
}

/* An alias may have the number of a box after it, as in a[0]. */
static char *resolve_alias(void *state, const char *word)
{
    const struct reader *reader = state;
    size_t length = strcspn(word, "[");
    char *alias = cli_copy(word, length), *text;
    const char *event = look_up(json_object_get(reader->entry, "Events"), "Alias", alias, "Name");
    const char *constant =
        look_up(json_object_get(reader->entry, "Constants"), "Alias", alias, "Name");
    if (event)
        text = import_format("%s%s", event, word + length);
    else if (constant && *constant && !constant[strspn(constant, "0123456789.")])
        text = import_format("%s", constant);
    else
        text = import_intel_constant(constant ? constant : word);
    free(alias);
    return text;
}

static const struct import_metric *threshold_metric(const struct reader *reader, const char *word)
{
    const json_t *rule = json_object_get(reader->entry, "Threshold");
    const char *aliased =
        look_up(json_object_get(rule, "ThresholdMetrics"), "Alias", word, "Value");
    const char *legacy = aliased ? aliased : word;
    char *key = cli_copy(legacy, strcspn(legacy, "("));
    const char *name = import_json_text(reader->by_legacy_name, key);
    free(key);
    return import_find_metric(reader->set, name);
}

static char *resolve_threshold_name(void *state, const char *word)
{
    const struct import_metric *metric = threshold_metric(state, word);
    return metric ? import_format("%s", metric->name) : NULL;
}

/* Our thresholds see a node as a fraction. So do those of Intel's small cores, which write a node
 * as NAME(%). The others write an alias and a percentage, as in "a > 15", which becomes 0.15. */
static char *threshold_in_fractions(const struct reader *reader, const char *text)
{
    struct import_text out = {0};
    import_add(&out, "%s", "");
    while (*text) {
        size_t length = strcspn(text, " ()");
        char *word = cli_copy(text, length), *end;
        const struct import_metric *metric = length ? threshold_metric(reader, word) : NULL;
        text += length;
        if (!length) {
            import_add_bytes(&out, text++, 1);
        } else if (strncmp(text, "(%)", 3) == 0 || !metric || !metric->scale) {
            import_add(&out, "%s", word);
            text += strncmp(text, "(%)", 3) == 0 ? 3 : 0;
        } else if (strncmp(text, " > ", 3) == 0 && strtod(text + 3, &end) > 0 &&
                   strchr("&|)", end[strspn(end, " ")])) {
            import_add(&out, "%s > %.12g", word, strtod(text + 3, NULL) / 100);
            text = end;
        } else {
            import_add(&out, "(100 * %s)", word);
        }
        free(word);
    }
    return out.bytes;
}

/* No name starts with an underscore, so a space before one has strayed into a name. */
static char *without_stray_spaces(const char *text)
{
    char *copy = import_format("%s", text), *out = copy;
    for (const char *c = text; *c; c++)
        if (*c != ' ' || c[strspn(c, " ")] != '_')
            *out++ = *c;
    *out = '\0';
    return copy;
}

static void read_formulas(struct reader *reader, struct import_metric *metric)
{
    char *base = without_stray_spaces(import_json_text(reader->entry, "BaseFormula"));
    if (*base)
        metric->formula = import_translate(base, resolve_base_name, reader, metric, NULL);
    else
        metric->formula = import_translate(import_json_text(reader->entry, "Formula"),
                                           resolve_alias, reader, metric, NULL);
    free(base);
    const char *rule = import_json_text(json_object_get(reader->entry, "Threshold"), "Formula");
    if (*rule) {
        char *text = threshold_in_fractions(reader, rule);
        metric->threshold = import_translate(text, resolve_threshold_name, reader, metric, NULL);
        free(text);
    }
}

/* ResolutionLevels lists where a metric has a meaning. The others that it names are boxes. */
static pmk_scope least_scope(const char *levels)
{
    if (!*levels || strstr(levels, "THREAD"))
        return PMK_SCOPE_THREAD;
    if (strstr(levels, "CORE"))
        return PMK_SCOPE_CORE;
    return strcmp(levels, "SYSTEM") == 0 ? PMK_SCOPE_MACHINE : PMK_SCOPE_PACKAGE;
}

static void read_terms(struct import_metric *metric, const json_t *entry)
{
    const char *unit = import_json_text(entry, "UnitOfMeasure");
    const char *parent = import_json_text(entry, "ParentCategory");
    import_set_unit(metric, unit);
    /* A node's short formula gives a fraction. Those of other percentages multiply by 100. */
    if (*import_json_text(entry, "BaseFormula") && metric->unit && strcmp(metric->unit, "%") == 0 &&
        !pmk_matches("Info_*", metric->name) && !pmk_matches("Bottleneck_*", metric->name)) {
        import_make_percentage(metric);
        metric->root = !*parent && json_integer_value(json_object_get(entry, "Level")) <= 1;
    } else if (!metric->unit) {
        import_set_unit(metric, import_intel_unit(import_json_text(entry, "CountDomain")));
    }
    metric->parent = *parent ? import_format("%s", parent) : NULL;
    metric->scope = least_scope(import_json_text(entry, "ResolutionLevels"));
    import_add_groups(metric, import_json_text(entry, "MetricGroup"));
    import_add_samples(metric, import_json_text(entry, "LocateWith"));
}

static void read_entries(struct import_metric_set *set, const json_t *entries)
{
    struct reader reader = {set, json_object(), NULL};
    const json_t **owners = cli_allocate(json_array_size(entries) + 1, sizeof(const json_t *));
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        struct import_metric *metric =
            import_new_metric(set, import_json_text(entry, "MetricName"));
        if (!metric)
            continue;
        owners[set->count - 1] = entry;
        read_terms(metric, entry);
        const char *legacy = import_json_text(entry, "LegacyName");
        char *key = cli_copy(legacy, strcspn(legacy, "("));
        json_object_set_new(reader.by_legacy_name, key, json_string(metric->name));
        free(key);
    }
    for (size_t i = 0; i < set->count; i++) {
        reader.entry = owners[i];
        read_formulas(&reader, set->items[i]);
    }
    free((void *)owners);
    json_decref(reader.by_legacy_name);
}

static bool has_smt(const struct import_metric_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i]->formula && strstr(set->items[i]->formula, "#smt_on"))
            return true;
    return false;
}

/* Whether a metric is about the core by its name or its formula, or names one in `of_core`. */
static bool needs_core(const struct import_metric_set *set, const struct import_metric *metric,
                       const bool *of_core)
{
    const char *rest = metric->formula ? metric->formula : "";
    bool needs = pmk_matches("Info_*Core_*", metric->name) || strstr(rest, "#smt_on");
    for (char *name; !needs && (name = import_next_operand(&rest)); free(name)) {
        long named = import_metric_number(set, name);
        needs = named >= 0 && of_core[named];
    }
    return needs;
}

/* Where the top of the tree needs a whole core, Intel's files say that of nearly every metric, even
 * of a count of instructions. The formulas then decide, as they do for the spreadsheet. */
static void derive_core_scopes(const struct import_metric_set *set)
{
    bool *of_core = cli_allocate(set->count, sizeof *of_core);
    for (bool is_growing = true; is_growing;) {
        is_growing = false;
        for (size_t i = 0; i < set->count; i++)
            if (!of_core[i] && set->items[i]->scope <= PMK_SCOPE_CORE &&
                needs_core(set, set->items[i], of_core))
                is_growing = of_core[i] = true;
    }
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i]->scope <= PMK_SCOPE_CORE)
            set->items[i]->scope = of_core[i] ? PMK_SCOPE_CORE : PMK_SCOPE_THREAD;
    free(of_core);
}

/* If no formula asks whether SMT is on, the core has none, and one thread is a whole core. */
static void narrow_scopes(const struct import_metric_set *set)
{
    const struct import_metric *top = import_find_metric(set, "Retiring");
    if (!has_smt(set)) {
        for (size_t i = 0; i < set->count; i++)
            if (set->items[i]->scope == PMK_SCOPE_CORE)
                set->items[i]->scope = PMK_SCOPE_THREAD;
    } else if (top && top->scope == PMK_SCOPE_CORE) {
        derive_core_scopes(set);
    }
}

/* Beside graniterapids_metrics.json is graniterapids_retire_latency.json. */
static int read_latencies(const char *metrics_path, struct import_metric_set *set)
{
    const char *suffix = strstr(import_base_name(metrics_path), "_metrics");
    if (!suffix)
        return CLI_OK;
    char *path = import_format("%.*s_retire_latency%s", (int)(suffix - metrics_path), metrics_path,
                               suffix + strlen("_metrics"));
    bool exists = import_is_file(path);
    json_t *document = exists ? import_load_json(path) : NULL, *figures;
    const char *event;
    json_object_foreach(json_object_get(document, "Data"), event, figures)
    {
        const json_t *mean = json_object_get(figures, "MEAN");
        if (json_is_number(mean) && json_number_value(mean) >= 0 && import_is_plain_name(event))
            import_add(&set->latencies, "  latency %s %.12g\n", event, json_number_value(mean));
    }
    int status = exists && !document ? CLI_FAILED : CLI_OK;
    json_decref(document);
    free(path);
    return status;
}

int import_read_intel_metrics(const char *path, struct import_metric_set *set)
{
    json_t *document = import_load_json(path);
    if (!document)
        return CLI_FAILED;
    const json_t *header = json_object_get(document, "Header");
    const char *tma = import_json_text(header, "TmaVersion");
    set->source = import_format("Intel's %s, version %.20s%s%.20s", import_base_name(path),
                                import_json_text(header, "Version"), *tma ? ", TMA " : "", tma);
    read_entries(set, json_object_get(document, "Metrics"));
    narrow_scopes(set);
    json_decref(document);
    return read_latencies(path, set);
}
