#include "client.h"

#include <pmc.h>

void use_pmc(void)
{
    printf("pmc %#x\n", (unsigned)pmc_get_counter_class());
}
