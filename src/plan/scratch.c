#include "plan/scratch.h"

#include <stdint.h>
#include <stdlib.h>

enum { ALIGNMENT = sizeof(uint64_t), BLOCK_SIZE = 32 << 10 };

void *pmk_scratch_take(struct pmk_scratch *scratch, size_t count, size_t size)
{
    size_t bytes = (count * size + ALIGNMENT) & ~(size_t)(ALIGNMENT - 1);
    if (bytes > scratch->left) {
        size_t room = bytes > BLOCK_SIZE ? bytes : BLOCK_SIZE;
        void **block = malloc(ALIGNMENT + room);
        if (!block)
            return NULL;
        *block = scratch->blocks;
        *scratch = (struct pmk_scratch){(unsigned char *)block + ALIGNMENT, room, block};
    }
    void *taken = scratch->next;
    scratch->next += bytes;
    scratch->left -= bytes;
    return taken;
}

void pmk_scratch_free(struct pmk_scratch *scratch)
{
    while (scratch->blocks) {
        void **block = scratch->blocks;
        scratch->blocks = *block;
        free(block);
    }
    scratch->left = 0;
}
