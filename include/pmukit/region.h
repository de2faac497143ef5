/* Named regions of a program, counted for each thread. They need no set-up:
 *
 *     pmk_region_begin("solve");
 *     ...
 *     pmk_region_end("solve");
 *
 * `pmukit stat --regions` says what to count, or else these variables of the environment do:
 *
 *     PMUKIT_EVENTS          a list of events, as `stat -e` takes it
 *     PMUKIT_METRICS         a list of metrics, as `stat -M` takes it
 *     PMUKIT_REGIONS         the folder in which each process writes its file; default: the current
 *     PMUKIT_REGION_LEVELS   "u", "k" or "uk", for events that name no privilege level
 *
 * With none of the first three, and on any system but Linux, the calls do nothing and give PMK_OK.
 * Any thread may make them, but not a signal handler. */
#ifndef PMUKIT_REGION_H
#define PMUKIT_REGION_H

#include <pmukit/base.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMK_MAX_REGION_NAME 1024 /* bytes in a name */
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

#ifdef __cplusplus
}
#endif
#endif
