/* Named regions of a program, counted for each thread. They need no set-up:
 *
 *     pmk_region_begin("solve");
 *     ...
 *     pmk_region_end("solve");
 *
 * `pmukit stat --regions` says what to count, or else these variables of the environment do:
 *
 *     PMUKIT_EVENTS         events, as `stat -e` takes them
 *     PMUKIT_METRICS        metrics, as `stat -M` takes them
 *     PMUKIT_REGIONS        the folder for each process's file
 *     PMUKIT_REGION_LEVELS  the default privilege levels: u, k or uk
 *
 * With none of the first three, and on any system but Linux, the calls do nothing and give PMK_OK.
 * Any thread may make them, but not a signal handler. */
#ifndef PMUKIT_REGION_H
#define PMUKIT_REGION_H

#include <pmukit/base.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMK_MAX_REGION_NAME 4096 /* bytes in "outer/inner" */
#define PMK_MAX_REGION_DEPTH 256 /* regions that one thread is inside at once */
#define PMK_MAX_REGIONS 100000   /* of one thread; a name is a new region under each outer one */

/* Enters a region, inside those that this thread has entered and not left. The name is copied.
 *
 * A program may ignore what these two calls return, since each failure is also a note in its file:
 * PMK_ERR_ARGUMENT for an empty name, PMK_ERR_LIMIT, or why the events cannot be counted. In that
 * last case calls and time are still recorded. */
PMK_API pmk_status pmk_region_begin(const char *name);

/* Leaves the innermost region of this name, and any that were left open inside it. Gives
 * PMK_ERR_ARGUMENT, and leaves none, if this thread is in no such region. */
PMK_API pmk_status pmk_region_end(const char *name);

/* Writes the process's file now, with the calls that have ended so far. It is written anyway by
 * exit() and on return from main(); call this before _exit(), exec or a fatal signal. */
PMK_API pmk_status pmk_regions_write(pmk_error *error);

/* Gives 1 if the environment has turned regions on, else 0. Use it to save building their names. */
PMK_API int pmk_regions_enabled(void);

#ifdef __GNUC__
/* Even a call into a shared library that returns at once takes nanoseconds. So each source file
 * asks once whether regions are on, and if they are not makes no more calls. */
static __inline__ pmk_status pmk_if_regions_enabled(pmk_status (*call)(const char *),
                                                    const char *name)
{
    static int state; /* 1 for on, -1 for off */
    if (!__atomic_load_n(&state, __ATOMIC_RELAXED))
        __atomic_store_n(&state, pmk_regions_enabled() ? 1 : -1, __ATOMIC_RELAXED);
    return __atomic_load_n(&state, __ATOMIC_RELAXED) < 0 ? PMK_OK : call(name);
}
#define pmk_region_begin(name) pmk_if_regions_enabled(pmk_region_begin, name)
#define pmk_region_end(name) pmk_if_regions_enabled(pmk_region_end, name)
#endif

#ifdef __cplusplus
}
#endif
#endif
