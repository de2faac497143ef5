/* perf's names for the kernel's generic events. */
#include "perf/generic.h"

#include "context/kernel.h"

/* Each string holds the spellings of one of the kernel's numbers, with the usual one first. */
static const char hardware[][24] = {
    "cycles",
    "instructions",
    "cache-references",
    "cache-misses",
    "branches",
    "branch-misses",
    "bus-cycles",
    "stalled-cycles-frontend",
    "stalled-cycles-backend",
    "ref-cycles",
};
static const char software[][20] = {
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
};
enum { LIST_SIZE = 72 };
static const char caches[][LIST_SIZE] = {
    "L1-dcache l1-d l1d L1-data",
    "L1-icache l1-i l1i L1-instruction",
    "LLC L2",
    "dTLB d-tlb Data-TLB",
    "iTLB i-tlb Instruction-TLB",
    "branch bpu btb bpc",
    "node",
};
static const char operations[][LIST_SIZE] = {
    "load loads read",
    "store stores write",
    "prefetch prefetches speculative-read speculative-load",
};
static const char results[][LIST_SIZE] = {"refs Reference ops access", "misses miss"};

/* Takes one of the spellings, and the dash after it, from the start of `rest`. -1 if none is
 * there. */
static int take_word(struct pmk_input *rest, const char (*lists)[LIST_SIZE], int count)
{
    for (int number = 0; number < count; number++) {
        for (const char *at = lists[number]; *at; at += *at == ' ') {
            struct pmk_input word = {at, strcspn(at, " ")};
            at += word.length;
            bool last = word.length == rest->length;
            if (!last && (word.length + 1 >= rest->length || rest->bytes[word.length] != '-'))
                continue;
            if (!strncmp(word.bytes, rest->bytes, word.length)) {
                *rest = (struct pmk_input){rest->bytes + word.length + !last,
                                           rest->length - word.length - !last};
                return number;
            }
        }
    }
    return -1;
}

/* CACHE[-OPERATION][-RESULT], where the defaults are loads and every access. */
static bool read_cache(struct pmk_input name, uint64_t *config)
{
    int cache = take_word(&name, caches, PMK_COUNT_OF(caches));
    int operation = take_word(&name, operations, PMK_COUNT_OF(operations));
    int result = take_word(&name, results, PMK_COUNT_OF(results));
    if (operation < 0)
        operation = take_word(&name, operations, PMK_COUNT_OF(operations));
    *config = (uint64_t)cache | (uint64_t)(operation > 0 ? operation : 0) << 8 |
              (uint64_t)(result > 0) << 16;
    return cache >= 0 && !name.length;
}

static void add_first_word(struct pmk_text *text, const char *list)
{
    pmk_text_add_bytes(text, list, strcspn(list, " "));
}

static bool write_cache(struct pmk_text *text, uint64_t config)
{
    uint64_t cache = config & 0xff, operation = config >> 8 & 0xff, result = config >> 16;
    if (cache >= PMK_COUNT_OF(caches) || operation >= PMK_COUNT_OF(operations) || result > 1)
        return false;
    add_first_word(text, caches[cache]);
    pmk_text_add(text, "-");
    add_first_word(text, result ? operations[operation] : strchr(operations[operation], ' ') + 1);
    pmk_text_add(text, result ? "-misses" : "");
    return true;
}

bool pmk_write_generic(struct pmk_text *text, int64_t type, uint64_t config)
{
    if (type == PMK_TYPE_CACHE)
        return write_cache(text, config);
    if (type == PMK_TYPE_HARDWARE && config < PMK_COUNT_OF(hardware))
        pmk_text_add(text, hardware[config]);
    else if (type == PMK_TYPE_SOFTWARE && config < PMK_COUNT_OF(software))
        pmk_text_add(text, software[config]);
    else
        return false;
    return true;
}

bool pmk_read_cache_name(struct pmk_input name, char usual[PMK_GENERIC_NAME_SIZE])
{
    struct pmk_text text = pmk_text_start(usual, PMK_GENERIC_NAME_SIZE);
    uint64_t config;
    return read_cache(name, &config) && write_cache(&text, config);
}

bool pmk_read_software_name(struct pmk_input name, uint64_t *config,
                            char usual[PMK_GENERIC_NAME_SIZE])
{
    struct pmk_text text = pmk_text_start(usual, PMK_GENERIC_NAME_SIZE);
    for (*config = 0; *config < PMK_COUNT_OF(software); ++*config)
        if (pmk_spells(name.bytes, name.length, software[*config]))
            return pmk_write_generic(&text, PMK_TYPE_SOFTWARE, *config);
    return false;
}
