/* pmukit encode: event strings to register values and perf_event_attr. */
#include "cli.h"

#include <inttypes.h>
#include <stdlib.h>

/* Another box of the unit that was just shown differs only in where the kernel keeps it. */
static bool is_same_unit(const pmk_context *context, const pmk_encoding *a, const pmk_encoding *b)
{
    return !strcmp(cli_pmu_info(context, a->pmu).model, cli_pmu_info(context, b->pmu).model) &&
           !memcmp(a->codes, b->codes, sizeof a->codes) && a->perf.config == b->perf.config;
}

static void print_box(const pmk_context *context, const pmk_encoding *encoding, bool first)
{
    pmk_pmu_info pmu = cli_pmu_info(context, encoding->pmu);
    cli_pad(stdout, cli_put(stdout, CLI_CYAN, first ? "  the same on" : ""), CLI_VALUE_COLUMN, 0);
    cli_put(stdout, CLI_PLAIN, pmu.name);
    if (pmu.kernel_pmu) {
        fputs(": ", stdout);
        cli_put(stdout, CLI_PLAIN, pmu.kernel_pmu);
    }
    if (encoding->perf.type != PMK_TYPE_UNKNOWN)
        printf(", type=%" PRId64, encoding->perf.type);
    if (pmu.cpus) {
        fputs(", on CPUs ", stdout);
        cli_put(stdout, CLI_PLAIN, pmu.cpus);
    }
    putchar('\n');
}

static void print_text(const pmk_context *context, const struct cli_encodings *encodings)
{
    for (size_t i = 0, shown = 0; i < encodings->count; i++) {
        if (i && is_same_unit(context, &encodings->items[shown], &encodings->items[i])) {
            print_box(context, &encodings->items[i], i == shown + 1);
            continue;
        }
        if (i)
            putchar('\n');
        cli_print_encoding(context, &encodings->items[i]);
        shown = i;
    }
}

static void print_json(const pmk_context *context, const struct cli_event *event,
                       const struct cli_encodings *encodings, struct cli_json_array *array)
{
    for (size_t i = 0; i < encodings->count; i++) {
        json_t *item = cli_json_encoding(context, &encodings->items[i]);
        json_object_set_new(item, "input", cli_json_text(event->text));
        cli_json_array_add(array, item);
    }
}

/* Reports every refusal, up to a screenful, so that one run shows what a list needs mended. */
static int check_all(const struct cli *cli, const struct cli_events *events,
                     struct cli_encodings *scratch)
{
    enum { MAX_REPORTED = 20 };
    int refused = 0;
    for (size_t i = 0; i < events->count; i++) {
        if (refused == MAX_REPORTED)
            return cli_fail("stopping after %d refusals", MAX_REPORTED);
        scratch->count = 0;
        refused += cli_encode_event(cli, &events->items[i], scratch) != CLI_OK;
    }
    return refused ? CLI_FAILED : CLI_OK;
}

/* The bits can be written down, but Linux would put them on a general counter, to count nothing. */
static void warn_if_filter_on_fixed(const struct cli *cli, const struct cli_event *event,
                                    const pmk_encoding *encoding)
{
    pmk_plan_options options = {
        .size = sizeof options, .names = (const char *const *)&event->text, .flags = PMK_PLAN_BARE};
    pmk_plan *plan = NULL;
    pmk_error error;
    bool only_fixed = encoding->counters && encoding->counters % PMK_FIXED_COUNTER(0) == 0;
    if (only_fixed &&
        pmk_plan_new(cli->context, encoding, 1, &options, &plan, &error) == PMK_ERR_NO_FIT)
        cli_warn("%s", error.message);
    pmk_plan_free(plan);
}

/* These bits too can be written down, but Linux's driver would drop one in silence. */
static void warn_if_bits_dropped(const struct cli *cli, const struct cli_event *event,
                                 const struct cli_encodings *encodings)
{
    pmk_error error;
    for (size_t i = 0; i < encodings->count; i++) {
        if (pmk_check_bits(cli->context, &encodings->items[i], &error) == PMK_ERR_UNSUPPORTED) {
            cli_warn("%.200s: %s", event->text, error.message);
            return;
        }
    }
}

static int print_all(const struct cli *cli, const struct cli_events *events,
                     struct cli_encodings *encodings)
{
    struct cli_json_array array = {0};
    for (size_t i = 0; i < events->count && !ferror(stdout); i++) {
        encodings->count = 0;
        if (cli_encode_event(cli, &events->items[i], encodings) != CLI_OK)
            return CLI_FAILED;
        cli_warn_if_no_level(cli, &events->items[i], encodings->items);
        warn_if_filter_on_fixed(cli, &events->items[i], encodings->items);
        warn_if_bits_dropped(cli, &events->items[i], encodings);
        if (cli->json) {
            print_json(cli->context, &events->items[i], encodings, &array);
            continue;
        }
        if (i)
            putchar('\n');
        print_text(cli->context, encodings);
    }
    if (cli->json)
        cli_json_array_end(&array);
    return CLI_OK;
}

/* Encoding twice costs little, and a long list then needs no more memory than its longest item. */
static int run(struct cli *cli)
{
    struct cli_events events = {0};
    struct cli_encodings encodings = {0};
    int status = cli_events_from_arguments(&events, cli);
    if (status == CLI_OK)
        status = cli_open_context(cli);
    if (status == CLI_OK)
        status = check_all(cli, &events, &encodings);
    if (status == CLI_OK)
        status = print_all(cli, &events, &encodings);
    free(encodings.items);
    cli_events_free(&events);
    return status;
}

const struct cli_command cli_encode = {
    .name = "encode",
    .summary = "turn event names into register values and a perf_event_attr",
    .arguments = "EVENT...",
    .help = "An EVENT is [pmu::]event[:umask]...[:modifier[=value]]..., or one of perf's\n"
            "spellings. An argument may also be a list with commas, @FILE, or - for standard\n"
            "input. With no PMU named, each core type and each uncore box gets an encoding.\n"
            "If any event is refused, nothing is printed but the reasons.\n"
            "\n"
            "  pmukit encode task-clock L1-dcache-load-misses\n"
            "  pmukit encode --pmu skl L2_RQSTS.MISS:u\n"
            "  pmukit encode --cpuid GenuineIntel-6-BA-2 --json @events.txt\n",
    .flags = CLI_TAKES_PLM,
    .run = run,
};
