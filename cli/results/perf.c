/* The report as `perf stat -x` and `perf stat -j` print it. */
#include "results/fields.h"
#include "results/format.h"
#include "results/json_text.h"

#include <stdlib.h>

/* What a line of either format says. A metric's has no event, count or run time. */
struct line {
    const struct results_part *part;
    const struct results_event *event;
    const struct results_count *count;
    const char *name; /* the event's, with :u where the kernel's share is missing */
    double percent;
    bool has_figure; /* beside the count, or the metric's */
    double figure;
    const char *figure_unit;
};

struct writer {
    struct buffer *out;
    const struct results *results;
    const struct results_style *style;
    void (*write_line)(const struct writer *writer, const struct line *line);
    bool has_cgroups;
    struct buffer scratch;
};

static const char *unit_of(const struct results_event *event)
{
    bool is_clock = results_is_time(event) && !pmk_matches("*_time*", event->name);
    return is_clock ? "msec" : event->unit;
}

/* `decimals` is for what is no plain count. The mean of a plain count is rounded, as in perf. */
static struct numeral count_of(const struct line *line, int decimals)
{
    const struct results_count *count = line->count;
    struct numeral numeral;
    if (!results_is_counted(count))
        snprintf(numeral.text, sizeof numeral.text, "<%s>", results_state_names[count->state]);
    else if (unit_of(line->event) != line->event->unit)
        numeral = numeral_fixed(count->amount.mean / RESULTS_NS_PER_MS, decimals);
    else if (!count->is_whole && line->event->scale == 1 && count->has_raw)
        numeral = numeral_fixed(count->amount.mean, 0);
    else
        numeral = results_amount(count);
    return numeral;
}

/* perf prints 100% for an event that lost no time, even if it has no count. */
static double percent_of(const struct results_count *count)
{
    return results_is_counted(count) || count->enabled_ns ? count->percent : 100;
}

static void add_part_fields(struct fields *fields, const struct results *results,
                            const struct results_part *part)
{
    if (results->is_interval)
        fields_add(fields, numeral_fixed(results->time_s, 9).text);
    if (results->has_regions)
        fields_add_text(fields, part->key.region);
    if (results->has_regions || results->split != RESULTS_TOTAL)
        fields_add_text(fields, part->key.label);
    if (results->has_regions)
        fields_add(fields, numeral_real(part->calls, 15).text);
    if (results_sums_cpus(results->split))
        fields_add(fields, numeral_whole((uint64_t)part->cpu_count).text);
}

static void write_fields(const struct writer *writer, const struct line *line)
{
    struct fields fields = {.out = writer->out, .separator = writer->style->separator};
    const struct results_count *count = line->count;
    add_part_fields(&fields, writer->results, line->part);
    fields_add(&fields, count ? count_of(line, 2).text : "");
    fields_add_text(&fields, count ? unit_of(line->event) : NULL);
    fields_add_text(&fields, line->name);
    if (writer->has_cgroups)
        fields_add_text(&fields, line->part->key.cgroup);
    if (writer->results->repeats > 1) {
        char spread[sizeof(struct numeral) + 1] = "";
        if (count)
            snprintf(spread, sizeof spread, "%s%%",
                     numeral_fixed(results_spread(&count->amount), 2).text);
        fields_add(&fields, spread);
    }
    fields_add(&fields, count ? numeral_whole(count->running_ns).text : "");
    fields_add(&fields, numeral_fixed(line->percent, 2).text);
    if (count)
        fields_add(&fields, line->has_figure ? numeral_fixed(line->figure, 3).text : "");
    else
        fields_add(&fields, line->has_figure ? numeral_real(line->figure, 9).text : "");
    fields_add_text(&fields, line->figure_unit);
    fields_end(&fields);
}

static void add_part_keys(struct json_text *json, const struct results *results,
                          const struct results_part *part)
{
    const char *label = part->key.label;
    if (results->is_interval)
        json_text_plain(json, "interval", numeral_fixed(results->time_s, 9).text);
    if (results->has_regions) {
        json_text_string(json, "region", part->key.region);
        json_text_string(json, "thread", label);
        json_text_plain(json, "calls", numeral_real(part->calls, 15).text);
    } else if (label) {
        bool is_cpu = results->split == RESULTS_BY_CPU && strncmp(label, "CPU", 3) == 0;
        json_text_string(json, results_split_names[results->split], is_cpu ? label + 3 : label);
    }
    if (results_sums_cpus(results->split))
        json_text_whole(json, "aggregate-number", (uint64_t)part->cpu_count);
}

static void add_count_keys(struct json_text *json, const struct writer *writer,
                           const struct line *line)
{
    struct numeral count = count_of(line, 6);
    char text[sizeof count + sizeof ".000000"];
    struct pmk_text value = pmk_text_start(text, sizeof text);
    pmk_text_add(&value, count.text);
    pmk_text_add(&value, strpbrk(count.text, "<.e") ? "" : ".000000");
    json_text_string(json, "counter-value", text);
    json_text_string(json, "unit", unit_of(line->event));
    json_text_string(json, "event", line->name);
    if (line->part->key.cgroup)
        json_text_string(json, "cgroup", line->part->key.cgroup);
    if (writer->results->repeats > 1)
        json_text_plain(json, "variance",
                        numeral_fixed(results_spread(&line->count->amount), 2).text);
    json_text_whole(json, "event-runtime", line->count->running_ns);
}

static void write_object(const struct writer *writer, const struct line *line)
{
    struct json_text json = {.out = writer->out, .colon = " : "};
    json_text_open(&json, NULL, '{');
    add_part_keys(&json, writer->results, line->part);
    if (line->count)
        add_count_keys(&json, writer, line);
    else if (line->part->key.cgroup)
        json_text_string(&json, "cgroup", line->part->key.cgroup);
    json_text_plain(&json, "pcnt-running", numeral_fixed(line->percent, 2).text);
    /* As in perf, a count with no figure beside it has 0 there, and no unit. */
    if (line->count)
        json_text_plain(&json, "metric-value", numeral_fixed(line->figure, 6).text);
    else
        json_text_real(&json, "metric-value", line->figure);
    json_text_string(&json, "metric-unit", line->figure_unit ? line->figure_unit : "");
    json_text_close(&json, '}');
    buffer_add(writer->out, "\n");
}

static void write_event(struct writer *writer, const struct results_part *part, size_t number)
{
    const struct results_event *event = &writer->results->events[number];
    const struct results_count *count = results_row(writer->results, writer->style, part, number);
    if (!count)
        return;
    struct buffer *name = &writer->scratch;
    name->length = 0;
    buffer_add(name, event->name);
    if (count->marks & PMK_VALUE_USER_ONLY)
        buffer_add(name, name->length && name->bytes[name->length - 1] == '/' ? "u" : ":u");
    writer->write_line(writer, &(struct line){part, event, count, buffer_text(name),
                                              percent_of(count), count->ratio.unit != NULL,
                                              count->ratio.value, count->ratio.unit});
}

/* perf gives a metric's unit and name in one field, with two spaces between them. */
static void write_metric(struct writer *writer, const struct results_part *part, size_t number)
{
    const struct results_metric *metric = &writer->results->metrics->items[number];
    const struct results_value *value = results_value(part, number);
    if (!value)
        return;
    struct buffer *unit = &writer->scratch;
    unit->length = 0;
    buffer_add(unit, metric->info.unit);
    buffer_add(unit, unit->length ? "  " : "");
    buffer_add(unit, metric->name);
    writer->write_line(writer, &(struct line){.part = part,
                                              .percent = value->result.counted_percent,
                                              .has_figure = value->result.state == PMK_METRIC_OK,
                                              .figure = value->result.value,
                                              .figure_unit = buffer_text(unit)});
}

/* perf lists CPUs and threads under each event, but events under each larger part. */
static void write_lines(struct writer writer)
{
    const struct results *results = writer.results;
    bool by_event = results->split == RESULTS_BY_CPU || results->split == RESULTS_BY_THREAD;
    for (size_t p = 0; p < results->part_count; p++)
        writer.has_cgroups |= results->parts[p].key.cgroup != NULL;
    for (size_t e = 0; by_event && e < results->event_count; e++)
        for (size_t p = 0; p < results->part_count; p++)
            write_event(&writer, &results->parts[p], e);
    for (size_t p = 0; p < results->part_count; p++) {
        for (size_t e = 0; !by_event && e < results->event_count; e++)
            write_event(&writer, &results->parts[p], e);
        for (size_t m = 0; m < results_metric_count(results); m++)
            write_metric(&writer, &results->parts[p], m);
    }
    free(writer.scratch.bytes);
}

static void write_x(struct buffer *out, const struct results *results, struct results_style *style)
{
    write_lines((struct writer){
        .out = out, .results = results, .style = style, .write_line = write_fields});
}

static void write_j(struct buffer *out, const struct results *results, struct results_style *style)
{
    write_lines((struct writer){
        .out = out, .results = results, .style = style, .write_line = write_object});
}

const struct results_format results_perf_fields = {.write = write_x};
const struct results_format results_perf_json = {.write = write_j};
