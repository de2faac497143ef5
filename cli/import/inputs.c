/* From a path on the command line to the event files at or under it. */
#include "import/reader.h"

#include <errno.h>
#include <sys/stat.h>

struct search {
    const char *root;
    bool is_folder;
    struct {
        struct import_map *items;
        size_t count, capacity;
    } maps;
};

static int read_input(struct import_input *input)
{
    json_t *document = import_load_json(input->path);
    int status = document ? CLI_OK : CLI_FAILED;
    if (json_object_get(document, "Events")) {
        input->format = IMPORT_INTEL;
        status = import_read_intel(input, document);
    } else if (json_object_get(document, "events")) {
        input->format = IMPORT_ARM;
        status = import_read_arm(input, document);
    } else if (json_is_array(document)) {
        input->format = IMPORT_LINUX;
        status = import_read_linux(input, document);
    }
    json_decref(document);
    import_find_maker(input);
    return status;
}

/* Sets `map` to the mapfile nearest to `path`, or to NULL. Each is read once. */
static int find_map(struct search *search, const char *path, struct import_map **map)
{
    char *found = import_find_above(path, "mapfile.csv");
    int status = CLI_OK;
    *map = NULL;
    for (size_t i = 0; found && i < search->maps.count; i++)
        if (strcmp(search->maps.items[i].path, found) == 0)
            *map = &search->maps.items[i];
    if (found && !*map) {
        *map = IMPORT_ADD(&search->maps);
        status = import_read_map(found, *map);
    }
    free(found);
    return status;
}

static bool is_inside(const struct search *search, const struct import_map *map)
{
    return search->is_folder && strncmp(map->path, search->root, strlen(search->root)) == 0;
}

/* A folder's own mapfile decides which of its files hold events. */
static int add_input(struct search *search, const char *path, struct import_inputs *inputs)
{
    struct import_input input = {.path = import_format("%s", path),
                                 .experimental = import_ends_with(path, "_experimental.json")};
    enum import_listing listing = IMPORT_UNLISTED;
    struct import_map *map;
    int status = find_map(search, path, &map);
    if (status == CLI_OK && map)
        status = import_apply_map(map, &input, &listing);
    bool is_wanted = listing == IMPORT_LISTED ||
                     (listing == IMPORT_UNLISTED && !(map && is_inside(search, map)));
    if (status == CLI_OK && is_wanted)
        status = read_input(&input);
    if (status == CLI_OK && input.events.count)
        *IMPORT_ADD(inputs) = input;
    else
        import_free_input(&input);
    return status;
}

static int add_inputs(struct search *search, struct import_inputs *inputs)
{
    if (!search->is_folder)
        return add_input(search, search->root, inputs);
    struct import_paths paths = {0};
    int status = import_list_json(search->root, true, &paths);
    for (size_t i = 0; i < paths.count && status == CLI_OK; i++)
        if (!IMPORT_RULE("skip", paths.items[i]))
            status = add_input(search, paths.items[i], inputs);
    import_free_paths(&paths);
    return status;
}

static int add_path(const char *path, struct import_inputs *inputs)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return cli_fail("%s: cannot open it: %s", path, strerror(errno));
    /* Mapfiles are looked for in the folders above. */
    char *whole = import_real_path(path);
    struct search search = {.root = whole, .is_folder = S_ISDIR(facts.st_mode)};
    char *folder =
        pmk_same_name(import_base_name(whole), "mapfile.csv") ? import_parent(whole) : NULL;
    if (folder) /* a mapfile stands for the files that it lists */
        search = (struct search){.root = folder, .is_folder = true};
    int status = add_inputs(&search, inputs);
    for (size_t i = 0; i < search.maps.count; i++) {
        if (status == CLI_OK && is_inside(&search, &search.maps.items[i]))
            import_warn_of_missing(&search.maps.items[i]);
        import_free_map(&search.maps.items[i]);
    }
    free(search.maps.items);
    free(folder);
    free(whole);
    return status;
}

int import_find_inputs(const char *const *paths, size_t count, struct import_inputs *inputs)
{
    int status = CLI_OK;
    for (size_t i = 0; i < count && status == CLI_OK; i++)
        status = add_path(paths[i], inputs);
    if (status == CLI_OK && !inputs->count)
        return cli_fail("%s: it has no events in Intel's, Arm's or Linux's JSON format", paths[0]);
    return status;
}
