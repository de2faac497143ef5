#include "base/replace.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#include <windows.h>
#define OPEN_FLAGS (O_BINARY | O_NOINHERIT)
#define mkdir(path, mode) mkdir(path)
#define fchmod(descriptor, mode) 0
#define fsync _commit
#define rename(from, to) \
    (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) ? 0 : (errno = EACCES, -1))
#else
#define OPEN_FLAGS O_CLOEXEC
#endif

enum { MAX_PATH_SIZE = 4200, MAX_TRIES = 100, MAX_WRITE = 1 << 24 };

/* A failure here shows when the file is opened. */
static void make_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

/* Opens a new file beside `path`. A killed writer may have left one of the same name. */
static int open_draft(const char *path, char *draft)
{
    int descriptor = -1;
    for (int try = 0; try < MAX_TRIES && descriptor < 0; try++) {
        if (snprintf(draft, MAX_PATH_SIZE, "%s.%ld-%d.tmp", path, (long)getpid(), try) >=
            MAX_PATH_SIZE) {
            errno = ENAMETOOLONG;
            break;
        }
        if (try == 0)
            make_folders(draft);
        descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | OPEN_FLAGS, 0666);
        if (descriptor < 0 && errno != EEXIST)
            break;
    }
    return descriptor;
}

/* Gives 0 or an errno. */
static int write_all(int descriptor, struct pmk_bytes piece)
{
    for (size_t done = 0; done < piece.length;) {
        size_t left = piece.length - done;
        ssize_t count = write(descriptor, (const char *)piece.start + done,
                              left < MAX_WRITE ? (unsigned)left : MAX_WRITE);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            return count ? errno : ENOSPC;
        done += (size_t)count;
    }
    return 0;
}

pmk_status pmk_replace_file(const char *path, const struct pmk_bytes *pieces, size_t count,
                            pmk_error *error)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return pmk_fail(error, PMK_ERR_ARGUMENT, "cannot write %s: it is not a regular file", path);
    char draft[MAX_PATH_SIZE];
    int descriptor = open_draft(path, draft);
    if (descriptor < 0)
        return pmk_fail_system(error, PMK_ERR_SYSTEM, errno, "cannot write %s", path);
    if (exists) /* a file system with no modes may refuse */
        (void)fchmod(descriptor, old.st_mode & 0777);
    int failure = 0;
    for (size_t i = 0; i < count && !failure; i++)
        failure = write_all(descriptor, pieces[i]);
    if (!failure && fsync(descriptor) != 0)
        failure = errno;
    if (close(descriptor) != 0 && !failure)
        failure = errno;
    if (!failure && rename(draft, path) != 0)
        failure = errno;
    if (!failure)
        return PMK_OK;
    unlink(draft);
    return pmk_fail_system(error, PMK_ERR_SYSTEM, failure, "cannot write %s", path);
}
