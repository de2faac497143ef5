/* Runs the commands in turn, so that a slow change in the machine meets them all alike. */
#include "compare/compare.h"

#ifdef __linux__
#include "stat/stall.h"
#include "stat/stat.h"

#include <inttypes.h>
#include <stdlib.h>
#include <wordexp.h>

enum { USUAL_RUNS = 10, USUAL_WARM_UPS = 1, MAX_RUNS = 1000000 };

static const char usual_events[] =
    "page-faults,context-switches,{cycles,instructions},cache-misses,branch-misses";

struct command {
    size_t subject;
    wordexp_t words;
    bool is_split;
    char *in_shell[4];
    char **arguments;
};

struct session {
    struct comparison *comparison;
    struct results_output *output;
    struct command *commands;
    size_t command_count;
    uint64_t runs, warm_ups;
    struct stat_target target;
    struct stat_job job;
    struct stat_watch watch;
    bool *named;       /* for each of the job's events: whether it gets a row */
    uint64_t shown_ns; /* when progress was last shown, or 0 */
};

/* wordexp() refuses pipes and redirections, but takes an assignment or a comment for plain words.
 */
static bool needs_shell(const struct command *command)
{
    if (!command->is_split || !command->words.we_wordc || strchr(command->words.we_wordv[0], '='))
        return true;
    for (size_t i = 0; i < command->words.we_wordc; i++)
        if (command->words.we_wordv[i][0] == '#')
            return true;
    return false;
}

/* A shell's own work would be counted too, so one is used only where a command needs it. Then all
 * get one, or they could not be compared. */
static int split_commands(struct session *session, bool use_shell)
{
    for (size_t i = 0; i < session->command_count; i++) {
        struct command *it = &session->commands[i];
        char *text = session->comparison->subjects[it->subject].name;
        if (!text[strspn(text, " \t\n")])
            return cli_usage_error("a command is empty");
        it->is_split = wordexp(text, &it->words, WRDE_NOCMD) == 0;
        it->arguments = it->words.we_wordv;
        memcpy(it->in_shell, (char *[]){"/bin/sh", "-c", text, NULL}, sizeof it->in_shell);
        use_shell |= needs_shell(it);
    }
    for (size_t i = 0; use_shell && i < session->command_count; i++)
        session->commands[i].arguments = session->commands[i].in_shell;
    if (use_shell)
        results_note(&session->comparison->notes, "",
                     "the commands ran in /bin/sh, whose own work is included");
    return CLI_OK;
}

static int choose_rows(struct session *session, const struct cli *cli)
{
    struct stat_job *job = &session->job;
    char *metrics;
    int status = results_read_metrics(cli, &metrics);
    if (status == CLI_OK)
        status = metrics || cli_option(cli, "event") ? stat_choose_events(job, false)
                                                     : stat_add_events(job, usual_events, true);
    size_t named = job->results.event_count;
    if (status == CLI_OK)
        status = stat_prepare(job, metrics, 0);
    session->named = cli_allocate(job->results.event_count + 1, sizeof *session->named);
    for (size_t e = 0; e < named; e++)
        session->named[e] = true;
    free(metrics);
    return status;
}

/* A terminal gets one line that is kept up to date, and a log a line every few seconds. */
static void show_progress(struct session *session, uint64_t round)
{
    bool terminal = cli_is_terminal(stderr), warming = round < session->warm_ups;
    uint64_t now_ns = stat_now_ns(), pause_ns = (terminal ? 100ULL : 5000ULL) * RESULTS_NS_PER_MS;
    if (!results_may_remark(session->output) ||
        (session->shown_ns && now_ns - session->shown_ns < pause_ns))
        return;
    session->shown_ns = now_ns;
    struct stat_stall_guard guard;
    stat_guard_writes(&guard, &session->watch, session->output);
    fprintf(stderr, "%s %" PRIu64 " of %" PRIu64 "%s", warming ? "warm-up" : "run",
            round + 1 - (warming ? 0 : session->warm_ups),
            warming ? session->warm_ups : session->runs, terminal ? "      \r" : "\n");
    stat_end_guard(&guard);
}

static void end_progress(const struct session *session)
{
    if (session->shown_ns && cli_is_terminal(stderr))
        fprintf(stderr, "%40s\r", "");
}

static int run_command(struct session *session, const struct command *command, bool is_kept)
{
    struct comparison *comparison = session->comparison;
    const struct results *results = &session->job.results;
    session->target.command = command->arguments;
    int status = stat_measure(&session->job, &session->watch);
    if (status != CLI_OK || session->watch.interrupted_by)
        return status;
    /* A command that stops early looks fast. */
    if (results->signal ||
        (results->exit_status && !cli_option(session->job.cli, "ignore-failure"))) {
        end_progress(session);
        cli_show_message(CLI_FAILED, "\"%.200s\" ended with status %d; --show-output may say why%s",
                         comparison->subjects[command->subject].name, results->exit_status,
                         results->signal ? "" : ", and --ignore-failure compares it all the same");
        return results->exit_status;
    }
    if (!is_kept)
        return CLI_OK;
    struct compare_row memory = {COMPARE_MEMORY, "bytes", NULL, COMPARE_MEMORY};
    compare_add_times(comparison, command->subject, results);
    compare_add_value(compare_put(comparison, command->subject, &memory),
                      (double)session->watch.usage.ru_maxrss * 1024);
    compare_add_rows(comparison, command->subject, results, session->named);
    return CLI_OK;
}

/* Each round starts with another command, since a run gains or suffers from the one before it. */
static int run_rounds(struct session *session)
{
    int status = CLI_OK;
    for (uint64_t round = 0; round < session->warm_ups + session->runs; round++) {
        show_progress(session, round);
        for (size_t i = 0; i < session->command_count; i++) {
            status = run_command(session, &session->commands[(round + i) % session->command_count],
                                 round >= session->warm_ups);
            if (status != CLI_OK || session->watch.interrupted_by)
                return status;
        }
        /* A limit that cannot be checked is better known now than after the last run. */
        if (round == session->warm_ups && (status = compare_check_limits(session->comparison)))
            break;
    }
    return status;
}

/* After Ctrl-C, the runs that were finished are still worth a report. */
static int run_and_report(struct session *session)
{
    int status = run_rounds(session);
    end_progress(session);
    if (status == CLI_OK && !session->watch.interrupted_by)
        status = compare_check_limits(session->comparison);
    if (status != CLI_OK || !session->comparison->row_count)
        return status;
    session->comparison->least_memory = (double)stat_least_peak_kib(&session->watch) * 1024;
    struct stat_stall_guard guard;
    stat_guard_writes(&guard, &session->watch, session->output);
    status = compare_report(session->comparison, session->job.cli, session->output);
    stat_end_guard(&guard);
    return status;
}

static int prepare(struct session *session, struct cli *cli)
{
    if (cli_option_number(cli, "repeat", 1, MAX_RUNS, &session->runs) != CLI_OK ||
        cli_option_number(cli, "warmup", 0, MAX_RUNS, &session->warm_ups) != CLI_OK)
        return CLI_USAGE;
    int status = split_commands(session, cli_option(cli, "shell"));
    if (status == CLI_OK)
        status = stat_choose_target(&session->target, cli, session->commands->arguments);
    if (status == CLI_OK)
        status = cli_open_context(cli);
    return status == CLI_OK ? choose_rows(session, cli) : status;
}

int compare_measure(struct comparison *comparison, struct cli *cli, struct results_output *output,
                    int *signal)
{
    struct session session = {
        .comparison = comparison,
        .output = output,
        .commands = cli_allocate(comparison->subject_count, sizeof *session.commands),
        .runs = USUAL_RUNS,
        .warm_ups = USUAL_WARM_UPS,
        .job = {.cli = cli,
                .target = &session.target,
                .exact = cli_option(cli, "exact"),
                .before = cli_option(cli, "pre")},
    };
    for (size_t s = 0; s < comparison->subject_count; s++)
        if (comparison->subjects[s].is_command)
            session.commands[session.command_count++].subject = s;
    int status = prepare(&session, cli);
    if (status == CLI_OK) {
        status = stat_watch_open(&session.watch, &session.target);
        session.watch.silences_child = !cli_option(cli, "show-output");
        if (status == CLI_OK)
            status = run_and_report(&session);
        *signal = session.watch.interrupted_by;
        stat_watch_close(&session.watch);
    }
    for (size_t i = 0; i < session.command_count; i++)
        if (session.commands[i].is_split)
            wordfree(&session.commands[i].words);
    free(session.commands);
    free(session.named);
    stat_free(&session.job);
    stat_free_target(&session.target);
    return status;
}
#else
int compare_measure(struct comparison *comparison, struct cli *cli, struct results_output *output,
                    int *signal)
{
    (void)comparison, (void)cli, (void)output, (void)signal;
    return cli_fail("counting needs Linux; saved results can be compared on every system");
}
#endif
