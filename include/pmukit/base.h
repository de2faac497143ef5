/* What every part of the API shares: the version, status codes and errors. */
#ifndef PMUKIT_BASE_H
#define PMUKIT_BASE_H

#include <stddef.h>
#include <stdint.h>

#define PMK_VERSION "0.2.0"

#if defined(__GNUC__) && !defined(_WIN32)
#define PMK_API __attribute__((visibility("default")))
#else
#define PMK_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* One code for each cause. The numbers are stable; later releases may add more. */
typedef enum pmk_status {
    PMK_OK = 0,
    PMK_ERR_ARGUMENT = 1,           /* a null pointer, a bad index or a bad struct size */
    PMK_ERR_NO_MEMORY = 2,          /* an allocation failed */
    PMK_ERR_SYSTEM = 3,             /* a system call failed: see pmk_error.system_error */
    PMK_ERR_LIMIT = 4,              /* the input is past a documented limit */
    PMK_ERR_TOO_SMALL = 5,          /* the caller's array or struct cannot hold the result */
    PMK_ERR_UNSUPPORTED = 6,        /* this system or PMU cannot do it */
    PMK_ERR_PERMISSION = 7,         /* this user may not */
    PMK_ERR_DATA = 8,               /* a data file, pack or recorded host is faulty */
    PMK_ERR_SYNTAX = 9,             /* the text is not an event string */
    PMK_ERR_UNKNOWN_PMU = 10,       /* no PMU has this name */
    PMK_ERR_ABSENT_PMU = 11,        /* the PMU is known, but this machine lacks it */
    PMK_ERR_UNKNOWN_EVENT = 12,     /* no PMU has this event */
    PMK_ERR_OTHER_MODEL = 13,       /* the event belongs to other models */
    PMK_ERR_UNKNOWN_ATTRIBUTE = 14, /* the event has no such unit mask or modifier */
    PMK_ERR_NEEDS_UMASK = 15,       /* a unit mask is missing */
    PMK_ERR_CONFLICT = 16,          /* two unit masks exclude each other */
    PMK_ERR_VALUE = 17,             /* a value is malformed or out of range */
    PMK_ERR_ALREADY_SET = 18,       /* a modifier was given two values */
    PMK_ERR_NEEDS_MODIFIER = 19,    /* a filter or another modifier is missing */
    PMK_ERR_NO_FIT = 20,            /* the events do not fit on the counters */
    PMK_ERR_UNKNOWN_METRIC = 21,    /* no metric, group or constant has this name here */
    PMK_ERR_NO_VALUE = 22           /* a metric lacks a count or a constant, or divides by zero */
} pmk_status;

/* Why a call failed. Every call that takes one also accepts NULL, and then builds no message
 * and searches no other model: PMK_ERR_UNKNOWN_EVENT stands for any reason why there is no event.
 * Both texts are printable ASCII, whatever the input was. */
typedef struct pmk_error {
    pmk_status code;
    int system_error;  /* errno, or 0 */
    size_t start;      /* the bytes of the input at fault */
    size_t length;     /* 0 if no part of the input is to blame */
    char message[512]; /* what is wrong */
    char hint[512];    /* the way out, or "" */
} pmk_error;

/* The library's version at run time, in the form of PMK_VERSION. */
PMK_API const char *pmk_version(void);

/* A stable lower-case name for a status, such as "unknown-event". */
PMK_API const char *pmk_status_name(pmk_status status);

#ifdef __cplusplus
}
#endif
#endif
