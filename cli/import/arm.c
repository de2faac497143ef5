/* Arm's files: {"cpu": ..., "cpuid": ..., "events": [{"name": ..., "code": ...}]}. Its
 * telemetry specifications have {"product_configuration": ..., "events": {NAME: {"code": ...}}}. */
#include "import/reader.h"

/* A telemetry specification says of each event which units can see it. */
static bool reaches_pmu(const struct import_entry *entry)
{
    json_t *units = json_object_get(entry->object, "accesses");
    for (size_t i = 0; i < json_array_size(units); i++) {
        const char *unit = json_string_value(json_array_get(units, i));
        if (unit && pmk_same_name(unit, "PMU"))
            return true;
    }
    return !json_array_size(units);
}

static bool read_event(struct import_entry *entry, void *state)
{
    (void)state;
    /* Older cores list events by number alone, and some signals reach the trace unit only. */
    if (!import_has(entry, "name") || !import_has(entry, "code") || !reaches_pmu(entry))
        return false;
    import_take_name(entry, "name");
    import_set_field(&entry->event, "event", "code", import_number(entry, "code"));
    import_take_description(entry, "description", NULL);
    return true;
}

static int add_identity(struct import_input *input, const char *path, json_t *cpuid)
{
    char *text = json_is_integer(cpuid)
                     ? import_format("%#llx", (unsigned long long)json_integer_value(cpuid))
                     : import_format("%s", json_is_string(cpuid) ? json_string_value(cpuid) : "");
    struct import_cpus *cpus = IMPORT_ADD(&input->cpus);
    int status = CLI_OK;
    if (!import_parse_cpus(text, cpus) || strcmp(cpus->vendor, "arm") != 0)
        status = cli_fail("%s: cpuid: \"%.40s\" is not an implementer and a part, such as 0x41d0c",
                          path, text);
    free(text);
    return status;
}

/* cpus.json has the identity of a core whose own file has only its name. */
static int look_up_identity(struct import_input *input)
{
    char *path = import_find_above(input->path, "cpus.json");
    json_t *document = path ? import_load_json(path) : NULL;
    json_t *cpus = json_object_get(document, "cpus");
    int status = path && !document ? CLI_FAILED : CLI_OK;
    for (size_t i = 0; i < json_array_size(cpus) && !input->cpus.count; i++) {
        json_t *cpu = json_array_get(cpus, i);
        const char *name = json_string_value(json_object_get(cpu, "name"));
        if (name && pmk_same_name(name, input->family))
            status = add_identity(input, path, json_object_get(cpu, "cpuid"));
    }
    json_decref(document);
    free(path);
    return status;
}

static int read_telemetry(struct import_input *input, json_t *product, json_t *events)
{
    const char *name = json_string_value(json_object_get(product, "product_name"));
    const char *implementer = json_string_value(json_object_get(product, "implementer"));
    const char *part = json_string_value(json_object_get(product, "part_num"));
    uint64_t high, low;
    if (!implementer || !pmk_parse_number(implementer, strlen(implementer), 16, &high) || !part ||
        !pmk_parse_number(part, strlen(part), 16, &low) || high > 0xff || low > 0xfff)
        return cli_fail("%s: product_configuration: it needs an implementer and a part_num, such "
                        "as \"0x41\" and \"0xd0c\"",
                        input->path);
    if (name && *name && !input->family)
        input->family = import_format("%s", name);
    json_t *cpuid = json_integer((json_int_t)(high << 12 | low)), *list = json_array(), *event;
    json_object_foreach(events, name, event)
    {
        json_object_set_new(event, "name", json_string(name));
        json_array_append(list, event);
    }
    int status = add_identity(input, input->path, cpuid);
    status = status == CLI_OK ? import_read_entries(input, list, read_event, NULL) : status;
    json_decref(list);
    json_decref(cpuid);
    return status;
}

int import_read_arm(struct import_input *input, json_t *document)
{
    json_t *product = json_object_get(document, "product_configuration");
    json_t *events = json_object_get(document, "events");
    json_t *cpuid = json_object_get(document, "cpuid");
    const char *name = json_string_value(json_object_get(document, "cpu"));
    if (product && json_is_object(events))
        return read_telemetry(input, product, events);
    if (!json_is_array(events))
        return cli_fail("%s: events: it is not a list", input->path);
    if (name && *name && !input->family)
        input->family = import_format("%s", name);
    int status = CLI_OK;
    if (cpuid && !json_is_null(cpuid))
        status = add_identity(input, input->path, cpuid);
    else if (input->family)
        status = look_up_identity(input);
    return status == CLI_OK ? import_read_entries(input, events, read_event, NULL) : status;
}
