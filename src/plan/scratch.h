/* Memory that lasts for one plan. It starts in the caller's buffer, so that a small plan makes no
 * call to malloc(), and is freed all at once. */
#ifndef PMK_PLAN_SCRATCH_H
#define PMK_PLAN_SCRATCH_H

#include <stddef.h>

struct pmk_scratch {
    unsigned char *next; /* aligned for uint64_t and pointers */
    size_t left;
    void *blocks; /* from the heap, each starting with a pointer to the one before */
};

/* Room for `count` items, not cleared; NULL if memory is short. */
void *pmk_scratch_take(struct pmk_scratch *scratch, size_t count, size_t size);
void pmk_scratch_free(struct pmk_scratch *scratch);

#define PMK_TAKE(scratch, type, count) ((type *)pmk_scratch_take(scratch, count, sizeof(type)))

#endif
