/* Our own JSON: the reports of `stat` and `report`, and the files of regions. A file may hold many
 * objects, so each is found by its brackets and parsed by itself. */
#include "report/formats.h"
#include "results/metrics.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_OBJECT_MIB = 1024, MAX_CONSTANTS = 1000 };

static const char *string_of(const struct report_json *value)
{
    return report_json_is(value, REPORT_JSON_STRING) ? value->text : NULL;
}

static const char *string_at(const struct report_json *object, const char *key)
{
    return string_of(report_json_get(object, key));
}

/* NULL unless the key has an array. */
static const struct report_json *array_at(const struct report_json *object, const char *key)
{
    const struct report_json *value = report_json_get(object, key);
    return report_json_is(value, REPORT_JSON_ARRAY) ? value : NULL;
}

/* Gives false, and 0, for any other kind of value. */
static bool read_number(const struct report_json *value, struct report_number *number)
{
    *number = (struct report_number){0};
    if (!report_json_is(value, REPORT_JSON_NUMBER))
        return false;
    bool is_negative = *value->text == '-';
    if (!report_read_number(value->text + is_negative, value->length - is_negative, number))
        return false;
    /* In JSON a point is always the decimal mark. */
    double size = report_fraction(number);
    bool is_whole = number->is_whole && !number->has_decimals && !number->doubtful_mark;
    *number = (struct report_number){.value = is_negative ? -size : size,
                                     .whole = is_negative ? 0
                                              : is_whole  ? number->whole
                                                          : (uint64_t)fmin(size, 1.8e19),
                                     .is_whole = is_whole};
    return true;
}

static double real_of(const struct report_json *value, double otherwise)
{
    struct report_number number;
    return read_number(value, &number) ? number.value : otherwise;
}

static double number_at(const struct report_json *object, const char *key, double otherwise)
{
    return real_of(report_json_get(object, key), otherwise);
}

static uint64_t whole_at(const struct report_json *object, const char *key)
{
    struct report_number number;
    read_number(report_json_get(object, key), &number);
    return number.whole;
}

static int small_at(const struct report_json *object, const char *key, int otherwise)
{
    double value = number_at(object, key, -1);
    return value >= 0 && value <= INT32_MAX ? (int)value : otherwise;
}

static uint32_t marks_of(const struct report_json *event)
{
    uint32_t marks = 0;
    for (const struct report_json *it = NULL; (it = report_json_next(event, it));)
        for (const struct results_mark *mark = results_marks;
             it->kind == REPORT_JSON_TRUE && mark->flag; mark++)
            marks |= strcmp(it->key, mark->key) == 0 ? mark->flag : 0;
    return marks;
}

static int read_event(struct report_reader *reader, const struct report_json *event,
                      struct results_key key)
{
    const struct report_json *error = report_json_get(event, "error");
    struct report_number count, raw;
    bool has_count = read_number(report_json_get(event, "count"), &count);
    bool has_raw = read_number(report_json_get(event, "raw"), &raw);
    const char *unit = string_at(event, "unit");
    struct report_own_row own = {
        .row = {.key = key,
                .cpu_count = small_at(event, "part_cpus", 0),
                .name = string_at(event, "event"),
                .unit = unit ? unit : "",
                .count = count,
                .running_ns = whole_at(event, "running_ns")},
        .state = string_at(event, "state"),
        .part = string_at(event, "part"),
        .string = string_at(event, "event_string"),
        .message = string_of(error) ? string_of(error) : string_at(error, "message"),
        .hint = string_at(error, "hint"),
        .has_raw = has_raw,
        .raw = raw.whole,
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
    own.marks = marks_of(event);
    return report_add_own_row(reader, &own, has_count);
}

static int read_events(struct report_reader *reader, const struct report_json *object,
                       struct results_key key)
{
    const struct report_json *events = array_at(object, "events");
    for (const struct report_json *it = NULL; (it = report_json_next(events, it));)
        if (read_event(reader, it, key) != CLI_OK)
            return CLI_FAILED;
    return CLI_OK;
}

static int read_region(struct report_reader *reader, const struct report_json *region)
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

static void read_constants(struct results *results, const struct report_json *constants)
{
    for (const struct report_json *it = NULL; (it = report_json_next(constants, it));)
        if (results->constants.count < MAX_CONSTANTS && results_is_constant_name(it->key))
            results_set_constant(&results->constants, it->key, real_of(it, NAN));
}

static void read_command(struct results *results, const struct report_json *words)
{
    json_decref(results->command);
    results->command = words ? json_array() : NULL;
    for (const struct report_json *it = NULL; (it = report_json_next(words, it));)
        json_array_append_new(results->command, cli_json_text(string_of(it)));
}

static void read_target(struct results *results, const struct report_json *report)
{
    const struct report_json *target = report_json_get(report, "target");
    const struct report_json *process = report_json_get(report, "process");
    report_describe_run(
        results, &(struct report_own_run){.kind = process ? "command" : string_at(target, "kind"),
                                          .target = string_at(process ? process : target, "name"),
                                          .cpuid = string_at(report, "cpuid"),
                                          .split = string_at(report, "split_by"),
                                          .scope = string_at(report, "scope")});
    results_set_text(&results->metric_list, string_at(report, "metric_list"));
    read_command(results, array_at(report, "command"));
    read_constants(results, report_json_get(report, "constants"));
}

static struct results_series seconds_at(const struct report_json *report, const char *key,
                                        uint64_t runs, double deviation)
{
    double value = number_at(report, key, -1);
    return results_series_of(value < 0 ? 0 : runs, value < 0 ? 0 : value, deviation);
}

static void read_run(struct results *results, const struct report_json *report)
{
    double deviation = number_at(report, "elapsed_stddev_s", -1);
    results->pass_count = small_at(report, "passes", 1);
    uint64_t runs = (results->repeats ? results->repeats : 1) * (uint64_t)results->pass_count;
    results->elapsed =
        seconds_at(report, "elapsed_s", deviation < 0 || !runs ? 1 : runs, deviation);
    results->user = seconds_at(report, "user_s", 1, 0);
    results->system = seconds_at(report, "system_s", 1, 0);
    results->exit_status = small_at(report, "exit_status", 0);
    results->ended = report_json_is(report_json_get(report, "exit_status"), REPORT_JSON_NUMBER);
    const struct report_json *notes = array_at(report, "notes");
    for (const struct report_json *it = NULL; (it = report_json_next(notes, it));) {
        const char *message = string_at(it, "message"), *hint = string_at(it, "hint");
        if (message)
            results_note(results, hint ? hint : "", "%s", message);
    }
}

static int read_report(struct report_reader *reader, const struct report_json *report)
{
    const struct report_json *regions = array_at(report, "regions");
    double time_s = number_at(report, "time_s", -1);
    if (!array_at(report, "events") && !regions)
        return report_refuse(reader, reader->line, "it must be the output of `pmukit stat --json`",
                             "this JSON has neither \"events\" nor \"regions\"");
    int status = time_s < 0 ? report_end_run(reader, false) : CLI_OK;
    if (status == CLI_OK)
        status = report_set_time(reader, time_s);
    read_target(&reader->results, report);
    if (status == CLI_OK && !report_json_next(regions, NULL))
        status = read_events(reader, report, (struct results_key){0});
    for (const struct report_json *it = NULL;
         status == CLI_OK && (it = report_json_next(regions, it));)
        status = read_region(reader, it);
    /* A process that ended no region still has notes to give. */
    if (!reader->results.part_count && report_json_get(report, "process"))
        results_part(&reader->results, (struct results_key){0});
    read_run(&reader->results, report);
    return status == CLI_OK && time_s >= 0 ? report_end_interval(reader) : status;
}

static int parse(struct report_state *state)
{
    struct report_json_scan *scan = &state->json.scan;
    const struct report_json *report = report_json_scan(scan, buffer_text(&state->text), false);
    state->text.length = 0;
    return report ? read_report(&state->reader, report)
                  : report_refuse(&state->reader, state->json.first_line + scan->line, "",
                                  "it is not valid JSON: %s", scan->fault);
}

/* Gives what follows the object's closing brace, or else the end of the line. */
static const char *scan_object(struct report_state *state, const char *at)
{
    size_t depth = state->json.depth;
    while (*at) {
        char c = *at++;
        depth += c == '{';
        if (c == '}' && --depth == 0)
            break;
        if (c != '"')
            continue;
        for (; *at && *at != '"'; at++)
            if (*at == '\\' && at[1])
                at++;
        at += *at == '"';
    }
    state->json.depth = depth;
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

/* On a shared stderr, a report may follow a line that the measured program has not ended. */
static const char *after_other_output(const char *line)
{
    const char *report = *line == '{' ? NULL : strstr(line, "{\"target\": {\"kind\": ");
    return report ? report : line;
}

enum report_verdict report_own_json(struct report_state *state, const char *line)
{
    line = state->json.depth ? line : after_other_output(line);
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
