/* Our own JSON: the reports of `stat` and `report`, and the files of regions. A file may hold many
 * objects, so each is parsed by itself. */
#include "report/formats.h"
#include "report/own_keys.h"
#include "results/metrics.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_OBJECT_MIB = 1024, MAX_OBJECT_BYTES = MAX_OBJECT_MIB << 20, MAX_CONSTANTS = 1000 };

/* The members of an object, each at the number of its key. */
typedef const struct report_json *members_by_key[REPORT_JSON_MAX_KNOWN];

static const char *string_of(const struct report_json *value)
{
    return report_json_is(value, REPORT_JSON_STRING) ? value->text : NULL;
}

static const char *string_at(const struct report_json *object, uint32_t key)
{
    return string_of(report_json_get(object, key));
}

static const struct report_json *array_of(const struct report_json *value)
{
    return report_json_is(value, REPORT_JSON_ARRAY) ? value : NULL;
}

/* Reads a number without its sign. Gives false for any other kind of value. */
PMK_INLINE bool read_size(const struct report_json *value, struct report_number *size)
{
    if (!value || value->kind != REPORT_JSON_NUMBER)
        return false;
    bool is_negative = *value->text == '-';
    return report_read_number(value->text + is_negative, value->length - is_negative, size);
}

/* In JSON a point is always the decimal mark. */
PMK_INLINE double real_of(const struct report_json *value, double otherwise)
{
    struct report_number size;
    if (!read_size(value, &size))
        return otherwise;
    return *value->text == '-' ? -report_fraction(&size) : report_fraction(&size);
}

/* Gives false, and 0, for any other kind of value. */
PMK_INLINE bool read_number(const struct report_json *value, struct report_number *number)
{
    struct report_number size;
    *number = (struct report_number){0};
    if (!read_size(value, &size))
        return false;
    number->is_whole = size.is_whole && !size.has_decimals && !size.doubtful_mark;
    number->value = report_fraction(&size);
    if (*value->text == '-')
        number->value = -number->value;
    else
        number->whole = number->is_whole ? size.whole : (uint64_t)fmin(number->value, 1.8e19);
    return true;
}

static double number_at(const struct report_json *object, uint32_t key, double otherwise)
{
    return real_of(report_json_get(object, key), otherwise);
}

static uint64_t whole_of(const struct report_json *value)
{
    struct report_number number;
    read_number(value, &number);
    return number.whole;
}

static int small_of(const struct report_json *value, int otherwise)
{
    double number = real_of(value, -1);
    return number >= 0 && number <= INT32_MAX ? (int)number : otherwise;
}

static uint32_t marks_of(const members_by_key at)
{
    uint32_t marks = 0;
    for (int m = 0; m < RESULTS_MARK_COUNT; m++)
        if (report_json_is(at[FIRST_MARK + m], REPORT_JSON_TRUE))
            marks |= results_marks[m].flag;
    return marks;
}

static int read_event(struct report_reader *reader, const struct report_json *event,
                      struct results_key key)
{
    members_by_key at = {0};
    report_json_index(event, at);
    struct report_number count, raw;
    bool has_count = read_number(at[COUNT], &count), has_raw = read_number(at[RAW], &raw);
    key.cgroup = string_of(at[CGROUP]);
    struct report_own_row own = {
        .row = {.key = key,
                .cpu_count = small_of(at[PART_CPUS], 0),
                .name = string_of(at[EVENT]),
                .unit = string_of(at[UNIT]) ? string_of(at[UNIT]) : "",
                .count = count,
                .running_ns = whole_of(at[RUNNING_NS])},
        .state = string_of(at[STATE]),
        .part = string_of(at[PART]),
        .string = string_of(at[EVENT_STRING]),
        .message = string_of(at[ERROR]) ? string_of(at[ERROR]) : string_at(at[ERROR], MESSAGE),
        .hint = string_at(at[ERROR], HINT),
        .marks = marks_of(at),
        .has_raw = has_raw,
        .raw = raw.whole,
        .enabled_ns = whole_of(at[ENABLED_NS]),
        .runs = whole_of(at[RUNS]),
        .percent = real_of(at[COUNTED_PERCENT], -1),
        .deviation = real_of(at[STDDEV], 0),
        .margin = real_of(at[MARGIN], 0),
        .scale = real_of(at[SCALE], 1),
        .pass = small_of(at[PASS], -1),
    };
    if (!own.row.name || own.row.count.value < 0)
        return report_refuse(reader, reader->line, "",
                             "each of \"events\" needs the key \"event\", and no count below 0");
    return report_add_own_row(reader, &own, has_count);
}

static int read_events(struct report_reader *reader, const struct report_json *events,
                       struct results_key key)
{
    for (const struct report_json *it = NULL; (it = report_json_next(array_of(events), it));)
        if (read_event(reader, it, key) != CLI_OK)
            return CLI_FAILED;
    return CLI_OK;
}

static int read_region(struct report_reader *reader, const struct report_json *region)
{
    struct results_key key = {.label = string_at(region, THREAD),
                              .region = string_at(region, REGION)};
    if (!key.region)
        return report_refuse(reader, reader->line, "", "a region has no name");
    /* A thread that has exited may have left its name and id to a later one. */
    struct results *results = &reader->results;
    struct buffer label = {0};
    for (unsigned n = 2; results_part(results, key)->calls > 0 && n < 100; n++) {
        label.length = 0;
        buffer_add(&label, string_at(region, THREAD) ? string_at(region, THREAD) : "");
        buffer_addf(&label, " (%u)", n);
        key.label = buffer_text(&label);
    }
    struct results_part *part = results_part(results, key);
    free(label.bytes);
    part->calls = fmax(number_at(region, CALLS, 0), 0);
    part->elapsed_s = number_at(region, ELAPSED_S, 0);
    results->has_regions = true;
    return read_events(reader, report_json_get(region, EVENTS), part->key);
}

static void read_constants(struct results *results, const struct report_json *constants)
{
    for (const struct report_json *it = NULL; (it = report_json_next(constants, it));)
        if (it->key && results->constants.count < MAX_CONSTANTS &&
            results_is_constant_name(it->key))
            results_set_constant(&results->constants, it->key, real_of(it, NAN));
}

static void read_command(struct results *results, const struct report_json *words)
{
    json_decref(results->command);
    results->command = words ? json_array() : NULL;
    for (const struct report_json *it = NULL; (it = report_json_next(words, it));)
        json_array_append_new(results->command, cli_json_text(string_of(it)));
}

static void read_target(struct report_reader *reader, const members_by_key at)
{
    struct results *results = &reader->results;
    const struct report_json *target = at[TARGET], *process = at[PROCESS];
    report_describe_run(
        reader, &(struct report_own_run){.kind = process ? "command" : string_at(target, KIND),
                                         .target = string_at(process ? process : target, NAME),
                                         .cpuid = string_of(at[CPUID]),
                                         .split = string_of(at[SPLIT_BY]),
                                         .scope = string_of(at[SCOPE])});
    results_set_text(&results->metric_list, string_of(at[METRIC_LIST]));
    read_command(results, array_of(at[COMMAND]));
    read_constants(results, at[CONSTANTS]);
}

static struct results_series seconds_of(const struct report_json *seconds, uint64_t runs,
                                        double deviation)
{
    double value = real_of(seconds, -1);
    return results_series_of(value < 0 ? 0 : runs, value < 0 ? 0 : value, deviation);
}

static void read_run(struct results *results, const members_by_key at)
{
    double deviation = real_of(at[ELAPSED_STDDEV_S], -1);
    results->pass_count = small_of(at[PASSES], 1);
    uint64_t runs = (results->repeats ? results->repeats : 1) * (uint64_t)results->pass_count;
    results->elapsed = seconds_of(at[ELAPSED_S], deviation < 0 || !runs ? 1 : runs, deviation);
    results->user = seconds_of(at[USER_S], 1, 0);
    results->system = seconds_of(at[SYSTEM_S], 1, 0);
    results->exit_status = small_of(at[EXIT_STATUS], 0);
    results->ended = report_json_is(at[EXIT_STATUS], REPORT_JSON_NUMBER);
    const struct report_json *notes = array_of(at[NOTES]);
    for (const struct report_json *it = NULL; (it = report_json_next(notes, it));) {
        const char *message = string_at(it, MESSAGE), *hint = string_at(it, HINT);
        if (message)
            results_note(results, hint ? hint : "", "%s", message);
    }
}

static int read_report(struct report_reader *reader, const struct report_json *report)
{
    members_by_key at = {0};
    report_json_index(report, at);
    const struct report_json *regions = array_of(at[REGIONS]);
    double time_s = real_of(at[TIME_S], -1);
    if (!array_of(at[EVENTS]) && !regions)
        return report_refuse(reader, reader->line, "it must be the output of `pmukit stat --json`",
                             "this JSON has neither \"events\" nor \"regions\"");
    int status = time_s < 0 ? report_end_run(reader, false) : CLI_OK;
    if (status == CLI_OK)
        status = report_set_time(reader, time_s);
    read_target(reader, at);
    if (status == CLI_OK && !report_json_next(regions, NULL))
        status = read_events(reader, at[EVENTS], (struct results_key){0});
    for (const struct report_json *it = NULL;
         status == CLI_OK && (it = report_json_next(regions, it));)
        status = read_region(reader, it);
    /* A process that ended no region still has notes to give. */
    if (!reader->results.part_count && at[PROCESS])
        results_part(&reader->results, (struct results_key){0});
    read_run(&reader->results, at);
    return status == CLI_OK && time_s >= 0 ? report_end_interval(reader) : status;
}

/* The next line of an object, up to the limit. */
static const char *continue_object(void *argument)
{
    struct report_state *state = argument;
    const char *line = state->json.size > MAX_OBJECT_BYTES ? NULL : report_next_line(state);
    state->json.size += line ? strlen(line) + 1 : 0;
    return line;
}

static void start_scan(struct report_json_scan *scan, struct report_state *state)
{
    report_add_own_keys(&scan->keys);
    scan->next_line = continue_object;
    scan->state = state;
}

static int read_object(struct report_state *state)
{
    struct report_reader *reader = &state->reader;
    struct report_json_scan *scan = &state->json.scan;
    size_t first_line = reader->line;
    state->json.size = 0;
    const struct report_json *report = report_json_scan(scan);
    if (report)
        return read_report(reader, report);
    if (state->json.size > MAX_OBJECT_BYTES)
        return report_refuse(reader, first_line, "", "this object is over the limit of %d MiB",
                             MAX_OBJECT_MIB);
    size_t line = reader->line;
    if (strchr(scan->at, '}') || report_next_line(state))
        return report_refuse(reader, line, "", "it is not valid JSON: %s", scan->fault);
    if (cli_text_has_failed(state->file))
        return CLI_FAILED;
    return report_refuse(reader, first_line, "the file may have been cut short",
                         "the JSON object that starts here never ends");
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
    struct report_json_scan *scan = &state->json.scan;
    line = after_other_output(line);
    if (state->format != REPORT_OWN_JSON) {
        if (!starts_report(line))
            return REPORT_FOREIGN;
        report_settle(state, REPORT_OWN_JSON);
        start_scan(scan, state);
    }
    report_json_start(scan, line);
    while (*(scan->at += strspn(scan->at, "[], \t")) == '{')
        if (read_object(state) != CLI_OK)
            return REPORT_REFUSED;
    return *scan->at ? REPORT_FOREIGN : REPORT_TAKEN;
}
