/* Bit fields. A field is a mask whose bits need not be adjacent; values fill it from the low
 * end. */
#ifndef PMK_BASE_BITS_H
#define PMK_BASE_BITS_H

#include <stdint.h>

#define PMK_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The index of the lowest set bit; `bits` must not be 0. */
static inline int pmk_lowest_bit(uint64_t bits)
{
    return __builtin_ctzll(bits);
}

static inline int pmk_bit_count(uint64_t bits)
{
    return __builtin_popcountll(bits);
}

/* The low `width` bits set. */
static inline uint64_t pmk_low_bits(int width)
{
    return (unsigned)width >= 64 ? UINT64_MAX : ((uint64_t)1 << width) - 1;
}

/* The largest value that fits in a field. */
static inline uint64_t pmk_field_max(uint64_t mask)
{
    return pmk_low_bits(pmk_bit_count(mask));
}

/* `value` spread over the field's bits. What does not fit is dropped. */
static inline uint64_t pmk_field_put(uint64_t mask, uint64_t value)
{
    uint64_t word = 0;
    for (; mask && value; mask &= mask - 1, value >>= 1)
        word |= (value & 1) << pmk_lowest_bit(mask);
    return word;
}

/* The field's value in `word`. */
static inline uint64_t pmk_field_take(uint64_t mask, uint64_t word)
{
    uint64_t value = 0;
    for (int shift = 0; mask & word; mask &= mask - 1, shift++)
        value |= (word >> pmk_lowest_bit(mask) & 1) << shift;
    return value;
}

#endif
