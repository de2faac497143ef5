/* Finding, hashing and comparing names eight bytes at a time. This is most of the cost of an
 * encoding. Letter case does not count, and '.' is as good as ':'. */
#ifndef PMK_CATALOG_WORD_H
#define PMK_CATALOG_WORD_H

#include "base/bits.h"
#include "base/chunk.h"
#include "base/input.h"

#include <stdbool.h>
#include <string.h>

/* A name inside an input. */
struct pmk_word {
    size_t start, length;
    uint64_t hash;
};

/* Eight bytes from `at`, with zeros past the end. */
PMK_INLINE uint64_t pmk_chunk(struct pmk_input input, size_t at)
{
    if (at + 8 <= input.length)
        return pmk_load(input.bytes + at);
    if (input.length >= 8) {
        size_t from = input.length - 8;
        unsigned half = 4 * (unsigned)(at - from); /* two shifts, since one of 64 is undefined */
        return pmk_load(input.bytes + from) >> half >> half;
    }
    uint64_t chunk = 0;
    for (size_t i = input.length; i > at; i--)
        chunk = chunk << 8 | (unsigned char)input.bytes[i - 1];
    return chunk;
}

static inline uint64_t pmk_lower_chunk(uint64_t chunk)
{
    uint64_t low = chunk & PMK_EACH_BYTE(0x7f);
    uint64_t from_a = low + PMK_EACH_BYTE(0x80 - 'A'), past_z = low + PMK_EACH_BYTE(0x7f - 'Z');
    return chunk | (from_a & ~past_z & ~chunk & PMK_EACH_BYTE(0x80)) >> 2;
}

/* Setting bit 5 of every byte folds more than letter case, which only costs a rare collision. */
static inline uint64_t pmk_hash_chunk(uint64_t hash, uint64_t chunk)
{
    return (hash ^ (chunk | PMK_EACH_BYTE(0x20))) * UINT64_C(0x9e3779b97f4a7c15);
}

/* The top bit of the first byte that ends a name, and perhaps of later bytes. */
static inline uint64_t pmk_stops(uint64_t chunk)
{
    const uint64_t ones = PMK_EACH_BYTE(1);
    uint64_t borrows = ((chunk ^ PMK_EACH_BYTE(':')) - ones) |
                       ((chunk ^ PMK_EACH_BYTE('.')) - ones) |
                       ((chunk ^ PMK_EACH_BYTE('=')) - ones) | (chunk - ones);
    return borrows & ~chunk & PMK_EACH_BYTE(0x80);
}

/* Reads from `at` to the next ':', '.' or '=', or the end. A dotted name is scanned a part at a
 * time, with `hash` carried from one part to the next; it starts as 0. */
PMK_INLINE struct pmk_word pmk_scan_part(struct pmk_input input, size_t at, uint64_t hash)
{
    for (size_t end = at;; end += 8) {
        uint64_t chunk = pmk_chunk(input, end), stops = pmk_stops(chunk);
        if (stops) {
            uint64_t before = ((stops & -stops) >> 7) - 1;
            return (struct pmk_word){at, end + (size_t)pmk_lowest_bit(stops) / 8 - at,
                                     pmk_hash_chunk(hash, chunk & before)};
        }
        hash = pmk_hash_chunk(hash, chunk);
    }
}

static inline size_t pmk_word_end(struct pmk_word word)
{
    return word.start + word.length;
}

/* `word`, the separator after it, and the next part. */
static inline struct pmk_word pmk_extend_word(struct pmk_input input, struct pmk_word word)
{
    struct pmk_word next = pmk_scan_part(input, pmk_word_end(word) + 1, word.hash);
    return (struct pmk_word){word.start, word.length + 1 + next.length, next.hash};
}

/* All of `input`, as one name. */
static inline struct pmk_word pmk_whole_word(struct pmk_input input)
{
    struct pmk_word word = pmk_scan_part(input, 0, 0);
    while (word.length < input.length)
        word = pmk_extend_word(input, word);
    return word;
}

/* Whether `word` spells `name`, a name of the same length in the table, in another way. */
bool pmk_word_folds_to(struct pmk_input input, struct pmk_word word, const char *name);

/* Whether it does so in any way. Most names are typed as they are listed. */
PMK_INLINE bool pmk_word_is(struct pmk_input input, struct pmk_word word, const char *name)
{
    const char *typed = input.bytes + word.start;
    uint64_t difference;
    if (word.length < 8) {
        difference = pmk_first_bytes(pmk_chunk(input, word.start) ^ pmk_load(name), word.length);
    } else {
        difference = pmk_load(typed + word.length - 8) ^ pmk_load(name + word.length - 8);
        for (size_t i = 0; i < word.length - 8; i += 8)
            difference |= pmk_load(typed + i) ^ pmk_load(name + i);
    }
    return !PMK_RARELY(difference) || pmk_word_folds_to(input, word, name);
}

/* The key of a name in an index. Events and PMUs have `parent` 0; a unit mask has the entry number
 * of its event's first. */
static inline uint64_t pmk_index_key(uint64_t hash, uint32_t parent)
{
    return (hash ^ hash >> 32 ^ parent) * UINT64_C(0xd6e8feb86659fd93);
}

static inline uint32_t pmk_key_position(uint64_t key)
{
    return (uint32_t)(key >> 32);
}

#endif
