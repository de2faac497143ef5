#include "stat/counters.h"

#include <stdlib.h>

static pmk_counter_info info_of(const pmk_counters *set, size_t event)
{
    pmk_counter_info info = {.size = sizeof info};
    pmk_counter_get(set, (int)event, &info);
    return info;
}

static void note_refusals(struct stat_counters *counters, const pmk_counters *set)
{
    for (size_t i = 0; i < counters->count; i++) {
        struct stat_row *row = counters->rows[i];
        const pmk_error *error = info_of(set, i).error;
        if (!error || row->error)
            continue;
        row->error = cli_allocate(1, sizeof *row->error);
        *row->error = *error;
        row->sum.state =
            error->code == PMK_ERR_PERMISSION ? PMK_VALUE_NOT_PERMITTED : PMK_VALUE_NOT_SUPPORTED;
    }
}

static int open_sets(struct stat_counters *counters, const struct stat_job *job,
                     const char *const *names, pmk_count_options options)
{
    int at_fault = -1;
    options.at_fault = &at_fault;
    for (size_t i = 0; i < counters->set_count; i++) {
        pmk_error error;
        options.pid = job->pid_count ? job->pids[i] : 0;
        if (pmk_counters_open(job->cli->context, names, counters->count, &options,
                              &counters->sets[i], &error) == PMK_OK)
            note_refusals(counters, counters->sets[i]);
        else if (at_fault >= 0 && error.length)
            return cli_report_event(&error, counters->rows[at_fault]->event);
        else
            return cli_report(&error, NULL);
    }
    return CLI_OK;
}

int stat_counters_open(struct stat_counters *counters, struct stat_job *job, int pass)
{
    size_t set_count = job->pid_count ? job->pid_count : 1;
    *counters = (struct stat_counters){
        .sets = cli_allocate(set_count, sizeof(pmk_counters *)),
        .set_count = set_count,
        .rows = cli_allocate(job->row_count, sizeof(struct stat_row *)),
        .values = cli_allocate(job->row_count, sizeof *counters->values),
    };
    const char **names = cli_allocate(job->row_count, sizeof *names);
    int *groups = cli_allocate(job->row_count, sizeof *groups);
    for (size_t i = 0; i < job->row_count; i++) {
        struct stat_row *row = &job->rows[i];
        if (row->error || (pass != STAT_EVERY_PASS && row->pass != pass))
            continue;
        names[counters->count] = row->event->text;
        groups[counters->count] = row->event->group;
        counters->rows[counters->count++] = row;
    }
    pmk_count_options options = job->target;
    options.groups = groups;
    options.flags |= pass == STAT_EVERY_PASS ? 0 : PMK_COUNT_ONE_PASS;
    int status = open_sets(counters, job, names, options);
    free(names);
    free(groups);
    return status;
}

void stat_counters_close(struct stat_counters *counters)
{
    for (size_t i = 0; i < counters->set_count; i++)
        pmk_counters_close(counters->sets[i]);
    free(counters->sets);
    free(counters->rows);
    free(counters->values);
}

static int tell_each(struct stat_counters *counters,
                     pmk_status (*tell)(pmk_counters *, pmk_error *))
{
    pmk_error error;
    for (size_t i = 0; i < counters->set_count; i++)
        if (tell(counters->sets[i], &error) != PMK_OK)
            return cli_report(&error, NULL);
    return CLI_OK;
}

int stat_counters_start(struct stat_counters *counters)
{
    return tell_each(counters, pmk_counters_start);
}

int stat_counters_stop(struct stat_counters *counters)
{
    return tell_each(counters, pmk_counters_stop);
}

/* A sum that lacks one process's share would be false, so a refusal stands for all. */
static void add_process(pmk_value *total, const pmk_value *value)
{
    if (total->state > PMK_VALUE_NOT_COUNTED || value->flags & PMK_VALUE_MACHINE)
        return;
    if (value->state != PMK_VALUE_NOT_COUNTED)
        total->state = value->state;
    stat_value_add(total, value);
}

int stat_counters_read(struct stat_counters *counters, bool lap)
{
    pmk_value *more = cli_allocate(counters->count, sizeof *more);
    pmk_error error;
    pmk_status status = PMK_OK;
    for (size_t n = 0; n < counters->set_count && status == PMK_OK; n++) {
        status = (lap ? pmk_counters_lap : pmk_counters_read)(
            counters->sets[n], n ? more : counters->values, counters->count, &error);
        for (size_t i = 0; n && i < counters->count; i++)
            add_process(&counters->values[i], &more[i]);
    }
    free(more);
    return status == PMK_OK ? CLI_OK : cli_report(&error, NULL);
}

int stat_find_passes(struct stat_job *job)
{
    struct stat_counters counters;
    int status = stat_counters_open(&counters, job, STAT_EVERY_PASS);
    for (size_t i = 0; status == CLI_OK && i < counters.count; i++) {
        int pass = counters.rows[i]->pass = info_of(counters.sets[0], i).pass;
        job->pass_count = pass < job->pass_count ? job->pass_count : pass + 1;
    }
    stat_counters_close(&counters);
    return status;
}
