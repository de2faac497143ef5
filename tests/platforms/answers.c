/* Prints what the shared libraries make of each line `PMU <tab> LEVELS <tab> EVENT` of the input,
 * in a form that must be the same on every platform. */
#include <inttypes.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pmukit/pmukit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLANNED = 12 };

static pmk_context *context;
static pmk_encoding planned[MAX_PLANNED];
static size_t planned_count;

static void print_codes(const uint64_t *codes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf(" %#" PRIx64, codes[i]);
}

static void ask_libpfm_raw(const char *event, int levels)
{
    uint64_t codes[8];
    char *name = NULL;
    pfm_pmu_encode_arg_t arg = {.codes = codes, .fstr = &name, .size = sizeof arg, .count = 8};
    int status = pfm_get_os_event_encoding(event, levels, PFM_OS_NONE, &arg);
    printf("  raw %d %s", status, name ? name : "-");
    print_codes(codes, status ? 0 : (size_t)arg.count);
    putchar('\n');
    free(name);
}

/* perf_event_attr's flags are bit fields, so only the compiler knows their places. */
#ifdef __linux__
typedef struct perf_event_attr attr_t;
#else
typedef struct {
    uint32_t type, size;
    uint64_t config, sample_period, sample_type, read_format;
    uint64_t : 2, pinned : 1, exclusive : 1, exclude_user : 1, exclude_kernel : 1, exclude_hv : 1;
    uint64_t : 3, freq : 1, : 4, precise_ip : 2, : 2, exclude_host : 1, exclude_guest : 1;
    uint64_t wakeup, config1, config2, rest[7];
} attr_t;
#endif

static void ask_libpfm_perf(const char *event, int levels, pfm_os_t os)
{
    attr_t attr = {.size = sizeof attr};
    char *name = NULL;
    pfm_perf_encode_arg_t arg = {.attr = (void *)&attr, .fstr = &name, .size = sizeof arg};
    int status = pfm_get_os_event_encoding(event, levels, os, &arg);
    const uint64_t fields[] = {
        attr.type,       attr.config,     attr.config1,      attr.config2,      attr.sample_period,
        attr.freq,       attr.pinned,     attr.exclusive,    attr.exclude_user, attr.exclude_kernel,
        attr.exclude_hv, attr.precise_ip, attr.exclude_host, attr.exclude_guest};
    printf("  perf %d %s %d", status, name ? name : "-", arg.cpu);
    print_codes(fields, sizeof fields / sizeof *fields);
    putchar('\n');
    free(name);
}

static void ask_pmukit(const char *event)
{
    pmk_encoding encoding;
    pmk_error error;
    if (pmk_encode(context, event, NULL, &encoding, &error)) {
        printf("  refused %s: %s\n", pmk_status_name(error.code), error.message);
        return;
    }
    printf("  encoded %s %#" PRIx64, encoding.name, encoding.perf.config);
    print_codes(encoding.codes, encoding.code_count);
    if (planned_count < MAX_PLANNED)
        planned[planned_count++] = encoding;

    pmk_decoding best;
    size_t count;
    if (pmk_decode(context, encoding.codes, encoding.code_count, NULL, &best, 1, &count, &error))
        printf("\n  not decoded: %s\n", error.message);
    else
        printf("\n  decoded %s\n", best.encoding.name);
}

static void print_plan(void)
{
    pmk_plan *plan = NULL;
    pmk_error error;
    if (planned_count && pmk_plan_new(context, planned, planned_count, NULL, &plan, &error))
        printf("  no plan: %s\n", error.message);
    pmk_placement at = {.size = sizeof at};
    pmk_register_info info = {.size = sizeof info};
    for (int i = 0; plan && pmk_placement_get(plan, i, &at) == PMK_OK; i++) {
        printf("  planned %d: pass %d, counter %d", at.event, at.pass, at.counter);
        for (int n = 0; pmk_register_get(plan, i, n, &info) == PMK_OK; n++)
            printf(", %s %" PRId64 " %#" PRIx64, info.name, info.address, info.value);
        putchar('\n');
    }
    pmk_plan_free(plan);
    planned_count = 0;
}

static void switch_to(const char *pmu)
{
    static char setting[128]; /* Windows has no setenv */
    print_plan();
    pmk_context_free(context);
    pfm_terminate();
    snprintf(setting, sizeof setting, "LIBPFM_FORCE_PMU=%s", pmu);
    putenv(setting);
    pmk_context_options options = {.size = sizeof options, .pmu = pmu};
    if (pfm_initialize() || pmk_context_new(&options, &context, NULL)) {
        fprintf(stderr, "answers: cannot select %s\n", pmu);
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    char current[64] = "", pmu[64], levels[16], event[1024];
    while (scanf("%63s %15s %1023[^\n]", pmu, levels, event) == 3) {
        if (strcmp(pmu, current) != 0)
            switch_to(memcpy(current, pmu, sizeof pmu));
        printf("%s %s %s\n", pmu, levels, event);
        int mask = (int)strtol(levels, NULL, 0);
        ask_libpfm_raw(event, mask);
        ask_libpfm_perf(event, mask, PFM_OS_PERF_EVENT);
        ask_libpfm_perf(event, mask, PFM_OS_PERF_EVENT_EXT);
        ask_pmukit(event);
    }
    print_plan();
    return feof(stdin) ? EXIT_SUCCESS : EXIT_FAILURE;
}
