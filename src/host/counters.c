/* How many counters an x86 says that it has. */
#include "base/bits.h"
#include "host/facts.h"

#include <string.h>

enum { EAX, EBX, ECX, EDX };

#define AMD_LEAVES 0x80000000U

static uint32_t first_bits(uint32_t count)
{
    return (uint32_t)pmk_low_bits((int)count);
}

/* One register of a leaf; 0 if the CPU's leaves end before it. */
static uint32_t ask(const struct pmk_host *host, uint32_t last_leaf, uint32_t leaf,
                    uint32_t subleaf, int which)
{
    uint32_t registers[4];
    return leaf <= last_leaf && pmk_host_cpuid(host, leaf, subleaf, registers) ? registers[which]
                                                                               : 0;
}

static bool intel_counters(const struct pmk_host *host, struct pmk_counter_sets *counters)
{
    uint32_t last = ask(host, 0, 0, 0, EAX), leaf[4];
    if (last < 0xa || !pmk_host_cpuid(host, 0xa, 0, leaf))
        return false;
    uint32_t version = leaf[EAX] & 0xff;
    bool hybrid = ask(host, last, 7, 0, EDX) >> 15 & 1;
    if (version == 0 || hybrid)
        return false;
    counters->general = first_bits(leaf[EAX] >> 8 & 0xff);
    counters->fixed = version >= 2 ? first_bits(leaf[EDX] & 0x1f) : 0;
    if (version >= 5)
        counters->fixed |= leaf[ECX];
    /* Early parts report no fixed counters though they have three. Linux assumes them too. */
    bool guest = ask(host, last, 1, 0, ECX) >> 31;
    if (version >= 2 && version < 5 && !guest)
        counters->fixed |= first_bits(3);
    bool has_exact_sets = ask(host, last, 7, 1, EAX) >> 8 & 1 && ask(host, last, 0x23, 0, EAX) & 2;
    if (has_exact_sets && pmk_host_cpuid(host, 0x23, 1, leaf))
        *counters = (struct pmk_counter_sets){leaf[EAX], leaf[EBX]};
    return counters->general != 0;
}

static bool amd_counters(const struct pmk_host *host, struct pmk_counter_sets *counters)
{
    /* AMD's CPUID cannot say that a guest has no PMU. The kernel has tried the registers, and
     * exports a core PMU only if they work. */
    uint32_t last = ask(host, AMD_LEAVES, AMD_LEAVES, 0, EAX);
    if (last <= AMD_LEAVES || pmk_host_pmu_type(host, "cpu") < 0)
        return false;
    bool extended = ask(host, last, AMD_LEAVES + 1, 0, ECX) >> 23 & 1;
    uint32_t count = extended ? 6 : 4;
    if (ask(host, last, AMD_LEAVES + 0x22, 0, EAX) & 1)
        count = ask(host, last, AMD_LEAVES + 0x22, 0, EBX) & 0xf;
    *counters = (struct pmk_counter_sets){first_bits(count), 0};
    return count != 0;
}

bool pmk_host_counters(const struct pmk_host *host, struct pmk_counter_sets *counters)
{
    const char *vendor = host->core_types[0].id.vendor;
    if (host->assumed)
        return false;
    if (strcmp(vendor, "GenuineIntel") == 0)
        return intel_counters(host, counters);
    return (strcmp(vendor, "AuthenticAMD") == 0 || strcmp(vendor, "HygonGenuine") == 0) &&
           amd_counters(host, counters);
}

bool pmk_host_has_architectural_pmu(const struct pmk_host *host)
{
    uint32_t basic[4];
    if (!pmk_host_cpuid(host, 0, 0, basic))
        return pmk_host_has_core_pmu(host);
    return ask(host, basic[EAX], 0xa, 0, EAX) & 0xff;
}

uint32_t pmk_host_denied_events(const struct pmk_host *host)
{
    uint32_t leaf[4];
    if (host->assumed || ask(host, 0, 0, 0, EAX) < 0xa || !pmk_host_cpuid(host, 0xa, 0, leaf) ||
        !(leaf[EAX] & 0xff))
        return 0;
    uint32_t length = leaf[EAX] >> 24;
    return leaf[EBX] | ~first_bits(length < 32 ? length : 32);
}
