/* Prints how a libpfm.so.4 answers calls, good and bad. It uses only what libpfm4 4.13 declares, so
 * that the same program can run on that library and on ours. Run it with LIBPFM_FORCE_PMU=skx. */
#include <perfmon/pfmlib_perf_event.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(expression) printf("%s = %lld\n", #expression, (long long)(expression))
#define BOTH (PFM_PLM0 | PFM_PLM3)

static const char offcore[] = "OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE";

static void layouts(void)
{
    SHOW(sizeof(pfm_pmu_info_t) == PFM_PMU_INFO_ABI0);
    SHOW(sizeof(pfm_event_info_t) == PFM_EVENT_INFO_ABI0);
    SHOW(sizeof(pfm_event_attr_info_t) == PFM_ATTR_INFO_ABI0);
    SHOW(sizeof(pfm_pmu_encode_arg_t) == PFM_RAW_ENCODE_ABI0);
    SHOW(sizeof(pfm_perf_encode_arg_t) == PFM_PERF_ENCODE_ABI0);
    SHOW(offsetof(pfm_event_attr_info_t, dfl_val64));
    SHOW(offsetof(perf_event_attr_t, config2));
    SHOW(PFM_PMU_INTEL_SKX_UNC_CHA3);
    SHOW(PFM_PMU_POWER5p);
    SHOW(PERF_EVENT_MISC_USER + PERF_RECORD_MISC_EXACT + PERF_COUNT_SW_TASK_CLOCK);
    SHOW(PFM_MAJ_VERSION(LIBPFM_VERSION) * 100 + PFM_MIN_VERSION(pfm_get_version()));
    for (int code = 1; code >= PFM_ERR_TOOSMALL - 1; code--)
        puts(pfm_strerror(code));
}

static void uninitialized(void)
{
    pfm_pmu_info_t pmu = {0};
    pfm_event_info_t event = {0};
    pfm_event_attr_info_t attribute = {0};
    pfm_pmu_encode_arg_t raw = {0};
    struct perf_event_attr attr = {0};
    uint64_t *codes = NULL;
    int count = 0;
    SHOW(pfm_get_pmu_info(PFM_PMU_INTEL_SKX, &pmu));
    SHOW(pfm_get_event_info(0, PFM_OS_NONE, &event));
    SHOW(pfm_get_event_attr_info(0, 0, PFM_OS_NONE, &attribute));
    SHOW(pfm_find_event("INST_RETIRED"));
    SHOW(pfm_get_event_next(0));
    SHOW(pfm_get_os_event_encoding("INST_RETIRED", BOTH, PFM_OS_NONE, &raw));
    SHOW(pfm_get_event_encoding("INST_RETIRED", BOTH, NULL, NULL, &codes, &count));
    SHOW(pfm_get_perf_event_encoding("INST_RETIRED", BOTH, &attr, NULL, NULL));
    SHOW(pfm_pmu_validate(PFM_PMU_INTEL_SKX, stdout));
}

static void pmus(void)
{
    struct {
        pfm_pmu_info_t info;
        char more[8];
    } large = {.info.size = sizeof large};
    pfm_pmu_info_t pmu;
    memset(&pmu, 0x55, sizeof pmu);
    pmu.size = 0;
    SHOW(pfm_get_pmu_info(PFM_PMU_INTEL_SKX, &pmu));
    printf("%s %zu %d %d %d %d %d %d %d\n", pmu.name, pmu.size, pmu.pmu, pmu.type, pmu.max_encoding,
           pmu.num_cntrs, pmu.num_fixed_cntrs, pmu.is_present, pmu.is_dfl);
    SHOW(pfm_get_pmu_info(PFM_PMU_INTEL_SNB, &pmu));
    SHOW(pmu.is_present);
    SHOW(pfm_get_pmu_info(PFM_PMU_NONE, &pmu));
    SHOW(pfm_get_pmu_info(PFM_PMU_CELL, &pmu));
    SHOW(pfm_get_pmu_info((pfm_pmu_t)100000, &pmu));
    SHOW(pfm_get_pmu_info(PFM_PMU_INTEL_SKX, NULL));
    pmu = (pfm_pmu_info_t){.size = 8};
    SHOW(pfm_get_pmu_info(PFM_PMU_INTEL_SKX, &pmu));
    SHOW(pmu.name == NULL);
    SHOW(pfm_get_pmu_info(PFM_PMU_INTEL_SKX, &large.info));
    large.info.size = sizeof large;
    large.more[7] = 1;
    SHOW(pfm_get_pmu_info(PFM_PMU_INTEL_SKX, &large.info));
    SHOW(pfm_pmu_validate(PFM_PMU_INTEL_SKX, NULL));
    SHOW(pfm_pmu_validate(PFM_PMU_CELL, stdout));
}

static void attributes(int idx, pfm_os_t os)
{
    pfm_event_info_t event = {0};
    pfm_event_attr_info_t it = {0};
    SHOW(pfm_get_event_info(idx, os, &event));
    printf("%s %" PRIx64 " %d %d %d %d\n", event.name, event.code, event.pmu, event.dtype,
           event.idx == idx, event.is_precise);
    for (int i = 0; i < event.nattrs; i++)
        if (!pfm_get_event_attr_info(idx, i, os, &it))
            printf("attribute %d %s %d %d %d %" PRIx64 "\n", os, it.name, it.type, it.ctrl,
                   it.is_dfl, it.type == PFM_ATTR_UMASK ? it.code : 0);
    SHOW(pfm_get_event_attr_info(idx, event.nattrs, os, &it));
    SHOW(pfm_get_event_attr_info(idx, -1, os, &it));
    SHOW(pfm_get_event_attr_info(idx, 0, os, NULL));
}

static void events(void)
{
    pfm_event_info_t event = {0};
    int idx = pfm_find_event("longest_lat_cache");
    SHOW(idx >= 0 && idx == pfm_find_event("skx::LONGEST_LAT_CACHE:MISS:u"));
    for (int os = 0; os < PFM_OS_MAX; os++)
        attributes(idx, (pfm_os_t)os);
    SHOW(pfm_get_event_info(idx, PFM_OS_MAX, &event));
    SHOW(pfm_get_event_info(idx, PFM_OS_NONE, NULL));
    SHOW(pfm_get_event_info(-1, PFM_OS_NONE, &event));
    SHOW(pfm_get_event_info(idx + 100000, PFM_OS_NONE, &event));
    SHOW(pfm_get_event_next(-1));
    SHOW(pfm_get_event_next(idx + 100000));
    SHOW(pfm_find_event(NULL));
    SHOW(pfm_find_event("NO_SUCH_EVENT"));
    SHOW(pfm_find_event("snb::INST_RETIRED"));
    SHOW(pfm_find_event("INST_RETIRED:NO_SUCH_MASK"));
}

static void raw_codes(void)
{
    uint64_t room[2] = {7, 7}, *codes = NULL;
    char *name = NULL;
    int count = 0, idx;
    pfm_pmu_encode_arg_t arg = {.codes = room, .count = 2};
    SHOW(pfm_get_os_event_encoding(offcore, BOTH, PFM_OS_NONE, &arg));
    SHOW(room[0] + room[1] + (uint64_t)arg.count + arg.size);
    SHOW(arg.idx == pfm_find_event(offcore));
    SHOW(pfm_get_os_event_encoding(NULL, BOTH, PFM_OS_NONE, &arg));
    SHOW(pfm_get_os_event_encoding(offcore, BOTH, PFM_OS_NONE, NULL));
    SHOW(pfm_get_os_event_encoding(offcore, 0x100, PFM_OS_NONE, &arg));
    SHOW(pfm_get_os_event_encoding(offcore, BOTH, PFM_OS_MAX, &arg));
    arg.size = 8;
    SHOW(pfm_get_os_event_encoding(offcore, BOTH, PFM_OS_NONE, &arg));
    SHOW(pfm_get_event_encoding(offcore, BOTH, &name, &idx, &codes, &count));
    printf("%s %d %" PRIx64 "\n", name, count, codes[1]);
    free(name);
    count = 0;
    SHOW(pfm_get_event_encoding(offcore, BOTH, NULL, NULL, &codes, &count));
    free(codes);
    codes = NULL;
    count = 2;
    SHOW(pfm_get_event_encoding(offcore, BOTH, NULL, NULL, &codes, &count));
    free(codes);
    SHOW(pfm_get_event_encoding(offcore, BOTH, NULL, NULL, NULL, &count));
}

static void fill(const char *event, uint32_t size, int pattern)
{
    uint64_t words[sizeof(struct perf_event_attr) / 8];
    struct perf_event_attr attr;
    memset(&attr, pattern, sizeof attr);
    attr.size = size;
    /* libpfm4 clears `pinned`, and refuses to replace a period. We keep the one and replace the
     * other. */
    attr.pinned = attr.freq = 0;
    attr.sample_period = 0;
    pfm_perf_encode_arg_t arg = {.attr = &attr, .cpu = 5};
    printf("%s, size %u: %d", event, size,
           pfm_get_os_event_encoding(event, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &arg));
    memcpy(words, &attr, sizeof words);
    for (size_t i = 0; i < 10; i++)
        printf(" %" PRIx64, words[i]);
    printf(" cpu %d\n", arg.cpu);
}

static void perf_attrs(void)
{
    static const char *const strings[] = {
        "INST_RETIRED:ANY_P",         "INST_RETIRED:ANY_P:k:period=100:cpu=2",
        "INST_RETIRED:ALL:precise=2", "BACLEARS:freq=9",
        "BACLEARS:pinned:excl:mg",    "BACLEARS:c=256",
        "BACLEARS:pinned=0:excl=0",   offcore,
    };
    for (size_t i = 0; i < sizeof strings / sizeof *strings; i++) {
        fill(strings[i], 0, 0);
        fill(strings[i], PERF_ATTR_SIZE_VER2, 0xff);
    }
    struct perf_event_attr attr = {0};
    char *name = NULL;
    SHOW(pfm_get_perf_event_encoding("BACLEARS:period=5", PFM_PLM0, &attr, &name, NULL));
    puts(name ? name : "");
    free(name);
    SHOW(pfm_get_perf_event_encoding("BACLEARS", PFM_PLM0, NULL, NULL, NULL));
    SHOW(pfm_get_perf_event_encoding(NULL, PFM_PLM0, &attr, NULL, NULL));
}

int main(void)
{
    layouts();
    uninitialized();
    SHOW(pfm_initialize());
    SHOW(pfm_initialize());
    pmus();
    events();
    raw_codes();
    perf_attrs();
    pfm_terminate();
    SHOW(pfm_find_event("INST_RETIRED"));
    SHOW(pfm_initialize());
    SHOW(pfm_find_event("INST_RETIRED") >= 0);
    pfm_terminate();
    return 0;
}
