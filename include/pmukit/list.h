/* Lists of events, as the command takes them: a,{b,c}:u,pmu/x=1,y=2/ or @FILE.
 *
 * One thread at a time may change a list. Any change ends the life of the pointers that it gave. */
#ifndef PMUKIT_LIST_H
#define PMUKIT_LIST_H

#include <pmukit/context.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMK_MAX_LIST_EVENTS 100000
#define PMK_MAX_LIST_BYTES (16 << 20) /* in one text or file */

typedef struct pmk_event_list pmk_event_list;

/* Makes an empty list. */
PMK_API pmk_status pmk_event_list_new(pmk_event_list **list, pmk_error *error);

/* Accepts NULL. */
PMK_API void pmk_event_list_free(pmk_event_list *list);

/* Adds the events of `text`, or of the UTF-8 file that "@FILE" names. There must be at least one.
 * Commas, semicolons, tabs and line ends separate them, braces make a group, and the modifiers
 * after a group go to each member. The events themselves are not looked up.
 *
 * A failure leaves the list as it was. The error's span counts from the start of `text`; for a
 * file, the message gives its name and the line. */
PMK_API pmk_status pmk_event_list_add(pmk_event_list *list, const char *text, pmk_error *error);

/* The same for the contents of a file that the caller has read: `#` starts a comment, and each
 * item gets its line. `name` is what the items call the file. */
PMK_API pmk_status pmk_event_list_add_contents(pmk_event_list *list, const char *text,
                                               const char *name, pmk_error *error);

/* Replaces each pattern of tracepoints, such as sched:sched_wak*:k, by those that it fits. Counting
 * the pattern itself would add them up. A pattern that fits none stays. */
PMK_API pmk_status pmk_event_list_expand(pmk_event_list *list, const pmk_context *context,
                                         pmk_error *error);

/* The strings and their groups, as pmk_counters_open() and its options take them. */
PMK_API size_t pmk_event_list_count(const pmk_event_list *list);
PMK_API const char *const *pmk_event_list_events(const pmk_event_list *list);
PMK_API const int *pmk_event_list_groups(const pmk_event_list *list);

typedef struct pmk_event_list_item {
    size_t size;
    const char *event;
    const char *label; /* from perf's term name=LABEL, else NULL */
    const char *file;  /* that it was read from, or NULL */
    int line;          /* in that file, from 1; else 0 */
    int group;         /* 0 outside braces; 1 in the list's first group, and so on */
} pmk_event_list_item;

/* Item number `index`. PMK_ERR_ARGUMENT past the last. */
PMK_API pmk_status pmk_event_list_get(const pmk_event_list *list, size_t index,
                                      pmk_event_list_item *item);

#ifdef __cplusplus
}
#endif
#endif
