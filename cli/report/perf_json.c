/* What `perf stat -j` prints: one flat object a line. It is not always JSON, since a number may
 * have a decimal comma or be `nan`, so it is scanned here, and Jansson only undoes escapes. */
#include "report/formats.h"

#include <math.h>

/* The first keys are those of enum results_split. */
enum {
    CACHE = RESULTS_SPLIT_COUNT,
    CLUSTER,
    COUNT,
    UNIT,
    EVENT,
    RUNTIME,
    PERCENT,
    TIME,
    TIMESTAMP,
    CPUS,
    COUNTERS,
    CGROUP,
    REGION,
    KEY_COUNT
};

static const char *const keys[KEY_COUNT - CACHE] = {
    "cache",         "cluster",      "counter-value", "unit",      "event",
    "event-runtime", "pcnt-running", "interval",      "timestamp", "aggregate-number",
    "counters",      "cgroup",       "region"};

static int key_of(const char *name)
{
    for (int key = KEY_COUNT - 1; key > RESULTS_TOTAL; key--) {
        const char *known = key < CACHE ? results_split_names[key] : keys[key - CACHE];
        if (*known == *name && known[1] == name[1] && strcmp(known, name) == 0)
            return key;
    }
    return RESULTS_TOTAL;
}

static char *skip_spaces(char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

/* Decodes the string at `*at` where it lies, and moves past it. NULL if it is malformed. */
static char *read_string(char **at)
{
    char *quote = *at, *end = quote + 1;
    bool has_escapes = false;
    for (; *end && *end != '"'; end++) {
        has_escapes |= *end == '\\';
        end += *end == '\\' && end[1];
    }
    if (*quote != '"' || !*end)
        return NULL;
    *at = end + 1;
    json_t *string =
        has_escapes ? json_loadb(quote, (size_t)(*at - quote), JSON_DECODE_ANY, NULL) : NULL;
    /* perf escapes nothing, so a backslash that is no escape stands for itself. */
    if (string)
        memcpy(quote + 1, json_string_value(string), json_string_length(string) + 1);
    else
        *end = '\0';
    json_decref(string);
    return quote + 1;
}

/* Moves past a value and the comma after it. A comma before a digit is a decimal mark. */
static char *read_value(char **at, bool *is_last)
{
    char *value = *at, *end = value;
    if (*value == '"')
        value = read_string(&end);
    else
        while (*end && *end != '}' && *end != ' ' && (*end != ',' || report_is_digit(end[1])))
            end++;
    char *next = skip_spaces(end);
    if (!value || (*next != ',' && *next != '}'))
        return NULL;
    *is_last = *next == '}';
    *end = '\0';
    *at = skip_spaces(next + 1);
    return value;
}

static bool read_members(char *at, const char *values[KEY_COUNT])
{
    at = skip_spaces(at + 1);
    for (bool is_last = false; !is_last && *at != '}';) {
        const char *name = *at ? read_string(&at) : NULL;
        if (!name || *(at = skip_spaces(at)) != ':')
            return false;
        at = skip_spaces(at + 1);
        if (!(values[key_of(name)] = read_value(&at, &is_last)))
            return false;
    }
    return true;
}

/* Clears `is_sound` if the key is there but holds no number. */
static double number_of(const char *value, double otherwise, bool *is_sound)
{
    struct report_number number;
    if (value && report_read_number(value, strlen(value), &number))
        return report_fraction(&number);
    *is_sound &= !value;
    return otherwise;
}

/* Caches and clusters lie between a core and a package, as dies do. */
static void read_part(const char *const values[KEY_COUNT], struct report_row *row, char cpu[32])
{
    for (int key = RESULTS_BY_CPU; key <= CLUSTER; key++) {
        if (values[key]) {
            row->key.label = values[key];
            row->split = key < CACHE ? (enum results_split)key : RESULTS_BY_DIE;
        }
    }
    if (row->split == RESULTS_BY_CPU && report_is_digit(*row->key.label)) {
        snprintf(cpu, 32, "CPU%.20s", row->key.label);
        row->key.label = cpu;
    }
    row->key.cgroup = values[CGROUP] && *values[CGROUP] ? values[CGROUP] : NULL;
}

static int read_object(struct report_reader *reader, const char *const values[KEY_COUNT])
{
    bool is_sound = values[EVENT] && values[COUNT];
    struct report_row row = {.name = values[EVENT], .unit = ""};
    char cpu[32];
    read_part(values, &row, cpu);
    if (values[UNIT] && strcmp(values[UNIT], "(null)") != 0)
        row.unit = values[UNIT];
    row.percent = number_of(values[PERCENT], 100, &is_sound);
    row.running_ns = (uint64_t)fmin(number_of(values[RUNTIME], 0, &is_sound), 1e19);
    double cpus = number_of(values[CPUS] ? values[CPUS] : values[COUNTERS], 1, &is_sound);
    double time_s = number_of(values[TIME] ? values[TIME] : values[TIMESTAMP], -1, &is_sound);
    row.cpu_count = results_sums_cpus(row.split) ? (int)fmin(cpus, INT32_MAX) : 0;
    if (values[REGION])
        return report_refuse(reader, reader->line, "save regions with --json or --csv",
                             "perf's formats have no regions");
    if (!is_sound || !report_read_count(values[COUNT], strlen(values[COUNT]), &row))
        return report_refuse(reader, reader->line, "",
                             "this line needs an \"event\", and numbers for its count and times");
    /* Every count has decimals here, so they do not tell a clock's unit. */
    row.count.has_decimals = !row.count.is_whole;
    if (values[PERCENT] && strpbrk(values[PERCENT], ".,"))
        report_learn_mark(reader,
                          &(struct report_number){.decimal_mark = *strpbrk(values[PERCENT], ".,")});
    if (report_set_time(reader, time_s) != CLI_OK)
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
    const char *values[KEY_COUNT] = {0};
    state->text.length = 0;
    buffer_add(&state->text, line);
    if (!read_members(buffer_text(&state->text), values))
        return report_verdict_of(report_refuse(&state->reader, state->reader.line,
                                               "the line may be cut short",
                                               "this is no whole line of `perf stat -j`"));
    return report_verdict_of(read_object(&state->reader, values));
}
