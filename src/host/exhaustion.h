/* A file that cannot be read because the process is out of memory or descriptors is not a file that
 * the machine lacks. Most readers cannot tell their callers which it was, so the host counts each
 * such exhaustion. Code that caches an answer, or gives one to the user, notes the count (its
 * "mark") before it reads and checks it afterwards. There is one count for all threads, so one
 * thread's failure may also fail another thread's call, which can then be made again. */
#ifndef PMK_HOST_EXHAUSTION_H
#define PMK_HOST_EXHAUSTION_H

#include "host/host.h"

#include <stdatomic.h>

/* Whether this errno says that memory or descriptors have run out. */
bool pmk_is_exhaustion(int failure);

/* Counts `failure`, an errno or 0, if it is an exhaustion. Returns it. */
int pmk_note_failure(const struct pmk_host *host, int failure);

/* The mark of a host that has just been opened is 0. */
static inline uint32_t pmk_exhaustion_mark(const struct pmk_host *host)
{
    return atomic_load_explicit(&((struct pmk_host *)host)->exhaustions, memory_order_relaxed);
}

/* The errno of the last exhaustion since `mark`, or 0. */
static inline int pmk_exhaustion_since(const struct pmk_host *host, uint32_t mark)
{
    uint32_t now = pmk_exhaustion_mark(host);
    return now == mark ? 0 : (int)(now & UINT8_MAX);
}

/* Returns `status`, or the exhaustion's error if one since `mark` may have made `status` false. */
pmk_status pmk_check_exhaustion(const struct pmk_host *host, uint32_t mark, pmk_status status,
                                pmk_error *error);

#endif
