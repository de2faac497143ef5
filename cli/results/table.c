/* The report for people. */
#include "results/format.h"

#include <inttypes.h>
#include <math.h>

enum { TIME_WIDTH = 10, AMOUNT_WIDTH = 18, RATIO_WIDTH = 36, CPUS_WIDTH = 4 };
enum { LEAST_NAME_WIDTH = 16, MOST_NAME_WIDTH = 48, MOST_UNIT_WIDTH = 16 };

struct writer {
    struct buffer *out;
    const struct results *results;
    const struct results_style *style;
    size_t label_width, cgroup_width; /* 0 where there is no such column */
    size_t unit_width, name_width;
    struct numeral time;
};

static size_t add_right(struct buffer *out, const char *text, size_t width)
{
    size_t length = strlen(text);
    size_t columns = buffer_pad(out, length, width, 0);
    buffer_add_bytes(out, text, length);
    return columns;
}

static const char *unit_of(const struct results_event *event)
{
    return results_is_time(event) ? "ms" : event->unit;
}

static void widen(size_t *width, const char *text, size_t most)
{
    size_t length = text ? strlen(text) : 0;
    if (length > *width && length <= most)
        *width = length;
}

static bool has_rows(const struct results *results, size_t metric)
{
    for (size_t p = 0; p < results->part_count; p++)
        if (results_value(&results->parts[p], metric))
            return true;
    return false;
}

static void measure_columns(struct writer *writer)
{
    const struct results *results = writer->results;
    writer->unit_width = 2;
    writer->name_width = LEAST_NAME_WIDTH;
    for (size_t e = 0; !writer->style->metrics_only && e < results->event_count; e++) {
        if (results->events[e].left_out)
            continue;
        widen(&writer->unit_width, unit_of(&results->events[e]), MOST_UNIT_WIDTH);
        widen(&writer->name_width, results->events[e].name, MOST_NAME_WIDTH);
    }
    for (size_t m = 0; m < results_metric_count(results); m++) {
        if (!has_rows(results, m))
            continue;
        widen(&writer->unit_width, results->metrics->items[m].info.unit, MOST_UNIT_WIDTH);
        widen(&writer->name_width, results->metrics->items[m].name, MOST_NAME_WIDTH);
    }
    for (size_t p = 0; !results->has_regions && p < results->part_count; p++) {
        struct results_key key = results->parts[p].key;
        writer->label_width += key.label && !writer->label_width;
        widen(&writer->label_width, key.label, MOST_NAME_WIDTH);
        /* The heading names a cgroup that is the whole target. */
        if (key.cgroup && strcmp(key.cgroup, results->target) != 0) {
            writer->cgroup_width += !writer->cgroup_width;
            widen(&writer->cgroup_width, key.cgroup, MOST_NAME_WIDTH);
        }
    }
}

/* A number with thousands separators. */
struct grouped {
    char text[2 * sizeof(struct numeral)];
};

static struct grouped with_commas(const char *number)
{
    struct grouped grouped;
    char *out = grouped.text;
    const char *at = number;
    if (*at == '-')
        *out++ = *at++;
    for (size_t left = strspn(at, "0123456789"); left; left--) {
        *out++ = *at++;
        if (left > 1 && left % 3 == 1)
            *out++ = ',';
    }
    memcpy(out, at, strlen(at) + 1);
    return grouped;
}

static struct grouped show_amount(const struct results_event *event, double amount)
{
    if (results_is_time(event))
        return with_commas(numeral_fixed(amount / RESULTS_NS_PER_MS, 2).text);
    return with_commas(
        numeral_fixed(amount, amount == floor(amount) && event->scale == 1 ? 0 : 2).text);
}

/* Three decimals would show a small value as 0. */
static struct grouped show_value(double value)
{
    bool is_count = fabs(value) >= 1000 && value == floor(value);
    bool is_small = value != 0 && fabs(value) < 0.01;
    return with_commas(is_small ? numeral_real(value, 3).text
                                : numeral_fixed(value, is_count ? 0 : 3).text);
}

/* Writes a row up to its name, and gives the name's width. */
static size_t start_row(const struct writer *writer, const struct results_part *part,
                        const char *amount, const char *unit, const char *name)
{
    struct buffer *out = writer->out;
    const char *label = part->key.label, *cgroup = part->key.cgroup;
    if (writer->results->is_interval) {
        add_right(out, writer->time.text, TIME_WIDTH);
        buffer_add(out, writer->label_width || writer->cgroup_width ? " " : "");
    }
    if (writer->cgroup_width)
        buffer_pad(out, buffer_add_text(out, cgroup ? cgroup : ""), writer->cgroup_width + 1, 1);
    if (writer->label_width)
        buffer_pad(out, buffer_add_text(out, label ? label : ""), writer->label_width + 1, 1);
    if (results_sums_cpus(writer->results->split))
        add_right(out, numeral_whole((uint64_t)part->cpu_count).text, CPUS_WIDTH);
    buffer_add(out, " ");
    add_right(out, amount, AMOUNT_WIDTH - 1);
    buffer_add(out, " ");
    buffer_pad(out, buffer_add_text(out, unit), writer->unit_width + 1, 1);
    return buffer_add_text(out, name);
}

static size_t add_ratio(struct buffer *out, struct results_ratio ratio)
{
    static const char prefixes[][4] = {" ", " K ", " M ", " G ", " T "};
    size_t prefix = 0, start = out->length;
    for (; ratio.is_rate && ratio.value >= 1000 && prefix < 4; prefix++)
        ratio.value /= 1000;
    buffer_add(out, "# ");
    add_right(out, numeral_fixed(ratio.value, 3).text, 8);
    buffer_add(out, prefixes[prefix]);
    buffer_add_text(out, ratio.unit);
    return out->length - start;
}

/* An estimate never shows as 100%. */
static void add_share(struct buffer *out, double percent, bool is_estimate)
{
    buffer_add(out, "  (counted ");
    buffer_add(out, is_estimate ? numeral_fixed(fmin(percent, 99.99), 2).text : "100.00");
    buffer_add(out, "% of the time)");
}

static void add_marks(struct buffer *out, uint32_t marks)
{
    if (marks & PMK_VALUE_SOME_PACKAGES)
        marks &= ~(uint32_t)PMK_VALUE_MACHINE;
    for (const struct results_mark *mark = results_marks; marks && mark->flag; mark++)
        if (marks & mark->flag && mark->remark)
            buffer_addf(out, "  (%s)", mark->remark);
}

static void add_remarks(struct buffer *out, const struct results_event *event,
                        const struct results_count *count)
{
    if (count->range.n > 1)
        buffer_addf(out, "  least %s  most %s", show_amount(event, count->range.least).text,
                    show_amount(event, count->range.most).text);
    else if (count->amount.n > 1)
        buffer_addf(out, "  +- %.2f%%", results_spread(&count->amount));
    if (count->marks & PMK_VALUE_SCALED)
        add_share(out, count->percent, true);
    if (count->margin > 0 && count->amount.mean > 0) {
        buffer_add(out, "  (may be off by ");
        buffer_add(out, numeral_fixed(ceil(100 * count->margin / count->amount.mean), 0).text);
        buffer_add(out, "%)");
    }
    add_marks(out, count->marks);
}

static void end_row(struct buffer *out)
{
    while (out->bytes[out->length - 1] == ' ')
        out->length--;
    buffer_add(out, "\n");
}

static void write_event(const struct writer *writer, const struct results_part *part,
                        const struct results_event *event, const struct results_count *count)
{
    struct grouped amount;
    if (!results_is_counted(count))
        snprintf(amount.text, sizeof amount.text, "<%s>", results_state_names[count->state]);
    else if (count->is_whole && !results_is_time(event))
        amount = with_commas(numeral_whole(count->whole).text);
    else
        amount = show_amount(event, count->amount.mean);
    size_t column = start_row(writer, part, amount.text, unit_of(event), event->name);
    if (results_is_counted(count)) {
        buffer_pad(writer->out, column, writer->name_width + 2, 2);
        column = count->ratio.unit ? add_ratio(writer->out, count->ratio) : 0;
        buffer_pad(writer->out, column, RATIO_WIDTH, 0);
        add_remarks(writer->out, event, count);
    }
    end_row(writer->out);
}

static void write_metric(const struct writer *writer, const struct results_part *part,
                         size_t number, const struct results_value *value)
{
    struct buffer *out = writer->out;
    const struct results_metric *metric = &writer->results->metrics->items[number];
    pmk_error error;
    bool failed = results_explain(writer->results, number, value, &error);
    size_t column =
        start_row(writer, part, failed ? "<no value>" : show_value(value->result.value).text,
                  metric->info.unit, metric->name);
    buffer_pad(out, column, writer->name_width, 0);
    if (failed) {
        buffer_add(out, "  # ");
        buffer_add_text(out, error.message);
    } else {
        add_share(out, value->result.counted_percent, value->result.counted_percent < 100);
        if (value->range.n > 1)
            buffer_addf(out, "  least %s  most %s", show_value(value->range.least).text,
                        show_value(value->range.most).text);
        add_marks(out, value->marks);
        if (value->result.flags & PMK_METRIC_VALUE_DEFAULT_LATENCY)
            buffer_add(out, "  (typical latency)");
        buffer_add(out, value->result.flagged > 0 ? "  <== past its threshold" : "");
    }
    end_row(out);
}

static void write_region_heading(struct buffer *out, const struct results_part *part,
                                 bool is_merged)
{
    buffer_add(out, "Region ");
    buffer_add_text(out, part->key.region);
    if (part->key.label) {
        buffer_add(out, ", thread ");
        buffer_add_text(out, part->key.label);
    }
    buffer_addf(out, ": %s call%s, %.6f s", with_commas(numeral_real(part->calls, 6).text).text,
                part->calls == 1 ? "" : "s", part->elapsed_s);
    if (is_merged)
        buffer_addf(out, " (mean of %" PRIu64 ")", part->sources);
    buffer_add(out, "\n");
}

static void write_part(const struct writer *writer, const struct results_part *part)
{
    const struct results *results = writer->results;
    if (part->key.region) {
        buffer_add(writer->out, part == results->parts ? "" : "\n");
        write_region_heading(writer->out, part, results->sources);
    }
    size_t start = writer->out->length;
    for (size_t e = 0; e < results->event_count; e++)
        if (results_row(results, writer->style, part, e))
            write_event(writer, part, &results->events[e], &part->counts[e]);
    bool stands_alone = results->part_count == 1 && !results->is_interval;
    if (stands_alone && writer->out->length > start && results_metric_count(results))
        buffer_add(writer->out, "\n");
    for (size_t m = 0; m < results_metric_count(results); m++)
        if (results_value(part, m))
            write_metric(writer, part, m, &part->values[m]);
}

static void write_heading(struct buffer *out, const struct results *results)
{
    buffer_add(out, "\nCounts for ");
    if (strcmp(results->target_kind, "command") != 0)
        buffer_addf(out, "%s ", results->target_kind);
    buffer_add_text(out, results->target);
    uint64_t passes = results->pass_count > 1 ? (uint64_t)results->pass_count : 1;
    uint64_t runs = (results->elapsed.n + passes - 1) / passes;
    if (results->sources)
        buffer_addf(out, " (mean of %" PRIu64 " reports)", results->sources);
    else if (results->repeats > 1)
        buffer_addf(out, " (mean of %" PRIu64 " run%s)", runs, runs == 1 ? "" : "s");
    if (passes > 1)
        buffer_addf(out, " (in %d passes)", results->pass_count);
    buffer_add(out, ":\n\n");
}

static void write_seconds(struct buffer *out, const struct results_series *series, const char *what)
{
    if (!series->n)
        return;
    add_right(out, numeral_fixed(series->mean, 6).text, AMOUNT_WIDTH);
    buffer_addf(out, " s  %s", what);
    if (series->n > 1)
        buffer_addf(out, "  +- %.2f%%", results_spread(series));
    buffer_add(out, "\n");
}

static void write_times(struct buffer *out, const struct results *results, bool lists_runs)
{
    buffer_add(out, "\n");
    if (lists_runs && results->run_times) {
        for (uint64_t i = 0; i < results->elapsed.n; i++)
            buffer_addf(out, "%*.6f s  run %" PRIu64 "  (%+.6f)\n", AMOUNT_WIDTH,
                        results->run_times[i], i + 1,
                        results->run_times[i] - results->elapsed.mean);
        buffer_add(out, "\n");
    }
    write_seconds(out, &results->elapsed, "elapsed");
    write_seconds(out, &results->user, "user");
    write_seconds(out, &results->system, "system");
}

/* Notes that follow one another and have the same hint share it. */
void results_write_notes(struct buffer *out, const struct results *results)
{
    for (size_t i = 0; i < results->note_count; i++) {
        const struct results_note *note = &results->notes[i];
        buffer_add(out, i ? "note: " : "\nnote: ");
        buffer_add_text(out, note->message);
        buffer_add(out, "\n");
        if (*note->hint &&
            (i + 1 == results->note_count || strcmp(note[1].hint, note->hint) != 0)) {
            buffer_add(out, "  ");
            buffer_add_text(out, note->hint);
            buffer_add(out, "\n");
        }
    }
}

static void write_report(struct buffer *out, const struct results *results,
                         struct results_style *style)
{
    struct writer writer = {.out = out, .results = results, .style = style};
    bool is_first = !style->reports || !results->is_interval;
    writer.time = numeral_fixed(results->time_s, 3);
    measure_columns(&writer);
    if (is_first)
        write_heading(out, results);
    for (size_t p = 0; p < results->part_count; p++)
        write_part(&writer, &results->parts[p]);
    if (!results->is_interval && results->elapsed.n)
        write_times(out, results, style->lists_runs);
    results_write_notes(out, results);
    if (results->signal)
        buffer_addf(out, "\nEnded by signal %d.\n", results->signal);
    if (!results->is_interval || results->note_count)
        buffer_add(out, "\n");
}

const struct results_format results_table = {
    .write = write_report, .for_people = true, .has_notes = true};
