#ifdef __linux__
#include "count/ring.h"

#include <linux/perf_event.h>
#include <string.h>

/* Records are made of 8-byte words, so a word never straddles the buffer's end. */
enum { WORD = 8 };

/* What is left of one record. */
struct cursor {
    const struct pmk_ring *ring;
    uint64_t at, end;
    bool overrun;
};

uint64_t pmk_ring_sample_type(bool own_period, bool chain)
{
    /* Asked for its period, a software event with a fixed one would sample at every occurrence. */
    return PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
           PERF_SAMPLE_CPU | (own_period ? PERF_SAMPLE_PERIOD : 0) |
           (chain ? PERF_SAMPLE_CALLCHAIN : 0);
}

static void take(struct cursor *cursor, void *word)
{
    if (cursor->at == cursor->end) {
        cursor->overrun = true;
        memset(word, 0, WORD);
        return;
    }
    memcpy(word, cursor->ring->data + (cursor->at & (cursor->ring->size - 1)), WORD);
    cursor->at += WORD;
}

static uint64_t take_number(struct cursor *cursor)
{
    uint64_t number;
    take(cursor, &number);
    return number;
}

static uint32_t level_of(uint16_t misc)
{
    switch (misc & PERF_RECORD_MISC_CPUMODE_MASK) {
    case PERF_RECORD_MISC_KERNEL:
    case PERF_RECORD_MISC_GUEST_KERNEL:
        return PMK_LEVEL_KERNEL;
    case PERF_RECORD_MISC_USER:
    case PERF_RECORD_MISC_GUEST_USER:
        return PMK_LEVEL_USER;
    case PERF_RECORD_MISC_HYPERVISOR:
        return PMK_LEVEL_HYPERVISOR;
    default:
        return 0;
    }
}

static void take_chain(struct cursor *cursor, pmk_record *record)
{
    record->chain = cursor->ring->chain;
    for (uint64_t left = take_number(cursor); left && !cursor->overrun; left--) {
        uint64_t address = take_number(cursor);
        /* The highest numbers are not addresses, but mark where the privilege level changes. */
        if (address < (uint64_t)PERF_CONTEXT_MAX)
            cursor->ring->chain[record->depth++] = address;
    }
}

static void take_sample(struct cursor *cursor, pmk_record *record)
{
    int32_t task[2], cpu[2];
    record->ip = take_number(cursor);
    take(cursor, task);
    record->time_ns = take_number(cursor);
    record->address = take_number(cursor);
    take(cursor, cpu);
    record->period = cursor->ring->period ? cursor->ring->period : take_number(cursor);
    record->pid = task[0];
    record->tid = task[1];
    record->cpu = cpu[0];
    if (cursor->ring->chain)
        take_chain(cursor, record);
}

static void take_body(struct cursor *cursor, struct perf_event_header header, pmk_record *record)
{
    switch (header.type) {
    case PERF_RECORD_SAMPLE:
        record->kind = PMK_RECORD_SAMPLE;
        record->level = level_of(header.misc);
        take_sample(cursor, record);
        break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        if (header.type == PERF_RECORD_LOST)
            take_number(cursor); /* the event's id */
        record->kind = PMK_RECORD_LOST;
        record->lost = take_number(cursor);
        break;
    case PERF_RECORD_THROTTLE:
        record->kind = PMK_RECORD_THROTTLED;
        record->time_ns = take_number(cursor);
        break;
    default:
        break;
    }
}

static bool take_record(struct pmk_ring *ring, pmk_record *record)
{
    uint64_t unread = ring->head - ring->tail;
    if (unread > ring->size || unread < WORD || ring->tail % WORD)
        return false;
    struct cursor cursor = {ring, ring->tail, ring->tail + WORD, false};
    struct perf_event_header header;
    take(&cursor, &header);
    if (header.size < WORD || header.size % WORD || header.size > unread)
        return false;
    cursor.end = ring->tail + header.size;
    take_body(&cursor, header, record);
    ring->tail = cursor.end;
    return !cursor.overrun;
}

bool pmk_ring_next(struct pmk_ring *ring, pmk_record *record)
{
    *record = (pmk_record){.kind = PMK_RECORD_NONE};
    while (record->kind == PMK_RECORD_NONE && ring->tail != ring->head) {
        if (!take_record(ring, record)) {
            *record = (pmk_record){.kind = PMK_RECORD_NONE};
            ring->tail = ring->head;
            return false;
        }
    }
    return true;
}
#endif
