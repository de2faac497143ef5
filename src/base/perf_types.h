/* The kinds of event that Linux knows, for code that must build without its headers. */
#ifndef PMK_BASE_PERF_TYPES_H
#define PMK_BASE_PERF_TYPES_H

#include <pmukit/encode.h>
#include <stdbool.h>

/* perf_event_attr.type. From PMK_TYPE_DYNAMIC on, the kernel numbers PMUs as it finds them. */
enum {
    PMK_TYPE_HARDWARE,
    PMK_TYPE_SOFTWARE,
    PMK_TYPE_TRACEPOINT,
    PMK_TYPE_CACHE,
    PMK_TYPE_RAW,
    PMK_TYPE_BREAKPOINT,
    PMK_TYPE_DYNAMIC
};

/* Whether the kernel picks the core PMU's code for this event. */
static inline bool pmk_is_generic(const pmk_perf *perf)
{
    return perf->type == PMK_TYPE_HARDWARE || perf->type == PMK_TYPE_CACHE;
}

/* Whether an event needs no counter. */
static inline bool pmk_is_software(const pmk_perf *perf)
{
    return perf->type == PMK_TYPE_SOFTWARE || perf->type == PMK_TYPE_TRACEPOINT ||
           perf->type == PMK_TYPE_BREAKPOINT;
}

/* The first two software events are clocks. They count at every level, whatever they are told. */
static inline bool pmk_is_clock(const pmk_perf *perf)
{
    return perf->type == PMK_TYPE_SOFTWARE && perf->config <= 1;
}

/* The unit of an event's counts. A clock's encoding names none. */
static inline const char *pmk_count_unit(const pmk_encoding *encoding)
{
    return !*encoding->unit && pmk_is_clock(&encoding->perf) ? "ns" : encoding->unit;
}

#endif
