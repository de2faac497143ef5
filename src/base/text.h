/* Building and reading text, with no heap and whatever the locale. */
#ifndef PMK_BASE_TEXT_H
#define PMK_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __MINGW32__
#define PMK_PRINTF(at, first) __attribute__((format(gnu_printf, at, first)))
#else
#define PMK_PRINTF(at, first) __attribute__((format(printf, at, first)))
#endif

/* A string that grows in the caller's buffer. As with snprintf, `length` counts what did not fit
 * too, and the buffer is always terminated. */
struct pmk_text {
    char *buffer;
    size_t size; /* at least 1 */
    size_t length;
};

static inline struct pmk_text pmk_text_start(char *buffer, size_t size)
{
    buffer[0] = '\0';
    return (struct pmk_text){buffer, size, 0};
}

static inline bool pmk_text_fits(const struct pmk_text *text)
{
    return text->length < text->size;
}

void pmk_text_add_bytes(struct pmk_text *text, const char *bytes, size_t count);
void pmk_text_add(struct pmk_text *text, const char *string);
void pmk_text_add_decimal(struct pmk_text *text, uint64_t value);
void pmk_text_add_hex(struct pmk_text *text, uint64_t value);   /* with 0x */
void pmk_text_add_ranges(struct pmk_text *text, uint64_t bits); /* as "0-3,7" */
PMK_PRINTF(2, 3) void pmk_text_addf(struct pmk_text *text, const char *format, ...);

static inline char pmk_upper(char c)
{
    return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
}

static inline char pmk_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Whether the `length` bytes at `bytes` spell `name`, in any letter case. */
bool pmk_spells(const char *bytes, size_t length, const char *name);

/* Whether two strings are the same but for letter case. */
bool pmk_same_name(const char *a, const char *b);

/* Whether `name` fits `pattern`, in which `*` is any text, in any letter case. */
bool pmk_matches(const char *pattern, const char *name);

/* Reads exactly `length` bytes as an unsigned number. Base 0 means as in C: 0x.., 0.., decimal. */
bool pmk_parse_number(const char *bytes, size_t length, unsigned base, uint64_t *value);

/* Reads "0-3,7" as a set of bits below 64. */
bool pmk_parse_ranges(const char *bytes, size_t length, uint64_t *bits);

#endif
