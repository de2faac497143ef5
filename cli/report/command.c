/* pmukit report: metrics from saved counts. */
#include "report/evaluator.h"
#include "report/merge.h"
#include "report/read.h"
#include "results/notes.h"
#include "results/output.h"
#include "results/ratios.h"

struct reporter {
    struct results_output output;
    struct report_evaluator evaluator;
    bool merges;
    struct results merged;
    bool is_piped; /* the counts may still be coming, so each report goes out at once */
};

static int write_table(struct reporter *reporter, struct results *results, bool with_notes)
{
    results_set_ratios(&reporter->evaluator.ratios, results);
    if (with_notes) {
        report_note_assumptions(&reporter->evaluator, results);
        results_note_metrics(results, reporter->output.format);
    }
    return results_write(&reporter->output, results);
}

static int report_one(void *state, struct results *results, struct report_news news)
{
    struct reporter *reporter = state;
    struct results_output *output = &reporter->output;
    if (output->format->cumulative && !news.is_last)
        return cli_fail("OpenMetrics holds one run, and this file has intervals or several runs; "
                        "--merge gives their mean");
    if (report_prepare(&reporter->evaluator, results, news.is_changed) != CLI_OK)
        return CLI_FAILED;
    results_evaluate(&reporter->evaluator.metrics, results);
    output->style.one_line |= !news.is_last;
    results->is_interval &= !output->format->cumulative;
    int status = write_table(reporter, results, !output->style.reports || !results->is_interval);
    if (reporter->is_piped)
        fflush(stdout);
    return status;
}

static int check_mergeable(const struct results *merged, const struct results *results)
{
    if (!merged->part_count || (!results->has_regions && !results->event_count))
        return CLI_OK;
    if (merged->has_regions != results->has_regions || merged->split != results->split)
        return cli_fail("counts that are split in different ways cannot be merged: by %s and by %s",
                        merged->has_regions ? "region" : results_split_names[merged->split],
                        results->has_regions ? "region" : results_split_names[results->split]);
    if (merged->event_count > REPORT_MAX_EVENTS ||
        merged->event_count > REPORT_MAX_CELLS / merged->part_count)
        return cli_fail("at most %d events, and %d counts in all their parts, can be merged",
                        REPORT_MAX_EVENTS, REPORT_MAX_CELLS);
    return CLI_OK;
}

/* The threads of different processes have nothing in common, so each process gives its sum. */
static int merge_one(void *state, struct results *results, struct report_news news)
{
    struct reporter *reporter = state;
    struct results sum = {0};
    if (results->has_regions) {
        report_sum_threads(&sum, results);
        results = &sum;
    }
    int status = check_mergeable(&reporter->merged, results);
    if (status == CLI_OK)
        status = report_prepare(&reporter->evaluator, results, news.is_changed || results == &sum);
    if (status == CLI_OK) {
        results_evaluate(&reporter->evaluator.metrics, results);
        report_merge(&reporter->merged, results);
        reporter->merged.has_regions |= results->has_regions;
    }
    results_free(&sum);
    return status;
}

static int report_merged(struct reporter *reporter)
{
    if (report_prepare(&reporter->evaluator, &reporter->merged, true) != CLI_OK)
        return CLI_FAILED;
    report_finish_merge(&reporter->merged, &reporter->evaluator.metrics);
    report_hide_unallowed(&reporter->evaluator, &reporter->merged);
    return write_table(reporter, &reporter->merged, true);
}

static int read_files(struct reporter *reporter, const struct cli *cli)
{
    const char *mark = cli_option(cli, "decimal");
    struct report_source source = {.decimal_mark = *(mark ? mark : ""),
                                   .take = reporter->merges ? merge_one : report_one,
                                   .state = reporter};
    int status = CLI_OK;
    for (size_t i = 0; i < cli->argument_count && status == CLI_OK; i++) {
        source.path = cli->arguments[i];
        reporter->is_piped = strcmp(source.path, "-") == 0;
        status = report_read(&source);
    }
    return status == CLI_OK && reporter->merges ? report_merged(reporter) : status;
}

static int check_usage(const struct cli *cli)
{
    const char *mark = cli_option(cli, "decimal");
    if (!cli->argument_count)
        return cli_usage_error("report needs a file of counts, or - for standard input");
    if (mark && strcmp(mark, ".") != 0 && strcmp(mark, ",") != 0)
        return cli_usage_error("--decimal takes . or , and not \"%.80s\"", mark);
    return CLI_OK;
}

static int run(struct cli *cli)
{
    struct reporter reporter = {.merges = cli->argument_count > 1 || cli_option(cli, "merge")};
    cli->quiet = true; /* the context's warnings become notes */
    int status = results_choose_format(&reporter.output, cli);
    if (status == CLI_OK)
        status = check_usage(cli);
    if (status == CLI_OK)
        status = report_evaluator_open(&reporter.evaluator, cli);
    reporter.evaluator.keeps_all = reporter.merges;
    if (status == CLI_OK)
        status = results_output_open(&reporter.output, cli, stdout);
    if (status == CLI_OK)
        status = read_files(&reporter, cli);
    results_free(&reporter.merged);
    report_evaluator_close(&reporter.evaluator);
    results_output_close(&reporter.output);
    return status;
}

static const struct cli_option options[] = {
    RESULTS_METRIC_OPTIONS,
    {"this-host", 0, NULL, "the counts are from this machine: take its CPU and constants"},
    {"merge", 0, NULL, "give the mean, least and most of all the runs or intervals of a file"},
    {"decimal", 0, "MARK", "the decimal mark, . or , for a file that does not show it"},
    {"output", 'o', "FILE", "write to FILE, not to stdout"},
    RESULTS_FORMAT_OPTIONS,
    {0},
};

const struct cli_command cli_report_command = {
    .name = "report",
    .summary = "work out metrics from saved counts",
    .arguments = "FILE...",
    .help =
        "Reads what `pmukit stat` saved with --json or --csv, the files of regions, or what\n"
        "`perf stat` printed as text, with -x or with -j. With no -M it gives every metric that\n"
        "the counts allow. Several files are merged. - is standard input.\n"
        "\n"
        "  pmukit report counts.json\n"
        "  pmukit report --cpuid GenuineIntel-6-8F --const smt_on=1 -M TopdownL1 perf.txt\n"
        "  pmukit report pmukit-regions.*.json\n",
    .options = options,
    .run = run,
};
