/* The native API in one page: encode [EVENT]...
 * With no event, it walks this machine's PMUs, their events, unit masks and modifiers. */
#include <inttypes.h>
#include <pmukit/pmukit.h>
#include <stdio.h>

static void show_event(const pmk_context *context, int pmu, int number)
{
    pmk_event_info event = {.size = sizeof event};
    pmk_umask_info umask = {.size = sizeof umask};
    pmk_modifier_info modifier = {.size = sizeof modifier};
    pmk_event_get(context, pmu, number, PMK_DIALECT_NATIVE, &event);
    printf("  %s: %s\n", event.name, event.description);
    for (int i = 0; !pmk_umask_get(context, pmu, number, i, &umask); i++)
        printf("    %s: %s\n", umask.name, umask.description);
    printf("    modifiers:");
    for (int i = 0; !pmk_modifier_get(context, pmu, number, PMK_DIALECT_NATIVE, i, &modifier); i++)
        printf(" %s", modifier.name);
    putchar('\n');
}

static void show_pmus(const pmk_context *context)
{
    for (int n = 0, pmu; (pmu = pmk_pmu_present(context, n)) >= 0; n++) {
        pmk_pmu_info info = {.size = sizeof info};
        pmk_pmu_get(context, pmu, &info);
        printf("%s: %s\n", info.name, info.title);
        for (int event = 0; event < info.event_count; event++)
            show_event(context, pmu, event);
    }
}

static int encode(const pmk_context *context, const char *text)
{
    pmk_encoding encoding;
    pmk_error error;
    if (pmk_encode(context, text, NULL, &encoding, &error)) {
        fprintf(stderr, "%s\n%s\n", error.message, error.hint);
        return 1;
    }
    printf("%s:", encoding.name);
    for (uint32_t i = 0; i < encoding.code_count; i++)
        printf(" 0x%" PRIx64, encoding.codes[i]);
    printf(", perf type %" PRId64 " config 0x%" PRIx64 "\n", encoding.perf.type,
           encoding.perf.config);
    return 0;
}

int main(int argc, char **argv)
{
    pmk_context *context;
    pmk_error error;
    if (pmk_context_new(NULL, &context, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    int status = 0;
    if (argc < 2)
        show_pmus(context);
    for (int i = 1; i < argc; i++)
        status |= encode(context, argv[i]);
    pmk_context_free(context);
    return status;
}
