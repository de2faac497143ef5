/* The threads that use regions: their start, their exit, a fork, and the end of the process. */
#ifdef __linux__
#include "base/unload.h"
#include "count/counters.h"
#include "region/region.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t exit_key;
static bool is_unloading;

/* In a forked child, the records of its ancestors' threads. Another thread may have been changing
 * one at the fork, so they are never walked or freed. */
static struct pmk_region_thread *threads_before_fork;
static _Thread_local struct pmk_region_thread *self_before_fork;

static void end_thread(void *record)
{
    struct pmk_region_thread *thread = record;
    pmk_end_regions(thread, "its thread exited");
    pthread_mutex_lock(&pmk_regions.lock);
    pmk_counters *counters = thread->counters;
    thread->counters = NULL;
    thread->group_fd = -1;
    thread->exited = true;
    pthread_mutex_unlock(&pmk_regions.lock);
    pmk_counters_close(counters);
    pmk_region_self = NULL;
}

static void before_fork(void)
{
    char path[PMK_MAX_REGION_NAME + 1];
    const struct pmk_region *region = pmk_region_self ? pmk_region_self->current : NULL;
    if (region && region->outer)
        pmk_add_note(
            PMK_OK,
            "a child counts only the regions that it begins itself, and writes them at exit() "
            "or pmk_regions_write()",
            "the process forked inside region \"%.200s\", which lacks the child's work",
            pmk_region_path(region, path));
    pthread_mutex_lock(&pmk_regions.lock);
}

static void in_parent(void)
{
    pthread_mutex_unlock(&pmk_regions.lock);
}

/* The child's descriptors count the parent's threads, and its totals are the parent's to write. */
static void in_child(void)
{
    for (struct pmk_region_thread *thread = pmk_regions.threads; thread; thread = thread->next)
        pmk_counters_close(thread->counters);
    if (pmk_regions.threads) {
        pmk_regions.last_thread->next = threads_before_fork;
        threads_before_fork = pmk_regions.threads;
    }
    pmk_regions.threads = pmk_regions.last_thread = NULL;
    if (pmk_regions.settings.status == PMK_OK) {
        pmk_free_notes(pmk_regions.notes);
        pmk_regions.notes = NULL;
    }
    free(pmk_regions.path);
    pmk_regions.path = NULL;
    if (pmk_region_self)
        self_before_fork = pmk_region_self;
    pmk_region_self = NULL;
    pthread_setspecific(exit_key, NULL);
    pthread_mutex_unlock(&pmk_regions.lock);
}

static void start_process(void)
{
    bool on = pmk_regions_are_wanted() && pthread_key_create(&exit_key, end_thread) == 0;
    if (on) {
        pmk_read_region_settings(&pmk_regions.settings);
        pmk_watch_for_exit();
        on = pthread_atfork(before_fork, in_parent, in_child) == 0;
    }
    pmk_regions.mode = on ? PMK_REGIONS_ON : PMK_REGIONS_OFF;
}

int pmk_regions_enabled(void)
{
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_once(&once, start_process);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return pmk_regions.mode == PMK_REGIONS_ON;
}

static pmk_counters *open_counters(struct pmk_region_thread *thread)
{
    const struct pmk_region_settings *settings = &pmk_regions.settings;
    thread->status = settings->status;
    if (settings->status != PMK_OK || !settings->event_count)
        return NULL;
    pmk_count_options options = {.size = sizeof options,
                                 .groups = settings->groups,
                                 .levels = settings->levels,
                                 .flags = PMK_COUNT_PARTIAL};
    pmk_counters *counters;
    pmk_error error;
    thread->status = pmk_counters_open(settings->context, settings->events, settings->event_count,
                                       &options, &counters, &error);
    const struct pmk_region_note *failure = thread->status ? pmk_add_error_note(&error) : NULL;
    for (size_t i = 0; i < settings->event_count; i++) {
        pmk_counter_info info = {.size = sizeof info};
        pmk_counter_get(counters, (int)i, &info);
        thread->errors[i] = info.error ? pmk_add_error_note(info.error) : failure;
    }
    thread->event_count = counters ? settings->event_count : 0;
    /* This first reading gives the units and flags, which a plain read() lacks. */
    if (pmk_counters_read(counters, thread->values, thread->event_count, NULL) == PMK_OK)
        thread->group_fd = pmk_counters_software_group(counters);
    return counters;
}

static void free_thread(struct pmk_region_thread *thread)
{
    pmk_counters_close(thread->counters);
    pmk_free_regions(thread);
    free(thread->values);
    free(thread->words);
    free(thread->errors);
    free(thread);
}

static struct pmk_region_thread *new_thread(void)
{
    struct pmk_region_thread *thread = calloc(1, sizeof *thread);
    if (!thread)
        return NULL;
    size_t events = pmk_regions.settings.event_count;
    thread->values = calloc(events + 1, sizeof *thread->values);
    thread->words = calloc(PMK_READ_VALUES + events, sizeof *thread->words);
    thread->errors = calloc(events + 1, sizeof(struct pmk_region_note *));
    if (!thread->values || !thread->words || !thread->errors ||
        pthread_setspecific(exit_key, thread)) {
        free_thread(thread);
        return NULL;
    }
    pthread_mutex_init(&thread->lock, NULL);
    thread->group_fd = -1;
    thread->root.name = "";
    thread->current = thread->last = &thread->root;
    thread->id = (int)syscall(SYS_gettid);
    prctl(PR_GET_NAME, thread->name);
    return thread;
}

/* A child goes on inside the regions in which it was forked, so that their ends still match. */
static void inherit_regions(struct pmk_region_thread *thread, const struct pmk_region *parents)
{
    if (!parents->outer)
        return;
    inherit_regions(thread, parents->outer);
    struct pmk_region *region = pmk_add_region(thread, thread->current, parents->name);
    if (!region)
        return;
    region->inherited = true;
    thread->current = region;
}

static struct pmk_region_thread *start_thread(void)
{
    struct pmk_region_thread *thread = pmk_region_self = new_thread();
    if (!thread)
        return NULL;
    thread->counters = open_counters(thread);
    pmk_warm_up_regions(thread);
    if (self_before_fork) {
        inherit_regions(thread, self_before_fork->current);
        thread->skipped = self_before_fork->skipped;
    }
    self_before_fork = NULL;
    pthread_mutex_lock(&pmk_regions.lock);
    *(pmk_regions.threads ? &pmk_regions.last_thread->next : &pmk_regions.threads) = thread;
    pmk_regions.last_thread = thread;
    pthread_mutex_unlock(&pmk_regions.lock);
    return thread;
}

struct pmk_region_thread *pmk_start_region_thread(pmk_status *status)
{
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    bool on = pmk_regions_enabled();
    struct pmk_region_thread *thread = on ? start_thread() : NULL;
    *status = on && !thread
                  ? pmk_add_note(PMK_ERR_NO_MEMORY, "", "out of memory for a thread's regions")
                  : PMK_OK;
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return thread;
}

static void free_process(void)
{
    pthread_key_delete(exit_key);
    /* A thread that is still alive could be in the middle of a call. */
    for (struct pmk_region_thread *thread = pmk_regions.threads; thread; thread = thread->next)
        if (thread != pmk_region_self && !thread->exited)
            return;
    for (struct pmk_region_thread *thread = pmk_regions.threads, *next; thread; thread = next) {
        next = thread->next;
        free_thread(thread);
    }
    pmk_free_notes(pmk_regions.notes);
    pmk_free_region_settings(&pmk_regions.settings);
    free(pmk_regions.path);
}

static void note_running_threads(void)
{
    bool any = false;
    pthread_mutex_lock(&pmk_regions.lock);
    for (struct pmk_region_thread *thread = pmk_regions.threads; thread; thread = thread->next)
        any |= thread->current != &thread->root;
    pthread_mutex_unlock(&pmk_regions.lock);
    if (any)
        pmk_add_note(
            PMK_OK, "join the threads first",
            "other threads were inside regions when the process exited, and those calls are "
            "left out");
}

/* Only an ordinary destructor runs early enough to tell dlclose() from exit(). */
__attribute__((destructor)) static void note_unloading(void)
{
    is_unloading = pmk_is_being_unloaded();
}

/* As late as a destructor can be, so that the program's own may still use regions. */
__attribute__((destructor(101))) static void end_process(void)
{
    if (pmk_regions.mode != PMK_REGIONS_ON)
        return;
    if (pmk_region_self)
        pmk_end_regions(pmk_region_self, "the process exited");
    note_running_threads();
    pmk_write_region_file(NULL);
    pmk_regions.mode = PMK_REGIONS_OFF;
    if (is_unloading)
        free_process();
}
#endif
