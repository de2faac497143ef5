/* pmukit host: what the machine is, which PMUs it has, and what keeps this user from counting. */
#include "cli.h"

enum { LABEL_WIDTH = 12, NAME_WIDTH = 26 };

static json_t *json_number_or_null(int64_t number, int64_t unknown)
{
    return number == unknown ? json_null() : json_integer(number);
}

static json_t *json_switch(int32_t value)
{
    return value == PMK_HOST_UNKNOWN ? json_null() : json_boolean(value);
}

static json_t *json_text_or_null(const char *text)
{
    return cli_json_text(*text ? text : NULL);
}

static json_t *json_pmu(const pmk_pmu_info *pmu)
{
    static const char *const kinds[] = {"core", "uncore", "os"};
    return json_pack("{so so so ss so so so sb}", "name", cli_json_text(pmu->name), "model",
                     cli_json_text(pmu->model), "title", cli_json_text(pmu->title), "kind",
                     kinds[pmu->kind], "kernel_pmu", cli_json_text(pmu->kernel_pmu), "type",
                     json_number_or_null(pmu->perf_type, PMK_TYPE_UNKNOWN), "cpus",
                     cli_json_text(pmu->cpus), "from_pack", (pmu->flags & PMK_PMU_FROM_PACK) != 0);
}

/* The PMUs that the data describes, or those in sysfs. */
static json_t *list_pmus(const pmk_context *context, bool from_kernel)
{
    json_t *list = json_array();
    int count = pmk_pmu_count(context);
    for (int n = 0; n < count; n++) {
        pmk_pmu_info pmu = {.size = sizeof pmu};
        if (pmk_pmu_get(context, from_kernel ? n : pmk_pmu_present(context, n), &pmu))
            break;
        if (from_kernel == !!(pmu.flags & PMK_PMU_FROM_KERNEL))
            json_array_append_new(list, json_pmu(&pmu));
    }
    return list;
}

static json_t *list_obstacles(const pmk_context *context)
{
    json_t *list = json_array();
    pmk_obstacle it = {.size = sizeof it};
    for (int n = 0; pmk_obstacle_get(context, n, &it) == PMK_OK; n++)
        json_array_append_new(
            list, json_pack("{ss ss ss}", "name", it.name, "message", it.message, "hint", it.hint));
    return list;
}

static json_t *json_known(int64_t number)
{
    return json_number_or_null(number, PMK_HOST_UNKNOWN);
}

static json_t *describe_constants(const pmk_topology *it)
{
    return json_pack("{so so so so so so}", "smt_on", json_known(it->smt_on), "cpus",
                     json_known(it->cpus), "packages", json_known(it->packages), "cores",
                     json_known(it->cores), "tsc_hz", json_known(it->tsc_hz), "slots",
                     json_known(it->slots));
}

static json_t *list_cpus(const pmk_context *context)
{
    json_t *list = json_array();
    pmk_cpu_info it = {.size = sizeof it};
    for (int cpu = 0; pmk_cpu_get(context, cpu, &it) == PMK_OK; cpu = it.cpu + 1)
        json_array_append_new(list,
                              json_pack("{si so so so so}", "cpu", (int)it.cpu, "core",
                                        json_known(it.core), "die", json_known(it.die), "package",
                                        json_known(it.package), "node", json_known(it.node)));
    return list;
}

static json_t *describe(const pmk_context *context, const pmk_host_info *host,
                        const pmk_topology *topology)
{
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"cpuid", json_text_or_null(host->cpuid)},
        {"cpu_name", json_text_or_null(host->cpu_name)},
        {"kernel", json_text_or_null(host->kernel)},
        {"recorded", json_boolean(host->flags & PMK_HOST_RECORDED)},
        {"assumed", json_boolean(host->flags & PMK_HOST_ASSUMED)},
        {"guest", json_boolean(host->flags & PMK_HOST_GUEST)},
        {"core_pmu", json_boolean(host->flags & PMK_HOST_CORE_PMU)},
        {"privileged", json_boolean(host->flags & PMK_HOST_PRIVILEGED)},
        {"online_cpus", json_text_or_null(host->online_cpus)},
        {"smt", json_switch(host->smt)},
        {"nmi_watchdog", json_switch(host->nmi_watchdog)},
        {"perf_event_paranoid", json_known(host->paranoid)},
        {"counters", json_known(host->counters)},
        {"fixed_counters", json_known(host->fixed_counters)},
        {"constants", describe_constants(topology)},
        {"topology", list_cpus(context)},
        {"pmus", list_pmus(context, false)},
        {"kernel_pmus", list_pmus(context, true)},
        {"obstacles", list_obstacles(context)},
    };
    json_t *report = json_object();
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        json_object_set_new(report, members[i].key, members[i].value);
    return report;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static void print_label(const char *label)
{
    cli_pad(stdout, cli_put(stdout, CLI_BOLD, label), LABEL_WIDTH, 1);
}

static void print_machine(const pmk_host_info *host, const pmk_topology *topology)
{
    print_label("CPU");
    printf("%s%s%s%s\n", *host->cpuid ? host->cpuid : "not identified", *host->cpu_name ? "  " : "",
           host->cpu_name, host->flags & PMK_HOST_ASSUMED ? " (given, not detected)" : "");
    print_label("Machine");
    printf("%s%s", host->flags & PMK_HOST_RECORDED ? "recorded" : "this one",
           host->flags & PMK_HOST_GUEST ? ", virtual" : "");
    if (*host->online_cpus)
        printf(", CPUs %s", host->online_cpus);
    if (topology->cores != PMK_HOST_UNKNOWN && topology->packages != PMK_HOST_UNKNOWN)
        printf(" on %d core%s in %d package%s", (int)topology->cores,
               topology->cores == 1 ? "" : "s", (int)topology->packages,
               topology->packages == 1 ? "" : "s");
    if (host->smt != PMK_HOST_UNKNOWN)
        printf(", SMT %s", host->smt ? "on" : "off");
    if (host->counters != PMK_HOST_UNKNOWN)
        printf(", %d general and %d fixed counters", (int)host->counters,
               (int)host->fixed_counters);
    putchar('\n');
    if (!*host->kernel)
        return;
    print_label("Kernel");
    printf("%s", host->kernel);
    if (host->paranoid != PMK_HOST_UNKNOWN)
        printf(", perf_event_paranoid %d%s", (int)host->paranoid,
               host->flags & PMK_HOST_PRIVILEGED ? ", which does not bind this user" : "");
    putchar('\n');
}

/* The boxes of one model share a line. */
static void print_pmus(const json_t *pmus)
{
    printf("\n%sPMUs%s\n", cli_style(stdout, CLI_BOLD), cli_style(stdout, CLI_PLAIN));
    for (size_t i = 0, end; i < json_array_size(pmus); i = end) {
        const json_t *pmu = json_array_get(pmus, i);
        const char *model = text_at(pmu, "model"), *cpus = text_at(pmu, "cpus");
        for (end = i + 1; !strcmp(text_at(json_array_get(pmus, end), "model"), model);)
            end++;
        printf("  ");
        cli_pad(stdout, cli_put(stdout, CLI_CYAN, end - i > 1 ? model : text_at(pmu, "name")),
                NAME_WIDTH, 2);
        cli_put(stdout, CLI_PLAIN, text_at(pmu, "title"));
        if (json_is_true(json_object_get(pmu, "from_pack")))
            printf(" (from a pack)");
        if (*text_at(pmu, "kernel_pmu")) {
            printf("; ");
            cli_put(stdout, CLI_PLAIN, text_at(pmu, "kernel_pmu"));
        }
        if (end - i > 1)
            printf(" and %zu more", end - i - 1);
        printf("%s%s\n", *cpus ? " on CPUs " : "", cpus);
    }
}

static bool has_model(const json_t *pmus, const char *kernel_pmu)
{
    for (size_t i = 0; i < json_array_size(pmus); i++)
        if (!strcmp(text_at(json_array_get(pmus, i), "kernel_pmu"), kernel_pmu))
            return true;
    return false;
}

static void print_other_pmus(const json_t *kernel_pmus, const json_t *pmus)
{
    enum { WIDTH = 98 };
    size_t column = 0;
    for (size_t i = 0; i < json_array_size(kernel_pmus); i++) {
        const char *name = text_at(json_array_get(kernel_pmus, i), "name");
        if (has_model(pmus, name))
            continue;
        if (!column)
            printf("\n%sAlso in sysfs, for PMU/TERMS/%s", cli_style(stdout, CLI_BOLD),
                   cli_style(stdout, CLI_PLAIN));
        if (!column || column + strlen(name) > WIDTH)
            column = (size_t)printf("\n ");
        column += (size_t)printf(" %s", name);
    }
    printf("%s", column ? "\n" : "");
}

static void print_obstacles(const json_t *obstacles)
{
    printf("\n%s%s%s\n", cli_style(stdout, CLI_BOLD),
           json_array_size(obstacles) ? "In the way of counting"
                                      : "Nothing is in the way of counting.",
           cli_style(stdout, CLI_PLAIN));
    for (size_t i = 0; i < json_array_size(obstacles); i++) {
        printf("  ");
        cli_put(stdout, CLI_YELLOW, text_at(json_array_get(obstacles, i), "message"));
        printf("\n    %s\n", text_at(json_array_get(obstacles, i), "hint"));
    }
}

static int run(struct cli *cli)
{
    if (cli_open_context(cli) != CLI_OK)
        return CLI_FAILED;
    const char *folder = cli_option(cli, "record");
    pmk_host_info host = {.size = sizeof host};
    pmk_error error;
    if ((folder && pmk_host_record(cli->context, folder, &error)) ||
        pmk_kernel_scan(cli->context, PMK_SCAN_PMUS, &error))
        return cli_report(&error, NULL);
    pmk_host_get(cli->context, &host);
    pmk_topology topology = {.size = sizeof topology};
    pmk_topology_get(cli->context, &topology);
    json_t *report = describe(cli->context, &host, &topology);
    if (cli->json)
        return cli_json_print(stdout, report);
    print_machine(&host, &topology);
    print_pmus(json_object_get(report, "pmus"));
    print_other_pmus(json_object_get(report, "kernel_pmus"), json_object_get(report, "pmus"));
    print_obstacles(json_object_get(report, "obstacles"));
    json_decref(report);
    if (folder) {
        printf("\nRecorded in ");
        cli_put(stdout, CLI_PLAIN, folder);
        printf("; --host replays it.\n");
    }
    return CLI_OK;
}

static const struct cli_option options[] = {
    {"record", 0, "DIR", "also record the machine in this folder, for --host"},
    {0},
};

const struct cli_command cli_host = {
    .name = "host",
    .summary = "show the machine, its PMUs, and what keeps you from counting",
    .help =
        "It reads files and opens no counter. The folder for --record must be new, empty or an\n"
        "earlier recording.\n"
        "\n"
        "Examples:\n"
        "  pmukit host\n"
        "  pmukit host --record node17\n"
        "  pmukit host --cpuid GenuineIntel-6-97-2\n",
    .options = options,
    .run = run,
};
