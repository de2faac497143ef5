/* The x86 CPUID instruction, or its recorded answers. */
#include "base/text.h"
#include "host/internal.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

static bool run_cpuid(uint32_t leaf, uint32_t subleaf, uint32_t registers[4])
{
    __cpuid_count(leaf, subleaf, registers[0], registers[1], registers[2], registers[3]);
    return true;
}
#else
static bool run_cpuid(uint32_t leaf, uint32_t subleaf, uint32_t registers[4])
{
    (void)leaf, (void)subleaf, (void)registers;
    return false;
}
#endif

/* Reads exactly `count` hex numbers that are separated by spaces. */
static bool parse_words(const char *text, uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t word;
        size_t length = strcspn(text, " ");
        if (!pmk_parse_number(text, length, 16, &word) || word > UINT32_MAX)
            return false;
        words[i] = (uint32_t)word;
        text += length + strspn(text + length, " ");
    }
    return !*text;
}

struct leaf_search {
    uint32_t leaf, subleaf;
    uint32_t *registers;
    bool found;
};

/* A line is "LEAF SUBLEAF: EAX EBX ECX EDX". */
static bool match_leaf(void *state, const char *key, const char *value)
{
    struct leaf_search *search = state;
    uint32_t input[2];
    search->found = parse_words(key, input, 2) && input[0] == search->leaf &&
                    input[1] == search->subleaf && parse_words(value, search->registers, 4);
    return !search->found;
}

bool pmk_host_cpuid(const struct pmk_host *host, uint32_t leaf, uint32_t subleaf,
                    uint32_t registers[4])
{
    if (!host->root)
        return run_cpuid(leaf, subleaf, registers);
    struct leaf_search search = {leaf, subleaf, registers, false};
    pmk_host_scan(host, PMK_RECORDING_CPUID, match_leaf, &search);
    return search.found;
}

/* The twelve letters are in EBX, EDX and ECX. Some vendors pad theirs with spaces. */
static void spell_vendor(const uint32_t registers[4], char vendor[13])
{
    const uint32_t words[] = {registers[1], registers[3], registers[2]};
    size_t length = 0;
    for (int i = 0; i < 12; i++) {
        char letter = (char)(words[i / 4] >> (i % 4 * 8));
        if (letter != ' ')
            vendor[length++] = letter;
    }
    vendor[length] = '\0';
}

bool pmk_identify_from_cpuid(struct pmk_host *host)
{
    uint32_t basic[4], features[4];
    if (!pmk_host_cpuid(host, 0, 0, basic) || !pmk_host_cpuid(host, 1, 0, features))
        return false;
    uint32_t signature = features[0];
    uint32_t family = signature >> 8 & 0xf, model = signature >> 4 & 0xf;
    if (family == 0xf)
        family += signature >> 20 & 0xff;
    if (family >= 6)
        model |= signature >> 12 & 0xf0;
    char vendor[13];
    spell_vendor(basic, vendor);
    struct pmk_cpu_id id = pmk_make_id(vendor, family, model, signature & 0xf);
    return pmk_host_add_core_type(host, &id, -1);
}
