/* pmukit info: all that is known of an event or a PMU. */
#include "info/info.h"

#include "base/guess.h"
#include "info/metric.h"

#include <inttypes.h>

struct report {
    const struct cli *cli;
    struct cli_json_array array;
    size_t count;
};

static void separate(struct report *report)
{
    if (report->count++)
        putchar('\n');
}

static void show_event(struct report *report, const char *string, int pmu, int number)
{
    const pmk_context *context = report->cli->context;
    pmk_encode_options options = cli_encode_options(report->cli);
    pmk_encoding encoding;
    struct info_event event = {
        context, string, pmu, number, cli_pmu_info(context, pmu), .info.size = sizeof event.info,
    };
    if (pmk_event_get(context, pmu, number, PMK_DIALECT_NATIVE, &event.info) != PMK_OK)
        return;
    if (pmk_encode(context, string, &options, &encoding, NULL) == PMK_OK)
        event.encoding = &encoding;
    if (report->cli->json) {
        cli_json_array_add(&report->array, info_json_event(&event));
    } else {
        separate(report);
        info_print_event(&event);
    }
}

/* The other core types of a hybrid CPU have their own unit masks. */
static void show_on_other_cores(struct report *report, const char *string, int first)
{
    const pmk_context *context = report->cli->context;
    if (strstr(string, "::") || cli_pmu_info(context, first).kind != PMK_KIND_CORE)
        return;
    for (int n = 0, pmu, event; (pmu = pmk_pmu_present(context, n)) >= 0; n++) {
        pmk_pmu_info info = cli_pmu_info(context, pmu);
        char prefixed[PMK_MAX_STRING + PMK_MAX_NAME];
        if (info.kind != PMK_KIND_CORE)
            break;
        snprintf(prefixed, sizeof prefixed, "%s::%s", info.name, string);
        if (pmu != first && !(info.flags & PMK_PMU_ARCHITECTURAL) &&
            pmk_event_find(context, prefixed, &pmu, &event, NULL) == PMK_OK)
            show_event(report, prefixed, pmu, event);
    }
}

static void print_pmu(const pmk_pmu_info *pmu)
{
    char line[256];
    cli_put(stdout, CLI_BOLD, pmu->name);
    fputs("\n  ", stdout);
    cli_put_wrapped(pmu->title, 2, 2);
    snprintf(line, sizeof line, "%s, %s", pmu->arch, cli_kind_name(pmu->kind));
    cli_print_row("kind", CLI_PLAIN, line);
    cli_print_row("on this machine", CLI_PLAIN, pmu->flags & PMK_PMU_PRESENT ? "yes" : "no");
    if (strcmp(pmu->model, pmu->name) != 0)
        cli_print_row("one box of", CLI_PLAIN, pmu->model);
    if (pmu->flags & PMK_PMU_FROM_PACK)
        cli_print_row("described by", CLI_PLAIN, "an imported pack");
    snprintf(line, sizeof line, "%d", pmu->event_count);
    cli_print_row("events", CLI_PLAIN, line);
    snprintf(line, sizeof line, "%d general, %d fixed", pmu->counters, pmu->fixed_counters);
    if (pmu->counters > 0 || pmu->fixed_counters > 0)
        cli_print_row("counters", CLI_PLAIN, line);
    if (pmu->kernel_pmu)
        cli_print_row("kernel PMU", CLI_PLAIN, pmu->kernel_pmu);
    snprintf(line, sizeof line, "%" PRId64, pmu->perf_type);
    if (pmu->perf_type != PMK_TYPE_UNKNOWN)
        cli_print_row("perf type", CLI_PLAIN, line);
    if (pmu->cpus)
        cli_print_row("CPUs", CLI_PLAIN, pmu->cpus);
}

static void show_pmu(struct report *report, int number)
{
    pmk_pmu_info pmu = cli_pmu_info(report->cli->context, number);
    if (report->cli->json) {
        cli_json_array_add(&report->array, cli_json_pmu(&pmu));
    } else {
        separate(report);
        print_pmu(&pmu);
    }
}

/* Gives whether the name is a metric's or a group's. */
static bool show_metrics(const pmk_context *context, const char *name, struct report *report)
{
    pmk_metrics *metrics = info_find_metrics(context, name);
    pmk_metrics_info set = {.size = sizeof set};
    bool found = pmk_metrics_get(metrics, &set) == PMK_OK;
    for (int i = 0; report && i < set.metric_count; i++) {
        if (report->cli->json) {
            cli_json_array_add(&report->array, info_json_metric(metrics, i));
        } else {
            separate(report);
            info_print_metric(metrics, i);
        }
    }
    pmk_metrics_free(metrics);
    return found;
}

/* The error is that of looking for an event, but the name may be a metric's with a typo. */
static int report_unknown(const pmk_context *context, const struct cli_event *name,
                          pmk_error *error)
{
    struct pmk_guess guess = {.typed = name->text, .length = strlen(name->text)};
    pmk_metric_info metric = {.size = sizeof metric};
    for (uint64_t cursor = 0; !pmk_metric_next(context, &cursor, &metric);)
        pmk_guess_try(&guess, metric.name);
    pmk_error as_event = *error;
    if (guess.best && error->code == PMK_ERR_UNKNOWN_EVENT)
        pmk_hint(error, "did you mean the metric %s? For an event: %s", guess.best, as_event.hint);
    return cli_report_event(error, name);
}

/* A name is an event's, else a PMU's, else a metric's. With a null `report`, only checks that it is
 * one of them. */
static int show(const pmk_context *context, const struct cli_event *name, struct report *report)
{
    pmk_error error;
    int pmu, event;
    if (pmk_event_find(context, name->text, &pmu, &event, &error) == PMK_OK) {
        if (event < 0)
            return cli_fail("\"%.80s\" gives bits, not a name: `pmukit decode` finds the name",
                            name->text);
        if (report) {
            show_event(report, name->text, pmu, event);
            show_on_other_cores(report, name->text, pmu);
        }
        return CLI_OK;
    }
    if (pmk_pmu_find(context, name->text, &pmu, NULL) != PMK_OK)
        return show_metrics(context, name->text, report) ? CLI_OK
                                                         : report_unknown(context, name, &error);
    if (report)
        show_pmu(report, pmu);
    return CLI_OK;
}

static int show_all(const struct cli *cli, const struct cli_events *names)
{
    struct report report = {.cli = cli};
    for (size_t i = 0; i < names->count; i++)
        if (show(cli->context, &names->items[i], NULL) != CLI_OK)
            return CLI_FAILED;
    for (size_t i = 0; i < names->count && !ferror(stdout); i++)
        show(cli->context, &names->items[i], &report);
    if (!names->count)
        show_pmu(&report, cli_chosen_pmu(cli));
    if (cli->json)
        cli_json_array_end(&report.array);
    return CLI_OK;
}

static int run(struct cli *cli)
{
    struct cli_events names = {0};
    bool about_the_model = !cli->argument_count && cli_option(cli, "pmu");
    int status = about_the_model ? CLI_OK : cli_events_from_arguments(&names, cli);
    if (status == CLI_OK)
        status = cli_open_context(cli);
    if (status == CLI_OK)
        status = show_all(cli, &names);
    cli_events_free(&names);
    return status;
}

const struct cli_command cli_info = {
    .name = "info",
    .summary = "describe an event, a metric or a PMU",
    .arguments = "EVENT|METRIC|PMU...",
    .help = "An event needs no unit mask here; with one, that one is shown. An argument may also\n"
            "be a list with commas, @FILE, or - for standard input.\n"
            "\n"
            "  pmukit info task-clock\n"
            "  pmukit info --pmu slm OFFCORE_RESPONSE_0\n"
            "  pmukit info --pmu skl Frontend_Bound\n"
            "  pmukit info skx_unc_cha\n",
    .flags = CLI_TAKES_PLM,
    .run = run,
};
