#include "compile/output.h"

#include "catalog/table.h"
#include "catalog/word.h"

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

uint32_t pmk_put_string(struct pmk_output *output, const char *string)
{
    size_t size = strlen(string) + 1;
    uint32_t offset = append(output, size, 1);
    memcpy(output->bytes + offset, string, size);
    return offset;
}

void pmk_put_record(struct pmk_output *output, uint32_t offset, const void *record,
                    const char *shape)
{
    const char *from = record;
    char *to = output->bytes + offset;
    for (; *shape; shape++) {
        int width = *shape - '0';
        for (int i = 0; i < width; i++)
            *to++ = from[output->swap ? width - 1 - i : i];
        from += width;
    }
}

struct prose {
    const char *text;
    uint32_t offset, base;
    uint32_t written_at;
};

void pmk_defer_prose(struct pmk_output *output, size_t offset, uint32_t base, const char *text)
{
    struct prose *prose = pmk_allocate(output->arena, sizeof *prose);
    *prose = (struct prose){text, (uint32_t)offset, base, 0};
    pmk_list_add(output->arena, &output->prose, prose);
}

void pmk_put_prose(struct pmk_output *output)
{
    struct pmk_map written = {.exact = true};
    for (size_t i = 0; i < output->prose.count; i++) {
        struct prose *prose = output->prose.at[i];
        const struct prose *first = pmk_map_get(&written, prose->text);
        if (!first) {
            prose->written_at = pmk_put_string(output, prose->text);
            pmk_map_put(output->arena, &written, prose->text, prose);
            first = prose;
        }
        uint32_t distance = first->written_at - prose->base;
        pmk_put_record(output, prose->offset, &distance, "4");
    }
}

struct pmk_index pmk_new_index(struct pmk_arena *arena, size_t count)
{
    size_t size = 2;
    while (size <= 2 * count)
        size *= 2;
    return (struct pmk_index){pmk_allocate(arena, size * sizeof(uint32_t)), (uint32_t)size - 1};
}

void pmk_index_add(struct pmk_index index, const char *name, uint32_t parent, uint32_t number)
{
    uint64_t key =
        pmk_index_key(pmk_whole_word((struct pmk_input){name, strlen(name)}).hash, parent);
    uint32_t at = pmk_key_position(key);
    while (index.slots[at & index.mask])
        at++;
    index.slots[at & index.mask] = pmk_key_tag(key) | (number + 1);
}

uint32_t pmk_put_index(struct pmk_output *output, struct pmk_index index)
{
    uint32_t offset = pmk_reserve(output, ((size_t)index.mask + 1) * sizeof *index.slots);
    for (uint32_t i = 0; i <= index.mask; i++)
        PMK_PUT(output, offset, i, index.slots[i], "4");
    return offset;
}
