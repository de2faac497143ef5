#include "results/output.h"

#include "base/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#define OPEN_FLAGS (O_BINARY | O_NOINHERIT)
#define FOLDER_ACCESS W_OK
#define lstat stat
#define realpath(name, room) _fullpath(room, name, 0)
#else
#define OPEN_FLAGS (O_CLOEXEC | O_NOCTTY)
#define FOLDER_ACCESS (W_OK | X_OK)
#endif

enum { MAX_REMEMBERED_NOTES = 10000 }; /* so that memory does not grow with the intervals */

int results_choose_format(struct results_output *output, const struct cli *cli)
{
    static const struct {
        const char *option;
        const struct results_format *format;
    } formats[] = {{"json", &results_json},
                   {"csv", &results_csv},
                   {"field-separator", &results_perf_fields},
                   {"json-output", &results_perf_json},
                   {"openmetrics", &results_openmetrics}};
    *output = (struct results_output){.format = &results_table, .fd = -1};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (!cli_option(cli, formats[i].option))
            continue;
        if (output->format != &results_table)
            return cli_usage_error("give only one of --json, --csv, -x, -j and --openmetrics");
        output->format = formats[i].format;
    }
    const char *separator = cli_option(cli, "field-separator");
    if (separator && (!*separator || strpbrk(separator, "\"\n")))
        return cli_usage_error("-x needs a separator, as in -x, or -x';'");
    output->style = (struct results_style){
        .separator = separator && strcmp(separator, "\\t") == 0 ? "\t" : separator,
        .one_line = cli_option(cli, "append") != NULL,
        .metrics_only = cli_option(cli, "metric-only") != NULL,
        .lists_runs = cli_option(cli, "table") != NULL,
    };
    if (cli_option(cli, "append") && (!cli_option(cli, "output") || output->format->cumulative))
        return cli_usage_error("--append needs -o FILE, and a format other than OpenMetrics");
    return CLI_OK;
}

static int cannot_write(const struct results_output *output, int failure)
{
    /* A reader that has left, as `head` does, needs no message. */
    return failure == EPIPE ? CLI_FAILED
                            : cli_fail("cannot write %s: %s", output->name, strerror(failure));
}

static int open_to_add(struct results_output *output, const char *path)
{
    output->fd = open(path, O_WRONLY | O_CREAT | O_APPEND | OPEN_FLAGS, 0666);
    output->owns_fd = output->fd >= 0;
    return output->owns_fd ? CLI_OK : cannot_write(output, errno);
}

/* The standard stream that is open on this file, or -1. Replacing the file would cut it off. */
static int stream_on(const struct stat *file)
{
    struct stat stream;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &stream) == 0 && stream.st_ino && stream.st_dev == file->st_dev &&
            stream.st_ino == file->st_ino)
            return fd;
    return -1;
}

static int prepare_to_replace(struct results_output *output, bool exists)
{
    /* What is replaced is the file that a link leads to, not the link. */
    const char *name = output->name;
    output->path = exists ? realpath(name, NULL) : cli_copy(name, strlen(name));
    if (!output->path || (exists && access(output->path, W_OK)))
        return cannot_write(output, errno);
    char *folder = cli_copy(output->path, strlen(output->path));
    int failure = access(dirname(folder), FOLDER_ACCESS) ? errno : 0;
    free(folder);
    return failure ? cli_fail("cannot make a file in the folder of %s: %s", name, strerror(failure))
                   : CLI_OK;
}

/* How many columns the first line of a CSV file has. */
static size_t count_columns(const char *path)
{
    char line[1024] = "";
    int fd = open(path, O_RDONLY | OPEN_FLAGS);
    if (fd < 0)
        return 0;
    size_t columns = read(fd, line, sizeof line - 1) > 0;
    close(fd);
    for (const char *at = line; *at && *at != '\n'; at++)
        columns += *at == ',';
    return columns;
}

static int open_file(struct results_output *output, bool appends)
{
    const char *name = output->name;
    if (!*name || name[strlen(name) - 1] == '/')
        return cli_usage_error("-o needs a file's name, not \"%.200s\"", name);
    struct stat file;
    bool exists = stat(name, &file) == 0;
    if (!exists && errno != ENOENT)
        return cannot_write(output, errno);
    if (exists && (output->fd = stream_on(&file)) >= 0)
        return CLI_OK;
    if (appends && exists && S_ISREG(file.st_mode) && output->format == &results_csv)
        output->style.header_columns = count_columns(name);
    bool is_descriptor = strncmp(name, "/dev/fd/", 8) == 0 || strncmp(name, "/proc/", 6) == 0;
    if (appends || is_descriptor || (exists && !S_ISREG(file.st_mode)))
        return open_to_add(output, name);
    /* A link to a file that is not there yet: opening it makes the file. */
    if (!exists && lstat(name, &file) == 0) {
        if (open_to_add(output, name) != CLI_OK)
            return CLI_FAILED;
        close(output->fd);
        output->fd = -1;
        output->owns_fd = false;
        exists = true;
    }
    return prepare_to_replace(output, exists);
}

int results_output_open(struct results_output *output, const struct cli *cli, FILE *usual)
{
    output->name = cli_option(cli, "output");
    if (output->name && strcmp(output->name, "-") != 0)
        return open_file(output, cli_option(cli, "append") != NULL);
    if (usual == stdout)
        output->stream = stdout;
    else
        output->fd = output->name ? STDOUT_FILENO : STDERR_FILENO;
    output->name = "the report";
    return CLI_OK;
}

void results_output_close(struct results_output *output)
{
    if (output->owns_fd)
        close(output->fd);
    free(output->path);
    free(output->text.bytes);
    json_decref(output->shown_notes);
}

bool results_may_remark(const struct results_output *output)
{
    return !output->gave_up && (output->format->for_people || output->fd != STDERR_FILENO);
}

static int add(struct results_output *output, const char *bytes, size_t length)
{
    off_t end = output->owns_fd ? lseek(output->fd, 0, SEEK_END) : -1;
    for (size_t done = 0; done < length;) {
        ssize_t count = write(output->fd, bytes + done, length - done);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            int failure = count ? errno : ENOSPC;
            if (done && end >= 0 && ftruncate(output->fd, end))
                cli_warn("%s ends in half a report", output->name);
            return cannot_write(output, failure);
        }
        done += count > 0 ? (size_t)count : 0;
        if (done < length && output->gives_up && output->gives_up(output->state, count > 0)) {
            output->gave_up = true;
            return CLI_FAILED;
        }
    }
    return CLI_OK;
}

static int replace(struct results_output *output, const char *bytes, size_t length)
{
    pmk_error error;
    if (pmk_replace_file(output->path, &(struct pmk_bytes){bytes, length}, 1, &error) != PMK_OK)
        return cli_report(&error, NULL);
    return CLI_OK;
}

int results_deliver(struct results_output *output, const char *bytes, size_t length)
{
    int status = output->gave_up ? CLI_FAILED : CLI_OK;
    /* main() reports a failure to write to stdout. */
    if (output->stream)
        status = fwrite(bytes, 1, length, output->stream) == length ? CLI_OK : CLI_FAILED;
    else if (output->fd < 0 && output->style.reports && !output->format->cumulative)
        status = open_to_add(output, output->path);
    if (status == CLI_OK && !output->stream)
        status = output->fd >= 0 ? add(output, bytes, length) : replace(output, bytes, length);
    output->style.reports++;
    /* The run may have taken hours. */
    if (status != CLI_OK && !output->gave_up && (output->path || output->owns_fd))
        fwrite(bytes, 1, length, stderr);
    return status;
}

/* Gives the notes that no earlier interval had, in an array that the caller frees. */
static struct results_note *new_notes(struct results_output *output, const struct results *results,
                                      size_t *count)
{
    struct results_note *notes = NULL;
    *count = 0;
    if (json_object_size(output->shown_notes) > MAX_REMEMBERED_NOTES)
        json_object_clear(output->shown_notes);
    for (size_t i = 0; i < results->note_count; i++) {
        const char *message = results->notes[i].message;
        if (json_object_get(output->shown_notes, message))
            continue;
        output->shown_notes = output->shown_notes ? output->shown_notes : json_object();
        json_object_set_new_nocheck(output->shown_notes, message, json_true());
        notes = notes ? notes : cli_allocate(results->note_count, sizeof *notes);
        notes[(*count)++] = results->notes[i];
    }
    return notes;
}

int results_write(struct results_output *output, const struct results *results)
{
    const struct results_format *format = output->format;
    struct results shown = *results;
    struct results_note *fresh = NULL;
    /* A person needs to be told once, while a program may look at one interval alone. */
    if (results->is_interval && (format->for_people || !format->has_notes))
        shown.notes = fresh = new_notes(output, results, &shown.note_count);
    output->text.length = 0;
    format->write(&output->text, &shown, &output->style);
    bool warns = !format->has_notes && results_may_remark(output);
    for (size_t i = 0; warns && i < shown.note_count; i++) {
        const struct results_note *note = &shown.notes[i];
        cli_warn("%s%s%s", note->message, *note->hint ? "; " : "", note->hint);
    }
    free(fresh);
    return results_deliver(output, buffer_text(&output->text), output->text.length);
}
