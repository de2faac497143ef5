/* Entering and leaving a region: one reading of the thread's counters each.
 *
 * Whatever else we do would be counted in the outer regions. So all that may allocate, and with
 * that fault or wait, is done while the thread's counters and its clock stand still. */
#ifdef __linux__
#include "count/counters.h"
#include "region/region.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

#define INLINE __attribute__((always_inline)) static inline
#define RARE __attribute__((cold, noinline)) static

struct pause {
    uint64_t start_ns;
    int saved_errno;
};

INLINE uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static struct pause pause_counting(const struct pmk_region_thread *thread)
{
    struct pause pause = {now_ns(), errno};
    if (thread->counters)
        pmk_counters_stop(thread->counters, NULL);
    return pause;
}

static void resume_counting(struct pmk_region_thread *thread, struct pause pause)
{
    if (thread->counters)
        pmk_counters_start(thread->counters, NULL);
    thread->paused_ns += now_ns() - pause.start_ns;
    errno = pause.saved_errno;
}

INLINE struct pmk_region *current_of(struct pmk_region_thread *thread)
{
    return atomic_load_explicit(&thread->current, memory_order_relaxed);
}

INLINE void set_current(struct pmk_region_thread *thread, struct pmk_region *region)
{
    atomic_store_explicit(&thread->current, region, memory_order_release);
}

RARE pmk_status fail_to_read(struct pmk_region_thread *thread, struct pmk_region *region)
{
    pthread_mutex_lock(&thread->lock);
    region->unread = true;
    pthread_mutex_unlock(&thread->lock);
    return pmk_add_note(PMK_ERR_SYSTEM,
                        "the program must not close descriptors that it did not open",
                        "a thread's counters could not be read, so some regions have no counts");
}

/* Reads into `words` or `values`. Where a system call is cheap, making values of what the kernel
 * gives would add a sixth to a region's cost, so we do without them where we can. */
INLINE bool read_counters(const struct pmk_region_thread *thread, uint64_t *words,
                          pmk_value *values)
{
    size_t size = (PMK_READ_VALUES + thread->event_count) * sizeof *words;
    if (thread->group_fd >= 0)
        return read(thread->group_fd, words, size) == (ssize_t)size;
    return !thread->counters ||
           pmk_counters_read(thread->counters, values, thread->event_count, NULL) == PMK_OK;
}

INLINE pmk_status enter(struct pmk_region_thread *thread, struct pmk_region *region)
{
    region->outer->last_inner = region;
    set_current(thread, region);
    region->start_ns = now_ns() - thread->paused_ns;
    if (!read_counters(thread, region->start_words, region->start))
        return fail_to_read(thread, region);
    return thread->status;
}

INLINE void add_words(const struct pmk_region_thread *thread, struct pmk_region *region)
{
    const uint64_t *start = region->start_words, *end = thread->words;
    for (size_t i = 0; i < thread->event_count; i++) {
        pmk_value *total = &region->total[i];
        total->raw += end[PMK_READ_VALUES + i] - start[PMK_READ_VALUES + i];
        total->running_ns += end[PMK_READ_RUNNING] - start[PMK_READ_RUNNING];
        total->enabled_ns = total->running_ns;
    }
}

/* Raw counts and times are summed, and scaled only at the end: a short call may get no turn on the
 * counters at all. */
static void add_values(const struct pmk_region_thread *thread, struct pmk_region *region)
{
    for (size_t i = 0; i < thread->event_count; i++) {
        const pmk_value *start = &region->start[i];
        pmk_value *total = &region->total[i], sum = thread->values[i];
        if (!(sum.flags & PMK_VALUE_SNAPSHOT)) {
            /* A time that was worked out in user space can be a little ahead of the kernel's
             * next. */
            uint64_t enabled_ns = sum.enabled_ns + total->enabled_ns;
            uint64_t running_ns = sum.running_ns + total->running_ns;
            sum.enabled_ns = enabled_ns > start->enabled_ns ? enabled_ns - start->enabled_ns : 0;
            sum.running_ns = running_ns > start->running_ns ? running_ns - start->running_ns : 0;
            sum.raw = total->raw + (sum.raw > start->raw ? sum.raw - start->raw : 0);
        }
        *total = sum;
    }
}

INLINE void add_call(struct pmk_region_thread *thread, struct pmk_region *region, uint64_t end_ns)
{
    pthread_mutex_lock(&thread->lock);
    region->calls++;
    region->elapsed_ns += end_ns - region->start_ns;
    if (thread->group_fd >= 0)
        add_words(thread, region);
    else
        add_values(thread, region);
    pthread_mutex_unlock(&thread->lock);
}

INLINE pmk_status leave(struct pmk_region_thread *thread, struct pmk_region *region)
{
    pmk_status status = thread->status;
    if (!read_counters(thread, thread->words, thread->values))
        status = fail_to_read(thread, region);
    if (!region->inherited)
        add_call(thread, region, now_ns() - thread->paused_ns);
    region->inherited = false;
    set_current(thread, region->outer);
    return status;
}

static pmk_status add_region(struct pmk_region_thread *thread, const char *name,
                             struct pmk_region **region)
{
    static const char hint[] = "what is past the limit counts only in the regions around it";
    struct pmk_region *outer = current_of(thread);
    if (outer->depth == PMK_MAX_REGION_DEPTH)
        return pmk_add_note(PMK_ERR_LIMIT, hint, "regions are nested more than %d deep",
                            PMK_MAX_REGION_DEPTH);
    if (outer->path_length + (outer->depth > 0) + strnlen(name, PMK_MAX_REGION_NAME + 1) >
        PMK_MAX_REGION_NAME)
        return pmk_add_note(
            PMK_ERR_LIMIT, hint,
            "a region's name, with those of the regions around it, is longer than %d "
            "bytes",
            PMK_MAX_REGION_NAME);
    if (thread->region_count == PMK_MAX_REGIONS)
        return pmk_add_note(PMK_ERR_LIMIT, hint, "a thread has more than %d regions",
                            PMK_MAX_REGIONS);
    *region = pmk_add_region(thread, outer, name);
    return *region ? PMK_OK : pmk_add_note(PMK_ERR_NO_MEMORY, "", "out of memory for a region");
}

RARE pmk_status enter_new(struct pmk_region_thread *thread, const char *name)
{
    struct pause pause = pause_counting(thread);
    struct pmk_region *region = NULL;
    pmk_status status = add_region(thread, name, &region);
    resume_counting(thread, pause);
    /* Its end must not be taken for that of an outer region of the same name. */
    thread->skipped += !region;
    return region ? enter(thread, region) : status;
}

RARE pmk_status refuse_name(struct pmk_region_thread *thread)
{
    struct pause pause = pause_counting(thread);
    pmk_status status =
        pmk_add_note(PMK_ERR_ARGUMENT, "", "a region's name is empty or a null pointer");
    resume_counting(thread, pause);
    return status;
}

/* Leaves the regions inside `outer`, with a note for each. */
static void leave_inside(struct pmk_region_thread *thread, const struct pmk_region *outer,
                         const char *why)
{
    char path[PMK_MAX_REGION_NAME + 1];
    for (struct pmk_region *region; (region = current_of(thread)) != outer;) {
        if (!region->inherited)
            pmk_add_note(PMK_ERR_ARGUMENT, "give each pmk_region_begin() its pmk_region_end()",
                         "region \"%.200s\" was still open when %s, and was ended there",
                         pmk_region_path(region, path), why);
        leave(thread, region);
    }
}

RARE pmk_status leave_outer(struct pmk_region_thread *thread, const char *name)
{
    struct pause pause = pause_counting(thread);
    struct pmk_region *region = current_of(thread);
    while (region->outer && strcmp(region->name, name) != 0)
        region = region->outer;
    pmk_status status = PMK_ERR_ARGUMENT;
    if (region->outer) {
        leave_inside(thread, region, "a region around it ended");
        status = leave(thread, region);
    } else {
        pmk_add_note(status, "a region must begin and end in the same thread",
                     "region \"%.200s\" ended with no begin, and that end was ignored", name);
    }
    resume_counting(thread, pause);
    return status;
}

void pmk_end_regions(struct pmk_region_thread *thread, const char *why)
{
    struct pause pause = pause_counting(thread);
    thread->skipped = 0;
    leave_inside(thread, &thread->root, why);
    resume_counting(thread, pause);
}

__attribute__((noinline)) pmk_status pmk_enter_region(struct pmk_region_thread *thread,
                                                      const char *name)
{
    if (!name || !*name)
        return refuse_name(thread);
    if (thread->skipped) {
        thread->skipped++;
        return PMK_ERR_LIMIT;
    }
    struct pmk_region *outer = current_of(thread), *region = outer->last_inner;
    if (!region || strcmp(region->name, name) != 0)
        region = pmk_find_region(thread, outer, name);
    return region ? enter(thread, region) : enter_new(thread, name);
}

__attribute__((noinline)) pmk_status pmk_leave_region(struct pmk_region_thread *thread,
                                                      const char *name)
{
    if (!name || !*name)
        return refuse_name(thread);
    if (thread->skipped) {
        thread->skipped--;
        return PMK_ERR_LIMIT;
    }
    struct pmk_region *region = current_of(thread);
    return strcmp(region->name, name) == 0 ? leave(thread, region) : leave_outer(thread, name);
}

void pmk_warm_up_regions(struct pmk_region_thread *thread)
{
    struct pmk_region *outer = current_of(thread);
    struct pmk_region unlisted = {
        .outer = outer, .name = "-", .start = thread->values, .total = thread->values};
    if (thread->group_fd >= 0)
        unlisted.start_words = thread->words;
    outer->last_inner = &unlisted;
    resume_counting(thread, pause_counting(thread));
    pmk_enter_region(thread, unlisted.name);
    pmk_leave_region(thread, unlisted.name);
    outer->last_inner = NULL;
}

pmk_status pmk_write_region_file_uncounted(struct pmk_region_thread *thread, pmk_error *error)
{
    struct pause pause = pause_counting(thread);
    pmk_status status = pmk_write_region_file(error);
    resume_counting(thread, pause);
    return status;
}
#endif
