/* Sampling: a record of where the program was, each time that an event's counter overflows.
 * Like counting, this needs Linux, and one thread at a time may use a sampler. */
#ifndef PMUKIT_SAMPLE_H
#define PMUKIT_SAMPLE_H

#include <pmukit/count.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pmk_sampler pmk_sampler;

enum {
    PMK_SAMPLE_CALL_CHAIN = 1 << 0 /* record the return addresses too, by frame pointers */
};

/* Zero means the default in every field. */
typedef struct pmk_sample_options {
    size_t size; /* sizeof(pmk_sample_options) */
    /* Give one of these, or neither for the event string's `period` or `freq`, else 1000 Hz. */
    uint64_t period;      /* events between two samples */
    uint64_t frequency;   /* samples a second; the kernel adjusts the period */
    uint64_t buffer_size; /* bytes in each ring buffer, rounded up. Default: 256 KiB */
    uint32_t wakeup;      /* samples that end a wait. Default: half a buffer */
    /* Sent to the thread that opened the sampler at each overflow. A real-time signal is queued;
     * others merge while one is pending. Default: none. */
    int32_t signal;
    uint64_t flags; /* PMK_SAMPLE_* */
} pmk_sample_options;

/* Opens one event for sampling, stopped. `target` says whose events, as it does for counting.
 * Either options struct may be NULL. */
PMK_API pmk_status pmk_sampler_open(const pmk_context *context, const char *event,
                                    const pmk_count_options *target,
                                    const pmk_sample_options *options, pmk_sampler **sampler,
                                    pmk_error *error);

/* Accepts NULL. */
PMK_API void pmk_sampler_close(pmk_sampler *sampler);

/* The sampler's event as a set of one, to start, stop and read. The sampler closes it. */
PMK_API pmk_counters *pmk_sampler_counters(pmk_sampler *sampler);

typedef enum pmk_record_kind {
    PMK_RECORD_NONE = 0,     /* the buffers are empty for now */
    PMK_RECORD_SAMPLE = 1,   /* every field but `lost` is set */
    PMK_RECORD_LOST = 2,     /* a buffer was full, and `lost` records were dropped */
    PMK_RECORD_THROTTLED = 3 /* samples came too fast, and the kernel paused them at `time_ns` */
} pmk_record_kind;

typedef struct pmk_record {
    size_t size;
    pmk_record_kind kind;
    uint32_t level;   /* the PMK_LEVEL_* of the code that ran, or 0 if unknown */
    uint64_t ip;      /* the address of its instruction */
    uint64_t address; /* of the data, for events that know it, such as page faults; else 0 */
    uint64_t time_ns; /* by the kernel's perf clock */
    uint64_t period;  /* the events that this sample stands for */
    uint64_t lost;
    int32_t pid, tid, cpu;
    uint32_t depth; /* of `chain` */
    /* Innermost first, with PMK_SAMPLE_CALL_CHAIN. Valid until the next record is taken. */
    const uint64_t *chain;
} pmk_record;

/* Takes the next record, without waiting. Records of one CPU or thread come in order. With a null
 * `error` this may be called from a signal handler, if it interrupts no call on this sampler. */
PMK_API pmk_status pmk_sampler_next(pmk_sampler *sampler, pmk_record *record, pmk_error *error);

/* How many records were dropped so far. From Linux 6.0 on, this includes those at the end, for
 * which no PMK_RECORD_LOST has been written yet. */
PMK_API pmk_status pmk_sampler_lost(pmk_sampler *sampler, uint64_t *lost, pmk_error *error);

typedef enum pmk_wakeup {
    PMK_WAKEUP_NONE = 0,    /* the time ran out, or a signal came */
    PMK_WAKEUP_RECORDS = 1, /* a buffer has reached its `wakeup` mark */
    PMK_WAKEUP_ENDED = 2    /* the target has exited; its last records can still be taken */
} pmk_wakeup;

/* Waits up to `timeout_ms`, or without limit if that is negative. */
PMK_API pmk_status pmk_sampler_wait(pmk_sampler *sampler, int timeout_ms, pmk_wakeup *wakeup,
                                    pmk_error *error);

/* Descriptor number `n` of those that pmk_sampler_wait() polls, for an event loop of your own, or
 * -1 past the last. */
PMK_API int pmk_sampler_descriptor(const pmk_sampler *sampler, int n);

#ifdef __cplusplus
}
#endif
#endif
