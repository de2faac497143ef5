/* Our own JSON: the reports of `stat` and `report`, and the files of regions. A file may hold many
 * objects, so each is found by its brackets and parsed by itself. */
#include "report/formats.h"
#include "results/metrics.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_OBJECT_MIB = 1024, MAX_CONSTANTS = 1000 };

static const char *string_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static double number_at(const json_t *object, const char *key, double otherwise)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : otherwise;
}

static uint64_t whole_of(const json_t *value)
{
    if (json_is_integer(value))
        return json_integer_value(value) > 0 ? (uint64_t)json_integer_value(value) : 0;
    return (uint64_t)fmin(fmax(json_number_value(value), 0), 1.8e19);
}

static uint64_t whole_at(const json_t *object, const char *key)
{
    return whole_of(json_object_get(object, key));
}

static int small_at(const json_t *object, const char *key, int otherwise)
{
    double value = number_at(object, key, -1);
    return value >= 0 && value <= INT32_MAX ? (int)value : otherwise;
}

static int read_event(struct report_reader *reader, const json_t *event, struct results_key key)
{
    const json_t *count = json_object_get(event, "count"), *error = json_object_get(event, "error");
    struct report_own_row own = {
        .row = {.key = key,
                .cpu_count = small_at(event, "part_cpus", 0),
                .name = string_at(event, "event"),
                .unit = string_at(event, "unit") ? string_at(event, "unit") : "",
                .count = {.value = json_number_value(count),
                          .whole = whole_of(count),
                          .is_whole = json_is_integer(count)},
                .running_ns = whole_at(event, "running_ns")},
        .state = string_at(event, "state"),
        .part = string_at(event, "part"),
        .string = string_at(event, "event_string"),
        .message = json_is_string(error) ? json_string_value(error) : string_at(error, "message"),
        .hint = string_at(error, "hint"),
        .has_raw = json_is_number(json_object_get(event, "raw")),
        .raw = whole_at(event, "raw"),
        .enabled_ns = whole_at(event, "enabled_ns"),
        .runs = whole_at(event, "runs"),
        .percent = number_at(event, "counted_percent", -1),
        .deviation = number_at(event, "stddev", 0),
        .margin = number_at(event, "margin", 0),
        .scale = number_at(event, "scale", 1),
        .pass = small_at(event, "pass", -1),
    };
    if (!own.row.name || own.row.count.value < 0)
        return report_refuse(reader, reader->line, "",
                             "each of \"events\" needs the key \"event\", and no count below 0");
    own.row.key.cgroup = string_at(event, "cgroup");
    for (const struct results_mark *mark = results_marks; mark->flag; mark++)
        own.marks |= json_is_true(json_object_get(event, mark->key)) ? mark->flag : 0;
    return report_add_own_row(reader, &own, json_is_number(count));
}

static int read_events(struct report_reader *reader, const json_t *object, struct results_key key)
{
    const json_t *events = json_object_get(object, "events");
    for (size_t i = 0; i < json_array_size(events); i++)
        if (read_event(reader, json_array_get(events, i), key) != CLI_OK)
            return CLI_FAILED;
    return CLI_OK;
}

static int read_region(struct report_reader *reader, const json_t *region)
{
    struct results_key key = {.label = string_at(region, "thread"),
                              .region = string_at(region, "region")};
    if (!key.region)
        return report_refuse(reader, reader->line, "", "a region has no name");
    /* A thread that has exited may have left its name and id to a later one. */
    struct results *results = &reader->results;
    struct buffer label = {0};
    for (unsigned n = 2; results_part(results, key)->calls > 0 && n < 100; n++) {
        label.length = 0;
        buffer_add(&label, string_at(region, "thread") ? string_at(region, "thread") : "");
        buffer_addf(&label, " (%u)", n);
        key.label = buffer_text(&label);
    }
    struct results_part *part = results_part(results, key);
    free(label.bytes);
    part->calls = fmax(number_at(region, "calls", 0), 0);
    part->elapsed_s = number_at(region, "elapsed_s", 0);
    results->has_regions = true;
    return read_events(reader, region, part->key);
}

static void read_constants(struct results *results, json_t *constants)
{
    const char *name;
    json_t *value;
    json_object_foreach(constants, name, value)
    {
        if (results->constants.count < MAX_CONSTANTS && results_is_constant_name(name))
            results_set_constant(&results->constants, name,
                                 json_is_number(value) ? json_number_value(value) : NAN);
    }
}

static void read_target(struct results *results, json_t *report)
{
    const json_t *target = json_object_get(report, "target");
    const json_t *process = json_object_get(report, "process");
    report_describe_run(
        results, &(struct report_own_run){.kind = process ? "command" : string_at(target, "kind"),
                                          .target = string_at(process ? process : target, "name"),
                                          .cpuid = string_at(report, "cpuid"),
                                          .split = string_at(report, "split_by"),
                                          .scope = string_at(report, "scope")});
    results_set_text(&results->metric_list, string_at(report, "metric_list"));
    json_t *command = json_object_get(report, "command");
    json_decref(results->command);
    results->command = json_is_array(command) ? json_incref(command) : NULL;
    read_constants(results, json_object_get(report, "constants"));
}

static struct results_series seconds_at(const json_t *report, const char *key, uint64_t runs,
                                        double deviation)
{
    double value = number_at(report, key, -1);
    return results_series_of(value < 0 ? 0 : runs, value < 0 ? 0 : value, deviation);
}

static void read_run(struct results *results, const json_t *report)
{
    double deviation = number_at(report, "elapsed_stddev_s", -1);
    results->pass_count = small_at(report, "passes", 1);
    uint64_t runs = (results->repeats ? results->repeats : 1) * (uint64_t)results->pass_count;
    results->elapsed =
        seconds_at(report, "elapsed_s", deviation < 0 || !runs ? 1 : runs, deviation);
    results->user = seconds_at(report, "user_s", 1, 0);
    results->system = seconds_at(report, "system_s", 1, 0);
    results->exit_status = small_at(report, "exit_status", 0);
    results->ended = json_is_number(json_object_get(report, "exit_status"));
    const json_t *notes = json_object_get(report, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        const char *message = string_at(json_array_get(notes, i), "message");
        const char *hint = string_at(json_array_get(notes, i), "hint");
        if (message)
            results_note(results, hint ? hint : "", "%s", message);
    }
}

static int read_report(struct report_reader *reader, json_t *report)
{
    const json_t *regions = json_object_get(report, "regions");
    double time_s = number_at(report, "time_s", -1);
    if (!json_is_array(json_object_get(report, "events")) && !json_is_array(regions))
        return report_refuse(reader, reader->line, "it must be the output of `pmukit stat --json`",
                             "this JSON has neither \"events\" nor \"regions\"");
    int status = time_s < 0 ? report_end_run(reader, false) : CLI_OK;
    if (status == CLI_OK)
        status = report_set_time(reader, time_s);
    read_target(&reader->results, report);
    if (status == CLI_OK && !json_array_size(regions))
        status = read_events(reader, report, (struct results_key){0});
    for (size_t i = 0; i < json_array_size(regions) && status == CLI_OK; i++)
        status = read_region(reader, json_array_get(regions, i));
    /* A process that ended no region still has notes to give. */
    if (!reader->results.part_count && json_object_get(report, "process"))
        results_part(&reader->results, (struct results_key){0});
    read_run(&reader->results, report);
    return status == CLI_OK && time_s >= 0 ? report_end_interval(reader) : status;
}

static int parse(struct report_state *state)
{
    struct report_reader *reader = &state->reader;
    json_error_t error;
    json_t *report =
        json_loadb(state->text.bytes, state->text.length, JSON_REJECT_DUPLICATES, &error);
    state->text.length = 0;
    if (!report)
        return report_refuse(reader,
                             state->json.first_line + (size_t)(error.line > 0 ? error.line - 1 : 0),
                             "", "it is not valid JSON: %s", error.text);
    int status = read_report(reader, report);
    json_decref(report);
    return status;
}

/* Gives what follows the object's closing brace, or else the end of the line. */
static const char *scan_object(struct report_state *state, const char *at)
{
    while (*(at += strcspn(at, "\"{}"))) {
        char c = *at++;
        if (c == '{')
            state->json.depth++;
        else if (c == '}' && --state->json.depth == 0)
            break;
        for (bool in_string = c == '"'; in_string && *at; at++) {
            in_string = *at != '"';
            at += *at == '\\' && at[1];
        }
    }
    return at;
}

/* Ours starts with a key, or with a bracket alone on its line. `jq -s` puts it in an array. */
static bool starts_report(const char *line)
{
    const char *at = line + strspn(line, "[ \t");
    bool is_bare_array = !*at && strchr(line, '[');
    if (is_bare_array || *at != '{')
        return is_bare_array;
    at += 1 + strspn(at + 1, " \t");
    return !*at ||
           (*at == '"' && !strstr(line, "\"counter-value\"") && !strstr(line, "\"metric-value\""));
}

enum report_verdict report_own_json(struct report_state *state, const char *line)
{
    if (state->format != REPORT_OWN_JSON && !starts_report(line))
        return REPORT_FOREIGN;
    report_settle(state, REPORT_OWN_JSON);
    for (const char *at = line;;) {
        if (!state->json.depth) {
            at += strspn(at, "[], \t");
            if (*at != '{')
                return *at ? REPORT_FOREIGN : REPORT_TAKEN;
            state->json.first_line = state->reader.line;
        }
        const char *end = scan_object(state, at);
        buffer_add_bytes(&state->text, at, (size_t)(end - at));
        buffer_add(&state->text, "\n");
        if (state->text.length >> 20 >= MAX_OBJECT_MIB)
            return report_verdict_of(report_refuse(&state->reader, state->json.first_line, "",
                                                   "this object is over the limit of %d MiB",
                                                   MAX_OBJECT_MIB));
        if (state->json.depth)
            return REPORT_TAKEN;
        if (parse(state) != CLI_OK)
            return REPORT_REFUSED;
        at = end;
    }
}
