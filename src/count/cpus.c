#include "count/cpus.h"

#include "base/bits.h"
#include "base/text.h"

void pmk_cpus_add(struct pmk_cpus *cpus, int cpu)
{
    if (cpu >= 0 && cpu < PMK_MAX_CPUS)
        cpus->words[cpu / 64] |= (uint64_t)1 << cpu % 64;
}

bool pmk_cpus_has(const struct pmk_cpus *cpus, int cpu)
{
    return cpu >= 0 && cpu < PMK_MAX_CPUS && (cpus->words[cpu / 64] >> cpu % 64 & 1);
}

/* Reads a CPU's number and the spaces around it. */
static bool read_cpu(const char **text, uint64_t *cpu)
{
    const char *digits = *text + strspn(*text, " ");
    size_t length = strspn(digits, "0123456789");
    *text = digits + length + strspn(digits + length, " ");
    return pmk_parse_number(digits, length, 10, cpu) && *cpu < PMK_MAX_CPUS;
}

bool pmk_cpus_add_list(struct pmk_cpus *cpus, const char *list)
{
    for (;;) {
        uint64_t first, last;
        if (!read_cpu(&list, &first))
            return false;
        last = first;
        if (*list == '-') {
            list++;
            if (!read_cpu(&list, &last) || last < first)
                return false;
        }
        for (uint64_t cpu = first; cpu <= last; cpu++)
            pmk_cpus_add(cpus, (int)cpu);
        if (*list != ',')
            return !*list;
        list++;
    }
}

int pmk_cpus_next(const struct pmk_cpus *cpus, int cpu)
{
    for (int from = cpu + 1; from < PMK_MAX_CPUS; from += 64 - from % 64) {
        uint64_t rest = cpus->words[from / 64] >> from % 64;
        if (rest)
            return from + pmk_lowest_bit(rest);
    }
    return -1;
}

int pmk_cpus_missing(const struct pmk_cpus *cpus, const struct pmk_cpus *wanted)
{
    for (int i = 0; i < (int)PMK_COUNT_OF(cpus->words); i++)
        if (wanted->words[i] & ~cpus->words[i])
            return i * 64 + pmk_lowest_bit(wanted->words[i] & ~cpus->words[i]);
    return -1;
}

void pmk_cpus_keep(struct pmk_cpus *cpus, const struct pmk_cpus *allowed)
{
    for (size_t i = 0; i < PMK_COUNT_OF(cpus->words); i++)
        cpus->words[i] &= allowed->words[i];
}
