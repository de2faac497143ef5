/* Memory that is all freed at once, so that its user can simply jump out at a failure. */
#ifndef PMK_BASE_ARENA_H
#define PMK_BASE_ARENA_H

#include "base/error.h"

#include <setjmp.h>

struct pmk_arena {
    struct pmk_slab *slabs;
    char *free;
    size_t room;
    pmk_error *error;
    pmk_status status; /* why it jumped */
    jmp_buf failed;
};

/* Zeroed memory. Jumps to `failed` if there is none. */
__attribute__((returns_nonnull)) void *pmk_allocate(struct pmk_arena *arena, size_t size);
char *pmk_copy_string(struct pmk_arena *arena, const char *bytes, size_t length);
_Noreturn void pmk_arena_jump(struct pmk_arena *arena, pmk_status status);
void pmk_arena_free(struct pmk_arena *arena);

/* A list of pointers. */
struct pmk_list {
    void **at;
    size_t count, capacity;
};

void pmk_list_add(struct pmk_arena *arena, struct pmk_list *list, const void *item);

/* From keys to pointers. A key is any bytes, which must outlive the map. */
struct pmk_map {
    struct pmk_map_slot *slots;
    size_t count, capacity;
    bool exact; /* letter case counts */
};

void *pmk_map_find(const struct pmk_map *map, const void *key, size_t length);
void pmk_map_store(struct pmk_arena *arena, struct pmk_map *map, const void *key, size_t length,
                   const void *value);

static inline void *pmk_map_get(const struct pmk_map *map, const char *key)
{
    return pmk_map_find(map, key, strlen(key));
}

static inline void pmk_map_put(struct pmk_arena *arena, struct pmk_map *map, const char *key,
                               const void *value)
{
    pmk_map_store(arena, map, key, strlen(key), value);
}

#endif
