/* The kernel accepts a group that would fit on an idle PMU. If another program holds a counter,
 * such a group may never run. Only running it tells. */
#ifdef __linux__
#include "count/group.h"

#include <unistd.h>

enum { MAX_TRIED = 64 };

static bool stands_still(int leader)
{
    uint64_t before[PMK_READ_VALUES + MAX_TRIED], after[PMK_READ_VALUES + MAX_TRIED];
    return read(leader, before, sizeof before) > 0 && read(leader, after, sizeof after) > 0 &&
           after[PMK_READ_ENABLED] > before[PMK_READ_ENABLED] &&
           after[PMK_READ_RUNNING] == before[PMK_READ_RUNNING];
}

/* Runs the group on this thread. A member that does not open is dealt with when it is attached. */
static bool is_starved(struct pmk_opening *opening, const struct pmk_pass *pass,
                       const struct pmk_planned_group *planned)
{
    struct pmk_open_args args = {.cpu = -1, .group_fd = -1, .running = true};
    int fds[MAX_TRIED], count = 0;
    for (int i = planned->first; i >= 0; i = pass->members[i].next) {
        struct pmk_member member = pass->members[i];
        int fd =
            pmk_has_left(opening, member.event) ? -1 : pmk_kernel_open(opening, &member, &args);
        if (fd < 0)
            continue;
        fds[count++] = fd;
        args.group_fd = fds[0];
    }
    bool starved = count && stands_still(args.group_fd);
    while (count)
        close(fds[--count]);
    return starved;
}

/* The last head that is still in the group, unless it is the only one. */
static struct pmk_pending_event *last_to_spare(const struct pmk_opening *opening,
                                               const struct pmk_pass *pass,
                                               const struct pmk_planned_group *planned)
{
    struct pmk_pending_event *first = NULL, *last = NULL;
    for (int i = planned->first; i >= 0; i = pass->members[i].next) {
        struct pmk_pending_event *head = pmk_group_head(opening, pass->members[i].event);
        if (!head || pmk_has_left(opening, pass->members[i].event))
            continue;
        first = first ? first : head;
        last = head == first ? last : head;
    }
    return last;
}

void pmk_fit_free_counters(struct pmk_opening *opening, const struct pmk_pass *pass,
                           const struct pmk_planned_group *planned)
{
    if (planned->pmu < 0 || !planned->everywhere || planned->leader_flags ||
        planned->size > MAX_TRIED || opening->options.flags & PMK_COUNT_ONE_PASS)
        return;
    struct pmk_pending_event *spared[MAX_TRIED], *head;
    size_t count = 0;
    while ((head = last_to_spare(opening, pass, planned)) && is_starved(opening, pass, planned)) {
        head->progress = PMK_DEFERRED;
        spared[count++] = head;
    }
    /* With no counter free at all, smaller groups would gain nothing. */
    if (!head && count && is_starved(opening, pass, planned))
        while (count)
            spared[--count]->progress = PMK_WAITING;
}
#endif
