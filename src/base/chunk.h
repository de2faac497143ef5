/* Text, looked at eight bytes at a time. Such a chunk is held in one 64-bit number. */
#ifndef PMK_BASE_CHUNK_H
#define PMK_BASE_CHUNK_H

#include <stdint.h>
#include <string.h>

#define PMK_INLINE static inline __attribute__((always_inline))
#define PMK_NOINLINE static __attribute__((noinline))
#define PMK_RARELY(condition) __builtin_expect(!!(condition), 0)
#define PMK_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* The first byte is the lowest, on every machine. */
static inline uint64_t pmk_load(const char *bytes)
{
    uint64_t chunk;
    memcpy(&chunk, bytes, sizeof chunk);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    chunk = __builtin_bswap64(chunk);
#endif
    return chunk;
}

/* The top bit of each byte that is `byte`. */
static inline uint64_t pmk_bytes_equal(uint64_t chunk, unsigned char byte)
{
    uint64_t other = chunk ^ PMK_EACH_BYTE(byte);
    return ~(((other & PMK_EACH_BYTE(0x7f)) + PMK_EACH_BYTE(0x7f)) | other) & PMK_EACH_BYTE(0x80);
}

static inline uint64_t pmk_first_bytes(uint64_t chunk, size_t count)
{
    return count >= 8 ? chunk : chunk & (((uint64_t)1 << 8 * count) - 1);
}

#endif
