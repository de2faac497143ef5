/* Arrays that grow. */
#ifndef PMK_COUNT_GROW_H
#define PMK_COUNT_GROW_H

#include <stdint.h>
#include <stdlib.h>

/* Gives `items` with room for `count`, or NULL; then `items` is still the caller's to free. */
static inline void *pmk_grow(void *items, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity)
        return items;
    if (count > SIZE_MAX / 2 / size)
        return NULL;
    void *grown = realloc(items, 2 * count * size);
    if (grown)
        *capacity = 2 * count;
    return grown;
}

#endif
