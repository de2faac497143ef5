/* Opening one group for one thread or CPU. */
#ifndef PMK_COUNT_GROUP_H
#define PMK_COUNT_GROUP_H

#include "count/opening.h"

struct pmk_attaching {
    struct pmk_opening *opening;
    struct pmk_pass *pass;
    const struct pmk_planned_group *planned;
    const struct pmk_member *leader; /* of the group's last group, or NULL if it has none */
    bool start_over;                 /* an event has left the pass, but has descriptors in it */
};

/* Opens the group's members as one kernel group, but for those that fail or are deferred. */
pmk_status pmk_open_group(struct pmk_attaching *attaching, struct pmk_open_args args);

/* Takes over `fd`, even on failure. */
pmk_status pmk_add_slot(struct pmk_opening *opening, int fd, int event,
                        const struct pmk_open_args *args, bool software);

/* NULL for a helper or a clock. */
struct pmk_pending_event *pmk_group_head(const struct pmk_opening *opening, int event);

/* Whether the member is out of the pass that is being opened. */
bool pmk_has_left(const struct pmk_opening *opening, const struct pmk_member *member);

/* Defers events until the pass fits on the counters that other programs leave free. */
void pmk_fit_free_counters(struct pmk_opening *opening, const struct pmk_pass *pass);

/* The CPUs on which to open a group that is bound to CPUs. Gives false if that leaves out a box or
 * package of its PMU. */
bool pmk_choose_cpus(struct pmk_opening *opening, const struct pmk_planned_group *planned,
                     struct pmk_cpu_set *cpus);

/* The target's CPU in whose part belongs what a member counts on `cpu`, or -1 if none wants it. */
int pmk_part_cpu(struct pmk_opening *opening, const struct pmk_planned_group *planned,
                 const struct pmk_member *member, int cpu);

#endif
