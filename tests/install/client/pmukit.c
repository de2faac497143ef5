#include "client.h"

#include <pmukit/pmukit.h>

void use_pmukit(void)
{
    pmk_context_options options = {.size = sizeof options, .pmu = "skl"};
    pmk_context *context;
    pmk_encoding encoding;
    if (pmk_context_new(&options, &context, NULL))
        return;
    if (!pmk_encode(context, "L2_RQSTS.MISS", NULL, &encoding, NULL))
        printf("pmukit %#x\n", (unsigned)encoding.perf.config);
    pmk_context_free(context);
}
