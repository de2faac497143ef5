#include "list/metrics.h"

#include "common/metric_info.h"
#include "list/list.h"

enum { TEXT_COLUMN = 42, LINE_SIZE = 4096 };

struct listed_metrics {
    const struct cli *cli;
    struct cli_json_array array;
    size_t printed;
    int pmu; /* of the last heading, with its section */
    const char *section;
};

static bool answers(const struct list_query *query, const pmk_metric_info *metric)
{
    char perf_name[PMK_MAX_NAME];
    snprintf(perf_name, sizeof perf_name, "tma_%s", metric->name);
    const char *texts[] = {metric->name, metric->description, metric->groups, NULL};
    return list_score(query, texts) || (list_starts_with(query->whole.bytes, "tma_") &&
                                        list_score(query, (const char *[]){perf_name, NULL}));
}

static bool is_wanted(const struct cli *cli, const pmk_metric_info *metric)
{
    bool wanted = !cli->argument_count;
    for (size_t i = 0; i < cli->argument_count && !wanted; i++) {
        struct list_query query = list_read_query(cli->arguments[i]);
        wanted = answers(&query, metric);
        list_free_query(&query);
    }
    return wanted;
}

static const char *section_of(const pmk_metric_info *metric)
{
    if (metric->level)
        return "the top-down tree";
    return metric->flags & PMK_METRIC_PORTABLE ? "portable metrics, the same on every CPU"
                                               : "other metrics";
}

static void print_heading(struct listed_metrics *it, const pmk_metric_info *metric)
{
    const char *section = section_of(metric);
    if (it->printed && it->pmu == metric->pmu && it->section == section)
        return;
    if (it->printed)
        putchar('\n');
    cli_put(stdout, CLI_BOLD, cli_pmu_info(it->cli->context, metric->pmu).model);
    printf(": %s\n", section);
    it->pmu = metric->pmu;
    it->section = section;
}

void list_print_metric(const pmk_metric_info *metric, size_t indent)
{
    char line[LINE_SIZE];
    struct pmk_text text = pmk_text_start(line, sizeof line);
    pmk_text_add(&text, metric->description);
    if (metric->unit[0])
        pmk_text_addf(&text, " [%s]", metric->unit);
    size_t column = cli_pad(stdout, 0, indent, 0) + cli_put(stdout, CLI_CYAN, metric->name);
    cli_put_wrapped(line, cli_pad(stdout, column, TEXT_COLUMN, 2), TEXT_COLUMN);
}

static void print(struct listed_metrics *it, const pmk_metric_info *metric)
{
    if (it->cli->json) {
        cli_json_array_add(&it->array, cli_json_metric(it->cli->context, metric));
    } else if (cli_option(it->cli, "names")) {
        cli_put(stdout, CLI_PLAIN, metric->name);
        putchar('\n');
    } else {
        /* A search leaves gaps in the tree, and indenting would then suggest the wrong parents. */
        bool is_tree = metric->level && !it->cli->argument_count;
        print_heading(it, metric);
        list_print_metric(metric, is_tree ? 2 * (size_t)metric->level : 2);
    }
    it->printed++;
}

int list_metrics(const struct cli *cli)
{
    struct listed_metrics it = {.cli = cli, .array = {.compact = true}};
    pmk_metric_info metric = {.size = sizeof metric};
    for (uint64_t cursor = 0; !ferror(stdout) && !pmk_metric_next(cli->context, &cursor, &metric);)
        if (is_wanted(cli, &metric))
            print(&it, &metric);
    if (cli->json)
        cli_json_array_end(&it.array);
    if (it.printed)
        return CLI_OK;
    pmk_error error;
    pmk_error_set(&error, PMK_ERR_UNKNOWN_METRIC, (struct pmk_span){0}, 0, "no metric matches");
    pmk_hint(&error, "without --metrics, list searches the events; --cpuid picks another CPU");
    return cli_report(&error, NULL);
}
