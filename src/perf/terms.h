/* What the terms between perf's slashes have said so far, for one device. */
#ifndef PMK_CONTEXT_TERMS_H
#define PMK_CONTEXT_TERMS_H

#include "perf/spelling.h"

struct pmk_terms {
    struct pmk_job *job;
    const struct pmk_device *device;
    pmk_encoding encoding;
    uint64_t words[PMK_CONFIG_WORDS];
    struct pmk_preset preset;
    struct pmk_input event;  /* the term that named one, if any */
    struct pmk_input blamed; /* what the user typed for the term at hand */
    int sysfs_event;         /* or -1 */
    bool generic, bare;      /* the event is the kernel's; fields were given beside it */
    uint32_t given;          /* the modifiers of perf_event_attr */
    uint64_t values[PMK_MOD_END];
};

#define pmk_refuse_term(reader, code, ...)                                                \
    pmk_fail_at((reader)->job->error, code, pmk_span_in((reader)->job, (reader)->blamed), \
                __VA_ARGS__)

/* terms_finish.c: adds the job's letters, and stores the encoding. */
pmk_status pmk_finish_terms(struct pmk_terms *reader, struct pmk_input terms);

#endif
