/* The kernel takes its counters off a task that runs a program with other rights, or one that its
 * user may not read. They would then say 0. */
#ifdef __linux__
#include "stat/process.h"

#include "base/error.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool is_program(const char *path, struct stat *file)
{
    return stat(path, file) == 0 && S_ISREG(file->st_mode) && access(path, X_OK) == 0;
}

/* Finds what execvp() would run. */
static bool find_program(const char *name, char path[PATH_MAX], struct stat *file)
{
    const char *folder = strchr(name, '/') ? "" : getenv("PATH");
    for (folder = folder ? folder : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        if (snprintf(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name) <
                PATH_MAX &&
            is_program(path, file))
            return true;
        folder += length;
        if (!*folder)
            return false;
    }
}

static bool grants_rights(const char *path)
{
    struct statvfs system;
    return statvfs(path, &system) == 0 && !(system.f_flag & ST_NOSUID) &&
           prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1;
}

static const char *obstacle_of(const char *path, const struct stat *file)
{
    const char *obstacle = NULL;
    if (file->st_mode & S_ISUID && file->st_uid != geteuid())
        obstacle = "is set-user-ID";
    else if (file->st_mode & S_ISGID && file->st_mode & S_IXGRP && file->st_gid != getegid())
        obstacle = "is set-group-ID";
    else if (geteuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        obstacle = "has file capabilities";
    if (obstacle && grants_rights(path))
        return obstacle;
    return access(path, R_OK) ? "this user may not read" : NULL;
}

int stat_check_command(const struct stat_target *target)
{
    char path[PATH_MAX];
    struct stat file;
    const char *obstacle = target->options.target == PMK_TARGET_COMMAND &&
                                   find_program(target->command[0], path, &file)
                               ? obstacle_of(path, &file)
                               : NULL;
    if (!obstacle)
        return CLI_OK;
    pmk_error error;
    pmk_error_set(&error, PMK_ERR_PERMISSION, (struct pmk_span){0, 0}, 0,
                  "cannot count for %.200s: the kernel stops counting in a program that %s", path,
                  obstacle);
    pmk_hint(&error, "run pmukit with the program's rights, as in `sudo pmukit stat make` for "
                     "`pmukit stat sudo make`; or count with -a or -G");
    return cli_report(&error, NULL);
}
#endif
