#include "common/memory.h"

#include "common/command.h"

#include <stdlib.h>
#include <string.h>

void cli_out_of_memory(void)
{
    fputs("error: out of memory\n", stderr);
    exit(CLI_FAILED);
}

void *cli_allocate(size_t count, size_t size)
{
    void *items = calloc(count ? count : 1, size);
    if (!items)
        cli_out_of_memory();
    return items;
}

void *cli_grow(void *items, size_t *capacity, size_t count, size_t size)
{
    if (items && count <= *capacity)
        return items;
    size_t room = count + count / 2 + 8, bytes;
    if (room < count || __builtin_mul_overflow(room, size, &bytes))
        cli_out_of_memory();
    void *grown = realloc(items, bytes);
    if (!grown)
        cli_out_of_memory();
    *capacity = room;
    return grown;
}

char *cli_copy(const char *bytes, size_t length)
{
    return memcpy(cli_allocate(length + 1, 1), bytes, length);
}
