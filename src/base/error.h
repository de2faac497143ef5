/* Filling in a pmk_error. Each function accepts a null `error`, and escapes unprintable bytes. */
#ifndef PMK_BASE_ERROR_H
#define PMK_BASE_ERROR_H

#include "base/text.h"

#include <pmukit/base.h>

struct pmk_span {
    uint32_t start, length;
};

PMK_PRINTF(5, 6)
__attribute__((cold)) void pmk_error_set(pmk_error *error, pmk_status code, struct pmk_span span,
                                         int system_error, const char *format, ...);

/* Adds the way out to an error that is already set. */
PMK_PRINTF(2, 3) __attribute__((cold)) void pmk_hint(pmk_error *error, const char *format, ...);

/* These set the error and give its code. They are macros so that analyzers see the result. */
#define pmk_fail_at(error, code, span, ...) \
    (pmk_error_set(error, code, span, 0, __VA_ARGS__), (pmk_status)(code))
#define pmk_fail(error, code, ...) pmk_fail_at(error, code, ((struct pmk_span){0, 0}), __VA_ARGS__)
#define pmk_fail_memory(error) pmk_fail(error, PMK_ERR_NO_MEMORY, "out of memory")

/* The same, with the system's text for `number` (an errno) after the message. */
#define pmk_fail_system(error, code, number, ...) \
    (pmk_error_set(error, code, (struct pmk_span){0, 0}, number, __VA_ARGS__), (pmk_status)(code))

#endif
