/* The command line of `pmukit topdown`. */
#include "topdown/topdown.h"

static const struct cli_option options[] = {
    {"level", 'l', "N", "measure down to level N, even if events must take turns"},
    {"drill", 0, NULL, "run again for the children of flagged nodes, down to the leaves"},
    {"exact", 0, NULL, "with -l, run the command once for each pass, and estimate nothing"},
    {"all", 0, NULL, "show every node that was measured"},
    STAT_TARGET_OPTIONS,
    {"timeout", 0, "MS", "end each run or time slice after MS milliseconds"},
    {"const", 0, "NAME=VALUE", "set a constant of the formulas; may be repeated"},
    {"output", 'o', "FILE", "write to FILE, not to stderr; - is stdout"},
    {0},
};

#ifdef __linux__
#include "stat/stall.h"

#include <stdlib.h>

enum { MAX_LEVEL = 9 };

static int read_options(struct topdown *it)
{
    const struct cli *cli = it->cli;
    it->drills = cli_option(cli, "drill");
    it->exact = cli_option(cli, "exact");
    it->shows_all = cli_option(cli, "all");
    if (cli_option_number(cli, "level", 1, MAX_LEVEL, &it->level) ||
        cli_option_number(cli, "timeout", 1, INT32_MAX, &it->timeout_ms))
        return CLI_USAGE;
    if (it->exact && !cli->argument_count)
        return cli_usage_error("--exact needs a command to run again");
    if (it->target->options.cgroup_count > 1)
        return cli_usage_error("topdown takes one cgroup");
    return CLI_OK;
}

static int report(const struct topdown *it, struct stat_watch *watch)
{
    struct buffer text = {0};
    (it->cli->json ? topdown_write_json : topdown_write_words)(&text, it);
    int status = stat_deliver(watch, it->output, text.bytes, text.length);
    free(text.bytes);
    return status;
}

static int measure_and_report(struct topdown *it)
{
    struct stat_watch watch;
    int status = stat_watch_open(&watch, it->target);
    if (status == CLI_OK)
        status = topdown_measure(it, &watch);
    if (it->runs && report(it, &watch) != CLI_OK && status == CLI_OK)
        status = CLI_FAILED;
    if (it->output->gave_up)
        it->signal = watch.interrupted_by;
    stat_watch_close(&watch);
    if (it->signal)
        stat_die_by(it->signal);
    return it->exit_status ? it->exit_status : status;
}

static int run(struct cli *cli)
{
    struct results_output output;
    struct stat_target target = {0};
    struct topdown it = {cli, &target, &output, .events = json_array()};
    int status = results_choose_format(&output, cli);
    /* A warning would spoil a report for programs, so it becomes one of the report's notes. */
    cli->quiet = cli->json && !cli_option(cli, "output");
    if (status == CLI_OK)
        status = stat_choose_target(&target, cli, cli->argument_count ? cli->arguments : NULL);
    if (status == CLI_OK)
        status = read_options(&it);
    if (status == CLI_OK)
        status = cli_open_context(cli);
    if (status == CLI_OK)
        status = results_output_open(&output, cli, stderr);
    if (status == CLI_OK)
        status = measure_and_report(&it);
    results_output_close(&output);
    topdown_free_doubts(&it);
    topdown_free_trees(&it.trees);
    json_decref(it.events);
    stat_free(&it.first);
    stat_free_target(&target);
    return status;
}
#else
static int run(struct cli *cli)
{
    (void)cli;
    return cli_fail(
        "counting needs Linux; `pmukit report -M TopdownL1` reads saved counts anywhere");
}
#endif

const struct cli_command cli_topdown = {
    .name = "topdown",
    .summary = "find what limits a program, and what to try",
    .arguments = "[--] [COMMAND [ARGUMENT]...]",
    .help =
        "Runs COMMAND once, splits the core's time into useful work and the kinds of stall, and\n"
        "names the bottleneck on stderr. With -p, -t, -a, -C or -G it measures those instead.\n"
        "With --drill and no COMMAND, each step takes one second, or --timeout.\n"
        "\n"
        "  pmukit topdown -- ./bench\n"
        "  pmukit topdown --drill -- ./bench\n"
        "  pmukit topdown --drill -p 4242 --json -o tree.json\n",
    .options = options,
    .flags = CLI_TAKES_PLM | CLI_RUNS_PROGRAM,
    .run = run,
};
