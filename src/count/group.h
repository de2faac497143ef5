/* Opening one team for one thread or CPU. */
#ifndef PMK_COUNT_GROUP_H
#define PMK_COUNT_GROUP_H

#include "count/opening.h"

struct pmk_attaching {
    struct pmk_opening *opening;
    struct pmk_teams *teams;
    const struct pmk_team *team;
    const struct pmk_member *leader; /* of the team's last group, or NULL if it has none */
    bool start_over;                 /* an event has left the pass, but has descriptors in it */
};

/* Opens the team's members as one kernel group, but for those that fail or are turned away. */
pmk_status pmk_open_group(struct pmk_attaching *attaching, struct pmk_site site);

/* Takes over `fd`, even on failure. */
pmk_status pmk_add_slot(struct pmk_opening *opening, int fd, int event, const struct pmk_site *site,
                        bool software);

/* NULL for a helper or a clock. */
struct pmk_request *pmk_bundle_of(const struct pmk_opening *opening, int event);

/* Whether the event is out of the pass that is being opened. */
bool pmk_has_left(const struct pmk_opening *opening, int event);

/* Turns events away until the team fits on the counters that other programs leave free. */
void pmk_thin_out(struct pmk_opening *opening, const struct pmk_teams *teams,
                  const struct pmk_team *team);

#endif
