/* Threads race to be the first to call libpmc, and then all work one counter. */
#include "race.h"

#include <pmc.h>

int start(void)
{
    return !pmc_get_num_counters();
}

static uint64_t work(int thread)
{
    uint64_t value;
    const struct pmc_event *events = pmc_get_counter_event_list();
    EXPECT(!start() && events);
    /* Any of these may fail, since another thread has got in between. */
    for (int round = 0; round < 10; round++) {
        if (round == thread)
            pmc_configure_counter(0, "page-faults", 0, 0);
        pmc_start_counter(0);
        pmc_get_counter_value(0, &value);
        pmc_stop_counter(0);
    }
    return digest(events->name, (uintptr_t)events);
}

void run(char **events)
{
    (void)events;
    race(work);
}
