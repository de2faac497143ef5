/* Splitting a line of CSV into its fields. */
#ifndef PMK_CLI_REPORT_SPLIT_H
#define PMK_CLI_REPORT_SPLIT_H

#include "results/buffer.h"

enum { REPORT_MAX_FIELDS = 128 };

struct report_field {
    char *text; /* terminated, and without its quotes and the spaces round it */
    size_t length;
    bool was_quoted;
};

/* Starts as {0}. The caller frees `copy.bytes`. */
struct report_fields {
    struct report_field items[REPORT_MAX_FIELDS];
    size_t count; /* later fields are dropped */
    struct buffer copy;
};

void report_split(struct report_fields *fields, const char *line, const char *separator);

/* Makes fields `first` to `last` one again, with the separators between them. */
void report_join(struct report_fields *fields, size_t first, size_t last, const char *separator);

/* A field as text: without the apostrophe that kept a spreadsheet from running it. */
const char *report_text_of(const struct report_field *field);

#endif
