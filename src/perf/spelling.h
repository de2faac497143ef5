/* The strings that the ordinary grammar leaves over: perf's spellings, and the kernel's own names.
 *
 * A job tries one reading of the string after another. Each reading hands its encodings to
 * pmk_deliver(), which adds perf's modifier letters and stores them. */
#ifndef PMK_CONTEXT_SPELLING_H
#define PMK_CONTEXT_SPELLING_H

#include "context/device_bits.h"

enum { PMK_PERF_SIDES = PMK_PERF_EXCLUDE_HOST | PMK_PERF_EXCLUDE_GUEST };

/* perf's modifiers, as in cycles:upp. */
struct pmk_letters {
    struct pmk_span span; /* of no length if there are none */
    uint32_t levels;      /* 0 if they name none */
    uint32_t flags;       /* PMK_PERF_*, but for the levels */
    uint32_t precise;
    bool names_side, most_precise;
};

struct pmk_job {
    const pmk_context *context;
    const char *text; /* as typed. Spans count from here */
    pmk_encode_options options;
    bool find_only; /* only `pmu` and `event` are wanted, and attributes need only exist */
    pmk_encoding *encodings;
    size_t capacity, count; /* the count goes on past the capacity */

    /* Of the reading at hand. */
    pmk_error *error;
    struct pmk_letters letters;
    bool as_perf; /* with no level named, it counts at all of them, as in perf */
    bool claimed; /* the string is surely of this kind, so this reading's error stands */
    const struct pmk_device *aim; /* the one core type for a generic or raw event, or NULL */
    size_t delivered;             /* for the ordinary string at hand */
    pmk_perf last_perf;           /* of the encoding before */
};

static inline bool pmk_is_native(const struct pmk_job *job)
{
    return job->options.dialect == PMK_DIALECT_NATIVE;
}

static inline struct pmk_span pmk_span_in(const struct pmk_job *job, struct pmk_input part)
{
    return (struct pmk_span){(uint32_t)(part.bytes - job->text), (uint32_t)part.length};
}

/* The hint for a name that only the sysfs of a machine given by its CPU's identity could have. */
#define PMK_NEEDS_SYSFS                                                                            \
    "the kernel's own names are in that machine's sysfs: run \"pmukit host --record DIR\" there, " \
    "and give --host DIR here"

/* For "%.*s" in a message. */
#define PMK_QUOTE(part) ((part).length < 80 ? (int)(part).length : 80), (part).bytes

/* Takes from `rest` what comes before the first of `stops`. The stop itself goes too. One
 * between single quotes, as in name='a,b', does not count. */
struct pmk_input pmk_take_part(struct pmk_input *rest, const char *stops);

struct pmk_input pmk_trimmed(struct pmk_input text);

/* Whether a term of this name concerns only perf's report. */
bool pmk_is_report_term(struct pmk_input key);

/* As in perf, and unlike in C, 010 is ten. */
bool pmk_read_perf_number(struct pmk_input text, uint64_t *value);

/* encode.c: the ordinary grammar alone. The visitor gets each encoding, until it fails. */
typedef pmk_status pmk_encoding_visitor(void *state, pmk_encoding *encoding);
pmk_status pmk_each_ordinary(const pmk_context *context, const char *text,
                             const pmk_encode_options *options, pmk_encoding_visitor *visit,
                             void *state, pmk_error *error);
pmk_status pmk_find_ordinary(const pmk_context *context, const char *text, int *pmu, int *event,
                             pmk_error *error);

/* One PMU's event, with no name written, beside the fields of `preset`. */
pmk_status pmk_encode_beside(const pmk_context *context, const char *text,
                             const struct pmk_preset *preset, pmk_encoding *encoding,
                             pmk_error *error);

/* spelling.c. `options` have been checked. */
pmk_status pmk_encode_spelled(const pmk_context *context, const char *text,
                              const pmk_encode_options *options, pmk_encoding *encodings,
                              size_t capacity, size_t *count, pmk_error *error);
pmk_status pmk_find_spelled(const pmk_context *context, const char *text, int *pmu, int *event,
                            pmk_error *error);
/* Reads `text`, which was made from the job's, as a name with ordinary attributes. */
pmk_status pmk_read_rewritten(struct pmk_job *job, const char *text);

/* job.c */
void pmk_store(struct pmk_job *job, const pmk_encoding *encoding);
/* Adds the job's letters to an ordinary encoding, aims it at each core type, and stores it. */
pmk_status pmk_deliver(void *job, pmk_encoding *encoding);
/* The levels that the job counts at if its attributes name none; 0 for the library's default. */
uint32_t pmk_job_levels(const struct pmk_job *job, bool kernel_named);
/* The first ordinary encoding of `text`, with no letters added. */
pmk_status pmk_encode_part(struct pmk_job *job, const char *text, uint32_t levels,
                           pmk_encoding *encoding);
/* Moves the error's span from `rewritten` to the same bytes of the job's text. */
pmk_status pmk_move_span(const struct pmk_job *job, const char *rewritten, pmk_status status);
/* Puts `head` in place of the first `length` bytes of the name. */
pmk_status pmk_rename(const struct pmk_job *job, pmk_encoding *encoding, size_t length,
                      const char *head);

/* letters.c */
bool pmk_read_letters(const struct pmk_job *job, struct pmk_input text,
                      struct pmk_letters *letters);
pmk_status pmk_apply_letters(struct pmk_job *job, pmk_encoding *encoding);
uint32_t pmk_levels_of(const pmk_perf *perf);
uint32_t pmk_flags_of_levels(uint32_t levels);
uint32_t pmk_most_precise(const pmk_context *context, const char *kernel_pmu);
/* Writes the letters for `perf`. They name the levels if these are not `implied`. */
void pmk_write_letters(struct pmk_text *text, const pmk_perf *perf, uint32_t implied);

/* terms.c: encodes and stores `event=0xc0,umask=1`. Colons may stand for the commas. */
pmk_status pmk_read_terms(struct pmk_job *job, const struct pmk_device *device,
                          struct pmk_input terms);

/* The readings. `text` is the job's, less any letters. */
pmk_status pmk_read_slashes(struct pmk_job *job, struct pmk_input text);     /* pmu_names.c */
pmk_status pmk_read_kernel_pmu(struct pmk_job *job, struct pmk_input text);  /* pmu_names.c */
pmk_status pmk_read_sysfs_event(struct pmk_job *job, struct pmk_input text); /* pmu_names.c */
pmk_status pmk_read_tracepoints(struct pmk_job *job, struct pmk_input text); /* tracepoints.c */
pmk_status pmk_read_breakpoint(struct pmk_job *job, struct pmk_input text);  /* breakpoints.c */
pmk_status pmk_read_generic(struct pmk_job *job, struct pmk_input text);     /* generic.c */

/* attributes.c. Each claims the job if the string is of its kind. */
pmk_status pmk_read_other_modifiers(struct pmk_job *job, struct pmk_input text);
pmk_status pmk_read_name_with_terms(struct pmk_job *job, struct pmk_input name,
                                    struct pmk_input terms);

/* tracepoints.c: adds to the error for an unknown event, if tracefs might have had it. */
void pmk_hint_at_tracefs(const struct pmk_job *job);

/* These write perf's spelling, with no modifiers. False if there is none. */
bool pmk_write_breakpoint(struct pmk_text *text, const pmk_perf *perf);
bool pmk_write_generic(struct pmk_text *text, int64_t type, uint64_t config);

#endif
