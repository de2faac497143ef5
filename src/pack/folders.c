/* Where packs live. With none, this costs one failed open for each folder and no memory. */
#include "base/error.h"
#include "base/file_time.h"
#include "host/exhaustion.h"
#include "pack/pack.h"

#include <dirent.h>
#include <errno.h>
#include <pmukit/pack.h>
#include <stdlib.h>
#include <sys/stat.h>

#ifdef _WIN32
#define LIST_SEPARATOR ';'
#define SYSTEM_FOLDERS ""
#define HOME_VARIABLE "LOCALAPPDATA"
#define UNDER_HOME "/pmukit"
#define IS_ABSOLUTE(path) true
#else
#define LIST_SEPARATOR ':'
#define SYSTEM_FOLDERS "/usr/local/share:/usr/share"
#define HOME_VARIABLE "HOME"
#define UNDER_HOME "/.local/share/pmukit"
#define IS_ABSOLUTE(path) ((path)[0] == '/')
#endif

/* Gives false to hear of no more folders. */
typedef bool folder_visitor(void *state, const char *folder);

static bool visit_one(const char *start, size_t length, const char *suffix, folder_visitor *visit,
                      void *state)
{
    char folder[PMK_MAX_PACK_PATH];
    struct pmk_text text = pmk_text_start(folder, sizeof folder);
    pmk_text_add_bytes(&text, start, length);
    pmk_text_add(&text, suffix);
    return !length || !pmk_text_fits(&text) || visit(state, folder);
}

/* The XDG specification has a relative path ignored; PMUKIT_DATA may have them. */
static void visit_list(const char *list, bool is_xdg, folder_visitor *visit, void *state)
{
    for (size_t length; *list; list += length + (list[length] != '\0')) {
        /* strcspn() would cost the start two more page faults in glibc. */
        const char *end = strchr(list, LIST_SEPARATOR);
        length = end ? (size_t)(end - list) : strlen(list);
        if ((!is_xdg || IS_ABSOLUTE(list)) &&
            !visit_one(list, length, is_xdg ? "/pmukit" : "", visit, state))
            return;
    }
}

/* The folders of PMUKIT_DATA, which is `chosen`, or else the user's XDG folder. */
static void visit_user_folders(const char *chosen, folder_visitor *visit, void *state)
{
    if (chosen) {
        visit_list(chosen, false, visit, state);
        return;
    }
    const char *home = pmk_host_getenv("XDG_DATA_HOME"), *suffix = "/pmukit";
    if (!home || !IS_ABSOLUTE(home)) {
        home = pmk_host_getenv(HOME_VARIABLE);
        suffix = UNDER_HOME;
    }
    if (home)
        visit_one(home, strlen(home), suffix, visit, state);
}

static bool take_first(void *text, const char *folder)
{
    pmk_text_add(text, folder);
    return false;
}

pmk_status pmk_pack_folder(char *buffer, size_t size, pmk_error *error)
{
    if (!buffer || !size)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "there is no room for the folder's path");
    struct pmk_text text = pmk_text_start(buffer, size);
    visit_user_folders(pmk_host_getenv("PMUKIT_DATA"), take_first, &text);
    if (!text.length)
        return pmk_fail(error, PMK_ERR_UNSUPPORTED,
                        "none of PMUKIT_DATA, XDG_DATA_HOME and " HOME_VARIABLE
                        " names a folder for packs");
    return pmk_text_fits(&text)
               ? PMK_OK
               : pmk_fail(error, PMK_ERR_TOO_SMALL, "the folder's path is too long");
}

struct found {
    char *path;
    int64_t seconds, nanoseconds;
};

struct loader {
    struct pmk_packs *packs;
    pmk_pack_warner *warn;
    void *state;
    int exhaustion; /* the errno that kept a pack from being read, which then is not just skipped */
    struct found *found; /* room for PMK_MAX_PACKS, once one is found */
    size_t found_count;
};

static void note(struct loader *loader, int failure)
{
    if (pmk_is_exhaustion(failure))
        loader->exhaustion = failure;
}

static void skip(struct loader *loader, const char *what, const char *path, const char *cause)
{
    pmk_error escaped;
    /* The end of a long path is what names the file. */
    size_t cut = strlen(path) > 300 ? strlen(path) - 300 : 0;
    (void)pmk_fail(&escaped, PMK_ERR_DATA, "skipped the %s %s%s: %s", what, cut ? "..." : "",
                   path + cut, cause);
    note(loader, loader->warn(loader->state, escaped.message) ? 0 : ENOMEM);
}

/* Gives false if the folder can take no more. */
static bool note_file(struct loader *loader, const char *folder, const char *name)
{
    size_t length = strlen(name), size = strlen(folder) + length + 2;
    if (name[0] == '.' || length < 6 || strcmp(name + length - 5, ".pack") != 0)
        return true;
    if (loader->packs->count + loader->found_count == PMK_MAX_PACKS) {
        skip(loader, "rest of the packs in", folder, "they are over the limit of 256");
        return false;
    }
    if (!loader->found)
        loader->found = malloc(PMK_MAX_PACKS * sizeof *loader->found);
    char *path = loader->found ? malloc(size) : NULL;
    note(loader, path ? 0 : ENOMEM);
    if (!path)
        return false;
    struct pmk_text text = pmk_text_start(path, size);
    pmk_text_addf(&text, "%s/%s", folder, name);
    struct stat facts;
    bool known = stat(path, &facts) == 0;
    note(loader, known ? 0 : errno);
    loader->found[loader->found_count++] =
        (struct found){path, known ? facts.st_mtime : 0, known ? PMK_CHANGED_NS(facts) : 0};
    return true;
}

static int newest_first(const void *left, const void *right)
{
    const struct found *a = left, *b = right;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    if (a->nanoseconds != b->nanoseconds)
        return a->nanoseconds > b->nanoseconds ? -1 : 1;
    return strcmp(a->path, b->path);
}

static void open_one(struct loader *loader, const char *path)
{
    struct pmk_packs *packs = loader->packs;
    pmk_error fault;
    if (pmk_open_pack(path, &packs->at[packs->count], &fault) == PMK_OK) {
        packs->count++;
        return;
    }
    note(loader, fault.code == PMK_ERR_NO_MEMORY ? ENOMEM : fault.system_error);
    if (!loader->exhaustion)
        skip(loader, "pack", path, fault.message);
}

static void open_found(struct loader *loader)
{
    struct pmk_packs *packs = loader->packs;
    struct pmk_pack *grown =
        realloc(packs->at, (packs->count + loader->found_count) * sizeof *grown);
    packs->at = grown ? grown : packs->at;
    note(loader, grown ? 0 : ENOMEM);
    qsort(loader->found, loader->found_count, sizeof *loader->found, newest_first);
    for (size_t i = 0; i < loader->found_count; i++) {
        if (!loader->exhaustion)
            open_one(loader, loader->found[i].path);
        free(loader->found[i].path);
    }
    loader->found_count = 0;
}

static bool load_folder(void *state, const char *folder)
{
    struct loader *loader = state;
    DIR *stream = opendir(folder);
    if (!stream) {
        note(loader, errno);
        return !loader->exhaustion;
    }
    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir(stream);
    } while (entry && note_file(loader, folder, entry->d_name));
    note(loader, entry ? 0 : errno);
    closedir(stream);
    if (loader->found_count)
        open_found(loader);
    return !loader->exhaustion;
}

pmk_status pmk_load_packs(struct pmk_packs *packs, bool use_environment, pmk_pack_warner *warn,
                          void *state, pmk_error *error)
{
    struct loader loader = {.packs = packs, .warn = warn, .state = state};
    const char *chosen = use_environment ? pmk_host_getenv("PMUKIT_DATA") : NULL;
    const char *system = use_environment ? pmk_host_getenv("XDG_DATA_DIRS") : NULL;
    if (use_environment)
        visit_user_folders(chosen, load_folder, &loader);
    if (!chosen)
        visit_list(system ? system : SYSTEM_FOLDERS, true, load_folder, &loader);
    free(loader.found);
    if (loader.exhaustion == ENOMEM)
        return pmk_fail_memory(error);
    return loader.exhaustion
               ? pmk_fail_system(error, PMK_ERR_SYSTEM, loader.exhaustion, "cannot read the packs")
               : PMK_OK;
}

void pmk_free_packs(struct pmk_packs *packs)
{
    for (size_t i = 0; i < packs->count; i++)
        pmk_close_pack(&packs->at[i]);
    free(packs->at);
    *packs = (struct pmk_packs){0};
}
