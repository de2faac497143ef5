/* The scanner of lists: a,{b,c}:u,pmu/x=1,y=2/. It finds where each event's string starts and ends,
 * and leaves what is inside to pmk_scan(). */
#ifndef PMK_SYNTAX_LIST_H
#define PMK_SYNTAX_LIST_H

#include "syntax/scan.h"

enum pmk_list_token_kind { PMK_LIST_END, PMK_LIST_EVENT, PMK_LIST_OPEN, PMK_LIST_CLOSE };

struct pmk_list_token {
    enum pmk_list_token_kind kind;
    struct pmk_input text; /* an event's string, or the ":u" after a closing brace */
};

/* The caller sets `text` and `has_comments`, and zeroes the rest. */
struct pmk_list_scanner {
    struct pmk_input text;
    bool has_comments;
    size_t offset, newlines; /* that have been read */
    const char *brace;       /* of the group that is open, or NULL */
    bool group_is_empty;
};

/* The span of an error counts from the start of the list. */
pmk_status pmk_next_in_list(struct pmk_list_scanner *scanner, struct pmk_list_token *token,
                            pmk_error *error);

/* What a member's string needs at its end to have the `modifiers` that follow its group. */
struct pmk_input pmk_member_suffix(const char *member, struct pmk_input modifiers);

#endif
