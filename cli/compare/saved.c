/* Subjects from files: what `pmukit report` reads, or an earlier report of `pmukit compare`. */
#include "common/text_file.h"
#include "compare/compare.h"
#include "report/evaluator.h"
#include "report/read.h"

#include <stdlib.h>
#include <sys/stat.h>

/* Of a file, how many may be searched for what kind it is. */
enum { FIRST_LINES = 10000 };

/* A file that cannot be executed is no command, so nothing is guessed. */
bool compare_is_saved(const char *argument)
{
    struct stat file;
    return argument[0] == '@' || strcmp(argument, "-") == 0 ||
           (stat(argument, &file) == 0 && !S_ISDIR(file.st_mode) && !(file.st_mode & 0111));
}

struct reading {
    struct comparison *comparison;
    const char *path;
    size_t subject;
    struct cli cli; /* a copy, whose context is that of the file's machine */
    struct cli_events named;
    struct report_evaluator evaluator;
};

/* As for a command, -M alone asks for no row of events. */
static bool is_wanted(const struct reading *reading, const char *name)
{
    for (size_t i = 0; i < reading->named.count; i++) {
        const struct cli_event *event = &reading->named.items[i];
        if (pmk_same_name(event->label ? event->label : event->text, name))
            return true;
    }
    return !reading->named.count && !reading->evaluator.list;
}

static int take_table(void *state, struct results *results, struct report_news news)
{
    struct reading *reading = state;
    if (results->is_interval || results->has_regions || results->split != RESULTS_TOTAL ||
        results->part_count > 1)
        return cli_fail("%.200s has %s, and only the totals of whole runs can be compared",
                        reading->path,
                        results->is_interval   ? "intervals"
                        : results->has_regions ? "regions"
                                               : "parts");
    if (reading->evaluator.list) {
        if (report_prepare(&reading->evaluator, results, news.is_changed) != CLI_OK)
            return CLI_FAILED;
        results_evaluate(&reading->evaluator.metrics, results);
        report_note_assumptions(&reading->evaluator, results);
    }
    bool *wanted = cli_allocate(results->event_count + 1, sizeof *wanted);
    for (size_t e = 0; e < results->event_count; e++)
        wanted[e] = is_wanted(reading, results->events[e].name);
    compare_add_times(reading->comparison, reading->subject, results);
    compare_add_rows(reading->comparison, reading->subject, results, wanted);
    free(wanted);
    return CLI_OK;
}

static const char *text_at(const json_t *object, const char *key, const char *otherwise)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : otherwise;
}

static int read_values(struct compare_cell *cell, const json_t *row, const char *mean_key)
{
    const json_t *values = json_object_get(row, "values"), *mean = json_object_get(row, mean_key);
    json_int_t runs = json_integer_value(json_object_get(row, "runs"));
    for (size_t i = 0; i < json_array_size(values); i++) {
        if (!json_is_number(json_array_get(values, i)))
            return CLI_FAILED;
        compare_add_value(cell, json_number_value(json_array_get(values, i)));
    }
    if (!json_array_size(values) && json_is_number(mean) && runs > 0)
        compare_add_series(cell,
                           results_series_of((uint64_t)runs, json_number_value(mean),
                                             json_number_value(json_object_get(row, "stddev"))));
    return CLI_OK;
}

static int read_row(const struct reading *reading, const json_t *item, bool is_metric)
{
    char *name = (char *)text_at(item, is_metric ? "metric" : "event", NULL);
    const json_t *error = json_object_get(item, "error"),
                 *flagged = json_object_get(item, "flagged");
    const json_t *percent = json_object_get(item, "counted_percent");
    if (!name)
        return cli_fail("%.200s has a row with no name", reading->path);
    struct compare_row row = {
        name, json_is_object(error) ? NULL : (char *)text_at(item, "unit", ""),
        is_metric ? (char *)text_at(item, "pmu", "") : NULL, (char *)text_at(item, "label", name)};
    struct compare_cell *cell = compare_put(reading->comparison, reading->subject, &row);
    if (json_is_object(error))
        compare_set_error(cell, text_at(error, "message", "it has none"));
    for (int state = 0; state <= PMK_VALUE_NOT_PERMITTED; state++)
        if (strcmp(text_at(item, "state", ""), results_state_names[state]) == 0)
            cell->state = (pmk_value_state)state;
    for (const struct results_mark *mark = results_marks; mark->flag; mark++)
        cell->marks |= json_is_true(json_object_get(item, mark->key)) ? mark->flag : 0;
    cell->least_percent = json_is_number(percent) ? json_number_value(percent) : 100;
    cell->flagged = json_is_true(flagged);
    cell->unflagged = json_is_false(flagged);
    if (read_values(cell, item, is_metric ? "value" : "count") != CLI_OK)
        return cli_fail("in %.200s, a value of %.200s is no number", reading->path, name);
    uint64_t *runs = &reading->comparison->subjects[reading->subject].runs;
    *runs = cell->series.n > *runs ? cell->series.n : *runs;
    return CLI_OK;
}

static int read_command(struct reading *reading, const json_t *command)
{
    const json_t *events = json_object_get(command, "events");
    const json_t *metrics = json_object_get(command, "metrics");
    size_t event_count = json_array_size(events), count = event_count + json_array_size(metrics);
    if (count > REPORT_MAX_EVENTS || reading->comparison->subject_count > COMPARE_MAX_SUBJECTS)
        return cli_fail("%.200s has more than %d commands, or %d rows for one", reading->path,
                        COMPARE_MAX_SUBJECTS, REPORT_MAX_EVENTS);
    struct buffer name = {0};
    buffer_add(&name, reading->path);
    buffer_add(&name, ": ");
    buffer_add(&name, text_at(command, "command", "?"));
    reading->subject = compare_add_subject(reading->comparison, buffer_text(&name), false);
    free(name.bytes);
    int status = CLI_OK;
    for (size_t i = 0; i < count && status == CLI_OK; i++)
        status = i < event_count
                     ? read_row(reading, json_array_get(events, i), false)
                     : read_row(reading, json_array_get(metrics, i - event_count), true);
    return status;
}

static int read_comparison(struct reading *reading)
{
    char *text = cli_read_json_text(reading->path);
    if (!text)
        return CLI_FAILED;
    json_error_t error;
    json_t *report = json_loads(text, 0, &error);
    const json_t *commands = json_object_get(report, "commands");
    int status = !report ? cli_fail("%.200s, line %d: %s", reading->path, error.line, error.text)
                 : !json_array_size(commands) ? cli_fail("%.200s has no commands", reading->path)
                                              : CLI_OK;
    for (size_t i = 0; i < json_array_size(commands) && status == CLI_OK; i++)
        status = read_command(reading, json_array_get(commands, i));
    compare_note_cpu(reading->comparison, text_at(report, "cpuid", NULL));
    json_decref(report);
    free(text);
    return status;
}

/* Only in our own reports does the key "commands" come before any row. A pipe cannot be read twice,
 * so it is left to the readers of `pmukit report`. */
static int is_comparison(const char *path, bool *answer)
{
    struct stat file;
    *answer = false;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return CLI_OK;
    struct cli_text_file *text = cli_open_text(path, path, true);
    if (!text)
        return CLI_FAILED;
    const char *line;
    for (int count = 0; count < FIRST_LINES && (line = cli_next_line(text)); count++) {
        const char *key = strstr(line, "\"commands\""), *row = strstr(line, "\"event");
        const char *after = key ? key + strlen("\"commands\"") : "";
        *answer = after[strspn(after, " \t")] == ':' && (!row || key < row);
        if (*answer || row)
            break;
    }
    return cli_close_text(text);
}

static int read_tables(struct reading *reading)
{
    const char *list;
    int status = report_evaluator_open(&reading->evaluator, &reading->cli);
    for (size_t n = 0; status == CLI_OK && (list = cli_option_at(&reading->cli, "event", n)); n++)
        status = cli_events_add(&reading->named, list);
    reading->subject = compare_add_subject(reading->comparison, reading->path, false);
    const char *mark = cli_option(&reading->cli, "decimal");
    if (status == CLI_OK)
        status = report_read(
            &(struct report_source){reading->path, (char)(mark ? *mark : 0), take_table, reading});
    report_evaluator_close(&reading->evaluator);
    cli_events_free(&reading->named);
    pmk_context_free(reading->cli.context);
    return status;
}

int compare_add_saved(struct comparison *comparison, const struct cli *cli, const char *argument)
{
    struct reading reading = {
        .comparison = comparison, .path = argument + (argument[0] == '@'), .cli = *cli};
    reading.cli.quiet = true;
    bool is_ours;
    if (is_comparison(reading.path, &is_ours) != CLI_OK)
        return CLI_FAILED;
    return is_ours ? read_comparison(&reading) : read_tables(&reading);
}
