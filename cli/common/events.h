/* Lists of events, from arguments, files and standard input. */
#ifndef PMK_CLI_EVENTS_H
#define PMK_CLI_EVENTS_H

#include "common/report.h"

#include <pmukit/list.h>

struct cli_event {
    char *text;
    int group; /* 0 outside braces; the events of the first {a,b} have 1, and so on */
    struct cli_place place;
    char *label; /* from perf's term name=LABEL, else NULL */
};

/* Starts as {0}. */
struct cli_events {
    struct cli_event *items;
    size_t count, capacity;
    int group_count;
};

/* Adds what one argument names: `a,{b,c}:u,pmu/x=1,y=2/`, `@FILE`, or `-` for standard input. It
 * must name at least one event, and outlive the list. Gives an exit status. */
int cli_events_add(struct cli_events *events, const char *argument);

/* Replaces each pattern of tracepoints by those that it fits, so that each gets a row. */
int cli_events_expand(struct cli_events *events, const pmk_context *context);

/* Adds every argument of the command. Having none is wrong usage. */
int cli_events_from_arguments(struct cli_events *events, const struct cli *cli);

/* Needed after a failure too. */
void cli_events_free(struct cli_events *events);

/* Reports the library's refusal of an event, with its file and line. */
static inline int cli_report_event(const pmk_error *error, const struct cli_event *event)
{
    cli_show_error(error, event->text, event->place);
    return CLI_FAILED;
}

/* Starts as {0}; the caller frees `items`. */
struct cli_encodings {
    pmk_encoding *items;
    size_t count, capacity;
};

/* Appends an event's encodings, one for each core type or box, or reports why it has none. */
int cli_encode_event(const struct cli *cli, const struct cli_event *event,
                     struct cli_encodings *encodings);

/* A string such as EVENT:k=0 is valid, but its author meant something else. */
void cli_warn_if_no_level(const struct cli *cli, const struct cli_event *event,
                          const pmk_encoding *encoding);

#endif
