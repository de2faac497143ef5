/* Which events to count: those that the user names, and those that the metrics need. */
#include "base/bits.h"
#include "results/ratios.h"
#include "stat/parts.h"

#include <stdlib.h>

/* The two sides of a ratio are grouped, so that they see the same stretch of the run. */
static const char usual_events[] =
    "context-switches,cpu-migrations,page-faults,{cycles,instructions},"
    "{branches,branch-misses},{cache-references,cache-misses}";

/* What each further -d adds. */
static const char *const detailed_events[] = {
    ("{L1-dcache-loads,L1-dcache-load-misses},{LLC-loads,LLC-load-misses},"
     "{dTLB-loads,dTLB-load-misses}"),
    "{L1-icache-loads,L1-icache-load-misses},{iTLB-loads,iTLB-load-misses}",
    "{L1-dcache-prefetches,L1-dcache-prefetch-misses}",
};

static int add_row(struct stat_job *job, const struct cli_event *event, bool optional)
{
    pmk_encode_options options = {
        .size = sizeof options, .levels = job->cli->levels, .flags = PMK_ENCODE_NO_NAME};
    pmk_encoding encoding;
    pmk_error error;
    if (pmk_encode(job->cli->context, event->text, &options, &encoding, &error) != PMK_OK)
        return cli_report_event(&error, event);
    cli_warn_if_no_level(job->cli, event, &encoding);
    size_t number = job->row_count++;
    job->rows = cli_grow(job->rows, &job->row_capacity, number + 1, sizeof *job->rows);
    job->rows[number] = (struct stat_row){.text = cli_copy(event->text, strlen(event->text)),
                                          .place = event->place,
                                          .group = event->group,
                                          .optional = optional,
                                          .perf = encoding.perf};
    results_add_event(&job->results, event->label ? event->label : event->text, "");
    if (event->label)
        results_set_text(&job->results.events[number].string, event->text);
    return CLI_OK;
}

static int check_count(size_t count)
{
    return count > PMK_MAX_COUNT_EVENTS
               ? cli_fail("at most %d events can be counted", PMK_MAX_COUNT_EVENTS)
               : CLI_OK;
}

/* perf pairs the events with the cgroups, so scripts write `-e cycles,cycles -G a,b`. Here every
 * event is counted in every cgroup, and the repeat would give each row twice. */
static bool repeats_for_cgroup(const struct stat_job *job, const struct cli_event *event)
{
    return job->target->options.cgroup_count > 1 && !event->group && !event->label &&
           results_find_event(&job->results, event->text) >= 0;
}

int stat_add_events(struct stat_job *job, const char *list, bool optional)
{
    struct cli_events events = {0};
    int status = cli_events_add(&events, list);
    if (status == CLI_OK)
        status = cli_events_expand(&events, job->cli->context);
    if (status == CLI_OK)
        status = check_count(job->row_count + events.count);
    for (size_t i = 0; i < events.count && status == CLI_OK; i++) {
        struct cli_event *event = &events.items[i];
        event->group += event->group ? job->group_count : 0;
        if (!repeats_for_cgroup(job, event))
            status = add_row(job, event, optional);
    }
    job->group_count += events.group_count;
    cli_events_free(&events);
    return status;
}

/* A filter applies to the tracepoints of the -e before it. */
static int add_filter(struct stat_job *job, size_t first, const char *filter)
{
    enum { TYPE_TRACEPOINT = 2 };
    bool found = false;
    for (size_t i = first; i < job->row_count; i++) {
        if (job->rows[i].perf.type != TYPE_TRACEPOINT)
            continue;
        if (job->rows[i].filter)
            return cli_usage_error("%.200s has two filters: join them with &&", job->rows[i].text);
        job->rows[i].filter = filter;
        found = true;
    }
    return found ? CLI_OK : cli_usage_error("--filter must follow an -e that names a tracepoint");
}

int stat_choose_events(struct stat_job *job, bool usual)
{
    const struct cli *cli = job->cli;
    int status = CLI_OK;
    for (size_t i = 0, first = 0; i < cli->given_count && status == CLI_OK; i++) {
        if (strcmp(cli->given[i].option->name, "filter") == 0) {
            status = add_filter(job, first, cli->given[i].value);
        } else if (strcmp(cli->given[i].option->name, "event") == 0) {
            first = job->row_count;
            status = stat_add_events(job, cli->given[i].value, false);
        }
    }
    if (status == CLI_OK && usual && !job->row_count) {
        bool cpus = job->target->options.target == PMK_TARGET_CPUS;
        status = stat_add_events(job, cpus ? "cpu-clock" : "task-clock", true);
        if (status == CLI_OK)
            status = stat_add_events(job, usual_events, true);
    }
    for (size_t n = 0; n < PMK_COUNT_OF(detailed_events) && cli_option_at(cli, "detailed", n); n++)
        if (status == CLI_OK)
            status = stat_add_events(job, detailed_events[n], true);
    return status;
}

/* An event of -e that a metric needs too is counted once, in the metric's group. */
static int shared_row(const struct stat_job *job, const char *name, size_t named)
{
    for (size_t i = 0; i < named; i++) {
        const struct stat_row *row = &job->rows[i];
        if (!row->group && !row->filter && pmk_same_name(row->text, name))
            return (int)i;
    }
    return -1;
}

static int add_metric_events(struct stat_job *job)
{
    struct results_formulas *formulas = &job->metrics.formulas;
    int *rows = results_add_binding(formulas)->events, first_group = job->group_count;
    size_t named = job->row_count;
    for (int e = 0; e < formulas->info.event_count; e++) {
        pmk_metric_event event = {.size = sizeof event};
        pmk_metrics_event(formulas->set, e, &event);
        if (event.pass < 0)
            continue;
        /* Under --exact, a pass's events of different PMUs must be in the same run too. */
        int group = job->exact ? event.pass + 1 : event.group;
        group += group ? first_group : 0;
        job->group_count = group > job->group_count ? group : job->group_count;
        rows[e] = shared_row(job, event.name, named);
        if (rows[e] >= 0) {
            job->rows[rows[e]].group = group;
            continue;
        }
        rows[e] = (int)job->row_count;
        struct cli_event row = {.text = (char *)event.name, .group = group};
        if (check_count(job->row_count + 1) != CLI_OK || add_row(job, &row, false) != CLI_OK)
            return CLI_FAILED;
    }
    return CLI_OK;
}

static int compile_metrics(struct stat_job *job, const char *list, uint32_t flags)
{
    struct results *results = &job->results;
    pmk_metrics_options options = {.size = sizeof options,
                                   .constants = results->constants.items,
                                   .constant_count = results->constants.count,
                                   .scope = results->scope,
                                   .flags = flags,
                                   .levels = job->cli->levels};
    int status = results_metrics_new(&job->metrics, job->cli->context, list, &options);
    return status == CLI_OK ? add_metric_events(job) : status;
}

static void describe_target(struct results *results, const struct stat_target *target)
{
    results_set_target(results, target->kind, target->name);
    if (target->options.cgroup_count)
        results_set_text(&results->cpus, target->options.cpus);
    results->command = target->command ? json_array() : NULL;
    for (char **word = target->command; word && *word; word++)
        json_array_append_new(results->command, cli_json_text(*word));
}

int stat_prepare(struct stat_job *job, const char *metrics, uint32_t flags)
{
    struct results *results = &job->results;
    describe_target(results, job->target);
    results_set_text(&results->metric_list, metrics);
    job->named_groups = job->group_count;
    results->split = job->split;
    results->repeats = job->repeats;
    results->is_interval = job->interval_ms;
    results->has_regions = job->regions;
    /* Reading the topology takes time, so it is read only for those who may need it. */
    bool is_saved =
        !job->output || job->output->format == &results_json || job->output->format == &results_csv;
    if (metrics || is_saved)
        stat_describe_machine(job);
    int status = results_read_constants(job->cli, &results->constants);
    if (status == CLI_OK && metrics)
        status = compile_metrics(job, metrics, flags);
    return status;
}

void stat_free(struct stat_job *job)
{
    for (size_t i = 0; i < job->row_count; i++)
        free(job->rows[i].text);
    free(job->rows);
    free(job->tallies);
    json_decref(job->region_threads);
    results_free(&job->results);
    results_metrics_free(&job->metrics);
    results_formulas_free(&job->ratios);
}
