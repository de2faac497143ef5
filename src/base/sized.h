/* Structs whose first member is their `size_t size`, so that they can grow between releases. */
#ifndef PMK_BASE_SIZED_H
#define PMK_BASE_SIZED_H

#include <pmukit/base.h>

/* Copies the caller's options, which may be null, shorter or longer than ours. Missing fields are
 * zero; non-zero fields that this release does not know are refused. */
pmk_status pmk_sized_read(void *ours, size_t our_size, const void *theirs, pmk_error *error);

/* Copies as much of our result as the caller's struct holds, and keeps its size. */
pmk_status pmk_sized_write(void *theirs, const void *ours, size_t our_size);

#endif
