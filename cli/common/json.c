#include "common/json.h"

#include "base/text.h"
#include "common/command.h"
#include "common/memory.h"
#include "common/unicode.h"

#include <stdlib.h>
#include <string.h>

static void *allocate(size_t size)
{
    return cli_allocate(1, size);
}

void cli_json_start(void)
{
    json_set_alloc_funcs(allocate, free);
}

json_t *cli_json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *value = json_string(text);
    if (value)
        return value;
    size_t length = strlen(text), used = 0;
    char *valid = cli_allocate(length + 1, CLI_UTF8_MAX);
    for (size_t at = 0; at < length;) {
        uint32_t character = CLI_REPLACEMENT;
        size_t size = cli_utf8_read(text + at, length - at, &character);
        at += size ? size : 1;
        used += cli_utf8_write(valid + used, character);
    }
    value = json_stringn(valid, used);
    free(valid);
    return value;
}

json_t *cli_json_hex(uint64_t value)
{
    char digits[24];
    struct pmk_text text = pmk_text_start(digits, sizeof digits);
    pmk_text_add_hex(&text, value);
    return json_string(digits);
}

/* Jansson leaves DEL as it is. It can only stand in a string, where an escape is right. */
static int write_piece(const char *bytes, size_t length, void *stream)
{
    for (const char *del; (del = memchr(bytes, 0x7f, length)); bytes = del + 1) {
        fwrite(bytes, 1, (size_t)(del - bytes), stream);
        fputs("\\u007F", stream);
        length -= (size_t)(del - bytes) + 1;
    }
    fwrite(bytes, 1, length, stream);
    return ferror((FILE *)stream) ? -1 : 0;
}

static int print(FILE *stream, json_t *value, size_t layout)
{
    if (!value) {
        fputs("error: the result cannot be written as JSON\n", stderr);
        return CLI_FAILED;
    }
    int failed = json_dump_callback(value, write_piece, stream, layout | JSON_ENSURE_ASCII);
    json_decref(value);
    return failed || fputc('\n', stream) == EOF ? CLI_FAILED : CLI_OK;
}

int cli_json_print(FILE *stream, json_t *value)
{
    return print(stream, value, JSON_INDENT(2));
}

int cli_json_print_line(FILE *stream, json_t *value)
{
    return print(stream, value, 0);
}

/* Jansson hands over each line end of its layout as a piece of its own. */
static int write_indented(const char *bytes, size_t length, void *stream)
{
    return length == 1 && *bytes == '\n' ? write_piece("\n  ", 3, stream)
                                         : write_piece(bytes, length, stream);
}

void cli_json_array_add(struct cli_json_array *array, json_t *item)
{
    fputs(array->count++ ? ",\n  " : "[\n  ", stdout);
    json_dump_callback(item, write_indented, stdout,
                       JSON_ENSURE_ASCII | (array->compact ? 0 : JSON_INDENT(2)));
    json_decref(item);
}

void cli_json_array_end(const struct cli_json_array *array)
{
    puts(array->count ? "\n]" : "[]");
}
