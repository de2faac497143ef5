#include "stat/counters.h"

#include "stat/parts.h"
#include "stat/tally.h"

#include <errno.h>
#include <stdlib.h>

/* The arrays that pmk_counters_open() takes. Each has room for one event more than the rows. */
struct request {
    const char **names, **filters;
    int *groups;
    pmk_count_options options;
};

static void note_outcomes(struct stat_counters *counters, const pmk_counters *set, bool sets_passes)
{
    struct stat_job *job = counters->job;
    for (size_t i = 0; i < counters->count; i++) {
        struct results_event *event = &job->results.events[counters->rows[i]];
        pmk_counter_info info = {.size = sizeof info};
        pmk_counter_get(set, (int)i, &info);
        if (info.error && !event->error)
            results_set_error(event, info.error);
        if (sets_passes)
            event->pass = info.pass;
    }
}

/* Each metric has its own reason for having no value, so a run goes on even if none of their events
 * opens. An event that counts nothing keeps the library from refusing the whole set. */
static int open_set(struct stat_counters *counters, struct stat_set *set, struct request *request)
{
    const struct stat_job *job = counters->job;
    pmk_count_options options = request->options;
    int at_fault = -1;
    options.at_fault = &at_fault;
    pmk_error error;
    pmk_status status = PMK_ERR_UNSUPPORTED;
    set->event_count = counters->count;
    if (counters->count || !job->metrics.count)
        status = pmk_counters_open(job->cli->context, request->names, set->event_count, &options,
                                   &set->counters, &error);
    if (status != PMK_OK && job->metrics.count) {
        request->names[set->event_count++] = "dummy";
        status = pmk_counters_open(job->cli->context, request->names, set->event_count, &options,
                                   &set->counters, &error);
    }
    if (status == PMK_OK || (job->target->is_every_task && error.system_error == ESRCH))
        return CLI_OK;
    if (at_fault < 0 || (size_t)at_fault >= counters->count || !error.length)
        return cli_report(&error, NULL);
    const struct stat_row *row = &job->rows[counters->rows[at_fault]];
    cli_show_error(&error, row->text, row->place);
    return CLI_FAILED;
}

static size_t number_of_part(struct results *results, struct results_key key)
{
    const struct results_part *part = results_part(results, key);
    return (size_t)(part - results->parts);
}

static void count_cpus(struct results *results, const struct stat_set *set, const int *cpus)
{
    for (size_t p = 0; p < set->part_count; p++)
        results->parts[set->parts[p]].cpu_count = 0;
    for (size_t p = 0; p < set->part_count; p++)
        results->parts[set->parts[p]].cpu_count += cpus[p] >= 0;
}

/* Finds the table's part for each of the library's. */
static void map_parts(struct stat_job *job, struct stat_set *set)
{
    const pmk_count_options *target = &job->target->options;
    pmk_counters_info info = {.size = sizeof info};
    pmk_counters_get(set->counters, &info);
    job->missed_threads += info.missed_threads;
    if (job->split == RESULTS_TOTAL && target->cgroup_count < 2) {
        struct results_key key = {.cgroup = target->cgroup_count ? target->cgroups[0] : NULL};
        set->parts = cli_allocate(1, sizeof *set->parts);
        set->parts[0] = number_of_part(&job->results, key);
        return;
    }
    set->part_count = (size_t)info.part_count;
    set->parts = cli_allocate(set->part_count, sizeof *set->parts);
    int *cpus = cli_allocate(set->part_count, sizeof *cpus);
    for (size_t p = 0; p < set->part_count; p++) {
        pmk_part_info part = {.size = sizeof part};
        pmk_part_get(set->counters, (int)p, &part);
        struct stat_label label = stat_label_of(job->cli->context, job->split, &part);
        struct results_key key = {.label = *label.text ? label.text : NULL, .cgroup = part.cgroup};
        set->parts[p] = number_of_part(&job->results, key);
        cpus[p] = part.cpu;
    }
    if (results_sums_cpus(job->split))
        count_cpus(&job->results, set, cpus);
    free(cpus);
}

/* Counters that start at an exec cannot be stopped and started again, so those that must be are
 * opened on the held child as on any process. */
static pmk_count_options options_of(const struct stat_job *job, int pass, int child)
{
    pmk_count_options options = job->target->options;
    options.pid = child;
    if (child && (job->delay_ms || job->control)) {
        options.target = PMK_TARGET_PROCESS;
        options.flags |= PMK_COUNT_CHILDREN;
    }
    if (job->no_inherit && (child || job->target->pid_count))
        options.flags &= ~(uint32_t)PMK_COUNT_CHILDREN;
    if (job->no_inherit && (child || options.target == PMK_TARGET_PROCESS))
        options.flags |= PMK_COUNT_NO_INHERIT;
    options.flags |= pass == STAT_EVERY_PASS ? 0 : PMK_COUNT_ONE_PASS;
    return options;
}

static struct request choose_rows(struct stat_counters *counters, int pass, int child)
{
    const struct stat_job *job = counters->job;
    struct request request = {.names = cli_allocate(job->row_count + 1, sizeof(char *)),
                              .filters = cli_allocate(job->row_count + 1, sizeof(char *)),
                              .groups = cli_allocate(job->row_count + 1, sizeof(int)),
                              .options = options_of(job, pass, child)};
    for (size_t i = 0; i < job->row_count; i++) {
        const struct results_event *event = &job->results.events[i];
        if (event->error || (pass != STAT_EVERY_PASS && event->pass != pass))
            continue;
        request.names[counters->count] = job->rows[i].text;
        request.filters[counters->count] = job->rows[i].filter;
        request.groups[counters->count] = job->rows[i].group;
        counters->rows[counters->count++] = i;
    }
    request.options.groups = request.groups;
    request.options.filters = request.filters;
    return request;
}

/* Copies of an event of the whole machine would take turns on its counters, so only the first set
 * has one. In the others an event that counts nothing keeps its place. */
static void keep_machine_events_to(struct stat_counters *counters, const struct stat_set *first,
                                   struct request *request)
{
    pmk_value *values = cli_allocate(first->event_count, sizeof *values);
    bool is_read = pmk_counters_read(first->counters, values, first->event_count, NULL) == PMK_OK;
    for (size_t i = 0; is_read && i < counters->count; i++) {
        counters->is_machines[i] = values[i].flags & PMK_VALUE_MACHINE;
        if (counters->is_machines[i]) {
            request->names[i] = "dummy";
            request->groups[i] = 0;
        }
    }
    free(values);
}

static int open_sets(struct stat_counters *counters, struct stat_job *job, int pass, int child)
{
    const struct stat_target *target = job->target;
    size_t set_count = target->pid_count ? target->pid_count : 1;
    *counters = (struct stat_counters){.job = job,
                                       .sets = cli_allocate(set_count, sizeof *counters->sets),
                                       .rows = cli_allocate(job->row_count, sizeof(size_t)),
                                       .is_machines = cli_allocate(job->row_count, sizeof(bool))};
    struct request request = choose_rows(counters, pass, child);
    int status = CLI_OK;
    for (size_t n = 0; n < set_count && status == CLI_OK; n++) {
        if (target->pid_count)
            request.options.pid = target->pids[n];
        struct stat_set *set = &counters->sets[counters->set_count];
        status = open_set(counters, set, &request);
        if (!set->counters)
            continue;
        bool is_first = !counters->set_count++;
        note_outcomes(counters, set->counters, is_first && pass == STAT_EVERY_PASS);
        if (is_first && set_count > 1)
            keep_machine_events_to(counters, set, &request);
    }
    free(request.names);
    free(request.filters);
    free(request.groups);
    return status;
}

int stat_counters_open(struct stat_counters *counters, struct stat_job *job, int pass, int child)
{
    if (open_sets(counters, job, pass, child) != CLI_OK)
        return CLI_FAILED;
    job->missed_threads = 0;
    for (size_t n = 0; n < counters->set_count; n++)
        map_parts(job, &counters->sets[n]);
    counters->part_count = job->results.part_count;
    counters->values = cli_allocate(counters->part_count * counters->count, sizeof(pmk_value));
    return CLI_OK;
}

void stat_counters_close(struct stat_counters *counters)
{
    for (size_t n = 0; n < counters->set_count; n++) {
        pmk_counters_close(counters->sets[n].counters);
        free(counters->sets[n].parts);
    }
    free(counters->sets);
    free(counters->rows);
    free(counters->is_machines);
    free(counters->values);
}

static int tell_each(struct stat_counters *counters,
                     pmk_status (*tell)(pmk_counters *, pmk_error *))
{
    pmk_error error;
    for (size_t n = 0; n < counters->set_count; n++)
        if (tell(counters->sets[n].counters, &error) != PMK_OK)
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

static void add_values(struct stat_counters *counters, size_t part, const pmk_value *values,
                       bool is_first_set)
{
    for (size_t i = 0; i < counters->count; i++) {
        pmk_value *sum = &counters->values[part * counters->count + i];
        if (values[i].state == PMK_VALUE_ABSENT || (!is_first_set && counters->is_machines[i]))
            continue;
        if (sum->state == PMK_VALUE_ABSENT)
            *sum = values[i];
        else
            pmk_value_add(sum, &values[i]);
    }
}

static pmk_status read_set(struct stat_counters *counters, const struct stat_set *set, bool lap,
                           pmk_error *error)
{
    size_t parts = set->part_count ? set->part_count : 1, room = parts * set->event_count;
    pmk_value *values = cli_allocate(room, sizeof *values);
    pmk_status status =
        (lap ? pmk_counters_lap : pmk_counters_read)(set->counters, values, room, error);
    if (status == PMK_OK && set->part_count)
        status = pmk_counters_split(set->counters, values, room, error);
    for (size_t p = 0; p < parts && status == PMK_OK; p++)
        add_values(counters, set->parts[p], values + p * set->event_count, set == counters->sets);
    free(values);
    return status;
}

int stat_counters_read(struct stat_counters *counters, bool lap)
{
    for (size_t i = 0; i < counters->part_count * counters->count; i++)
        counters->values[i] = (pmk_value){.state = PMK_VALUE_ABSENT};
    pmk_error error;
    for (size_t n = 0; n < counters->set_count; n++)
        if (read_set(counters, &counters->sets[n], lap, &error) != PMK_OK)
            return cli_report(&error, NULL);
    return CLI_OK;
}

void stat_counters_tally(const struct stat_counters *counters, const pmk_value *values)
{
    for (size_t p = 0; p < counters->part_count; p++)
        for (size_t i = 0; i < counters->count; i++, values++)
            stat_tally_add(counters->job, p, counters->rows[i], values,
                           (double)pmk_value_margin(values));
}

/* Given the members one by one, the library works round the counters that are held. A failure is
 * left for the run itself to report. */
static void fit_group(struct stat_job *job, int group, const char **names, size_t *rows)
{
    size_t count = 0;
    for (size_t i = 0; i < job->row_count; i++) {
        if (job->rows[i].group == group) {
            names[count] = job->rows[i].text;
            rows[count++] = i;
        }
    }
    pmk_count_options options = job->target->options;
    options.pid = job->target->pid_count ? job->target->pids[0] : 0;
    pmk_counters *set;
    if (count < 2 || pmk_counters_open(job->cli->context, names, count, &options, &set, NULL))
        return;
    pmk_counters_info info = {.size = sizeof info};
    pmk_counters_get(set, &info);
    for (size_t i = 0; info.pass_count > 1 && i < count; i++) {
        pmk_counter_info event = {.size = sizeof event};
        pmk_counter_get(set, (int)i, &event);
        if (!event.error && event.pass > 0)
            job->rows[rows[i]].group = job->group_count + event.pass;
        job->split_groups = true;
    }
    job->group_count += info.pass_count > 1 ? info.pass_count - 1 : 0;
    pmk_counters_close(set);
}

void stat_fit_groups(struct stat_job *job)
{
    const char **names = cli_allocate(job->row_count, sizeof *names);
    size_t *rows = cli_allocate(job->row_count, sizeof *rows);
    for (int group = job->named_groups + 1, last = job->group_count; group <= last; group++)
        fit_group(job, group, names, rows);
    free(names);
    free(rows);
}

int stat_find_passes(struct stat_job *job)
{
    struct stat_counters counters;
    int status = open_sets(&counters, job, STAT_EVERY_PASS, 0);
    job->results.pass_count = 1;
    for (size_t i = 0; status == CLI_OK && job->exact && i < counters.count; i++) {
        const struct results_event *event = &job->results.events[counters.rows[i]];
        if (!event->error && event->pass >= job->results.pass_count)
            job->results.pass_count = event->pass + 1;
    }
    stat_counters_close(&counters);
    return status;
}
