/* What our JSON and our CSV say alike. Release 0.1 wrote fewer keys, so each has a default. */
#include "base/bits.h"
#include "report/formats.h"

static int index_of(const char *name, const char *const *names, size_t count, int otherwise)
{
    for (size_t i = 0; name && i < count; i++)
        if (pmk_same_name(name, names[i]))
            return (int)i;
    return otherwise;
}

static pmk_scope scope_of_target(const struct results *results)
{
    if (strcmp(results->target_kind, "file") == 0)
        return PMK_SCOPE_UNKNOWN;
    if (strcmp(results->target_kind, "cpus") != 0)
        return PMK_SCOPE_THREAD;
    return strcmp(results->target, "all") == 0 ? PMK_SCOPE_MACHINE : PMK_SCOPE_UNKNOWN;
}

void report_describe_run(struct report_reader *reader, const struct report_own_run *run)
{
    struct results *results = &reader->results;
    /* The kind becomes the name of a label, so it must be one that we know. */
    static const char *const kinds[] = {"file", "command", "pid", "tid", "cpus", "cgroup"};
    int kind = index_of(run->kind, kinds, PMK_COUNT_OF(kinds), 0);
    results_set_target(results, kinds[kind], run->target ? run->target : kind ? "" : reader->name);
    results_set_text(&results->cpuid, run->cpuid && *run->cpuid ? run->cpuid : NULL);
    results->split = (enum results_split)index_of(run->split, results_split_names,
                                                  RESULTS_SPLIT_COUNT, RESULTS_TOTAL);
    results->scope = (pmk_scope)index_of(run->scope, results_scope_names, PMK_SCOPE_UNKNOWN + 1,
                                         (int)scope_of_target(results));
}

static void describe_event(struct results_event *event, const struct report_own_row *own)
{
    results_set_text(&event->string, own->string && *own->string ? own->string : NULL);
    event->scale = own->scale > 0 ? own->scale : 1;
    event->pass = own->pass;
    if (!own->message || !*own->message)
        return;
    pmk_error error;
    (void)pmk_fail(&error,
                   own->row.state == PMK_VALUE_NOT_PERMITTED ? PMK_ERR_PERMISSION
                                                             : PMK_ERR_UNSUPPORTED,
                   "%s", own->message);
    pmk_hint(&error, "%s", own->hint ? own->hint : "");
    results_set_error(event, &error);
}

static double percent_of(const struct report_own_row *own)
{
    if (own->enabled_ns > own->row.running_ns)
        return 100 * (double)own->row.running_ns / (double)own->enabled_ns;
    return own->percent >= 0 && own->percent < 100 ? own->percent : 100;
}

int report_add_own_row(struct report_reader *reader, struct report_own_row *own, bool has_count)
{
    struct report_row *row = &own->row;
    int state = index_of(own->state, results_state_names, PMK_VALUE_NOT_PERMITTED + 1,
                         has_count ? PMK_VALUE_COUNTED : PMK_VALUE_NOT_COUNTED);
    if (state == PMK_VALUE_COUNTED && !has_count)
        return report_refuse(reader, reader->line, "",
                             "%.200s was counted, but its count is no number", row->name);
    row->state = (pmk_value_state)state;
    row->percent = percent_of(own);
    /* `part` repeats the cgroup where there is no other label. */
    if (own->part && *own->part && (reader->results.split != RESULTS_TOTAL || row->key.region))
        row->key.label = own->part;
    struct results_count *count;
    struct results_event *event;
    if (report_add_row(reader, row, &count, &event) != CLI_OK)
        return CLI_FAILED;
    count->marks |= own->marks;
    if (pmk_matches("duration_time*", row->name))
        count->marks |= PMK_VALUE_WALL_TIME;
    count->has_raw = own->has_raw;
    count->raw = own->raw;
    count->enabled_ns = own->enabled_ns;
    count->margin = own->margin;
    if (own->runs > 1 && results_is_counted(count))
        count->amount = results_series_of(own->runs, count->amount.mean, own->deviation);
    if (own->runs > reader->results.repeats && own->runs > 1)
        reader->results.repeats = own->runs;
    reader->results.has_regions |= row->key.region != NULL;
    describe_event(event, own);
    return CLI_OK;
}
