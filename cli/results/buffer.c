#include "results/buffer.h"

#include <math.h>
#include <stdarg.h>

void buffer_addf(struct buffer *buffer, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    buffer_add(buffer, text);
}

size_t buffer_add_printable(struct buffer *buffer, const char *bytes, size_t length)
{
    size_t columns = 0;
    for (size_t at = 0; at < length;) {
        size_t size = cli_printable(bytes + at, length - at, &columns);
        buffer_add_bytes(buffer, bytes + at, size);
        at += size;
        if (at < length) {
            buffer_addf(buffer, "\\x%02x", (unsigned char)bytes[at++]);
            columns += 4;
        }
    }
    return columns;
}

size_t buffer_pad(struct buffer *buffer, size_t at, size_t column, size_t least)
{
    size_t count = at + least < column ? column - at : least;
    memset(buffer_extend(buffer, count), ' ', count);
    return at + count;
}

/* The number `units` / 10^decimals. */
static struct numeral spell(bool negative, uint64_t units, int decimals)
{
    struct numeral numeral;
    char digits[sizeof numeral.text], *end = digits + sizeof digits, *at = end;
    *--at = '\0';
    for (int place = 0; units || place <= decimals; place++, units /= 10) {
        if (place && place == decimals)
            *--at = '.';
        *--at = (char)('0' + units % 10);
    }
    if (negative)
        *--at = '-';
    memcpy(numeral.text, at, (size_t)(end - at));
    return numeral;
}

struct numeral numeral_whole(uint64_t value)
{
    return spell(false, value, 0);
}

struct numeral numeral_fixed(double value, int decimals)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    double units = fabs(value) * powers[decimals] + 0.5;
    if (units < 1e15)
        return spell(value < 0 && units >= 1, (uint64_t)units, decimals);
    struct numeral numeral;
    if (fabs(value) < 1e24)
        snprintf(numeral.text, sizeof numeral.text, "%.*f", decimals, value);
    else
        snprintf(numeral.text, sizeof numeral.text, "%.6g", value);
    return numeral;
}

struct numeral numeral_real(double value, int digits)
{
    if (fabs(value) < 1e15 && value == (double)(int64_t)value)
        return spell(value < 0, (uint64_t)fabs(value), 0);
    struct numeral numeral;
    snprintf(numeral.text, sizeof numeral.text, "%.*g", digits, value);
    return numeral;
}
