#include "stat/parts.h"

#include <math.h>
#include <stdlib.h>

/* perf takes a machine that names no die or node to have one. */
static int or_zero(int32_t number)
{
    return number == PMK_HOST_UNKNOWN ? 0 : number;
}

static struct stat_label label_of_cpu(enum results_split split, const pmk_cpu_info *cpu)
{
    struct stat_label label;
    struct pmk_text text = pmk_text_start(label.text, sizeof label.text);
    if (split == RESULTS_BY_CPU)
        pmk_text_addf(&text, "CPU%d", cpu->cpu);
    else if (split == RESULTS_BY_NODE)
        pmk_text_addf(&text, "N%d", or_zero(cpu->node));
    else if (results_sums_cpus(split))
        pmk_text_addf(&text, "S%d", or_zero(cpu->package));
    if (split == RESULTS_BY_DIE || split == RESULTS_BY_CORE)
        pmk_text_addf(&text, "-D%d", or_zero(cpu->die));
    if (split == RESULTS_BY_CORE)
        pmk_text_addf(&text, "-C%d", cpu->core == PMK_HOST_UNKNOWN ? cpu->cpu : cpu->core);
    return label;
}

struct stat_label stat_label_of(const pmk_context *context, enum results_split split,
                                const pmk_part_info *part)
{
    struct stat_label label = {""};
    if (split == RESULTS_BY_THREAD && part->thread >= 0)
        snprintf(label.text, sizeof label.text, "%.64s-%d", part->thread_name, part->thread);
    if (split == RESULTS_TOTAL || split == RESULTS_BY_THREAD || part->cpu < 0)
        return label;
    pmk_cpu_info cpu = {.size = sizeof cpu};
    if (split == RESULTS_BY_CPU || pmk_cpu_get(context, part->cpu, &cpu) != PMK_OK ||
        cpu.cpu != part->cpu)
        return label_of_cpu(RESULTS_BY_CPU, &(pmk_cpu_info){.cpu = part->cpu});
    return label_of_cpu(split, &cpu);
}

/* Whether a list such as "0-3,8" has this CPU. The library refuses a list that is malformed. */
static bool is_listed(const char *list, int cpu)
{
    for (const char *at = list; at && *at;) {
        char *end;
        long first = strtol(at, &end, 10), last = *end == '-' ? strtol(end + 1, &end, 10) : first;
        if (end != at && cpu >= first && cpu <= last)
            return true;
        at = *end ? end + 1 : end;
    }
    return !list;
}

struct cpu {
    pmk_cpu_info info;
    int part; /* a number for the part that it is in, or -1 if it is not counted */
};

struct machine {
    struct cpu *cpus;
    size_t count;
    int part_count;
};

static struct machine read_machine(const struct stat_job *job)
{
    struct machine machine = {0};
    struct results labels = {0};
    size_t capacity = 0;
    pmk_cpu_info info = {.size = sizeof info};
    for (int next = 0; pmk_cpu_get(job->cli->context, next, &info) == PMK_OK; next = info.cpu + 1) {
        struct cpu cpu = {info, -1};
        if (is_listed(job->target->options.cpus, info.cpu)) {
            struct stat_label label = label_of_cpu(job->split, &info);
            struct results_part *part =
                results_part(&labels, (struct results_key){.label = label.text});
            cpu.part = (int)(part - labels.parts);
        }
        machine.cpus = cli_grow(machine.cpus, &capacity, machine.count + 1, sizeof cpu);
        machine.cpus[machine.count++] = cpu;
    }
    machine.part_count = (int)labels.part_count;
    results_free(&labels);
    return machine;
}

/* The first CPU of the same core or package as CPU number `i`. */
static size_t first_beside(const struct machine *machine, size_t i, pmk_scope unit)
{
    const pmk_cpu_info *own = &machine->cpus[i].info;
    size_t first = 0;
    while (unit == PMK_SCOPE_CORE ? machine->cpus[first].info.first_thread != own->first_thread
                                  : machine->cpus[first].info.package != own->package)
        first++;
    return first;
}

static bool keeps_whole(const struct machine *machine, pmk_scope unit)
{
    for (size_t i = 0; i < machine->count; i++)
        if (machine->cpus[i].part != machine->cpus[first_beside(machine, i, unit)].part)
            return false;
    return true;
}

static pmk_scope scope_of(const struct machine *machine)
{
    size_t in_first = 0;
    for (size_t i = 0; i < machine->count; i++)
        in_first += machine->cpus[i].part == 0;
    if (in_first == machine->count)
        return PMK_SCOPE_MACHINE;
    return keeps_whole(machine, PMK_SCOPE_PACKAGE) ? PMK_SCOPE_PACKAGE
           : keeps_whole(machine, PMK_SCOPE_CORE)  ? PMK_SCOPE_CORE
                                                   : PMK_SCOPE_THREAD;
}

/* Frees `counts`, and gives the number that all of them have, or NaN. */
static double take_common_count(int *counts, int part_count)
{
    double count = counts[0];
    for (int p = 1; p < part_count; p++)
        count = counts[p] == counts[0] ? count : NAN;
    free(counts);
    return count;
}

/* How many CPUs each part has; NaN if the parts differ in that. */
static double count_cpus(const struct machine *machine)
{
    int *counts = cli_allocate((size_t)machine->part_count, sizeof *counts);
    for (size_t i = 0; i < machine->count; i++)
        if (machine->cpus[i].part >= 0)
            counts[machine->cpus[i].part]++;
    return take_common_count(counts, machine->part_count);
}

/* The same for the packages that each part reaches into, and for all of their cores. A part gets
 * the uncore's counts of those whole packages. */
static double count_in_packages(const struct machine *machine, pmk_scope unit)
{
    size_t parts = (size_t)machine->part_count;
    int *counts = cli_allocate(parts, sizeof *counts);
    size_t *last_package = cli_allocate(parts, sizeof *last_package); /* its first CPU, plus 1 */
    for (size_t first = 0; first < machine->count; first++) {
        if (first_beside(machine, first, PMK_SCOPE_PACKAGE) != first)
            continue;
        int package = machine->cpus[first].info.package, size = 0;
        for (size_t i = first; i < machine->count; i++)
            size += machine->cpus[i].info.package == package && first_beside(machine, i, unit) == i;
        for (size_t i = first; i < machine->count; i++) {
            int part = machine->cpus[i].part;
            if (machine->cpus[i].info.package != package || part < 0 ||
                last_package[part] == first + 1)
                continue;
            last_package[part] = first + 1;
            counts[part] += size;
        }
    }
    free(last_package);
    return take_common_count(counts, machine->part_count);
}

/* A formula that divides by the number of CPUs or packages means those that were counted. The cores
 * go with the packages, since formulas ask for the cores in each. */
static void describe_cpus(struct stat_job *job)
{
    struct results *results = &job->results;
    struct machine machine = read_machine(job);
    results->scope = scope_of(&machine);
    if (results->scope != PMK_SCOPE_MACHINE) {
        results_set_constant(&results->constants, "cpus", count_cpus(&machine));
        results_set_constant(&results->constants, "cores",
                             count_in_packages(&machine, PMK_SCOPE_CORE));
        results_set_constant(&results->constants, "packages",
                             count_in_packages(&machine, PMK_SCOPE_PACKAGE));
    }
    free(machine.cpus);
}

void stat_describe_machine(struct stat_job *job)
{
    const pmk_context *context = job->cli->context;
    pmk_host_info host = {.size = sizeof host};
    if (pmk_host_get(context, &host) == PMK_OK && *host.cpuid)
        results_set_text(&job->results.cpuid, host.cpuid);
    results_take_host_constants(context, &job->results.constants);
    job->results.scope = PMK_SCOPE_THREAD;
    if (job->target->options.target == PMK_TARGET_CPUS)
        describe_cpus(job);
}
