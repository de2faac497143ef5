/* Numbers as perf and spreadsheets write them, in any locale. */
#ifndef PMK_CLI_REPORT_NUMBER_H
#define PMK_CLI_REPORT_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct report_number {
    double value;
    uint64_t whole;
    bool is_whole;     /* it is exactly `whole` */
    bool has_decimals; /* even if they are zeros */
    char decimal_mark; /* the one that its form proves, or 0 */
    /* In 2.909 or 2,909, the mark. `value` is then 2909, which is a thousand times too much if that
     * is the decimal mark. Else 0. */
    char doubtful_mark;
};

/* Reads exactly `length` bytes. Digits may be grouped by points, commas, spaces or apostrophes. */
bool report_read_number(const char *text, size_t length, struct report_number *number);

/* The value of a number whose decimals are expected, such as a time in seconds. */
static inline double report_fraction(const struct report_number *number)
{
    return number->doubtful_mark ? number->value / 1000 : number->value;
}

static inline bool report_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

#endif
