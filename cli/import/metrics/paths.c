#include "import/metrics/paths.h"

#include <sys/stat.h>

/* A mapfile stands for its folder. */
static int add_files(const char *argument, struct import_paths *files)
{
    char *path = import_real_path(argument);
    if (pmk_same_name(import_base_name(path), "mapfile.csv")) {
        char *folder = import_parent(path);
        free(path);
        path = folder ? folder : import_format(".");
    }
    struct import_paths found = {0};
    struct stat facts;
    int status = CLI_OK;
    if (stat(path, &facts) == 0 && S_ISDIR(facts.st_mode))
        status = import_list_json(path, true, &found);
    else if (import_is_file(path))
        *IMPORT_ADD(&found) = import_format("%s", path);
    for (size_t i = 0; i < found.count; i++)
        *IMPORT_ADD(files) = found.items[i];
    free((void *)found.items);
    free(path);
    return status;
}

int import_list_metric_files(const char *const *paths, size_t count, struct import_paths *files)
{
    int status = CLI_OK;
    for (size_t i = 0; i < count && status == CLI_OK; i++)
        status = add_files(paths[i], files);
    return status;
}

struct import_paths import_files_in(const struct import_paths *files, const char *folder)
{
    struct import_paths some = {0};
    for (size_t i = 0; folder && i < files->count; i++) {
        char *other = import_parent(files->items[i]);
        if (other && strcmp(other, folder) == 0)
            *IMPORT_ADD(&some) = files->items[i];
        free(other);
    }
    return some;
}
