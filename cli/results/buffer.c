#include "results/buffer.h"

#include <float.h>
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

static const uint64_t powers[] = {1U,
                                  10U,
                                  100U,
                                  1000U,
                                  10000U,
                                  100000U,
                                  1000000U,
                                  10000000U,
                                  100000000U,
                                  1000000000U,
                                  10000000000U,
                                  100000000000U,
                                  1000000000000U,
                                  10000000000000U,
                                  100000000000000U,
                                  1000000000000000U,
                                  10000000000000000U,
                                  100000000000000000U,
                                  1000000000000000000U,
                                  10000000000000000000U};

static int count_digits(uint64_t value)
{
    /* 1233 / 4096 is just under the logarithm of 2. */
    int guess = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;
    return guess + ((value | 1) >= powers[guess]);
}

/* Writes the last `count` digits of `value` backwards from `end`, and gives the digits left
 * over. */
static uint64_t put_digits(char *end, int count, uint64_t value)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    for (; count > 1; count -= 2, value /= 100)
        memcpy(end -= 2, pairs + value % 100 * 2, 2);
    if (!count)
        return value;
    end[-1] = (char)('0' + value % 10);
    return value / 10;
}

/* The number `units` / 10^decimals. */
static struct numeral spell(bool negative, uint64_t units, int decimals)
{
    struct numeral numeral;
    int digits = count_digits(units), before = digits > decimals ? digits - decimals : 1;
    char *point = numeral.text + negative + before;
    numeral.text[0] = '-';
    *point = '.';
    point[decimals ? decimals + 1 : 0] = '\0';
    put_digits(point, before, put_digits(point + 1 + decimals, decimals, units));
    return numeral;
}

struct numeral numeral_whole(uint64_t value)
{
    return spell(false, value, 0);
}

struct numeral numeral_fixed(double value, int decimals)
{
    double units = fabs(value) * (double)powers[decimals] + 0.5;
    if (units < 1e15)
        return spell(value < 0 && units >= 1, (uint64_t)units, decimals);
    struct numeral numeral;
    if (fabs(value) < 1e24)
        snprintf(numeral.text, sizeof numeral.text, "%.*f", decimals, value);
    else
        snprintf(numeral.text, sizeof numeral.text, "%.6g", value);
    return numeral;
}

/* With 64 bits of precision, the product is close enough for 17 digits to give the double back. */
struct numeral numeral_real(double value, int digits)
{
    double size = fabs(value);
    if (size < 1e15 && value == (double)(int64_t)value)
        return spell(value < 0, (uint64_t)size, 0);
    if (LDBL_MANT_DIG >= 64 && size >= 0.1 && size < (double)powers[digits - 1]) {
        int decimals = digits - (size < 1 ? 0 : count_digits((uint64_t)size));
        uint64_t units = (uint64_t)llrintl((long double)size * (long double)powers[decimals]);
        for (; decimals && units % 10 == 0; decimals--)
            units /= 10;
        return spell(value < 0, units, decimals);
    }
    struct numeral numeral;
    snprintf(numeral.text, sizeof numeral.text, "%.*g", digits, value);
    return numeral;
}
