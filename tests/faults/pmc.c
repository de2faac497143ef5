/* Counts through pmc(3). */
#include "steps.h"

#include <errno.h>
#include <pmc.h>

static int blamed(bool failed)
{
    if (failed && errno != ENOMEM && errno != EMFILE && errno != EIO)
        printf("misleading: errno %d\n", errno);
    return failed ? errno : 0;
}

int main(void)
{
    const struct pmc_event *events;
    uint64_t value;
    int count;
    /* The second event replaces the first. */
    if (!STEP(blamed(!(count = pmc_get_num_counters()))) ||
        !STEP(blamed(!(events = pmc_get_counter_event_list()))) ||
        !STEP(blamed(pmc_configure_counter(0, "page-faults", 0, 0))) ||
        !STEP(blamed(pmc_configure_counter(0, "task-clock", 0, 0))) ||
        !STEP(blamed(pmc_start_counter(0))) || !STEP(blamed(pmc_stop_counter(0))) ||
        !STEP(blamed(pmc_get_counter_value(0, &value))) ||
        !STEP(blamed(pmc_get_accumulated_counter_value(0, &value))))
        return 1;
    printf("%d counters, %s\n", count, value ? "counted" : "zero");
    for (count = 0; events[count].name;)
        count++;
    printf("%d events\n", count);
    return 0;
}
