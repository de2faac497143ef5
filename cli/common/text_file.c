#include "common/text_file.h"

#include "common/memory.h"
#include "common/report.h"
#include "common/unicode.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef _WIN32
#define OPEN_FLAGS (O_RDONLY | O_BINARY | O_NOINHERIT)
#else
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC)
#endif

enum { MAX_BYTES = CLI_MAX_FILE_MIB << 20, CHUNK = 1 << 16 };

struct source {
    const char *bytes;
    size_t length;
    size_t unit; /* 1, 2 or 4 bytes, for UTF-8, UTF-16 and UTF-32 */
    bool big_endian;
    bool keep_quotes;
};

/* With no byte-order mark, the zero bytes of the first character tell: a list starts in ASCII. */
static struct source detect_encoding(const char *bytes, size_t length)
{
    struct source source = {bytes, length, .unit = 1};
    if (length < 2)
        return source;
    if (memcmp(bytes, "\xfe\xff", 2) == 0 || !bytes[0]) {
        source.big_endian = true;
        source.unit = bytes[1] ? 2 : 4;
    } else if (memcmp(bytes, "\xff\xfe", 2) == 0 || !bytes[1]) {
        source.unit = length >= 4 && !bytes[2] && !bytes[3] ? 4 : 2;
    }
    return source;
}

/* A byte that is not UTF-8 is taken for Windows-1252, whose quotes and dashes differ from
 * Latin-1's. */
static uint32_t from_windows(unsigned char byte)
{
    static const uint16_t punctuation[] = {0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014};
    return byte >= 0x91 && byte <= 0x97 ? punctuation[byte - 0x91] : byte;
}

/* Halves of UTF-16 pairs are not joined: no such character is part of an event's name. */
static uint32_t next_character(struct source *source)
{
    uint32_t character = 0;
    size_t size = source->unit;
    if (size > source->length) {
        size = source->length;
        character = CLI_REPLACEMENT;
    } else if (size > 1) {
        for (size_t i = 0; i < size; i++)
            character = character << 8 |
                        (unsigned char)source->bytes[source->big_endian ? i : size - 1 - i];
    } else {
        size = cli_utf8_read(source->bytes, source->length, &character);
        if (!size)
            character = from_windows((unsigned char)source->bytes[size++]);
    }
    source->bytes += size;
    source->length -= size;
    return character;
}

/* What stands in for a character, or NULL if it stays. */
static const char *plain_form(uint32_t character)
{
    static const struct {
        uint16_t first, last;
        char text[4];
    } forms[] = {
        {'\v', '\f', " "},      {'\r', '\r', "\n"},     {0x85, 0x85, "\n"},
        {0xa0, 0xa0, " "},      {0xad, 0xad, ""},       {0x2000, 0x200a, " "},
        {0x200b, 0x200f, ""},   {0x2010, 0x2015, "-"},  {0x2018, 0x2019, "'"},
        {0x201c, 0x201d, "\""}, {0x2028, 0x2029, "\n"}, {0x202f, 0x202f, " "},
        {0x2060, 0x2060, ""},   {0x2212, 0x2212, "-"},  {0x3000, 0x3000, " "},
        {0xfb00, 0xfb00, "ff"}, {0xfb01, 0xfb01, "fi"}, {0xfb02, 0xfb02, "fl"},
        {0xfeff, 0xfeff, ""},
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms && character >= forms[i].first; i++)
        if (character <= forms[i].last)
            return forms[i].text;
    return NULL;
}

/* Gives NULL for bytes that are not text. */
static char *make_plain(struct source source)
{
    size_t capacity = 0, used = 0;
    char *text = cli_grow(NULL, &capacity, 1, 1);
    for (uint32_t previous = 0, character; source.length; previous = character) {
        character = next_character(&source);
        if (!character) {
            free(text);
            return NULL;
        }
        /* DOS editors end a file with Ctrl-Z. */
        if ((character == '\n' && previous == '\r') || (character == 0x1a && !source.length))
            continue;
        /* The full-width forms of East Asian keyboards. */
        if (character >= 0xff01 && character <= 0xff5e)
            character -= 0xff01 - '!';
        text = cli_grow(text, &capacity, used + CLI_UTF8_MAX + 1, 1);
        const char *form = plain_form(character);
        if (form && *form == '"' && source.keep_quotes)
            form = NULL;
        if (!form)
            used += cli_utf8_write(text + used, character);
        while (form && *form)
            text[used++] = *form++;
    }
    text[used] = '\0';
    return text;
}

char *cli_plain_text(const char *argument)
{
    return make_plain((struct source){argument, strlen(argument), .unit = 1});
}

static pmk_status read_text(int descriptor, bool keep_quotes, char **text, pmk_error *error)
{
    char *bytes = NULL;
    size_t capacity = 0, length = 0;
    ssize_t count;
    do {
        bytes = cli_grow(bytes, &capacity, length + CHUNK, 1);
        count = read(descriptor, bytes + length, CHUNK);
        length += count > 0 ? (size_t)count : 0;
    } while (length <= MAX_BYTES && (count > 0 || (count < 0 && errno == EINTR)));

    struct source source = detect_encoding(bytes, length);
    source.keep_quotes = keep_quotes;
    pmk_status status = PMK_OK;
    if (count < 0)
        status = pmk_fail_system(error, PMK_ERR_SYSTEM, errno, "cannot read it");
    else if (length > MAX_BYTES)
        status = pmk_fail(error, PMK_ERR_LIMIT, "it is over the limit of %d MiB", CLI_MAX_FILE_MIB);
    else
        *text = make_plain(source);
    if (status == PMK_OK && !*text)
        status = pmk_fail(error, PMK_ERR_SYNTAX, "it is not a text file: it holds a zero byte");
    free(bytes);
    return status;
}

static char *read_file(const char *path, const char *name, bool keep_quotes)
{
    bool is_input = strcmp(path, "-") == 0;
    int descriptor = is_input ? STDIN_FILENO : open(path, OPEN_FLAGS);
#ifdef _WIN32
    if (is_input)
        setmode(descriptor, O_BINARY);
#endif
    char *text = NULL;
    pmk_error error;
    pmk_status status = descriptor < 0
                            ? pmk_fail_system(&error, PMK_ERR_SYSTEM, errno, "cannot open it")
                            : read_text(descriptor, keep_quotes, &text, &error);
    if (descriptor >= 0 && !is_input)
        close(descriptor);
    if (status != PMK_OK)
        cli_show_error(&error, NULL, (struct cli_place){name, 0});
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
