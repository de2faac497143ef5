/* pmukit list: the events that match a pattern, or the PMUs. */
#include "list/list.h"

#include "common/plain.h"
#include "list/metrics.h"
#include "list/papi.h"

#include <stdlib.h>

static bool has(const struct cli *cli, const char *option)
{
    return cli_option(cli, option) || cli_option(cli, "all");
}

static bool applies_to(const struct listing *it, const struct list_pattern *pattern,
                       const pmk_pmu_info *pmu)
{
    if (pattern->pmu >= 0)
        return !strcmp(cli_pmu_info(it->cli->context, pattern->pmu).model, pmu->model);
    return pmu->flags & PMK_PMU_PRESENT || cli_option(it->cli, "all-pmus");
}

/* A pattern that fits a hidden synonym finds the name that it is listed under. */
static void score_names(const struct listing *it, struct list_section *section,
                        const struct list_query *query)
{
    for (size_t i = 0; i < section->names.count; i++) {
        struct list_name *name = &section->names.items[i];
        char spelled[PMK_MAX_NAME] = "";
        if (query->count)
            list_spell(spelled, &section->pmu, name, false);
        const char *texts[] = {spelled, name->description, name->event_description, NULL};
        int score = list_score(query, texts);
        if (name->listed && it->hidden_flags & PMK_EVENT_SYNONYM)
            name = name->listed;
        name->score = score > name->score ? score : name->score;
    }
}

/* `in_scope` is false for a PMU that is listed only if a prefix names it. */
static void search_section(const struct listing *it, struct list_section *section, int pmu,
                           bool in_scope)
{
    bool loaded = false;
    for (size_t i = 0; i < it->pattern_count; i++) {
        const struct list_pattern *pattern = &it->patterns[i];
        if (!(in_scope || pattern->pmu >= 0) || !applies_to(it, pattern, &section->pmu))
            continue;
        if (!loaded)
            list_read_names(it->cli->context, pmu, &section->names);
        loaded = true;
        score_names(it, section, &pattern->query);
    }
}

/* A subset of the core PMU, or an old name for it, would show its events a second time. */
static bool is_in_scope(const struct listing *it, const pmk_pmu_info *info, int pmu, bool first)
{
    if (cli_option(it->cli, "pmu") && !cli_option(it->cli, "all-pmus"))
        return pmu == cli_chosen_pmu(it->cli) ||
               (info->kind == PMK_KIND_OS && cli_option(it->cli, "tracepoints"));
    return first || !(it->hidden_flags & PMK_EVENT_SYNONYM) ||
           !(info->flags & (PMK_PMU_ARCHITECTURAL | PMK_PMU_DEPRECATED));
}

static int read_pattern(const pmk_context *context, const char *argument,
                        struct list_pattern *pattern)
{
    pattern->text = cli_plain_text(argument);
    pattern->pmu = -1;
    char *colons = strstr(pattern->text, "::");
    pattern->query = list_read_query(colons ? colons + 2 : pattern->text);
    if (!colons)
        return CLI_OK;
    *colons = '\0';
    pmk_error error;
    return pmk_pmu_find(context, pattern->text, &pattern->pmu, &error) == PMK_OK
               ? CLI_OK
               : cli_report(&error, pattern->text);
}

/* Prints the rows so far, and frees what they point into. */
static void flush(struct listing *it)
{
    if (it->searching || list_is_for_people(it))
        list_sort_rows(it);
    list_print_rows(it);
    it->row_count = 0;
    for (struct list_section *section; (section = it->sections); free(section)) {
        it->sections = section->previous;
        free(section->names.items);
    }
}

/* Takes the boxes of one model, from number `first` on, and gives how many they are. */
static size_t add_section(struct listing *it, const struct list_pmus *pmus, size_t first)
{
    int pmu = pmus->items[first];
    struct list_section *section = cli_allocate(1, sizeof *section);
    section->previous = it->sections;
    it->sections = section;
    section->boxes = list_box_count(it->cli->context, pmus, first);
    section->pmu = list_unit_info(it->cli->context, pmu, section->boxes, section->name);
    search_section(it, section, pmu, is_in_scope(it, &section->pmu, pmu, first == 0));
    if (!it->searching && list_is_for_people(it) && section->pmu.kind == PMK_KIND_CORE &&
        !(section->pmu.flags & PMK_PMU_FROM_KERNEL))
        list_find_topics(&section->names);
    list_add_rows(it, section);
    return section->boxes;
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
    for (size_t i = 0; i < it->pattern_count; i++) {
        struct list_pattern *pattern = &it->patterns[i];
        if (read_pattern(cli->context, cli->argument_count ? cli->arguments[i] : "", pattern))
            return CLI_FAILED;
        absent_too |= pattern->pmu >= 0;
        it->searching |= pattern->query.count > 0;
    }
    struct list_pmus pmus = list_choose_pmus(cli->context, absent_too);
    for (size_t i = 0; i < pmus.count && !ferror(stdout);) {
        i += add_section(it, &pmus, i);
        if (!it->searching)
            flush(it);
    }
    free(pmus.items);
    if (it->searching && list_is_for_people(it))
        list_choose_metrics(it);
    flush(it);
    if (cli->json)
        cli_json_array_end(&it->array);
    return it->printed ? CLI_OK : say_none(it);
}

static int run_for_events(const struct cli *cli)
{
    struct listing it = {
        .cli = cli,
        .patterns = cli_allocate(cli->argument_count + 1, sizeof *it.patterns),
        .pattern_count = cli->argument_count ? cli->argument_count : 1,
        .hidden_flags = (has(cli, "synonyms") ? 0 : PMK_EVENT_SYNONYM) |
                        (has(cli, "experimental") ? 0 : PMK_EVENT_EXPERIMENTAL),
        .names_only = cli_option(cli, "names"),
        .array = {.compact = true},
    };
    int status = list_events(&it);
    for (size_t i = 0; i < it.pattern_count; i++) {
        list_free_query(&it.patterns[i].query);
        free(it.patterns[i].text);
    }
    free(it.patterns);
    free(it.rows);
    free(it.metrics);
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

static int run_for_options(struct cli *cli)
{
    const char *start = cli_option(cli, "complete");
    if (cli_option(cli, "metrics") && start) {
        list_complete_metric(cli->context, start);
        return CLI_OK;
    }
    if (cli_option(cli, "metrics"))
        return list_metrics(cli);
    if (cli_option(cli, "papi-presets"))
        return list_papi_presets(cli);
    if (cli_option(cli, "cpus")) {
        list_cpu_names(cli);
        return CLI_OK;
    }
    ask_kernel(cli);
    if (start) {
        list_complete(cli->context, start);
        return CLI_OK;
    }
    return cli_option(cli, "pmus") ? run_for_pmus(cli) : run_for_events(cli);
}

static int run(struct cli *cli)
{
    int status = cli_open_context(cli) == CLI_OK ? run_for_options(cli) : CLI_FAILED;
    list_forget_vocabulary();
    return status;
}

static const struct cli_option options[] = {
    {"pmus", 0, NULL, "list PMUs, not events"},
    {"metrics", 'M', NULL, "list metrics, not events"},
    {"cpus", 0, NULL, "list the names that --cpuid takes"},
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
    .help = "An event is shown if any PATTERN matches, the likeliest first and after the best\n"
            "metrics. Each word of a pattern must be in the name or the description, in any form\n"
            "or as a synonym; a word with * or ? must fit the whole name. PMU::PATTERN searches\n"
            "one PMU, even one that the machine lacks. With no pattern, events come by topic.\n"
            "\n"
            "  pmukit list 'l2 misses'\n"
            "  pmukit list --pmu skl 'BR_*'\n"
            "  pmukit list --metrics --pmu skl memory\n"
            "  pmukit list --pmus --all arm\n",
    .options = options,
    .run = run,
};
