/* What the files of `pmukit list` share. */
#ifndef PMK_CLI_LIST_H
#define PMK_CLI_LIST_H

#include "cli.h"

/* pmus.c: choosing and listing PMUs. */
struct list_pmus {
    int *items; /* the caller frees it */
    size_t count, capacity;
};

/* The machine's PMUs in the order in which names are looked up, then, if asked, all the others. */
struct list_pmus list_choose_pmus(const pmk_context *context, bool absent_too);

/* How many PMUs from number `first` on are boxes of one model. */
size_t list_box_count(const pmk_context *context, const struct list_pmus *pmus, size_t first);

/* A PMU's info, under the name for all of its `boxes`, which may be written in `name`. */
pmk_pmu_info list_unit_info(const pmk_context *context, int pmu, size_t boxes,
                            char name[PMK_MAX_NAME]);

/* Gives the number that it printed. */
size_t list_print_pmus(const struct cli *cli, const struct list_pmus *pmus);

/* names.c: a PMU's names. */
struct list_name {
    const char *event, *umask; /* `umask` is NULL for an event's own name */
    const char *description, *event_description;
    uint32_t flags;           /* PMK_EVENT_*, with PMK_EVENT_SYNONYM on every second name */
    pmk_status status;        /* of encoding it with nothing added */
    struct list_name *listed; /* the name that a synonym is listed under, if there is one */
    bool wanted;
};

struct list_names {
    struct list_name *items; /* the caller frees it */
    size_t count, capacity;
};

/* Replaces the contents of `names`. */
void list_read_names(const pmk_context *context, int pmu, struct list_names *names);

void list_spell(char buffer[PMK_MAX_NAME], const pmk_pmu_info *pmu, const struct list_name *name);

/* One run through the PMUs. */
struct listing {
    const struct cli *cli;
    struct pattern *patterns; /* one for each argument */
    uint32_t hidden_flags;
    bool names_only;
    struct cli_json_array array;
    size_t printed, hidden;
    struct list_names names;
    pmk_pmu_info pmu; /* the one at hand, under the name that all its boxes share */
    size_t boxes;
};

/* print.c: prints the wanted names of the PMU at hand, and counts them. */
void list_print_wanted(struct listing *it);

/* pattern.c. Letter case does not count, and '.' is as good as ':'. */
bool list_starts_with(const char *text, const char *start);

/* `texts` ends with NULL. A word with * or ? must fit all of the first text; any other must be a
 * part of one of them. */
bool list_matches(const char *pattern, const char *const *texts);

/* complete.c: prints the ways to go on from the start of an event string. */
void list_complete(const pmk_context *context, const char *start);

#endif
