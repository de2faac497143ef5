#include "report/evaluator.h"

#include "results/ratios.h"

#include <math.h>
#include <stdlib.h>

int report_evaluator_open(struct report_evaluator *evaluator, struct cli *cli)
{
    *evaluator = (struct report_evaluator){.cli = cli};
    int status = results_read_constants(cli, &evaluator->given);
    return status == CLI_OK ? results_read_metrics(cli, &evaluator->list) : status;
}

static void drop_formulas(struct report_evaluator *evaluator)
{
    results_metrics_free(&evaluator->metrics);
    results_formulas_free(&evaluator->ratios);
    evaluator->signature.length = 0;
}

void report_evaluator_close(struct report_evaluator *evaluator)
{
    drop_formulas(evaluator);
    results_free_constants(&evaluator->given);
    results_free_constants(&evaluator->of_host);
    results_free_constants(&evaluator->lacking);
    free(evaluator->list);
    free(evaluator->saved_list);
    free(evaluator->cpuid);
    free(evaluator->signature.bytes);
}

static bool takes_host(const struct cli *cli)
{
    return cli_option(cli, "host") || cli_option(cli, "this-host");
}

static bool user_names_cpu(const struct cli *cli)
{
    return takes_host(cli) || cli_option(cli, "cpuid") || cli_option(cli, "pmu");
}

static int open_context(struct report_evaluator *evaluator, const struct results *results)
{
    struct cli *cli = evaluator->cli;
    const char *cpuid = user_names_cpu(cli) ? NULL : results->cpuid;
    if (cli->context && strcmp(cpuid ? cpuid : "", evaluator->cpuid ? evaluator->cpuid : "") == 0)
        return CLI_OK;
    if (cli->context && evaluator->keeps_all)
        return cli_fail("counts of different CPUs cannot be merged: %.100s and %.100s; --cpuid "
                        "takes them all for one",
                        evaluator->cpuid ? evaluator->cpuid : "none named",
                        cpuid ? cpuid : "none named");
    drop_formulas(evaluator);
    pmk_context_free(cli->context);
    cli->context = NULL;
    results_set_text(&evaluator->cpuid, cpuid);
    pmk_error error;
    pmk_context_options options = {.size = sizeof options, .cpuid = cpuid};
    if (cpuid && pmk_context_new(&options, &cli->context, &error) != PMK_OK)
        return cli_report(&error, NULL);
    if (!cpuid && cli_open_context(cli) != CLI_OK)
        return CLI_FAILED;
    if (takes_host(cli))
        results_take_host_constants(cli->context, &evaluator->of_host);
    return CLI_OK;
}

static bool is_known(const struct results_constants *constants, const char *name)
{
    for (size_t i = 0; i < constants->count; i++)
        if (pmk_same_name(constants->items[i].name, name))
            return !isnan(constants->items[i].value);
    return false;
}

/* A machine's number of CPUs or packages is not that of one of its parts. */
static void add_constants(const struct report_evaluator *evaluator, struct results *results)
{
    for (size_t i = 0; i < evaluator->of_host.count; i++) {
        const pmk_constant *constant = &evaluator->of_host.items[i];
        bool is_size = strcmp(constant->name, "cpus") == 0 ||
                       strcmp(constant->name, "cores") == 0 ||
                       strcmp(constant->name, "packages") == 0;
        if (!is_known(&results->constants, constant->name) &&
            (!is_size || results->split == RESULTS_TOTAL))
            results_set_constant(&results->constants, constant->name, constant->value);
    }
    for (size_t i = 0; i < evaluator->given.count; i++)
        results_set_constant(&results->constants, evaluator->given.items[i].name,
                             evaluator->given.items[i].value);
}

static void sign_text(struct buffer *signature, const char *text)
{
    buffer_add_bytes(signature, text ? text : "", text ? strlen(text) + 1 : 1);
}

/* Gives whether the table differs from the last in what the metrics depend on. */
static bool update_signature(struct report_evaluator *evaluator, const struct results *results)
{
    struct buffer now = {0}, *last = &evaluator->signature;
    buffer_addf(&now, "%d %d %d %d ", (int)results->scope, results->elapsed.n > 0,
                results->user.n > 0, results->has_regions);
    sign_text(&now, results->metric_list);
    for (size_t i = 0; i < results->constants.count; i++) {
        sign_text(&now, results->constants.items[i].name);
        sign_text(&now, numeral_real(results->constants.items[i].value, 17).text);
    }
    for (size_t e = 0; e < results->event_count; e++) {
        sign_text(&now, results->events[e].name);
        sign_text(&now, results->events[e].string);
        sign_text(&now, results->events[e].unit);
        sign_text(&now, numeral_real(results->events[e].pass, 17).text);
    }
    bool differs = now.length != last->length || memcmp(now.bytes, last->bytes, now.length) != 0;
    free(last->bytes);
    *last = now;
    return differs;
}

static pmk_metrics_options options_for(const struct results *results)
{
    return (pmk_metrics_options){.size = sizeof(pmk_metrics_options),
                                 .constants = results->constants.items,
                                 .constant_count = results->constants.count,
                                 .scope = results->scope,
                                 .flags = PMK_METRICS_NO_PLAN | PMK_METRICS_NO_HOST_CONSTANTS};
}

static int compile(struct report_evaluator *evaluator, const struct results *results,
                   const char *list)
{
    pmk_metrics_options options = options_for(results);
    results_metrics_free(&evaluator->metrics);
    if (!*list && !evaluator->list)
        return CLI_OK;
    int status = results_metrics_new(&evaluator->metrics, evaluator->cli->context, list, &options);
    return status == CLI_OK ? results_metrics_match(&evaluator->metrics, results) : status;
}

/* The saved list may hold the user's own formulas. It may also name a metric of a pack that this
 * machine lacks, which must not keep the file from being read. */
static void take_saved_list(struct report_evaluator *evaluator, const struct results *results)
{
    pmk_metrics_options options = options_for(results);
    pmk_metrics *set = NULL;
    bool compiles =
        results->metric_list && pmk_metrics_new(evaluator->cli->context, results->metric_list,
                                                &options, &set, NULL) == PMK_OK;
    pmk_metrics_free(set);
    results_set_text(&evaluator->saved_list, compiles ? results->metric_list : NULL);
}

/* Made-up counts, which show what the formulas can give. Each row of the table has its own. */
static void evaluate_trial(struct results_metrics *metrics, const struct results *results,
                           const struct results_binding *binding)
{
    struct results_formulas *formulas = &metrics->formulas;
    for (int e = 0; e < formulas->info.event_count; e++)
        formulas->amounts[e] =
            results_has_input(formulas, binding, results, e) ? 1000.0 + binding->events[e] : NAN;
    pmk_metrics_evaluate(formulas->set, formulas->amounts, NULL, formulas->values, metrics->count);
}

/* Whether a metric, after the trial, says more than the table's rows do. It does not if it needs
 * only times and constants, if it repeats a row, or if it compares a row with itself. */
static bool adds_to_rows(const struct results_formulas *formulas,
                         const struct results_binding *binding, size_t metric)
{
    int first = pmk_metrics_input(formulas->set, (int)metric, 0), n = 0;
    bool uses_row = false, has_one_source = true;
    for (int input; (input = pmk_metrics_input(formulas->set, (int)metric, n)) >= 0; n++) {
        uses_row |= binding->events[input] >= 0 && formulas->times[input] < 0;
        has_one_source &= binding->events[input] == binding->events[first];
    }
    return uses_row && (!has_one_source ||
                        (n == 1 && formulas->values[metric].value != formulas->amounts[first]));
}

/* Whether a metric is worth a row, and would have a value if every event of the table had a count.
 * The trial's counts may divide by zero where the real ones do not. */
static bool is_allowed(struct report_evaluator *evaluator, const struct results *results,
                       size_t metric)
{
    struct results_metrics *metrics = &evaluator->metrics;
    const struct results_formulas *formulas = &metrics->formulas;
    const struct results_binding *binding = &formulas->bindings[metrics->items[metric].binding];
    evaluate_trial(metrics, results, binding);
    if (!adds_to_rows(formulas, binding, metric))
        return false;
    const pmk_metric_value *value = &formulas->values[metric];
    if (value->state == PMK_METRIC_NO_CONSTANT)
        results_set_constant(&evaluator->lacking, formulas->info.constants[value->cause].name, NAN);
    return value->state == PMK_METRIC_OK || (value->state == PMK_METRIC_ZERO_DIVISOR &&
                                             results_has_inputs(metrics, results, metric));
}

/* Compiles all the metrics, and then only those that are allowed: a file may have many
 * intervals. */
static int compile_allowed(struct report_evaluator *evaluator, const struct results *results)
{
    struct buffer list = {0};
    if (!evaluator->keeps_all || !evaluator->metrics.formulas.set)
        take_saved_list(evaluator, results);
    buffer_add(&list, evaluator->saved_list ? evaluator->saved_list : "");
    size_t saved = list.length;
    buffer_add(&list, saved ? "\n*" : "*");
    int status = compile(evaluator, results, buffer_text(&list));
    list.length = saved;
    for (size_t m = 0; status == CLI_OK && !evaluator->keeps_all && m < evaluator->metrics.count;
         m++) {
        const struct results_metric *metric = &evaluator->metrics.items[m];
        if (metric->info.flags & PMK_METRIC_USER || !is_allowed(evaluator, results, m))
            continue;
        buffer_add(&list, list.length ? "\n" : "");
        buffer_add(&list, metric->name);
    }
    if (status == CLI_OK && !evaluator->keeps_all)
        status = compile(evaluator, results, buffer_text(&list));
    free(list.bytes);
    return status;
}

int report_prepare(struct report_evaluator *evaluator, struct results *results, bool is_changed)
{
    const char *cpuid = cli_option(evaluator->cli, "cpuid");
    if (open_context(evaluator, results) != CLI_OK)
        return CLI_FAILED;
    if (cpuid)
        results_set_text(&results->cpuid, cpuid);
    if (evaluator->list)
        results_set_text(&results->metric_list, evaluator->list);
    add_constants(evaluator, results);
    if ((!is_changed && evaluator->signature.length) || !update_signature(evaluator, results))
        return CLI_OK;
    results_free_constants(&evaluator->lacking);
    int status = evaluator->list ? compile(evaluator, results, evaluator->list)
                                 : compile_allowed(evaluator, results);
    return status == CLI_OK
               ? results_bind_ratios(&evaluator->ratios, evaluator->cli->context, results)
               : status;
}

void report_hide_unallowed(struct report_evaluator *evaluator, struct results *results)
{
    for (size_t m = 0; !evaluator->list && m < evaluator->metrics.count; m++) {
        if (evaluator->metrics.items[m].info.flags & PMK_METRIC_USER ||
            is_allowed(evaluator, results, m))
            continue;
        for (size_t p = 0; p < results->part_count; p++)
            results->parts[p].values[m].present = false;
    }
}

static void note_lacking_constants(const struct results_constants *lacking, struct results *results)
{
    struct buffer names = {0};
    for (size_t i = 0; i < lacking->count; i++) {
        buffer_add(&names, i ? ", " : "");
        buffer_add(&names, lacking->items[i].name);
    }
    if (names.length)
        results_note(results, "give --const NAME=VALUE, with what `pmukit host` prints there",
                     "more metrics may follow once these constants are known: %s",
                     buffer_text(&names));
    free(names.bytes);
}

/* perf repeats an event's total for each group that has it, but it can also print a row for each
 * box of the uncore. Without the box's name, the two look alike. */
static void note_repeated_uncore(const pmk_context *context, struct results *results)
{
    for (size_t e = 0; results_metric_count(results) && e < results->event_count; e++) {
        const struct results_event *event = &results->events[e];
        int pmu, number;
        if (event->next_copy >= 0 && event->pass < 0 &&
            pmk_event_find(context, event->name, &pmu, &number, NULL) == PMK_OK &&
            cli_pmu_info(context, pmu).kind == PMK_KIND_UNCORE)
            results_note(results, "if they are for one box each, count again without --no-merge",
                         "%.200s has several rows, and metrics take the first for its total",
                         event->name);
    }
}

void report_note_assumptions(const struct report_evaluator *evaluator, struct results *results)
{
    const char *warning;
    for (size_t i = 0; (warning = pmk_context_warning(evaluator->cli->context, i)); i++)
        results_note(results, "", "%s", warning);
    if (!results->cpuid && !user_names_cpu(evaluator->cli))
        results_note(results, "give --cpuid ID, as `pmukit host` prints it there, or --this-host",
                     "the file does not name its CPU, so the metrics are those of this machine's");
    note_lacking_constants(&evaluator->lacking, results);
    note_repeated_uncore(evaluator->cli->context, results);
}
