/* The bytes of a table, as they are written. */
#ifndef PMK_COMPILE_OUTPUT_H
#define PMK_COMPILE_OUTPUT_H

#include "base/arena.h"
#include "compile/shapes.h"

struct pmk_output {
    struct pmk_arena *arena;
    bool swap;   /* the table is for the other byte order */
    char *bytes; /* from malloc, so that it can outlive the arena */
    size_t size, capacity;
    struct pmk_map strings, blocks; /* those that are shared, to their offsets */
    struct pmk_list prose;          /* the descriptions that are still to be written */
};

/* Appends zeroed, aligned room and returns its offset. */
uint32_t pmk_reserve(struct pmk_output *output, size_t size);
/* The same for records whose members have at most 32 bits. */
uint32_t pmk_reserve_words(struct pmk_output *output, size_t size);

uint32_t pmk_put_string(struct pmk_output *output, const char *string);

/* Writes a record in the table's byte order. */
void pmk_write_record(struct pmk_output *output, size_t offset, const void *record,
                      const struct pmk_shape *shape);
void pmk_write_word(struct pmk_output *output, size_t offset, uint32_t word);

/* Writes record number `index` of the array at `offset`. */
#define PMK_WRITE(output, offset, index, record, shape) \
    pmk_write_record(output, (offset) + (index) * sizeof(record), &(record), shape)

/* The offset of a copy of `string`: the one that this call has written before, or a new one. */
uint32_t pmk_share_string(struct pmk_output *output, const char *string);

/* The same for a block. `offset` is that of one which has just been written, at the end of the
 * output; it is taken back if the same bytes are there already. */
uint32_t pmk_share_block(struct pmk_output *output, uint32_t offset);

/* Has `text` written at the end of the table, and its distance from `base` at `offset`. */
void pmk_defer_prose(struct pmk_output *output, size_t offset, uint32_t base, const char *text);

/* Writes the deferred texts, each once. */
void pmk_put_prose(struct pmk_output *output);

/* An index of names: open addressing, at most two thirds full. */
struct pmk_index {
    uint16_t *slots;
    uint32_t mask;
    uint16_t tag_mask; /* 0 unless the caller sets it */
};

struct pmk_index pmk_new_index(struct pmk_arena *arena, size_t count);
void pmk_index_add(struct pmk_index index, const char *name, uint32_t parent, uint32_t number);
uint32_t pmk_put_index(struct pmk_output *output, struct pmk_index index);

#endif
