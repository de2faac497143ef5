/* Which events to count. */
#include "stat/stat.h"

#include <stdlib.h>

/* The two sides of a ratio are grouped, so that they see the same stretch of the run. */
static const char usual[] = "context-switches,cpu-migrations,page-faults,{cycles,instructions},"
                            "{branches,branch-misses},{cache-references,cache-misses}";
static const char detailed[] = "{L1-dcache-loads,L1-dcache-load-misses},"
                               "{LLC-loads,LLC-load-misses},{dTLB-loads,dTLB-load-misses}";

static int add_usual(struct stat_job *job)
{
    bool cpus = job->target.target == PMK_TARGET_CPUS;
    int status = cli_events_add(&job->events, cpus ? "cpu-clock" : "task-clock");
    return status == CLI_OK ? cli_events_add(&job->events, usual) : status;
}

/* The encodings of a pattern of tracepoints, such as sched:sched_wak*. NULL for any other string,
 * and for a wrong one, which is reported later. */
static pmk_encoding *match_tracepoints(const pmk_context *context, const char *text, size_t *count)
{
    if (!strpbrk(text, "*?") ||
        pmk_encode_all(context, text, NULL, NULL, 0, count, NULL) != PMK_ERR_TOO_SMALL)
        return NULL;
    pmk_encoding *matches = cli_allocate(*count, sizeof *matches);
    if (pmk_encode_all(context, text, NULL, matches, *count, count, NULL) == PMK_OK &&
        matches->flags & PMK_EVENT_TRACEPOINT)
        return matches;
    free(matches);
    return NULL;
}

/* Sets `start` to the SUBSYSTEM:NAME in a tracepoint's string, and gives what follows that. */
static const char *split_tracepoint(const char *text, const char **start)
{
    const char *prefix = strstr(text, "::");
    *start = prefix ? prefix + 2 : text;
    const char *name = *start + strcspn(*start, ":.");
    name += *name != '\0';
    return name + strcspn(name, ":./");
}

static char *text_of_match(const char *pattern, const pmk_encoding *match)
{
    const char *name, *modifiers = split_tracepoint(pattern, &name);
    const char *end = split_tracepoint(match->name, &name);
    size_t size = (size_t)(end - name) + strlen(modifiers) + 1;
    char *text = cli_allocate(size, 1);
    snprintf(text, size, "%.*s%s", (int)(end - name), name, modifiers);
    return text;
}

/* The library adds up a pattern's tracepoints. A report is of more use with a row for each. */
static void expand_patterns(struct stat_job *job)
{
    struct cli_events given = job->events, *events = &job->events;
    *events = (struct cli_events){.group_count = given.group_count};
    for (size_t i = 0; i < given.count && events->count <= PMK_MAX_COUNT_EVENTS; i++) {
        size_t count;
        const char *text = given.items[i].text;
        pmk_encoding *matches = match_tracepoints(job->cli->context, text, &count);
        for (size_t n = 0; n < (matches ? count : 1); n++) {
            events->items = cli_grow(events->items, &events->capacity, events->count + 1,
                                     sizeof *events->items);
            struct cli_event *event = &events->items[events->count++];
            *event = given.items[i];
            event->text = matches ? text_of_match(text, &matches[n]) : cli_copy(text, strlen(text));
        }
        free(matches);
    }
    cli_events_free(&given);
}

/* As in perf, the term name=LABEL says what to call an event. */
static char *name_of(const char *text)
{
    static const char key[] = "name=";
    for (const char *at = strchr(text, '/'); at; at = strpbrk(at, ",/")) {
        if (strncmp(++at, key, strlen(key)) != 0)
            continue;
        const char *label = at + strlen(key) + (at[strlen(key)] == '\'');
        size_t length = strcspn(label, ",/'");
        if (length)
            return cli_copy(label, length);
    }
    return cli_copy(text, strlen(text));
}

static int make_row(const struct stat_job *job, const struct cli_event *event, struct stat_row *row)
{
    pmk_encode_options options = {
        .size = sizeof options, .levels = job->cli->levels, .flags = PMK_ENCODE_NO_NAME};
    pmk_encoding encoding;
    pmk_error error;
    if (pmk_encode(job->cli->context, event->text, &options, &encoding, &error) != PMK_OK)
        return cli_report_event(&error, event);
    cli_warn_if_no_level(job->cli, event, &encoding);
    row->event = event;
    row->name = name_of(event->text);
    row->perf = encoding.perf;
    row->sum = (pmk_value){.state = PMK_VALUE_NOT_COUNTED, .scale = 1, .unit = ""};
    return CLI_OK;
}

int stat_choose_events(struct stat_job *job)
{
    int status = CLI_OK;
    const char *list;
    for (size_t n = 0; status == CLI_OK && (list = cli_option_at(job->cli, "event", n)); n++)
        status = cli_events_add(&job->events, list);
    if (status == CLI_OK)
        expand_patterns(job);
    size_t named = job->events.count;
    if (status == CLI_OK && !named)
        status = add_usual(job);
    if (status == CLI_OK && cli_option(job->cli, "detailed"))
        status = cli_events_add(&job->events, detailed);
    if (status != CLI_OK)
        return status;
    if (job->events.count > PMK_MAX_COUNT_EVENTS)
        return cli_fail("at most %d events can be counted", PMK_MAX_COUNT_EVENTS);

    job->row_count = job->events.count;
    job->rows = cli_allocate(job->row_count, sizeof *job->rows);
    for (size_t i = 0; i < job->row_count && status == CLI_OK; i++) {
        job->rows[i].optional = i >= named;
        status = make_row(job, &job->events.items[i], &job->rows[i]);
    }
    return status;
}

void stat_free_events(struct stat_job *job)
{
    for (size_t i = 0; i < job->row_count; i++) {
        free(job->rows[i].name);
        free(job->rows[i].error);
    }
    free(job->rows);
    cli_events_free(&job->events);
}
