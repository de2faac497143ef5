/* Calls that libpfm4 4.13 lacks or does not survive. Prints each that goes wrong. */
#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>
#include <string.h>

static int failures;

#define EXPECT(condition) \
    ((condition) ? (void)0 : (void)(failures += printf("line %d: %s\n", __LINE__, #condition) > 0))

static void one_call(void)
{
    struct perf_counter_attr attr = {.pinned = 1, .sample_period = 7};
    EXPECT(pfm_get_perf_counter_attr("INST_RETIRED:ANY_P", &attr) == PFM_SUCCESS);
    EXPECT(attr.type == PERF_TYPE_RAW && attr.config == 0xc0);
    EXPECT(!attr.exclude_user && !attr.exclude_kernel && attr.pinned && attr.sample_period == 7);
    EXPECT(pfm_get_perf_counter_attr("INST_RETIRED:ANY_P:u", &attr) == PFM_SUCCESS);
    EXPECT(!attr.exclude_user && attr.exclude_kernel);
    EXPECT(pfm_get_perf_counter_attr("NO_SUCH_EVENT", &attr) == PFM_ERR_NOTFOUND);
    EXPECT(pfm_get_perf_counter_attr(NULL, &attr) == PFM_ERR_INVAL);
    EXPECT(pfm_get_perf_counter_attr("INST_RETIRED", NULL) == PFM_ERR_INVAL);
}

static void short_codes(void)
{
    uint64_t room[2] = {7, 7};
    char kept, *name = &kept;
    pfm_pmu_encode_arg_t arg = {.codes = room, .fstr = &name, .count = 1, .idx = -5};
    EXPECT(pfm_get_os_event_encoding("OFFCORE_RESPONSE_0", PFM_PLM3, PFM_OS_NONE, &arg) ==
           PFM_ERR_TOOSMALL);
    EXPECT(room[0] == 7 && room[1] == 7 && arg.count == 1 && arg.idx == -5 && name == &kept);
}

/* The block has just the first ABI size, so that a sanitizer sees any access past it. */
static void short_attr(void)
{
    uint32_t *attr = calloc(1, PERF_ATTR_SIZE_VER0);
    pfm_perf_encode_arg_t arg = {.attr = (void *)attr};
    EXPECT(!pfm_get_os_event_encoding("OFFCORE_RESPONSE_0", PFM_PLM3, PFM_OS_PERF_EVENT, &arg));
    EXPECT(attr[0] == PERF_TYPE_RAW && attr[1] == 0);
    attr[1] = 8;
    EXPECT(pfm_get_os_event_encoding("BACLEARS", PFM_PLM3, PFM_OS_PERF_EVENT, &arg) ==
           PFM_ERR_INVAL);
    free(attr);
}

static void odd_strings(void)
{
    char text[8192] = "INST_RETIRED";
    size_t length = strlen(text);
    for (int i = 0; i < 70; i++)
        length += (size_t)snprintf(text + length, sizeof text - length, ":ANY_P");
    EXPECT(pfm_find_event(text) == pfm_find_event("INST_RETIRED"));
    memset(text, 'A', sizeof text - 1);
    EXPECT(pfm_find_event(text) == PFM_ERR_TOOMANY);
    EXPECT(pfm_find_event("") == PFM_ERR_NOTFOUND);
    EXPECT(pfm_find_event("INST_RETIRED,BACLEARS") == PFM_ERR_INVAL);
    struct perf_event_attr attr = {0};
    EXPECT(pfm_get_perf_counter_attr("INST_RETIRED:ANY_P=1", &attr) == PFM_ERR_ATTR);
    EXPECT(pfm_find_event("INST_RETIRED ") == PFM_ERR_INVAL);
}

static void alias_has_its_events_flags(void)
{
    pfm_event_info_t info = {.size = sizeof info};
    EXPECT(!pfm_get_event_info(pfm_find_event("MEM_LOAD_UOPS_RETIRED"), PFM_OS_NONE, &info));
    EXPECT(info.equiv && info.is_precise && info.support_hw_smpl);
}

int main(void)
{
    struct perf_event_attr attr = {0};
    EXPECT(pfm_get_perf_counter_attr("INST_RETIRED", &attr) == PFM_ERR_NOINIT);
    EXPECT(pfm_initialize() == PFM_SUCCESS);
    one_call();
    short_codes();
    short_attr();
    odd_strings();
    alias_has_its_events_flags();
    pfm_terminate();
    return failures > 0;
}
