/* The MSRs of each CPU and package, and RDPMC. */

enum {
    PMC0 = 0xc1,
    EVTSEL0 = 0x186,
    OFFCORE0 = 0x1a6,
    OFFCORE1 = 0x1a7,
    FIXED0 = 0x309,
    METRICS = 0x329,
    CAPABILITIES = 0x345,
    FIXED_CONTROL = 0x38d,
    GLOBAL_STATUS = 0x38e,
    GLOBAL_CONTROL = 0x38f,
    GLOBAL_CLEAR = 0x390,
    LATENCY = 0x3f6,
    FRONTEND = 0x3f7,
    WIDE_PMC0 = 0x4c1,
    V6_PMC0 = 0x1900,
    V6_FIXED0 = 0x1980,
    ENERGY_UNIT = 0x606,
};
#define AMD_STATUS 0xc0000300
#define AMD_CONTROL 0xc0000301
#define AMD_CLEAR 0xc0000302
#define AMD_PERF0 0xc0010200
#define AMD_L3_0 0xc0010230
#define AMD_FABRIC0 0xc0010240
#define AMD_ENERGY_UNIT 0xc0010299
#define AMD_UMC0 0xc0010800

#define COUNT_MASK (BIT_ULL(48) - 1)
#define SELECT_USER BIT_ULL(16)
#define SELECT_KERNEL BIT_ULL(17)
#define SELECT_INTERRUPT BIT_ULL(20)
#define SELECT_ENABLE BIT_ULL(22)
#define SELECT_ADAPTIVE BIT_ULL(34)
#define AMD_GUEST_ONLY BIT_ULL(40)
#define AMD_HOST_ONLY BIT_ULL(41)

enum { PACKAGES = 2, METRIC_COUNT = 8 };

struct register_file {
    u64 low[0x4000], amd_global[0x10], amd[0x1000];
};
static struct register_file per_thread[NR_CPUS], per_package[PACKAGES];
static u64 metric_slots[NR_CPUS][METRIC_COUNT]; /* 255 times the slots of each category */
static uint fractions[METRIC_COUNT] = {102, 17, 51, 85, 34, 11, 30, 60};

static const struct {
    const char *name;
    u32 msr;
} energy_counters[] = {{"pkg", 0x611}, {"ram", 0x619},  {"cores", 0x639},
                       {"gpu", 0x641}, {"psys", 0x64d}, {"pkg", 0xc001029b}};

static int package_of(int cpu)
{
    return topology_physical_package_id(cpu) % PACKAGES;
}

static bool is_package_wide(u32 msr)
{
    return (msr >= 0x606 && msr <= 0x64d) || (msr >= 0x700 && msr < 0x800) ||
           (msr >= 0xa00 && msr < 0x1000) || (msr >= 0x2000 && msr < 0x4000) ||
           (msr >= AMD_L3_0 && msr < 0xc0011000);
}

/* Null for a register that is the emulator's. */
static u64 *cell_in(struct register_file *file, u32 msr)
{
    if (msr == MSR_IA32_TSC || msr == MSR_IA32_APICBASE || msr >> 8 == 8)
        return NULL;
    if (msr < ARRAY_SIZE(file->low))
        return &file->low[msr];
    if (msr - AMD_STATUS < ARRAY_SIZE(file->amd_global))
        return &file->amd_global[msr - AMD_STATUS];
    if (msr - 0xc0010000 < ARRAY_SIZE(file->amd))
        return &file->amd[msr - 0xc0010000];
    return NULL;
}

static u64 *cell(int cpu, u32 msr)
{
    return cell_in(is_package_wide(msr) ? &per_package[package_of(cpu)] : &per_thread[cpu], msr);
}

/* Counters have up to three addresses. Those from the ninth on are kept at their wide ones. */
static u32 unalias(u32 msr)
{
    if (msr - PMC0 < 8)
        return WIDE_PMC0 + msr - PMC0;
    if (msr - V6_PMC0 < 0x40 && msr % 4 < 2)
        return (msr % 4 ? EVTSEL0 : WIDE_PMC0) + (msr - V6_PMC0) / 4;
    if (msr - V6_FIXED0 < 0x40 && msr % 4 == 0)
        return FIXED0 + (msr - V6_FIXED0) / 4;
    return msr;
}

static u64 read_metrics(int cpu)
{
    u64 slots = *cell(cpu, FIXED0 + 3), value = 0;
    for (int i = 0; slots && i < (main_design == ICL ? 4 : METRIC_COUNT); i++)
        value |= min((metric_slots[cpu][i] + slots / 2) / slots, 255ULL) << 8 * i;
    return value;
}

static u64 capabilities(int cpu)
{
    enum { TRAP = 1 << 6, WIDE_WRITES = 1 << 13, BASELINE = 1 << 14, HAS_METRICS = 1 << 15 };
    return TRAP | sim_pebs << 8 | (main_design == SLM ? 0 : WIDE_WRITES) |
           (sim_pebs >= 4 ? BASELINE : 0) | (sim_metrics && !is_small(cpu) ? HAS_METRICS : 0);
}

u64 simpmu_read(int cpu, u32 msr)
{
    u64 *at = cell(cpu, unalias(msr));
    if (msr == METRICS)
        return read_metrics(cpu);
    if (msr == CAPABILITIES)
        return capabilities(cpu);
    if (msr == ENERGY_UNIT || msr == AMD_ENERGY_UNIT)
        return 14 << 8; /* A count is 2^-14 J */
    return at ? *at : native_read_msr(msr);
}

int simpmu_write(int cpu, u32 msr, u64 value)
{
    if (msr - PMC0 < 8)
        value = (s32)value; /* The narrow addresses extend bit 31 */
    msr = unalias(msr);
    if (msr - WIDE_PMC0 < 16 || msr - FIXED0 < 8 || (msr - AMD_PERF0 < 12 && msr % 2))
        value &= COUNT_MASK;
    u64 *at = cell(cpu, msr);
    if (msr == GLOBAL_CLEAR || msr == AMD_CLEAR)
        *cell(cpu, is_amd() ? AMD_STATUS : GLOBAL_STATUS) &= ~value;
    else if (msr == METRICS)
        for (int i = 0; i < METRIC_COUNT; i++)
            metric_slots[cpu][i] = (value >> 8 * i & 0xff) * *cell(cpu, FIXED0 + 3);
    else if (at)
        *at = value;
    else
        native_write_msr(msr, value, value >> 32);
    return 0;
}

u64 simpmu_rdpmc(u32 index)
{
    int cpu = raw_smp_processor_id();
    u32 n = index & 0xff;
    /* Linux does not restore a saved slots count of 0, which hardware that has run does not give.
     * So it reads as 1, and the next tick takes that slot back. */
    if (index == (BIT(30) | 3) && !*cell(cpu, FIXED0 + 3))
        *cell(cpu, FIXED0 + 3) = 1;
    if (!is_amd())
        return simpmu_read(cpu,
                           index & BIT(29) ? METRICS : (index & BIT(30) ? FIXED0 : WIDE_PMC0) + n);
    u32 select = n < 6    ? AMD_PERF0 + 2 * n
                 : n < 10 ? AMD_FABRIC0 + 2 * (n - 6)
                 : n < 16 ? AMD_L3_0 + 2 * (n - 10)
                          : AMD_FABRIC0 + 2 * (n - 12);
    return simpmu_read(cpu, select + 1);
}
