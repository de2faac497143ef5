/* Stands between a program and each call of libc that can fail, through the linker's --wrap.
 * CMakeLists.txt reads the list of calls from this file. */
#include "faults.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct run unwatched;
struct run *this_run = &unwatched;

static bool fails(const char *name, int failure)
{
    if (++this_run->calls < this_run->first || this_run->calls > this_run->last)
        return false;
    if (this_run->calls == this_run->first)
        snprintf(this_run->failed, sizeof this_run->failed, "%s", name);
    errno = failure;
    return true;
}

#define WRAP(type, name, parameters) \
    type __real_##name parameters;   \
    type __wrap_##name parameters;   \
    type __wrap_##name parameters

/* A call that gives `result` and `failure` when it fails. `note` sees what the real one gives. */
#define FAILS(type, name, parameters, arguments, result, failure, note)          \
    WRAP(type, name, parameters)                                                 \
    {                                                                            \
        return fails(#name, failure) ? (result) : note(__real_##name arguments); \
    }

#define NOTHING(value) (value)

static void *block(void *memory)
{
    this_run->blocks += memory != NULL;
    return memory;
}

static void *mapping(void *memory)
{
    this_run->mappings += memory != MAP_FAILED;
    return memory;
}

int __real_fcntl64(int fd, int command, long value);

static int descriptor(long fd)
{
    this_run->inheritable += fd >= 0 && !(__real_fcntl64((int)fd, F_GETFD, 0) & FD_CLOEXEC);
    return (int)fd;
}

static FILE *stream(FILE *file)
{
    descriptor(file ? fileno(file) : -1);
    return file;
}

static DIR *folder(DIR *opened)
{
    descriptor(opened ? dirfd(opened) : -1);
    return opened;
}

/* A child goes on to run another program. */
static pid_t child(pid_t pid)
{
    if (pid == 0)
        this_run = &unwatched;
    return pid;
}

/* clang-format off */
FAILS(void *, malloc, (size_t size), (size), NULL, ENOMEM, block)
FAILS(void *, calloc, (size_t count, size_t size), (count, size), NULL, ENOMEM, block)
FAILS(char *, strdup, (const char *text), (text), NULL, ENOMEM, block)
FAILS(FILE *, open_memstream, (char **text, size_t *size), (text, size), NULL, ENOMEM, block)
FAILS(void *, mmap64, (void *at, size_t size, int access, int flags, int fd, off_t offset),
      (at, size, access, flags, fd, offset), MAP_FAILED, ENOMEM, mapping)
FAILS(FILE *, fopen64, (const char *path, const char *mode), (path, mode), NULL, EMFILE, stream)
FAILS(DIR *, opendir, (const char *path), (path), NULL, EMFILE, folder)
FAILS(struct dirent *, readdir64, (DIR *opened), (opened), NULL, EIO, NOTHING)
FAILS(ssize_t, read, (int fd, void *bytes, size_t size), (fd, bytes, size), -1, EIO, NOTHING)
FAILS(ssize_t, write, (int fd, const void *bytes, size_t size), (fd, bytes, size), -1, ENOSPC, NOTHING)
FAILS(int, stat64, (const char *path, struct stat *facts), (path, facts), -1, ENOMEM, NOTHING)
FAILS(int, lstat64, (const char *path, struct stat *facts), (path, facts), -1, ENOMEM, NOTHING)
FAILS(int, fstat64, (int fd, struct stat *facts), (fd, facts), -1, ENOMEM, NOTHING)
FAILS(int, fstatfs64, (int fd, struct statfs *facts), (fd, facts), -1, EIO, NOTHING)
FAILS(int, fsync, (int fd), (fd), -1, EIO, NOTHING)
FAILS(int, fchmod, (int fd, mode_t mode), (fd, mode), -1, EIO, NOTHING)
FAILS(int, mkdir, (const char *path, mode_t mode), (path, mode), -1, ENOSPC, NOTHING)
FAILS(int, rename, (const char *from, const char *to), (from, to), -1, ENOSPC, NOTHING)
FAILS(int, ioctl, (int fd, unsigned long request, long value), (fd, request, value), -1, EIO, NOTHING)
FAILS(int, fcntl64, (int fd, int command, long value), (fd, command, value), -1, ENOMEM, NOTHING)
FAILS(int, open64, (const char *path, int flags, int mode), (path, flags, mode), -1, EMFILE, descriptor)
FAILS(int, signalfd, (int fd, const sigset_t *set, int flags), (fd, set, flags), -1, EMFILE, descriptor)
FAILS(int, pipe2, (int *ends, int flags), (ends, flags), -1, EMFILE, NOTHING)
FAILS(pid_t, fork, (void), (), -1, EAGAIN, child)
/* clang-format on */

WRAP(void *, realloc, (void *old, size_t size))
{
    if (fails("realloc", ENOMEM))
        return NULL;
    return old ? __real_realloc(old, size) : block(__real_realloc(old, size));
}

WRAP(char *, realpath, (const char *path, char *buffer))
{
    if (fails("realpath", ENOMEM))
        return NULL;
    return buffer ? __real_realpath(path, buffer) : block(__real_realpath(path, buffer));
}

WRAP(void, free, (void *memory))
{
    this_run->blocks -= memory != NULL;
    __real_free(memory);
}

WRAP(int, munmap, (void *memory, size_t size))
{
    this_run->mappings--;
    return __real_munmap(memory, size);
}

/* Linux frees the descriptor even then. Only a file that was written can fail here. */
WRAP(int, close, (int fd))
{
    bool written = (__real_fcntl64(fd, F_GETFL, 0) & O_ACCMODE) == O_WRONLY;
    return __real_close(fd) || (written && fails("close", EIO)) ? -1 : 0;
}

WRAP(long, syscall, (long number, long a, long b, long c, long d, long e))
{
    if (number == SYS_gettid)
        return gettid();
    if (fails(number == SYS_perf_event_open ? "perf_event_open" : "syscall", EMFILE))
        return -1;
    long result = __real_syscall(number, a, b, c, d, e);
    return number == SYS_perf_event_open ? descriptor(result) : result;
}
