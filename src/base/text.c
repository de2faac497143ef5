#include "base/text.h"

#include "base/bits.h"

#include <stdarg.h>
#include <stdio.h>

void pmk_text_add_bytes(struct pmk_text *text, const char *bytes, size_t count)
{
    if (pmk_text_fits(text)) {
        size_t room = text->size - text->length - 1;
        size_t taken = count < room ? count : room;
        memcpy(text->buffer + text->length, bytes, taken);
        text->buffer[text->length + taken] = '\0';
    }
    text->length += count;
}

void pmk_text_add(struct pmk_text *text, const char *string)
{
    pmk_text_add_bytes(text, string, strlen(string));
}

static inline void add_digits(struct pmk_text *text, uint64_t value, unsigned base)
{
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = "0123456789abcdef"[value % base];
        value /= base;
    } while (value);
    pmk_text_add_bytes(text, digits + start, sizeof digits - start);
}

void pmk_text_add_decimal(struct pmk_text *text, uint64_t value)
{
    add_digits(text, value, 10);
}

void pmk_text_add_hex(struct pmk_text *text, uint64_t value)
{
    pmk_text_add(text, "0x");
    add_digits(text, value, 16);
}

void pmk_text_add_ranges(struct pmk_text *text, uint64_t bits)
{
    while (bits) {
        int first = pmk_lowest_bit(bits), last = first;
        while (last < 63 && bits >> (last + 1) & 1)
            last++;
        bits &= ~pmk_low_bits(last + 1);
        pmk_text_addf(text, "%d", first);
        if (last > first)
            pmk_text_addf(text, "-%d", last);
        if (bits)
            pmk_text_add(text, ",");
    }
}

void pmk_text_addf(struct pmk_text *text, const char *format, ...)
{
    size_t room = pmk_text_fits(text) ? text->size - text->length : 0;
    va_list arguments;
    va_start(arguments, format);
    int written = vsnprintf(room ? text->buffer + text->length : NULL, room, format, arguments);
    va_end(arguments);
    if (written > 0)
        text->length += (size_t)written;
}

bool pmk_spells(const char *bytes, size_t length, const char *name)
{
    for (size_t i = 0; i < length; i++)
        if (!name[i] || pmk_upper(bytes[i]) != pmk_upper(name[i]))
            return false;
    return !name[length];
}

bool pmk_same_name(const char *a, const char *b)
{
    return pmk_spells(a, strlen(a), b);
}

static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    c = pmk_upper(c);
    return c >= 'A' && c <= 'F' ? (unsigned)(c - 'A') + 10 : 16;
}

bool pmk_parse_number(const char *bytes, size_t length, unsigned base, uint64_t *value)
{
    if ((base == 0 || base == 16) && length > 2 && bytes[0] == '0' && pmk_upper(bytes[1]) == 'X') {
        bytes += 2;
        length -= 2;
        base = 16;
    }
    if (length == 0)
        return false;
    if (base == 0)
        base = bytes[0] == '0' ? 8 : 10;
    uint64_t sum = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned digit = digit_value(bytes[i]);
        if (digit >= base || __builtin_mul_overflow(sum, base, &sum) ||
            __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    *value = sum;
    return true;
}

static bool parse_range(const char *bytes, size_t length, uint64_t *bits)
{
    const char *dash = memchr(bytes, '-', length);
    size_t head = dash ? (size_t)(dash - bytes) : length;
    uint64_t first, last;
    if (!pmk_parse_number(bytes, head, 10, &first))
        return false;
    last = first;
    if (dash && !pmk_parse_number(dash + 1, length - head - 1, 10, &last))
        return false;
    if (first > last || last > 63)
        return false;
    *bits |= pmk_low_bits((int)last + 1) & ~pmk_low_bits((int)first);
    return true;
}

bool pmk_parse_ranges(const char *bytes, size_t length, uint64_t *bits)
{
    uint64_t set = 0;
    for (size_t start = 0, end = 0; start <= length; start = ++end) {
        while (end < length && bytes[end] != ',')
            end++;
        if (!parse_range(bytes + start, end - start, &set))
            return false;
    }
    *bits = set;
    return true;
}

bool pmk_matches(const char *pattern, const char *name)
{
    const char *star = NULL, *resume = NULL;
    while (*name) {
        if (*pattern == '*') {
            star = ++pattern;
            resume = name;
        } else if (pmk_upper(*pattern) == pmk_upper(*name)) {
            pattern++;
            name++;
        } else if (star) {
            pattern = star;
            name = ++resume;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}
