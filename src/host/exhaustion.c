#include "host/exhaustion.h"

#include "base/error.h"

#include <errno.h>

bool pmk_is_exhaustion(int failure)
{
    return failure == ENOMEM || failure == EMFILE || failure == ENFILE || failure == EIO;
}

/* The count lies above the last errno, which for these fits in a byte on every system. */
int pmk_note_failure(const struct pmk_host *host, int failure)
{
    _Atomic uint32_t *exhaustions = &((struct pmk_host *)host)->exhaustions;
    uint32_t old = atomic_load(exhaustions);
    while (
        pmk_is_exhaustion(failure) &&
        !atomic_compare_exchange_weak(exhaustions, &old, (old | UINT8_MAX) + 1 + (uint32_t)failure))
        continue;
    return failure;
}

pmk_status pmk_check_exhaustion(const struct pmk_host *host, uint32_t mark, pmk_status status,
                                pmk_error *error)
{
    int failure = pmk_exhaustion_since(host, mark);
    if (!failure)
        return status;
    return failure == ENOMEM ? pmk_fail_memory(error)
                             : pmk_fail_system(error, PMK_ERR_SYSTEM, failure,
                                               "cannot read the files that describe the machine");
}
