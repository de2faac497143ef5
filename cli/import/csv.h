/* Tables as vendors publish them and spreadsheets save them. */
#ifndef PMK_CLI_IMPORT_CSV_H
#define PMK_CLI_IMPORT_CSV_H

#include <stddef.h>

struct import_csv_row {
    const char **items; /* the cells, without their quotes and the spaces around them */
    size_t count, capacity;
    size_t line; /* where the row starts, from 1 */
};

struct import_csv {
    char *text;
    struct import_csv_row *items;
    size_t count, capacity;
};

/* Commas separate the cells of a row, or else semicolons, or else tabs. A cell in double quotes may
 * hold those and line ends. Gives an exit status; free `csv` either way. */
int import_read_csv(const char *path, struct import_csv *csv);
void import_free_csv(struct import_csv *csv);

/* A cell, or "" past the end of the row. */
static inline const char *import_cell(const struct import_csv_row *row, size_t column)
{
    return column < row->count ? row->items[column] : "";
}

#endif
