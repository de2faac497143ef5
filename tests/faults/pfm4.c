/* usage: pfm4 EVENT...   Takes events through libpfm4's interface. */
#include "steps.h"

#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>

static int blamed(int result)
{
    if (result < 0 && result != PFM_ERR_NOMEM && result != PFM_ERR_NOTSUPP)
        printf("misleading: %s\n", pfm_strerror(result));
    return result < 0 ? result : 0;
}

static bool encode(const char *event)
{
    char *name = NULL;
    int index;
    struct perf_event_attr attr = {.size = sizeof attr};
    pfm_pmu_encode_arg_t raw = {.fstr = &name};
    pfm_event_info_t info = {0};
    if (!STEP(blamed(pfm_get_perf_event_encoding(event, PFM_PLM3, &attr, NULL, NULL))) ||
        !STEP(blamed(index = pfm_find_event(event))) ||
        !STEP(blamed(pfm_get_event_info(index, PFM_OS_NONE, &info))) ||
        !STEP(blamed(pfm_get_os_event_encoding(event, PFM_PLM3, PFM_OS_NONE, &raw))))
        return false;
    printf("%s %s %u %" PRIx64 " %" PRIx64 "\n", name, info.name, attr.type, attr.config,
           raw.codes[0]);
    free(raw.codes);
    free(name);
    return true;
}

static bool describe(pfm_pmu_t id)
{
    pfm_pmu_info_t info = {0};
    if (!STEP(blamed(pfm_get_pmu_info(id, &info))))
        return false;
    printf("%s %d %d\n", info.name, info.is_present, info.nevents);
    return true;
}

int main(int argc, char **argv)
{
    bool done = STEP(blamed(pfm_initialize()));
    for (int i = 1; done && i < argc; i++)
        done = encode(argv[i]);
    done = done && describe(PFM_PMU_INTEL_SKX_UNC_IMC0) && describe(PFM_PMU_PERF_EVENT);
    pfm_terminate();
    return !done;
}
