/* The command line of `pmukit stat`. */
#include "stat/output.h"

#include <stdlib.h>

static const struct cli_option options[] = {
    {"event", 'e', "EVENTS", "count these: a,b,{c,d} or @FILE; may be repeated"},
    {"detailed", 'd', NULL, "add the loads and misses of the caches and the TLB"},
    {"pid", 'p', "PIDS", "count running processes, and the children that they make"},
    {"tid", 't', "TIDS", "count running threads, likewise"},
    {"all-cpus", 'a', NULL, "count on every CPU"},
    {"cpu", 'C', "CPUS", "count on these CPUs, such as 0-3,8"},
    {"cgroup", 'G', "CGROUP", "count the tasks of a cgroup"},
    {"repeat", 'r', "N", "run the command N times, and give the mean and its spread"},
    {"interval", 'I', "MS", "report every MS milliseconds"},
    {"exact", 0, NULL, "run the command once for each pass, so that nothing is estimated"},
    {"output", 'o', "FILE", "write to FILE, not to stderr; - is stdout"},
    {"append", 0, NULL, "add to FILE rather than replace it"},
    {"csv", 0, NULL, "print CSV with a header"},
    {"field-separator", 'x', "SEP", "print the fields of `perf stat -x SEP`"},
    {"openmetrics", 0, NULL, "print OpenMetrics, for Prometheus"},
    {0},
};

#ifdef __linux__
enum { MAX_REPEATS = 1000000, MAX_INTERVAL_MS = 24 * 60 * 60 * 1000 };

static int choose_format(struct stat_job *job)
{
    static const struct {
        const char *option;
        const struct stat_format *format;
    } formats[] = {{"json", &stat_json},
                   {"csv", &stat_csv},
                   {"field-separator", &stat_perf_fields},
                   {"openmetrics", &stat_openmetrics}};
    job->format = &stat_table;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (!cli_option(job->cli, formats[i].option))
            continue;
        if (job->format != &stat_table)
            return cli_usage_error("give only one of --json, --csv, -x and --openmetrics");
        job->format = formats[i].format;
    }
    const char *separator = cli_option(job->cli, "field-separator");
    if (separator && (!*separator || strpbrk(separator, "\"\n")))
        return cli_usage_error("-x needs a separator, as in -x, or -x';'");
    job->separator = !separator ? "," : strcmp(separator, "\\t") == 0 ? "\t" : separator;
    if (cli_option(job->cli, "append") &&
        (!cli_option(job->cli, "output") || job->format->cumulative))
        return cli_usage_error("--append needs -o FILE, and a format other than OpenMetrics");
    return CLI_OK;
}

static int choose_runs(struct stat_job *job)
{
    const struct cli *cli = job->cli;
    job->exact = cli_option(cli, "exact");
    if (cli_option_number(cli, "repeat", 1, MAX_REPEATS, &job->repeats) != CLI_OK ||
        cli_option_number(cli, "interval", 1, MAX_INTERVAL_MS, &job->interval_ms) != CLI_OK)
        return CLI_USAGE;
    bool reruns = job->exact || job->repeats > 1;
    if (reruns && !job->command)
        return cli_usage_error("-r and --exact need a command to run again");
    if (reruns && job->interval_ms)
        return cli_usage_error("-I follows one run, so it goes with neither -r nor --exact");
    return CLI_OK;
}

static int run(struct cli *cli)
{
    struct stat_job job = {.cli = cli,
                           .command = cli->argument_count ? cli->arguments : NULL,
                           .repeats = 1,
                           .pass_count = 1};
    int status = choose_format(&job);
    /* A warning would spoil a report for programs, so it becomes one of the report's notes. */
    cli->quiet = !job.format->for_people && !cli_option(cli, "output");
    if (status == CLI_OK)
        status = choose_runs(&job);
    if (status == CLI_OK)
        status = stat_choose_target(&job);
    if (status == CLI_OK)
        status = cli_open_context(cli);
    if (status == CLI_OK)
        status = stat_choose_events(&job);
    if (status == CLI_OK)
        status = stat_output_open(&job);
    if (status == CLI_OK)
        status = stat_measure(&job);
    stat_output_close(&job);
    stat_free_events(&job);
    free(job.pids);
    free(job.subject);
    return status;
}
#else
static int run(struct cli *cli)
{
    (void)cli;
    return cli_fail("counting needs Linux; list, encode, decode and plan work on every system");
}
#endif

const struct cli_command cli_stat = {
    .name = "stat",
    .summary = "count events for a command, a process, CPUs or a cgroup",
    .arguments = "[--] [COMMAND [ARGUMENT]...]",
    .help = "Runs COMMAND, counts for it and all that it starts, and reports on stderr. With -p,\n"
            "-t, -a, -C or -G it counts for those instead, until COMMAND or the processes end, or\n"
            "until Ctrl-C. The exit status is COMMAND's, or 127 if that cannot start.\n"
            "\n"
            "  pmukit stat -- make\n"
            "  pmukit stat -e '{cycles,instructions}:u' -r 10 -- ./bench\n"
            "  pmukit stat --exact -e @events.txt --json -o counts.json -- ./bench\n"
            "  pmukit stat -a -I 15000 --openmetrics -o pmu.prom\n",
    .options = options,
    .flags = CLI_TAKES_PLM | CLI_RUNS_PROGRAM,
    .run = run,
    .instead_of = stat_instead_of,
};
