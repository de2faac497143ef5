/* One tick of a core's counters. */

struct ticks {
    u64 user, kernel;
};

static u64 ticks_for(struct ticks ticks, bool user, bool kernel)
{
    return (user ? ticks.user : 0) + (kernel ? ticks.kernel : 0);
}

/* The extra register that an event reads, or 0. Turns a code into the first of its equivalents. */
static u32 interpret(enum design design, u64 *select)
{
    bool atom = design == SLM || design == GRT, golden = design == GLC || design == RWC;
    u16 code = *select, first = golden ? 0x012a : 0x01b7;
    u16 second = golden ? 0x012b : atom ? 0x02b7 : 0x01bb;
    if (code == first || code == second) {
        *select ^= code ^ first;
        return code == first ? OFFCORE0 : OFFCORE1;
    }
    if (code == (atom ? 0x05d0 : 0x01cd) && design != SLM)
        return LATENCY;
    if (design == RWC ? code == 0x02c6 || code == 0x03c6 : code == 0x01c6 && !atom && design != SNB)
        return FRONTEND;
    if (golden && (code == 0x40ad || code == 0x04c2))
        return FRONTEND;
    if (*select == 0x013c && (golden || design == GRT))
        *select = 0x0300;
    else if (*select == 0x01a4 && (golden || design == ICL))
        *select = 0x0400;
    return 0;
}

static const char *unit_of(int cpu)
{
    return is_small(cpu) ? "atom" : "cpu";
}

static u64 tick_intel_general(int cpu, struct ticks ticks)
{
    u64 overflows = 0;
    for (int n = 0; n < counters_of(cpu); n++) {
        u64 select = *cell(cpu, EVTSEL0 + n);
        if (!(select & SELECT_ENABLE) || !(*cell(cpu, GLOBAL_CONTROL) >> n & 1))
            continue;
        u64 key = select & ~(SELECT_USER | SELECT_KERNEL | SELECT_INTERRUPT | SELECT_ENABLE |
                             SELECT_ADAPTIVE);
        u32 extra_at = interpret(design_of(cpu), &key);
        u64 extra = extra_at ? *cell(cpu, extra_at) : 0;
        /* Event 0 is only Linux's name for the fixed counters. */
        u64 added = select & 0xff ? rate(unit_of(cpu), key, extra) : 0;
        added *= ticks_for(ticks, select & SELECT_USER, select & SELECT_KERNEL);
        struct advance what = {unit_of(cpu), cpu,    0,     n,    EVTSEL0 + n,
                               extra_at,     select, extra, added};
        if (advance(cell(cpu, WIDE_PMC0 + n), what) && select & SELECT_INTERRUPT)
            overflows |= BIT_ULL(n);
    }
    return overflows;
}

static u64 tick_intel_fixed(int cpu, struct ticks ticks)
{
    static const u16 codes[] = {0x00c0, 0x003c, 0x0300, 0x0400, 0x0073, 0x019c, 0x02c2};
    u64 overflows = 0, enabled = *cell(cpu, GLOBAL_CONTROL), control = *cell(cpu, FIXED_CONTROL);
    for (int n = 0; n < ARRAY_SIZE(codes); n++) {
        uint bits = control >> 4 * n & 0xf;
        if (!(bits & 3) || !(fixed_of(cpu) >> n & enabled >> (32 + n) & 1))
            continue;
        u64 added = rate(unit_of(cpu), codes[n] | (bits & 4) << 19, 0) *
                    ticks_for(ticks, bits & 2, bits & 1);
        struct advance what = {unit_of(cpu), cpu, 0, 32 + n, FIXED_CONTROL, 0, control, 0, added};
        if (n == 3 && added && *cell(cpu, FIXED0 + 3) == 1) {
            simpmu_write(cpu, FIXED0 + 3, 0);
            simpmu_write(cpu, METRICS, 0);
        }
        if (advance(cell(cpu, FIXED0 + n), what) && bits & 8)
            overflows |= BIT_ULL(32 + n);
        for (int i = 0; n == 3 && enabled >> 48 & 1 && i < METRIC_COUNT; i++)
            metric_slots[cpu][i] += added * fractions[i];
    }
    return overflows;
}

static u64 tick_amd(int cpu, struct ticks ticks)
{
    const u64 merge = 0xf000000ffULL; /* Joins a counter to its even neighbour */
    u64 overflows = 0;
    for (int n = 0; n < sim_counters; n++) {
        u32 at = AMD_PERF0 + 2 * n;
        u64 select = *cell(cpu, at);
        if (!(select & SELECT_ENABLE) || (sim_version >= 2 && !(*cell(cpu, AMD_CONTROL) >> n & 1)))
            continue;
        u64 key = select & ~(SELECT_USER | SELECT_KERNEL | SELECT_INTERRUPT | SELECT_ENABLE |
                             AMD_GUEST_ONLY | AMD_HOST_ONLY);
        bool idle = key == merge || (select & (AMD_GUEST_ONLY | AMD_HOST_ONLY)) == AMD_GUEST_ONLY;
        u64 added = idle ? 0
                         : rate("cpu", key, 0) *
                               ticks_for(ticks, select & SELECT_USER, select & SELECT_KERNEL);
        struct advance what = {"cpu", cpu, 0, n, at, 0, select, 0, added};
        if (advance(cell(cpu, at + 1), what) && select & SELECT_INTERRUPT)
            overflows |= BIT_ULL(n);
    }
    return overflows;
}
