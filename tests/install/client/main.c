#include "client.h"

int main(void)
{
    void (*const uses[])(void) = {use_pmukit, use_pfm, use_pfm3, use_pmc};
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++)
        if (uses[i])
            uses[i]();
    return 0;
}
