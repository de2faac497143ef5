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

/* What the build can ask for. Zero means the default in every field. */
struct pmk_compile_options {
    bool big_endian;
    /* The text is the whole of the data, so a metric may name nothing outside it. */
    bool complete;
    /* For the compatibility libraries. They have no metrics, and their clients show a unit mask
     * under its event, so its description does not repeat the event's. */
    bool compact;
    const char *architectures; /* those to keep, separated by commas. Default: all */
};

/* A fault is PMK_ERR_DATA, with a message that starts "FILE:LINE: ". */
pmk_status pmk_compile(const struct pmk_source_file *files, size_t count, bool big_endian,
                       struct pmk_compiled *result, pmk_error *error);

pmk_status pmk_compile_with(const struct pmk_source_file *files, size_t count,
                            const struct pmk_compile_options *options, struct pmk_compiled *result,
                            pmk_error *error);

#endif
