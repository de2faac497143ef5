/* What `perf stat -j` prints: one object a line. */
#include "report/formats.h"

#include <math.h>

/* Under a locale with a decimal comma the line is no JSON, and neither is the `nan` that a metric
 * may have. The metric comes last and is not needed, so it is cut off. */
static json_t *parse(struct buffer *text, const char *line, json_error_t *error)
{
    const char *metric = strstr(line, ", \"metric-value\"");
    if (metric && strstr(metric, "\"event\""))
        metric = NULL;
    text->length = 0;
    buffer_add_bytes(text, line, metric ? (size_t)(metric - line) : strlen(line));
    buffer_add(text, metric ? "}" : "");
    bool in_string = false;
    for (char *at = buffer_text(text); *at; at++) {
        if (in_string && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            in_string = !in_string;
        else if (!in_string && *at == ',' && at > text->bytes && report_is_digit(at[-1]) &&
                 report_is_digit(at[1]))
            *at = '.';
    }
    return json_loadb(text->bytes, text->length, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL,
                      error);
}

/* perf writes some numbers as strings, and which ones depends on its version. */
static double number_at(const json_t *object, const char *key, double otherwise)
{
    const json_t *value = json_object_get(object, key);
    struct report_number number;
    if (json_is_string(value) &&
        report_read_number(json_string_value(value), json_string_length(value), &number))
        return report_fraction(&number);
    return json_is_number(value) && json_number_value(value) >= 0 ? json_number_value(value)
                                                                  : otherwise;
}

static bool read_count(const json_t *count, struct report_row *row)
{
    if (json_is_string(count))
        return report_read_count(json_string_value(count), json_string_length(count), row);
    double value = json_number_value(count);
    bool is_whole = value == floor(value) && value >= 0 && value < 1e19;
    row->count = (struct report_number){
        .value = value, .whole = is_whole ? (uint64_t)value : 0, .is_whole = is_whole};
    return json_is_number(count) && value >= 0;
}

static void read_part(const json_t *object, struct report_row *row, char cpu[32])
{
    static const char *const like_dies[] = {"cache", "cluster"};
    for (int split = RESULTS_BY_CORE; split < RESULTS_SPLIT_COUNT + 2 && !row->key.label; split++) {
        bool is_known = split < RESULTS_SPLIT_COUNT;
        row->key.label = json_string_value(
            json_object_get(object, is_known ? results_split_names[split]
                                             : like_dies[split - RESULTS_SPLIT_COUNT]));
        if (row->key.label)
            row->split = is_known ? (enum results_split)split : RESULTS_BY_DIE;
    }
    if (number_at(object, "cpu", -1) >= 0) {
        snprintf(cpu, 32, "CPU%.0f", fmin(number_at(object, "cpu", 0), INT32_MAX));
        row->key.label = cpu;
        row->split = RESULTS_BY_CPU;
    }
    row->cpu_count = (int)fmin(
        number_at(object, "aggregate-number", number_at(object, "counters", 1)), INT32_MAX);
    row->key.cgroup = json_string_value(json_object_get(object, "cgroup"));
    if (row->key.cgroup && !*row->key.cgroup)
        row->key.cgroup = NULL;
}

static int read_object(struct report_reader *reader, const json_t *object)
{
    const char *unit = json_string_value(json_object_get(object, "unit"));
    struct report_row row = {
        .name = json_string_value(json_object_get(object, "event")),
        .unit = unit && strcmp(unit, "(null)") != 0 ? unit : "",
        .percent = number_at(object, "pcnt-running", 100),
        .running_ns = (uint64_t)fmin(number_at(object, "event-runtime", 0), 1e19),
    };
    char cpu[32];
    if (json_object_get(object, "region"))
        return report_refuse(reader, reader->line, "save regions with --json or --csv",
                             "perf's formats have no regions");
    if (!row.name || !read_count(json_object_get(object, "counter-value"), &row))
        return report_refuse(reader, reader->line, "",
                             "this line needs an \"event\", and a count in \"counter-value\"");
    /* Every count has decimals here, so they do not tell a clock's unit. */
    row.count.has_decimals = !row.count.is_whole;
    read_part(object, &row, cpu);
    if (!results_sums_cpus(row.split))
        row.cpu_count = 0;
    if (report_set_time(reader, number_at(object, "interval", number_at(object, "timestamp", -1))))
        return CLI_FAILED;
    return report_add_perf_row(reader, &row, NULL);
}

enum report_verdict report_perf_json(struct report_state *state, const char *line)
{
    line += strspn(line, "[, \t");
    if (*line != '{')
        return REPORT_FOREIGN;
    if (!strstr(line, "\"counter-value\""))
        return strstr(line, "\"metric-") ? REPORT_TAKEN : REPORT_FOREIGN;
    report_settle(state, REPORT_PERF_JSON);
    json_error_t error;
    json_t *object = parse(&state->text, line, &error);
    int status = object ? read_object(&state->reader, object)
                        : report_refuse(&state->reader, state->reader.line, "",
                                        "it is not valid JSON: %s", error.text);
    json_decref(object);
    return report_verdict_of(status);
}
