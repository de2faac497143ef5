/* Between a pmk_perf and Linux's struct perf_event_attr, on any system and with no Linux header. */
#include <pmukit/decode.h>

#include <string.h>

/* Offsets in the struct, which are part of the kernel's ABI. */
enum {
    TYPE = 0,
    CONFIG = 8,
    PERIOD = 16,
    FLAGS = 40,
    BP_TYPE = 52,
    CONFIG1 = 56,
    CONFIG2 = 64,
    CONFIG3 = 128,
    FIRST_SIZE = 64,
    PRECISE_SHIFT = 15
};

/* Big-endian compilers fill bit fields from the top. */
static uint64_t as_bit_fields(uint32_t flags, uint32_t precise)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    uint64_t word = (uint64_t)precise << (62 - PRECISE_SHIFT);
    for (; flags; flags &= flags - 1)
        word |= (uint64_t)1 << (63 - __builtin_ctz(flags));
    return word;
#else
    return flags | (uint64_t)precise << PRECISE_SHIFT;
#endif
}

static void put(void *attr, size_t offset, uint64_t value)
{
    memcpy((char *)attr + offset, &value, sizeof value);
}

/* The exclude bits are always the string's to say. Each of the rest is only if the string asks. */
static void put_flags(const pmk_perf *perf, void *attr)
{
    uint32_t owned = PMK_PERF_EXCLUDE_USER | PMK_PERF_EXCLUDE_KERNEL | PMK_PERF_EXCLUDE_HV |
                     PMK_PERF_EXCLUDE_HOST | PMK_PERF_EXCLUDE_GUEST |
                     (perf->period ? PMK_PERF_FREQ : 0);
    uint64_t word;
    memcpy(&word, (char *)attr + FLAGS, sizeof word);
    word &= ~as_bit_fields(owned, perf->precise ? 3 : 0);
    put(attr, FLAGS, word | as_bit_fields(perf->flags, perf->precise & 3));
}

pmk_status pmk_perf_attr(const pmk_perf *perf, void *attr, size_t size)
{
    if (!perf || !attr || size < FIRST_SIZE)
        return PMK_ERR_ARGUMENT;
    if ((perf->config2 && size < CONFIG2 + 8) || (perf->config3 && size < CONFIG3 + 8))
        return PMK_ERR_TOO_SMALL;
    if (perf->type < 0)
        return PMK_ERR_ABSENT_PMU;
    if (perf->type == PMK_TYPE_TOOL)
        return PMK_ERR_UNSUPPORTED;
    uint32_t type = (uint32_t)perf->type;
    memcpy((char *)attr + TYPE, &type, sizeof type);
    put(attr, CONFIG, perf->config);
    put(attr, CONFIG1, perf->config1);
    if (size >= CONFIG2 + 8)
        put(attr, CONFIG2, perf->config2);
    if (perf->config3)
        put(attr, CONFIG3, perf->config3);
    if (perf->period)
        put(attr, PERIOD, perf->period);
    if (perf->bp_type)
        memcpy((char *)attr + BP_TYPE, &perf->bp_type, sizeof perf->bp_type);
    put_flags(perf, attr);
    return PMK_OK;
}

/* A field past the end of an older struct is 0. */
static uint64_t get(const void *attr, size_t size, size_t offset)
{
    uint64_t value = 0;
    if (offset + sizeof value <= size)
        memcpy(&value, (const char *)attr + offset, sizeof value);
    return value;
}

pmk_status pmk_perf_from_attr(const void *attr, size_t size, pmk_perf *perf)
{
    if (!perf || !attr || size < FIRST_SIZE)
        return PMK_ERR_ARGUMENT;
    uint32_t type;
    memcpy(&type, (const char *)attr + TYPE, sizeof type);
    *perf = (pmk_perf){
        .type = type,
        .config = get(attr, size, CONFIG),
        .config1 = get(attr, size, CONFIG1),
        .config2 = get(attr, size, CONFIG2),
        .config3 = get(attr, size, CONFIG3),
        .period = get(attr, size, PERIOD),
        .cpu = -1,
    };
    memcpy(&perf->bp_type, (const char *)attr + BP_TYPE, sizeof perf->bp_type);
    uint32_t known = PMK_PERF_PINNED | PMK_PERF_EXCLUSIVE | PMK_PERF_EXCLUDE_USER |
                     PMK_PERF_EXCLUDE_KERNEL | PMK_PERF_EXCLUDE_HV | PMK_PERF_EXCLUDE_IDLE |
                     PMK_PERF_FREQ | PMK_PERF_EXCLUDE_HOST | PMK_PERF_EXCLUDE_GUEST;
    uint64_t word = get(attr, size, FLAGS);
    for (uint32_t bit = 1; bit <= known; bit <<= 1)
        perf->flags |= word & as_bit_fields(bit & known, 0) ? bit : 0;
    for (uint32_t bit = 1; bit <= 2; bit++)
        perf->precise |= word & as_bit_fields(0, bit) ? bit : 0;
    return PMK_OK;
}
