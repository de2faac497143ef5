/* A set of records that can be looked up by their content, and walked in the order of their
 * making. */
#ifndef PMK_CLI_PROFILE_SET_H
#define PMK_CLI_PROFILE_SET_H

#include <stddef.h>

/* Starts with `size` and `compare` alone. */
struct profile_set {
    size_t size; /* of a record */
    int (*compare)(const void *a, const void *b);
    void **items;
    size_t count, capacity;
    void *tree;
};

/* The record that equals `key`, or NULL. */
void *profile_set_find(const struct profile_set *set, const void *key);

/* The same, but it adds a copy of `key` if there is none. */
__attribute__((returns_nonnull)) void *profile_set_get(struct profile_set *set, const void *key);

/* `release` frees what a record points to, and may be NULL. */
void profile_set_free(struct profile_set *set, void (*release)(void *item));

/* For the functions that compare. */
#define PROFILE_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define PROFILE_ORDER_POINTERS(a, b) PROFILE_ORDER((uintptr_t)(a), (uintptr_t)(b))

#endif
