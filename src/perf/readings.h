/* Encodes a string in any spelling. src/api calls this for what its fast path leaves over. */
#ifndef PMK_PERF_READINGS_H
#define PMK_PERF_READINGS_H

#include "context/context.h"

/* `options` have been checked. `count` may come out above `capacity`. */
pmk_status pmk_encode_spelled(const pmk_context *context, const char *text,
                              const pmk_encode_options *options, pmk_encoding *encodings,
                              size_t capacity, size_t *count, pmk_error *error);
pmk_status pmk_find_spelled(const pmk_context *context, const char *text, int *pmu, int *event,
                            pmk_error *error);

#endif
