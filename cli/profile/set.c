#ifdef __linux__
#include "profile/set.h"

#include "common/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

void *profile_set_find(const struct profile_set *set, const void *key)
{
    void **node = tfind(key, &set->tree, set->compare);
    return node ? *node : NULL;
}

void *profile_set_get(struct profile_set *set, const void *key)
{
    void *item = profile_set_find(set, key);
    if (item)
        return item;
    item = memcpy(cli_allocate(1, set->size), key, set->size);
    if (!tsearch(item, &set->tree, set->compare))
        cli_out_of_memory();
    set->items = cli_grow(set->items, &set->capacity, set->count + 1, sizeof *set->items);
    return set->items[set->count++] = item;
}

void profile_set_free(struct profile_set *set, void (*release)(void *item))
{
    for (size_t i = 0; release && i < set->count; i++)
        release(set->items[i]);
    tdestroy(set->tree, free);
    free(set->items);
}
#endif
