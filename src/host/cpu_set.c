/* Sets of CPUs, in the kernel's list form. */
#include "base/bits.h"
#include "base/text.h"
#include "host/facts.h"

#include <errno.h>

static bool take_cpu(const char **list, uint64_t *cpu)
{
    size_t length = strspn(*list, "0123456789");
    bool valid = pmk_parse_number(*list, length, 10, cpu) && *cpu < PMK_MAX_CPUS;
    *list += length;
    return valid;
}

bool pmk_cpu_set_parse(const char *list, struct pmk_cpu_set *set)
{
    *set = (struct pmk_cpu_set){{0}};
    while (*list) {
        uint64_t first, last;
        if (!take_cpu(&list, &first))
            return false;
        last = first;
        if (*list == '-') {
            list++;
            if (!take_cpu(&list, &last) || last < first)
                return false;
        }
        for (uint64_t cpu = first; cpu <= last; cpu++)
            set->words[cpu / 64] |= (uint64_t)1 << cpu % 64;
        if (*list && (*list++ != ',' || !*list))
            return false;
    }
    return true;
}

int pmk_cpu_set_next(const struct pmk_cpu_set *set, int cpu)
{
    for (cpu = cpu < 0 ? 0 : cpu; cpu < PMK_MAX_CPUS; cpu = (cpu | 63) + 1) {
        uint64_t rest = set->words[cpu / 64] >> cpu % 64;
        if (rest)
            return cpu + pmk_lowest_bit(rest);
    }
    return -1;
}

int pmk_cpu_set_count(const struct pmk_cpu_set *set)
{
    int count = 0;
    for (size_t i = 0; i < PMK_COUNT_OF(set->words); i++)
        count += pmk_bit_count(set->words[i]);
    return count;
}

int pmk_host_online_cpus(const struct pmk_host *host, struct pmk_cpu_set *set)
{
    char list[PMK_CPU_LIST_SIZE];
    int failure = pmk_host_read(host, PMK_CPU_FOLDER "/online", list, sizeof list);
    bool valid = pmk_cpu_set_parse(list, set);
    return failure ? failure : valid ? 0 : EINVAL;
}
