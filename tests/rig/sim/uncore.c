/* The uncore's boxes and the energy counters, and one tick of them. */

struct box_type {
    const char *family, *unit;
    int boxes, counters;
    u32 control, select, count; /* Of box 0 and counter 0 */
    int select_step, count_step, box_step;
    u32 fixed_select, fixed_count, filter;
    int discovery_type; /* Its number in Sapphire Rapids' table of boxes */
    bool in_memory;
    struct {
        u16 id;
        u8 slot, function;
    } pci[6]; /* With neither memory nor devices, the addresses are MSRs */
};

enum { CHAS = 4, BOX_BYTES = 0x100 };

/* Linux learns most of Sapphire Rapids' addresses from the table, so these are made up. */
static const struct box_type box_types[] = {
    {"skx", "cha", CHAS, 4, 0xe00, 0xe01, 0xe08, 1, 1, 0x10, .filter = 0xe05},
    {"skx", "ubox", 1, 2, 0, 0x705, 0x709, 1, 1, 0, 0x703, 0x704},
    {"skx", "pcu", 1, 4, 0x710, 0x711, 0x717, 1, 1, .filter = 0x715},
    {"skx", "iio", 6, 4, 0xa40, 0xa48, 0xa41, 1, 1, 0x20},
    {"skx", "irp", 6, 2, 0xa58, 0xa5b, 0xa59, 1, 1, 0x20},
    {"skx", "imc", 6, 4, 0xf4, 0xd8, 0xa0, 4, 8, 0, 0xf0, 0xd0,
     .pci = {{0x2042, 10, 2},
             {0x2046, 10, 6},
             {0x204a, 11, 2},
             {0x2042, 12, 2},
             {0x2046, 12, 6},
             {0x204a, 13, 2}}},
    {"skx", "m2m", 2, 4, 0x258, 0x228, 0x200, 8, 8, .pci = {{0x2066, 8, 0}, {0x2066, 9, 0}}},
    {"skx", "upi", 3, 4, 0x378, 0x350, 0x318, 8, 8,
     .pci = {{0x2058, 14, 0}, {0x2058, 15, 0}, {0x2058, 16, 0}}},
    {"skx", "m2pcie", 4, 4, 0xf4, 0xd8, 0xa0, 4, 8,
     .pci = {{0x2088, 21, 1}, {0x2088, 22, 1}, {0x2088, 23, 1}, {0x2088, 21, 5}}},
    {"skx", "m3upi", 3, 3, 0xf4, 0xd8, 0xa0, 4, 8,
     .pci = {{0x204d, 18, 1}, {0x204e, 18, 2}, {0x204d, 18, 5}}},
    {"spr", "cha", CHAS, 4, 0x2000, 0x2002, 0x2008, 1, 1, 0x10, .filter = 0x200e,
     .discovery_type = 0},
    {"spr", "iio", 2, 4, 0x3000, 0x3002, 0x3008, 1, 1, 0x10, .discovery_type = 1},
    {"spr", "irp", 2, 2, 0x3400, 0x3402, 0x3408, 1, 1, 0x10, .discovery_type = 2},
    {"spr", "m2pcie", 2, 4, 0x3100, 0x3102, 0x3108, 1, 1, 0x10, .discovery_type = 3},
    {"spr", "pcu", 1, 4, 0x2fc0, 0x2fc2, 0x2fc8, 1, 1, .discovery_type = 4},
    {"spr", "mdf", 2, 4, 0x2800, 0x2802, 0x2808, 1, 1, 0x10, .discovery_type = 11},
    {"spr", "imc", 4, 4, 0x1000, 0x1040, 0x1008, 4, 8, BOX_BYTES, 0x1054, 0x1038,
     .discovery_type = 6, true},
    {"spr", "cxlcm", 1, 8, 0x1400, 0x1480, 0x1408, 8, 8, .discovery_type = 12, true},
    {"spr", "cxldp", 1, 4, 0x1500, 0x1580, 0x1508, 8, 8, .discovery_type = 13, true},
    {"spr", "m2m", 2, 4, 0x300, 0x330, 0x308, 8, 8, .discovery_type = 7,
     .pci = {{0x324a, 12, 0}, {0x324a, 13, 0}}},
    {"spr", "upi", 1, 4, 0x318, 0x350, 0x320, 8, 8, .discovery_type = 8, .pci = {{0x3241, 1, 1}}},
    {"spr", "m3upi", 1, 4, 0xa0, 0xd8, 0xa8, 8, 8, .discovery_type = 9, .pci = {{0x3246, 5, 1}}},
    {"zen", "l3", 1, ZEN_L3_COUNTERS, 0, AMD_L3_0, AMD_L3_0 + 1, 2, 2},
    {"zen", "df", 1, 16, 0, AMD_FABRIC0, AMD_FABRIC0 + 1, 2, 2},
    {"zen", "umc", ZEN_UMCS, ZEN_UMC_COUNTERS, 0, AMD_UMC0, AMD_UMC0 + 1, 2, 2,
     2 * ZEN_UMC_COUNTERS},
};

#define FOR_EACH_BOX(type, box)                                                             \
    for (const struct box_type *type = box_types; type < box_types + ARRAY_SIZE(box_types); \
         type++)                                                                            \
        for (int box = 0; has_uncore(type->family) && box < type->boxes; box++)

/* Each package has one made-up PCI bus, and some memory that starts with the table of boxes. */
enum { PCI_DOMAIN = 1, MEMORY_ADDRESS = 0x70000000 };
static u8 pci_space[PACKAGES][256][0x400] __aligned(8);
static u8 device_memory[PACKAGES][0x2000] __aligned(8);

/* Alder Lake's two memory controllers lie behind its host bridge, and their counters run freely. */
enum { CONTROLLERS = 2, CONTROLLERS_ADDRESS = 0x71000000 };
static u8 controller_memory[CONTROLLERS][0x10000] __aligned(8);

void __iomem *simpmu_map(u64 address)
{
    if (address - CONTROLLERS_ADDRESS < sizeof controller_memory)
        return (u8 *)controller_memory + (address - CONTROLLERS_ADDRESS);
    address -= MEMORY_ADDRESS;
    return address < sizeof device_memory ? (u8 *)device_memory + address : NULL;
}

static int device_of(const struct box_type *type, int box)
{
    return PCI_DEVFN(type->pci[box].slot, type->pci[box].function);
}

static void *box_register(const struct box_type *type, int package, int box, u32 at)
{
    if (type->pci[0].id)
        return &pci_space[package][device_of(type, box)][at];
    at += box * type->box_step;
    return type->in_memory ? (void *)&device_memory[package][at]
                           : cell_in(&per_package[package], at);
}

/* The fields of a box's filters that an event obeys. The second filter is the upper half. */
static u64 filter_for(const struct box_type *type, int package, int box, u64 select)
{
    if (!type->filter)
        return 0;
    u64 *filters = box_register(type, package, box, type->filter);
    u8 event = select;
    if (has_uncore("spr"))
        return select & BIT(16) ? filters[0] : 0;
    if (!strcmp(type->unit, "pcu"))
        return event >= 0xb && event <= 0xe ? filters[0] & 0xffULL << 8 * (event - 0xb) : 0;
    u64 thread = select & BIT(19) ? 0x1ff : 0, state = event == 0x34 ? 0x3ff << 17 : 0;
    u64 link = event == 0x38 || event == 0x3b ? 0xf << 9 : 0;
    return (filters[0] & (thread | link | state)) |
           (event == 0x35 || event == 0x36 ? filters[1] << 32 : 0);
}

static void tick_box(const struct box_type *type, int package, int box, u64 ticks)
{
    /* Sapphire Rapids' general counters have no enable bit: any code but 0 counts. */
    bool plain = has_uncore("spr");
    u64 enable = strcmp(type->unit, "umc") ? SELECT_ENABLE : BIT_ULL(31),
        frozen = plain ? 1 : BIT(8);
    if (type->control && *(u32 *)box_register(type, package, box, type->control) & frozen)
        return;
    for (int n = 0; n < type->counters + !!type->fixed_select; n++) {
        bool fixed = n == type->counters;
        u32 at = fixed ? type->fixed_select : type->select + n * type->select_step;
        u32 count_at = fixed ? type->fixed_count : type->count + n * type->count_step;
        void *bits = box_register(type, package, box, at);
        u64 select = fixed || type->select_step == 4 ? *(u32 *)bits : *(u64 *)bits;
        if (!(plain ? select : select & enable))
            continue;
        u64 extra = fixed ? 0 : filter_for(type, package, box, select);
        struct advance what = {type->unit,
                               package,
                               box,
                               fixed ? 32 : n,
                               at + box * type->box_step,
                               extra ? type->filter + box * type->box_step : 0,
                               select,
                               extra,
                               ticks * rate(type->unit, fixed ? 0xff : select & ~enable, extra)};
        advance(box_register(type, package, box, count_at), what);
    }
}

/* They count requests, reads and writes, which Linux calls 10ff, 20ff and 30ff. */
static void tick_controllers(u64 ticks)
{
    static const u32 counts_at[] = {0xd840, 0xd858, 0xd8a0};
    for (int box = 0; box < CONTROLLERS; box++)
        for (int n = 0; n < ARRAY_SIZE(counts_at); n++)
            *(u64 *)&controller_memory[box][counts_at[n]] +=
                ticks * rate("imc", 0x10ff + 0x1000 * n, 0);
}

static int package_count(void)
{
    return min_t(int, topology_max_packages(), PACKAGES);
}

static void tick_packages(u64 ticks)
{
    if (sim_controllers)
        tick_controllers(ticks);
    for (int package = 0; package < package_count(); package++) {
        FOR_EACH_BOX(type, box)
        tick_box(type, package, box, ticks);
        for (int i = 0; i < ARRAY_SIZE(energy_counters); i++) {
            u64 *count = cell_in(&per_package[package], energy_counters[i].msr);
            *count = (u32)(*count + ticks * rate(energy_counters[i].name, 0, 0));
        }
    }
}
