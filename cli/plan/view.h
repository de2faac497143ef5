/* What the parts of `pmukit plan` share. */
#ifndef PMK_CLI_PLAN_VIEW_H
#define PMK_CLI_PLAN_VIEW_H

#include "cli.h"

/* One encoding to plan. An event has one for each core type or box. */
struct plan_event {
    const char *label; /* from name=, or NULL */
    size_t copies;     /* how many encodings its event has */
};

/* A finished plan, with its placements read out. */
struct plan_view {
    const pmk_context *context;
    const pmk_plan *plan;
    pmk_plan_info info;
    pmk_placement *placements;
    const char **names; /* of the events, as they were typed */
    const struct plan_event *events;
};

static inline const char *plan_name(const struct plan_view *view, const pmk_placement *placement)
{
    return placement->event < 0 ? placement->encoding->name : view->names[placement->event];
}

/* table.c */
void plan_print_table(const struct plan_view *view);

/* perf.c. The argument of `perf stat -e` for each pass; NULL after reporting a failure. */
json_t *plan_perf_arguments(const struct plan_view *view);
int plan_print_perf(const struct plan_view *view);

/* lists.c. Like the last, plan_print_json() gives an exit status. */
void plan_print_registers(const struct plan_view *view);
int plan_print_json(const struct plan_view *view, bool with_perf);

#endif
