/* A line of fields, as CSV and `perf stat -x` have them. */
#ifndef PMK_CLI_RESULTS_FIELDS_H
#define PMK_CLI_RESULTS_FIELDS_H

#include "results/buffer.h"

struct fields {
    struct buffer *out;
    const char *separator;
    size_t count;
    size_t limit; /* later fields are dropped; 0 for no limit */
};

/* A number, or a word of our own. */
void fields_add(struct fields *fields, const char *word);

/* Text from elsewhere, which stays text even in a spreadsheet. NULL is an empty field. */
void fields_add_text(struct fields *fields, const char *text);

/* Ends the line, and starts the next. */
void fields_end(struct fields *fields);

#endif
