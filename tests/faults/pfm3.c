/* Takes two events through libpfm 3's interface. */
#include "steps.h"

#include <perfmon/pfmlib.h>
#include <stdlib.h>

static int blamed(int result)
{
    if (result && result != PFMLIB_ERR_NOMEM && result != PFMLIB_ERR_NOTSUPP)
        printf("misleading: %s\n", pfm_strerror(result));
    return result;
}

int main(void)
{
    static pfmlib_input_param_t in = {.pfp_event_count = 2, .pfp_dfl_plm = PFM_PLM3};
    static pfmlib_output_param_t out;
    char *description;
    /* The second start frees what the first one made. */
    if (!STEP(blamed(pfm_force_pmu(PFMLIB_GEN_IA64_PMU))) || !STEP(blamed(pfm_initialize())) ||
        !STEP(blamed(pfm_get_cycle_event(&in.pfp_events[0]))) ||
        !STEP(blamed(pfm_get_inst_retired_event(&in.pfp_events[1]))) ||
        !STEP(blamed(pfm_dispatch_events(&in, NULL, &out, NULL))) ||
        !STEP(blamed(pfm_get_event_description(in.pfp_events[0].event, &description))))
        return 1;
    puts(description);
    free(description);
    for (unsigned i = 0; i < out.pfp_pmc_count; i++)
        printf("%u %llx\n", out.pfp_pmcs[i].reg_num, out.pfp_pmcs[i].reg_value);
    return 0;
}
