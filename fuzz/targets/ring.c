/* A perf ring buffer. Input: its shape, its tail and head, and its bytes from the tail on. */
#include "fuzz.h"

#include "sample/ring.h"

static void check_record(const struct pmk_ring *ring, const pmk_record *record, uint64_t length)
{
    CHECK(record->kind <= PMK_RECORD_EXIT, "%d", record->kind);
    CHECK(record->depth * sizeof(uint64_t) <= length, "%u addresses", record->depth);
    CHECK(!record->depth || record->chain == ring->chain, "no chain");
    CHECK(record->kind != PMK_RECORD_SAMPLE || !ring->period || record->period == ring->period,
          "the period has changed");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint64_t chains[2][PMK_MAX_CHAIN];
    static char names[2][PMK_RING_NAME_SIZE];
    struct input input = {data, size};
    uint64_t shape = take_number(&input, 1), tail = take_number(&input, 8);
    uint64_t unread = shape & 64 ? take_number(&input, 8) : input.size;
    size_t length = (size_t)8 << (shape & 15) % 14, start = tail % length;
    unsigned char *flat = allocate(length), *wrapped = allocate(length);
    take(&input, flat, length);
    memcpy(wrapped + start, flat, length - start);
    memcpy(wrapped, flat + length - start, start);

    /* The same bytes must give the same records, wherever they wrap. */
    struct pmk_ring ring = {wrapped, length, tail + unread, tail, shape & 16, NULL, NULL};
    struct pmk_ring twin = {flat, length, tail % 8 + unread, tail % 8, shape & 16, NULL, NULL};
    if (shape & 32)
        ring.chain = chains[0], twin.chain = chains[1];
    if (shape & 128)
        ring.name = names[0], twin.name = names[1];
    for (size_t records = 0; ring.tail != ring.head; records++) {
        pmk_record record, same;
        uint64_t before = ring.tail;
        bool sound = pmk_ring_next(&ring, &record);
        CHECK(records < length && ring.tail - tail <= unread, "it has passed the head");
        CHECK(sound || (!record.kind && ring.tail == ring.head), "damage is kept");
        CHECK(pmk_ring_next(&twin, &same) == sound && same.kind == record.kind &&
                  same.ip == record.ip && same.time_ns == record.time_ns &&
                  same.lost == record.lost && same.depth == record.depth &&
                  (!record.name || !strcmp(record.name, same.name)) &&
                  !memcmp(chains[0], chains[1], record.depth * sizeof **chains),
              "wrapping has changed record %zu", records);
        check_record(&ring, &record, ring.tail - before);
    }
    free(flat);
    free(wrapped);
    return 0;
}
