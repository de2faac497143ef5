/* The command line of `pmukit profile`, and its run. */
#include "stat/target.h"

static const struct cli_option options[] = {
    {"event", 'e', "EVENT", "sample this. Default: cycles, or else cpu-clock"},
    {"count", 'c', "N", "take a sample every N events"},
    {"freq", 'F', "HZ", "take HZ samples a second"},
    {"lines", 0, NULL, "give the source lines too"},
    {"folded", 0, NULL, "print folded stacks, for flame graph tools"},
    {"top", 0, "N", "show N rows of a table; 0 shows all. Default: 20"},
    {"pid", 'p', "PIDS", "sample running processes, and the children that they make"},
    {"tid", 't', "TIDS", "sample running threads, likewise"},
    {"all-cpus", 'a', NULL, "sample on every CPU"},
    {"cpu", 'C', "CPUS", "sample on these CPUs, such as 0-3,8"},
    {"output", 'o', "FILE", "write to FILE, not to stderr; - is stdout"},
    {0},
};

#ifdef __linux__
#include "profile/profile.h"
#include "results/output.h"
#include "stat/stall.h"

#include <stdlib.h>

enum { DEFAULT_TOP = 20, COLLECT_EVERY_NS = 10 * 1000 * 1000 };

static int read_options(struct profile *profile, struct cli *cli)
{
    profile->event = cli_option(cli, "event");
    profile->lines = cli_option(cli, "lines");
    profile->folded = cli_option(cli, "folded");
    profile->top = DEFAULT_TOP;
    pmk_sample_options *sampling = &profile->options;
    sampling->size = sizeof *sampling;
    sampling->flags = PMK_SAMPLE_MONOTONIC | (profile->folded ? PMK_SAMPLE_CALL_CHAIN : 0);
    if (cli_option_number(cli, "count", 1, INT64_MAX, &sampling->period) ||
        cli_option_number(cli, "freq", 1, INT32_MAX, &sampling->frequency) ||
        cli_option_number(cli, "top", 0, INT32_MAX, &profile->top))
        return CLI_USAGE;
    if (sampling->period && sampling->frequency)
        return cli_usage_error("give -c or -F, not both");
    if (cli_option_at(cli, "event", 1))
        return cli_usage_error("profile samples one event in a run");
    if (profile->folded && (profile->lines || cli->json))
        return cli_usage_error("--folded goes with neither --lines nor --json");
    if (profile->lines && profile_lack_of_elfutils())
        return cli_fail("cannot give source lines: %s", profile_lack_of_elfutils());
    return stat_choose_target(&profile->target, cli, cli->argument_count ? cli->arguments : NULL);
}

/* After a failure the command still runs to its end, so that it is not left behind. */
static int sample(struct profile *profile, struct stat_watch *watch)
{
    int status = profile_open(profile);
    if (status == CLI_OK)
        status = profile_start(profile);
    if (status == CLI_OK && profile->target.command)
        status = stat_spawn(watch, profile->target.command);
    if (status != CLI_OK)
        return status;
    for (uint64_t next_ns = 1; !stat_wait(watch, status == CLI_OK ? next_ns : 0);) {
        uint64_t now_ns = stat_now_ns();
        next_ns = now_ns + COLLECT_EVERY_NS;
        status = profile_collect(profile, now_ns);
    }
    if (status == CLI_OK)
        status = profile_stop(profile);
    int last = profile_collect(profile, UINT64_MAX);
    return status == CLI_OK ? last : status;
}

static int report(const struct profile *profile, struct stat_watch *watch,
                  struct results_output *output)
{
    struct buffer text = {0};
    profile_write_report(profile, &text);
    int status = stat_deliver(watch, output, buffer_text(&text), text.length);
    free(text.bytes);
    return status;
}

/* Sets `signal` to the one that this process should end by, or to 0. */
static int sample_and_report(struct profile *profile, struct results_output *output, int *signal)
{
    struct stat_watch watch;
    int status = stat_watch_open(&watch, &profile->target);
    if (status == CLI_OK)
        status = sample(profile, &watch);
    profile_close(profile);
    if (status == CLI_OK)
        status = report(profile, &watch, output);
    if (status == CLI_OK && profile->target.command)
        status = stat_exit_status(&watch, signal);
    if (output->gave_up)
        *signal = watch.interrupted_by;
    stat_watch_close(&watch);
    return status;
}

static int run(struct cli *cli)
{
    struct results_output output;
    struct profile profile = {.cli = cli};
    int signal = 0, status = results_choose_format(&output, cli);
    profile_start_tally(&profile.tally);
    cli->quiet = true; /* its warnings are among the report's notes */
    if (status == CLI_OK)
        status = read_options(&profile, cli);
    if (status == CLI_OK)
        status = cli_open_context(cli);
    if (status == CLI_OK)
        status = stat_check_command(&profile.target);
    if (status == CLI_OK)
        status = results_output_open(&output, cli, stderr);
    if (status == CLI_OK)
        status = sample_and_report(&profile, &output, &signal);
    results_output_close(&output);
    profile_free_tally(&profile.tally);
    free(profile.samplers);
    free(profile.waiting);
    stat_free_target(&profile.target);
    if (signal)
        stat_die_by(signal);
    return status;
}
#else
static int run(struct cli *cli)
{
    (void)cli;
    return cli_fail("sampling needs Linux");
}
#endif

const struct cli_command cli_profile = {
    .name = "profile",
    .summary = "show in which functions and lines an event happens",
    .arguments = "[--] [COMMAND [ARGUMENT]...]",
    .help =
        "Runs COMMAND, samples an event in it and in all that it starts, and reports on stderr.\n"
        "With -p, -t, -a or -C it samples those instead, until COMMAND or the processes end, or\n"
        "until Ctrl-C. The exit status is COMMAND's, or 127 if that cannot start. Without -c or\n"
        "-F it takes 1000 samples a second, or every page fault, tracepoint or the like.\n"
        "\n"
        "  pmukit profile -- ./bench\n"
        "  pmukit profile -e branch-misses --lines -- ./bench\n"
        "  pmukit profile --folded -o stacks.txt -p 1234 -- sleep 10\n",
    .options = options,
    .flags = CLI_TAKES_PLM | CLI_RUNS_PROGRAM,
    .run = run,
};
