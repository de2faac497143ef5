/* One CPU's column of one of Intel's top-down spreadsheets, as rows. */
#ifndef PMK_CLI_IMPORT_METRICS_SHEET_H
#define PMK_CLI_IMPORT_METRICS_SHEET_H

#include "import/csv.h"
#include "import/import.h"

struct import_sheet_row {
    const char *key;     /* "Aux", "Bottleneck", "Info.TOPIC", or a part of the tree */
    const char *name;    /* as formulas have it */
    const char *formula; /* NULL if this CPU lacks the row */
    const char *threshold, *samples, *domain, *groups;
    bool is_node;
    long parent; /* of a node: the nearest node above that this CPU has; else -1 */
};

struct import_sheet {
    struct import_sheet_row *items;
    size_t count, capacity;
    const char *version;
    struct import_csv cells; /* which own the strings */
};

/* Gives an exit status, and has reported its failure. Free the sheet in either case. */
int import_read_sheet(const char *path, const char *column, struct import_sheet *sheet);
void import_free_sheet(struct import_sheet *sheet);

/* The number of the row that formulas call `name`, or -1. */
long import_sheet_row(const struct import_sheet *sheet, const char *name);

#endif
