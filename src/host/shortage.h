/* A file that cannot be read for want of memory or descriptors is not a file that the machine
 * lacks. Most readers cannot tell their callers which it was, so the host counts such shortages.
 * Whoever keeps an answer, or gives one to the user, takes a mark first and checks it afterwards.
 * The count is the process's concern as a whole, so one thread's shortage may fail another's call.
 */
#ifndef PMK_HOST_SHORTAGE_H
#define PMK_HOST_SHORTAGE_H

#include "host/host.h"

#include <stdatomic.h>

bool pmk_is_shortage(int failure);

/* Counts `failure`, an errno or 0, if it is a shortage. Returns it. */
int pmk_note_failure(const struct pmk_host *host, int failure);

/* The mark of a host that has just been opened is 0. */
static inline uint32_t pmk_shortage_mark(const struct pmk_host *host)
{
    return atomic_load_explicit(&((struct pmk_host *)host)->shortages, memory_order_relaxed);
}

/* The errno of the last shortage since `mark`, or 0. */
static inline int pmk_shortage_since(const struct pmk_host *host, uint32_t mark)
{
    uint32_t now = pmk_shortage_mark(host);
    return now == mark ? 0 : (int)(now & UINT8_MAX);
}

/* `status`, unless a shortage since `mark` may have falsified it. */
pmk_status pmk_unless_short(const struct pmk_host *host, uint32_t mark, pmk_status status,
                            pmk_error *error);

#endif
