/* What the files of `pmukit list` share. */
#ifndef PMK_CLI_LIST_H
#define PMK_CLI_LIST_H

#include "cli.h"
#include "list/query.h"

#include <pmukit/metric.h>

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
    bool uncountable; /* Linux lacks this generic event on the CPU, or would drop one of its bits */
    int score;        /* how well it answers the search; 0 if it is not wanted */
    int topic;        /* in a listing by topic; else 0 */
};

struct list_names {
    struct list_name *items; /* the caller frees it */
    size_t count, capacity;
};

/* Replaces the contents of `names`. */
void list_read_names(const pmk_context *context, int pmu, struct list_names *names);

/* For people, a dot comes before every unit mask. Programs get a colon before one that is not the
 * vendor's, as libpfm4 writes it. */
void list_spell(char buffer[PMK_MAX_NAME], const pmk_pmu_info *pmu, const struct list_name *name,
                bool for_people);

/* topics.c */
void list_find_topics(struct list_names *names);
void list_name_topic(struct pmk_text *text, int number);

/* One PMU's part of a listing. */
struct list_section {
    pmk_pmu_info pmu; /* under the name that all its boxes share */
    char name[PMK_MAX_NAME];
    size_t boxes;
    struct list_names names;
    struct list_section *previous;
};

struct list_row {
    const struct list_section *section;
    const struct list_name *name;
    int rank;
    size_t arrival;
};

struct list_metric_row {
    pmk_metric_info metric;
    int rank;
};

struct list_pattern {
    char *text;              /* made plain */
    struct list_query query; /* what follows a PMU's prefix */
    int pmu;                 /* that the prefix names, or -1 */
};

/* One run through the PMUs. A search keeps all its rows, to print the best first. A plain listing
 * prints each PMU's rows as it comes to them. */
struct listing {
    const struct cli *cli;
    struct list_pattern *patterns;
    size_t pattern_count;
    uint32_t hidden_flags;
    bool searching, names_only;
    struct cli_json_array array;
    size_t printed, hidden;
    struct list_section *sections; /* the last of those that the rows point into */
    struct list_row *rows;
    size_t row_count, row_capacity;
    struct list_metric_row *metrics; /* the best of those that match */
    size_t metric_count, matching_metrics;
};

static inline bool list_is_for_people(const struct listing *it)
{
    return !it->cli->json && !it->names_only;
}

/* rows.c */
void list_add_rows(struct listing *it, const struct list_section *section);
void list_sort_rows(struct listing *it);
void list_choose_metrics(struct listing *it);

/* print.c: prints the metrics and the rows, and counts them. */
void list_print_rows(struct listing *it);

/* pattern.c. Letter case does not count, and '.' is as good as ':'. */
static inline char list_fold(char c)
{
    return pmk_lower((char)(c == '.' ? ':' : c));
}

bool list_starts_with(const char *text, const char *start);
bool list_contains(const char *text, const char *word, size_t length);
/* Whether a word has * or ?, and whether it fits all of `text`. */
bool list_is_glob(const char *word, size_t length);
bool list_fits(const char *text, const char *word, size_t length);

/* `texts` ends with NULL. A word with * or ? must fit all of the first text; any other must be a
 * part of one of them. */
bool list_matches(const char *pattern, const char *const *texts);

/* complete.c: prints the names that --cpuid takes. */
void list_cpu_names(const struct cli *cli);

/* Prints the ways to go on from the start of an event string. */
void list_complete(const pmk_context *context, const char *start);
void list_complete_metric(const pmk_context *context, const char *start);

#endif
