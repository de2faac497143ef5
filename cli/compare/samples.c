/* Collects the values of each row from the tables of single runs and of saved files. */
#include "compare/compare.h"

#include <math.h>
#include <stdlib.h>

static char *copy(const char *text)
{
    return text ? cli_copy(text, strlen(text)) : NULL;
}

size_t compare_add_subject(struct comparison *comparison, const char *name, bool is_command)
{
    size_t number = comparison->subject_count++;
    comparison->subjects = cli_grow(comparison->subjects, &comparison->subject_capacity, number + 1,
                                    sizeof *comparison->subjects);
    comparison->subjects[number] =
        (struct compare_subject){.name = copy(name), .is_command = is_command};
    return number;
}

/* Names match in any letter case, as they do everywhere else. */
static size_t row_number(struct comparison *comparison, const struct compare_row *row)
{
    struct buffer key = {0};
    buffer_add(&key, row->pmu ? "metric " : "event ");
    buffer_add(&key, row->label);
    for (size_t i = 0; i < key.length; i++)
        key.bytes[i] = pmk_lower(key.bytes[i]);
    if (!comparison->row_index)
        comparison->row_index = json_object();
    json_t *known = json_object_get(comparison->row_index, buffer_text(&key));
    size_t number = known ? (size_t)json_integer_value(known) : comparison->row_count++;
    if (!known) {
        json_object_set_new_nocheck(comparison->row_index, key.bytes,
                                    json_integer((json_int_t)number));
        comparison->rows = cli_grow(comparison->rows, &comparison->row_capacity, number + 1,
                                    sizeof *comparison->rows);
        comparison->rows[number] =
            (struct compare_row){copy(row->name), NULL, copy(row->pmu), copy(row->label)};
    }
    free(key.bytes);
    return number;
}

void compare_set_error(struct compare_cell *cell, const char *message)
{
    if (!cell->error)
        cell->error = copy(message);
}

struct compare_cell *compare_put(struct comparison *comparison, size_t subject,
                                 const struct compare_row *row)
{
    struct compare_subject *it = &comparison->subjects[subject];
    size_t number = row_number(comparison, row), before = it->cell_capacity;
    it->cells = cli_grow(it->cells, &it->cell_capacity, number + 1, sizeof *it->cells);
    memset(it->cells + before, 0, (it->cell_capacity - before) * sizeof *it->cells);
    struct compare_cell *cell = &it->cells[number];
    if (!cell->present)
        *cell = (struct compare_cell){.present = true, .least_percent = 100};
    char **unit = &comparison->rows[number].unit;
    if (!*unit)
        *unit = copy(row->unit);
    else if (row->unit && strcmp(*unit, row->unit) != 0)
        compare_set_error(cell, "its unit is not that of the baseline");
    return cell;
}

void compare_add_value(struct compare_cell *cell, double value)
{
    cell->values =
        cli_grow(cell->values, &cell->value_capacity, cell->value_count + 1, sizeof *cell->values);
    cell->values[cell->value_count++] = value;
    results_series_add(&cell->series, value);
}

void compare_add_series(struct compare_cell *cell, struct results_series series)
{
    struct results_series *sum = &cell->series;
    if (series.n == 1)
        compare_add_value(cell, series.mean);
    if (series.n < 2)
        return;
    double gap = series.mean - sum->mean, share = (double)series.n / (double)(sum->n + series.n);
    sum->squares += series.squares + gap * gap * (double)sum->n * share;
    sum->mean += gap * share;
    sum->n += series.n;
}

/* The passes of --exact make one run between them, of which the mean is the time. */
static void add_time(struct comparison *comparison, size_t subject, const char *name,
                     struct results_series seconds, uint64_t runs)
{
    if (!seconds.n)
        return;
    struct compare_row row = {(char *)name, "ns", NULL, (char *)name};
    double deviation = seconds.n > 1 ? results_deviation(&seconds) : 0;
    /* A file has the mean of the CPU's times, but not their spread. */
    compare_add_series(compare_put(comparison, subject, &row),
                       results_series_of(deviation > 0 ? runs : 1,
                                         round(seconds.mean * RESULTS_NS_PER_S),
                                         deviation * RESULTS_NS_PER_S));
}

static uint64_t runs_of(const struct results *results)
{
    uint64_t runs =
        results->elapsed.n / (uint64_t)(results->pass_count > 1 ? results->pass_count : 1);
    for (size_t e = 0; results->part_count && e < results->event_count; e++) {
        const struct results_count *count = results_count(results->parts, e);
        runs = count && count->amount.n > runs ? count->amount.n : runs;
    }
    return runs ? runs : 1;
}

void compare_add_times(struct comparison *comparison, size_t subject, const struct results *results)
{
    uint64_t runs = runs_of(results);
    comparison->subjects[subject].runs += runs;
    add_time(comparison, subject, COMPARE_TIME, results->elapsed, runs);
    add_time(comparison, subject, "user_time", results->user, runs);
    add_time(comparison, subject, "system_time", results->system, runs);
}

/* Such an event has its row already, from the table's own times. */
static bool is_time_of(const struct results *results, const char *name)
{
    return (results->elapsed.n && pmk_same_name(name, COMPARE_TIME)) ||
           (results->user.n && pmk_same_name(name, "user_time")) ||
           (results->system.n && pmk_same_name(name, "system_time"));
}

static void add_event(struct comparison *comparison, size_t subject,
                      const struct results_event *event, const struct results_count *count)
{
    bool counted = results_is_counted(count);
    struct compare_row row = {event->name, counted ? event->unit : NULL, NULL, event->name};
    struct compare_cell *cell = compare_put(comparison, subject, &row);
    cell->marks |= count->marks;
    cell->least_percent = fmin(cell->least_percent, count->percent);
    if (counted) {
        compare_add_series(cell, count->amount);
    } else {
        cell->state = count->state;
        compare_set_error(cell, results_state_names[count->state]);
    }
}

static void add_metric(struct comparison *comparison, size_t subject, const struct results *results,
                       size_t number, const struct results_value *value)
{
    const struct results_metric *metric = &results->metrics->items[number];
    struct compare_row row = {(char *)metric->info.name, (char *)metric->info.unit,
                              (char *)(metric->pmu ? metric->pmu : ""), metric->name};
    struct compare_cell *cell = compare_put(comparison, subject, &row);
    pmk_error error;
    if (results_explain(results, number, value, &error)) {
        compare_set_error(cell, error.message);
        return;
    }
    cell->marks |= value->marks;
    cell->least_percent = fmin(cell->least_percent, value->result.counted_percent);
    cell->flagged += value->result.flagged > 0;
    cell->unflagged += value->result.flagged == 0;
    compare_add_value(cell, value->result.value);
}

void compare_add_rows(struct comparison *comparison, size_t subject, const struct results *results,
                      const bool *wanted)
{
    const struct results_part *total = results->parts;
    for (size_t e = 0; results->part_count && e < results->event_count; e++) {
        const struct results_event *event = &results->events[e];
        if (wanted[e] && !event->left_out && results_count(total, e) &&
            results_find_event(results, event->name) == (int)e && !is_time_of(results, event->name))
            add_event(comparison, subject, event, results_count(total, e));
    }
    for (size_t m = 0; results->part_count && m < results_metric_count(results); m++)
        if (results_value(total, m))
            add_metric(comparison, subject, results, m, results_value(total, m));
    for (size_t i = 0; i < results->note_count; i++)
        results_note(&comparison->notes, results->notes[i].hint, "%s", results->notes[i].message);
    compare_note_cpu(comparison, results->cpuid);
}

void compare_note_cpu(struct comparison *comparison, const char *cpuid)
{
    if (!comparison->cpuid)
        comparison->cpuid = copy(cpuid);
    else if (cpuid && strcmp(cpuid, comparison->cpuid) != 0)
        results_note(&comparison->notes, "", "these were counted on different CPUs: %s and %s",
                     comparison->cpuid, cpuid);
}

void compare_free(struct comparison *comparison)
{
    for (size_t s = 0; s < comparison->subject_count; s++) {
        struct compare_subject *subject = &comparison->subjects[s];
        for (size_t r = 0; r < subject->cell_capacity; r++) {
            free(subject->cells[r].values);
            free(subject->cells[r].error);
        }
        free(subject->cells);
        free(subject->name);
    }
    for (size_t r = 0; r < comparison->row_count; r++) {
        free(comparison->rows[r].name);
        free(comparison->rows[r].unit);
        free(comparison->rows[r].pmu);
        free(comparison->rows[r].label);
    }
    for (size_t i = 0; i < comparison->limit_count; i++)
        free(comparison->limits[i].name);
    free(comparison->subjects);
    free(comparison->rows);
    free(comparison->limits);
    free(comparison->cpuid);
    json_decref(comparison->row_index);
    results_free(&comparison->notes);
    results_free(&comparison->failures);
}
