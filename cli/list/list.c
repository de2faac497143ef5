/* pmukit list: the events that match a pattern, or the PMUs. */
#include "list/list.h"

#include "common/text_file.h"
#include "list/metrics.h"
#include "list/papi.h"

#include <stdlib.h>

struct pattern {
    char *text;        /* made plain */
    const char *words; /* what follows a PMU's prefix */
    int pmu;           /* that the prefix names, or -1 */
};

static bool has(const struct cli *cli, const char *option)
{
    return cli_option(cli, option) || cli_option(cli, "all");
}

static bool applies_here(const struct listing *it, const struct pattern *pattern)
{
    if (pattern->pmu >= 0)
        return !strcmp(cli_pmu_info(it->cli->context, pattern->pmu).model, it->pmu.model);
    return it->pmu.flags & PMK_PMU_PRESENT || cli_option(it->cli, "all-pmus");
}

/* A pattern that fits a hidden synonym finds the name that it is listed under. */
static void mark_matches(const struct listing *it, const char *words)
{
    for (size_t i = 0; i < it->names.count; i++) {
        struct list_name *name = &it->names.items[i];
        char spelled[PMK_MAX_NAME];
        if (*words)
            list_spell(spelled, &it->pmu, name);
        const char *texts[] = {spelled, name->description, name->event_description, NULL};
        if (list_matches(words, texts))
            (name->listed && it->hidden_flags & PMK_EVENT_SYNONYM ? name->listed : name)->wanted =
                true;
    }
}

/* `in_scope` is false for a PMU that is listed only if a prefix names it. */
static void list_model(struct listing *it, int pmu, bool in_scope)
{
    size_t count = it->cli->argument_count ? it->cli->argument_count : 1;
    bool loaded = false;
    for (const struct pattern *pattern = it->patterns; pattern < it->patterns + count; pattern++) {
        if (!(in_scope || pattern->pmu >= 0) || !applies_here(it, pattern))
            continue;
        if (!loaded)
            list_read_names(it->cli->context, pmu, &it->names);
        loaded = true;
        mark_matches(it, pattern->words);
    }
    if (loaded)
        list_print_wanted(it);
}

/* A subset of the core PMU, or an old name for it, would show its events a second time. */
static bool is_in_scope(const struct listing *it, int pmu, bool first)
{
    if (cli_option(it->cli, "pmu") && !cli_option(it->cli, "all-pmus"))
        return pmu == cli_chosen_pmu(it->cli) ||
               (it->pmu.kind == PMK_KIND_OS && cli_option(it->cli, "tracepoints"));
    return first || !(it->hidden_flags & PMK_EVENT_SYNONYM) ||
           !(it->pmu.flags & (PMK_PMU_ARCHITECTURAL | PMK_PMU_DEPRECATED));
}

static int read_pattern(const pmk_context *context, const char *argument, struct pattern *pattern)
{
    pattern->words = pattern->text = cli_plain_text(argument);
    pattern->pmu = -1;
    char *colons = strstr(pattern->text, "::");
    if (!colons)
        return CLI_OK;
    *colons = '\0';
    pattern->words = colons + 2;
    pmk_error error;
    return pmk_pmu_find(context, pattern->text, &pattern->pmu, &error) == PMK_OK
               ? CLI_OK
               : cli_report(&error, pattern->text);
}

static int say_none(const struct listing *it)
{
    pmk_error error;
    pmk_error_set(&error, PMK_ERR_UNKNOWN_EVENT, (struct pmk_span){0}, 0, "no event matches");
    int pmu, event;
    if (it->hidden)
        pmk_hint(&error, "--all shows %lu that are experimental or synonyms",
                 (unsigned long)it->hidden);
    else if (it->cli->argument_count == 1 &&
             pmk_event_find(it->cli->context, it->cli->arguments[0], &pmu, &event, NULL) == PMK_OK)
        pmk_hint(&error, "it is a valid string all the same, which `pmukit info` describes");
    else if (!cli_option(it->cli, "all-pmus"))
        pmk_hint(&error, "--all-pmus searches the other models too%s",
                 has(it->cli, "tracepoints") ? "" : ", and --tracepoints the kernel's");
    return cli_report(&error, NULL);
}

static int list_events(struct listing *it)
{
    const struct cli *cli = it->cli;
    bool absent_too = cli_option(cli, "all-pmus");
    it->patterns[0] = (struct pattern){.words = "", .pmu = -1};
    for (size_t i = 0; i < cli->argument_count; i++) {
        if (read_pattern(cli->context, cli->arguments[i], &it->patterns[i]) != CLI_OK)
            return CLI_FAILED;
        absent_too |= it->patterns[i].pmu >= 0;
    }
    struct list_pmus pmus = list_choose_pmus(cli->context, absent_too);
    for (size_t i = 0; i < pmus.count && !ferror(stdout); i += it->boxes) {
        char name[PMK_MAX_NAME];
        it->boxes = list_box_count(cli->context, &pmus, i);
        it->pmu = list_unit_info(cli->context, pmus.items[i], it->boxes, name);
        list_model(it, pmus.items[i], is_in_scope(it, pmus.items[i], i == 0));
    }
    free(pmus.items);
    if (cli->json)
        cli_json_array_end(&it->array);
    return it->printed ? CLI_OK : say_none(it);
}

static int run_for_events(const struct cli *cli)
{
    struct listing it = {
        .cli = cli,
        .patterns = cli_allocate(cli->argument_count + 1, sizeof *it.patterns),
        .hidden_flags = (has(cli, "synonyms") ? 0 : PMK_EVENT_SYNONYM) |
                        (has(cli, "experimental") ? 0 : PMK_EVENT_EXPERIMENTAL),
        .names_only = cli_option(cli, "names"),
        .array = {.compact = true},
    };
    int status = list_events(&it);
    for (size_t i = 0; i < cli->argument_count; i++)
        free(it.patterns[i].text);
    free(it.patterns);
    free(it.names.items);
    return status;
}

static int run_for_pmus(const struct cli *cli)
{
    struct list_pmus pmus = list_choose_pmus(cli->context, has(cli, "all-pmus"));
    size_t printed = list_print_pmus(cli, &pmus);
    free(pmus.items);
    return printed ? CLI_OK
                   : cli_fail("no PMU matches%s",
                              has(cli, "all-pmus") ? "" : "; --all adds those of other machines");
}

/* What the kernel does not show is no reason to keep back the rest. */
static void ask_kernel(const struct cli *cli)
{
    pmk_error error;
    bool one_model = cli_option(cli, "pmu") && !cli_option(cli, "tracepoints");
    bool tracepoints = has(cli, "tracepoints") && !cli_option(cli, "pmus");
    uint32_t what =
        (cli_option(cli, "pmu") ? 0 : PMK_SCAN_PMUS) | (tracepoints ? PMK_SCAN_TRACEPOINTS : 0);
    if (!one_model && pmk_kernel_scan(cli->context, what, &error) != PMK_OK && tracepoints)
        cli_warn("%s%s%s", error.message, *error.hint ? "; " : "", error.hint);
}

static int run(struct cli *cli)
{
    if (cli_open_context(cli) != CLI_OK)
        return CLI_FAILED;
    if (cli_option(cli, "metrics"))
        return list_metrics(cli);
    if (cli_option(cli, "papi-presets"))
        return list_papi_presets(cli);
    ask_kernel(cli);
    const char *start = cli_option(cli, "complete");
    if (start) {
        list_complete(cli->context, start);
        return CLI_OK;
    }
    return cli_option(cli, "pmus") ? run_for_pmus(cli) : run_for_events(cli);
}

static const struct cli_option options[] = {
    {"pmus", 0, NULL, "list PMUs, not events"},
    {"metrics", 'M', NULL, "list metrics, not events"},
    {"names", 'n', NULL, "print the names alone"},
    {"synonyms", 0, NULL, "add the second names of events"},
    {"experimental", 0, NULL, "add the events that the vendor has not validated"},
    {"tracepoints", 0, NULL, "add the kernel's tracepoints"},
    {"all", 'a', NULL, "add all of those; with --pmus, the PMUs that the machine lacks"},
    {"all-pmus", 0, NULL, "search every model, not only the machine's"},
    {"papi-presets", 0, NULL, "write PAPI's presets for this CPU, for PAPI_CSV_EVENT_FILE"},
    {"complete", 0, "START", "print the ways to go on from START, for a shell"},
    {0},
};

const struct cli_command cli_list = {
    .name = "list",
    .summary = "show and search the events, the metrics or the PMUs",
    .arguments = "[PATTERN]...",
    .help = "An event is shown if any PATTERN matches. Each word of a pattern must be a part of\n"
            "the name or the description, in any letter case; a word with * or ? must fit the\n"
            "whole name. PMU::PATTERN searches one PMU, even one that the machine lacks.\n"
            "\n"
            "  pmukit list 'l2 miss'\n"
            "  pmukit list --pmu skl 'BR_*'\n"
            "  pmukit list --metrics --pmu skl memory\n"
            "  pmukit list --pmus --all arm\n",
    .options = options,
    .run = run,
};
