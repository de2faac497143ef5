/* The parts of a set: its values by CPU, thread and cgroup. */
#ifdef __linux__
#include "base/error.h"
#include "base/sized.h"
#include "count/estimate.h"
#include "count/opening.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int compare_parts(const void *first, const void *second)
{
    const struct pmk_slot *a = *(struct pmk_slot *const *)first;
    const struct pmk_slot *b = *(struct pmk_slot *const *)second;
    if (a->cgroup != b->cgroup)
        return a->cgroup - b->cgroup;
    return a->thread != b->thread ? a->thread - b->thread : a->part_cpu - b->part_cpu;
}

static void name_thread(struct pmk_part *part, int id)
{
    char path[32], name[2 * sizeof part->thread_name] = "";
    part->thread_id = id ? id : (int)syscall(SYS_gettid);
    snprintf(path, sizeof path, "/proc/%d/comm", id);
    if (id ? pmk_host_read(PMK_THIS_MACHINE, path, name, sizeof name) : prctl(PR_GET_NAME, name))
        return;
    memcpy(part->thread_name, name, sizeof part->thread_name - 1);
}

static struct pmk_part part_of(const struct pmk_opening *opening, const struct pmk_slot *slot)
{
    struct pmk_part part = {.cgroup = slot->cgroup, .thread_id = -1, .cpu = slot->part_cpu};
    if (slot->thread >= 0)
        name_thread(&part, pmk_thread_id(&opening->targets, slot->thread));
    return part;
}

static bool copy_cgroup_names(const struct pmk_opening *opening)
{
    pmk_counters *counters = opening->counters;
    counters->cgroups = calloc(opening->targets.cgroup_count + 1, sizeof *counters->cgroups);
    while (counters->cgroups && counters->cgroup_count < opening->targets.cgroup_count) {
        char *name = strdup(pmk_cgroup_name(&opening->options, counters->cgroup_count));
        if (!name)
            return false;
        counters->cgroups[counters->cgroup_count++] = name;
    }
    return counters->cgroups != NULL;
}

/* Sorts the slots that have a part, and numbers the parts. Gives how many slots those are. */
static size_t number_parts(pmk_counters *counters, struct pmk_slot **sorted)
{
    size_t count = 0;
    for (size_t i = 0; i < counters->slot_count; i++) {
        struct pmk_slot *slot = &counters->slots[i];
        if (slot->event >= 0 && !(counters->events[slot->event].blank.flags & PMK_VALUE_WALL_TIME))
            sorted[count++] = slot;
    }
    qsort(sorted, count, sizeof(struct pmk_slot *), compare_parts);
    for (size_t i = 1; i < count; i++)
        sorted[i]->part = sorted[i - 1]->part + (compare_parts(&sorted[i - 1], &sorted[i]) != 0);
    return count;
}

pmk_status pmk_find_parts(struct pmk_opening *opening)
{
    pmk_counters *counters = opening->counters;
    struct pmk_slot **sorted = calloc(counters->slot_count + 1, sizeof(struct pmk_slot *));
    if (!sorted)
        return pmk_fail_memory(opening->error);
    size_t count = number_parts(counters, sorted);
    counters->part_count = count ? (size_t)sorted[count - 1]->part + 1 : 1;
    counters->parts = calloc(counters->part_count, sizeof *counters->parts);
    if (counters->parts)
        counters->parts[0] = (struct pmk_part){.cgroup = -1, .thread_id = -1, .cpu = -1};
    for (size_t i = 0; counters->parts && i < count; i++)
        if (!i || sorted[i]->part != sorted[i - 1]->part)
            counters->parts[sorted[i]->part] = part_of(opening, sorted[i]);
    free(sorted);
    return counters->parts && copy_cgroup_names(opening) ? PMK_OK : pmk_fail_memory(opening->error);
}

pmk_status pmk_part_get(const pmk_counters *counters, int part, pmk_part_info *info)
{
    if (!counters || part < 0 || (size_t)part >= counters->part_count)
        return PMK_ERR_ARGUMENT;
    const struct pmk_part *it = &counters->parts[part];
    pmk_part_info ours = {.cpu = it->cpu,
                          .thread = it->thread_id,
                          .thread_name = it->thread_name,
                          .cgroup = it->cgroup < 0 ? NULL : counters->cgroups[it->cgroup]};
    return pmk_sized_write(info, &ours, sizeof ours);
}

static void split_event(const pmk_counters *counters, size_t event, pmk_value *values)
{
    const struct pmk_counted *counted = &counters->events[event];
    const struct pmk_slot *const *slots = counters->by_event + counted->first;
    bool in_every_part = counted->error || counted->blank.flags & PMK_VALUE_WALL_TIME;
    pmk_value start = counted->blank, total = counted->blank;
    if (in_every_part)
        pmk_estimate(&start, slots, counted->count, NULL, 0);
    else
        start.state = PMK_VALUE_ABSENT;
    for (size_t part = 0; part < counters->part_count; part++)
        values[part * counters->event_count + event] = start;
    if (!in_every_part)
        pmk_estimate(&total, slots, counted->count, values + event, counters->event_count);
}

pmk_status pmk_counters_split(const pmk_counters *counters, pmk_value *values, size_t capacity,
                              pmk_error *error)
{
    if (!counters || !values)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "the counters or their values are a null pointer");
    if (capacity / counters->event_count < counters->part_count)
        return pmk_fail(error, PMK_ERR_TOO_SMALL,
                        "there are %zu parts of %zu values each, and room for %zu values",
                        counters->part_count, counters->event_count, capacity);
    for (size_t event = 0; event < counters->event_count; event++)
        split_event(counters, event, values);
    return PMK_OK;
}
#endif
