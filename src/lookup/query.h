/* The search for a scanned string, with the reason if it finds nothing. */
#ifndef PMK_LOOKUP_QUERY_H
#define PMK_LOOKUP_QUERY_H

#include "lookup/search.h"

struct pmk_query {
    const pmk_context *context;
    pmk_encode_options options;
    const struct pmk_syntax *syntax;
    unsigned rules;       /* PMK_READ_* */
    bool find_only;       /* the attributes need only exist, so the request is not resolved */
    struct pmk_unit unit; /* if it has a model, the one to search, whatever the prefix says */
};

/* Tells analyzers that an explanation is never a success. */
static inline pmk_status pmk_refusal(pmk_status status)
{
    if (status == PMK_OK)
        __builtin_unreachable();
    return status;
}

/* Leaves `search` at the first PMU that has the string. */
pmk_status pmk_find_first(const struct pmk_query *query, struct pmk_search *search,
                          pmk_error *error);

/* The same where `name`, a stretch of the string, is known to stand for `event` of the query's unit
 * though it does not spell it. */
pmk_status pmk_find_known(const struct pmk_query *query, const struct pmk_entry *event,
                          struct pmk_input name, struct pmk_search *search, pmk_error *error);

#endif
