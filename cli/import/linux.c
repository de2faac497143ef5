/* Linux's pmu-events files: a list of events and metrics, in a folder for each CPU. */
#include "import/reader.h"

/* An architecture's standard events lie beside its mapfile; a CPU's files refer to them by name. */
struct standard_events {
    json_t *by_name; /* NULL until an event needs them */
};

static char *name_key(const char *name)
{
    return import_identifier(name, strlen(name));
}

static int add_standard_events(json_t *by_name, const char *path)
{
    json_t *list = import_load_json(path);
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *event = json_array_get(list, i);
        json_t *name = json_object_get(event, "EventName");
        name = name ? name : json_object_get(event, "MetricName");
        if (!json_is_string(name))
            continue;
        char *key = name_key(json_string_value(name));
        json_object_set(by_name, key, event);
        free(key);
    }
    json_decref(list);
    return list ? CLI_OK : CLI_FAILED;
}

static int load_standard_events(struct standard_events *standard, const char *path)
{
    standard->by_name = json_object();
    char *map = import_find_above(path, "mapfile.csv");
    char *folder = map ? import_parent(map) : NULL;
    struct import_paths paths = {0};
    int status = folder ? import_list_json(folder, false, &paths) : CLI_OK;
    for (size_t i = 0; i < paths.count && status == CLI_OK; i++)
        status = add_standard_events(standard->by_name, paths.items[i]);
    import_free_paths(&paths);
    free(folder);
    free(map);
    return status;
}

/* False if the entry names a standard event that no file defines. */
static bool inherit_standard_event(struct import_entry *entry, struct standard_events *standard)
{
    char *name = import_string(entry, "ArchStdEvent");
    if (!name)
        return true;
    if (!standard->by_name)
        entry->status = load_standard_events(standard, entry->path);
    char *key = name_key(name);
    json_t *event = json_object_get(standard->by_name, key);
    if (event)
        json_object_update_missing(entry->object, event);
    free(key);
    free(name);
    return event != NULL;
}

static bool read_event(struct import_entry *entry, void *standard)
{
    static const char *const amd_fields[][2] = {
        {"rdwrmask", "RdWrMask"}, {"enallcores", "EnAllCores"}, {"enallslices", "EnAllSlices"},
        {"sliceid", "SliceId"},   {"threadmask", "ThreadMask"},
    };
    bool is_defined = inherit_standard_event(entry, standard);
    bool has_code = import_has(entry, "EventCode") || import_has(entry, "ConfigCode") ||
                    import_has(entry, "UMask") || import_has(entry, "Counter");
    /* The lists also hold metrics, and each unit's number of counters. An event may have a formula
     * beside its code. */
    if (!(has_code && import_has(entry, "EventName")) &&
        (import_has(entry, "MetricExpr") || import_has(entry, "MetricName") ||
         import_has(entry, "CountersNumGeneric")))
        return false;
    if (!is_defined && !has_code) {
        import_take_name(entry, "ArchStdEvent");
        import_leave_out(entry, "ArchStdEvent",
                         "its code, which is in the files beside mapfile.csv");
        entry->event.undefined = true;
        return true;
    }
    import_take_name(entry,
                     import_has(entry, "EventName") || is_defined ? "EventName" : "ArchStdEvent");
    /* Linux leaves a code of 0 out of Intel's fixed and uncore events. */
    if (!import_has(entry, "EventCode") && !import_has(entry, "ConfigCode") &&
        !import_has(entry, "Counter") && !import_has(entry, "Unit"))
        import_fault(entry, "EventCode", "it is missing");
    if (!import_intel_keys(entry))
        return false;
    if (import_has(entry, "ConfigCode"))
        import_set_field(&entry->event, "event", "ConfigCode", import_number(entry, "ConfigCode"));
    for (size_t i = 0; i < PMK_COUNT_OF(amd_fields); i++)
        import_take_field(entry, amd_fields[i][0], amd_fields[i][1]);
    return true;
}

int import_read_linux(struct import_input *input, json_t *document)
{
    struct standard_events standard = {0};
    int status = import_read_entries(input, document, read_event, &standard);
    json_decref(standard.by_name);
    return status;
}
