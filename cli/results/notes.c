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

/* Where an event's error names it, or NULL. */
static const char *name_in_error(const struct results_event *event)
{
    return event->error && !event->left_out ? strstr(event->error->message, event->name) : NULL;
}

/* Whether two events' errors differ in nothing but the events' names. */
static bool fail_alike(const struct results_event *a, const struct results_event *b)
{
    const char *in_a = name_in_error(a), *in_b = name_in_error(b);
    return in_a && in_b && in_a - a->error->message == in_b - b->error->message &&
           memcmp(a->error->message, b->error->message, (size_t)(in_a - a->error->message)) == 0 &&
           strcmp(in_a + strlen(a->name), in_b + strlen(b->name)) == 0;
}

/* One note serves event `first` and the later ones that fail alike, which it marks in `is_noted`.
 */
static void note_cause(struct results *results, size_t first, bool *is_noted)
{
    const struct results_event *event = &results->events[first];
    const char *message = event->error->message, *name = name_in_error(event), *second = NULL;
    size_t others = 0;
    for (size_t e = first + 1; e < results->event_count; e++) {
        if (!fail_alike(event, &results->events[e]))
            continue;
        is_noted[e] = true;
        /* An event that has a row in several passes counts once. */
        if (results_find_event(results, results->events[e].name) == (int)e && !others++)
            second = results->events[e].name;
    }
    int head = others ? (int)(name + strlen(event->name) - message) : 0;
    if (others > 1)
        results_note(results, event->error->hint, "%.*s and %zu more events%s", head, message,
                     others, message + head);
    else
        results_note(results, event->error->hint, "%.*s%s%s%s", head, message,
                     others ? " and " : "", others ? second : "", message + head);
}

/* The events that are left out mostly have one cause, so the first speaks for all. */
void results_note_errors(struct results *results)
{
    struct buffer names = {0};
    bool *is_noted = cli_allocate(results->event_count, sizeof *is_noted);
    for (size_t e = 0; e < results->event_count; e++) {
        const struct results_event *event = &results->events[e];
        if (event->error && !is_noted[e] && !(event->left_out && names.length))
            note_cause(results, e, is_noted);
        if (event->left_out) {
            buffer_add(&names, names.length ? ", " : "");
            buffer_add(&names, event->name);
        }
    }
    if (names.length)
        results_note(results, "", "left out, since they cannot be counted here: %s",
                     buffer_text(&names));
    free(names.bytes);
    free(is_noted);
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
