/* The report as OpenMetrics, in the subset that Prometheus's older text format reads too. */
#include "common/unicode.h"
#include "results/format.h"

#include <math.h>
#include <stdlib.h>

struct writer {
    struct buffer *out;
    const struct results *results;
    const struct results_style *style;
    unsigned *copies;        /* for each event, how many of its name come before it */
    const char *name, *help; /* of the family; its heading waits for the first sample */
    bool is_counter, has_heading;
};

/* The samples of one name. `of` gives an empty text where there is none. */
struct event_family {
    const char *name, *help;
    bool grows; /* so under -I it is a counter */
    struct numeral (*of)(const struct results *results, const struct results_count *count);
};

struct metric_family {
    const char *name, *help;
    double (*of)(const struct results_value *value); /* NaN where there is no sample */
};

static const struct numeral none = {""};

static bool is_level(const struct results *results, const struct results_count *count)
{
    return results->is_interval && count->marks & PMK_VALUE_SNAPSHOT;
}

static struct numeral amount(const struct results *results, const struct results_count *count)
{
    return results_is_counted(count) && !is_level(results, count) ? results_amount(count) : none;
}

static struct numeral level(const struct results *results, const struct results_count *count)
{
    return results_is_counted(count) && is_level(results, count) ? results_amount(count) : none;
}

static struct numeral seconds(const struct results_count *count, uint64_t ns)
{
    return count->state > PMK_VALUE_NOT_COUNTED ? none
                                                : numeral_fixed((double)ns / RESULTS_NS_PER_S, 9);
}

static struct numeral enabled(const struct results *results, const struct results_count *count)
{
    (void)results;
    return seconds(count, count->enabled_ns);
}

static struct numeral running(const struct results *results, const struct results_count *count)
{
    (void)results;
    return seconds(count, count->running_ns);
}

static struct numeral counted(const struct results *results, const struct results_count *count)
{
    (void)results;
    return numeral_whole(results_is_counted(count));
}

static struct numeral estimated(const struct results *results, const struct results_count *count)
{
    (void)results;
    return results_is_counted(count) ? numeral_whole(!!(count->marks & PMK_VALUE_SCALED)) : none;
}

static struct numeral margin(const struct results *results, const struct results_count *count)
{
    (void)results;
    return count->margin > 0 ? numeral_real(count->margin, 6) : none;
}

static struct numeral least(const struct results *results, const struct results_count *count)
{
    (void)results;
    return count->range.n ? numeral_real(count->range.least, 15) : none;
}

static struct numeral most(const struct results *results, const struct results_count *count)
{
    (void)results;
    return count->range.n ? numeral_real(count->range.most, 15) : none;
}

static const struct event_family event_families[] = {
    {"pmukit_events", "The count, scaled up to the time enabled.", true, amount},
    {"pmukit_event_level", "The reading of an event that is a level.", false, level},
    {"pmukit_event_enabled_seconds", "How long the event was to be counted.", true, enabled},
    {"pmukit_event_running_seconds", "How long it had a counter.", true, running},
    {"pmukit_event_counted", "1 if the event has a count, else 0.", false, counted},
    {"pmukit_event_estimated", "1 if the count is an estimate, else 0.", false, estimated},
    {"pmukit_event_margin", "How far off the estimate may be.", false, margin},
    {"pmukit_event_least", "The least of the merged counts.", false, least},
    {"pmukit_event_most", "The most of the merged counts.", false, most},
};

static double metric_value(const struct results_value *value)
{
    return value->result.value;
}

static double metric_share(const struct results_value *value)
{
    return value->result.state == PMK_METRIC_OK ? value->result.counted_percent / 100 : 0;
}

static double metric_flag(const struct results_value *value)
{
    return value->result.flagged < 0 ? NAN : (double)value->result.flagged;
}

static double metric_least(const struct results_value *value)
{
    return value->range.n ? value->range.least : NAN;
}

static double metric_most(const struct results_value *value)
{
    return value->range.n ? value->range.most : NAN;
}

static const struct metric_family metric_families[] = {
    {"pmukit_metric", "The metric's value, over the run or the last interval.", metric_value},
    {"pmukit_metric_counted_ratio", "The least share of the time that its events were counted.",
     metric_share},
    {"pmukit_metric_flagged", "1 if it is past its threshold, else 0.", metric_flag},
    {"pmukit_metric_least", "The least of the merged values.", metric_least},
    {"pmukit_metric_most", "The most of the merged values.", metric_most},
};

/* A value must be UTF-8, and only \\, \" and \n are escapes. So other bytes are spelled \xNN, with
 * that backslash escaped in turn. A NULL value gives no label. */
static void add_label(struct buffer *out, const char *name, const char *value)
{
    if (!value)
        return;
    buffer_add(out, out->bytes[out->length - 1] == '{' ? "" : ",");
    buffer_add(out, name);
    buffer_add(out, "=\"");
    for (size_t left = strlen(value), size; left; value += size, left -= size) {
        uint32_t c = 0;
        size = cli_utf8_read(value, left, &c);
        if (c == '\n') {
            buffer_add(out, "\\n");
        } else if (!size || c < ' ' || (c >= 0x7f && c < 0xa0)) {
            buffer_addf(out, "\\\\x%02x", (unsigned char)*value);
            size = 1;
        } else {
            buffer_add_bytes(out, "\\", c == '"' || c == '\\');
            buffer_add_bytes(out, value, size);
        }
    }
    buffer_add(out, "\"");
}

static void start_family(struct writer *writer, const char *name, const char *help, bool grows)
{
    writer->name = name;
    writer->help = help;
    writer->is_counter = grows && writer->results->is_interval;
    writer->has_heading = false;
}

/* OpenMetrics wants a counter's TYPE line without `_total`, and the older format wants it with.
 * Both take a family that has no such line, so a counter gets none. */
static void add_heading(struct writer *writer)
{
    if (writer->is_counter)
        buffer_addf(writer->out, "# HELP %s_total %s\n", writer->name, writer->help);
    else
        buffer_addf(writer->out, "# TYPE %s gauge\n# HELP %s %s\n", writer->name, writer->name,
                    writer->help);
    writer->has_heading = true;
}

/* Leaves the braces open. `part` may be NULL. */
static void start_sample(struct writer *writer, const struct results_part *part)
{
    const struct results *results = writer->results;
    struct results_key key = part ? part->key : (struct results_key){0};
    if (!writer->has_heading)
        add_heading(writer);
    buffer_add(writer->out, writer->name);
    buffer_add(writer->out, writer->is_counter ? "_total{" : "{");
    if (!key.cgroup || strcmp(results->target_kind, "cgroup") != 0)
        add_label(writer->out, results->target_kind, results->target);
    add_label(writer->out, "cgroup", key.cgroup);
    add_label(writer->out, "cpus", results->cpus);
    add_label(writer->out, "region", key.region);
    add_label(writer->out, key.region ? "thread" : "part", key.label);
}

static void end_sample(struct writer *writer, struct numeral value)
{
    buffer_add(writer->out, "} ");
    buffer_add(writer->out, value.text);
    buffer_add(writer->out, "\n");
}

/* Being an estimate can change from one report to the next, and a label must not. */
static void add_unit_and_marks(struct buffer *out, const char *unit, uint32_t marks)
{
    add_label(out, "unit", *unit ? unit : NULL);
    for (const struct results_mark *mark = results_marks; mark->flag; mark++)
        if (marks & mark->flag & ~(uint32_t)PMK_VALUE_SCALED)
            add_label(out, mark->key, "true");
}

static void write_events(struct writer *writer, const struct event_family *family,
                         const struct results_part *part)
{
    const struct results *results = writer->results;
    for (size_t e = 0; e < results->event_count; e++) {
        const struct results_count *count = results_row(results, writer->style, part, e);
        struct numeral value = count ? family->of(results, count) : none;
        if (!count || !*value.text)
            continue;
        start_sample(writer, part);
        add_label(writer->out, "event", results->events[e].name);
        add_unit_and_marks(writer->out, results->events[e].unit, count->marks);
        /* Two samples with the same labels would make Prometheus drop the file. */
        if (writer->copies[e])
            add_label(writer->out, "copy", numeral_whole(writer->copies[e] + 1).text);
        end_sample(writer, value);
    }
}

static void write_metrics(struct writer *writer, const struct metric_family *family,
                          const struct results_part *part)
{
    for (size_t m = 0; m < results_metric_count(writer->results); m++) {
        const struct results_metric *metric = &writer->results->metrics->items[m];
        const struct results_value *value = results_value(part, m);
        if (!value || isnan(family->of(value)))
            continue;
        start_sample(writer, part);
        add_label(writer->out, "metric", metric->info.name);
        add_label(writer->out, "pmu", metric->pmu);
        add_unit_and_marks(writer->out, metric->info.unit, value->marks);
        end_sample(writer, numeral_real(family->of(value), 15));
    }
}

static void write_sample(struct writer *writer, const struct results_part *part, double value)
{
    start_sample(writer, part);
    end_sample(writer, numeral_real(value, 15));
}

static void write_run(struct writer *writer)
{
    const struct results *results = writer->results;
    size_t regions = results->has_regions ? results->part_count : 0;
    start_family(writer, "pmukit_region_calls", "How often the region was entered.", false);
    for (size_t p = 0; p < regions; p++)
        write_sample(writer, &results->parts[p], results->parts[p].calls);
    start_family(writer, "pmukit_region_elapsed_seconds", "The time spent in it.", false);
    for (size_t p = 0; p < regions; p++)
        write_sample(writer, &results->parts[p], results->parts[p].elapsed_s);
    start_family(writer, "pmukit_elapsed_seconds", "Time by the wall clock.", true);
    if (results->elapsed.n)
        write_sample(writer, NULL, results->elapsed.mean);
    start_family(writer, "pmukit_exit_status", "The command's exit status.", false);
    if (results->ended)
        write_sample(writer, NULL, results->exit_status);
}

static void write_report(struct buffer *out, const struct results *results,
                         struct results_style *style)
{
    struct writer writer = {.out = out, .results = results, .style = style};
    writer.copies = cli_allocate(results->event_count, sizeof *writer.copies);
    for (size_t e = 0; e < results->event_count; e++)
        if (results->events[e].next_copy >= 0)
            writer.copies[results->events[e].next_copy] = writer.copies[e] + 1;
    for (size_t i = 0; i < sizeof event_families / sizeof *event_families; i++) {
        const struct event_family *family = &event_families[i];
        start_family(&writer, family->name, family->help, family->grows);
        for (size_t p = 0; p < results->part_count; p++)
            write_events(&writer, family, &results->parts[p]);
    }
    for (size_t i = 0; i < sizeof metric_families / sizeof *metric_families; i++) {
        start_family(&writer, metric_families[i].name, metric_families[i].help, false);
        for (size_t p = 0; p < results->part_count; p++)
            write_metrics(&writer, &metric_families[i], &results->parts[p]);
    }
    write_run(&writer);
    buffer_add(out, "# EOF\n");
    free(writer.copies);
}

const struct results_format results_openmetrics = {.write = write_report, .cumulative = true};
