/* On which CPUs a group is opened, and in which CPU's part its counts belong. */
#ifdef __linux__
#include "count/group.h"
#include "host/sharing.h"

static void find_sharing(struct pmk_opening *opening, int cpu, enum pmk_sharing part,
                         struct pmk_cpu_set *cpus)
{
    if (pmk_host_cpus_sharing(&opening->machine, cpu, part, cpus))
        return;
    *cpus = (struct pmk_cpu_set){0};
    pmk_cpus_add(cpus, cpu);
}

/* The CPUs through which a PMU that counts for the whole machine is read. */
static void find_readers(struct pmk_opening *opening, const struct pmk_planned_group *planned,
                         struct pmk_cpu_set *readers)
{
    struct pmk_cpu_set all = {0}, seen = {0}, package;
    if (!planned->cpus || !pmk_cpus_add_list(&all, planned->cpus))
        pmk_online_cpus(&all);
    *readers = planned->spread == PMK_ONCE_PER_PACKAGE ? seen : all;
    if (planned->spread != PMK_ONCE_PER_PACKAGE)
        return;
    PMK_EACH_CPU(cpu, &all)
    {
        if (pmk_cpu_set_has(&seen, cpu))
            continue;
        pmk_cpus_add(readers, cpu);
        find_sharing(opening, cpu, PMK_SHARING_PACKAGE, &package);
        pmk_cpus_join(&seen, &package);
    }
}

/* The kernel names one reader for each package, die, cache or core, but does not say for which. So
 * a reader serves the largest of these parts that holds no other reader. Gives the CPU of the
 * target that stands for it, or -1 if it serves none of them. */
static int cpu_served(struct pmk_opening *opening, const struct pmk_cpu_set *readers, int reader)
{
    const struct pmk_cpu_set *wanted = pmk_targets_cpus(&opening->targets);
    if (!opening->options.cpus || pmk_cpu_set_has(wanted, reader))
        return reader;
    bool known = false;
    for (enum pmk_sharing part = PMK_SHARING_PACKAGE; part <= PMK_SHARING_CORE; part++) {
        struct pmk_cpu_set cpus, inside = *readers;
        if (!pmk_host_cpus_sharing(&opening->machine, reader, part, &cpus))
            continue;
        known = true;
        pmk_cpus_keep(&inside, &cpus);
        pmk_cpus_keep(&cpus, wanted);
        if (pmk_cpu_set_count(&inside) == 1)
            return pmk_cpu_set_next(&cpus, 0);
    }
    return known ? -1 : reader;
}

static bool choose_readers(struct pmk_opening *opening, const struct pmk_planned_group *planned,
                           struct pmk_cpu_set *cpus)
{
    struct pmk_cpu_set readers;
    bool whole = true;
    find_readers(opening, planned, &readers);
    PMK_EACH_CPU(reader, &readers)
    {
        if (cpu_served(opening, &readers, reader) < 0) {
            whole = false;
            continue;
        }
        pmk_cpus_add(cpus, reader);
        if (planned->spread == PMK_ON_FIRST_CPU)
            break;
    }
    return whole;
}

static void add_siblings(struct pmk_opening *opening, struct pmk_cpu_set *cpus)
{
    struct pmk_cpu_set chosen = *cpus, core;
    PMK_EACH_CPU(cpu, &chosen)
    {
        find_sharing(opening, cpu, PMK_SHARING_CORE, &core);
        pmk_cpus_join(cpus, &core);
    }
}

bool pmk_choose_cpus(struct pmk_opening *opening, const struct pmk_planned_group *planned,
                     struct pmk_cpu_set *cpus)
{
    *cpus = (struct pmk_cpu_set){0};
    if (planned->cpu >= 0)
        pmk_cpus_add(cpus, planned->cpu);
    else if (planned->machine)
        return choose_readers(opening, planned, cpus);
    else if (!planned->cpus || !pmk_cpus_add_list(cpus, planned->cpus))
        *cpus = *pmk_targets_cpus(&opening->targets);
    if (!planned->machine)
        pmk_cpus_keep(cpus, pmk_targets_cpus(&opening->targets));
    if (planned->per_core && opening->options.cpus)
        add_siblings(opening, cpus);
    return true;
}

int pmk_part_cpu(struct pmk_opening *opening, const struct pmk_planned_group *planned,
                 const struct pmk_member *member, int cpu)
{
    struct pmk_cpu_set cpus;
    if (planned->machine && planned->cpu < 0 && opening->options.cpus) {
        find_readers(opening, planned, &cpus);
        return cpu_served(opening, &cpus, cpu);
    }
    if (!planned->per_core)
        return cpu;
    const struct pmk_cpu_set *wanted = pmk_targets_cpus(&opening->targets);
    if (!(member->encoding->flags & PMK_ENCODING_PER_CORE))
        return pmk_cpu_set_has(wanted, cpu) ? cpu : -1;
    find_sharing(opening, cpu, PMK_SHARING_CORE, &cpus);
    pmk_cpus_keep(&cpus, wanted);
    return pmk_cpu_set_next(&cpus, 0);
}
#endif
