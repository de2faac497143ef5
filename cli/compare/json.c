/* The report as JSON. Its rows have the main keys of those of `pmukit stat`. */
#include "compare/compare.h"
#include "results/json_text.h"

#include <math.h>

static void write_truth(struct json_text *json, const char *key, bool known, bool value)
{
    json_text_plain(json, key, !known ? "null" : value ? "true" : "false");
}

/* A whole count stays a whole number, as it is in stat's report. */
static void write_amount(struct json_text *json, const char *key, double value)
{
    if (value >= 0 && value < 0x1p63 && value == floor(value))
        json_text_whole(json, key, (uint64_t)value);
    else
        json_text_real(json, key, value);
}

static void write_row(struct json_text *json, const struct compare_row *row,
                      const struct compare_cell *cell)
{
    bool known = compare_has_value(cell);
    json_text_open(json, NULL, '{');
    json_text_string(json, row->pmu ? "metric" : "event", row->name);
    if (row->pmu) {
        json_text_string(json, "pmu", row->pmu);
        json_text_string(json, "label", row->label);
        write_truth(json, "flagged", cell->flagged + cell->unflagged,
                    cell->flagged > cell->unflagged);
    } else {
        json_text_string(json, "state", results_state_names[cell->state]);
    }
    write_amount(json, row->pmu ? "value" : "count", known ? cell->series.mean : NAN);
    json_text_string(json, "unit", row->unit ? row->unit : "");
    json_text_real(json, "counted_percent", cell->least_percent);
    json_text_whole(json, "runs", cell->series.n);
    json_text_real(json, "stddev",
                   known && cell->series.n > 1 ? results_deviation(&cell->series) : NAN);
    if (cell->error)
        json_text_note(json, "error", cell->error, "");
    else
        json_text_plain(json, "error", "null");
    for (const struct results_mark *mark = results_marks; mark->flag; mark++)
        write_truth(json, mark->key, true, cell->marks & mark->flag);
    json_text_plain(json, "part", "null");
    json_text_open(json, "values", '[');
    for (size_t i = 0; cell->value_count == cell->series.n && i < cell->value_count; i++)
        write_amount(json, NULL, cell->values[i]);
    json_text_close(json, ']');
    json_text_real(json, "change_percent", cell->compared ? cell->change_percent : NAN);
    json_text_real(json, "change_margin_percent", cell->compared ? cell->margin_percent : NAN);
    write_truth(json, "significant", cell->has_interval, cell->significant);
    json_text_close(json, '}');
}

static void write_rows(struct json_text *json, const struct comparison *comparison, size_t subject,
                       bool metrics)
{
    json_text_open(json, metrics ? "metrics" : "events", '[');
    for (size_t r = 0; r < comparison->row_count; r++)
        if (compare_cell(comparison, subject, r) && (comparison->rows[r].pmu != NULL) == metrics)
            write_row(json, &comparison->rows[r], compare_cell(comparison, subject, r));
    json_text_close(json, ']');
}

static void write_notes(struct json_text *json, const char *key, const struct results *notes)
{
    json_text_open(json, key, '[');
    for (size_t i = 0; i < notes->note_count; i++)
        json_text_note(json, NULL, notes->notes[i].message, notes->notes[i].hint);
    json_text_close(json, ']');
}

void compare_write_json(struct buffer *out, const struct comparison *comparison)
{
    struct json_text json = {.out = out, .indented = true, .colon = ": "};
    json_text_open(&json, NULL, '{');
    json_text_open(&json, "commands", '[');
    for (size_t s = 0; s < comparison->subject_count; s++) {
        json_text_open(&json, NULL, '{');
        json_text_string(&json, "command", comparison->subjects[s].name);
        json_text_whole(&json, "runs", comparison->subjects[s].runs);
        write_rows(&json, comparison, s, false);
        write_rows(&json, comparison, s, true);
        json_text_close(&json, '}');
    }
    json_text_close(&json, ']');
    json_text_string(&json, "cpuid", comparison->cpuid);
    write_notes(&json, "failures", &comparison->failures);
    write_notes(&json, "notes", &comparison->notes);
    json_text_close(&json, '}');
    buffer_add(out, "\n");
}
