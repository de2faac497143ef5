/* The contents of procfs, sysfs and tracefs, and CPU identities. Input: a machine's files. */
#include "fuzz.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    return mutate_piece(data, size, room, seed, seed & 1 ? "\n" : "\n\t :=,-/");
}

static void use_machine(const pmk_context *context)
{
    static const char *const strings[] = {"cycles:P",      "r1a8:u",     "cpu/event=0x3c,umask=1/u",
                                          "sched:sched_*", "imc/reads/", "reads"};
    const char *warning;
    for (size_t i = 0; (warning = pmk_context_warning(context, i)); i++)
        check_printable(warning);
    pmk_host_info info = {.size = sizeof info};
    CHECK(!pmk_host_get(context, &info), "no facts");
    pmk_obstacle obstacle = {.size = sizeof obstacle};
    for (int i = 0; !pmk_obstacle_get(context, i, &obstacle); i++)
        check_printable(obstacle.message);

    pmk_encode_options options = {.size = sizeof options};
    pmk_encoding encoding;
    for (size_t i = 0; i < PMK_COUNT_OF(strings); i++) {
        if (pmk_encode(context, strings[i], &options, &encoding, NULL))
            continue;
        check_encode(context, strings[i], options, &encoding);
        check_plan(context, &encoding, 1, NULL);
    }
    int first = pmk_pmu_count(context);
    pmk_kernel_scan(context, PMK_SCAN_PMUS | PMK_SCAN_TRACEPOINTS, NULL);
    pmk_pmu_info pmu = {.size = sizeof pmu};
    while (!pmk_pmu_get(context, first - 1, &pmu) && pmu.flags & PMK_PMU_FROM_KERNEL)
        first--;
    for (; first < pmk_pmu_count(context); first++)
        use_pmu(context, first);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    pmk_context_options options = {.size = sizeof options, .host = empty_folder()};
    write_files(options.host, (struct input){data, size});
    pmk_context *context;
    pmk_error error;
    pmk_status status = pmk_context_new(&options, &context, &error);
    if (status) {
        check_error(status, &error, size);
        return 0;
    }
    use_machine(context);
    pmk_context_free(context);
    CHECK(!run_command((const char *[]){"host", "--host", options.host, NULL}), "host");
    return 0;
}
