#include "compile/output.h"

#include "catalog/catalog.h"

#include <stdlib.h>

enum { MAX_TABLE_SIZE = 1 << 30 };

static uint32_t append(struct pmk_output *output, size_t size, size_t alignment)
{
    struct pmk_arena *arena = output->arena;
    size_t offset = (output->size + alignment - 1) / alignment * alignment;
    if (size > MAX_TABLE_SIZE - offset)
        pmk_arena_jump(arena, pmk_fail(arena->error, PMK_ERR_LIMIT, "the table would pass 1 GiB"));
    if (offset + size > output->capacity) {
        size_t capacity = offset + size + (offset + size) / 2;
        char *grown = realloc(output->bytes, capacity);
        if (!grown)
            pmk_arena_jump(arena, pmk_fail_memory(arena->error));
        output->bytes = grown;
        output->capacity = capacity;
    }
    memset(output->bytes + output->size, 0, offset + size - output->size);
    output->size = offset + size;
    return (uint32_t)offset;
}

uint32_t pmk_reserve(struct pmk_output *output, size_t size)
{
    return append(output, size, 8);
}

uint32_t pmk_reserve_words(struct pmk_output *output, size_t size)
{
    return append(output, size, 4);
}

uint32_t pmk_put_string(struct pmk_output *output, const char *string)
{
    size_t size = strlen(string) + 1;
    uint32_t offset = append(output, size, 1);
    memcpy(output->bytes + offset, string, size);
    return offset;
}

void pmk_write_record(struct pmk_output *output, size_t offset, const void *record,
                      const struct pmk_shape *shape)
{
    const char *from = record;
    char *to = output->bytes + offset;
    for (size_t at = 0;; at += shape++->size) {
        if (shape->offset != at)
            pmk_arena_jump(output->arena,
                           pmk_fail(output->arena->error, PMK_ERR_DATA,
                                    "the shape of a record lacks its member at byte %zu", at));
        if (!shape->size)
            return;
        /* Widths are powers of two, so this reverses the bytes of each element. */
        size_t flip = output->swap ? shape->width - 1U : 0;
        for (size_t i = 0; i < shape->size; i++)
            to[at + i] = from[at + (i ^ flip)];
    }
}

void pmk_write_word(struct pmk_output *output, size_t offset, uint32_t word)
{
    word = output->swap ? __builtin_bswap32(word) : word;
    memcpy(output->bytes + offset, &word, sizeof word);
}

static uint32_t share(struct pmk_output *output, struct pmk_map *known, uint32_t offset)
{
    size_t size = output->size - offset;
    known->exact = true;
    uint32_t *place = pmk_map_find(known, output->bytes + offset, size);
    /* Equal bytes may be those of a record that needs less alignment. */
    if (place && (known == &output->strings || *place % 8 <= offset % 8)) {
        output->size = offset;
        return *place;
    }
    place = pmk_allocate(output->arena, sizeof *place);
    *place = offset;
    pmk_map_store(output->arena, known,
                  pmk_copy_string(output->arena, output->bytes + offset, size), size, place);
    return offset;
}

uint32_t pmk_share_string(struct pmk_output *output, const char *string)
{
    return share(output, &output->strings, pmk_put_string(output, string));
}

uint32_t pmk_share_block(struct pmk_output *output, uint32_t offset)
{
    return share(output, &output->blocks, offset);
}

struct prose {
    const char *text;
    uint32_t offset, base;
};

void pmk_defer_prose(struct pmk_output *output, size_t offset, uint32_t base, const char *text)
{
    struct prose *prose = pmk_allocate(output->arena, sizeof *prose);
    *prose = (struct prose){text, (uint32_t)offset, base};
    pmk_list_add(output->arena, &output->prose, prose);
}

void pmk_put_prose(struct pmk_output *output)
{
    for (size_t i = 0; i < output->prose.count; i++) {
        const struct prose *prose = output->prose.at[i];
        pmk_write_word(output, prose->offset, pmk_share_string(output, prose->text) - prose->base);
    }
}

struct pmk_index pmk_new_index(struct pmk_arena *arena, size_t count)
{
    size_t size = 2;
    while (2 * size <= 3 * count)
        size *= 2;
    return (struct pmk_index){pmk_allocate(arena, size * sizeof(uint16_t)), (uint32_t)size - 1, 0};
}

void pmk_index_add(struct pmk_index index, const char *name, uint32_t parent, uint32_t number)
{
    uint64_t key =
        pmk_index_key(pmk_whole_word((struct pmk_input){name, strlen(name)}).hash, parent);
    uint32_t at = pmk_key_position(key);
    while (index.slots[at & index.mask])
        at++;
    index.slots[at & index.mask] =
        (uint16_t)(pmk_slot_tag(key, index.tag_mask) | (number % PMK_SLOT_PERIOD + 1));
}

uint32_t pmk_put_index(struct pmk_output *output, struct pmk_index index)
{
    uint32_t offset = pmk_reserve(output, ((size_t)index.mask + 1) * sizeof *index.slots);
    static const struct pmk_shape slot[] = {{0, sizeof(uint16_t), sizeof(uint16_t)},
                                            {sizeof(uint16_t), 0, 0}};
    for (uint32_t i = 0; i <= index.mask; i++)
        PMK_WRITE(output, offset, i, index.slots[i], slot);
    return offset;
}
