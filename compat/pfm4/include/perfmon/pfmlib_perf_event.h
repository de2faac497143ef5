/* The part of libpfm4's interface that fills in Linux's perf_event_attr. */
#ifndef __PFMLIB_PERF_EVENTS_H__ /* NOLINT(bugprone-reserved-identifier): programs test for it */
#define __PFMLIB_PERF_EVENTS_H__ /* NOLINT(bugprone-reserved-identifier) */

#include <perfmon/perf_event.h>
#include <perfmon/pfmlib.h>

#if defined(__GNUC__) && !defined(_WIN32)
#pragma GCC visibility push(default)
#endif
#ifdef __cplusplus
extern "C" {
#endif

/* The argument of pfm_get_os_event_encoding() for PFM_OS_PERF_EVENT and PFM_OS_PERF_EVENT_EXT. */
typedef struct {
    struct perf_event_attr *attr; /* the fields that the event does not concern are kept */
    char **fstr;                  /* if not NULL, set to the qualified string, to free() */
    size_t size;
    int idx;
    int cpu;   /* from `cpu=`, else -1 */
    int flags; /* for perf_event_open() */
    int pad0;
} pfm_perf_encode_arg_t;

#if UINTPTR_MAX > 0xffffffff
#define PFM_PERF_ENCODE_ABI0 40
#else
#define PFM_PERF_ENCODE_ABI0 28
#endif

/* The older form of pfm_get_os_event_encoding() for PFM_OS_PERF_EVENT_EXT. */
pfm_err_t pfm_get_perf_event_encoding(const char *event, int dfl_plm, struct perf_event_attr *attr,
                                      char **fstr, int *idx);

/* The one-call form, which counts at user and kernel level unless the event says otherwise. */
#define perf_counter_attr perf_event_attr
int pfm_get_perf_counter_attr(const char *event, struct perf_counter_attr *attr);

#ifdef __cplusplus
}
#endif
#if defined(__GNUC__) && !defined(_WIN32)
#pragma GCC visibility pop
#endif
#endif
