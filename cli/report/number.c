#include "report/number.h"

#include "base/chunk.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LENGTH = 80, MAX_RUNS = 24, EXACT_DIGITS = 15, WHOLE_DIGITS = 19 };

/* The runs of digits of a number, and the marks between them. */
struct shape {
    size_t runs, lengths[MAX_RUNS];
    char marks[MAX_RUNS]; /* the one before each run */
    char digits[MAX_LENGTH + 1];
    size_t digit_count;
    const char *exponent; /* or NULL */
};

static bool is_exponent(const char *text, const char *end)
{
    if (*text != 'e' && *text != 'E')
        return false;
    text += 1 + (text + 1 < end && (text[1] == '+' || text[1] == '-'));
    if (text == end || end - text > 3)
        return false;
    while (text < end && report_is_digit(*text))
        text++;
    return text == end;
}

static bool read_shape(const char *text, const char *end, struct shape *shape)
{
    shape->runs = shape->digit_count = 0;
    shape->exponent = NULL;
    for (char mark = 0; shape->runs < MAX_RUNS; mark = *text++) {
        const char *start = text;
        while (text < end && report_is_digit(*text))
            shape->digits[shape->digit_count++] = *text++;
        if (text == start)
            return false;
        shape->marks[shape->runs] = mark;
        shape->lengths[shape->runs++] = (size_t)(text - start);
        if (text < end && is_exponent(text, end))
            shape->exponent = text;
        if (text == end || shape->exponent)
            return true;
        if (*text != '.' && *text != ',' && *text != ' ' && *text != '\'')
            return false;
    }
    return false;
}

/* The last group has three digits. In India those before it have two. */
static bool is_grouped_well(const struct shape *shape, size_t runs)
{
    for (size_t i = 1; i < runs; i++)
        if (shape->marks[i] != shape->marks[1] || shape->lengths[i] > 3 ||
            shape->lengths[i] < (i + 1 == runs ? 3U : 2U))
            return false;
    return runs == 1 || (shape->lengths[0] <= 3 && shape->digits[0] != '0');
}

static void set_value(const struct shape *shape, size_t decimals, const char *end,
                      struct report_number *number)
{
    size_t count = shape->digit_count;
    while (decimals && count && shape->digits[count - 1] == '0')
        decimals--, count--;
    bool overflows = false;
    for (size_t i = 0; i < count && !overflows; i++)
        overflows = __builtin_mul_overflow(number->whole, 10U, &number->whole) ||
                    __builtin_add_overflow(number->whole, (unsigned)(shape->digits[i] - '0'),
                                           &number->whole);
    number->is_whole = !decimals && !overflows && !shape->exponent;
    double divisor = 1;
    for (size_t i = 0; i < decimals; i++)
        divisor *= 10;
    number->value = (double)number->whole / divisor;
    if (number->is_whole || (count <= EXACT_DIGITS && !shape->exponent))
        return;
    char plain[2 * MAX_LENGTH];
    size_t tail = shape->exponent ? (size_t)(end - shape->exponent) : 0;
    memcpy(plain, shape->digits, count - decimals);
    plain[count - decimals] = '.';
    memcpy(plain + count - decimals + 1, shape->digits + count - decimals, decimals);
    memcpy(plain + count + 1, end - tail, tail);
    plain[count + 1 + tail] = '\0';
    number->value = strtod(plain, NULL);
}

/* Adds the digits from `at` on to a number, and gives their end. */
static inline const char *add_digits(const char *at, const char *end, uint64_t *number)
{
    for (unsigned digit; at < end && (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
        *number = *number * 10 + digit;
    return at;
}

/* The double nearest to digits / divisor, where `digits` is too long for a double. Rounding twice
 * gives it too, unless the first result lies halfway between two doubles; then this gives false. */
static bool divide_long(uint64_t digits, double divisor, double *value)
{
    if (LDBL_MANT_DIG != 64)
        return false;
    long double quotient = (long double)digits / divisor;
    *value = (double)quotient;
    long double mirror = quotient + (quotient - *value);
    return mirror == *value || mirror != (double)mirror;
}

/* Most numbers are a few digits, perhaps with a point that cannot be taken for a group's. */
static inline bool read_plain(const char *text, const char *end, struct report_number *number)
{
    static const double divisors[WHOLE_DIGITS] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                                  1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                                  1e14, 1e15, 1e16, 1e17, 1e18};
    uint64_t digits = 0;
    const char *point = add_digits(text, end, &digits);
    if (point == text || point - text > EXACT_DIGITS)
        return false;
    if (point == end) {
        *number = (struct report_number){(double)(int64_t)digits, digits, .is_whole = true};
        return true;
    }
    if (*point != '.' || end - point == 1 || end - point == sizeof ".000" - 1)
        return false;
    while (end[-1] == '0')
        end--;
    if (end - text > WHOLE_DIGITS + 1 || add_digits(point + 1, end, &digits) != end)
        return false;
    double divisor = divisors[end - point - 1], value = (double)(int64_t)digits / divisor;
    if (end - text > EXACT_DIGITS + 1 && !divide_long(digits, divisor, &value))
        return false;
    *number = (struct report_number){.value = value,
                                     .whole = digits,
                                     .is_whole = end - point == 1,
                                     .has_decimals = true,
                                     .decimal_mark = '.'};
    return true;
}

PMK_NOINLINE bool read_any(const char *text, size_t length, struct report_number *number)
{
    struct shape shape;
    *number = (struct report_number){0};
    if (length > MAX_LENGTH || !read_shape(text, text + length, &shape))
        return false;
    size_t last = shape.runs - 1;
    char mark = shape.marks[last];
    bool may_be_decimal = mark == '.' || mark == ',';
    if (!shape.exponent && is_grouped_well(&shape, shape.runs)) {
        if (may_be_decimal && shape.runs == 2)
            number->doubtful_mark = mark;
        else if (may_be_decimal)
            number->decimal_mark = mark == '.' ? ',' : '.';
    } else if (last) {
        if (!may_be_decimal || !is_grouped_well(&shape, last) ||
            (last > 1 && shape.marks[1] == mark))
            return false;
        number->decimal_mark = mark;
        number->has_decimals = true;
    }
    set_value(&shape, number->has_decimals ? shape.lengths[last] : 0, text + length, number);
    return isfinite(number->value);
}

bool report_read_number(const char *text, size_t length, struct report_number *number)
{
    return read_plain(text, text + length, number) || read_any(text, length, number);
}
