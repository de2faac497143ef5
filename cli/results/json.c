/* The report as JSON: one object, or one a line where there are several. */
#include "results/format.h"
#include "results/json_text.h"

#include <math.h>
#include <stdlib.h>

static void write_boolean(struct json_text *json, const char *key, bool value)
{
    json_text_plain(json, key, value ? "true" : "false");
}

static void write_if(struct json_text *json, const char *key, bool known, uint64_t value)
{
    if (known)
        json_text_whole(json, key, value);
    else
        json_text_plain(json, key, "null");
}

static double mean_of(const struct results_series *series)
{
    return series->n ? series->mean : NAN;
}

static double deviation_of(const struct results_series *series)
{
    return series->n > 1 ? results_deviation(series) : NAN;
}

static void write_error(struct json_text *json, const pmk_error *error)
{
    if (error)
        json_text_note(json, "error", error->message, error->hint);
    else
        json_text_plain(json, "error", "null");
}

/* Where the text has the keys that the last row shares with the next. */
struct shared_keys {
    const struct results_part *part;
    uint32_t marks;
    size_t start, length;
};

struct rows {
    struct json_text *json;
    const struct results *results;
    struct shared_keys last;
};

/* The keys that events and metrics have in common. */
static void write_common(struct rows *rows, const struct results_part *part, uint32_t marks,
                         const struct results_range *range)
{
    struct json_text *json = rows->json;
    if (rows->results->sources) {
        json_text_real(json, "least", range->n ? range->least : NAN);
        json_text_real(json, "most", range->n ? range->most : NAN);
    }
    if (rows->last.part == part && rows->last.marks == marks) {
        buffer_repeat(json->out, rows->last.start, rows->last.length);
        return;
    }
    size_t start = json->out->length;
    for (const struct results_mark *mark = results_marks; mark->flag; mark++)
        write_boolean(json, mark->key, marks & mark->flag);
    json_text_string(json, "part", results_part_name(part));
    json_text_string(json, "cgroup", part->key.cgroup);
    if (results_sums_cpus(rows->results->split))
        json_text_whole(json, "part_cpus", (uint64_t)part->cpu_count);
    rows->last = (struct shared_keys){part, marks, start, json->out->length - start};
}

static void write_ratio(struct json_text *json, const struct results_ratio *ratio)
{
    if (!ratio->unit) {
        json_text_plain(json, "ratio", "null");
        return;
    }
    json_text_open(json, "ratio", '{');
    json_text_real(json, "value", ratio->value);
    json_text_string(json, "unit", ratio->unit);
    json_text_close(json, '}');
}

static void write_event(struct rows *rows, const struct results_part *part,
                        const struct results_event *event, const struct results_count *count)
{
    struct json_text *json = rows->json;
    bool counted = results_is_counted(count);
    json_text_open(json, NULL, '{');
    json_text_string(json, "event", event->name);
    json_text_string(json, "state", results_state_names[count->state]);
    if (counted && count->is_whole)
        json_text_whole(json, "count", count->whole);
    else
        json_text_real(json, "count", counted ? count->amount.mean : NAN);
    json_text_string(json, "unit", event->unit);
    write_if(json, "raw", counted && count->has_raw, count->raw);
    json_text_real(json, "scale", event->scale);
    json_text_whole(json, "enabled_ns", count->enabled_ns);
    json_text_whole(json, "running_ns", count->running_ns);
    json_text_real(json, "counted_percent", count->percent);
    json_text_real(json, "margin", count->margin);
    json_text_whole(json, "runs", count->amount.n);
    json_text_real(json, "stddev", deviation_of(&count->amount));
    write_ratio(json, &count->ratio);
    write_error(json, event->error);
    json_text_string(json, "event_string", event->string);
    write_if(json, "pass", event->pass >= 0, (uint64_t)event->pass);
    write_common(rows, part, count->marks, &count->range);
    json_text_close(json, '}');
}

static void write_metric(struct rows *rows, const struct results_part *part, size_t number)
{
    struct json_text *json = rows->json;
    const struct results *results = rows->results;
    const struct results_metric *metric = &results->metrics->items[number];
    const struct results_value *value = &part->values[number];
    int flagged = value->result.flagged;
    pmk_error error;
    json_text_open(json, NULL, '{');
    json_text_string(json, "metric", metric->info.name);
    json_text_string(json, "pmu", metric->pmu);
    json_text_real(json, "value", value->result.value);
    json_text_string(json, "unit", metric->info.unit);
    json_text_plain(json, "flagged", flagged < 0 ? "null" : flagged ? "true" : "false");
    json_text_real(json, "counted_percent", value->result.counted_percent);
    write_error(json, results_explain(results, number, value, &error) ? &error : NULL);
    write_boolean(json, "default_latency", value->result.flags & PMK_METRIC_VALUE_DEFAULT_LATENCY);
    write_common(rows, part, value->marks, &value->range);
    json_text_close(json, '}');
}

/* The keys "events" and "metrics", for `count` parts from `parts` on. */
static void write_rows(struct json_text *json, const struct results *results,
                       const struct results_style *style, const struct results_part *parts,
                       size_t count)
{
    struct rows rows = {.json = json, .results = results};
    const struct results_count *row;
    json_text_open(json, "events", '[');
    for (size_t p = 0; p < count; p++)
        for (size_t e = 0; e < results->event_count; e++)
            if ((row = results_row(results, style, &parts[p], e)))
                write_event(&rows, &parts[p], &results->events[e], row);
    json_text_close(json, ']');
    json_text_open(json, "metrics", '[');
    for (size_t p = 0; p < count; p++)
        for (size_t m = 0; m < results_metric_count(results); m++)
            if (results_value(&parts[p], m))
                write_metric(&rows, &parts[p], m);
    json_text_close(json, ']');
}

static void write_regions(struct json_text *json, const struct results *results,
                          const struct results_style *style)
{
    json_text_open(json, "regions", '[');
    for (size_t p = 0; results->has_regions && p < results->part_count; p++) {
        const struct results_part *part = &results->parts[p];
        json_text_open(json, NULL, '{');
        json_text_string(json, "region", part->key.region);
        json_text_string(json, "thread", part->key.label);
        json_text_plain(json, "calls", numeral_real(part->calls, 15).text);
        json_text_real(json, "elapsed_s", part->elapsed_s);
        if (results->sources)
            json_text_whole(json, "merged", part->sources);
        write_rows(json, results, style, part, 1);
        json_text_close(json, '}');
    }
    json_text_close(json, ']');
}

static void write_target(struct json_text *json, const struct results *results)
{
    json_text_open(json, "target", '{');
    json_text_string(json, "kind", results->target_kind);
    json_text_string(json, "name", results->target);
    json_text_close(json, '}');
    if (!results->command) {
        json_text_plain(json, "command", "null");
        return;
    }
    json_text_open(json, "command", '[');
    for (size_t i = 0; i < json_array_size(results->command); i++)
        json_text_string(json, NULL, json_string_value(json_array_get(results->command, i)));
    json_text_close(json, ']');
}

/* What `pmukit report` needs to compute metrics on another machine. */
static void write_machine(struct json_text *json, const struct results *results)
{
    json_text_string(json, "split_by", results_split_names[results->split]);
    json_text_string(json, "scope", results_scope_names[results->scope]);
    json_text_string(json, "cpuid", results->cpuid);
    json_text_string(json, "metric_list", results->metric_list);
    json_text_open(json, "constants", '{');
    for (size_t i = 0; i < results->constants.count; i++) {
        const pmk_constant *constant = &results->constants.items[i];
        json_text_plain(json, constant->name,
                        isfinite(constant->value) ? numeral_real(constant->value, 17).text
                                                  : "null");
    }
    json_text_close(json, '}');
}

static void write_run(struct json_text *json, const struct results *results)
{
    json_text_real(json, "time_s", results->is_interval ? results->time_s : NAN);
    json_text_real(json, "elapsed_s", mean_of(&results->elapsed));
    json_text_real(json, "elapsed_stddev_s", deviation_of(&results->elapsed));
    json_text_real(json, "user_s", mean_of(&results->user));
    json_text_real(json, "system_s", mean_of(&results->system));
    json_text_whole(json, "passes", results->pass_count > 1 ? (uint64_t)results->pass_count : 1);
    write_if(json, "exit_status", results->ended, (uint64_t)results->exit_status);
    if (results->sources)
        json_text_whole(json, "merged", results->sources);
}

static void write_report(struct buffer *out, const struct results *results,
                         struct results_style *style)
{
    struct json_text json = {
        .out = out, .indented = !style->one_line && !results->is_interval, .colon = ": "};
    json_text_open(&json, NULL, '{');
    write_target(&json, results);
    write_rows(&json, results, style, results->parts,
               results->has_regions ? 0 : results->part_count);
    write_regions(&json, results, style);
    write_run(&json, results);
    write_machine(&json, results);
    json_text_open(&json, "notes", '[');
    for (size_t i = 0; i < results->note_count; i++)
        json_text_note(&json, NULL, results->notes[i].message, results->notes[i].hint);
    json_text_close(&json, ']');
    json_text_close(&json, '}');
    buffer_add(out, "\n");
}

json_t *results_to_json(const struct results *results)
{
    struct buffer text = {0};
    write_report(&text, results, &(struct results_style){.one_line = true});
    json_t *report = json_loadb(text.bytes, text.length, 0, NULL);
    free(text.bytes);
    return report;
}

const struct results_format results_json = {.write = write_report, .has_notes = true};
