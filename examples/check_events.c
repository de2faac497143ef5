/* Encodes events through libpfm4's interface: check_events EVENT...
 * With no event, it lists the PMUs of this machine. */
#include <perfmon/pfmlib.h>
#include <stdlib.h>

static void list_pmus(void)
{
    puts("Detected PMU models:");
    for (int id = 0; id < PFM_PMU_MAX; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        if (pfm_get_pmu_info((pfm_pmu_t)id, &pmu) == PFM_SUCCESS && pmu.is_present)
            printf("\t[%d, %s, \"%s\"], %d events\n", id, pmu.name, pmu.desc, pmu.nevents);
    }
}

static int check(const char *event)
{
    char *qualified;
    pfm_pmu_encode_arg_t arg = {.fstr = &qualified, .size = sizeof arg};
    pfm_err_t result = pfm_get_os_event_encoding(event, PFM_PLM0 | PFM_PLM3, PFM_OS_NONE, &arg);
    if (result != PFM_SUCCESS) {
        fprintf(stderr, "cannot encode %s: %s (LIBPFM_VERBOSE=1 says why)\n", event,
                pfm_strerror(result));
        return 1;
    }
    pfm_event_info_t info = {.size = sizeof info};
    pfm_pmu_info_t pmu = {.size = sizeof pmu};
    pfm_get_event_info(arg.idx, PFM_OS_NONE, &info);
    pfm_get_pmu_info(info.pmu, &pmu);
    printf("Requested Event: %s\nActual    Event: %s\n", event, qualified);
    printf("PMU            : %s\nIDX            : %d\nCodes          :", pmu.desc, arg.idx);
    for (int i = 0; i < arg.count; i++)
        printf(" 0x%" PRIx64, arg.codes[i]);
    putchar('\n');
    free(arg.codes);
    free(qualified);
    return 0;
}

int main(int argc, char **argv)
{
    if (argc > 1 && argv[1][0] == '-') {
        fputs("usage: check_events [EVENT]...\n", stderr);
        return 2;
    }
    pfm_err_t result = pfm_initialize();
    if (result != PFM_SUCCESS) {
        fprintf(stderr, "cannot initialize libpfm: %s\n", pfm_strerror(result));
        return 1;
    }
    int status = 0;
    if (argc < 2)
        list_pmus();
    for (int i = 1; i < argc; i++)
        status |= check(argv[i]);
    pfm_terminate();
    return status;
}
