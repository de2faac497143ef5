/* What the checks of a pack's table share. */
#ifndef PMK_PACK_VALIDATE_H
#define PMK_PACK_VALIDATE_H

#include "catalog/catalog.h"

/* What offsets count from, and how many bytes lie between there and the tail. */
struct room {
    const char *base;
    uint64_t size;
};

#define HOLDS(room, offset, count, type) holds(room, offset, count, sizeof(type), _Alignof(type))

static inline bool holds(struct room room, uint64_t offset, uint64_t count, size_t size,
                         size_t alignment)
{
    return offset + count * size <= room.size && (uintptr_t)(room.base + offset) % alignment == 0;
}

static inline bool is_string(struct room room, uint32_t offset)
{
    return offset && offset < room.size;
}

bool pmk_schedule_is_sound(struct room model, uint32_t offset);
bool pmk_metrics_are_sound(struct room room, const struct pmk_table *table);

#endif
