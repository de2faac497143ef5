/* pmukit plan: events to counters, register values and passes. */
#include "results/metrics.h"
#include "view.h"

#include <stdlib.h>

/* The encodings to plan. One name may give several: one for each core type or box. */
struct input {
    struct cli_events events;
    struct cli_encodings encodings;
    const char **names;
    int *groups;
    struct plan_event *details;
    size_t names_capacity, groups_capacity, details_capacity;
    struct results_metrics metrics;
};

static int read_switch(const struct cli *cli, const char *name, uint64_t on, uint64_t off,
                       uint64_t *flags)
{
    const char *value = cli_option(cli, name);
    if (!value)
        return CLI_OK;
    if (!pmk_same_name(value, "on") && !pmk_same_name(value, "off"))
        return cli_usage_error("--%s takes on or off, not \"%.80s\"", name, value);
    *flags |= pmk_same_name(value, "on") ? on : off;
    return CLI_OK;
}

/* Reads one item of a list such as "0,2-3,f1". */
static bool read_counters(const char *item, size_t length, uint64_t *counters)
{
    size_t prefix = length > 5 && pmk_spells(item, 5, "fixed") ? 5 : pmk_lower(item[0]) == 'f';
    uint64_t bits;
    if (!pmk_parse_ranges(item + prefix, length - prefix, &bits) || !bits || (prefix && bits >> 16))
        return false;
    *counters |= prefix ? bits * PMK_FIXED_COUNTER(0) : bits;
    return true;
}

static int read_unavailable(const struct cli *cli, uint64_t *counters)
{
    const char *list;
    for (size_t n = 0; (list = cli_option_at(cli, "unavailable", n)); n++) {
        const char *item = list;
        do {
            item += strspn(item, " ");
            size_t length = strcspn(item, ", ");
            if (!read_counters(item, length, counters))
                return cli_usage_error(
                    "--unavailable takes counters such as 0,2-3,f1, not \"%.80s\"", list);
            item += length + strspn(item + length, " ");
            item += *item == ',';
        } while (*item);
    }
    return CLI_OK;
}

static int read_options(const struct cli *cli, pmk_plan_options *options)
{
    uint64_t *flags = &options->flags;
    if (cli_option(cli, "bare") && cli_option(cli, "perf"))
        return cli_usage_error("--perf plans for Linux, so it cannot go with --bare");
    if (cli_option(cli, "registers") && cli_option(cli, "perf") && !cli->json)
        return cli_usage_error("--perf prints commands alone, so it cannot go with --registers");
    *flags |= cli_option(cli, "one-pass") ? PMK_PLAN_ONE_PASS : 0;
    *flags |= cli_option(cli, "bare") ? PMK_PLAN_BARE : 0;
    *flags |= cli_option(cli, "perf") ? PMK_PLAN_LINUX : 0;
    int status = read_switch(cli, "smt", PMK_PLAN_SMT_ON, PMK_PLAN_SMT_OFF, flags);
    if (status == CLI_OK)
        status = read_switch(cli, "watchdog", PMK_PLAN_WATCHDOG_ON, PMK_PLAN_WATCHDOG_OFF, flags);
    return status == CLI_OK ? read_unavailable(cli, &options->unavailable) : status;
}

/* An event's core types share a pass, or their sum would mix runs that used the cores differently.
 * Boxes need no such tie: those that are given the same events get the same passes. */
static int group_of(const struct cli *cli, const struct cli_event *event,
                    const struct cli_encodings *encodings, size_t first)
{
    if (event->group || encodings->count - first < 2)
        return event->group;
    pmk_pmu_kind kind = cli_pmu_info(cli->context, encodings->items[first].pmu).kind;
    return kind == PMK_KIND_CORE ? -1 - (int)first : 0;
}

static int add_event(const struct cli *cli, const struct cli_event *event, struct input *input)
{
    size_t first = input->encodings.count;
    if (cli_encode_event(cli, event, &input->encodings) != CLI_OK)
        return CLI_FAILED;
    size_t count = input->encodings.count;
    if (count > PMK_MAX_PLAN_EVENTS)
        return cli_fail("a plan takes at most %d events, and each core type and box counts as one",
                        PMK_MAX_PLAN_EVENTS);
    input->names = cli_grow(input->names, &input->names_capacity, count, sizeof *input->names);
    input->groups = cli_grow(input->groups, &input->groups_capacity, count, sizeof *input->groups);
    input->details =
        cli_grow(input->details, &input->details_capacity, count, sizeof *input->details);
    int group = group_of(cli, event, &input->encodings, first);
    for (size_t i = first; i < count; i++) {
        input->names[i] = event->text;
        input->groups[i] = group;
        input->details[i] = (struct plan_event){event->label, count - first};
    }
    return CLI_OK;
}

static void warn_of_unavailable(const struct results_metrics *metrics)
{
    for (size_t m = 0; m < metrics->count; m++) {
        pmk_error error;
        if (pmk_metrics_explain(metrics->formulas.set, (int)m, NULL, &error) != PMK_OK)
            cli_warn("%s is left out: %s%s%s", metrics->items[m].name, error.message,
                     *error.hint ? "; " : "", error.hint);
    }
}

static int add_metric_events(const struct cli *cli, struct input *input)
{
    const struct results_formulas *formulas = &input->metrics.formulas;
    int status = CLI_OK;
    for (int e = 0; e < formulas->info.event_count && status == CLI_OK; e++) {
        pmk_metric_event info = {.size = sizeof info};
        pmk_metrics_event(formulas->set, e, &info);
        struct cli_event event = {.text = (char *)info.name,
                                  .group = input->events.group_count + info.pass + 1};
        if (info.pass >= 0)
            status = add_event(cli, &event, input);
    }
    return status;
}

/* SMT decides both the formulas and the number of counters, so the two must agree. */
static void follow_smt_constant(const struct results_constants *constants, pmk_plan_options *plan)
{
    for (size_t i = 0; i < constants->count; i++)
        if (pmk_same_name(constants->items[i].name, "smt_on") &&
            !(plan->flags & (PMK_PLAN_SMT_ON | PMK_PLAN_SMT_OFF)))
            plan->flags |= constants->items[i].value != 0 ? PMK_PLAN_SMT_ON : PMK_PLAN_SMT_OFF;
}

static int add_metrics(const struct cli *cli, pmk_plan_options *plan, struct input *input)
{
    struct results_constants constants = {0};
    char *list = NULL;
    int status = results_read_constants(cli, &constants);
    if (status == CLI_OK)
        status = results_read_metrics(cli, &list);
    follow_smt_constant(&constants, plan);
    pmk_metrics_options options = {.size = sizeof options,
                                   .constants = constants.items,
                                   .constant_count = constants.count,
                                   .scope = PMK_SCOPE_UNKNOWN,
                                   .levels = cli->levels,
                                   .plan = plan};
    if (status == CLI_OK && list)
        status = results_metrics_new(&input->metrics, cli->context, list, &options);
    free(list);
    results_free_constants(&constants);
    warn_of_unavailable(&input->metrics);
    if (status == CLI_OK)
        status = add_metric_events(cli, input);
    return status == CLI_OK && !input->encodings.count
               ? cli_fail("these metrics have no event that can be counted here")
               : status;
}

/* Linux would count another event than was asked for, but the plan is still of use without it. */
static void warn_of_dropped_bits(const struct cli *cli, const struct input *input)
{
    const char *last = NULL;
    for (size_t i = 0; i < input->encodings.count && !cli_option(cli, "bare"); i++) {
        pmk_error error;
        if (input->names[i] == last ||
            pmk_check_bits(cli->context, &input->encodings.items[i], &error) != PMK_ERR_UNSUPPORTED)
            continue;
        last = input->names[i];
        cli_warn("%.200s: %s%s%s", last, error.message, *error.hint ? "; " : "", error.hint);
    }
}

static int read_input(struct cli *cli, pmk_plan_options *options, struct input *input)
{
    int status = cli->argument_count || !cli_option(cli, "metrics")
                     ? cli_events_from_arguments(&input->events, cli)
                     : CLI_OK;
    if (status == CLI_OK && input->events.count > PMK_MAX_PLAN_EVENTS)
        return cli_fail("a plan takes at most %d events, not %zu", PMK_MAX_PLAN_EVENTS,
                        input->events.count);
    if (status == CLI_OK)
        status = cli_open_context(cli);
    for (size_t i = 0; i < input->events.count && status == CLI_OK; i++)
        status = add_event(cli, &input->events.items[i], input);
    if (status == CLI_OK)
        status = add_metrics(cli, options, input);
    if (status == CLI_OK)
        warn_of_dropped_bits(cli, input);
    return status;
}

static int print(const struct cli *cli, const struct plan_view *view)
{
    if (cli->json)
        return plan_print_json(view, cli_option(cli, "perf") != NULL);
    if (cli_option(cli, "perf"))
        return plan_print_perf(view);
    plan_print_table(view);
    if (cli_option(cli, "registers"))
        plan_print_registers(view);
    return CLI_OK;
}

static int plan_and_print(const struct cli *cli, const struct input *input,
                          pmk_plan_options *options)
{
    options->groups = input->groups;
    options->names = input->names;
    pmk_plan *plan;
    pmk_error error;
    if (pmk_plan_new(cli->context, input->encodings.items, input->encodings.count, options, &plan,
                     &error))
        return cli_report(&error, NULL);
    struct plan_view view = {cli->context, plan,         {.size = sizeof view.info},
                             NULL,         input->names, input->details};
    pmk_plan_get(plan, &view.info);
    view.placements = cli_allocate((size_t)view.info.placement_count, sizeof *view.placements);
    for (int i = 0; i < view.info.placement_count; i++) {
        view.placements[i].size = sizeof *view.placements;
        pmk_placement_get(plan, i, &view.placements[i]);
    }
    int status = print(cli, &view);
    free(view.placements);
    pmk_plan_free(plan);
    return status;
}

static int run(struct cli *cli)
{
    pmk_plan_options options = {.size = sizeof options};
    struct input input = {0};
    int status = read_options(cli, &options);
    if (status == CLI_OK)
        status = read_input(cli, &options, &input);
    if (status == CLI_OK)
        status = plan_and_print(cli, &input, &options);
    results_metrics_free(&input.metrics);
    free(input.details);
    free(input.groups);
    free(input.names);
    free(input.encodings.items);
    cli_events_free(&input.events);
    return status;
}

static const struct cli_option plan_options[] = {
    RESULTS_METRIC_OPTIONS,
    {"one-pass", '1', NULL, "fail, naming a smallest conflict, rather than use a second pass"},
    {"unavailable", 0, "LIST", "leave these counters alone, such as 0,2-3,f1 (f is fixed)"},
    {"registers", 'r', NULL, "also list each register's name, address and value"},
    {"perf", 0, NULL, "print a perf stat command for each pass"},
    {"smt", 0, "on|off", "whether cores run several threads (default: as on the machine, or on)"},
    {"watchdog", 0, "on|off", "whether the NMI watchdog holds a counter (the same, or off)"},
    {"bare", 0, NULL, "plan for the hardware alone, whatever the machine and Linux allow"},
    {0},
};

const struct cli_command cli_plan = {
    .name = "plan",
    .summary = "put events on counters, in the fewest passes",
    .arguments = "[EVENT]...",
    .help = "Events in braces, as in {a,b}, share a pass. An argument may also be a list with\n"
            "commas, @FILE, or - for standard input. Nothing is counted.\n"
            "\n"
            "  pmukit plan --pmu skl -r cycles L1D_PEND_MISS.PENDING L2_RQSTS.MISS\n"
            "  pmukit plan --one-pass @events.txt\n"
            "  pmukit plan --cpuid GenuineIntel-6-8F -M TopdownL1,TopdownL2\n"
            "  pmukit plan --perf '{cycles,instructions}' branches branch-misses\n",
    .options = plan_options,
    .flags = CLI_TAKES_PLM,
    .run = run,
};
