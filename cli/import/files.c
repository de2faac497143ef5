/* Finding and parsing the vendors' files, within the importer's limits. */
#include "common/text_file.h"
#include "import/reader.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

enum { MAX_JSON_DEPTH = 32, MAX_FOLDER_DEPTH = 8, MAX_FOLDER_ENTRIES = 100000, FOLDERS_ABOVE = 4 };

static bool is_too_deep(const char *text)
{
    int depth = 0;
    for (bool quoted = false; *text && depth <= MAX_JSON_DEPTH; text++) {
        if (quoted && *text == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
    }
    return depth > MAX_JSON_DEPTH;
}

json_t *import_load_json(const char *path)
{
    char *text = cli_read_json_text(path);
    if (!text)
        return NULL;
    json_t *document = NULL;
    json_error_t error;
    if (is_too_deep(text))
        cli_show_message(CLI_FAILED, "%s: its nesting is over the limit of %d levels", path,
                         MAX_JSON_DEPTH);
    else if (!(document = json_loads(text, JSON_REJECT_DUPLICATES, &error)))
        cli_show_message(CLI_FAILED, "%s:%d:%d: %s: %s", path, error.line, error.column,
                         json_error_code(&error) == json_error_duplicate_key
                             ? "a key is given twice"
                             : "not JSON",
                         error.text);
    free(text);
    return document;
}

bool import_is_file(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

char *import_find_above(const char *path, const char *name)
{
    char *folder = import_parent(path), *found = NULL;
    for (int up = 0; folder && !found && up < FOLDERS_ABOVE; up++) {
        found = import_format("%s/%s", folder, name);
        if (!import_is_file(found)) {
            free(found);
            found = NULL;
        }
        char *parent = import_parent(folder);
        free(folder);
        folder = parent;
    }
    free(folder);
    return found;
}

struct walk {
    struct import_paths *paths;
    const char *ending;
    int max_depth;
    size_t entries;
};

static int walk_folder(struct walk *walk, const char *folder, int depth);

static int visit(struct walk *walk, const char *path, int depth)
{
    struct stat facts;
    bool is_wanted = import_ends_with(path, walk->ending);
    if (++walk->entries > MAX_FOLDER_ENTRIES)
        return cli_fail("%s: the folder is over the limit of %d files", path, MAX_FOLDER_ENTRIES);
    if (stat(path, &facts) != 0)
        return is_wanted && import_ends_with(path, ".json")
                   ? cli_fail("%s: cannot open it: %s", path, strerror(errno))
                   : CLI_OK;
    if (S_ISDIR(facts.st_mode) && depth < walk->max_depth)
        return walk_folder(walk, path, depth + 1);
    if (S_ISREG(facts.st_mode) && is_wanted)
        *IMPORT_ADD(walk->paths) = import_format("%s", path);
    return CLI_OK;
}

static int walk_folder(struct walk *walk, const char *folder, int depth)
{
    DIR *stream = opendir(folder);
    if (!stream)
        return cli_fail("%s: cannot open it: %s", folder, strerror(errno));
    int status = CLI_OK;
    while (status == CLI_OK) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (!entry && errno)
            status = cli_fail("%s: cannot read it: %s", folder, strerror(errno));
        if (!entry)
            break;
        if (entry->d_name[0] == '.')
            continue;
        char *path = import_format("%s/%s", folder, entry->d_name);
        status = visit(walk, path, depth);
        free(path);
    }
    closedir(stream);
    return status;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

int import_list_files(const char *folder, const char *ending, bool deep, struct import_paths *paths)
{
    struct walk walk = {paths, ending, .max_depth = deep ? MAX_FOLDER_DEPTH : 0};
    int status = walk_folder(&walk, folder, 0);
    if (paths->count)
        qsort(paths->items, paths->count, sizeof *paths->items, compare_paths);
    return status;
}

void import_free_paths(struct import_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free(paths->items);
}
