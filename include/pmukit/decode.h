/* From register values or a perf_event_attr back to event strings. See docs/decoding.md. */
#ifndef PMUKIT_DECODE_H
#define PMUKIT_DECODE_H

#include <pmukit/encode.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    /* Where no string gives all the bits, give the nearest ones in place of a refusal. */
    PMK_DECODE_NEAREST = 1 << 0
};

/* Zero means the default in every field. */
typedef struct pmk_decode_options {
    size_t size;     /* sizeof(pmk_decode_options) */
    const char *pmu; /* search this PMU alone, present or not. Default: the machine's */
    uint32_t flags;  /* PMK_DECODE_* */
    uint32_t reserved;
} pmk_decode_options;

enum {
    PMK_DECODING_PARTIAL = 1 << 0, /* the string lacks the bits in `leftover` */
    PMK_DECODING_UNNAMED = 1 << 1  /* the unit mask has no name, so the string gives a number */
};

typedef struct pmk_decoding {
    pmk_encoding encoding; /* `name` is the string, and the rest is what that encodes to */
    /* The bits that no string gives: for each code, or for config and config1 to config3. */
    uint64_t leftover[PMK_MAX_CODES];
    uint32_t flags; /* PMK_DECODING_* */
    uint32_t cost;  /* orders the results of one call, lowest first */
} pmk_decoding;

/* Finds the strings that encode to one event's register values, given as in pmk_encoding.codes.
 * Writes the best `capacity` of them, best first, and sets `count` to at least 1. With no match it
 * gives PMK_ERR_UNKNOWN_EVENT and writes nothing. `options` may be NULL. */
PMK_API pmk_status pmk_decode(const pmk_context *context, const uint64_t *codes, size_t code_count,
                              const pmk_decode_options *options, pmk_decoding *decodings,
                              size_t capacity, size_t *count, pmk_error *error);

/* The same for what perf_event_open takes. The type picks the PMU; PMK_TYPE_UNKNOWN means any of
 * the hardware's. Flags, period and precision become modifiers where the event takes them. */
PMK_API pmk_status pmk_decode_perf(const pmk_context *context, const pmk_perf *perf,
                                   const pmk_decode_options *options, pmk_decoding *decodings,
                                   size_t capacity, size_t *count, pmk_error *error);

/* Reads a `struct perf_event_attr` of `size` bytes: the inverse of pmk_perf_attr(). */
PMK_API pmk_status pmk_perf_from_attr(const void *attr, size_t size, pmk_perf *perf);

#ifdef __cplusplus
}
#endif
#endif
