/* Tracepoints, as tracefs or debugfs shows them: events/SUBSYSTEM/NAME/id. */
#include "host/tracefs.h"

#include "base/error.h"
#include "host/facts.h"

#include <errno.h>
#include <stdio.h>

struct folder {
    const struct pmk_host *host;
    char path[PMK_TRACEFS_PATH_SIZE + PMK_FILE_NAME_SIZE];
    const char *mark; /* what a folder in it must hold to count, or NULL */
};

enum { PATH_SIZE = PMK_TRACEFS_PATH_SIZE + 2 * PMK_FILE_NAME_SIZE + 8 };

static int find_folder(struct folder *folder, const char *subsystem)
{
    if (*subsystem && !pmk_is_kernel_name(subsystem, strlen(subsystem)))
        return ENOENT;
    int failure = pmk_host_find_tracefs(folder->host, folder->path);
    struct pmk_text text = {folder->path, sizeof folder->path, strlen(folder->path)};
    pmk_text_addf(&text, "/%s", subsystem);
    return failure;
}

static bool is_wanted(void *state, const char *name)
{
    const struct folder *folder = state;
    if (!strcmp(name, "enable") || !strcmp(name, "filter") || !strncmp(name, "header_", 7))
        return false;
    if (!folder->mark)
        return true;
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s/%s", folder->path, name, folder->mark);
    return !pmk_host_probe(folder->host, path);
}

int pmk_list_tracepoints(const struct pmk_host *host, const char *subsystem,
                         struct pmk_names *names)
{
    /* A tracepoint can be counted only if its folder has an id. Checking that is slow, so it is
     * done only for the subsystem ftrace, the one that has folders without. */
    struct folder folder = {.host = host, .mark = strcmp(subsystem, "ftrace") ? NULL : "id"};
    *names = (struct pmk_names){0};
    int failure = find_folder(&folder, subsystem);
    if (!failure)
        failure = pmk_host_list_names(host, folder.path, names);
    pmk_names_filter(names, is_wanted, &folder);
    return failure;
}

int pmk_list_subsystems(const struct pmk_host *host, struct pmk_names *names)
{
    return pmk_list_tracepoints(host, "", names);
}

int pmk_read_tracepoint(const struct pmk_host *host, const char *subsystem, const char *name,
                        uint64_t *id)
{
    struct folder folder = {.host = host};
    if (!*subsystem || !pmk_is_kernel_name(name, strlen(name)))
        return ENOENT;
    int failure = find_folder(&folder, subsystem);
    if (failure)
        return failure;
    char path[PATH_SIZE], text[32];
    snprintf(path, sizeof path, "%s/%s/id", folder.path, name);
    failure = pmk_host_read(host, path, text, sizeof text);
    if (failure)
        return failure == ENOTDIR ? ENOENT : failure;
    return pmk_parse_number(text, strlen(text), 10, id) ? 0 : EINVAL;
}

pmk_status pmk_explain_tracefs(int failure, pmk_error *error)
{
    if (failure != ENOENT && failure != EACCES && failure != EPERM)
        return pmk_fail_system(error, PMK_ERR_SYSTEM, failure, "cannot read tracefs");
    pmk_status status = failure == ENOENT
                            ? pmk_fail(error, PMK_ERR_UNSUPPORTED, "tracefs is not mounted")
                            : pmk_fail(error, PMK_ERR_PERMISSION, "this user may not read tracefs");
    pmk_hint(error, failure == ENOENT ? PMK_HINT_MOUNT_TRACEFS : PMK_HINT_OPEN_TRACEFS);
    return status;
}
