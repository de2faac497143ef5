/* Our own CSV, also as a spreadsheet saves it: columns are found by the names in the header. */
#include "base/bits.h"
#include "report/formats.h"
#include "results/metrics.h"

#include <math.h>

enum {
    EVENT,
    COUNT,
    UNIT,
    STATE,
    RAW,
    ENABLED,
    RUNNING,
    RUNS,
    STDDEV,
    TIME,
    ELAPSED,
    KIND,
    TARGET,
    ERROR,
    PART,
    CGROUP,
    PART_CPUS,
    REGION,
    CALLS,
    PERCENT,
    MARGIN,
    SCALE,
    PASS,
    STRING,
    SPLIT,
    SCOPE,
    CPUID,
    CONSTANTS,
    FIRST_MARK
};

static const char *const column_names[FIRST_MARK] = {
    "event", "count",  "unit",         "state",     "raw",         "enabled_ns",      "running_ns",
    "runs",  "stddev", "time_s",       "elapsed_s", "target_kind", "target",          "error",
    "part",  "cgroup", "part_cpus",    "region",    "calls",       "counted_percent", "margin",
    "scale", "pass",   "event_string", "split_by",  "scope",       "cpuid",           "constants"};

/* A row being read. `fault` is the first column that holds no number where one belongs. */
struct cursor {
    struct report_state *state;
    int fault;
};

/* People write "Target kind" for target_kind. */
static bool is_called(const struct report_field *field, const char *name)
{
    for (size_t i = 0; i < field->length; i++)
        if (!name[i] || (strchr(" -", field->text[i]) ? '_' : pmk_lower(field->text[i])) != name[i])
            return false;
    return !name[field->length];
}

static int find_column(const struct report_fields *fields, const char *name)
{
    for (size_t i = 0; i < fields->count; i++)
        if (is_called(&fields->items[i], name))
            return (int)i;
    return -1;
}

static bool is_header(const struct report_fields *fields)
{
    return find_column(fields, "event") >= 0 && find_column(fields, "count") >= 0;
}

static int take_header(struct report_state *state)
{
    int *columns = state->csv.columns;
    report_settle(state, REPORT_OWN_CSV);
    for (size_t c = 0; c < FIRST_MARK; c++)
        columns[c] = find_column(&state->fields, column_names[c]);
    for (size_t m = 0; results_marks[m].flag; m++)
        columns[FIRST_MARK + m] = find_column(&state->fields, results_marks[m].key);
    /* An editor may drop the empty fields at the end of a line, but these are never empty. */
    state->csv.needed = 0;
    for (size_t c = EVENT; c <= TARGET; c++)
        if (c != UNIT && c != RAW && c != STDDEV && c != TIME &&
            columns[c] >= (int)state->csv.needed)
            state->csv.needed = (size_t)columns[c] + 1;
    state->csv.width = state->fields.count;
    return report_end_run(&state->reader, false);
}

static enum report_verdict find_header(struct report_state *state, const char *line)
{
    static const char *const separators[] = {",", ";", "\t", "|"};
    for (size_t i = 0; i < PMK_COUNT_OF(separators); i++) {
        report_split(&state->fields, line, separators[i]);
        if (is_header(&state->fields)) {
            state->separator = separators[i];
            return report_verdict_of(take_header(state));
        }
    }
    return REPORT_FOREIGN;
}

/* NULL where the field is empty or missing. */
static const struct report_field *field_at(const struct cursor *cursor, int column)
{
    const struct report_fields *fields = &cursor->state->fields;
    int at = cursor->state->csv.columns[column];
    return at >= 0 && (size_t)at < fields->count && fields->items[at].length ? &fields->items[at]
                                                                             : NULL;
}

static const char *text_at(const struct cursor *cursor, int column)
{
    const struct report_field *field = field_at(cursor, column);
    return field ? report_text_of(field) : NULL;
}

static bool number_at(struct cursor *cursor, int column, struct report_number *number)
{
    const struct report_field *field = field_at(cursor, column);
    if (field && report_read_number(field->text, field->length, number)) {
        report_learn_mark(&cursor->state->reader, number);
        return true;
    }
    if (field && cursor->fault < 0)
        cursor->fault = column;
    *number = (struct report_number){0};
    return false;
}

static double real_at(struct cursor *cursor, int column, double otherwise)
{
    struct report_number number;
    return number_at(cursor, column, &number) ? report_fraction(&number) : otherwise;
}

static uint64_t whole_at(struct cursor *cursor, int column)
{
    struct report_number number;
    number_at(cursor, column, &number);
    return number.is_whole ? number.whole : (uint64_t)fmin(number.value, 1.8e19);
}

static uint32_t marks_at(const struct cursor *cursor)
{
    uint32_t marks = 0;
    for (int m = 0; results_marks[m].flag; m++) {
        const char *text = text_at(cursor, FIRST_MARK + m);
        if (text && strchr("tTyY1", *text))
            marks |= results_marks[m].flag;
    }
    return marks;
}

static void describe_run(struct cursor *cursor, double elapsed_s)
{
    enum { MAX_CONSTANTS = 1000 };
    struct results *results = &cursor->state->reader.results;
    report_describe_run(&cursor->state->reader,
                        &(struct report_own_run){.kind = text_at(cursor, KIND),
                                                 .target = text_at(cursor, TARGET),
                                                 .cpuid = text_at(cursor, CPUID),
                                                 .split = text_at(cursor, SPLIT),
                                                 .scope = text_at(cursor, SCOPE)});
    if (elapsed_s >= 0)
        results->elapsed = results_series_of(1, elapsed_s, 0);
    const struct report_field *field = field_at(cursor, CONSTANTS);
    for (char *at = field ? field->text : "", *end; *at && results->constants.count < MAX_CONSTANTS;
         at = end) {
        end = at + strcspn(at, " ");
        if (*end)
            *end++ = '\0';
        if (*at && !results_read_constant(at, &results->constants) && cursor->fault < 0)
            cursor->fault = CONSTANTS;
    }
}

/* Nothing marks the end of a run that --append added to, but the next has another elapsed time. */
static int start_row(struct cursor *cursor)
{
    struct report_state *state = cursor->state;
    struct report_reader *reader = &state->reader;
    double time_s = real_at(cursor, TIME, -1);
    double elapsed_s = field_at(cursor, REGION) ? -1 : real_at(cursor, ELAPSED, -1);
    if (time_s < 0 && reader->results.part_count && elapsed_s != state->csv.elapsed_s &&
        report_end_run(reader, false) != CLI_OK)
        return CLI_FAILED;
    state->csv.elapsed_s = elapsed_s;
    if (report_set_time(reader, time_s) != CLI_OK)
        return CLI_FAILED;
    if (!reader->results.part_count)
        describe_run(cursor, elapsed_s);
    return CLI_OK;
}

static int read_row(struct report_state *state)
{
    struct cursor at = {state, -1}, *cursor = &at;
    if (start_row(cursor) != CLI_OK)
        return CLI_FAILED;
    struct report_own_row own = {
        .row = {.key = {.cgroup = text_at(cursor, CGROUP), .region = text_at(cursor, REGION)},
                .name = text_at(cursor, EVENT),
                .unit = field_at(cursor, UNIT) ? text_at(cursor, UNIT) : ""},
        .state = text_at(cursor, STATE),
        .part = text_at(cursor, PART),
        .string = text_at(cursor, STRING),
        .message = text_at(cursor, ERROR),
        .marks = marks_at(cursor),
        .has_raw = field_at(cursor, RAW) != NULL,
    };
    bool has_count = number_at(cursor, COUNT, &own.row.count);
    own.row.cpu_count = (int)(whole_at(cursor, PART_CPUS) % INT32_MAX);
    own.row.running_ns = whole_at(cursor, RUNNING);
    own.raw = whole_at(cursor, RAW);
    own.enabled_ns = whole_at(cursor, ENABLED);
    own.runs = whole_at(cursor, RUNS);
    own.percent = real_at(cursor, PERCENT, -1);
    own.deviation = real_at(cursor, STDDEV, 0);
    own.margin = real_at(cursor, MARGIN, 0);
    own.scale = real_at(cursor, SCALE, 1);
    own.pass = field_at(cursor, PASS) ? (int)(whole_at(cursor, PASS) % INT32_MAX) : -1;
    double calls = real_at(cursor, CALLS, 0);
    if (at.fault >= 0)
        return report_refuse(&state->reader, state->reader.line, "",
                             "the column %s holds \"%.80s\", which is no number",
                             column_names[at.fault], text_at(cursor, at.fault));
    if (report_add_own_row(&state->reader, &own, has_count) != CLI_OK)
        return CLI_FAILED;
    if (own.row.key.region) {
        struct results_part *part = results_part(&state->reader.results, own.row.key);
        part->calls = calls;
        part->elapsed_s = real_at(cursor, ELAPSED, 0);
    }
    return CLI_OK;
}

enum report_verdict report_own_csv(struct report_state *state, const char *line)
{
    if (state->format != REPORT_OWN_CSV)
        return find_header(state, line);
    struct report_fields *fields = &state->fields;
    struct cursor cursor = {state, -1};
    report_split(fields, line, state->separator);
    const struct report_field *count = field_at(&cursor, COUNT);
    if (count && !report_is_digit(*count->text) && is_header(fields))
        return report_verdict_of(take_header(state));
    /* A metric's row has no event. Its value is worked out anew. */
    if (!field_at(&cursor, EVENT) && !count)
        return REPORT_TAKEN;
    /* Nor is a remark or a total that someone has added an event. */
    if (!field_at(&cursor, EVENT) || (!count && !field_at(&cursor, STATE)) ||
        (pmk_same_name(text_at(&cursor, EVENT), "total") && !field_at(&cursor, STATE)))
        return REPORT_FOREIGN;
    while (fields->count > state->csv.width && !fields->items[fields->count - 1].length)
        fields->count--;
    if (fields->count < state->csv.needed || fields->count > state->csv.width)
        return report_verdict_of(report_refuse(
            &state->reader, state->reader.line,
            "the line may be cut short, or hold a separator that is not in quotes",
            "this row has %zu fields, and the header has %zu", fields->count, state->csv.width));
    return report_verdict_of(read_row(state));
}
