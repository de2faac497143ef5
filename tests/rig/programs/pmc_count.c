/* pmc_count EVENT...
 *
 * Puts each event on the next counter of libpmc, ticks 7 times, and prints their values. */
#include "simpmu.h"

#include <inttypes.h>
#include <pmc.h>

int main(int argc, char **argv)
{
    for (int counter = 0; counter < argc - 1; counter++)
        if (pmc_configure_counter(counter, argv[counter + 1], 0, 0) || pmc_start_counter(counter))
            err(1, "%s", argv[counter + 1]);
    tick(7, 0);
    for (int counter = 0; counter < argc - 1; counter++) {
        uint64_t value;
        if (pmc_stop_counter(counter) || pmc_get_counter_value(counter, &value))
            err(1, "%s", argv[counter + 1]);
        printf("%" PRIu64 "\n", value);
    }
    return 0;
}
