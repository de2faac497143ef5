#ifdef __linux__
#include "stat/output.h"

#include "base/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct stat_output {
    const char *name; /* for messages */
    char *path;       /* of the file that the first report replaces, or NULL */
    int fd;           /* where reports are added, or -1 */
    bool owns_fd;
};

static int cannot_write(const struct stat_output *output, int failure)
{
    /* A reader that has left, as `head` does, needs no message. */
    return failure == EPIPE ? CLI_FAILED
                            : cli_fail("cannot write %s: %s", output->name, strerror(failure));
}

static int open_to_add(struct stat_output *output, const char *path)
{
    output->fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
    output->owns_fd = output->fd >= 0;
    return output->owns_fd ? CLI_OK : cannot_write(output, errno);
}

/* The standard stream that is open on this file, or -1. Replacing the file would cut it off. */
static int stream_on(const struct stat *file)
{
    struct stat stream;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &stream) == 0 && stream.st_dev == file->st_dev &&
            stream.st_ino == file->st_ino)
            return fd;
    return -1;
}

static int prepare_to_replace(struct stat_output *output, bool exists)
{
    /* What is replaced is the file that a link leads to, not the link. */
    const char *name = output->name;
    output->path = exists ? realpath(name, NULL) : cli_copy(name, strlen(name));
    if (!output->path || (exists && access(output->path, W_OK)))
        return cannot_write(output, errno);
    char *folder = cli_copy(output->path, strlen(output->path));
    int failure = access(dirname(folder), W_OK | X_OK) ? errno : 0;
    free(folder);
    return failure ? cli_fail("cannot make a file in the folder of %s: %s", name, strerror(failure))
                   : CLI_OK;
}

int stat_output_open(struct stat_job *job)
{
    const char *name = cli_option(job->cli, "output");
    struct stat_output *output = job->output = cli_allocate(1, sizeof *output);
    if (!name || strcmp(name, "-") == 0) {
        *output =
            (struct stat_output){.name = "the report", .fd = name ? STDOUT_FILENO : STDERR_FILENO};
        return CLI_OK;
    }
    *output = (struct stat_output){.name = name, .fd = -1};
    if (!*name || name[strlen(name) - 1] == '/')
        return cli_usage_error("-o needs a file's name, not \"%.200s\"", name);
    struct stat file;
    bool exists = stat(name, &file) == 0;
    if (!exists && errno != ENOENT)
        return cannot_write(output, errno);
    if (exists && (output->fd = stream_on(&file)) >= 0)
        return CLI_OK;
    job->continues_file = exists && file.st_size && cli_option(job->cli, "append");
    bool is_descriptor = strncmp(name, "/dev/fd/", 8) == 0 || strncmp(name, "/proc/", 6) == 0;
    if (cli_option(job->cli, "append") || is_descriptor || (exists && !S_ISREG(file.st_mode)))
        return open_to_add(output, name);
    /* A link to a file that is not there yet: opening it makes the file. */
    if (!exists && lstat(name, &file) == 0) {
        if (open_to_add(output, name) != CLI_OK)
            return CLI_FAILED;
        close(output->fd);
        *output = (struct stat_output){.name = name, .fd = -1};
        exists = true;
    }
    return prepare_to_replace(output, exists);
}

void stat_output_close(struct stat_job *job)
{
    struct stat_output *output = job->output;
    if (!output)
        return;
    if (output->owns_fd)
        close(output->fd);
    free(output->path);
    free(output);
}

bool stat_may_remark(const struct stat_job *job)
{
    return job->format->for_people || job->output->fd != STDERR_FILENO;
}

static int add(const struct stat_output *output, const char *bytes, size_t length)
{
    off_t end = output->owns_fd ? lseek(output->fd, 0, SEEK_END) : -1;
    for (size_t done = 0; done < length;) {
        ssize_t count = write(output->fd, bytes + done, length - done);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            int failure = count ? errno : ENOSPC;
            if (done && end >= 0 && ftruncate(output->fd, end))
                cli_warn("%s ends in half a report", output->name);
            return cannot_write(output, failure);
        }
    }
    return CLI_OK;
}

static int deliver(const struct stat_job *job, const char *bytes, size_t length)
{
    struct stat_output *output = job->output;
    if (output->fd >= 0)
        return add(output, bytes, length);
    pmk_error error;
    if (pmk_replace_file(output->path, &(struct pmk_bytes){bytes, length}, 1, &error) != PMK_OK)
        return cli_report(&error, NULL);
    return job->interval_ms && !job->format->cumulative ? open_to_add(output, output->path)
                                                        : CLI_OK;
}

static void warn(void *state, const char *message, const char *hint)
{
    (void)state;
    cli_warn("%s%s%s", message, *hint ? "; " : "", hint);
}

int stat_report(struct stat_job *job)
{
    char *bytes = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&bytes, &length);
    if (!stream)
        cli_out_of_memory();
    job->format->print(stream, job);
    if (ferror(stream) | fclose(stream) || !bytes)
        cli_out_of_memory();

    /* The table and JSON carry their notes. */
    if (!job->reports && !job->format->for_people && !job->cli->json && stat_may_remark(job))
        stat_notes(job, warn, NULL);
    int status = deliver(job, bytes, length);
    job->reports++;
    /* The run may have taken hours. */
    if (status != CLI_OK && (job->output->path || job->output->owns_fd))
        fwrite(bytes, 1, length, stderr);
    free(bytes);
    return status;
}
#endif
