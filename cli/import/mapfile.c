/* mapfile.csv: which CPUs a file (Intel's map) or a folder (Linux's) is for. A header names
 * the columns; without one they are in the order of `headings`. */
#include "import/reader.h"

enum { CPUS, VERSION, FILE_NAME, TYPE, CORE_TYPE, NATIVE_MODEL, ROLE, COLUMNS };

static const char *const headings[COLUMNS] = {
    "Family-model", "Version",         "Filename",       "EventType",
    "Core Type",    "Native Model ID", "Core Role Name",
};

struct table {
    size_t place[COLUMNS]; /* of each column among a row's cells */
    size_t short_row;      /* the number of the first line that is no whole row, or 0 */
};

/* What stands before a header is a title. */
static bool read_header(struct import_map *map, struct table *table,
                        const struct import_csv_row *cells)
{
    struct table found = {0};
    for (size_t column = 0; column < COLUMNS; column++)
        while (found.place[column] < cells->count &&
               !pmk_same_name(cells->items[found.place[column]], headings[column]))
            found.place[column]++;
    if (found.place[FILE_NAME] == cells->count)
        return false;
    for (size_t column = 0; column < COLUMNS; column++)
        table->place[column] = found.place[column] < cells->count ? found.place[column] : column;
    table->short_row = map->count = 0;
    return true;
}

static void read_row(struct import_map *map, struct table *table,
                     const struct import_csv_row *cells)
{
    if (*import_cell(cells, 0) == '#' || read_header(map, table, cells))
        return;
    const size_t *place = table->place;
    struct import_map_row row = {
        import_cell(cells, place[CPUS]), import_cell(cells, place[FILE_NAME]),
        import_cell(cells, place[TYPE]), import_cell(cells, place[ROLE]), .line = cells->line};
    if (*row.pattern && *row.file && *row.type)
        *IMPORT_ADD(map) = row;
    else if ((*row.pattern || *row.file) && !table->short_row)
        table->short_row = cells->line;
}

int import_read_map(const char *path, struct import_map *map)
{
    *map = (struct import_map){.path = import_format("%s", path)};
    if (import_read_csv(path, &map->csv) != CLI_OK)
        return CLI_FAILED;
    struct table table = {0};
    for (size_t column = 0; column < COLUMNS; column++)
        table.place[column] = column;
    for (size_t i = 0; i < map->csv.count; i++)
        read_row(map, &table, &map->csv.items[i]);
    if (table.short_row)
        return cli_fail("%s:%lu: a row needs the CPUs, a version, a file and its type", path,
                        (unsigned long)table.short_row);
    return map->count ? CLI_OK : cli_fail("%s: it has no rows", path);
}

void import_free_map(struct import_map *map)
{
    free(map->path);
    import_free_csv(&map->csv);
    free(map->items);
    *map = (struct import_map){0};
}

static bool holds_events(const struct import_map_row *row)
{
    return pmk_matches("*core*", row->type) && !pmk_matches("offcore*", row->type);
}

static bool ends_with_parts(const char *path, const char *parts)
{
    parts += strspn(parts, "./\\");
    size_t length = strlen(path), wanted = strlen(parts);
    return length > wanted && import_ends_with(path, parts) &&
           strchr("/\\", path[length - wanted - 1]);
}

/* A file is known by its own name, since people download single files into one folder; but not if
 * the row's path leads to another file. */
static bool names_file(const struct import_map *map, const struct import_map_row *row,
                       const char *path)
{
    if (!pmk_same_name(import_base_name(row->file), import_base_name(path)))
        return false;
    char *folder = import_parent(map->path), *other = import_format("%s/%s", folder, row->file);
    bool names = ends_with_parts(path, row->file) || !import_is_file(other);
    free(other);
    free(folder);
    return names;
}

/* Intel's /MTL/events/meteorlake_uncore.json is of the family MTL; Linux's arm/cortex-a53 is of
 * cortex-a53. */
static char *family_of(const char *file)
{
    if (!import_ends_with(file, ".json"))
        return import_format("%s", import_base_name(file));
    file += strspn(file, "./");
    size_t length = strcspn(file, "/");
    return file[length] ? cli_copy(file, length) : NULL;
}

static int apply_row(const struct import_map *map, const struct import_map_row *row,
                     struct import_input *input)
{
    if (!import_parse_cpus(row->pattern, IMPORT_ADD(&input->cpus)))
        return cli_fail("%s:%lu: \"%.80s\" is not a pattern of CPUs that this release reads",
                        map->path, (unsigned long)row->line, row->pattern);
    if (!input->family)
        input->family = family_of(row->file);
    input->experimental |= import_ends_with(row->type, "experimental");
    if (!pmk_matches("hybrid*", row->type))
        return CLI_OK;
    const struct import_rule *rule = IMPORT_RULE("core", row->role);
    if (!rule)
        return cli_fail("%s:%lu: this release does not know the core role \"%.40s\"", map->path,
                        (unsigned long)row->line, row->role);
    input->kernel_pmu = rule->word[1];
    return CLI_OK;
}

int import_apply_map(struct import_map *map, struct import_input *input,
                     enum import_listing *listing)
{
    char *folder = import_parent(input->path);
    int status = CLI_OK;
    *listing = IMPORT_UNLISTED;
    for (size_t i = 0; i < map->count && status == CLI_OK; i++) {
        struct import_map_row *row = &map->items[i];
        if (!names_file(map, row, input->path) && !ends_with_parts(folder, row->file))
            continue;
        row->found = true;
        if (holds_events(row)) {
            *listing = IMPORT_LISTED;
            status = apply_row(map, row, input);
        } else if (*listing == IMPORT_UNLISTED) {
            *listing = IMPORT_LISTED_AS_OTHER;
        }
    }
    free(folder);
    return status;
}

void import_warn_of_missing(const struct import_map *map)
{
    const struct import_map_row *first = NULL;
    unsigned long count = 0;
    for (size_t i = 0; i < map->count; i++)
        if (!map->items[i].found && holds_events(&map->items[i]) && !count++)
            first = &map->items[i];
    if (first)
        cli_warn("%s:%lu: %s is not there (rows without their files: %lu)", map->path,
                 (unsigned long)first->line, first->file, count);
}
