#include "results/notes.h"

#include <stdlib.h>

uint32_t results_all_marks(const struct results *results)
{
    uint32_t marks = 0;
    for (size_t p = 0; p < results->part_count; p++)
        for (size_t e = 0; e < results->parts[p].count_capacity; e++)
            marks |= results->parts[p].counts[e].marks;
    return marks;
}

/* The events that are left out mostly have one cause, so the first speaks for all. */
void results_note_errors(struct results *results)
{
    struct buffer names = {0};
    for (size_t e = 0; e < results->event_count; e++) {
        const struct results_event *event = &results->events[e];
        if (event->error && !(event->left_out && names.length))
            results_note(results, event->error->hint, "%s", event->error->message);
        if (event->left_out) {
            buffer_add(&names, names.length ? ", " : "");
            buffer_add(&names, event->name);
        }
    }
    if (names.length)
        results_note(results, "", "left out, since they cannot be counted here: %s",
                     buffer_text(&names));
    free(names.bytes);
}

/* The table gives the reason in the row, so there only a way out is worth a note. */
static void note_failure(struct results *results, const struct results_format *format,
                         size_t metric, const struct results_value *value)
{
    pmk_error error;
    if (format == &results_json || format == &results_csv ||
        !results_explain(results, metric, value, &error))
        return;
    if (format != &results_table)
        results_note(results, error.hint, "%s has no value: %s",
                     results->metrics->items[metric].name, error.message);
    else if (*error.hint && value->missing < 0)
        results_note(results, "", "for the metrics with no value: %s", error.hint);
}

void results_note_metrics(struct results *results, const struct results_format *format)
{
    for (size_t m = 0; m < results_metric_count(results); m++) {
        const struct results_metrics *metrics = results->metrics;
        const char *filter = metrics->formulas.bindings[metrics->items[m].binding].filter;
        if (*filter)
            results_note(results, "", "metrics come from the counts that are limited to :%s",
                         filter);
        for (size_t p = 0; p < results->part_count; p++) {
            const struct results_value *value = results_value(&results->parts[p], m);
            if (value && format)
                note_failure(results, format, m, value);
            if (value && value->result.flags & PMK_METRIC_VALUE_DEFAULT_LATENCY)
                results_note(results, "",
                             "some metrics rest on the vendor's typical retire latencies, not on "
                             "measured ones");
        }
    }
}
