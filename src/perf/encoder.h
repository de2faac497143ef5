/* What the readings of a string share.
 *
 * A reading is one guess at what a scanned string is: an event of the data, a tracepoint, the terms
 * of a PMU in sysfs, and so on. It consumes the string's tokens, and stores the encodings here.
 * readings.c has the order in which they are tried. */
#ifndef PMK_PERF_ENCODER_H
#define PMK_PERF_ENCODER_H

#include "context/device_bits.h"
#include "lookup/diagnose.h"
#include "lookup/query.h"

struct pmk_encoder {
    struct pmk_query query; /* with the rules of the ordinary grammar alone */
    pmk_encoding *encodings;
    size_t capacity;
    bool name_is_known; /* the data has the event or the PMU, whatever else is wrong */

    /* Of the reading at hand. */
    pmk_error *error;
    bool recognized; /* the string is surely of this kind, so this reading's error stands */
    size_t count;    /* of encodings; it goes on past the capacity */
    size_t boxes;    /* that have been offered, though the string may want only one */
    pmk_perf last;   /* of the encoding before */
};

typedef pmk_status pmk_reading(struct pmk_encoder *encoder);

pmk_reading pmk_read_pmu_with_terms, pmk_read_kernel_prefix, pmk_read_sysfs_event; /* pmu_names.c */
pmk_reading pmk_read_tracepoints; /* tracepoints.c */
pmk_reading pmk_read_breakpoint;  /* breakpoints.c */

/* pmu_names.c: says that the name before the slashes is no PMU's. */
pmk_status pmk_explain_device(const struct pmk_encoder *encoder);
/* tracepoints.c: adds to the error for an unknown event, if tracefs might have had it. */
void pmk_hint_at_tracefs(const struct pmk_encoder *encoder);

/* terms.c: encodes and stores `event=0xc0,umask=1` on one PMU. */
pmk_status pmk_encode_terms(struct pmk_encoder *encoder, const struct pmk_device *device,
                            struct pmk_tokens terms);

/* encoder.c */
void pmk_store(struct pmk_encoder *encoder, const pmk_encoding *encoding);
/* Stores the encoding of each box and type of core that has the string, from the search's first.
 * A generic or raw event goes to `core_type` alone, unless that is NULL. */
pmk_status pmk_store_matches(struct pmk_encoder *encoder, struct pmk_search *search,
                             const struct pmk_device *core_type);
/* Encodes a software event with the modifiers that follow `name`, as the start for an event that
 * takes the same ones. Its qualified string is only those modifiers, for pmk_rename(). */
pmk_status pmk_encode_modifiers(const struct pmk_encoder *encoder, const struct pmk_query *query,
                                struct pmk_input name, pmk_encoding *encoding);
/* Puts `head` in place of the first `length` bytes of the qualified string. */
pmk_status pmk_rename(const struct pmk_encoder *encoder, pmk_encoding *encoding, size_t length,
                      const char *head);
/* Merges the letter P, which asks for as much precision as this PMU of sysfs has. */
void pmk_merge_most_precise(const pmk_context *context, const char *kernel_pmu,
                            struct pmk_request *request);

/* The encoder's query, with further PMK_READ_* rules. */
static inline struct pmk_query pmk_query_with(const struct pmk_encoder *encoder, unsigned rules)
{
    struct pmk_query query = encoder->query;
    query.rules |= rules;
    return query;
}

/* Whether the name may be one that only the kernel describes: these belong to the PMU `perf`. */
static inline bool pmk_may_be_kernels(const struct pmk_query *query)
{
    struct pmk_input prefix = query->syntax->pmu;
    return pmk_generic_unit(query->context) &&
           (!prefix.bytes || pmk_spells(prefix.bytes, prefix.length, "perf"));
}

#endif
