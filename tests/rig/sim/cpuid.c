/* The leaves of CPUID that describe the PMU. */

enum { ZEN_UMCS = 2, ZEN_UMC_COUNTERS = 4, ZEN_L3_COUNTERS = 6 };

static uint fabric_counters(void)
{
    return sim_version >= 2 ? 16 : 4;
}

/* Leaf 0xA of a hybrid describes what its core types have in common. */
static void describe_architectural(u32 *word)
{
    uint counters = sim_atom_cpus ? min(sim_counters, sim_atom_counters) : sim_counters;
    uint fixed = sim_atom_cpus ? sim_fixed & sim_atom_fixed : sim_fixed;
    word[0] = sim_version | counters << 8 | 48 << 16 | (fixed & 8 ? 8 : 7) << 24;
    word[1] = 0;
    word[2] = sim_version >= 5 ? fixed : 0;
    word[3] = ffz(fixed) | 48 << 5 | (sim_version >= 5) << 15;
}

static void describe_intel(int cpu, u32 leaf, u32 subleaf, u32 *word)
{
    if (leaf > 0xd && leaf <= 0x23)
        memset(word, 0, 4 * sizeof *word);
    if (leaf == 0) {
        word[0] = sim_leaf23 ? 0x23 : sim_atom_cpus ? 0x20 : word[0];
    } else if (leaf == 7 && subleaf == 0) {
        word[3] |= (sim_atom_cpus != 0) << 15;
    } else if (leaf == 7 && subleaf == 1) {
        word[0] |= sim_leaf23 << 8;
    } else if (leaf == 0xa && sim_version) {
        describe_architectural(word);
    } else if (leaf == 0x1a && sim_atom_cpus) {
        word[0] = (is_small(cpu) ? 0x20 : 0x40) << 24;
    } else if (leaf == 0x23 && sim_leaf23 && subleaf == 0) {
        word[0] = 3;
        word[1] = sim_leaf23_ebx;
    } else if (leaf == 0x23 && sim_leaf23 && subleaf == 1) {
        word[0] = BIT(counters_of(cpu)) - 1;
        word[1] = fixed_of(cpu);
    }
}

static void describe_amd(u32 leaf, u32 *word)
{
    if (leaf > 0x8000000a && leaf <= 0x80000022)
        memset(word, 0, 4 * sizeof *word);
    if (leaf == 0x80000000 && sim_version >= 2) {
        word[0] = 0x80000022;
    } else if (leaf == 0x80000001) {
        word[2] |= BIT(23) | (has_uncore("zen") ? BIT(24) | BIT(28) : 0);
    } else if (leaf == 0x80000022 && sim_version >= 2) {
        word[0] = 1;
        word[1] = sim_counters | fabric_counters() << 10 | ZEN_UMCS * ZEN_UMC_COUNTERS << 16;
        word[2] = BIT(ZEN_UMCS) - 1;
    }
}

void simpmu_cpuid(u32 leaf, u32 subleaf, u32 *a, u32 *b, u32 *c, u32 *d)
{
    u32 word[4] = {leaf, 0, subleaf, 0};
    native_cpuid(&word[0], &word[1], &word[2], &word[3]);
    if (is_amd())
        describe_amd(leaf, word);
    else
        describe_intel(raw_smp_processor_id(), leaf, subleaf, word);
    *a = word[0], *b = word[1], *c = word[2], *d = word[3];
}
