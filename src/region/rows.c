/* The rows of the process's file: each region's events and metrics, with the keys of `pmukit
 * stat`. */
#ifdef __linux__
#include "region/json.h"
#include "region/region.h"

#include <math.h>
#include <stdlib.h>

struct writer {
    FILE *out;
    const struct pmk_region_settings *settings;
    int metric_count;
    pmk_value *totals; /* of the region at hand, for each event */
    pmk_metric_value *results;
    const char *comma; /* before the next region */
};

void pmk_write_region_note(FILE *out, const char *before, const pmk_error *error, uint64_t times)
{
    fputs(before, out);
    pmk_json_string(out, "{\"message\": ", error->message);
    pmk_json_string(out, ", \"hint\": ", *error->hint ? error->hint : NULL);
    if (times)
        pmk_json_whole(out, ", \"times\": ", times);
    fputc('}', out);
}

static pmk_value total_of(const struct pmk_region_thread *thread, const struct pmk_region *region,
                          size_t event)
{
    pmk_value none = {.state = PMK_VALUE_NOT_COUNTED, .scale = 1, .unit = ""};
    const struct pmk_region_note *note = thread->errors[event];
    if (note)
        none.state = note->error.code == PMK_ERR_PERMISSION ? PMK_VALUE_NOT_PERMITTED
                                                            : PMK_VALUE_NOT_SUPPORTED;
    if (note || !thread->event_count || region->unread)
        return none;
    return pmk_value_difference(&region->total[event], &none);
}

static void write_marks(FILE *out, const pmk_value *value)
{
    static const struct {
        uint32_t flag;
        char key[16];
    } marks[] = {{PMK_VALUE_SCALED, "estimated"},
                 {PMK_VALUE_USER_ONLY, "user_only"},
                 {PMK_VALUE_MACHINE, "whole_machine"},
                 {PMK_VALUE_SOME_CORES, "some_cores"},
                 {PMK_VALUE_SNAPSHOT, "snapshot"}};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (value->flags & marks[i].flag)
            fprintf(out, ", \"%s\": true", marks[i].key);
    if (value->flags & PMK_VALUE_UNCERTAIN)
        pmk_json_real(out, ", \"margin\": ", (double)pmk_value_margin(value) * value->scale);
}

static void write_event_name(const struct writer *writer, size_t event)
{
    const struct pmk_region_settings *settings = writer->settings;
    pmk_event_list_item item = {.size = sizeof item};
    pmk_metric_event needed = {.size = sizeof needed, .pass = -1};
    if (event < settings->listed_count)
        pmk_event_list_get(settings->list, event, &item);
    else
        pmk_metrics_event(settings->metrics, (int)(event - settings->listed_count), &needed);
    pmk_json_string(writer->out, "{\"event\": ", item.label ? item.label : settings->events[event]);
    if (item.label)
        pmk_json_string(writer->out, ", \"event_string\": ", item.event);
    if (needed.pass >= 0)
        pmk_json_whole(writer->out, ", \"pass\": ", (uint64_t)needed.pass);
}

static void write_value(FILE *out, const pmk_value *value)
{
    static const char states[][16] = {"counted", "not counted", "not supported", "not permitted"};
    bool counted = value->state == PMK_VALUE_COUNTED;
    pmk_json_string(out, ", \"state\": ", states[value->state]);
    if (counted && value->scale == 1)
        pmk_json_whole(out, ", \"count\": ", value->count);
    else
        pmk_json_real(out, ", \"count\": ", counted ? (double)value->count * value->scale : NAN);
    pmk_json_string(out, ", \"unit\": ", value->unit);
    if (counted)
        pmk_json_whole(out, ", \"raw\": ", value->raw);
    pmk_json_real(out, ", \"scale\": ", value->scale);
    pmk_json_whole(out, ", \"enabled_ns\": ", value->enabled_ns);
    pmk_json_whole(out, ", \"running_ns\": ", value->running_ns);
    write_marks(out, value);
}

static void write_events(const struct writer *writer, const struct pmk_region_thread *thread,
                         const struct pmk_region *region)
{
    const struct pmk_region_settings *settings = writer->settings;
    fputs(", \"events\": [", writer->out);
    for (size_t i = 0; i < settings->event_count; i++) {
        writer->totals[i] = total_of(thread, region, i);
        fputs(i ? ", " : "", writer->out);
        write_event_name(writer, i);
        write_value(writer->out, &writer->totals[i]);
        if (thread->errors[i])
            pmk_write_region_note(writer->out, ", \"error\": ", &thread->errors[i]->error, 0);
        fputc('}', writer->out);
    }
    fputc(']', writer->out);
}

static void write_metric(const struct writer *writer, int number)
{
    const pmk_metric_value *result = &writer->results[number];
    pmk_metric_info metric = {.size = sizeof metric};
    pmk_pmu_info pmu = {.size = sizeof pmu};
    pmk_error error;
    FILE *out = writer->out;
    pmk_metrics_metric(writer->settings->metrics, number, &metric);
    pmk_pmu_get(writer->settings->context, metric.pmu, &pmu);
    pmk_json_string(out, number ? ", {\"metric\": " : "{\"metric\": ", metric.name);
    pmk_json_string(out, ", \"pmu\": ", pmu.name);
    pmk_json_real(out, ", \"value\": ", result->value);
    pmk_json_string(out, ", \"unit\": ", metric.unit);
    fprintf(out, ", \"flagged\": %s",
            result->flagged < 0 ? "null"
            : result->flagged   ? "true"
                                : "false");
    pmk_json_real(out, ", \"counted_percent\": ", result->counted_percent);
    if (pmk_metrics_explain(writer->settings->metrics, number, result, &error) != PMK_OK)
        pmk_write_region_note(out, ", \"error\": ", &error, 0);
    fputc('}', out);
}

static void write_metrics(const struct writer *writer)
{
    const struct pmk_region_settings *settings = writer->settings;
    fputs(", \"metrics\": [", writer->out);
    if (writer->metric_count &&
        pmk_metrics_evaluate_counts(settings->metrics, writer->totals + settings->listed_count,
                                    settings->event_count - settings->listed_count, writer->results,
                                    (size_t)writer->metric_count, NULL) == PMK_OK)
        for (int i = 0; i < writer->metric_count; i++)
            write_metric(writer, i);
    fputc(']', writer->out);
}

static void write_region(struct writer *writer, const struct pmk_region_thread *thread,
                         const struct pmk_region *region)
{
    char path[PMK_MAX_REGION_NAME + 1], label[sizeof thread->name + 16];
    FILE *out = writer->out;
    snprintf(label, sizeof label, "%s-%d", thread->name, thread->id);
    fputs(writer->comma, out);
    writer->comma = ",\n";
    pmk_json_string(out, "{\"region\": ", pmk_region_path(region, path));
    pmk_json_string(out, ", \"thread\": ", label);
    pmk_json_whole(out, ", \"calls\": ", region->calls);
    pmk_json_real(out, ", \"elapsed_s\": ", (double)region->elapsed_ns / 1e9);
    write_events(writer, thread, region);
    write_metrics(writer);
    fputc('}', out);
}

static void write_threads(struct writer *writer)
{
    for (struct pmk_region_thread *thread = pmk_regions.threads; thread; thread = thread->next) {
        pthread_mutex_lock(&thread->lock);
        for (const struct pmk_region *region = thread->root.next; region; region = region->next)
            if (region->calls)
                write_region(writer, thread, region);
        pthread_mutex_unlock(&thread->lock);
    }
}

bool pmk_write_region_rows(FILE *out)
{
    const struct pmk_region_settings *settings = &pmk_regions.settings;
    pmk_metrics_info set = {.size = sizeof set};
    if (settings->metrics && settings->status == PMK_OK)
        pmk_metrics_get(settings->metrics, &set);
    pmk_value *totals = calloc(settings->event_count + 1, sizeof *totals);
    pmk_metric_value *results = calloc((size_t)set.metric_count + 1, sizeof *results);
    bool allocated = totals && results;
    if (allocated)
        write_threads(&(struct writer){out, settings, set.metric_count, totals, results, "\n"});
    free(totals);
    free(results);
    return allocated;
}
#endif
