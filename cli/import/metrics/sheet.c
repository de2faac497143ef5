/* A sheet has a title, a row that marks the servers' columns, the headings, and then a row for each
 * metric. A metric's name stands in the column of its level, and its formula in those of the CPUs,
 * the newest first. A blank cell takes the next one to its right. */
#include "import/metrics/sheet.h"

enum { TITLE, KINDS, HEADINGS, FIRST_METRIC, MAX_LEVELS = 16, VERSION_COLUMN = 2 };

static const char *cell(const struct import_sheet *sheet, size_t row, size_t column)
{
    return row < sheet->cells.count ? import_cell(&sheet->cells.items[row], column) : "";
}

static size_t column_of(const struct import_sheet *sheet, const char *heading)
{
    for (size_t column = 0;
         HEADINGS < sheet->cells.count && column < sheet->cells.items[HEADINGS].count; column++)
        if (strcmp(cell(sheet, HEADINGS, column), heading) == 0)
            return column;
    return SIZE_MAX;
}

/* A client CPU takes nothing from a server's column. */
static const char *formula_of(const struct import_sheet *sheet, size_t row, size_t first,
                              size_t end)
{
    bool is_server = strcmp(cell(sheet, KINDS, first), "Server") == 0;
    for (size_t column = first; column < end; column++) {
        const char *text = cell(sheet, row, column);
        if (*text && (is_server || strcmp(cell(sheet, KINDS, column), "Server") != 0))
            return strcmp(text, "#NA") == 0 ? NULL : text;
    }
    return NULL;
}

/* From 1; 0 if the row has no name. */
static size_t level_of(const struct import_sheet *sheet, size_t row)
{
    for (size_t level = 1;
         level < MAX_LEVELS && pmk_matches("Level*", cell(sheet, HEADINGS, level)); level++)
        if (*cell(sheet, row, level))
            return level;
    return 0;
}

static void read_rows(struct import_sheet *sheet, size_t first, size_t samples)
{
    long path[MAX_LEVELS]; /* for each level, the nearest node at it or above */
    for (size_t level = 0; level < MAX_LEVELS; level++)
        path[level] = -1;
    for (size_t n = FIRST_METRIC; n < sheet->cells.count; n++) {
        const char *key = cell(sheet, n, 0);
        size_t level = level_of(sheet, n);
        if (!level || !*key || strcmp(key, ".") == 0)
            continue;
        struct import_sheet_row *row = IMPORT_ADD(sheet);
        *row = (struct import_sheet_row){
            .key = key,
            .name = cell(sheet, n, level),
            .formula = formula_of(sheet, n, first, samples),
            .threshold = cell(sheet, n, column_of(sheet, "Threshold")),
            .samples = cell(sheet, n, samples),
            .domain = cell(sheet, n, column_of(sheet, "Count Domain")),
            .groups = cell(sheet, n, column_of(sheet, "Metric Group")),
            .is_node = !pmk_matches("Info*", key) && !pmk_matches("Bottleneck*", key) &&
                       strcmp(key, "Aux") != 0,
        };
        row->parent = row->is_node ? path[level - 1] : -1;
        for (size_t below = level; below < MAX_LEVELS; below++)
            path[below] = row->is_node && row->formula ? (long)sheet->count - 1 : path[level - 1];
    }
}

int import_read_sheet(const char *path, const char *column, struct import_sheet *sheet)
{
    if (import_read_csv(path, &sheet->cells) != CLI_OK)
        return CLI_FAILED;
    size_t first = column_of(sheet, column), samples = column_of(sheet, "Locate-with");
    if (first == SIZE_MAX || samples == SIZE_MAX)
        return cli_fail("%s: its third row has no heading \"%s\"", path,
                        first == SIZE_MAX ? column : "Locate-with");
    sheet->version = cell(sheet, TITLE, VERSION_COLUMN);
    read_rows(sheet, first, samples);
    return CLI_OK;
}

void import_free_sheet(struct import_sheet *sheet)
{
    import_free_csv(&sheet->cells);
    free(sheet->items);
}

long import_sheet_row(const struct import_sheet *sheet, const char *name)
{
    for (size_t i = 0; i < sheet->count; i++)
        if (strcmp(sheet->items[i].name, name) == 0)
            return (long)i;
    return -1;
}
