/* Making and freeing a set of counters. */
#ifdef __linux__
#include "base/error.h"
#include "base/sized.h"
#include "context/host.h"
#include "count/opening.h"

#include <errno.h>
#include <stdlib.h>

enum {
    KNOWN_FLAGS = PMK_COUNT_CHILDREN | PMK_COUNT_PARTIAL | PMK_COUNT_ONE_PASS |
                  PMK_COUNT_NO_USER_READS | PMK_COUNT_NO_INHERIT,
    ATTACH_TRIES = 5,
    /* A process that makes more threads than this during one try will make some during each. */
    FEW_NEW_THREADS = 4,
    QUICK_READ_TRIES = 20
};

static int compare_slots(const void *first, const void *second)
{
    const struct pmk_slot *a = *(const struct pmk_slot *const *)first;
    const struct pmk_slot *b = *(const struct pmk_slot *const *)second;
    return a->event != b->event ? a->event - b->event : a->thread - b->thread;
}

static pmk_status index_slots(pmk_counters *counters, pmk_error *error)
{
    size_t largest = 0;
    for (size_t i = 0; i < counters->group_count; i++)
        largest = counters->groups[i].count > largest ? counters->groups[i].count : largest;
    counters->buffer = calloc(PMK_READ_VALUES + 2 * largest, sizeof *counters->buffer);
    counters->by_event = calloc(counters->slot_count + 1, sizeof(struct pmk_slot *));
    if (!counters->buffer || !counters->by_event)
        return pmk_fail_memory(error);
    for (size_t i = 0; i < counters->slot_count; i++)
        counters->by_event[i] = &counters->slots[i];
    qsort(counters->by_event, counters->slot_count, sizeof(struct pmk_slot *), compare_slots);
    for (size_t i = 0; i < counters->slot_count; i++) {
        int event = counters->by_event[i]->event;
        if (event >= 0 && !counters->events[event].count++)
            counters->events[event].first = i;
    }
    return PMK_OK;
}

/* Fails unless some event is open, and every other has a reason not to be. */
static pmk_status check_events(struct pmk_opening *opening)
{
    const pmk_counters *counters = opening->counters;
    bool any = false;
    for (int event = 0; (size_t)event < counters->event_count; event++) {
        const struct pmk_counted *counted = &counters->events[event];
        any |= counted->count > 0;
        if (counted->count || counted->error)
            continue;
        (void)pmk_fail(opening->error, PMK_ERR_UNSUPPORTED,
                       "cannot count %.200s: none of the target's online CPUs has it",
                       counted->name);
        pmk_status status = pmk_give_up_event(opening, event);
        if (status != PMK_OK)
            return status;
    }
    if (any)
        return PMK_OK;
    opening->at_fault = 0;
    if (counters->events[0].error)
        *opening->error = *counters->events[0].error;
    return opening->error->code;
}

/* A thread that the process made while it was being attached has inherited the events only if its
 * maker already had them. Nothing tells whether it has, and attaching to it too could count it
 * twice. */
static void note_new_threads(struct pmk_opening *opening)
{
    const pmk_count_options *options = &opening->options;
    pmk_counters *counters = opening->counters;
    if (options->target != PMK_TARGET_PROCESS || options->flags & PMK_COUNT_NO_INHERIT)
        return;
    counters->missed_threads = pmk_count_new_threads(&opening->targets, options->pid);
    for (size_t i = 0; counters->missed_threads && i < counters->slot_count; i++)
        if (counters->slots[i].event >= 0 && counters->slots[i].thread >= 0)
            counters->events[counters->slots[i].event].blank.flags |= PMK_VALUE_INCOMPLETE;
}

/* Such a thread or child may also have only some members of a group, which the kernel then refuses
 * to read. Sets `raced` if another try to attach may do better. */
static pmk_status check_readable(struct pmk_opening *opening, bool *raced)
{
    const pmk_count_options *options = &opening->options;
    if (options->target != PMK_TARGET_PROCESS && !options->pid)
        return PMK_OK;
    int failure = pmk_counters_fetch(opening->counters, QUICK_READ_TRIES);
    int missed = opening->counters->missed_threads;
    *raced = failure == ECHILD || (missed && missed <= FEW_NEW_THREADS);
    if (failure == ECHILD)
        return pmk_fail_too_many_forks(opening->error);
    if (failure)
        return pmk_fail_system(opening->error, PMK_ERR_SYSTEM, failure,
                               "cannot read the new counters");
    pmk_counters_rebase(opening->counters);
    return PMK_OK;
}

static pmk_status allocate(struct pmk_opening *opening, size_t count)
{
    opening->counters = calloc(1, sizeof *opening->counters);
    opening->pending = calloc(count, sizeof *opening->pending);
    if (!opening->counters || !opening->pending)
        return pmk_fail_memory(opening->error);
    opening->counters->events = calloc(count, sizeof *opening->counters->events);
    if (!opening->counters->events)
        return pmk_fail_memory(opening->error);
    opening->counters->event_count = count;
    opening->counters->counts_lost = opening->sampling != NULL;
    return PMK_OK;
}

static pmk_status open_descriptors(struct pmk_opening *opening)
{
    pmk_status status = pmk_open_passes(opening);
    if (status == PMK_OK)
        status = pmk_open_clocks(opening);
    if (status != PMK_OK)
        return status;
    note_new_threads(opening);
    return pmk_open_timers(opening);
}

/* Leaves the counters to the caller, after a failure too. */
static pmk_status open_once(struct pmk_opening *opening, const char *const *events, size_t count,
                            bool *raced)
{
    const struct pmk_host *host = pmk_host_of(opening->context);
    uint32_t mark = pmk_exhaustion_mark(host);
    pmk_status status = allocate(opening, count);
    if (status == PMK_OK)
        status = pmk_request_events(opening, events);
    /* Threads are listed as late as can be, since those that are made after that may be missed. */
    if (status == PMK_OK)
        status = pmk_targets_open(&opening->targets, &opening->options, opening->error);
    if (status == PMK_OK)
        status = open_descriptors(opening);
    if (status == PMK_OK)
        status = index_slots(opening->counters, opening->error);
    if (status == PMK_OK)
        status = check_events(opening);
    if (status == PMK_OK)
        status = pmk_find_parts(opening);
    if (status == PMK_OK) {
        pmk_user_reads_open(opening->counters);
        status = check_readable(opening, raced);
    }
    free(opening->pending);
    free(opening->encodings);
    free(opening->dropped);
    free(opening->cpu_lists);
    pmk_targets_close(&opening->targets);
    status = pmk_check_exhaustion(&opening->machine, 0, status, opening->error);
    return pmk_check_exhaustion(host, mark, status, opening->error);
}

static pmk_status check_arguments(const pmk_context *context, const char *const *events,
                                  size_t count, const pmk_count_options *options, pmk_error *error)
{
    if (!count)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "there are no events to count");
    if (!context || !events)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "the context or the events are a null pointer");
    if (count > PMK_MAX_COUNT_EVENTS)
        return pmk_fail(error, PMK_ERR_LIMIT, "at most %d events can be counted, not %zu",
                        PMK_MAX_COUNT_EVENTS, count);
    if (options->flags & ~(uint32_t)KNOWN_FLAGS)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a flag needs a newer pmukit than " PMK_VERSION);
    return PMK_OK;
}

pmk_status pmk_counters_make(const pmk_context *context, const char *const *events, size_t count,
                             const pmk_count_options *options, struct pmk_sampling *sampling,
                             pmk_counters **counters, pmk_error *error)
{
    pmk_error cause;
    struct pmk_opening opening = {.at_fault = -1};
    pmk_count_options ours;
    pmk_status status = pmk_sized_read(&ours, sizeof ours, options, &cause);
    if (status == PMK_OK)
        status = check_arguments(context, events, count, &ours, &cause);
    bool again = status == PMK_OK;
    for (int tries = 0; again && tries < ATTACH_TRIES; tries++) {
        pmk_counters_close(opening.counters);
        opening = (struct pmk_opening){.context = context,
                                       .options = ours,
                                       .sampling = sampling,
                                       .at_fault = -1,
                                       .error = &cause};
        again = false;
        status = open_once(&opening, events, count, &again);
    }
    if (status == PMK_OK) {
        *counters = opening.counters;
        return PMK_OK;
    }
    pmk_counters_close(opening.counters);
    if (ours.at_fault)
        *ours.at_fault = opening.at_fault;
    if (error)
        *error = cause;
    return status;
}

pmk_status pmk_counters_open(const pmk_context *context, const char *const *events, size_t count,
                             const pmk_count_options *options, pmk_counters **counters,
                             pmk_error *error)
{
    if (!counters)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "there is nowhere to store the counters");
    *counters = NULL;
    return pmk_counters_make(context, events, count, options, NULL, counters, error);
}

void pmk_counters_close(pmk_counters *counters)
{
    if (!counters)
        return;
    pmk_user_reads_close(counters);
    pmk_detach(counters, 0, 0);
    for (size_t i = 0; i < counters->event_count; i++) {
        free(counters->events[i].name);
        free(counters->events[i].error);
    }
    for (size_t i = 0; i < counters->cgroup_count; i++)
        free(counters->cgroups[i]);
    pmk_timers_close(counters->timers);
    free(counters->cgroups);
    free(counters->parts);
    free(counters->clocks);
    free(counters->events);
    free(counters->groups);
    free(counters->slots);
    free(counters->by_event);
    free(counters->buffer);
    free(counters);
}

pmk_status pmk_counters_get(const pmk_counters *counters, pmk_counters_info *info)
{
    if (!counters)
        return PMK_ERR_ARGUMENT;
    pmk_counters_info ours = {.event_count = (int)counters->event_count,
                              .pass_count = counters->pass_count ? counters->pass_count : 1,
                              .part_count = (int)counters->part_count,
                              .missed_threads = counters->missed_threads};
    return pmk_sized_write(info, &ours, sizeof ours);
}

pmk_status pmk_counter_get(const pmk_counters *counters, int event, pmk_counter_info *info)
{
    if (!counters || event < 0 || (size_t)event >= counters->event_count)
        return PMK_ERR_ARGUMENT;
    const struct pmk_counted *counted = &counters->events[event];
    pmk_counter_info ours = {
        .name = counted->name, .error = counted->error, .pass = counted->error ? 0 : counted->pass};
    return pmk_sized_write(info, &ours, sizeof ours);
}
#endif
