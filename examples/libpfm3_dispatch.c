/* From event names to the registers that count them, with libpfm 3's interface.
 *
 *     cc -I /usr/local/include/pfm3 libpfm3_dispatch.c -lpfm3 -o libpfm3_dispatch
 *     ./libpfm3_dispatch [EVENT[:MASK]...]...
 *     LIBPFM_FORCE_PMU=3 ./libpfm3_dispatch L1D_READS_SET0 L2_REFERENCES
 */
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <stdlib.h>

static void check(pfm_err_t status, const char *what)
{
    if (status == PFMLIB_SUCCESS)
        return;
    fprintf(stderr, "%s: %s\n", what, pfm_strerror(status));
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    static pfmlib_input_param_t in; /* static, so that both start as zeros */
    static pfmlib_output_param_t out;
    char name[1024];

    check(pfm_initialize(), "this CPU");
    check(argc < PFMLIB_MAX_PMCS ? PFMLIB_SUCCESS : PFMLIB_ERR_NOASSIGN, "these events");
    in.pfp_dfl_plm = PFM_PLM3; /* count user code */
    for (int i = 1; i < argc; i++)
        check(pfm_find_full_event(argv[i], &in.pfp_events[in.pfp_event_count++]), argv[i]);
    if (argc == 1) {
        check(pfm_get_cycle_event(&in.pfp_events[in.pfp_event_count++]), "cycles");
        check(pfm_get_inst_retired_event(&in.pfp_events[in.pfp_event_count++]), "instructions");
    }
    check(pfm_dispatch_events(&in, NULL, &out, NULL), "these events");

    check(pfm_get_pmu_name(name, sizeof name), "the PMU's name");
    puts(name);
    for (unsigned i = 0; i < out.pfp_pmc_count; i++) {
        const pfmlib_reg_t *pmc = &out.pfp_pmcs[i];
        printf("PMC%u at %#llx = %#llx", pmc->reg_num, pmc->reg_addr, pmc->reg_value);
        if (i < in.pfp_event_count) {
            check(pfm_get_full_event_name(&in.pfp_events[i], name, sizeof name), "an event's name");
            printf(", then PMD%u counts %s", out.pfp_pmds[i].reg_num, name);
        }
        putchar('\n');
    }
    return EXIT_SUCCESS;
}
