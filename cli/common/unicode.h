/* UTF-8, whatever the locale. */
#ifndef PMK_CLI_UNICODE_H
#define PMK_CLI_UNICODE_H

#include "base/chunk.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { CLI_UTF8_MAX = 4, CLI_REPLACEMENT = 0xfffd };

static inline bool cli_is_character(uint32_t value)
{
    return value < 0xd800 || (value > 0xdfff && value <= 0x10ffff);
}

/* Reads one character from `length` bytes (at least 1). Gives its size, or 0 if it is invalid. */
size_t cli_utf8_read(const char *bytes, size_t length, uint32_t *character);

/* Writes one character, and gives its size. */
size_t cli_utf8_write(char bytes[CLI_UTF8_MAX], uint32_t character);

/* How many bytes from the start are printable ASCII. It tests eight at a time: a byte's top bit
 * ends up set if the byte is below a space, is DEL, or had that bit already. */
static inline size_t cli_ascii_span(const char *bytes, size_t length)
{
    size_t at = 0;
    for (uint64_t chunk; length - at >= sizeof chunk; at += sizeof chunk) {
        chunk = pmk_load(bytes + at);
        if (((chunk - PMK_EACH_BYTE(' ')) | (chunk + PMK_EACH_BYTE(1)) | chunk) &
            PMK_EACH_BYTE(0x80))
            break;
    }
    while (at < length && bytes[at] >= ' ' && bytes[at] <= '~')
        at++;
    return at;
}

#endif
