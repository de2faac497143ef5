#include "report/merge.h"

#include <math.h>
#include <stdlib.h>

static void widen(struct results_range *range, double value)
{
    range->least = range->n ? fmin(range->least, value) : value;
    range->most = range->n ? fmax(range->most, value) : value;
    range->n++;
}

static void copy_heading(struct results *to, const struct results *from)
{
    results_set_target(to, from->target_kind, from->target);
    results_set_text(&to->cpuid, from->cpuid);
    results_set_text(&to->metric_list, from->metric_list);
    to->command = json_incref(from->command);
    to->split = from->split;
    to->scope = from->scope;
    to->has_regions = from->has_regions;
    for (size_t i = 0; i < from->constants.count; i++)
        results_set_constant(&to->constants, from->constants.items[i].name,
                             from->constants.items[i].value);
}

/* For each event of `from`, its number in `to`. The copies of a name are paired in their order. */
static size_t *map_events(struct results *to, const struct results *from)
{
    size_t *map = cli_allocate(from->event_count, sizeof *map);
    for (size_t first = 0; first < from->event_count; first++) {
        if (results_find_event(from, from->events[first].name) != (int)first)
            continue;
        int own = results_find_event(to, from->events[first].name);
        for (int e = (int)first; e >= 0; e = from->events[e].next_copy) {
            const struct results_event *event = &from->events[e];
            map[e] = own < 0 ? results_add_event(to, event->name, event->unit) : (size_t)own;
            struct results_event *added = &to->events[map[e]];
            if (own < 0) {
                results_set_text(&added->string, event->string);
                added->scale = event->scale;
                added->pass = to->sources ? -1 : event->pass;
            }
            if (own < 0 && event->error)
                results_set_error(added, event->error);
            own = added->next_copy;
        }
    }
    return map;
}

/* While counts are being added up, `amount.mean` and `percent` hold the sum and the least. */
static void add_count(struct results_count *sum, const struct results_count *count)
{
    if (!sum->range.n) {
        *sum = *count;
        sum->range = (struct results_range){0};
        sum->amount = results_series_of(results_is_counted(count), count->amount.mean, 0);
    } else if (results_is_counted(count)) {
        sum->is_whole = sum->is_whole && count->is_whole &&
                        !__builtin_add_overflow(sum->whole, count->whole, &sum->whole);
        sum->has_raw &= count->has_raw;
        sum->marks |= count->marks;
        sum->amount.mean += count->amount.mean;
        sum->raw += count->raw;
        sum->enabled_ns += count->enabled_ns;
        sum->running_ns += count->running_ns;
        sum->percent = fmin(sum->percent, count->percent);
        sum->margin += count->margin;
    }
    if (results_is_counted(count))
        widen(&sum->range, count->amount.mean);
}

static void copy_notes(struct results *to, const struct results *from)
{
    enum { MAX_NOTES = 1000 };
    for (size_t i = 0; i < from->note_count && to->note_count < MAX_NOTES; i++)
        results_note(to, from->notes[i].hint, "%s", from->notes[i].message);
}

/* Threads run side by side, so a region takes as long as its slowest. Each thread sees the same
 * wall time and the same whole machine. */
static void add_thread(struct results_part *sum, const struct results_part *thread,
                       const size_t *map, size_t event_count)
{
    bool is_slowest = thread->elapsed_s >= sum->elapsed_s;
    sum->calls += thread->calls;
    sum->elapsed_s = fmax(sum->elapsed_s, thread->elapsed_s);
    for (size_t e = 0; e < event_count; e++) {
        const struct results_count *count = results_count(thread, e);
        if (!count)
            continue;
        struct results_count *total = results_put(sum, map[e]);
        bool is_shared = count->marks & (PMK_VALUE_WALL_TIME | PMK_VALUE_MACHINE);
        uint32_t marks = total->marks & PMK_VALUE_INCOMPLETE;
        if (is_shared && is_slowest)
            total->range.n = 0;
        if (!is_shared || !total->range.n)
            add_count(total, count);
        total->marks |= marks;
        if (!results_is_counted(count) &&
            (count->enabled_ns || count->state > PMK_VALUE_NOT_COUNTED))
            total->marks |= PMK_VALUE_INCOMPLETE;
    }
}

void report_sum_threads(struct results *sum, const struct results *results)
{
    copy_heading(sum, results);
    copy_notes(sum, results);
    sum->elapsed = results->elapsed;
    size_t *map = map_events(sum, results);
    for (size_t p = 0; p < results->part_count; p++) {
        const struct results_part *thread = &results->parts[p];
        add_thread(results_part(sum, (struct results_key){.region = thread->key.region}), thread,
                   map, results->event_count);
    }
    free(map);
}

/* A metric is flagged if it is in any table. */
static void add_value(struct results_value *sum, const struct results_value *value)
{
    if (!value || value->result.state != PMK_METRIC_OK)
        return;
    if (!sum->range.n) {
        *sum = *value;
    } else {
        sum->result.value += value->result.value;
        sum->result.counted_percent =
            fmin(sum->result.counted_percent, value->result.counted_percent);
        sum->result.flags |= value->result.flags;
        sum->marks |= value->marks;
        if (value->result.flagged > sum->result.flagged)
            sum->result.flagged = value->result.flagged;
    }
    widen(&sum->range, value->result.value);
}

static void add_part(struct results_part *sum, const struct results *results,
                     const struct results_part *part, const size_t *map)
{
    sum->sources++;
    sum->cpu_count = part->cpu_count;
    sum->calls += part->calls;
    sum->elapsed_s += part->elapsed_s;
    for (size_t e = 0; e < results->event_count; e++)
        if (results_count(part, e))
            add_count(results_put(sum, map[e]), &part->counts[e]);
    if (!sum->values)
        sum->values = cli_allocate(results_metric_count(results), sizeof *sum->values);
    for (size_t m = 0; m < results_metric_count(results); m++)
        add_value(&sum->values[m], results_value(part, m));
}

static void add_time(struct results_series *sum, const struct results_series *series)
{
    if (series->n)
        results_series_add(sum, series->mean);
}

void report_merge(struct results *merged, const struct results *results)
{
    if (!merged->sources)
        copy_heading(merged, results);
    else if (strcmp(merged->target, results->target) != 0)
        results_set_target(merged, "file", "several");
    size_t *map = map_events(merged, results);
    for (size_t p = 0; p < results->part_count; p++)
        if (results->parts[p].key.region || results->parts[p].counts)
            add_part(results_part(merged, results->parts[p].key), results, &results->parts[p], map);
    free(map);
    add_time(&merged->elapsed, &results->elapsed);
    add_time(&merged->user, &results->user);
    add_time(&merged->system, &results->system);
    copy_notes(merged, results);
    merged->sources++;
}

static void take_mean(struct results_count *count)
{
    uint64_t n = count->range.n;
    if (n < 2)
        return;
    count->is_whole = count->is_whole && count->whole % n == 0;
    count->whole /= n;
    count->amount.mean /= (double)n;
    count->raw /= n;
    count->enabled_ns /= n;
    count->running_ns /= n;
    count->margin /= (double)n;
}

/* Gives whether some value had to combine the counts of different tables. */
static bool restore_values(struct results_part *part, const struct results_value *sums,
                           size_t count)
{
    bool combines = false;
    for (size_t m = 0; m < count; m++) {
        if (sums[m].range.n) {
            part->values[m] = sums[m];
            part->values[m].result.value /= (double)sums[m].range.n;
        } else {
            combines |= part->values[m].result.state == PMK_METRIC_OK;
        }
    }
    return combines;
}

void report_finish_merge(struct results *merged, struct results_metrics *metrics)
{
    struct results_value **sums = cli_allocate(merged->part_count, sizeof(struct results_value *));
    for (size_t p = 0; p < merged->part_count; p++) {
        struct results_part *part = &merged->parts[p];
        part->calls /= (double)part->sources;
        part->elapsed_s /= (double)part->sources;
        for (size_t e = 0; e < part->count_capacity; e++)
            take_mean(&part->counts[e]);
        sums[p] = part->values;
        part->values = NULL;
    }
    results_evaluate(metrics, merged);
    for (size_t p = 0; p < merged->part_count; p++) {
        if (restore_values(&merged->parts[p], sums[p], metrics->count))
            results_note(merged, "they are true only if the runs did the same work",
                         "the metrics with no least and most combine the counts of different runs");
        free(sums[p]);
    }
    free(sums);
}
