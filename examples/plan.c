/* From event names to the registers that count them.
 *
 *     plan skl L1D_PEND_MISS.PENDING OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE cycles
 */
#include <inttypes.h>
#include <pmukit/pmukit.h>
#include <stdio.h>
#include <stdlib.h>

static void print_plan(const pmk_plan *plan)
{
    pmk_placement placement = {.size = sizeof placement};
    pmk_register_info info = {.size = sizeof info};
    for (int i = 0; pmk_placement_get(plan, i, &placement) == PMK_OK; i++) {
        printf("pass %d, counter %d: %s\n", placement.pass + 1, placement.counter,
               placement.encoding->name);
        for (int n = 0; pmk_register_get(plan, i, n, &info) == PMK_OK; n++) {
            printf("  %s", info.name);
            if (info.address != PMK_ADDRESS_UNKNOWN)
                printf(" (0x%" PRIx64 ")", (uint64_t)info.address);
            printf(" = 0x%" PRIx64 "\n", info.value);
        }
    }
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: plan PMU EVENT...\n", stderr);
        return 2;
    }
    size_t count = (size_t)argc - 2;
    pmk_encoding *events = calloc(count, sizeof *events);
    if (!events) {
        perror("plan");
        return 1;
    }
    pmk_context_options options = {.size = sizeof options, .pmu = argv[1]};
    pmk_context *context = NULL;
    pmk_plan *plan = NULL;
    pmk_error error;

    pmk_status status = pmk_context_new(&options, &context, &error);
    for (size_t i = 0; i < count && status == PMK_OK; i++)
        status = pmk_encode(context, argv[i + 2], NULL, &events[i], &error);
    if (status == PMK_OK)
        status = pmk_plan_new(context, events, count, NULL, &plan, &error);

    if (status == PMK_OK)
        print_plan(plan);
    else
        fprintf(stderr, "plan: %s\n", error.message);
    pmk_plan_free(plan);
    pmk_context_free(context);
    free(events);
    return status == PMK_OK ? 0 : 1;
}
