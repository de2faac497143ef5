/* A plan as lists: of registers, and in JSON. */
#include "view.h"

#include <inttypes.h>

static pmk_register_info register_of(const struct plan_view *view, int index, int n)
{
    pmk_register_info info = {.size = sizeof info};
    pmk_register_get(view->plan, index, n, &info);
    return info;
}

static void print_register(const char *name, int64_t address, const char *value)
{
    char spelled[24] = "-";
    if (address != PMK_ADDRESS_UNKNOWN)
        snprintf(spelled, sizeof spelled, "0x%" PRIx64, (uint64_t)address);
    fputs("    ", stdout);
    cli_pad(stdout, cli_put(stdout, CLI_CYAN, name), 26, 1);
    printf("%-12s%s\n", spelled, value);
}

static void print_placement(const struct plan_view *view, int index)
{
    const pmk_placement *placement = &view->placements[index];
    fputs("  ", stdout);
    cli_put(stdout, CLI_PLAIN, plan_name(view, placement));
    fputs(" on ", stdout);
    cli_put(stdout, CLI_PLAIN, cli_pmu_info(view->context, placement->pmu).name);
    puts(placement->flags & PMK_PLACED_REWRITTEN ? ", with an equivalent code" : "");
    for (int n = 0; n < placement->register_count; n++) {
        pmk_register_info info = register_of(view, index, n);
        char value[24];
        snprintf(value, sizeof value, "= 0x%" PRIx64, info.value);
        print_register(info.name, info.address, value);
    }
    if (!placement->register_count && placement->counter != PMK_NO_COUNTER)
        puts("    (the kernel works out its registers)");
    if (placement->counter_name[0])
        print_register(placement->counter_name, placement->counter_address, "holds the count");
}

void plan_print_registers(const struct plan_view *view)
{
    for (int i = 0, pass = -1; i < view->info.placement_count; i++) {
        if (view->placements[i].pass != pass)
            printf("\n%sPass %d%s\n", cli_style(stdout, CLI_BOLD), ++pass + 1,
                   cli_style(stdout, CLI_PLAIN));
        print_placement(view, i);
    }
}

static json_t *json_address(int64_t address)
{
    return address == PMK_ADDRESS_UNKNOWN ? json_null() : cli_json_hex((uint64_t)address);
}

static json_t *json_registers(const struct plan_view *view, int index)
{
    json_t *registers = json_array();
    for (int n = 0; n < view->placements[index].register_count; n++) {
        pmk_register_info info = register_of(view, index, n);
        json_array_append_new(registers, json_pack("{so so so}", "name", cli_json_text(info.name),
                                                   "address", json_address(info.address), "value",
                                                   cli_json_hex(info.value)));
    }
    return registers;
}

static json_t *json_placement(const struct plan_view *view, int index)
{
    const pmk_placement *it = &view->placements[index];
    json_t *item = json_object();
    json_object_set_new(item, "event", cli_json_text(plan_name(view, it)));
    json_object_set_new(item, "qualified", cli_json_text(it->encoding->name));
    json_object_set_new(item, "pmu", cli_json_text(cli_pmu_info(view->context, it->pmu).name));
    json_object_set_new(item, "counter",
                        it->counter == PMK_NO_COUNTER ? json_null() : json_integer(it->counter));
    json_object_set_new(item, "counter_name",
                        cli_json_text(it->counter_name[0] ? it->counter_name : NULL));
    json_object_set_new(item, "counter_address", json_address(it->counter_address));
    json_object_set_new(item, "fixed", json_boolean(it->flags & PMK_PLACED_FIXED));
    json_object_set_new(item, "leader", json_boolean(it->flags & PMK_PLACED_LEADER));
    json_object_set_new(item, "added", json_boolean(it->event < 0));
    json_object_set_new(item, "rewritten", json_boolean(it->flags & PMK_PLACED_REWRITTEN));
    json_object_set_new(item, "registers", json_registers(view, index));
    return item;
}

int plan_print_json(const struct plan_view *view, bool with_perf)
{
    json_t *arguments = with_perf ? plan_perf_arguments(view) : NULL;
    if (with_perf && !arguments)
        return CLI_FAILED;
    json_t *passes = json_array();
    for (int pass = 0; pass < view->info.pass_count; pass++)
        json_array_append_new(passes, json_array());
    for (int i = 0; i < view->info.placement_count; i++)
        json_array_append_new(json_array_get(passes, (size_t)view->placements[i].pass),
                              json_placement(view, i));
    return cli_json_print(stdout, json_pack("{so si sb so*}", "passes", passes, "least_passes",
                                            view->info.least_passes, "proved_least",
                                            view->info.least_passes == view->info.pass_count,
                                            "perf", arguments));
}
