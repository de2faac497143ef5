/* qsort(), but quick for the few items that most plans have. */
#ifndef PMK_PLAN_SORT_H
#define PMK_PLAN_SORT_H

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

static inline int pmk_compare_ints(const void *left, const void *right)
{
    int a = *(const int *)left, b = *(const int *)right;
    return (a > b) - (a < b);
}

static inline void pmk_sort(void *items, int count, size_t size,
                            int (*compare)(const void *, const void *))
{
    enum { FEW = 16 };
    union {
        max_align_t alignment;
        unsigned char bytes[64];
    } held;
    if (count > FEW || size > sizeof held) {
        qsort(items, (size_t)count, size, compare);
        return;
    }
    unsigned char *first = items;
    for (int i = 1; i < count; i++) {
        unsigned char *at = first + (size_t)i * size;
        memcpy(&held, at, size);
        for (; at > first && compare(at - size, &held) > 0; at -= size)
            memcpy(at, at - size, size);
        memcpy(at, &held, size);
    }
}

#endif
