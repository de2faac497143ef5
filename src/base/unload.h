/* Telling dlclose() from exit() in a library's destructor, for one file of that library.
 *
 * A library that is unloaded must free its memory and unmap its packs. At exit it must not, since
 * other threads and later destructors may still call it. exit() runs the handlers of atexit()
 * before any destructor, while dlclose() runs a library's destructors first. */
#ifndef PMK_BASE_UNLOAD_H
#define PMK_BASE_UNLOAD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

static atomic_bool pmk_exit_is_watched, pmk_exit_has_begun;

static void pmk_note_exit(void)
{
    pmk_exit_has_begun = true;
}

/* Call it under the library's lock, once there is something to free. */
static inline void pmk_watch_for_exit(void)
{
    if (!pmk_exit_is_watched)
        pmk_exit_is_watched = atexit(pmk_note_exit) == 0;
}

static inline bool pmk_is_being_unloaded(void)
{
    return pmk_exit_is_watched && !pmk_exit_has_begun;
}

#endif
