/* Why no present PMU has an event, or one of its unit masks. */
#ifndef PMK_LOOKUP_DIAGNOSE_H
#define PMK_LOOKUP_DIAGNOSE_H

#include "context/context.h"

/* The hint for a name that only the sysfs of a machine given by its CPU's identity could have. */
#define PMK_NEEDS_SYSFS                                                                            \
    "the kernel's own names are in that machine's sysfs: run \"pmukit host --record DIR\" there, " \
    "and give --host DIR here"

/* `searched` is the unit that the prefix named, or has no model. */
__attribute__((cold)) pmk_status pmk_explain_event(const pmk_context *context,
                                                   struct pmk_input input, struct pmk_word name,
                                                   struct pmk_unit searched, pmk_error *error);
/* As pmk_explain(), but it knows which other models have a unit mask that this one lacks. */
__attribute__((cold)) pmk_status pmk_explain_attribute(const pmk_context *context,
                                                       const struct pmk_request *request,
                                                       pmk_error *error);

#endif
