/* Reads a formula, in the grammar of docs/metric-format.md, into a program. The caller says what
 * each name means. */
#ifndef PMK_METRIC_FORMULA_H
#define PMK_METRIC_FORMULA_H

#include "metric/program.h"

/* The constants that formulas may name without anyone's having given them. */
enum pmk_constant_id {
    PMK_CONSTANT_SMT_ON,
    PMK_CONSTANT_CPUS,
    PMK_CONSTANT_CORES,
    PMK_CONSTANT_PACKAGES,
    PMK_CONSTANT_CHAS,
    PMK_CONSTANT_TSC_HZ,
    PMK_CONSTANT_SLOTS,
    PMK_CONSTANT_REVISION,
    PMK_CONSTANT_COUNT
};

extern const char pmk_constant_names[PMK_CONSTANT_COUNT][20];

/* What follows an event's name to mean its mean retire latency, which is no count. */
#define PMK_LATENCY_SUFFIX ":retire_latency"

enum pmk_name_kind {
    PMK_NAME_BARE,     /* a metric, or else an event */
    PMK_NAME_EVENT,    /* it was quoted */
    PMK_NAME_CONSTANT, /* it followed a # */
    PMK_NAME_HAS_EVENT /* the argument of has_event() */
};

struct pmk_formula_name {
    enum pmk_name_kind kind;
    const char *text;     /* without quotes and escapes; it lies in the program's arena */
    struct pmk_span span; /* of the same bytes in the formula */
    int depth;            /* to pass on, if the name is that of another formula */
};

struct pmk_formula_reader {
    struct pmk_program *program;
    /* Sets `operation` to what the name stands for. */
    pmk_status (*resolve)(void *state, const struct pmk_formula_name *name, uint32_t *operation,
                          pmk_error *error);
    /* Whether `text` names something. It settles whether a hyphen or a slash is part of a name or
     * an operator. If it is NULL, a hyphen is always part of a name, and a slash never. */
    bool (*knows)(void *state, const char *text);
    void *state;
    int depth; /* of the brackets and formulas that this one is named within */
};

/* Reads `text` from byte `*at` up to its end, or up to a comma, a line end or a comment outside
 * brackets, and moves `*at` there. An error's span counts from the start of `text`. */
pmk_status pmk_read_formula(const struct pmk_formula_reader *reader, const char *text, size_t *at,
                            uint32_t *operation, pmk_error *error);

/* The same for a text that is one formula and nothing else. */
pmk_status pmk_read_whole_formula(const struct pmk_formula_reader *reader, const char *text,
                                  uint32_t *operation, pmk_error *error);

/* Reads exactly `length` bytes as in 12, 0.5 or 1e-9, whatever the locale. */
bool pmk_parse_decimal(const char *bytes, size_t length, double *value);

#endif
