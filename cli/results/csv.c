/* The report as CSV with a header. A row holds either an event or a metric. */
#include "results/fields.h"
#include "results/format.h"

#include <math.h>
#include <stdlib.h>

/* Programs may rely on the place of a column, so new ones go at the end. */
static const char header[] =
    "event,count,unit,state,raw,enabled_ns,running_ns,user_only,runs,stddev,ratio,ratio_unit,"
    "time_s,elapsed_s,target_kind,target,error,"
    "estimated,whole_machine,some_cores,some_packages,per_core,snapshot,incomplete,"
    "part,cgroup,part_cpus,region,calls,least,most,counted_percent,"
    "margin,scale,pass,event_string,metric,pmu,value,flagged,split_by,scope,cpuid,constants\n";
enum { FIRST_COLUMNS = 17, ALL_COLUMNS = 44 };

/* Where the text has the columns that the last row shares with the next. */
struct context {
    const struct results_part *part;
    uint32_t marks;
    size_t start, length, next_field;
};

struct writer {
    struct context last;
    struct fields fields;
    const struct results *results;
    const struct results_part *part;
    struct buffer machine; /* the last columns, which are the same in every row */
};

static void add_empty(struct fields *fields, int count)
{
    while (count--)
        fields_add(fields, "");
}

static void add_boolean(struct fields *fields, bool value)
{
    fields_add(fields, value ? "true" : "false");
}

static void add_real(struct fields *fields, bool known, double value, int digits)
{
    fields_add(fields, known && isfinite(value) ? numeral_real(value, digits).text : "");
}

static void add_whole(struct fields *fields, bool known, uint64_t value)
{
    fields_add(fields, known ? numeral_whole(value).text : "");
}

/* From `time_s` to `calls`. */
static void add_context(struct writer *writer, const pmk_error *error, uint32_t marks)
{
    struct fields *fields = &writer->fields;
    const struct results *results = writer->results;
    const struct results_part *part = writer->part;
    bool is_region = part->key.region;
    double elapsed_s = is_region ? part->elapsed_s : results->elapsed.mean;
    fields_add(fields, results->is_interval ? numeral_fixed(results->time_s, 6).text : "");
    fields_add(fields, is_region || results->elapsed.n ? numeral_fixed(elapsed_s, 9).text : "");
    fields_add_text(fields, results->target_kind);
    fields_add_text(fields, results->target);
    fields_add_text(fields, error ? error->message : NULL);
    for (const struct results_mark *mark = results_marks; mark->flag; mark++)
        if (mark->flag != PMK_VALUE_USER_ONLY)
            add_boolean(fields, marks & mark->flag);
    fields_add_text(fields, results_part_name(part));
    fields_add_text(fields, part->key.cgroup);
    add_whole(fields, part->cpu_count, (uint64_t)part->cpu_count);
    fields_add_text(fields, part->key.region);
    add_real(fields, is_region, part->calls, 15);
}

/* From `time_s` to `counted_percent`. */
static void add_common(struct writer *writer, const pmk_error *error, uint32_t marks,
                       const struct results_range *range, double percent)
{
    struct fields *fields = &writer->fields;
    struct context *last = &writer->last;
    size_t start = fields->out->length;
    if (!error && last->part == writer->part && last->marks == marks) {
        buffer_repeat(fields->out, last->start, last->length);
        fields->count = last->next_field;
    } else {
        add_context(writer, error, marks);
        if (!error)
            *last = (struct context){writer->part, marks, start, fields->out->length - start,
                                     fields->count};
    }
    add_real(fields, range->n, range->least, 15);
    add_real(fields, range->n, range->most, 15);
    fields_add(fields, numeral_fixed(percent, 2).text);
}

static void end_row(struct writer *writer)
{
    if (!writer->fields.limit)
        buffer_add_bytes(writer->fields.out, writer->machine.bytes, writer->machine.length);
    fields_end(&writer->fields);
}

static void write_event(struct writer *writer, const struct results_event *event,
                        const struct results_count *count)
{
    struct fields *fields = &writer->fields;
    bool counted = results_is_counted(count);
    fields_add_text(fields, event->name);
    fields_add(fields, counted ? results_amount(count).text : "");
    fields_add_text(fields, event->unit);
    fields_add(fields, results_state_names[count->state]);
    add_whole(fields, counted && count->has_raw, count->raw);
    add_whole(fields, true, count->enabled_ns);
    add_whole(fields, true, count->running_ns);
    add_boolean(fields, count->marks & PMK_VALUE_USER_ONLY);
    add_whole(fields, true, count->amount.n);
    add_real(fields, count->amount.n > 1, results_deviation(&count->amount), 6);
    fields_add(fields, count->ratio.unit ? numeral_fixed(count->ratio.value, 3).text : "");
    fields_add_text(fields, count->ratio.unit);
    add_common(writer, event->error, count->marks, &count->range, count->percent);
    add_real(fields, true, count->margin, 6);
    add_real(fields, true, event->scale, 17);
    add_whole(fields, event->pass >= 0, (uint64_t)event->pass);
    fields_add_text(fields, event->string);
    add_empty(fields, 4);
    end_row(writer);
}

static void write_metric(struct writer *writer, size_t number, const struct results_value *value)
{
    struct fields *fields = &writer->fields;
    const struct results_metric *metric = &writer->results->metrics->items[number];
    pmk_error error;
    bool failed = results_explain(writer->results, number, value, &error);
    add_empty(fields, 2);
    fields_add_text(fields, metric->info.unit);
    add_empty(fields, 4);
    add_boolean(fields, value->marks & PMK_VALUE_USER_ONLY);
    add_empty(fields, 4);
    add_common(writer, failed ? &error : NULL, value->marks, &value->range,
               value->result.counted_percent);
    add_empty(fields, 4);
    fields_add_text(fields, metric->info.name);
    fields_add_text(fields, metric->pmu);
    add_real(fields, !failed, value->result.value, 15);
    fields_add(fields, value->result.flagged < 0 ? "" : value->result.flagged ? "true" : "false");
    end_row(writer);
}

static void describe_machine(struct buffer *out, const struct results *results)
{
    struct fields fields = {.out = out, .separator = ",", .count = 1};
    struct buffer constants = {0};
    for (size_t i = 0; i < results->constants.count; i++) {
        const pmk_constant *constant = &results->constants.items[i];
        if (!isfinite(constant->value))
            continue;
        buffer_add(&constants, constants.length ? " " : "");
        buffer_add(&constants, constant->name);
        buffer_add(&constants, "=");
        buffer_add(&constants, numeral_real(constant->value, 17).text);
    }
    fields_add(&fields, results_split_names[results->split]);
    fields_add(&fields, results_scope_names[results->scope]);
    fields_add_text(&fields, results->cpuid);
    fields_add_text(&fields, buffer_text(&constants));
    free(constants.bytes);
}

/* Rows that are added to a file with the header of release 0.1 keep to its columns, unless that
 * would lose a part's name or a metric. */
static void write_header(struct buffer *out, const struct results *results,
                         struct results_style *style)
{
    bool is_plain = !results_metric_count(results) && results->part_count <= 1 &&
                    results->split == RESULTS_TOTAL && !results->has_regions && !results->sources;
    if (style->header_columns == ALL_COLUMNS ||
        (style->header_columns == FIRST_COLUMNS && is_plain))
        return;
    buffer_add(out, header);
    style->header_columns = ALL_COLUMNS;
}

static void write_report(struct buffer *out, const struct results *results,
                         struct results_style *style)
{
    write_header(out, results, style);
    struct writer writer = {.fields = {.out = out, .separator = ","}, .results = results};
    writer.fields.limit = style->header_columns == FIRST_COLUMNS ? FIRST_COLUMNS : 0;
    describe_machine(&writer.machine, results);
    for (size_t p = 0; p < results->part_count; p++) {
        const struct results_part *part = writer.part = &results->parts[p];
        for (size_t e = 0; e < results->event_count; e++)
            if (results_row(results, style, part, e))
                write_event(&writer, &results->events[e], &part->counts[e]);
        for (size_t m = 0; m < results_metric_count(results); m++)
            if (results_value(part, m))
                write_metric(&writer, m, &part->values[m]);
    }
    free(writer.machine.bytes);
}

const struct results_format results_csv = {.write = write_report};
