/* The report as JSON: one object, or under -I one a line. */
#include "stat/stat.h"

static json_t *whole(uint64_t number)
{
    return number <= INT64_MAX ? json_integer((json_int_t)number) : json_real((double)number);
}

static json_t *count_of(const struct stat_row *row)
{
    if (!stat_is_counted(row))
        return json_null();
    return stat_is_whole(row) ? whole(stat_mean(row, row->sum.count)) : json_real(stat_amount(row));
}

static json_t *mean_of(const struct stat_series *series)
{
    return series->n ? json_real(series->mean) : json_null();
}

static json_t *deviation_of(const struct stat_series *series)
{
    return series->n > 1 ? json_real(stat_deviation(series)) : json_null();
}

static json_t *note_of(const char *message, const char *hint)
{
    return json_pack("{so so}", "message", cli_json_text(message), "hint",
                     cli_json_text(*hint ? hint : NULL));
}

static json_t *event_of(const struct stat_job *job, const struct stat_row *row)
{
    const pmk_value *sum = &row->sum;
    struct stat_ratio ratio = stat_ratio_of(job, row);
    json_t *event = json_object();
    json_object_set_new(event, "event", cli_json_text(row->name));
    json_object_set_new(event, "state", json_string(stat_state(row)));
    json_object_set_new(event, "count", count_of(row));
    json_object_set_new(event, "unit", cli_json_text(sum->unit));
    json_object_set_new(event, "raw",
                        stat_is_counted(row) ? whole(stat_mean(row, sum->raw)) : json_null());
    json_object_set_new(event, "scale", json_real(sum->scale));
    json_object_set_new(event, "enabled_ns", whole(stat_mean(row, sum->enabled_ns)));
    json_object_set_new(event, "running_ns", whole(stat_mean(row, sum->running_ns)));
    json_object_set_new(event, "estimated", json_boolean(sum->flags & PMK_VALUE_SCALED));
    json_object_set_new(event, "user_only", json_boolean(sum->flags & PMK_VALUE_USER_ONLY));
    json_object_set_new(event, "whole_machine", json_boolean(sum->flags & PMK_VALUE_MACHINE));
    json_object_set_new(event, "some_cores", json_boolean(sum->flags & PMK_VALUE_SOME_CORES));
    json_object_set_new(event, "runs", whole(row->counts.n));
    json_object_set_new(event, "stddev", deviation_of(&row->counts));
    json_object_set_new(event, "ratio",
                        ratio.unit ? json_pack("{sf ss}", "value", ratio.value, "unit", ratio.unit)
                                   : json_null());
    json_object_set_new(event, "error",
                        row->error ? note_of(row->error->message, row->error->hint) : json_null());
    return event;
}

static void add_note(void *notes, const char *message, const char *hint)
{
    json_array_append_new(notes, note_of(message, hint));
}

static void print(FILE *stream, const struct stat_job *job)
{
    json_t *events = json_array(), *notes = json_array();
    json_t *command = job->command ? json_array() : json_null();
    for (size_t i = 0; i < job->row_count; i++)
        if (stat_is_shown(&job->rows[i]))
            json_array_append_new(events, event_of(job, &job->rows[i]));
    for (char **word = job->command; word && *word; word++)
        json_array_append_new(command, cli_json_text(*word));
    stat_notes(job, add_note, notes);

    json_t *report = json_pack("{s{ss so} so so}", "target", "kind", job->subject_kind, "name",
                               cli_json_text(job->subject), "command", command, "events", events);
    json_object_set_new(report, "time_s", job->interval_ms ? json_real(job->time) : json_null());
    json_object_set_new(report, "elapsed_s", mean_of(&job->elapsed));
    json_object_set_new(report, "elapsed_stddev_s", deviation_of(&job->elapsed));
    json_object_set_new(report, "user_s", mean_of(&job->user));
    json_object_set_new(report, "system_s", mean_of(&job->system));
    json_object_set_new(report, "passes", json_integer(job->pass_count));
    json_object_set_new(report, "exit_status",
                        job->ended ? json_integer(job->exit_status) : json_null());
    json_object_set_new(report, "notes", notes);
    bool one_line = job->interval_ms || cli_option(job->cli, "append");
    (one_line ? cli_json_print_line : cli_json_print)(stream, report);
}

const struct stat_format stat_json = {.print = print};
