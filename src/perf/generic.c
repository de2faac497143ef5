/* perf's names for the kernel's generic events, where the data has no alias of that spelling. */
#include "perf/spelling.h"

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
enum { DUMMY = 9, BPF_OUTPUT = 10, LIST_SIZE = 72 };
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

/* Takes one of the spellings, and the dash after it, from the start of `rest`. -1 if none is there.
 */
static int take_word(struct pmk_input *rest, const char (*lists)[LIST_SIZE], int count)
{
    for (int number = 0; number < count; number++) {
        for (struct pmk_input list = {lists[number], strlen(lists[number])}; list.length;) {
            struct pmk_input word = pmk_take_part(&list, " ");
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

pmk_status pmk_read_generic(struct pmk_job *job, struct pmk_input text)
{
    char usual[64];
    struct pmk_text name = pmk_text_start(usual, sizeof usual);
    uint64_t config;
    int pmu, event;
    if (!job->as_perf)
        return PMK_ERR_UNKNOWN_EVENT;
    if (read_cache(text, &config) && write_cache(&name, config) &&
        !pmk_find_ordinary(job->context, usual, &pmu, &event, NULL))
        return pmk_read_rewritten(job, usual);
    for (config = DUMMY; config <= BPF_OUTPUT; config++) {
        if (!pmk_spells(text.bytes, text.length, software[config]))
            continue;
        name = pmk_text_start(usual, sizeof usual);
        pmk_text_addf(&name, "software/config=%d/%.*s", (int)config, (int)job->letters.span.length,
                      job->text + job->letters.span.start);
        struct pmk_job inner = *job;
        inner.text = usual;
        pmk_status status = pmk_read_slashes(&inner, (struct pmk_input){usual, name.length});
        job->count = inner.count;
        return status;
    }
    return PMK_ERR_UNKNOWN_EVENT;
}
