/* Which PMUs to list, and the list of the PMUs themselves. */
#include "list/list.h"

static void add_pmu(struct list_pmus *pmus, int pmu)
{
    pmus->items = cli_grow(pmus->items, &pmus->capacity, pmus->count + 1, sizeof *pmus->items);
    pmus->items[pmus->count++] = pmu;
}

struct list_pmus list_choose_pmus(const pmk_context *context, bool absent_too)
{
    struct list_pmus pmus = {0};
    for (int n = 0, pmu; (pmu = pmk_pmu_present(context, n)) >= 0; n++)
        add_pmu(&pmus, pmu);
    for (int pmu = 0; pmu < pmk_pmu_count(context); pmu++) {
        uint32_t flags = cli_pmu_info(context, pmu).flags;
        if (flags & PMK_PMU_FROM_KERNEL || (absent_too && !(flags & PMK_PMU_PRESENT)))
            add_pmu(&pmus, pmu);
    }
    return pmus;
}

/* In sysfs, boxes share a name up to a last "_N". As in perf, N may be an address of three or more
 * hex digits. */
static size_t unit_length(const pmk_pmu_info *pmu)
{
    const char *tail = pmu->flags & PMK_PMU_FROM_KERNEL ? strrchr(pmu->model, '_') : NULL;
    const char *digits = tail && strlen(tail + 1) > 2 ? "0123456789abcdef" : "0123456789";
    bool numbered = tail && tail[1] && !tail[1 + strspn(tail + 1, digits)];
    return numbered && pmu->kind == PMK_KIND_UNCORE ? (size_t)(tail - pmu->model)
                                                    : strlen(pmu->model);
}

size_t list_box_count(const pmk_context *context, const struct list_pmus *pmus, size_t first)
{
    pmk_pmu_info pmu = cli_pmu_info(context, pmus->items[first]);
    size_t end = first + 1, length = unit_length(&pmu);
    for (; end < pmus->count; end++) {
        pmk_pmu_info next = cli_pmu_info(context, pmus->items[end]);
        if (unit_length(&next) != length || strncmp(next.model, pmu.model, length) != 0)
            break;
    }
    return end - first;
}

pmk_pmu_info list_unit_info(const pmk_context *context, int pmu, size_t boxes,
                            char name[PMK_MAX_NAME])
{
    pmk_pmu_info info = cli_pmu_info(context, pmu);
    if (boxes > 1) {
        snprintf(name, PMK_MAX_NAME, "%.*s", (int)unit_length(&info), info.model);
        info.name = name;
    }
    return info;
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
    cli_pad(stdout, cli_put(stdout, CLI_CYAN, pmu->name), NAME_WIDTH, 1);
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
            char name[PMK_MAX_NAME];
            pmu = list_unit_info(cli->context, pmus->items[i], boxes, name);
            print_row(&pmu, boxes, !printed);
            i += boxes - 1;
        }
        printed++;
    }
    if (cli->json)
        cli_json_array_end(&array);
    return printed;
}
