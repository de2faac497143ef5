/* Text that grows, and numbers as text. A report may have a million rows, so the usual cases go
 * neither through stdio nor through printf. */
#ifndef PMK_CLI_RESULTS_BUFFER_H
#define PMK_CLI_RESULTS_BUFFER_H

#include "cli.h"

/* Starts as {0}. The caller frees `bytes`, which is not terminated. */
struct buffer {
    char *bytes;
    size_t length, capacity;
};

/* Makes the text `count` bytes longer, and gives where those go. */
static inline char *buffer_extend(struct buffer *buffer, size_t count)
{
    if (!buffer->bytes || buffer->length + count > buffer->capacity)
        buffer->bytes = cli_grow(buffer->bytes, &buffer->capacity, buffer->length + count, 1);
    buffer->length += count;
    return buffer->bytes + buffer->length - count;
}

static inline void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t count)
{
    char *room = buffer_extend(buffer, count);
    if (count)
        memcpy(room, bytes, count);
}

static inline void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

/* Gives the text as a string, which lasts until more is added. */
static inline char *buffer_text(struct buffer *buffer)
{
    *buffer_extend(buffer, 1) = '\0';
    buffer->length--;
    return buffer->bytes;
}

/* Adds again what the text already holds from `start` on. */
static inline void buffer_repeat(struct buffer *buffer, size_t start, size_t count)
{
    char *room = buffer_extend(buffer, count);
    memcpy(room, buffer->bytes + start, count);
}

/* For short texts of our own. */
PMK_PRINTF(2, 3) void buffer_addf(struct buffer *buffer, const char *format, ...);

/* As cli_write(). */
size_t buffer_add_printable(struct buffer *buffer, const char *bytes, size_t length);

/* As cli_pad(). */
static inline size_t buffer_pad(struct buffer *buffer, size_t at, size_t column, size_t least)
{
    size_t count = at + least < column ? column - at : least;
    memset(buffer_extend(buffer, count), ' ', count);
    return at + count;
}

/* Adds a name with its control characters spelled out, and gives its width in columns. */
static inline size_t buffer_add_text(struct buffer *buffer, const char *text)
{
    return buffer_add_printable(buffer, text, strlen(text));
}

/* A number's text. It is returned by value, so that a caller needs no array for it. */
struct numeral {
    char text[40];
};

struct numeral numeral_whole(uint64_t value);
struct numeral numeral_fixed(double value, int decimals); /* as %.*f, with at most 9 decimals */
struct numeral numeral_real(double value, int digits);    /* as %.*g, with at most 17 digits */

#endif
