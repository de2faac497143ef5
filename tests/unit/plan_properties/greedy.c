/* A model of Linux's x86 scheduler. It places events smallest set first, ties in the order of the
 * group, each on a free fixed counter or else the lowest free one, and never goes back. */
#include "oracle.h"

#include <string.h>

/* The one exception: it tries this event of AMD's family 15h on its other counter too. */
static bool is_retried(const struct oracle *oracle, uint64_t code)
{
    return !oracle->constraints && (code & UINT64_C(0xf000000ff)) == 0x2e;
}

static bool place(const struct oracle *oracle, const uint64_t *codes, int count, uint64_t used)
{
    if (!count)
        return true;
    uint64_t allowed = kernel_counters(oracle, *codes), width = is_pair(oracle, *codes) ? 3 : 1;
    for (int i = 0; i < 64; i++) {
        int counter = (i + FIXED) % 64;
        if (!(allowed & BIT(counter)) || used & width << counter)
            continue;
        if (place(oracle, codes + 1, count - 1, used | width << counter))
            return true;
        if (!is_retried(oracle, *codes))
            break;
    }
    return false;
}

static bool schedule(const struct oracle *oracle, const uint64_t *codes, int count)
{
    uint64_t sorted[MAX_EVENTS + 1];
    int at = 0;
    for (int weight = 0; weight <= 64; weight++)
        for (int i = 0; i < count; i++)
            if (__builtin_popcountll(kernel_counters(oracle, codes[i])) == weight)
                sorted[at++] = codes[i];
    return place(oracle, sorted, count, 0);
}

bool linux_accepts(const struct oracle *oracle, const uint64_t *codes, int count, bool watchdog)
{
    /* Opening a member tries the group so far on an empty PMU. */
    for (int opened = 1; opened <= count; opened++) {
        bool is_metric = kernel_counters(oracle, codes[opened - 1]) >> METRIC;
        if (!schedule(oracle, codes, opened) || (is_metric && (codes[0] & 0xffff) != 0x0400))
            return false;
    }
    /* To run, it must also fit behind the watchdog. */
    uint64_t all[MAX_EVENTS + 1] = {oracle->cycles};
    memcpy(all + 1, codes, (size_t)count * sizeof *codes);
    return !watchdog || schedule(oracle, all, count + 1);
}
