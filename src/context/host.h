/* For the layers above, which need to know that memory or descriptors ran out, but not the rest of
 * a context. */
#ifndef PMK_CONTEXT_HOST_H
#define PMK_CONTEXT_HOST_H

#include "host/exhaustion.h"

#include <pmukit/context.h>

const struct pmk_host *pmk_host_of(const pmk_context *context);
bool pmk_is_disabled(const pmk_context *context, const char *pmu);

#endif
