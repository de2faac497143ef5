/* The regions of one thread, in a hash table by outer region and name. */
#ifdef __linux__
#include "region/region.h"

#include <stdlib.h>

enum { FIRST_BUCKET_COUNT = 16 };

static size_t bucket_of(const struct pmk_region *outer, const char *name, size_t bucket_count)
{
    uint64_t hash = (uintptr_t)outer;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 0x100000001b3; /* FNV-1a */
    return (size_t)((hash ^ hash >> 32) * 0x9e3779b97f4a7c15 >> 32) & (bucket_count - 1);
}

struct pmk_region *pmk_find_region(const struct pmk_region_thread *thread,
                                   const struct pmk_region *outer, const char *name)
{
    if (!thread->bucket_count)
        return NULL;
    struct pmk_region *region = thread->buckets[bucket_of(outer, name, thread->bucket_count)];
    while (region && (region->outer != outer || strcmp(region->name, name) != 0))
        region = region->next_in_bucket;
    return region;
}

static void put_in_bucket(struct pmk_region_thread *thread, struct pmk_region *region)
{
    struct pmk_region **bucket =
        &thread->buckets[bucket_of(region->outer, region->name, thread->bucket_count)];
    region->next_in_bucket = *bucket;
    *bucket = region;
}

/* Zeroed memory that is mapped already. The compiler would turn malloc() and memset() into
 * calloc(), whose fresh pages would fault at their first use, inside the program's regions. */
static void *allocate_mapped(size_t size)
{
    void *memory = malloc(size);
    if (memory)
        explicit_bzero(memory, size);
    return memory;
}

static bool make_room(struct pmk_region_thread *thread)
{
    if (thread->region_count < thread->bucket_count)
        return true;
    size_t count = thread->bucket_count ? 2 * thread->bucket_count : FIRST_BUCKET_COUNT;
    struct pmk_region **buckets = allocate_mapped(count * sizeof(struct pmk_region *));
    if (!buckets)
        return false;
    free(thread->buckets);
    thread->buckets = buckets;
    thread->bucket_count = count;
    for (struct pmk_region *region = thread->root.next; region; region = region->next)
        put_in_bucket(thread, region);
    return true;
}

struct pmk_region *pmk_add_region(struct pmk_region_thread *thread, struct pmk_region *outer,
                                  const char *name)
{
    size_t length = strlen(name), values_size = 2 * thread->event_count * sizeof(pmk_value);
    struct pmk_region *region =
        make_room(thread) ? allocate_mapped(sizeof *region + values_size + length + 1) : NULL;
    if (!region)
        return NULL;
    region->outer = outer;
    region->depth = outer->depth + 1;
    region->path_length = outer->path_length + (outer->depth > 0) + length;
    region->start = (pmk_value *)(region + 1);
    region->total = region->start + thread->event_count;
    /* Each total starts as a zero with its event's unit and flags. */
    for (size_t i = 0; i < thread->event_count; i++)
        region->total[i] = pmk_value_difference(&thread->values[i], &thread->values[i]);
    region->name = memcpy(region->total + thread->event_count, name, length + 1);
    put_in_bucket(thread, region);
    thread->region_count++;
    pthread_mutex_lock(&thread->lock);
    thread->last->next = region;
    thread->last = region;
    pthread_mutex_unlock(&thread->lock);
    return region;
}

void pmk_free_regions(struct pmk_region_thread *thread)
{
    for (struct pmk_region *region = thread->root.next, *next; region; region = next) {
        next = region->next;
        free(region);
    }
    free(thread->buckets);
}

const char *pmk_region_path(const struct pmk_region *region, char path[PMK_MAX_REGION_NAME + 1])
{
    path[region->path_length] = '\0';
    for (; region->outer; region = region->outer) {
        size_t length = strlen(region->name), start = region->path_length - length;
        memcpy(path + start, region->name, length);
        if (start)
            path[start - 1] = '/';
    }
    return path;
}
#endif
