/* Which PMUs to list, and the list of the PMUs themselves. */
#include "list/list.h"

void list_add_pmu(struct list_pmus *pmus, int pmu)
{
    pmus->items = cli_grow(pmus->items, &pmus->capacity, pmus->count + 1, sizeof *pmus->items);
    pmus->items[pmus->count++] = pmu;
}

struct list_pmus list_choose_pmus(const pmk_context *context, bool absent_too)
{
    struct list_pmus pmus = {0};
    for (int n = 0, pmu; (pmu = pmk_pmu_present(context, n)) >= 0; n++)
        if (!(cli_pmu_info(context, pmu).flags & PMK_PMU_FROM_KERNEL))
            list_add_pmu(&pmus, pmu);
    for (int pmu = 0; pmu < pmk_pmu_count(context); pmu++) {
        uint32_t flags = cli_pmu_info(context, pmu).flags;
        if (flags & PMK_PMU_FROM_KERNEL || (absent_too && !(flags & PMK_PMU_PRESENT)))
            list_add_pmu(&pmus, pmu);
    }
    return pmus;
}

size_t list_box_count(const pmk_context *context, const struct list_pmus *pmus, size_t first)
{
    const char *model = cli_pmu_info(context, pmus->items[first]).model;
    size_t end = first + 1;
    while (end < pmus->count && !strcmp(cli_pmu_info(context, pmus->items[end]).model, model))
        end++;
    return end - first;
}

static bool is_wanted(const struct cli *cli, const pmk_pmu_info *pmu)
{
    const char *texts[] = {pmu->name, pmu->title, pmu->arch, pmu->kernel_pmu, NULL};
    for (size_t i = 0; i < cli->argument_count; i++)
        if (list_matches(cli->arguments[i], texts))
            return true;
    return !cli->argument_count;
}

static void print_row(const pmk_pmu_info *pmu, size_t boxes, bool first)
{
    enum { NAME_WIDTH = 26 };
    if (first) {
        cli_put(stdout, CLI_BOLD,
                "PMU                       HERE  ARCH     KIND    BOXES  EVENTS  TITLE");
        putchar('\n');
    }
    cli_pad(stdout, cli_put(stdout, CLI_CYAN, boxes > 1 ? pmu->model : pmu->name), NAME_WIDTH, 1);
    printf("%-6s", pmu->flags & PMK_PMU_PRESENT ? "yes" : "no");
    cli_pad(stdout, cli_put(stdout, CLI_PLAIN, pmu->arch), 9, 1);
    printf("%-8s%5lu%8d  ", cli_kind_name(pmu->kind), (unsigned long)boxes, pmu->event_count);
    cli_put(stdout, CLI_PLAIN, pmu->title);
    putchar('\n');
}

/* People get a line for each model; programs get each box. */
size_t list_print_pmus(const struct cli *cli, const struct list_pmus *pmus)
{
    struct cli_json_array array = {.compact = true};
    bool names_only = cli_option(cli, "names");
    size_t printed = 0;
    for (size_t i = 0; i < pmus->count; i++) {
        pmk_pmu_info pmu = cli_pmu_info(cli->context, pmus->items[i]);
        if (!is_wanted(cli, &pmu))
            continue;
        if (cli->json) {
            cli_json_array_add(&array, cli_json_pmu(&pmu));
        } else if (names_only) {
            cli_put(stdout, CLI_PLAIN, pmu.name);
            putchar('\n');
        } else {
            size_t boxes = list_box_count(cli->context, pmus, i);
            print_row(&pmu, boxes, !printed);
            i += boxes - 1;
        }
        printed++;
    }
    if (cli->json)
        cli_json_array_end(&array);
    return printed;
}
