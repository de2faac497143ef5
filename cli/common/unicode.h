/* UTF-8, whatever the locale. */
#ifndef PMK_CLI_UNICODE_H
#define PMK_CLI_UNICODE_H

#include <stddef.h>
#include <stdint.h>

enum { CLI_UTF8_MAX = 4, CLI_REPLACEMENT = 0xfffd };

/* Reads one character from `length` bytes (at least 1). Gives its size, or 0 if it is invalid. */
size_t cli_utf8_read(const char *bytes, size_t length, uint32_t *character);

/* Writes one character, and gives its size. */
size_t cli_utf8_write(char bytes[CLI_UTF8_MAX], uint32_t character);

#endif
