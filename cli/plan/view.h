/* What the parts of `pmukit plan` share. */
#ifndef PMK_CLI_PLAN_VIEW_H
#define PMK_CLI_PLAN_VIEW_H

#include "cli.h"

/* A finished plan, with its placements read out. */
struct plan_view {
    const pmk_context *context;
    const pmk_plan *plan;
    pmk_plan_info info;
    pmk_placement *placements;
    const char **names; /* of the events, as they were typed */
};

static inline const char *plan_name(const struct plan_view *view, const pmk_placement *placement)
{
    return placement->event < 0 ? placement->encoding->name : view->names[placement->event];
}

/* table.c */
void plan_print_table(const struct plan_view *view);

/* lists.c. The last two give an exit status. */
void plan_print_registers(const struct plan_view *view);
int plan_print_perf(const struct plan_view *view);
int plan_print_json(const struct plan_view *view, bool with_perf);

#endif
