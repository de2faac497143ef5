/* From an event string to register values and a perf_event_attr. Nothing here opens a counter. */
#ifndef PMUKIT_ENCODE_H
#define PMUKIT_ENCODE_H

#include <pmukit/catalog.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMK_MAX_STRING 4096 /* bytes in an event string */
#define PMK_MAX_NAME 1024   /* bytes in a qualified string, with its terminator */
#define PMK_MAX_CODES 4

enum {
    PMK_ENCODE_NO_NAME = 1 << 0, /* leave `name` empty, which is faster */
    PMK_ENCODE_ABSENT = 1 << 1   /* let a prefix name a PMU that the machine lacks */
};

/* Zero means the default in every field. */
typedef struct pmk_encode_options {
    size_t size;     /* sizeof(pmk_encode_options) */
    uint32_t levels; /* PMK_LEVEL_*, where the string names none. Default: user and kernel */
    uint32_t flags;  /* PMK_ENCODE_* */
    pmk_dialect dialect;
    uint32_t reserved;
} pmk_encode_options;

/* The one-bit fields of perf_event_attr that a string can set. */
enum {
    PMK_PERF_PINNED = 1 << 2,
    PMK_PERF_EXCLUSIVE = 1 << 3,
    PMK_PERF_EXCLUDE_USER = 1 << 4,
    PMK_PERF_EXCLUDE_KERNEL = 1 << 5,
    PMK_PERF_EXCLUDE_HV = 1 << 6,
    PMK_PERF_EXCLUDE_IDLE = 1 << 7,
    PMK_PERF_FREQ = 1 << 10,
    PMK_PERF_EXCLUDE_HOST = 1 << 19,
    PMK_PERF_EXCLUDE_GUEST = 1 << 20
};

/* What perf_event_open needs, free of Linux's headers. pmk_perf_attr() makes the real struct. */
typedef struct pmk_perf {
    int64_t type; /* PMK_TYPE_UNKNOWN if only the absent PMU's kernel could tell */
    uint64_t config;
    uint64_t config1; /* also bp_addr */
    uint64_t config2; /* also bp_len */
    uint64_t config3;
    uint64_t period; /* a frequency with PMK_PERF_FREQ; 0 if the string gives neither */
    uint32_t flags;  /* PMK_PERF_* */
    uint32_t precise;
    uint32_t bp_type;
    int32_t cpu; /* from `cpu=`, else -1 */
} pmk_perf;

enum {
    PMK_ENCODING_MORE = 1 << 16,         /* pmk_encode_all() has more for the same string */
    PMK_ENCODING_LEVELS_NAMED = 1 << 17, /* the string itself names a privilege level */
    /* One of the kernel's generic events, aimed at the core type `pmu`. Its codes are no register
     * values: they are its `config` and its `type` before it was aimed. */
    PMK_ENCODING_GENERIC = 1 << 18,
    /* The kernel says that a reading is a level, such as a cache's occupancy, and no running
     * sum. */
    PMK_ENCODING_SNAPSHOT = 1 << 19,
    /* The kernel says that every CPU of a package reads the same counter. */
    PMK_ENCODING_PER_PACKAGE = 1 << 20,
    PMK_ENCODING_ONE_UNIT = 1 << 21, /* `:one_unit`: count this box in one package only */
    PMK_ENCODING_PER_CORE =
        1 << 22, /* `:percore`: a CPU's count is that of all its core's threads */
    /* `:retire_latency`: the mean time that the event takes to retire, which comes from samples. It
     * is no count, so `perf.type` is PMK_TYPE_UNKNOWN. */
    PMK_ENCODING_RETIRE_LATENCY = 1 << 23
};

/* The `perf.type` of duration_time, user_time and system_time, which whoever counts must measure
 * itself, in nanoseconds. `perf.config` says which. The numbers are those of perf. */
#define PMK_TYPE_TOOL INT64_C(0xfffffffe)
enum { PMK_TOOL_DURATION = 1, PMK_TOOL_USER = 2, PMK_TOOL_SYSTEM = 3 };

/* In a set of counters, bit n is general counter n and this is fixed counter n. */
#define PMK_FIXED_COUNTER(n) ((uint64_t)1 << (32 + (n)))

typedef struct pmk_encoding {
    int pmu;
    int event;       /* the index in its PMU, or -1 if the string gives bare bits */
    uint32_t flags;  /* PMK_ENCODING_*, and the PMK_EVENT_* of the event and its unit masks */
    uint32_t levels; /* the PMK_LEVEL_* that are counted */
    uint32_t code_count;
    uint32_t registers;            /* which of the PMU's registers the codes are; for the library */
    uint64_t codes[PMK_MAX_CODES]; /* the vendor's register values, the event select first */
    uint64_t counters;             /* where the vendor says it can count; 0 if it does not say */
    uint64_t precise_counters;     /* the same, when it is sampled precisely */
    pmk_perf perf;
    double scale;     /* count times scale is in `unit`; 1 for a plain count */
    const char *unit; /* "" for a plain count */
    uint64_t reserved[4];
    char name[PMK_MAX_NAME]; /* the fully qualified string */
} pmk_encoding;

/* Encodes `[pmu::]event[:umask]...[:modifier[=value]]...`, or one of perf's spellings. Where
 * several PMUs have the event, this is the first, flagged PMK_ENCODING_MORE. `options` may be
 * NULL. A refusal of the string leaves `encoding` untouched. */
PMK_API pmk_status pmk_encode(const pmk_context *context, const char *text,
                              const pmk_encode_options *options, pmk_encoding *encoding,
                              pmk_error *error);

/* The same for each core type of a hybrid CPU and each box of an uncore unit. Sets `count` to the
 * number of encodings; if that is over `capacity`, writes none and gives PMK_ERR_TOO_SMALL. */
PMK_API pmk_status pmk_encode_all(const pmk_context *context, const char *text,
                                  const pmk_encode_options *options, pmk_encoding *encodings,
                                  size_t capacity, size_t *count, pmk_error *error);

/* Sets the fields of a `struct perf_event_attr` of `size` bytes that `perf` describes, and keeps
 * the rest, `size` among them. Gives PMK_ERR_TOO_SMALL if a needed field does not fit,
 * PMK_ERR_ABSENT_PMU if the type is unknown, and PMK_ERR_UNSUPPORTED for PMK_TYPE_TOOL; these write
 * nothing. */
PMK_API pmk_status pmk_perf_attr(const pmk_perf *perf, void *attr, size_t size);

/* Writes the string with which `perf -e` counts what `encoding` does. PMK_MAX_NAME bytes are
 * enough. Gives PMK_ERR_UNSUPPORTED if perf has no such string, and then writes nothing. */
PMK_API pmk_status pmk_perf_string(const pmk_context *context, const pmk_encoding *encoding,
                                   char *buffer, size_t size);

typedef struct pmk_field_info {
    size_t size;
    const char *register_name;
    const char *name;
    const char *description;
    uint64_t mask; /* its bits in the register, which need not be adjacent */
    uint64_t value;
    int code; /* the index of its register in `codes` */
} pmk_field_info;

/* Field number `field` of an encoding's registers, in order. PMK_ERR_ARGUMENT past the last. */
PMK_API pmk_status pmk_field_get(const pmk_context *context, const pmk_encoding *encoding,
                                 int field, pmk_field_info *info);

#ifdef __cplusplus
}
#endif
#endif
