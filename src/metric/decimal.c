/* strtod() is no use to a library, since the caller's locale may have a decimal comma. */
#include "metric/formula.h"

#include <math.h>

static bool is_digit(const char *at, const char *end)
{
    return at < end && *at >= '0' && *at <= '9';
}

/* Both operands are exact for up to 15 digits and powers up to 22, so one rounding gives the same
 * double as a compiler would. */
static double times_power_of_ten(double digits, int64_t exponent)
{
    double power = 1;
    for (int64_t i = exponent < 0 ? -exponent : exponent; i > 0 && isfinite(power); i--)
        power *= 10;
    return exponent < 0 ? digits / power : digits * power;
}

bool pmk_parse_decimal(const char *bytes, size_t length, double *value)
{
    const char *at = bytes, *end = bytes + length;
    double digits = 0;
    int64_t exponent = 0;
    for (; is_digit(at, end); at++)
        digits = 10 * digits + (*at - '0');
    bool has_digits = at > bytes;
    if (at < end && *at == '.') {
        for (at++; is_digit(at, end); at++, exponent--, has_digits = true)
            digits = 10 * digits + (*at - '0');
    }
    if (has_digits && at < end && pmk_lower(*at) == 'e') {
        bool negative = ++at < end && *at == '-';
        at += negative || (at < end && *at == '+');
        uint64_t power;
        if (!pmk_parse_number(at, (size_t)(end - at), 10, &power) || power > INT32_MAX)
            return false;
        exponent += negative ? -(int64_t)power : (int64_t)power;
        at = end;
    }
    *value = times_power_of_ten(digits, exponent);
    return has_digits && at == end && isfinite(*value);
}
