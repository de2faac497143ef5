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

/* Runs the team on this thread. A member that does not open is dealt with when it is attached. */
static bool is_starved(struct pmk_opening *opening, const struct pmk_teams *teams,
                       const struct pmk_team *team)
{
    struct pmk_site site = {.cpu = -1, .group_fd = -1, .running = true};
    int fds[MAX_TRIED], count = 0;
    for (int i = team->first; i >= 0; i = teams->members[i].next) {
        struct pmk_member member = teams->members[i];
        int fd =
            pmk_has_left(opening, member.event) ? -1 : pmk_kernel_open(opening, &member, &site);
        if (fd < 0)
            continue;
        fds[count++] = fd;
        site.group_fd = fds[0];
    }
    bool starved = count && stands_still(site.group_fd);
    while (count)
        close(fds[--count]);
    return starved;
}

/* The last bundle that is still in the team, unless it is the only one. */
static struct pmk_request *last_to_spare(const struct pmk_opening *opening,
                                         const struct pmk_teams *teams, const struct pmk_team *team)
{
    struct pmk_request *first = NULL, *last = NULL;
    for (int i = team->first; i >= 0; i = teams->members[i].next) {
        struct pmk_request *bundle = pmk_bundle_of(opening, teams->members[i].event);
        if (!bundle || pmk_has_left(opening, teams->members[i].event))
            continue;
        first = first ? first : bundle;
        last = bundle == first ? last : bundle;
    }
    return last;
}

void pmk_thin_out(struct pmk_opening *opening, const struct pmk_teams *teams,
                  const struct pmk_team *team)
{
    if (team->pmu < 0 || !team->everywhere || team->leader_flags || team->size > MAX_TRIED ||
        opening->options.flags & PMK_COUNT_ONE_PASS)
        return;
    struct pmk_request *spared[MAX_TRIED], *bundle;
    size_t count = 0;
    while ((bundle = last_to_spare(opening, teams, team)) && is_starved(opening, teams, team)) {
        bundle->progress = PMK_TURNED_AWAY;
        spared[count++] = bundle;
    }
    /* With no counter free at all, smaller groups would gain nothing. */
    if (!bundle && count && is_starved(opening, teams, team))
        while (count)
            spared[--count]->progress = PMK_WAITING;
}
#endif
