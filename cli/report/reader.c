#include "report/reader.h"

#include "base/bits.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

int report_refuse(const struct report_reader *reader, size_t line, const char *hint,
                  const char *format, ...)
{
    char message[sizeof((pmk_error *)0)->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    pmk_error error;
    (void)pmk_fail(&error, PMK_ERR_SYNTAX, "%s", message);
    pmk_hint(&error, "%s", hint);
    cli_show_error(&error, NULL, (struct cli_place){reader->name, line});
    return CLI_FAILED;
}

void report_reader_free(struct report_reader *reader)
{
    results_free(&reader->results);
    results_free(&reader->first_interval);
    free(reader->doubts);
}

void report_learn_mark(struct report_reader *reader, const struct report_number *number)
{
    reader->saw_point |= number->decimal_mark == '.';
    reader->saw_comma |= number->decimal_mark == ',';
}

bool report_read_count(const char *text, size_t length, struct report_row *row)
{
    row->state = PMK_VALUE_COUNTED;
    if (length < 2 || *text != '<' || text[length - 1] != '>')
        return report_read_number(text, length, &row->count);
    row->count = (struct report_number){0};
    for (row->state = PMK_VALUE_NOT_COUNTED; row->state <= PMK_VALUE_NOT_PERMITTED; row->state++)
        if (pmk_spells(text + 1, length - 2, results_state_names[row->state]))
            return true;
    return false;
}

/* Caches and clusters, which newer perf has, lie between a core and a package as dies do. */
enum results_split report_split_of(const char *label, size_t length)
{
    static const struct {
        const char *letters;
        enum results_split split;
    } kinds[] = {{"CPU", RESULTS_BY_CPU},      {"S", RESULTS_BY_SOCKET},   {"N", RESULTS_BY_NODE},
                 {"S-D", RESULTS_BY_DIE},      {"S-D-C", RESULTS_BY_CORE}, {"S-C", RESULTS_BY_CORE},
                 {"S-D-L-ID", RESULTS_BY_DIE}, {"S-D-CLS", RESULTS_BY_DIE}};
    char letters[12];
    size_t count = 0;
    if (!length || report_is_digit(*label) || !report_is_digit(label[length - 1]))
        return RESULTS_TOTAL;
    for (size_t i = 0; i < length && count < sizeof letters; i++)
        if (!report_is_digit(label[i]))
            letters[count++] = label[i];
    for (size_t i = 0; i < PMK_COUNT_OF(kinds); i++)
        if (pmk_spells(letters, count, kinds[i].letters))
            return kinds[i].split;
    return RESULTS_TOTAL;
}

bool report_is_unit(const char *word, size_t length)
{
    static const char *const units[] = {"msec", "ns", "Joules", "MiB", "Bytes", "MB", "mWatts"};
    for (size_t i = 0; i < PMK_COUNT_OF(units); i++)
        if (pmk_spells(word, length, units[i]))
            return true;
    return false;
}

/* perf prints no count with three decimals, so a comma there groups digits unless the file shows
 * otherwise. A point is what people type for decimals, so that needs proof either way. */
static int settle_doubt(struct report_reader *reader, const struct report_doubt *doubt)
{
    char mark = reader->source->decimal_mark;
    if (!mark && reader->saw_point != reader->saw_comma)
        mark = reader->saw_point ? '.' : ',';
    if (!mark && (doubt->mark == '.' || reader->saw_comma))
        return report_refuse(
            reader, doubt->line, "say which the decimal mark is, with --decimal . or --decimal ,",
            "%u%c%03u is ambiguous: it is %u if \"%c\" groups digits, and %s", doubt->digits / 1000,
            doubt->mark, doubt->digits % 1000, doubt->digits, doubt->mark,
            reader->saw_comma ? "the file has both decimal marks"
                              : "no other number shows the decimal mark");
    if (mark == doubt->mark) {
        struct results_count *count = &reader->results.parts[doubt->part].counts[doubt->event];
        count->amount.mean /= 1000;
        count->is_whole = count->is_whole && count->whole % 1000 == 0;
        count->whole /= 1000;
    }
    return CLI_OK;
}

/* perf gives the wall time only as a row, and then in one part alone. */
static void find_elapsed(struct results *results)
{
    for (size_t e = 0; e < results->event_count; e++) {
        const char *name = results->events[e].name;
        if (pmk_lower(*name) != 'd' || !pmk_matches("duration_time*", name))
            continue;
        for (size_t p = 0; p < results->part_count; p++) {
            struct results_part *part = &results->parts[p];
            if (!results_is_counted(results_count(part, e)))
                continue;
            part->counts[e].marks |= PMK_VALUE_WALL_TIME;
            if (!results->elapsed.n)
                results->elapsed =
                    results_series_of(1, part->counts[e].amount.mean / RESULTS_NS_PER_S, 0);
        }
    }
}

static void note_perf_hybrid(struct results *results)
{
    for (size_t e = 0; e < results->event_count; e++)
        if (strncmp(results->events[e].name, "cpu_atom/", 9) == 0)
            results_note(results, "",
                         "perf scales each core type's counts up to the whole run: do not add "
                         "them, and read a rate as the one on that core type");
}

/* A program that talks in every interval must not get a new note for each. */
static void note_foreign_lines(struct report_reader *reader, struct results *results)
{
    if (reader->has_noted_foreign_lines && results->is_interval)
        results_note(results, "", "later lines of %s hold no counts either", reader->name);
    else
        results_note(results, "", "%zu line%s no counts, from line %zu of %s on",
                     reader->foreign_lines, reader->foreign_lines == 1 ? " holds" : "s hold",
                     reader->first_foreign_line, reader->name);
    reader->has_noted_foreign_lines = true;
    reader->foreign_lines = 0;
}

static int hand_over(struct report_reader *reader, struct results *results, bool is_last)
{
    if (!results->target_kind)
        results_set_target(results, "file", reader->name);
    if (reader->foreign_lines)
        note_foreign_lines(reader, results);
    if (reader->is_perf && reader->is_changed)
        note_perf_hybrid(results);
    struct report_news news = {.is_changed = reader->is_changed, .is_last = is_last};
    reader->is_changed = false;
    reader->reports++;
    return reader->source->take(reader->source->state, results, news);
}

/* perf stamps an interval with its end alone, so the first began at 0 unless the file's head was
 * cut off. The length of the second tells, unless that is the last one and may be short. */
static int release_first_interval(struct report_reader *reader, bool second_is_whole)
{
    struct results *first = &reader->first_interval;
    if (!first->part_count)
        return CLI_OK;
    if (!second_is_whole || first->time_s < 1.5 * (reader->results.time_s - first->time_s))
        first->elapsed = results_series_of(1, first->time_s, 0);
    else
        results_note(first, "count duration_time too",
                     "the first interval's length is unknown, since earlier ones seem cut off");
    reader->is_changed = true;
    int status = hand_over(reader, first, false);
    results_free(first);
    reader->is_changed = true;
    return status;
}

static void hold_first_interval(struct report_reader *reader)
{
    reader->first_interval = reader->results;
    reader->results = (struct results){.scope = reader->first_interval.scope};
}

static int pass_on(struct report_reader *reader, bool ends_run, bool is_last)
{
    struct results *results = &reader->results;
    int status = release_first_interval(reader, !ends_run);
    for (size_t i = 0; i < reader->doubt_count && status == CLI_OK; i++)
        status = settle_doubt(reader, &reader->doubts[i]);
    reader->doubt_count = 0;
    if (status != CLI_OK || !results->part_count)
        return status;
    double time_s = results->time_s;
    if (reader->is_perf)
        find_elapsed(results);
    bool lacks_length = reader->is_perf && results->is_interval && !results->elapsed.n;
    if (lacks_length && !reader->intervals && !ends_run) {
        hold_first_interval(reader);
    } else {
        if (lacks_length)
            results->elapsed = results_series_of(1, time_s - reader->earlier_s, 0);
        status = hand_over(reader, results, is_last);
        results_clear(results);
        results->elapsed.n = 0;
    }
    reader->intervals++;
    reader->earlier_s = time_s;
    return status;
}

int report_end_interval(struct report_reader *reader)
{
    return pass_on(reader, false, false);
}

void report_drop_rows(struct report_reader *reader)
{
    results_free(&reader->results);
    reader->results.scope = PMK_SCOPE_UNKNOWN;
    reader->doubt_count = 0;
    reader->intervals = 0;
    reader->earlier_s = 0;
    reader->saw_point = reader->saw_comma = false;
}

int report_end_run(struct report_reader *reader, bool is_last)
{
    int status = pass_on(reader, true, is_last);
    report_drop_rows(reader);
    return status;
}

int report_set_time(struct report_reader *reader, double time_s)
{
    struct results *results = &reader->results;
    bool is_interval = time_s >= 0, has_begun = results->part_count || reader->intervals;
    int status = CLI_OK;
    if (has_begun &&
        (is_interval != results->is_interval || (is_interval && time_s < results->time_s)))
        status = report_end_run(reader, false);
    else if (has_begun && is_interval && time_s > results->time_s)
        status = report_end_interval(reader);
    results->is_interval = is_interval;
    results->time_s = is_interval ? time_s : 0;
    return status;
}

/* The first event of this name that has no count in the part yet, or -1. */
static int find_event(const struct results *results, const struct results_part *part,
                      const char *name)
{
    int event = results_find_event(results, name);
    if (event >= 0 && results_count(part, (size_t)results->events[event].last_copy))
        return -1;
    while (event >= 0 && results_count(part, (size_t)event))
        event = results->events[event].next_copy;
    return event;
}

/* perf gives the clocks in milliseconds, and its older versions do not say so. Its newest give
 * whole nanoseconds, and do not say that either. */
static const char *unit_of(const struct report_reader *reader, const struct report_row *row,
                           double *factor)
{
    *factor = 1;
    if (!reader->is_perf)
        return row->unit;
    bool is_bare_time =
        !*row->unit && (strstr(row->name, "-clock") || strstr(row->name, "_time")) &&
        (pmk_matches("task-clock*", row->name) || pmk_matches("cpu-clock*", row->name) ||
         pmk_matches("duration_time*", row->name));
    if (pmk_same_name(row->unit, "msec") ||
        (is_bare_time && row->count.has_decimals && strstr(row->name, "-clock")))
        *factor = RESULTS_NS_PER_MS;
    return is_bare_time || *factor != 1 ? "ns" : row->unit;
}

static void set_count(struct results_count *count, const struct report_row *row, double factor)
{
    bool counted = row->state == PMK_VALUE_COUNTED;
    double percent = counted ? row->percent : 0, amount = row->count.value * factor;
    *count = (struct results_count){
        .present = true,
        .is_whole = row->count.is_whole,
        .state = row->state,
        .marks = counted && percent < 100 ? PMK_VALUE_SCALED : 0,
        .amount = {counted, amount, 0},
        .whole = row->count.whole,
        .running_ns = row->running_ns,
        .enabled_ns = row->running_ns,
        .percent = percent,
    };
    if (factor != 1) {
        count->is_whole = amount < 1e18;
        count->whole = count->is_whole ? (uint64_t)(amount + 0.5) : 0;
        count->amount.mean = count->is_whole ? (double)count->whole : amount;
    }
    if (percent > 0 && percent < 100)
        count->enabled_ns = (uint64_t)fmin((double)row->running_ns * 100 / percent, 1e19);
}

static void note_split(struct results *results, enum results_split split)
{
    if (split == RESULTS_TOTAL || split == results->split)
        return;
    results->split = split;
    results->scope = split == RESULTS_BY_SOCKET                            ? PMK_SCOPE_PACKAGE
                     : split == RESULTS_BY_CORE                            ? PMK_SCOPE_CORE
                     : split == RESULTS_BY_DIE || split == RESULTS_BY_NODE ? PMK_SCOPE_UNKNOWN
                                                                           : PMK_SCOPE_THREAD;
}

static void add_doubt(struct report_reader *reader, const struct results_part *part, size_t event,
                      const struct report_number *number)
{
    reader->doubts = cli_grow(reader->doubts, &reader->doubt_capacity, reader->doubt_count + 1,
                              sizeof *reader->doubts);
    reader->doubts[reader->doubt_count++] =
        (struct report_doubt){(size_t)(part - reader->results.parts), event, reader->line,
                              number->doubtful_mark, (uint32_t)number->whole};
}

int report_add_row(struct report_reader *reader, const struct report_row *row,
                   struct results_count **added, struct results_event **event)
{
    struct results *results = &reader->results;
    double factor;
    const char *unit = unit_of(reader, row, &factor);
    struct results_part *part = results_part(results, row->key);
    int found = find_event(results, part, row->name);
    size_t number = found < 0 ? results_add_event(results, row->name, unit) : (size_t)found;
    if (results->event_count > REPORT_MAX_EVENTS ||
        results->event_count > REPORT_MAX_CELLS / results->part_count)
        return report_refuse(
            reader, reader->line, "",
            "one run or interval may have at most %d events, and %d counts in all its parts",
            REPORT_MAX_EVENTS, REPORT_MAX_CELLS);
    bool is_new_unit =
        row->state == PMK_VALUE_COUNTED && strcmp(results->events[number].unit, unit) != 0;
    if (is_new_unit)
        results_set_text(&results->events[number].unit, unit);
    reader->is_changed |= found < 0 || is_new_unit;
    note_split(results, row->split);
    if (reader->is_perf && row->key.cgroup)
        results->scope = PMK_SCOPE_THREAD;
    part->cpu_count = row->cpu_count > part->cpu_count ? row->cpu_count : part->cpu_count;
    set_count(results_put(part, number), row, factor);
    report_learn_mark(reader, &row->count);
    if (row->count.doubtful_mark)
        add_doubt(reader, part, number, &row->count);
    if (added)
        *added = &part->counts[number];
    if (event)
        *event = &results->events[number];
    return CLI_OK;
}

/* perf gives an event a row in every part, and says that it has no CPUs where it has no counter. */
int report_add_perf_row(struct report_reader *reader, const struct report_row *row,
                        struct results_count **added)
{
    if (added)
        *added = NULL;
    if (results_sums_cpus(row->split) && !row->cpu_count && row->state != PMK_VALUE_COUNTED)
        return CLI_OK;
    return report_add_row(reader, row, added, NULL);
}
