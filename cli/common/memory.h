/* The command has nothing to fall back on without memory, so these say so and exit with 1. */
#ifndef PMK_CLI_MEMORY_H
#define PMK_CLI_MEMORY_H

#include <stddef.h>

_Noreturn void cli_out_of_memory(void);

/* Zeroed room for `count` items. */
__attribute__((returns_nonnull)) void *cli_allocate(size_t count, size_t size);

/* Gives `items` with room for at least `count`, and updates `capacity`. */
__attribute__((returns_nonnull)) void *cli_grow(void *items, size_t *capacity, size_t count,
                                                size_t size);

/* A terminated copy of `length` bytes. */
__attribute__((returns_nonnull)) char *cli_copy(const char *bytes, size_t length);

#endif
