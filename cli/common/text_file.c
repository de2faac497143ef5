#include "common/text_file.h"

#include "common/memory.h"
#include "common/plain.h"
#include "common/report.h"
#include "common/unicode.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef _WIN32
#define OPEN_FLAGS (O_RDONLY | O_BINARY | O_NOINHERIT)
#else
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC)
#endif

/* What iconv calls an array of code points. glibc fills one of wchar_t three times as fast. */
#if defined __STDC_ISO_10646__ && __SIZEOF_WCHAR_T__ == 4
#define CODE_POINTS "WCHAR_T"
#elif __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define CODE_POINTS "UTF-32BE"
#else
#define CODE_POINTS "UTF-32LE"
#endif

#define ADVICE "save it as UTF-8, or as UTF-16 with a byte-order mark"

enum { CHUNK = 1 << 14 };

struct cli_text_file {
    const char *name;
    int descriptor;
    const char *encoding; /* NULL until `decoder` is open */
    iconv_t decoder;
    bool at_end, failed;
    struct cli_plain plain;
    size_t lines; /* those that have been read */
    char *text; /* the plain text, of which the bytes from `start` to `length` are yet to be read */
    size_t start, length, capacity;
    size_t raw_length;
    char raw[CHUNK]; /* the bytes that are not decoded yet */
    uint32_t characters[CHUNK];
};

/* Reports a failure at a line, or with 0 in the whole file. Gives false. */
static bool fail(struct cli_text_file *file, size_t line, const pmk_error *error)
{
    cli_show_error(error, NULL, (struct cli_place){file->name, line});
    file->failed = true;
    return false;
}

static bool fail_system(struct cli_text_file *file, const char *what)
{
    pmk_error error;
    (void)pmk_fail_system(&error, PMK_ERR_SYSTEM, errno, "%s", what);
    return fail(file, 0, &error);
}

/* Reads at least once, and until there are two bytes, which is enough for a byte-order mark. */
static bool read_bytes(struct cli_text_file *file)
{
    do {
        ssize_t count = read(file->descriptor, file->raw + file->raw_length,
                             (unsigned)(CHUNK - file->raw_length));
        if (count < 0 && errno != EINTR)
            return fail_system(file, "cannot read it");
        file->raw_length += count > 0 ? (size_t)count : 0;
        file->at_end = count == 0;
    } while (file->raw_length < 2 && !file->at_end);
    return true;
}

static bool open_decoder(struct cli_text_file *file)
{
    const char *encoding = memcmp(file->raw, "\xff\xfe", 2) == 0   ? "UTF-16LE"
                           : memcmp(file->raw, "\xfe\xff", 2) == 0 ? "UTF-16BE"
                                                                   : "UTF-8";
    file->decoder = iconv_open(CODE_POINTS, encoding);
    if ((intptr_t)file->decoder == -1)
        return fail_system(file, "this system's iconv cannot decode it");
    file->encoding = encoding;
    return true;
}

/* The number of the line that the text has got to. */
static size_t last_line(const struct cli_text_file *file)
{
    size_t line = file->lines + 1;
    for (size_t at = file->start; at < file->length; at++)
        line += file->text[at] == '\n';
    return line;
}

/* `stop` is the decoded character that is no text, or NULL if iconv refused the next byte. */
static bool fail_encoding(struct cli_text_file *file, const uint32_t *stop)
{
    pmk_error error;
    if (!stop)
        (void)pmk_fail(&error, PMK_ERR_SYNTAX, "it is not valid %s, at the byte 0x%02x: " ADVICE,
                       file->encoding, (unsigned char)file->raw[0]);
    else if (*stop)
        (void)pmk_fail(&error, PMK_ERR_SYNTAX, "it holds U+%X, which is no character: " ADVICE,
                       (unsigned)*stop);
    else
        (void)pmk_fail(&error, PMK_ERR_SYNTAX,
                       "it is not a text file: it holds a zero byte. If it is text, " ADVICE);
    return fail(file, last_line(file), &error);
}

/* Adds the whole characters among the raw bytes to the text. */
static bool decode(struct cli_text_file *file)
{
    char *in = file->raw, *out = (char *)file->characters;
    size_t room = sizeof file->characters;
    iconv(file->decoder, (void *)&in, &file->raw_length, &out, &room);
    memmove(file->raw, in, file->raw_length);
    size_t count = CHUNK - room / sizeof *file->characters;
    file->text = cli_grow(file->text, &file->capacity, file->length + CLI_UTF8_MAX * count + 1, 1);
    out = file->text + file->length;
    size_t taken = cli_make_plain(&file->plain, file->characters, count, &out);
    file->length = (size_t)(out - file->text);
    if (taken < count)
        return fail_encoding(file, &file->characters[taken]);
    /* iconv stops at a bad character, or at one whose other bytes are yet to be read. */
    return file->raw_length < (file->at_end ? 1 : CLI_UTF8_MAX) || fail_encoding(file, NULL);
}

/* Adds the next piece of the file to the text. False at the end, or after a failure. */
static bool read_more(struct cli_text_file *file)
{
    if (file->at_end || file->failed || !read_bytes(file) ||
        (!file->encoding && !open_decoder(file)) || !decode(file))
        return false;
    /* DOS editors end a file with Ctrl-Z. */
    if (file->at_end && file->length > file->start && file->text[file->length - 1] == 0x1a)
        file->length--;
    file->text[file->length] = '\0';
    return true;
}

/* Fails if a line, or with 0 the whole file, has grown past its limit. */
static bool check_length(struct cli_text_file *file, size_t length, int limit_mib, size_t line)
{
    if (length <= (size_t)limit_mib << 20)
        return true;
    pmk_error error;
    (void)pmk_fail(&error, PMK_ERR_LIMIT, "%s is over the limit of %d MiB",
                   line ? "the line" : "it", limit_mib);
    return fail(file, line, &error);
}

struct cli_text_file *cli_open_text(const char *path, const char *name, bool keep_quotes)
{
    struct cli_text_file *file = cli_allocate(1, sizeof *file);
    file->name = name;
    file->plain.keep_quotes = keep_quotes;
    file->descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, OPEN_FLAGS);
    if (file->descriptor < 0) {
        fail_system(file, "cannot open it");
        free(file);
        return NULL;
    }
#ifdef _WIN32
    setmode(file->descriptor, O_BINARY);
#endif
    return file;
}

bool cli_text_has_failed(const struct cli_text_file *file)
{
    return file->failed;
}

int cli_close_text(struct cli_text_file *file)
{
    int status = file->failed ? CLI_FAILED : CLI_OK;
    if (file->encoding)
        iconv_close(file->decoder);
    close(file->descriptor);
    free(file->text);
    free(file);
    return status;
}

/* The end of the next line, which it reads the file up to. NULL if no line is left. */
static char *find_line_end(struct cli_text_file *file)
{
    for (size_t searched = 0; !file->failed; read_more(file)) {
        size_t unread = file->length - file->start;
        char *line = unread ? file->text + file->start : NULL;
        char *end = line ? memchr(line + searched, '\n', unread - searched) : NULL;
        size_t length = end ? (size_t)(end - line) : unread;
        if (!check_length(file, length, CLI_MAX_LINE_MIB, file->lines + 1))
            return NULL;
        if (end || file->at_end)
            return line ? line + length : NULL;
        if (line && file->start)
            memmove(file->text, line, unread);
        file->start = 0;
        file->length = unread;
        searched = unread ? unread - 1 : 0; /* the last byte may be a Ctrl-Z that goes */
    }
    return NULL;
}

char *cli_next_line(struct cli_text_file *file)
{
    char *end = find_line_end(file);
    if (!end)
        return NULL;
    char *line = file->text + file->start;
    file->start += (size_t)(end - line) + (*end == '\n');
    file->lines++;
    *end = '\0';
    return line;
}

static char *read_file(const char *path, const char *name, bool keep_quotes)
{
    struct cli_text_file *file = cli_open_text(path, name, keep_quotes);
    if (!file)
        return NULL;
    while (read_more(file))
        check_length(file, file->length, CLI_MAX_FILE_MIB, 0);
    char *text = file->failed ? NULL : cli_copy(file->text, file->length);
    cli_close_text(file);
    return text;
}

char *cli_read_plain_text(const char *path, const char *name)
{
    return read_file(path, name, false);
}

char *cli_read_json_text(const char *path)
{
    return read_file(path, path, true);
}

char *cli_read_argument(const char *argument, const char **file)
{
    const char *path = argument[0] == '@' ? argument + 1 : strcmp(argument, "-") == 0 ? "-" : NULL;
    *file = path && strcmp(path, "-") == 0 ? "standard input" : path;
    return path ? cli_read_plain_text(path, *file) : cli_plain_text(argument);
}
