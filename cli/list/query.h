/* A search in plain words, and how well an event or a metric answers it. */
#ifndef PMK_CLI_LIST_QUERY_H
#define PMK_CLI_LIST_QUERY_H

#include "list/vocabulary.h"

/* One word or phrase of a query. Every term must match. */
struct list_term {
    struct list_word typed;
    const char **synonyms;
    size_t synonym_count, capacity;
};

struct list_query {
    struct list_word whole;
    struct list_term *terms;
    size_t count, capacity;
};

/* The query points into `text`. */
struct list_query list_read_query(const char *text);
void list_free_query(struct list_query *query);

/* Scores from this one up come mostly from the name, and not from the description. */
enum { LIST_GOOD_SCORE = 600 };

/* 0 if some term does not match; else the higher, the better. `texts` are the name and then its
 * descriptions, ended by NULL. */
int list_score(const struct list_query *query, const char *const *texts);

#endif
