/* Threads race to start libpfm 3, and dispatch while others are still starting it. */
#include "race.h"

#include <perfmon/pfmlib.h>

int start(void)
{
    return pfm_initialize();
}

static uint64_t work(int thread)
{
    static pfmlib_input_param_t inputs[THREADS];
    static pfmlib_output_param_t outputs[THREADS];
    pfmlib_input_param_t *in = &inputs[thread];
    char name[256];
    in->pfp_event_count = 2;
    in->pfp_dfl_plm = PFM_PLM3;
    for (int round = 0; round < 10; round++) {
        EXPECT(!start());
        EXPECT(!pfm_get_cycle_event(&in->pfp_events[0]));
        EXPECT(!pfm_get_inst_retired_event(&in->pfp_events[1]));
        EXPECT(!pfm_dispatch_events(in, NULL, &outputs[thread], NULL));
        EXPECT(!pfm_get_full_event_name(&in->pfp_events[1], name, sizeof name));
    }
    return digest(name, outputs[thread].pfp_pmcs[1].reg_value);
}

void run(char **events)
{
    (void)events;
    race(work);
}
