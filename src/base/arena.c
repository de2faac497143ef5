#include "base/arena.h"

#include <stdlib.h>

#ifdef PMK_FUZZING
enum { SLAB_SIZE = 0 }; /* a block for each allocation, whose bounds ASan can check */
#else
/* Freeing a block of 128 KiB or more changes how glibc serves the rest of the program. */
enum { SLAB_SIZE = 96 * 1024 };
#endif

struct pmk_slab {
    struct pmk_slab *next;
    max_align_t bytes[];
};

void pmk_arena_jump(struct pmk_arena *arena, pmk_status status)
{
    arena->status = status;
    longjmp(arena->failed, 1);
}

static void *add_slab(struct pmk_arena *arena, size_t size)
{
    struct pmk_slab *slab = size < SIZE_MAX / 2 ? calloc(1, sizeof *slab + size) : NULL;
    if (!slab)
        pmk_arena_jump(arena, pmk_fail_memory(arena->error));
    slab->next = arena->slabs;
    arena->slabs = slab;
    return slab->bytes;
}

void *pmk_allocate(struct pmk_arena *arena, size_t size)
{
    if (size >= SLAB_SIZE / 4)
        return add_slab(arena, size);
    size = (size + 8) & ~(size_t)7;
    if (size > arena->room) {
        arena->free = add_slab(arena, SLAB_SIZE);
        arena->room = SLAB_SIZE;
    }
    arena->free += size;
    arena->room -= size;
    return arena->free - size;
}

char *pmk_copy_string(struct pmk_arena *arena, const char *bytes, size_t length)
{
    return memcpy(pmk_allocate(arena, length + 1), bytes, length);
}

void pmk_arena_free(struct pmk_arena *arena)
{
    while (arena->slabs) {
        struct pmk_slab *next = arena->slabs->next;
        free(arena->slabs);
        arena->slabs = next;
    }
}

void pmk_list_add(struct pmk_arena *arena, struct pmk_list *list, const void *item)
{
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 4;
        void **grown = pmk_allocate(arena, list->capacity * sizeof *grown);
        if (list->count)
            memcpy(grown, list->at, list->count * sizeof *grown);
        list->at = grown;
    }
    list->at[list->count++] = (void *)item;
}

struct pmk_map_slot {
    const char *key;
    size_t length;
    const void *value;
};

static bool same_key(const struct pmk_map *map, const struct pmk_map_slot *slot, const char *key,
                     size_t length)
{
    if (slot->length != length)
        return false;
    for (size_t i = 0; i < length; i++)
        if (map->exact ? slot->key[i] != key[i] : pmk_upper(slot->key[i]) != pmk_upper(key[i]))
            return false;
    return true;
}

/* The key's slot, or the empty one where it belongs. */
static struct pmk_map_slot *slot_of(const struct pmk_map *map, const char *key, size_t length)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)pmk_upper(key[i])) * 16777619U;
    for (size_t at = hash ^ hash >> 15;; at++) {
        struct pmk_map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->key || same_key(map, slot, key, length))
            return slot;
    }
}

void *pmk_map_find(const struct pmk_map *map, const void *key, size_t length)
{
    return map->count ? (void *)slot_of(map, key, length)->value : NULL;
}

static void grow(struct pmk_arena *arena, struct pmk_map *map)
{
    struct pmk_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 8;
    map->slots = pmk_allocate(arena, map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_of(map, old.slots[i].key, old.slots[i].length) = old.slots[i];
}

void pmk_map_store(struct pmk_arena *arena, struct pmk_map *map, const void *key, size_t length,
                   const void *value)
{
    if (2 * map->count >= map->capacity)
        grow(arena, map);
    struct pmk_map_slot *slot = slot_of(map, key, length);
    map->count += !slot->key;
    *slot = (struct pmk_map_slot){key, length, value};
}
