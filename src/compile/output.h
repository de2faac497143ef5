/* The bytes of a table, as they are written. */
#ifndef PMK_COMPILE_OUTPUT_H
#define PMK_COMPILE_OUTPUT_H

#include "compile/arena.h"

struct pmk_output {
    struct pmk_arena *arena;
    bool swap;   /* the table is for the other byte order */
    char *bytes; /* from malloc, so that it can outlive the arena */
    size_t size, capacity;
    struct pmk_list prose; /* the descriptions that are still to be written */
};

/* Appends zeroed, aligned room and returns its offset. */
uint32_t pmk_reserve(struct pmk_output *output, size_t size);

uint32_t pmk_put_string(struct pmk_output *output, const char *string);

/* Writes a record whose members have the widths in `shape`. */
void pmk_put_record(struct pmk_output *output, uint32_t offset, const void *record,
                    const char *shape);

/* Writes record number `index` of the array at `offset`. */
#define PMK_PUT(output, offset, index, record, shape) \
    pmk_put_record(output, (offset) + (uint32_t)((index) * sizeof(record)), &(record), shape)

/* Has `text` written at the end of the table, and its distance from `base` at `offset`. */
void pmk_defer_prose(struct pmk_output *output, size_t offset, uint32_t base, const char *text);

/* Writes the deferred texts, each once. */
void pmk_put_prose(struct pmk_output *output);

/* An index of names: open addressing, at most half full. */
struct pmk_index {
    uint32_t *slots;
    uint32_t mask;
};

struct pmk_index pmk_new_index(struct pmk_arena *arena, size_t count);
void pmk_index_add(struct pmk_index index, const char *name, uint32_t parent, uint32_t number);
uint32_t pmk_put_index(struct pmk_output *output, struct pmk_index index);

#endif
