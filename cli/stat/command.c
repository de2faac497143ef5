/* The command line of `pmukit stat`. */
#include "stat/stat.h"

static const struct cli_option options[] = {
    {"event", 'e', "EVENTS", "count these: a,b,{c,d} or @FILE; may be repeated"},
    {"filter", 0, "FILTER", "count the tracepoints of the last -e only where FILTER holds"},
    {"detailed", 'd', NULL, "add events of the caches and TLBs; -dd and -ddd add more"},
    {"null", 'n', NULL, "count no event, and give the times alone"},
    RESULTS_METRIC_OPTIONS,
    {"topdown", 0, NULL, "the same as -M TopdownL1"},
    STAT_TARGET_OPTIONS,
    {"for-each-cgroup", 0, "CGROUPS", "the same as -G"},
    {"no-inherit", 'i', NULL, "leave out the threads and children that are made later"},
    {"no-aggr", 'A', NULL, "give each CPU's counts"},
    {"per-core", 0, NULL, "give each core's counts"},
    {"per-die", 0, NULL, "give each die's counts"},
    {"per-socket", 0, NULL, "give each package's counts"},
    {"per-node", 0, NULL, "give each NUMA node's counts"},
    {"per-thread", 0, NULL, "give each thread's counts, with -p, -t or -a"},
    {"regions", 0, NULL, "give the counts of each region that the command marks"},
    {"repeat", 'r', "N", "run the command N times, and give the mean and its spread"},
    {"table", 0, NULL, "with -r, list the time of each run"},
    {"exact", 0, NULL, "run the command once for each pass, so that nothing is estimated"},
    {"pre", 0, "SCRIPT", "run this shell command before each run"},
    {"post", 0, "SCRIPT", "run this shell command after each run"},
    {"interval", 'I', "MS", "report every MS milliseconds"},
    {"interval-print", 0, "MS", "the same as -I"},
    {"interval-count", 0, "N", "stop counting after N intervals"},
    {"delay", 'D', "MS", "start counting after MS milliseconds; with -1, when --control says"},
    {"timeout", 0, "MS", "stop counting, and end the command, after MS milliseconds"},
    {"control", 0, "CHANNEL", "obey `enable` and `disable` from fd:N[,ACK] or fifo:PATH[,ACK]"},
    {"output", 'o', "FILE", "write to FILE, not to stderr; - is stdout"},
    {"append", 0, NULL, "add to FILE rather than replace it"},
    RESULTS_FORMAT_OPTIONS,
    {0},
};

#ifdef __linux__
#include "stat/control.h"
#include "stat/stall.h"

#include <stdlib.h>

enum { MAX_REPEATS = 1000000, MAX_INTERVAL_MS = 24 * 60 * 60 * 1000, MAX_MS = INT32_MAX };

static int choose_runs(struct stat_job *job)
{
    const struct cli *cli = job->cli;
    job->exact = cli_option(cli, "exact");
    job->no_inherit = cli_option(cli, "no-inherit");
    job->before = cli_option(cli, "pre");
    job->after = cli_option(cli, "post");
    if (cli_option_number(cli, "repeat", 1, MAX_REPEATS, &job->repeats) != CLI_OK)
        return CLI_USAGE;
    if ((job->exact || job->repeats > 1) && !cli->argument_count)
        return cli_usage_error("-r and --exact need a command to run again");
    if (cli_option(cli, "table") && (job->repeats < 2 || !job->output->format->for_people))
        return cli_usage_error("--table needs -r, and goes with no other format");
    return CLI_OK;
}

static int choose_times(struct stat_job *job)
{
    const struct cli *cli = job->cli;
    const char *delay = cli_option(cli, "delay");
    job->starts_disabled = delay && strcmp(delay, "-1") == 0;
    if (cli_option_number(cli, "interval-print", 1, MAX_INTERVAL_MS, &job->interval_ms) ||
        cli_option_number(cli, "interval", 1, MAX_INTERVAL_MS, &job->interval_ms) ||
        cli_option_number(cli, "interval-count", 0, MAX_MS, &job->interval_count) ||
        cli_option_number(cli, "timeout", 0, MAX_MS, &job->timeout_ms) ||
        (!job->starts_disabled && cli_option_number(cli, "delay", 0, MAX_MS, &job->delay_ms)))
        return CLI_USAGE;
    if ((job->exact || job->repeats > 1) && job->interval_ms)
        return cli_usage_error("-I follows one run, so it goes with neither -r nor --exact");
    if (job->interval_count && !job->interval_ms)
        return cli_usage_error("--interval-count needs -I");
    if (job->starts_disabled && !cli_option(cli, "control"))
        return cli_usage_error("-D -1 needs --control, or counting would never start");
    return CLI_OK;
}

static int choose_split(struct stat_job *job)
{
    static const char *const names[RESULTS_SPLIT_COUNT] = {
        NULL, "no-aggr", "per-core", "per-die", "per-socket", "per-node", "per-thread"};
    for (enum results_split split = RESULTS_BY_CPU; split < RESULTS_SPLIT_COUNT; split++) {
        if (!cli_option(job->cli, names[split]))
            continue;
        if (job->split != RESULTS_TOTAL)
            return cli_usage_error("give only one of --%s and --%s", names[job->split],
                                   names[split]);
        job->split = split;
    }
    pmk_target target = job->target->options.target;
    if (job->split == RESULTS_BY_THREAD && cli_option(job->cli, "regions"))
        job->split = RESULTS_TOTAL; /* regions are by thread anyway */
    if (job->split == RESULTS_BY_THREAD && !job->target->pid_count)
        return cli_usage_error(
            target == PMK_TARGET_COMMAND
                ? "--per-thread needs -p, -t or -a, since Linux adds a new thread's counts to "
                  "those of its maker; in a command, --regions counts for each thread"
                : "--per-thread goes with -p, -t or -a, but not with -C or -G");
    if (job->split != RESULTS_TOTAL && job->split != RESULTS_BY_THREAD &&
        target != PMK_TARGET_CPUS && target != PMK_TARGET_CGROUP)
        return cli_usage_error("--%s needs -a, -C or -G", names[job->split]);
    return CLI_OK;
}

static int choose_regions(struct stat_job *job)
{
    static const char *const others[] = {"interval", "interval-print", "delay",
                                         "control",  "filter",         "no-inherit"};
    job->regions = cli_option(job->cli, "regions");
    if (job->regions && job->target->options.target != PMK_TARGET_COMMAND)
        return cli_usage_error("--regions counts in a command, so it goes with no other target");
    for (size_t i = 0; job->regions && i < sizeof others / sizeof *others; i++)
        if (cli_option(job->cli, others[i]))
            return cli_usage_error("--regions cannot go with --%s", others[i]);
    return CLI_OK;
}

static int choose_rows(struct stat_job *job)
{
    char *metrics;
    int status = results_read_metrics(job->cli, &metrics);
    if (status == CLI_OK && !metrics && job->output->style.metrics_only)
        status = cli_usage_error("--metric-only needs -M");
    bool is_null = cli_option(job->cli, "null");
    if (status == CLI_OK && is_null &&
        (metrics || cli_option(job->cli, "event") || cli_option(job->cli, "detailed")))
        status = cli_usage_error("--null counts no event, so it goes with none of -e, -d and -M");
    if (status == CLI_OK)
        status = is_null ? stat_add_events(job, "duration_time", false)
                         : stat_choose_events(job, !metrics);
    if (status == CLI_OK)
        status = stat_prepare(job, metrics, 0);
    free(metrics);
    return status;
}

static int measure_and_report(struct stat_job *job)
{
    const struct results *results = &job->results;
    struct stat_watch watch;
    int status = stat_watch_open(&watch, job->target);
    if (status == CLI_OK)
        status = stat_measure(job, &watch);
    if (!job->interval_ms && results->elapsed.n &&
        stat_write(&watch, job->output, results) != CLI_OK && status == CLI_OK)
        status = CLI_FAILED;
    stat_watch_close(&watch);
    if (results->signal || job->output->gave_up)
        stat_die_by(results->signal ? results->signal : watch.interrupted_by);
    return results->exit_status ? results->exit_status : status;
}

static int run_job(struct stat_job *job)
{
    const char *channel = cli_option(job->cli, "control");
    struct stat_control control = {0};
    job->control = channel ? &control : NULL;
    int status = choose_rows(job);
    if (status == CLI_OK && channel)
        status = stat_control_open(&control, channel);
    if (status == CLI_OK)
        status = results_output_open(job->output, job->cli, stderr);
    if (status == CLI_OK)
        status = measure_and_report(job);
    stat_control_close(&control);
    job->control = NULL;
    return status;
}

static int run(struct cli *cli)
{
    struct results_output output;
    struct stat_target target = {0};
    struct stat_job job = {.cli = cli, .target = &target, .output = &output};
    int status = results_choose_format(&output, cli);
    /* A warning would spoil a report for programs, so it becomes one of the report's notes. */
    cli->quiet = !output.format->for_people && !cli_option(cli, "output");
    if (status == CLI_OK)
        status = choose_runs(&job);
    if (status == CLI_OK)
        status = choose_times(&job);
    if (status == CLI_OK)
        status = stat_choose_target(&target, cli, cli->argument_count ? cli->arguments : NULL);
    if (status == CLI_OK)
        status = choose_split(&job);
    if (status == CLI_OK)
        status = choose_regions(&job);
    if (status == CLI_OK)
        status = cli_open_context(cli);
    if (status == CLI_OK)
        status = run_job(&job);
    results_output_close(&output);
    stat_free(&job);
    stat_free_target(&target);
    return status;
}
#else
static int run(struct cli *cli)
{
    (void)cli;
    return cli_fail("counting needs Linux; list, encode, decode, plan and report work on every "
                    "system");
}
#endif

const struct cli_command cli_stat = {
    .name = "stat",
    .summary = "count events and metrics for a command, a process, CPUs or cgroups",
    .arguments = "[--] [COMMAND [ARGUMENT]...]",
    .help = "Runs COMMAND, counts for it and all that it starts, and reports on stderr. With -p,\n"
            "-t, -a, -C or -G it counts for those instead, until COMMAND or the processes end, or\n"
            "until Ctrl-C. The exit status is COMMAND's, or 127 if that cannot start.\n"
            "\n"
            "  pmukit stat -- make\n"
            "  pmukit stat -e '{cycles,instructions}:u' -r 10 -- ./bench\n"
            "  pmukit stat --exact -M TopdownL1,TopdownL2 --json -o counts.json -- ./bench\n"
            "  pmukit stat -a --per-socket -I 15000 --openmetrics -o pmu.prom\n",
    .options = options,
    .flags = CLI_TAKES_PLM | CLI_RUNS_PROGRAM,
    .run = run,
    .instead_of = stat_instead_of,
};
