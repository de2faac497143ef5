/* The figure beside a count. Events are known by their encoding, so any spelling will do. */
#include "base/bits.h"
#include "stat/stat.h"

/* A generic event: perf_event_attr's type above the low half of its config. */
#define HARDWARE(id) ((int64_t)(id))
#define SOFTWARE(id) ((int64_t)1 << 32 | (id))
#define LOADS(cache) ((int64_t)3 << 32 | (cache))
#define LOAD_MISSES(cache) (LOADS(cache) | 1 << 16)

enum { CYCLES, INSTRUCTIONS, REFERENCES, MISSES, BRANCHES, BRANCH_MISSES, FRONT = 7, BACK };
enum { CPU_CLOCK, TASK_CLOCK };
enum { L1D, L1I, LAST_LEVEL, DTLB, ITLB };

static const struct {
    int64_t event, over;
    double factor;
    const char *unit;
} quotients[] = {
    {HARDWARE(CYCLES), SOFTWARE(TASK_CLOCK), 1, "GHz"},
    {HARDWARE(CYCLES), SOFTWARE(CPU_CLOCK), 1, "GHz"},
    {HARDWARE(INSTRUCTIONS), HARDWARE(CYCLES), 1, "instructions per cycle"},
    {HARDWARE(BRANCH_MISSES), HARDWARE(BRANCHES), 100, "% of branches"},
    {HARDWARE(MISSES), HARDWARE(REFERENCES), 100, "% of cache references"},
    {HARDWARE(FRONT), HARDWARE(CYCLES), 100, "% of cycles"},
    {HARDWARE(BACK), HARDWARE(CYCLES), 100, "% of cycles"},
    {LOAD_MISSES(L1D), LOADS(L1D), 100, "% of L1 data loads"},
    {LOAD_MISSES(L1I), LOADS(L1I), 100, "% of L1 instruction loads"},
    {LOAD_MISSES(LAST_LEVEL), LOADS(LAST_LEVEL), 100, "% of last-level loads"},
    {LOAD_MISSES(DTLB), LOADS(DTLB), 100, "% of data TLB loads"},
    {LOAD_MISSES(ITLB), LOADS(ITLB), 100, "% of instruction TLB loads"},
};

static int64_t identity(const struct stat_row *row)
{
    return row->perf.type < 0 ? -1 : row->perf.type << 32 | (uint32_t)row->perf.config;
}

bool stat_is_clock(const struct stat_row *row)
{
    return identity(row) == SOFTWARE(CPU_CLOCK) || identity(row) == SOFTWARE(TASK_CLOCK);
}

/* Whether two events saw the same code: the same levels, on the same cores. */
static bool are_comparable(const struct stat_row *a, const struct stat_row *b)
{
    enum {
        FILTERS = PMK_PERF_EXCLUDE_USER | PMK_PERF_EXCLUDE_KERNEL | PMK_PERF_EXCLUDE_IDLE |
                  PMK_PERF_EXCLUDE_HOST
    };
    if (a->perf.cpu != b->perf.cpu || (a->sum.flags ^ b->sum.flags) & PMK_VALUE_SOME_CORES)
        return false;
    if (stat_is_clock(b))
        return true;
    return !((a->perf.flags ^ b->perf.flags) & FILTERS) &&
           !((a->sum.flags ^ b->sum.flags) & PMK_VALUE_USER_ONLY) &&
           a->perf.config >> 32 == b->perf.config >> 32;
}

static double amount_of(const struct stat_job *job, int64_t event, const struct stat_row *like)
{
    for (size_t i = 0; i < job->row_count; i++) {
        const struct stat_row *row = &job->rows[i];
        if (identity(row) == event && stat_is_counted(row) && are_comparable(like, row))
            return stat_amount(row);
    }
    return 0;
}

struct stat_ratio stat_ratio_of(const struct stat_job *job, const struct stat_row *row)
{
    if (!stat_is_counted(row) || job->elapsed.mean <= 0)
        return (struct stat_ratio){0};
    double amount = stat_amount(row), per_second = amount / job->elapsed.mean;
    if (stat_is_clock(row))
        return (struct stat_ratio){"CPUs used", per_second / STAT_NS_PER_S, false};
    for (size_t i = 0; i < PMK_COUNT_OF(quotients); i++) {
        double over =
            quotients[i].event == identity(row) ? amount_of(job, quotients[i].over, row) : 0;
        if (over > 0)
            return (struct stat_ratio){quotients[i].unit, quotients[i].factor * amount / over,
                                       false};
    }
    return (struct stat_ratio){"per second", per_second, true};
}
