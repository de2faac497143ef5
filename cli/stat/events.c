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
    for (size_t i = 0; i < job->row_count; i++)
        free(job->rows[i].error);
    free(job->rows);
    cli_events_free(&job->events);
}
