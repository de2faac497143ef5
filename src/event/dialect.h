/* How libpfm4's dialects differ from our own. Code elsewhere asks these questions, and does not
 * compare a dialect itself. */
#ifndef PMK_EVENT_DIALECT_H
#define PMK_EVENT_DIALECT_H

#include <pmukit/catalog.h>
#include <stdbool.h>

static inline bool pmk_is_dialect(pmk_dialect dialect)
{
    return (unsigned)dialect <= PMK_DIALECT_PFM4_PERF_EXT;
}

/* Whether the qualified string, the names of PMUs and the bits are those that libpfm4 gives. */
static inline bool pmk_answers_as_pfm4(pmk_dialect dialect)
{
    return dialect != PMK_DIALECT_NATIVE;
}

/* Whether a string may stand for several encodings: one for each core type, box or tracepoint.
 * libpfm4's callers get one, with the number of a PMU and of an event. */
static inline bool pmk_gives_several(pmk_dialect dialect)
{
    return dialect == PMK_DIALECT_NATIVE;
}

/* Whether every event takes the modifiers that perf would, with perf's meaning where the two
 * grammars differ, and Intel's suffixes too. To libpfm4's callers an event's modifiers are those
 * that it lists, and only a set of letters that can be nothing else is perf's. */
static inline bool pmk_takes_perfs_modifiers(pmk_dialect dialect)
{
    return dialect == PMK_DIALECT_NATIVE;
}

/* Under PFM_OS_NONE the caller gets register values alone, which cannot ask for precise samples. */
static inline bool pmk_gives_perf_attr(pmk_dialect dialect)
{
    return dialect != PMK_DIALECT_PFM4_RAW;
}

/* The status for a unit mask with a value, as in MISS=1. */
static inline pmk_status pmk_umask_value_status(pmk_dialect dialect)
{
    return dialect == PMK_DIALECT_NATIVE ? PMK_ERR_VALUE : PMK_ERR_UNKNOWN_ATTRIBUTE;
}

#endif
