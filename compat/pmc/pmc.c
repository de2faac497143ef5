/* The calls of <pmc.h>: the process's state, its lock, and errno. */
#include "internal.h"

#include "base/unload.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pmk_pmc_machine machine; /* never changes once it has a context */
static struct pmk_pmc_counter *counters;
static struct pmc_event *events;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* The child's descriptors control its parent's counters, so it opens its own. It also carries the
 * parent's family events, and must not crowd those off the hardware with a third set. */
static void renew_in_child(void)
{
    int saved = errno, scarce = 0;
    for (int i = 0; counters && i < machine.counter_count; i++)
        scarce += counters[i].own && counters[i].choice.scarce;
    for (int i = 0; counters && i < machine.counter_count; i++) {
        struct pmk_pmc_counter *counter = &counters[i];
        if (!counter->own)
            continue;
        bool running = counter->running;
        bool room = !counter->choice.scarce || 3 * scarce < machine.counter_count;
        pmk_pmc_close(counter);
        int failure = pmk_pmc_open(machine.context, counter, room);
        if (!failure && running && (failure = pmk_pmc_start(counter)))
            pmk_pmc_close(counter);
        counter->failure = failure ? failure : EBUSY;
    }
    errno = saved;
    drop_lock();
}

/* At load time, since installing the handlers on first use could itself race with a fork. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(take_lock, drop_lock, renew_in_child);
}

__attribute__((destructor)) static void free_if_unloaded(void)
{
    if (!pmk_is_being_unloaded())
        return;
    for (int i = 0; counters && i < machine.counter_count; i++)
        pmk_pmc_close(&counters[i]);
    free(counters);
    free(events);
    pmk_context_free(machine.context);
}

/* Takes the lock, even on failure. */
static int enter(void)
{
    take_lock();
    pmk_watch_for_exit();
    int failure = machine.context ? 0 : pmk_pmc_identify(&machine);
    if (!failure && !counters)
        counters = calloc((size_t)machine.counter_count, sizeof *counters);
    return failure ? failure : counters ? 0 : ENOMEM;
}

static int leave(int failure)
{
    drop_lock();
    if (failure)
        errno = failure;
    return failure ? -1 : 0;
}

static bool exists(int ctr)
{
    return ctr >= 0 && ctr < machine.counter_count;
}

static int configure(int ctr, const char *name, pmc_ctr_t reset_value)
{
    struct pmk_pmc_counter fresh = {.reset_value = reset_value};
    int failure = name ? pmk_pmc_choose(&machine, name, &fresh.choice) : EFAULT;
    if (failure || !exists(ctr))
        return failure ? failure : EINVAL;
    struct pmk_pmc_counter *counter = &counters[ctr];
    if (counter->running)
        pmk_pmc_stop(counter);
    if (!(fresh.choice.counters >> ctr & 1))
        return ENODEV;
    failure = pmk_pmc_open(machine.context, &fresh, true);
    if (!failure) {
        pmk_pmc_close(counter);
        *counter = fresh;
    }
    return failure;
}

int pmc_configure_counter(int ctr, const char *evname, pmc_ctr_t reset_val, uint32_t flags)
{
    (void)flags;
    int failure = enter();
    return leave(failure ? failure : configure(ctr, evname, reset_val));
}

static int control(int ctr, int (*operation)(struct pmk_pmc_counter *))
{
    int failure = enter();
    if (!failure)
        failure = exists(ctr) && counters[ctr].own ? operation(&counters[ctr]) : ENXIO;
    return leave(failure);
}

int pmc_start_counter(int ctr)
{
    return control(ctr, pmk_pmc_start);
}

int pmc_stop_counter(int ctr)
{
    return control(ctr, pmk_pmc_stop);
}

int pmc_get_num_counters(void)
{
    return leave(enter()) ? 0 : machine.counter_count;
}

int pmc_get_counter_class(void)
{
    return leave(enter()) ? 0 : machine.class->id;
}

int pmc_get_counter_type(int ctr, int *typep)
{
    int failure = enter();
    if (failure || ctr < 0 || !typep)
        return leave(failure ? failure : ctr < 0 ? ENODEV : EFAULT);
    *typep = pmk_pmc_counter_type(&machine, ctr);
    return leave(0);
}

static int get_value(int ctr, bool with_family, uint64_t *value)
{
    int failure = enter();
    if (failure || !exists(ctr) || !value)
        return leave(failure ? failure : !exists(ctr) ? EINVAL : EFAULT);
    return leave(pmk_pmc_read(&counters[ctr], with_family, value));
}

int pmc_get_counter_value(int ctr, uint64_t *valp)
{
    return get_value(ctr, false, valp);
}

int pmc_get_accumulated_counter_value(int ctr, uint64_t *valp)
{
    return get_value(ctr, true, valp);
}

const char *pmc_get_counter_class_name(int classval)
{
    const char *name = pmk_pmc_class_or_type_name(classval);
    if (!name)
        errno = ESRCH;
    return name;
}

const char *pmc_get_counter_type_name(int type)
{
    return pmc_get_counter_class_name(type);
}

const struct pmc_event *pmc_get_counter_event_list(void)
{
    int failure = enter();
    if (!failure && !events)
        events = pmk_pmc_list_events(&machine);
    if (failure || !events)
        failure = failure == ENXIO ? ESRCH : ENOMEM;
    return leave(failure) ? NULL : events;
}

const char *pmc_get_counter_event_name(pmc_evid_t event)
{
    const struct pmc_event *entry = pmc_get_counter_event_list();
    if (!entry)
        return NULL;
    while (entry->name && entry->val != event)
        entry++;
    if (!entry->name)
        errno = ESRCH;
    return entry->name;
}
