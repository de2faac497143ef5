/* The PCI devices and the table through which Linux finds Intel's boxes. */

static int read_config(struct pci_bus *bus, unsigned device, int at, int size, u32 *value)
{
    const u8 *space = pci_space[bus->number][device];
    *value = *(u16 *)space ? 0 : ~0U;
    if (*(u16 *)space && at + size <= sizeof pci_space[0][0])
        memcpy(value, space + at, size);
    return 0;
}

static int write_config(struct pci_bus *bus, unsigned device, int at, int size, u32 value)
{
    if (at >= 0x40 && at + size <= sizeof pci_space[0][0])
        memcpy(&pci_space[bus->number][device][at], &value, size);
    return 0;
}

/* Returns the device's configuration space, in words of 4 bytes. */
static u32 *__init plug_in(int package, int device, u16 id)
{
    u32 *words = (u32 *)pci_space[package][device];
    if (PCI_FUNC(device) && !*(u32 *)pci_space[package][device & ~7])
        plug_in(package, device & ~7, 0x2000);
    words[0] = PCI_VENDOR_ID_INTEL | id << 16;
    words[2] = PCI_CLASS_BRIDGE_HOST << 16; /* Linux then looks for extended capabilities */
    words[3] = 0x80 << 16;                  /* The slot has several functions */
    return words;
}

/* An entry is three words: the box's shape, its address, and its type and number. */
static void __init publish_boxes(int package)
{
    enum { STRIDE = 4 };
    u64 *table = (u64 *)device_memory[package], *entry = table;
    u64 memory = MEMORY_ADDRESS + package * sizeof device_memory[0], count = 0;
    FOR_EACH_BOX(type, box)
    {
        u64 space = type->pci[0].id ? 2 : type->in_memory;
        entry += STRIDE, count++;
        entry[0] = type->counters | (type->select - type->control) << 8 | 48 << 16 |
                   (type->count - type->control) << 24 | space << 62;
        entry[1] = type->control + box * type->box_step + (space == 1 ? memory : 0) +
                   (space == 2 ? PCI_DOMAIN << 28 | package << 20 | device_of(type, box) << 12 : 0);
        entry[2] = type->discovery_type | box << 16;
    }
    table[0] = STRIDE << 8 | count << 16;
    table[1] = 0x2ff0;
    u32 *device = plug_in(package, PCI_DEVFN(31, 0), 0x09a7);
    device[0x10 / 4] = memory;
    device[0x100 / 4] = 0x10023; /* A vendor's capability, */
    device[0x108 / 4] = 1;       /* which says that the first address is that of the table */
}

static void __init add_server_devices(int package)
{
    FOR_EACH_BOX(type, box)
    if (type->pci[0].id)
        plug_in(package, device_of(type, box), type->pci[box].id);
    if (has_uncore("spr"))
        publish_boxes(package);
    else
        plug_in(package, PCI_DEVFN(30, 3), 0x2083)[0x9c / 4] = BIT(CHAS) - 1;
    u32 *ubox = plug_in(package, 0, has_uncore("spr") ? 0x3250 : 0x2014);
    ubox[0xc0 / 4] = package;
    ubox[0xd4 / 4] = 076543210; /* Node n is package n */
}

static void __init add_bus(int package)
{
    static struct pci_ops operations = {.read = read_config, .write = write_config};
    static struct pci_sysdata domain = {.domain = PCI_DOMAIN, .node = NUMA_NO_NODE};
    if (sim_controllers)
        plug_in(package, 0, 0x4660)[0x48 / 4] = CONTROLLERS_ADDRESS | 1; /* Bit 0 enables it */
    else
        add_server_devices(package);
    pci_bus_add_devices(pci_scan_bus(package, &operations, &domain));
}
