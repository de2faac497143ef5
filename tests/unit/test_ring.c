/* Reading a ring buffer's records, wherever they wrap and however they are damaged. */
#include "sample/ring.h"
#include "unit.h"

#ifdef __linux__
#include <linux/perf_event.h>
#include <string.h>

static void a_lost_record_is_read_at_every_offset(void **state)
{
    (void)state;
    const struct {
        struct perf_event_header header;
        uint64_t id, lost;
    } lost = {{PERF_RECORD_LOST, 0, sizeof lost}, 1, 42};
    unsigned char data[64];
    for (uint64_t tail = 0; tail < sizeof data; tail += 8) {
        for (size_t i = 0; i < sizeof lost; i += 8)
            memcpy(data + (tail + i) % sizeof data, (const char *)&lost + i, 8);
        struct pmk_ring ring = {data, sizeof data, tail + sizeof lost, tail, 1, NULL, NULL};
        pmk_record record;
        assert_true(pmk_ring_next(&ring, &record));
        assert_int_equal(record.lost, 42);
        assert_int_equal(ring.tail, ring.head);
    }
}

static void a_record_of_a_wrong_size_is_refused(void **state)
{
    (void)state;
    static const uint16_t sizes[] = {0, 4, 16, 52, 128};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        unsigned char data[64] = {0};
        memcpy(data, &(struct perf_event_header){PERF_RECORD_SAMPLE, 0, sizes[i]}, 8);
        struct pmk_ring ring = {data, sizeof data, sizeof data, 0, 1, NULL, NULL};
        pmk_record record;
        assert_false(pmk_ring_next(&ring, &record));
        assert_int_equal(record.kind, PMK_RECORD_NONE);
        assert_int_equal(ring.tail, ring.head);
    }
}

static void a_mapping_is_read_at_every_offset(void **state)
{
    (void)state;
    const struct {
        struct perf_event_header header;
        uint32_t pid, tid;
        uint64_t address, length, offset;
        char name[16];
        uint32_t running[2];
        uint64_t time;
        uint32_t cpu[2];
    } mapping = {{PERF_RECORD_MMAP, 0, sizeof mapping},
                 7,
                 8,
                 0x1000,
                 0x2000,
                 0x3000,
                 "/lib/libc.so.6",
                 {7, 8},
                 99,
                 {3, 0}};
    unsigned char data[128];
    char name[PMK_RING_NAME_SIZE];
    for (uint64_t tail = 0; tail < sizeof data; tail += 8) {
        for (size_t i = 0; i < sizeof mapping; i += 8)
            memcpy(data + (tail + i) % sizeof data, (const char *)&mapping + i, 8);
        struct pmk_ring ring = {data, sizeof data, tail + sizeof mapping, tail, 1, NULL, name};
        pmk_record record;
        assert_true(pmk_ring_next(&ring, &record));
        assert_int_equal(record.kind, PMK_RECORD_MMAP);
        assert_string_equal(record.name, "/lib/libc.so.6");
        assert_true(record.pid == 7 && record.tid == 8 && record.cpu == 3 && record.time_ns == 99);
        assert_true(record.address == 0x1000 && record.length == 0x2000 && record.offset == 0x3000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lost_record_is_read_at_every_offset),
        cmocka_unit_test(a_record_of_a_wrong_size_is_refused),
        cmocka_unit_test(a_mapping_is_read_at_every_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
#include <stdio.h>

int main(void)
{
    puts("skipped: sampling needs Linux");
    return 0;
}
#endif
