/* A stretch of someone else's text. */
#ifndef PMK_BASE_INPUT_H
#define PMK_BASE_INPUT_H

#include <stddef.h>

/* It need not end in a zero byte, and nothing outside it is read. */
struct pmk_input {
    const char *bytes;
    size_t length;
};

/* An empty input may have null bytes, to which C lets nothing be added. */
static inline const char *pmk_end_of(struct pmk_input input)
{
    return input.length ? input.bytes + input.length : input.bytes;
}

static inline struct pmk_input pmk_between(const char *start, const char *end)
{
    return (struct pmk_input){start, (size_t)(end - start)};
}

#endif
