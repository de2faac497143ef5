/* The simulated CPU's options, from the kernel's command line, and the features that follow. */

enum design { SNB, SKL, ICL, GLC, RWC, SLM, GRT, ZEN, DESIGNS };
static const char *const design_names[] = {"snb", "skl", "icl", "glc", "rwc", "slm", "grt", "zen"};

#undef MODULE_PARAM_PREFIX
#define MODULE_PARAM_PREFIX "simpmu."
#define OPTION(type, kind, name) \
    static type sim_##name;      \
    module_param_named(name, sim_##name, kind, 0)

OPTION(char *, charp, design); /* Which events read which extra register */
OPTION(char *, charp, uncore); /* "skx", "spr", "zen" or none */
OPTION(uint, uint, version);   /* Of Intel's architectural PMU, or of AMD's */
OPTION(uint, uint, counters);  /* How many general counters */
OPTION(uint, uint, fixed);     /* A mask of the fixed ones */
OPTION(uint, uint, atom_cpus); /* A mask of the small cores of a hybrid */
OPTION(uint, uint, atom_counters);
OPTION(uint, uint, atom_fixed);
OPTION(uint, uint, pebs);    /* The record format; 0 for no PEBS */
OPTION(bool, bool, metrics); /* It has PERF_METRICS */
OPTION(bool, bool, leaf23);
OPTION(uint, uint, leaf23_ebx); /* 1: a second unit mask; 2: the "equal" flag */
OPTION(bool, bool, rtm);
OPTION(bool, bool, force_abort); /* It has TSX_FORCE_ABORT */
OPTION(bool, bool, controllers); /* It has Alder Lake's memory controllers */

static enum design main_design;

static bool is_amd(void)
{
    return main_design == ZEN;
}
static bool is_small(int cpu)
{
    return sim_atom_cpus >> cpu & 1;
}
static enum design design_of(int cpu)
{
    return is_small(cpu) ? GRT : main_design;
}
static uint counters_of(int cpu)
{
    return is_small(cpu) ? sim_atom_counters : sim_counters;
}
static uint fixed_of(int cpu)
{
    return is_small(cpu) ? sim_atom_fixed : sim_fixed;
}
static bool has_uncore(const char *name)
{
    return sim_uncore && !strcmp(sim_uncore, name);
}

/* An early parameter, because the CPU's features are settled before other options are read. */
static int __init choose_design(char *name)
{
    main_design = match_string(design_names, DESIGNS, name);
    if (main_design >= DESIGNS)
        panic("simpmu: no design is called %s", name);
    if (is_amd())
        set_bit(X86_FEATURE_RAPL, (unsigned long *)cpu_caps_set);
    return 0;
}
early_param("simpmu.design", choose_design);

bool simpmu_has(int feature)
{
    switch (feature) {
    case X86_FEATURE_ARCH_PERFMON:
    case X86_FEATURE_PDCM:
        return !is_amd() && sim_version;
    case X86_FEATURE_DTES64:
    case X86_FEATURE_PEBS:
        return sim_pebs;
    case X86_FEATURE_HYBRID_CPU:
        return sim_atom_cpus;
    case X86_FEATURE_ARCH_PERFMON_EXT:
        return sim_leaf23;
    case X86_FEATURE_RTM:
        return sim_rtm;
    case X86_FEATURE_TSX_FORCE_ABORT:
        return sim_force_abort;
    case X86_FEATURE_PERFCTR_CORE:
        return is_amd();
    case X86_FEATURE_PERFMON_V2:
        return is_amd() && sim_version >= 2;
    case X86_FEATURE_TOPOEXT:
    case X86_FEATURE_PERFCTR_NB:
    case X86_FEATURE_PERFCTR_LLC:
        return has_uncore("zen");
    }
    return test_bit(feature, (unsigned long *)boot_cpu_data.x86_capability);
}
