#ifdef __linux__
#include "sample/ring.h"

#include <linux/perf_event.h>
#include <string.h>

/* Records are made of 8-byte words, so a word never straddles the buffer's end. */
enum { WORD = 8 };

/* With our sample type, sample_id_all adds three words: the task, the time and the CPU. */
enum { SAMPLE_ID_SIZE = 3 * WORD };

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

/* Two numbers of 32 bits share a word, each in the machine's byte order. */
static void take_pair(struct cursor *cursor, int32_t *first, int32_t *second)
{
    int32_t pair[2];
    take(cursor, pair);
    *first = pair[0];
    *second = pair[1];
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
    bool in_kernel = false;
    record->chain = cursor->ring->chain;
    for (uint64_t left = take_number(cursor); left && !cursor->overrun; left--) {
        uint64_t address = take_number(cursor);
        /* The highest numbers are not addresses, but mark where the privilege level changes. */
        if (address >= (uint64_t)PERF_CONTEXT_MAX) {
            in_kernel = address == (uint64_t)PERF_CONTEXT_KERNEL;
            continue;
        }
        cursor->ring->chain[record->depth++] = address;
        record->kernel_depth += in_kernel;
    }
}

static void take_sample(struct cursor *cursor, pmk_record *record)
{
    int32_t reserved;
    record->ip = take_number(cursor);
    take_pair(cursor, &record->pid, &record->tid);
    record->time_ns = take_number(cursor);
    record->address = take_number(cursor);
    take_pair(cursor, &record->cpu, &reserved);
    record->period = cursor->ring->period ? cursor->ring->period : take_number(cursor);
    if (cursor->ring->chain)
        take_chain(cursor, record);
}

/* The name fills the record up to the words that sample_id_all adds. */
static void take_name(struct cursor *cursor, pmk_record *record)
{
    size_t length = 0;
    for (; cursor->end - cursor->at > SAMPLE_ID_SIZE && length + WORD < PMK_RING_NAME_SIZE;
         length += WORD)
        take(cursor, cursor->ring->name + length);
    cursor->ring->name[length] = '\0';
    record->name = cursor->ring->name;
}

/* Its first word names the task that was running, which for a fork is not the record's subject. */
static void take_sample_id(struct cursor *cursor, pmk_record *record)
{
    int32_t reserved;
    if (cursor->end - cursor->at != SAMPLE_ID_SIZE)
        cursor->overrun = true;
    take_number(cursor);
    record->time_ns = take_number(cursor);
    take_pair(cursor, &record->cpu, &reserved);
}

static void take_task_record(struct cursor *cursor, struct perf_event_header header,
                             pmk_record *record)
{
    if (header.type == PERF_RECORD_MMAP) {
        record->kind = PMK_RECORD_MMAP;
        take_pair(cursor, &record->pid, &record->tid);
        record->address = take_number(cursor);
        record->length = take_number(cursor);
        record->offset = take_number(cursor);
        take_name(cursor, record);
    } else if (header.type == PERF_RECORD_COMM) {
        record->kind = PMK_RECORD_COMM;
        record->flags = header.misc & PERF_RECORD_MISC_COMM_EXEC ? PMK_RECORD_EXEC : 0;
        take_pair(cursor, &record->pid, &record->tid);
        take_name(cursor, record);
    } else {
        record->kind = header.type == PERF_RECORD_FORK ? PMK_RECORD_FORK : PMK_RECORD_EXIT;
        take_pair(cursor, &record->pid, &record->parent_pid);
        take_pair(cursor, &record->tid, &record->parent_tid);
        take_number(cursor); /* the time, which follows again */
    }
    take_sample_id(cursor, record);
}

static void take_body(struct cursor *cursor, struct perf_event_header header, pmk_record *record)
{
    switch (header.type) {
    case PERF_RECORD_SAMPLE:
        record->kind = PMK_RECORD_SAMPLE;
        record->level = level_of(header.misc);
        record->flags = header.misc & PERF_RECORD_MISC_EXACT_IP ? PMK_RECORD_EXACT : 0;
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
    case PERF_RECORD_MMAP:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        if (cursor->ring->name)
            take_task_record(cursor, header, record);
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
