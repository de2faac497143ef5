/* Threads race to start libpfm4, and to have ids handed out to its PMUs. */
#include "race.h"

#include <perfmon/pfmlib_perf_event.h>
#include <stdlib.h>

enum { ROUNDS = 10 };

static char **events;

int start(void)
{
    return pfm_initialize();
}

static uint64_t encode_all(void)
{
    uint64_t sum = 0;
    for (char **event = events; *event; event++) {
        struct perf_event_attr attr = {.size = sizeof attr};
        pfm_event_info_t info = {0};
        char *name;
        int index;
        EXPECT(!pfm_get_perf_event_encoding(*event, PFM_PLM3, &attr, &name, &index));
        EXPECT(pfm_find_event(*event) >= 0 && !pfm_get_event_info(index, PFM_OS_NONE, &info));
        sum += digest(name, attr.config) + digest(info.name, (uint64_t)index);
        free(name);
    }
    return sum;
}

static uint64_t list_present(int first)
{
    uint64_t sum = 0;
    for (int i = 0; i < PFM_PMU_MAX; i++) {
        pfm_pmu_info_t info = {0};
        if (!pfm_get_pmu_info((pfm_pmu_t)((first + i) % PFM_PMU_MAX), &info) && info.is_present)
            sum += digest(info.name, (uint64_t)info.pmu * 10000 + (uint64_t)info.nevents);
    }
    return sum;
}

static uint64_t work(int thread)
{
    EXPECT(!start());
    uint64_t sum = thread % 2 ? encode_all() : 0;
    sum += list_present(thread * 100);
    return sum + (thread % 2 ? 0 : encode_all());
}

void run(char **given)
{
    events = given;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t raced = race(work);
        EXPECT(raced == work(0));
        pfm_terminate();
    }
}
