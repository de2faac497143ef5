/* One of pmc(3)'s counters, on the counting API. */
#include "internal.h"

#include "api/compat.h"
#include "base/text.h"

#include <errno.h>

static int to_errno(const pmk_error *error)
{
    switch (error->code) {
    case PMK_ERR_NO_MEMORY:
        return ENOMEM;
    case PMK_ERR_PERMISSION:
        return EACCES;
    case PMK_ERR_NO_FIT:
        return EBUSY;
    default:
        break;
    }
    if (error->system_error == EBUSY || error->system_error == ENOSPC)
        return EBUSY;
    return pmk_is_want_of_resources(error->system_error) ? error->system_error : ENODEV;
}

static int open_set(const pmk_context *context, const char *event, uint32_t flags,
                    pmk_counters **set)
{
    pmk_count_options options = {
        .size = sizeof options, .target = PMK_TARGET_PROCESS, .flags = flags};
    pmk_error error;
    pmk_value value;
    if (pmk_counters_open(context, &event, 1, &options, set, &error) != PMK_OK ||
        pmk_counters_read(*set, &value, 1, &error) != PMK_OK)
        return to_errno(&error);
    return value.flags & PMK_VALUE_MACHINE ? ENODEV : 0;
}

/* When hardware counters run short, the process's own value is the one that stays exact. */
static int open_own(const pmk_context *context, struct pmk_pmc_counter *counter)
{
    char pinned[sizeof counter->choice.event + sizeof ":pinned"];
    struct pmk_text text = pmk_text_start(pinned, sizeof pinned);
    pmk_text_addf(&text, "%s:pinned", counter->choice.event);
    pmk_encoding encoding;
    bool pin =
        counter->choice.scarce && pmk_encode(context, pinned, NULL, &encoding, NULL) == PMK_OK;
    return open_set(context, pin ? pinned : counter->choice.event, 0, &counter->own);
}

int pmk_pmc_open(const pmk_context *context, struct pmk_pmc_counter *counter, bool with_family)
{
    int failure = open_own(context, counter);
    if (!failure && with_family)
        failure = open_set(context, counter->choice.event, PMK_COUNT_CHILDREN, &counter->family);
    if (failure)
        pmk_pmc_close(counter);
    return failure;
}

void pmk_pmc_close(struct pmk_pmc_counter *counter)
{
    pmk_counters_close(counter->own);
    pmk_counters_close(counter->family);
    counter->own = counter->family = NULL;
    counter->running = counter->has_run = false;
}

/* The family's time encloses the process's, so that its value is never the smaller. */
int pmk_pmc_start(struct pmk_pmc_counter *counter)
{
    if (counter->running)
        return EINPROGRESS;
    pmk_error error;
    counter->running = counter->has_run = true;
    if ((!counter->family || pmk_counters_start(counter->family, &error) == PMK_OK) &&
        pmk_counters_start(counter->own, &error) == PMK_OK)
        return 0;
    pmk_pmc_stop(counter);
    return to_errno(&error);
}

int pmk_pmc_stop(struct pmk_pmc_counter *counter)
{
    pmk_error error;
    bool failed = pmk_counters_stop(counter->own, &error) != PMK_OK;
    failed |= counter->family && pmk_counters_stop(counter->family, &error) != PMK_OK;
    counter->running = false;
    return failed ? to_errno(&error) : 0;
}

/* A counter has 64 bits, and each overflow loads the reset value again. */
static uint64_t advance(uint64_t reset_value, uint64_t count)
{
    return reset_value ? reset_value + count % -reset_value : count;
}

int pmk_pmc_read(const struct pmk_pmc_counter *counter, bool with_family, uint64_t *value)
{
    pmk_counters *set = with_family ? counter->family : counter->own;
    *value = counter->reset_value;
    if (!set)
        return counter->failure;
    if (!counter->has_run)
        return 0;
    pmk_value counted;
    pmk_error error;
    if (pmk_counters_read(set, &counted, 1, &error) != PMK_OK)
        return to_errno(&error);
    if (counted.state != PMK_VALUE_COUNTED)
        return EBUSY;
    *value = advance(counter->reset_value, counted.count);
    return counted.flags & PMK_VALUE_SCALED ? EBUSY : 0;
}
