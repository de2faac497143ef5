/* mapfile.csv: which CPUs a file (Intel's map) or a folder (Linux's) is for. Its columns are the
 * CPUs, a version, the file, the kind of file and, in Intel's, three about a hybrid's core type. */
#include "common/text_file.h"
#include "import/reader.h"

enum { CPUS, VERSION, FILE_NAME, TYPE, CORE_TYPE, NATIVE_MODEL, ROLE, COLUMNS };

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

static int read_row(struct import_map *map, char *line, size_t number)
{
    char *cells[COLUMNS], separator = strchr(line, ',') || !strchr(line, ';') ? ',' : ';';
    for (size_t i = 0; i < COLUMNS; i++)
        cells[i] = next_cell(&line, separator);
    if (cells[CPUS][0] == '#' || pmk_same_name(cells[CPUS], "Family-model") ||
        pmk_same_name(cells[FILE_NAME], "Filename") || !(*cells[CPUS] || *cells[FILE_NAME]))
        return CLI_OK;
    if (!*cells[FILE_NAME] || !*cells[TYPE])
        return cli_fail("%s:%lu: a row needs the CPUs, a version, a file and its type", map->path,
                        (unsigned long)number);
    *IMPORT_ADD(map) = (struct import_map_row){cells[CPUS], cells[FILE_NAME], cells[TYPE],
                                               cells[ROLE], .line = number};
    return CLI_OK;
}

int import_read_map(const char *path, struct import_map *map)
{
    *map = (struct import_map){import_format("%s", path), .text = cli_read_plain_text(path, path)};
    int status = map->text ? CLI_OK : CLI_FAILED;
    size_t number = 0;
    for (char *line = map->text, *end; line && status == CLI_OK; line = end) {
        end = strchr(line, '\n');
        if (end)
            *end++ = '\0';
        status = read_row(map, line, ++number);
    }
    return status;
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
    return import_ends_with(row->type, "core") || import_ends_with(row->type, "experimental");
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
        return cli_fail("%s:%lu: \"%.80s\" is not a pattern of x86, Arm, POWER or RISC-V CPUs",
                        map->path, (unsigned long)row->line, row->pattern);
    if (!input->family)
        input->family = family_of(row->file);
    input->experimental |= import_ends_with(row->type, "experimental");
    if (!pmk_same_name(row->type, "hybridcore"))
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
        if (holds_events(row) && !IMPORT_RULE("foreign", row->pattern)) {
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
