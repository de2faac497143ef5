/* CPU identities as text, in the forms that perf uses. */
#include "base/bits.h"
#include "base/error.h"
#include "host/internal.h"

#include <inttypes.h>

enum { MAX_WORDS = 8, MAX_TEXT = 256 };

struct word {
    const char *bytes;
    size_t length;
};

bool pmk_host_add_core_type(struct pmk_host *host, const struct pmk_cpu_id *id, int cpu)
{
    for (size_t i = 0; i < host->core_type_count; i++)
        if (memcmp(&host->core_types[i].id, id, sizeof *id) == 0)
            return true;
    if (host->core_type_count == PMK_MAX_CORE_TYPES)
        return false;
    host->core_types[host->core_type_count++] = (struct pmk_core_type){*id, cpu};
    return true;
}

struct pmk_cpu_id pmk_make_id(const char *vendor, uint64_t first, uint64_t second, uint64_t third)
{
    struct pmk_cpu_id id = {.part = {first, second, third}};
    /* The vendor comes from a file or a hypervisor, and goes into messages. */
    for (size_t i = 0; vendor[i] && i < sizeof id.vendor - 1; i++)
        id.vendor[i] = (char)(vendor[i] > ' ' && vendor[i] <= '~' ? vendor[i] : '_');
    return id;
}

struct pmk_cpu_id pmk_id_from_midr(uint64_t midr)
{
    return pmk_make_id("arm", midr >> 24 & 0xff, midr >> 4 & 0xfff,
                       (midr >> 16 & 0xf0) | (midr & 0xf));
}

const struct pmk_attached_chip *pmk_attached_chip(size_t index)
{
    static const struct pmk_attached_chip chips[] = {{"torrent", "pvr", "hfi-iohub"}};
    return index < PMK_COUNT_OF(chips) ? &chips[index] : NULL;
}

const struct pmk_attached_chip *pmk_attached_chip_named(const char *bytes, size_t length)
{
    const struct pmk_attached_chip *chip = pmk_attached_chip(0);
    for (size_t next = 1; chip && !pmk_spells(bytes, length, chip->identity); next++)
        chip = pmk_attached_chip(next);
    return chip;
}

static bool is_attached_chip(const struct pmk_cpu_id *id)
{
    return pmk_attached_chip_named(id->vendor, strlen(id->vendor));
}

void pmk_host_format_id(const struct pmk_cpu_id *id, char *buffer, size_t size)
{
    struct pmk_text text = pmk_text_start(buffer, size);
    uint64_t a = id->part[0], b = id->part[1], c = id->part[2];
    if (strcmp(id->vendor, "arm") == 0)
        pmk_text_addf(&text, "0x%08" PRIx64, a << 24 | c >> 4 << 20 | 0xf0000 | b << 4 | (c & 0xf));
    else if (strcmp(id->vendor, "pvr") == 0)
        pmk_text_addf(&text, "pvr:0x%08" PRIx64, a << 16 | b);
    else if (strcmp(id->vendor, "s390") == 0)
        pmk_text_addf(&text, "IBM,%" PRIu64 ",%" PRIu64 ".%" PRIu64, a, b, c);
    else if (strcmp(id->vendor, "riscv") == 0)
        pmk_text_addf(&text, "0x%" PRIx64 "-0x%" PRIx64 "-0x%" PRIx64, a, b, c);
    else if (strcmp(id->vendor, "ia64") == 0)
        pmk_text_addf(&text, "ia64:%" PRIu64, a);
    else if (strchr(id->vendor, ':') || is_attached_chip(id))
        pmk_text_add(&text, id->vendor);
    else
        pmk_text_addf(&text, "%s-%" PRIu64 "-%" PRIX64 "-%" PRIX64, id->vendor, a, b, c);
}

void pmk_host_format_ids(const struct pmk_host *host, char *buffer, size_t size)
{
    struct pmk_text text = pmk_text_start(buffer, size);
    for (size_t i = 0; i < host->core_type_count; i++) {
        char id[PMK_ID_TEXT_SIZE];
        pmk_host_format_id(&host->core_types[i].id, id, sizeof id);
        pmk_text_addf(&text, "%s%s", i ? "+" : "", id);
    }
}

/* Returns how many words `whole` has between separators; no more than MAX_WORDS are stored. */
static size_t split(struct word whole, char separator, struct word words[MAX_WORDS])
{
    for (size_t count = 0;; count++) {
        const char *end = memchr(whole.bytes, separator, whole.length);
        size_t length = end ? (size_t)(end - whole.bytes) : whole.length;
        if (count < MAX_WORDS)
            words[count] = (struct word){whole.bytes, length};
        if (!end)
            return count + 1;
        whole = (struct word){end + 1, whole.length - length - 1};
    }
}

static bool take_prefix(struct word *word, const char *prefix)
{
    size_t length = strlen(prefix);
    if (word->length < length || !pmk_spells(word->bytes, length, prefix))
        return false;
    *word = (struct word){word->bytes + length, word->length - length};
    return true;
}

static bool number(struct word word, unsigned base, uint64_t max, uint64_t *value)
{
    return pmk_parse_number(word.bytes, word.length, base, value) && *value <= max;
}

/* Each parser returns NULL, or advice on how to write what the user seems to mean. */
#define ALL_FORMS                                                                           \
    "write it like GenuineIntel-6-BA-2, AuthenticAMD-25-61-2, 0x410fd490 (an Arm MIDR), "   \
    "pvr:0x004e1202, IBM,3931,3.7, 0x489-0x8000000000000007-0x0 (RISC-V), sparc:niagara2, " \
    "mips:74k or ia64:31"

static const char *parse_x86(const struct word *words, size_t count, struct pmk_cpu_id *id)
{
    static const char vendors[][13] = {"GenuineIntel", "AuthenticAMD", "HygonGenuine",
                                       "CentaurHauls", "Shanghai"};
    for (size_t i = 0; i < PMK_COUNT_OF(vendors); i++) {
        if (!pmk_spells(words[0].bytes, words[0].length, vendors[i]))
            continue;
        *id = pmk_make_id(vendors[i], 0, 0, 0);
        if (count < 3 || count > 4 || !number(words[1], 10, 0xf + 0xff, &id->part[0]) ||
            !number(words[2], 16, 0xff, &id->part[1]) ||
            (count == 4 && !number(words[3], 16, 0xf, &id->part[2])))
            return "write VENDOR-FAMILY-MODEL[-STEPPING] with the family in decimal and the rest "
                   "in hex: family 6, model 186, stepping 2 is GenuineIntel-6-BA-2";
        return NULL;
    }
    return ALL_FORMS;
}

static const char *parse_riscv(const struct word *words, size_t count, struct pmk_cpu_id *id)
{
    *id = pmk_make_id("riscv", 0, 0, 0);
    for (size_t i = 0; i < count; i++)
        if (count > PMK_ID_PARTS || !number(words[i], 16, UINT64_MAX, &id->part[i]))
            return "write mvendorid, marchid and mimpid in hex: 0x489-0x8000000000000007-0x0";
    return NULL;
}

static const char *parse_pvr(struct word word, struct pmk_cpu_id *id)
{
    uint64_t pvr;
    if (!number(word, 16, UINT32_MAX, &pvr) || pvr <= 0xffff)
        return "give the whole processor version register in hex: pvr:0x004e1202";
    *id = pmk_make_id("pvr", pvr >> 16, pvr & 0xffff, 0);
    return NULL;
}

/* perf writes a bare PVR too. In a MIDR, those bits would name no implementer. */
static const char *parse_register(struct word word, struct pmk_cpu_id *id)
{
    uint64_t value;
    if (!number(word, 16, UINT32_MAX, &value) || value >> 16 < 0xf)
        return "give the whole MIDR in hex, such as 0x410fd490; join several with +";
    if (value >> 24 == 0 && value >> 20 != 0)
        return parse_pvr(word, id);
    *id = pmk_id_from_midr(value);
    return NULL;
}

/* perf writes "IBM,3931,704,A01,3.7,002f". Only the type and the versions matter. */
static const char *parse_s390(struct word word, struct pmk_cpu_id *id)
{
    struct word words[MAX_WORDS], versions[MAX_WORDS];
    size_t count = split(word, ',', words);
    *id = pmk_make_id("s390", 0, 0, 0);
    bool valid = count <= MAX_WORDS && number(words[0], 10, 9999, &id->part[0]);
    for (size_t i = 1; valid && i < count; i++) {
        size_t parts = split(words[i], '.', versions);
        valid = parts == 1 || (parts == 2 && number(versions[0], 10, 0xffff, &id->part[1]) &&
                               number(versions[1], 10, 0xffff, &id->part[2]));
    }
    return valid ? NULL : "give the machine type and the counter facility's versions: IBM,3931,3.7";
}

static const char *parse_named(struct word whole, struct word name, struct pmk_cpu_id *id)
{
    char vendor[PMK_VENDOR_SIZE] = "";
    if (!name.length || whole.length >= sizeof vendor)
        return "name the PMU as /proc/cpuinfo does: sparc:niagara2, mips:74k";
    for (size_t i = 0; i < whole.length; i++)
        vendor[i] = pmk_lower(whole.bytes[i]);
    *id = pmk_make_id(vendor, 0, 0, 0);
    return NULL;
}

static const char *parse_identity(struct word whole, struct pmk_cpu_id *id)
{
    struct word rest = whole, words[MAX_WORDS];
    if (take_prefix(&rest, "pvr:"))
        return parse_pvr(rest, id);
    if (take_prefix(&rest, "IBM,") || take_prefix(&rest, "s390:"))
        return parse_s390(rest, id);
    if (take_prefix(&rest, "sparc:") || take_prefix(&rest, "mips:") ||
        pmk_attached_chip_named(whole.bytes, whole.length))
        return parse_named(whole, rest, id);
    if (take_prefix(&rest, "ia64:")) {
        *id = pmk_make_id("ia64", 0, 0, 0);
        return number(rest, 0, 0xff, &id->part[0]) ? NULL : "give the family: ia64:31";
    }
    size_t count = split(whole, '-', words);
    if (!take_prefix(&rest, "0x"))
        return parse_x86(words, count, id);
    return count > 1 ? parse_riscv(words, count, id) : parse_register(whole, id);
}

/* Only registers in hex are joined: s390 has commas inside, and SPARC has "ultra3+". */
static size_t identity_length(const char *text)
{
    struct word word = {text, strlen(text)};
    bool joins = take_prefix(&word, "0x") || take_prefix(&word, "pvr:");
    return joins ? strcspn(text, "+,") : strlen(text);
}

static struct word without_spaces(const char *bytes, size_t length)
{
    while (length && strchr(" \t\r\n", bytes[length - 1]))
        length--;
    return (struct word){bytes, length};
}

static const char *add_identity(struct pmk_host *host, struct word word)
{
    struct pmk_cpu_id id;
    const char *advice = parse_identity(word, &id);
    if (advice)
        return advice;
    if (host->core_type_count && strcmp(id.vendor, host->core_types[0].id.vendor) != 0 &&
        !is_attached_chip(&id))
        return "the cores of one machine have one architecture";
    return pmk_host_add_core_type(host, &id, -1) ? NULL : "name at most 8 kinds of core";
}

pmk_status pmk_identify_from_text(struct pmk_host *host, const char *text, pmk_error *error)
{
    if (strnlen(text, MAX_TEXT + 1) > MAX_TEXT)
        return pmk_fail(error, PMK_ERR_LIMIT, "a CPU identity has at most %d bytes", MAX_TEXT);
    for (const char *next = text;; next++) {
        next += strspn(next, " \t");
        size_t length = identity_length(next);
        const char *advice = add_identity(host, without_spaces(next, length));
        if (advice) {
            pmk_status status =
                pmk_fail(error, PMK_ERR_VALUE, "\"%s\" is not a CPU identity", text);
            pmk_hint(error, "%s", advice);
            return status;
        }
        next += length;
        if (!*next)
            return PMK_OK;
    }
}
