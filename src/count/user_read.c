/* Reading counters with no system call, by the protocol of the kernel's perf_event_mmap_page. */
#ifdef __linux__
#include "count/counters.h"
#include "count/target.h"

#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__) || defined(__i386__)
#define CAN_READ true

static bool read_counter(uint32_t counter, uint64_t *value)
{
    /* The top-down metrics share one register, which holds fractions and not counts. */
    enum { METRICS = 1 << 29 };
    if (counter & METRICS)
        return false;
    uint32_t low, high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(counter));
    *value = (uint64_t)high << 32 | low;
    return true;
}

static uint64_t read_clock(const volatile struct perf_event_mmap_page *page)
{
    (void)page;
    return __builtin_ia32_rdtsc();
}

#elif defined(__aarch64__) && defined(PERF_ATTR_SIZE_VER7)
#define CAN_READ true

/* A register's name is part of the instruction. */
#define READ_AS(n, name)                                  \
    case n:                                               \
        __asm__ volatile("mrs %0, " name : "=r"(*value)); \
        return true;
#define READ(n) READ_AS(n, "pmevcntr" #n "_el0")
#define READ_5(a, b, c, d, e) READ(a) READ(b) READ(c) READ(d) READ(e)

static bool read_counter(uint32_t counter, uint64_t *value)
{
    switch (counter) {
        READ_5(0, 1, 2, 3, 4)
        READ_5(5, 6, 7, 8, 9)
        READ_5(10, 11, 12, 13, 14)
        READ_5(15, 16, 17, 18, 19)
        READ_5(20, 21, 22, 23, 24)
        READ_5(25, 26, 27, 28, 29)
        READ(30)
        READ_AS(31, "pmccntr_el0")
    default:
        return false;
    }
}

static uint64_t read_clock(const volatile struct perf_event_mmap_page *page)
{
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    if (page->cap_user_time_short)
        ticks = page->time_cycles + ((ticks - page->time_cycles) & page->time_mask);
    return ticks;
}

#else
#define CAN_READ false

static bool read_counter(uint32_t counter, uint64_t *value)
{
    (void)counter;
    (void)value;
    return false;
}

static uint64_t read_clock(const volatile struct perf_event_mmap_page *page)
{
    (void)page;
    return 0;
}
#endif

#ifndef MADV_WIPEONFORK
#define MADV_WIPEONFORK 18
#endif

/* The counters hold this thread's counts only while it runs. A forked child does not get the
 * events' pages, so this lives in a page that the child sees as zero. */
struct pmk_reader {
    bool is_this_process;
    pthread_t thread;
};

uint64_t pmk_user_read_request(void)
{
#ifdef __aarch64__
    enum { CONFIG1_RDPMC = 1 << 1 };
    int64_t allowed;
    if (pmk_host_read_number(PMK_THIS_MACHINE, "/proc/sys/kernel/perf_user_access", &allowed) &&
        allowed)
        return CONFIG1_RDPMC;
#endif
    return 0;
}

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static struct pmk_reader *new_reader(void)
{
    struct pmk_reader *reader =
        mmap(NULL, page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (reader == MAP_FAILED)
        return NULL;
    if (madvise(reader, page_size(), MADV_WIPEONFORK)) {
        munmap(reader, page_size());
        return NULL;
    }
    *reader = (struct pmk_reader){true, pthread_self()};
    return reader;
}

static bool map_group(pmk_counters *counters, const struct pmk_group *group)
{
    if (!counters->reader)
        counters->reader = new_reader();
    for (size_t i = 0; counters->reader && i < group->count; i++) {
        struct pmk_slot *slot = &counters->slots[group->first + i];
        void *page = mmap(NULL, page_size(), PROT_READ, MAP_SHARED, slot->fd, 0);
        if (page == MAP_FAILED)
            return false;
        slot->page = page;
    }
    return counters->reader != NULL;
}

void pmk_user_reads_open(pmk_counters *counters)
{
    for (size_t i = 0; i < counters->group_count; i++) {
        struct pmk_group *group = &counters->groups[i];
        group->user_readable = CAN_READ && group->user_readable && map_group(counters, group);
    }
}

void pmk_user_reads_close(pmk_counters *counters)
{
    if (!counters->reader)
        return;
    for (size_t i = 0; counters->reader->is_this_process && i < counters->slot_count; i++)
        if (counters->slots[i].page)
            munmap(counters->slots[i].page, page_size());
    munmap(counters->reader, page_size());
}

/* The time since the kernel last wrote the page. */
static uint64_t page_age_ns(const volatile struct perf_event_mmap_page *page)
{
    uint64_t ticks = read_clock(page), factor = page->time_mult;
    unsigned shift = page->time_shift;
    uint64_t rest = ticks & (((uint64_t)1 << shift) - 1);
    return page->time_offset + (ticks >> shift) * factor + (rest * factor >> shift);
}

/* The kernel rewrites the page only on this thread's CPU, so only the compiler needs a barrier. */
static bool read_page(const volatile struct perf_event_mmap_page *page, struct pmk_reading *reading)
{
    uint32_t sequence;
    do {
        sequence = page->lock;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        /* The index is 0 while the event is stopped, or waits for a counter. */
        uint32_t index = page->index;
        uint64_t bits;
        if (!index || !page->cap_user_rdpmc || !page->cap_user_time ||
            !read_counter(index - 1, &bits))
            return false;
        uint64_t sign = (uint64_t)1 << (page->pmc_width - 1), age_ns = page_age_ns(page);
        bits &= sign | (sign - 1);
        *reading = (struct pmk_reading){(uint64_t)page->offset + (bits ^ sign) - sign,
                                        page->time_enabled + age_ns, page->time_running + age_ns};
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    } while (page->lock != sequence);
    return true;
}

bool pmk_user_read(const pmk_counters *counters, const struct pmk_group *group)
{
    const struct pmk_reader *reader = counters->reader;
    if (!reader->is_this_process || !pthread_equal(reader->thread, pthread_self()))
        return false;
    for (size_t i = 0; i < group->count; i++) {
        struct pmk_slot *slot = &counters->slots[group->first + i];
        if (!read_page(slot->page, &slot->now))
            return false;
    }
    return true;
}
#endif
