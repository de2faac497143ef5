/* The report for people: a table for the terminal, or Markdown for a pull request. */
#include "compare/compare.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static const char legend[] = "The means have their standard deviations. Together the changes' "
                             "intervals have 95% confidence.";

/* A multiple of a row's unit, in which its numbers are short. */
struct multiple {
    double size;
    const char *prefix, *unit;
};

/* The first mean of the row decides, so that its numbers can be read against one another. */
static struct multiple multiple_of(const struct comparison *comparison, size_t row)
{
    const char *unit = comparison->rows[row].unit ? comparison->rows[row].unit : "";
    double mean = 0;
    for (size_t s = 0; s < comparison->subject_count && mean == 0; s++)
        if (compare_has_value(compare_cell(comparison, s, row)))
            mean = fabs(compare_cell(comparison, s, row)->series.mean);
    if (strcmp(unit, "ns") == 0)
        return mean >= 1e9 ? (struct multiple){1e9, "", "s"} : (struct multiple){1e6, "", "ms"};
    if (strcmp(unit, "bytes") == 0)
        return (struct multiple){1 << 20, "", "MiB"};
    return mean >= 1e10  ? (struct multiple){1e9, "G", unit}
           : mean >= 1e7 ? (struct multiple){1e6, "M", unit}
                         : (struct multiple){1, "", unit};
}

/* Four digits of the mean, or all that are before the point. */
static int decimals_for(double mean)
{
    int decimals = mean == 0 ? 0 : 3 - (int)floor(log10(fabs(mean)));
    return decimals < 0 ? 0 : decimals > 9 ? 9 : decimals;
}

struct cell_text {
    struct numeral mean, deviation; /* the second is "" for a single value */
    char change[96];                /* "" if there is none */
};

static struct cell_text text_of(const struct compare_cell *cell, struct multiple multiple)
{
    double mean = cell->series.mean / multiple.size;
    struct cell_text text = {.mean = numeral_fixed(mean, decimals_for(mean))};
    if (cell->series.n > 1)
        text.deviation =
            numeral_fixed(results_deviation(&cell->series) / multiple.size, decimals_for(mean));
    struct pmk_text change = pmk_text_start(text.change, sizeof text.change);
    if (cell->compared && isnan(cell->change_percent))
        pmk_text_add(&change, cell->difference > 0 ? "up from 0" : "down from 0");
    else if (cell->compared)
        pmk_text_addf(&change, "%+.2f%%", cell->change_percent);
    if (cell->compared && !isnan(cell->margin_percent))
        pmk_text_addf(&change, " +- %.2f%%", cell->margin_percent);
    return text;
}

static size_t add_unit(struct buffer *out, struct multiple multiple)
{
    size_t width = buffer_add_text(out, multiple.prefix);
    width += buffer_add_text(out, *multiple.prefix && *multiple.unit ? " " : "");
    return width + buffer_add_text(out, multiple.unit);
}

static void add_title(struct buffer *out, const struct compare_subject *subject)
{
    buffer_addf(out, " (%" PRIu64 "%s run%s)", subject->runs, subject->is_command ? "" : " saved",
                subject->runs == 1 ? "" : "s");
}

enum { MEAN_WIDTH = 12, SPREAD_WIDTH = 12, UNIT_WIDTH = 8, WIDEST_NAME = 48 };

static void add_row(struct buffer *out, const struct comparison *comparison,
                    const struct compare_cell *cell, size_t row, size_t column)
{
    buffer_add(out, "  ");
    size_t at = buffer_pad(out, 2 + buffer_add_text(out, comparison->rows[row].label), column, 1);
    if (!compare_has_value(cell)) {
        buffer_add(out, "no value: ");
        buffer_add_text(out, cell->error ? cell->error : "it was not measured");
        return;
    }
    struct multiple multiple = multiple_of(comparison, row);
    struct cell_text text = text_of(cell, multiple);
    buffer_addf(out, "%*s %s%-*s", MEAN_WIDTH, text.mean.text, *text.deviation.text ? "+- " : "   ",
                SPREAD_WIDTH - 3, text.deviation.text);
    at += MEAN_WIDTH + 1 + SPREAD_WIDTH + add_unit(out, multiple);
    buffer_pad(out, at, column + MEAN_WIDTH + 1 + SPREAD_WIDTH + UNIT_WIDTH, 1);
    buffer_addf(out, "%20s%s", text.change,
                !cell->significant     ? ""
                : cell->difference > 0 ? "  higher"
                                       : "  lower");
    if (cell->least_percent < 99.995)
        buffer_addf(out, "  (counted %.0f%% of the time)", floor(cell->least_percent));
    while (out->bytes[out->length - 1] == ' ')
        out->length--;
}

static void add_notes(struct buffer *out, const struct results *notes, const char *start,
                      size_t (*add)(struct buffer *, const char *))
{
    for (size_t i = 0; i < notes->note_count; i++) {
        buffer_add(out, start);
        add(out, notes->notes[i].message);
        buffer_add(out, *notes->notes[i].hint ? "; " : "");
        if (*notes->notes[i].hint)
            add(out, notes->notes[i].hint);
        buffer_add(out, "\n");
    }
}

void compare_write_table(struct buffer *out, const struct comparison *comparison)
{
    size_t widest = 0;
    for (size_t r = 0; r < comparison->row_count; r++) {
        size_t width = strlen(comparison->rows[r].label);
        widest = width > widest && width <= WIDEST_NAME ? width : widest;
    }
    for (size_t s = 0; s < comparison->subject_count; s++) {
        buffer_addf(out, "%zu: ", s + 1);
        buffer_add_text(out, comparison->subjects[s].name);
        add_title(out, &comparison->subjects[s]);
        buffer_add(out, "\n");
        for (size_t r = 0; r < comparison->row_count; r++) {
            if (!compare_cell(comparison, s, r))
                continue;
            add_row(out, comparison, compare_cell(comparison, s, r), r, widest + 3);
            buffer_add(out, "\n");
        }
        buffer_add(out, "\n");
    }
    if (comparison->subject_count > 1)
        buffer_addf(out, "%s\n", legend);
    add_notes(out, &comparison->notes, "note: ", buffer_add_text);
    add_notes(out, &comparison->failures, "FAILED: ", buffer_add_text);
}

/* In a code span nothing is markup, a link or a mention. Its fence must be longer than any run of
 * backticks in it. */
static size_t add_span(struct buffer *out, const char *text, bool in_table)
{
    size_t longest = 0;
    for (const char *at = text; *(at += strcspn(at, "`")); at += strspn(at, "`"))
        longest = strspn(at, "`") > longest ? strspn(at, "`") : longest;
    memset(buffer_extend(out, longest + 1), '`', longest + 1);
    buffer_add(out, longest ? " " : "");
    for (const char *at = text; *at;) {
        size_t length = strcspn(at, in_table ? "|" : "");
        buffer_add_printable(out, at, length);
        at += length;
        buffer_add(out, *at ? "\\|" : "");
        at += *at != '\0';
    }
    buffer_add(out, longest ? " " : "");
    memset(buffer_extend(out, longest + 1), '`', longest + 1);
    return 0;
}

static size_t add_code(struct buffer *out, const char *text)
{
    return add_span(out, text, false);
}

static void add_markdown_cell(struct buffer *out, const struct comparison *comparison,
                              size_t subject, size_t row)
{
    const struct compare_cell *cell = compare_cell(comparison, subject, row);
    if (!compare_has_value(cell)) {
        buffer_add(out, subject ? " no value | |" : " no value |");
        return;
    }
    struct multiple multiple = multiple_of(comparison, row);
    struct cell_text text = text_of(cell, multiple);
    buffer_addf(out, " %s%s%s%s%s%s", text.mean.text, *text.deviation.text ? " +- " : "",
                text.deviation.text, *multiple.prefix ? " " : "", multiple.prefix,
                *multiple.unit ? " " : "");
    if (*multiple.unit)
        add_span(out, multiple.unit, true);
    if (cell->least_percent < 99.995)
        buffer_addf(out, " (counted %.0f%%)", floor(cell->least_percent));
    const char *bold = cell->significant ? "**" : "";
    buffer_add(out, " |");
    if (subject)
        buffer_addf(out, " %s%s%s |", bold, text.change, bold);
}

void compare_write_markdown(struct buffer *out, const struct comparison *comparison)
{
    buffer_add(out, "| |");
    for (size_t s = 0; s < comparison->subject_count; s++) {
        buffer_add(out, " ");
        add_span(out, comparison->subjects[s].name, true);
        add_title(out, &comparison->subjects[s]);
        buffer_add(out, s ? " | Change |" : " |");
    }
    buffer_add(out, "\n|:--|");
    for (size_t s = 0; s < comparison->subject_count; s++)
        buffer_add(out, s ? "--:|--:|" : "--:|");
    for (size_t r = 0; r < comparison->row_count; r++) {
        buffer_add(out, "\n| ");
        add_span(out, comparison->rows[r].label, true);
        buffer_add(out, " |");
        for (size_t s = 0; s < comparison->subject_count; s++)
            add_markdown_cell(out, comparison, s, r);
    }
    buffer_addf(out, "\n\n%s Significant changes are bold.\n", legend);
    add_notes(out, &comparison->failures, "\n**Failed:** ", add_code);
    add_notes(out, &comparison->notes, "\nNote: ", add_code);
}
