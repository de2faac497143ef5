/* mapfile.csv: which CPUs a file (Intel's map) or a folder (Linux's) is for. A header names
 * the columns; without one they are in the order of `headings`. */
#include "common/text_file.h"
#include "import/reader.h"

enum { CPUS, VERSION, FILE_NAME, TYPE, CORE_TYPE, NATIVE_MODEL, ROLE, COLUMNS, MAX_CELLS = 32 };

static const char *const headings[COLUMNS] = {
    "Family-model", "Version",         "Filename",       "EventType",
    "Core Type",    "Native Model ID", "Core Role Name",
};

struct table {
    size_t place[COLUMNS]; /* of each column among a row's cells */
    size_t short_row;      /* the number of the first line that is no whole row, or 0 */
};

/* Cuts the next cell off `line`, without the spaces and quotes that a spreadsheet adds. */
static char *next_cell(char **line, char separator)
{
    char *cell = *line + strspn(*line, " "), *end = cell;
    for (bool quoted = false; *end && (quoted || *end != separator); end++)
        quoted ^= *end == '"';
    *line = *end ? end + 1 : end;
    while (end > cell && (end[-1] == ' ' || end[-1] == '"'))
        end--;
    *end = '\0';
    return cell + (*cell == '"');
}

/* What stands before a header is a title. */
static bool read_header(struct import_map *map, struct table *table, char *const *cells)
{
    struct table found = {0};
    for (size_t column = 0; column < COLUMNS; column++)
        while (found.place[column] < MAX_CELLS &&
               !pmk_same_name(cells[found.place[column]], headings[column]))
            found.place[column]++;
    if (found.place[FILE_NAME] == MAX_CELLS)
        return false;
    for (size_t column = 0; column < COLUMNS; column++)
        table->place[column] = found.place[column] < MAX_CELLS ? found.place[column] : column;
    table->short_row = map->count = 0;
    return true;
}

static void read_line(struct import_map *map, struct table *table, char *line, size_t number)
{
    const char *separator = strchr(line, ',') ? "," : strchr(line, ';') ? ";" : "\t";
    char *cells[MAX_CELLS];
    for (size_t i = 0; i < MAX_CELLS; i++)
        cells[i] = next_cell(&line, *separator);
    if (cells[0][0] == '#' || read_header(map, table, cells))
        return;
    struct import_map_row row = {cells[table->place[CPUS]], cells[table->place[FILE_NAME]],
                                 cells[table->place[TYPE]], cells[table->place[ROLE]],
                                 .line = number};
    if (*row.pattern && *row.file && *row.type)
        *IMPORT_ADD(map) = row;
    else if ((*row.pattern || *row.file) && !table->short_row)
        table->short_row = number;
}

int import_read_map(const char *path, struct import_map *map)
{
    *map = (struct import_map){import_format("%s", path), .text = cli_read_plain_text(path, path)};
    struct table table = {0};
    for (size_t column = 0; column < COLUMNS; column++)
        table.place[column] = column;
    size_t number = 0;
    for (char *line = map->text, *end; line; line = end) {
        end = strchr(line, '\n');
        if (end)
            *end++ = '\0';
        read_line(map, &table, line, ++number);
    }
    if (table.short_row)
        return cli_fail("%s:%lu: a row needs the CPUs, a version, a file and its type", path,
                        (unsigned long)table.short_row);
    if (map->text && !map->count)
        return cli_fail("%s: it has no rows", path);
    return map->text ? CLI_OK : CLI_FAILED;
}

void import_free_map(struct import_map *map)
{
    free(map->path);
    free(map->text);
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
