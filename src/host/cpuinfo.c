/* A machine's identity from procfs and sysfs. The keys of cpuinfo tell the architecture, so any
 * build reads any machine's. */
#include "base/text.h"
#include "host/internal.h"

#include <limits.h>

/* The numbers that cpuinfo gives for one CPU. */
enum number {
    X86_FAMILY,
    X86_MODEL,
    X86_STEPPING,
    ARM_IMPLEMENTER,
    ARM_VARIANT,
    ARM_PART,
    ARM_REVISION,
    RISCV_VENDOR,
    RISCV_ARCHITECTURE,
    RISCV_IMPLEMENTATION,
    NUMBER_COUNT
};

static const char number_keys[NUMBER_COUNT][16] = {
    [X86_FAMILY] = "cpu family",      [X86_MODEL] = "model",
    [X86_STEPPING] = "stepping",      [ARM_IMPLEMENTER] = "CPU implementer",
    [ARM_VARIANT] = "CPU variant",    [ARM_PART] = "CPU part",
    [ARM_REVISION] = "CPU revision",  [RISCV_VENDOR] = "mvendorid",
    [RISCV_ARCHITECTURE] = "marchid", [RISCV_IMPLEMENTATION] = "mimpid",
};

struct reader {
    struct pmk_host *host;
    bool done; /* the architecture has one identity, and it is known */
    bool is_ia64, is_s390;
    uint64_t s390[PMK_ID_PARTS];
    char x86_vendor[PMK_VENDOR_SIZE];
    int cpu;
    uint32_t seen; /* a bit for each of `numbers` */
    uint64_t numbers[NUMBER_COUNT];
};

static bool is(const char *text, const char *expected)
{
    return strcmp(text, expected) == 0;
}

/* Reads the number at the start of `text`. Returns what follows it, or NULL if there is none. */
static const char *take_number(const char *text, unsigned base, uint64_t *value)
{
    size_t length = strspn(text, base == 10 ? "0123456789" : "0123456789abcdefABCDEFx");
    return pmk_parse_number(text, length, base, value) ? text + length : NULL;
}

static const char *take_number_after(const char *text, const char *label, unsigned base,
                                     uint64_t *value)
{
    const char *found = text ? strstr(text, label) : NULL;
    return found ? take_number(found + strlen(label), base, value) : NULL;
}

static void add_only_identity(struct reader *reader, struct pmk_cpu_id id)
{
    pmk_host_add_core_type(reader->host, &id, -1);
    reader->done = true;
}

static bool has(const struct reader *reader, enum number first, enum number second)
{
    return reader->seen >> first & reader->seen >> second & 1;
}

static void finish_cpu(struct reader *reader)
{
    const uint64_t *n = reader->numbers;
    if (*reader->x86_vendor && has(reader, X86_FAMILY, X86_MODEL)) {
        add_only_identity(
            reader, pmk_make_id(reader->x86_vendor, n[X86_FAMILY], n[X86_MODEL], n[X86_STEPPING]));
    } else if (has(reader, ARM_IMPLEMENTER, ARM_PART)) {
        struct pmk_cpu_id id = pmk_make_id("arm", n[ARM_IMPLEMENTER] & 0xff, n[ARM_PART] & 0xfff,
                                           (n[ARM_VARIANT] & 0xf) << 4 | (n[ARM_REVISION] & 0xf));
        pmk_host_add_core_type(reader->host, &id, reader->cpu);
    } else if (has(reader, RISCV_VENDOR, RISCV_ARCHITECTURE)) {
        struct pmk_cpu_id id =
            pmk_make_id("riscv", n[RISCV_VENDOR], n[RISCV_ARCHITECTURE], n[RISCV_IMPLEMENTATION]);
        pmk_host_add_core_type(reader->host, &id, reader->cpu);
    }
    reader->seen = 0;
    memset(reader->numbers, 0, sizeof reader->numbers);
}

static void read_number(struct reader *reader, const char *key, const char *value)
{
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        if (!is(key, number_keys[i]))
            continue;
        if (reader->seen >> i & 1) { /* the next CPU, in a file without `processor` lines */
            finish_cpu(reader);
            reader->cpu = -1;
        }
        if (pmk_parse_number(value, strlen(value), 0, &reader->numbers[i]))
            reader->seen |= 1U << i;
    }
}

static void add_named_identity(struct reader *reader, const char *prefix, const char *name)
{
    char vendor[PMK_VENDOR_SIZE];
    struct pmk_text text = pmk_text_start(vendor, sizeof vendor);
    pmk_text_add(&text, prefix);
    for (; *name && *name != ' '; name++)
        pmk_text_addf(&text, "%c", pmk_lower(*name));
    add_only_identity(reader, pmk_make_id(vendor, 0, 0, 0));
}

/* "MIPS 74Kc V4.12": the letter after the K only tells whether there is an FPU. */
static void read_mips_model(struct reader *reader, const char *value)
{
    char name[PMK_VENDOR_SIZE];
    struct pmk_text text = pmk_text_start(name, sizeof name);
    const char *model = strstr(value, "MIPS ");
    model = model ? model + strlen("MIPS ") : value;
    size_t digits = strspn(model, "0123456789");
    pmk_text_add_bytes(&text, model, digits && model[digits] == 'K' ? digits + 1 : strlen(model));
    add_named_identity(reader, "mips:", name);
}

/* Older kernels name the first two families. */
static void read_ia64_family(struct reader *reader, const char *value)
{
    uint64_t family = is(value, "Itanium") ? 0x07 : is(value, "Itanium 2") ? 0x1f : 0;
    if (family || take_number(value, 10, &family))
        add_only_identity(reader, pmk_make_id("ia64", family, 0, 0));
}

/* "2.2 (pvr 004e 1202)" */
static void read_pvr(struct reader *reader, const char *value)
{
    uint64_t version, revision;
    if (take_number_after(take_number_after(value, "(pvr ", 16, &version), " ", 16, &revision))
        add_only_identity(reader, pmk_make_id("pvr", version & 0xffff, revision & 0xffff, 0));
}

static bool read_cpuinfo_line(void *state, const char *key, const char *value)
{
    struct reader *reader = state;
    uint64_t cpu;
    if (is(key, "processor")) {
        finish_cpu(reader);
        reader->cpu = take_number(value, 10, &cpu) && cpu <= INT_MAX ? (int)cpu : -1;
    } else if (is(key, "vendor_id") && is(value, "IBM/S390")) {
        reader->is_s390 = true;
    } else if (is(key, "vendor_id")) {
        struct pmk_text text = pmk_text_start(reader->x86_vendor, sizeof reader->x86_vendor);
        pmk_text_add(&text, value);
    } else if (reader->is_s390) {
        reader->done = take_number_after(value, "machine = ", 10, &reader->s390[0]) != NULL;
    } else if (is(key, "arch")) {
        reader->is_ia64 = is(value, "IA-64");
    } else if (reader->is_ia64 && is(key, "family")) {
        read_ia64_family(reader, value);
    } else if (is(key, "revision")) {
        read_pvr(reader, value);
    } else if (is(key, "pmu")) {
        add_named_identity(reader, "sparc:", value);
    } else if (is(key, "cpu model")) {
        read_mips_model(reader, value);
    } else {
        read_number(reader, key, value);
    }
    return !reader->done;
}

static bool read_s390_line(void *state, const char *key, const char *value)
{
    uint64_t *parts = state;
    if (is(key, "Type"))
        return !take_number(value, 10, &parts[0]);
    if (!is(key, "CPU-MF") || !strstr(value, "Counter facility"))
        return true;
    take_number_after(take_number_after(value, "version=", 10, &parts[1]), ".", 10, &parts[2]);
    return false;
}

static void identify_s390(struct reader *reader)
{
    pmk_host_scan(reader->host, "/proc/sysinfo", read_s390_line, reader->s390);
    if (!reader->s390[0])
        return;
    pmk_host_scan(reader->host, "/proc/service_levels", read_s390_line, reader->s390);
    add_only_identity(reader,
                      pmk_make_id("s390", reader->s390[0], reader->s390[1], reader->s390[2]));
}

struct chip_search {
    struct reader *reader;
    const struct pmk_attached_chip *chip;
};

/* A node of the device tree is named KIND@ADDRESS. */
static bool visit_node(void *state, const char *name)
{
    const struct chip_search *search = state;
    size_t length = strlen(search->chip->node);
    if (strncmp(name, search->chip->node, length) != 0 || name[length] != '@')
        return true;
    add_only_identity(search->reader, pmk_make_id(search->chip->identity, 0, 0, 0));
    return false;
}

static void identify_attached_chips(struct reader *reader)
{
    struct chip_search search = {.reader = reader};
    for (size_t i = 0; (search.chip = pmk_attached_chip(i)); i++)
        if (is(reader->host->core_types[0].id.vendor, search.chip->cpu_vendor))
            pmk_host_list(reader->host, "/proc/device-tree", visit_node, &search);
}

/* Arm publishes each MIDR in sysfs too, which serves where /proc is hidden. */
static void identify_from_midr_files(struct pmk_host *host)
{
    for (int cpu = 0;; cpu++) {
        char path[128], midr[32];
        uint64_t value;
        struct pmk_text text = pmk_text_start(path, sizeof path);
        pmk_text_addf(&text, PMK_CPU_FOLDER "/cpu%d", cpu);
        if (pmk_host_probe(host, path))
            return;
        pmk_text_add(&text, "/regs/identification/midr_el1");
        if (!pmk_host_read(host, path, midr, sizeof midr) && take_number(midr, 16, &value)) {
            struct pmk_cpu_id id = pmk_id_from_midr(value);
            pmk_host_add_core_type(host, &id, cpu);
        }
    }
}

int pmk_identify_from_files(struct pmk_host *host)
{
    struct reader reader = {.host = host, .cpu = -1};
    int failure = pmk_host_scan(host, "/proc/cpuinfo", read_cpuinfo_line, &reader);
    finish_cpu(&reader);
    if (!host->core_type_count)
        identify_s390(&reader);
    if (!host->core_type_count)
        identify_from_midr_files(host);
    identify_attached_chips(&reader);
    return failure;
}
