/* Compiles the text of docs/data-format.md into the table of catalog/table.h. */
#ifndef PMK_COMPILE_COMPILE_H
#define PMK_COMPILE_COMPILE_H

#include <pmukit/base.h>
#include <stdbool.h>

struct pmk_source_file {
    const char *name; /* for messages */
    const char *text;
    size_t length;
};

struct pmk_compiled {
    void *table; /* the caller frees it */
    size_t size;
};

/* A fault is PMK_ERR_DATA, with a message that starts "FILE:LINE: ". */
pmk_status pmk_compile(const struct pmk_source_file *files, size_t count, bool big_endian,
                       struct pmk_compiled *result, pmk_error *error);

#endif
