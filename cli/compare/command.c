/* The command line of `pmukit compare`. */
#include "compare/compare.h"

#ifdef __linux__
#include "stat/process.h"
#endif

#include <stdlib.h>

static const struct cli_option options[] = {
    {"event", 'e', "EVENTS", "compare these: a,b,{c,d} or @FILE; may be repeated"},
    RESULTS_METRIC_OPTIONS,
    {"repeat", 'r', "N", "run each command N times; the default is 10"},
    {"warmup", 'w', "N", "first run each N times without measuring; the default is 1"},
    {"exact", 0, NULL, "run a command once for each pass, so that nothing is estimated"},
    {"all-cpus", 'a', NULL, "count on every CPU while a command runs"},
    {"pre", 0, "SCRIPT", "run this shell command before each run"},
    {"shell", 0, NULL, "run the commands in /bin/sh, even if none seems to need it"},
    {"show-output", 0, NULL, "let the commands write to stdout and stderr"},
    {"ignore-failure", 0, NULL, "go on if a command's exit status is not 0"},
    {"fail-above", 0, "NAME=N%", "exit with 1 if NAME rises by more; may be repeated"},
    {"fail-below", 0, "NAME=N%", "exit with 1 if NAME falls by more; may be repeated"},
    {"decimal", 0, "MARK", "the decimal mark, . or , for a file that does not show it"},
    {"markdown", 0, NULL, "print a Markdown table, for a pull request"},
    {"output", 'o', "FILE", "write to FILE; - is stdout"},
    {0},
};

static int add_subjects(struct comparison *comparison, struct cli *cli, bool *has_commands)
{
    if (!cli->argument_count)
        return cli_usage_error("compare needs commands, each in quotes, or files of saved results");
    const char *mark = cli_option(cli, "decimal");
    if (mark && strcmp(mark, ".") != 0 && strcmp(mark, ",") != 0)
        return cli_usage_error("--decimal takes . or , and not \"%.80s\"", mark);
    int status = CLI_OK;
    for (size_t i = 0; i < cli->argument_count && status == CLI_OK; i++) {
        bool is_saved = compare_is_saved(cli->arguments[i]);
        *has_commands |= !is_saved;
        if (is_saved)
            status = compare_add_saved(comparison, cli, cli->arguments[i]);
        else
            compare_add_subject(comparison, cli->arguments[i], true);
        if (comparison->subject_count > COMPARE_MAX_SUBJECTS)
            return cli_usage_error("at most %d commands can be compared", COMPARE_MAX_SUBJECTS);
    }
    return status;
}

static int compare(struct comparison *comparison, struct cli *cli, struct results_output *output,
                   int *signal)
{
    bool has_commands = false;
    int status = compare_read_limits(comparison, cli);
    if (status == CLI_OK)
        status = add_subjects(comparison, cli, &has_commands);
    if (status == CLI_OK)
        status = results_output_open(output, cli, has_commands ? stderr : stdout);
    if (status != CLI_OK)
        return status;
    if (has_commands)
        return compare_measure(comparison, cli, output, signal);
    status = compare_check_limits(comparison);
    return status == CLI_OK && comparison->row_count ? compare_report(comparison, cli, output)
                                                     : status;
}

static int run(struct cli *cli)
{
    struct comparison comparison = {0};
    struct results_output output;
    int signal = 0, status = results_choose_format(&output, cli);
    if (cli_option(cli, "markdown")) {
        /* Like JSON, it must not be mixed with progress. */
        output.format = &results_json;
        status = cli->json ? cli_usage_error("give only one of --json and --markdown") : status;
    }
    cli->quiet = !output.format->for_people && !cli_option(cli, "output");
    if (status == CLI_OK)
        status = compare(&comparison, cli, &output, &signal);
    results_output_close(&output);
    compare_free(&comparison);
#ifdef __linux__
    if (signal)
        stat_die_by(signal);
#endif
    return status;
}

const struct cli_command cli_compare = {
    .name = "compare",
    .summary = "compare commands or saved results, and mark what differs significantly",
    .arguments = "COMMAND|FILE...",
    .help = "Runs each COMMAND in turn, several times, and shows the mean and spread of its time,\n"
            "peak memory, events and metrics, and how each differs from that of the first. A file\n"
            "that is not executable, or @FILE, is read as saved results of pmukit or perf stat.\n"
            "The report goes to stderr if a command is run, and else to stdout.\n"
            "\n"
            "  pmukit compare './old input' './new input'\n"
            "  pmukit compare -M ipc -r 30 'gzip -1 -c log' 'gzip -9 -c log'\n"
            "  pmukit compare -e instructions --fail-above instructions=1% main.json ./bench\n",
    .options = options,
    .flags = CLI_TAKES_PLM,
    .run = run,
};
