/* Decoding what is in no table: the names that the kernel gives, and perf's own spellings. */
#ifndef PMK_CONTEXT_DECODE_H
#define PMK_CONTEXT_DECODE_H

#include <pmukit/decode.h>
#include <stdbool.h>

/* Finds a tracepoint, a breakpoint, an event of sysfs, or a generic event of one core type. `only`
 * is the one PMU of sysfs to search, or -1. False, with `encoding` untouched, if there is none. */
bool pmk_decode_by_kernel(const pmk_context *context, const pmk_perf *perf, int only,
                          pmk_encoding *encoding);

#endif
