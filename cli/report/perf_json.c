/* What `perf stat -j` prints: one flat object a line. */
#include "base/bits.h"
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

/* These are not read, but known keys are quicker to pass over. */
static const char *const other_keys[] = {"variance", "metric-value", "metric-unit"};

static void start_scan(struct report_json_scan *scan)
{
    report_json_add_keys(&scan->keys, results_split_names + 1, RESULTS_SPLIT_COUNT - 1, " : ");
    report_json_add_keys(&scan->keys, keys, PMK_COUNT_OF(keys), " : ");
    report_json_add_keys(&scan->keys, other_keys, PMK_COUNT_OF(other_keys), " : ");
    scan->is_from_perf = true;
}

/* Each value becomes a string, since perf puts some numbers in quotes and some not. */
static bool read_members(struct report_json_scan *scan, const char *line,
                         const char *values[KEY_COUNT])
{
    report_json_start(scan, line);
    const struct report_json *object = report_json_scan(scan);
    for (const struct report_json *it = NULL; (it = report_json_next(object, it));) {
        if (it->kind == REPORT_JSON_OBJECT || it->kind == REPORT_JSON_ARRAY ||
            it->number >= KEY_COUNT)
            continue;
        it->text[it->length] = '\0';
        values[it->number] = it->text;
    }
    return object;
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
    if (!state->json.scan.is_from_perf)
        start_scan(&state->json.scan);
    report_settle(state, REPORT_PERF_JSON);
    const char *values[KEY_COUNT] = {0};
    if (!read_members(&state->json.scan, line, values))
        return report_verdict_of(report_refuse(&state->reader, state->reader.line,
                                               "the line may be cut short",
                                               "this is no whole line of `perf stat -j`"));
    return report_verdict_of(read_object(&state->reader, values));
}
