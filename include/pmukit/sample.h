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
    PMK_SAMPLE_CALL_CHAIN = 1 << 0, /* record the return addresses too, by frame pointers */
    /* Also give the MMAP, COMM, FORK and EXIT records, which say what code an address belongs to.
     * They tell of changes while the sampler runs, not of what was mapped before it started. */
    PMK_SAMPLE_TASKS = 1 << 1,
    PMK_SAMPLE_MONOTONIC = 1 << 2 /* `time_ns` is that of CLOCK_MONOTONIC */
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
    PMK_RECORD_NONE = 0,      /* the buffers are empty for now */
    PMK_RECORD_SAMPLE = 1,    /* the event's counter overflowed at `ip` */
    PMK_RECORD_LOST = 2,      /* a buffer was full, and `lost` records were dropped */
    PMK_RECORD_THROTTLED = 3, /* samples came too fast, and the kernel paused them at `time_ns` */
    /* These four come only with PMK_SAMPLE_TASKS. Each has `pid`, `tid`, `cpu` and `time_ns`. */
    PMK_RECORD_MMAP = 4, /* `length` bytes of code from `offset` in file `name` are at `address` */
    PMK_RECORD_COMM = 5, /* the thread is now called `name` */
    PMK_RECORD_FORK = 6, /* `parent_tid` made the thread, and the process if `pid` is `tid` */
    PMK_RECORD_EXIT = 7  /* the thread has ended */
} pmk_record_kind;

enum {
    PMK_RECORD_EXEC = 1 << 0, /* of COMM: a new program starts, and the old mappings are gone */
    PMK_RECORD_EXACT = 1 << 1 /* of SAMPLE: `ip` is the very instruction that caused the event */
};

/* A field that a kind of record does not have is 0. */
typedef struct pmk_record {
    size_t size;
    pmk_record_kind kind;
    uint32_t level;   /* the PMK_LEVEL_* of the code that ran, or 0 if unknown */
    uint64_t ip;      /* the address of its instruction */
    uint64_t address; /* of the data, for events that know it, such as page faults; else 0 */
    /* By the kernel's scheduler clock, which starts near boot and which no program can read. With
     * PMK_SAMPLE_MONOTONIC, by CLOCK_MONOTONIC. */
    uint64_t time_ns;
    uint64_t period; /* the events that this sample stands for */
    uint64_t lost;
    int32_t pid, tid, cpu;
    uint32_t depth; /* of `chain` */
    /* Innermost first, with PMK_SAMPLE_CALL_CHAIN. Valid until the next record is taken. */
    const uint64_t *chain;
    /* A path, a name such as "[vdso]" or "//anon" for memory with no file, or a thread's name.
     * Valid until the next record is taken. */
    const char *name;
    uint64_t length, offset;
    int32_t parent_pid, parent_tid;
    uint32_t flags;        /* PMK_RECORD_EXEC, PMK_RECORD_EXACT */
    uint32_t kernel_depth; /* how many of the first addresses in `chain` are the kernel's */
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

/* Waits up to `timeout_ms`, or without limit if that is negative. A PMK_TARGET_COMMAND with no
 * `pid` has ended when a program has started, and it and all its descendants have exited. */
PMK_API pmk_status pmk_sampler_wait(pmk_sampler *sampler, int timeout_ms, pmk_wakeup *wakeup,
                                    pmk_error *error);

/* Descriptor number `n` of those that pmk_sampler_wait() polls, for an event loop of your own, or
 * -1 past the last. */
PMK_API int pmk_sampler_descriptor(const pmk_sampler *sampler, int n);

#ifdef __cplusplus
}
#endif
#endif
