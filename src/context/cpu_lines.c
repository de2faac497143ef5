/* Matching a CPU's identity with the `cpu` lines of the data. */
#include "context/context.h"

static bool fits(const struct pmk_table *table, const struct pmk_cpu *cpu,
                 const struct pmk_cpu_id *id)
{
    for (int part = 0; part < PMK_ID_PARTS; part++)
        if (id->part[part] < cpu->low[part] || id->part[part] > cpu->high[part])
            return false;
    return !strcmp(pmk_at(table, cpu->vendor), id->vendor);
}

struct pmk_cpu_line pmk_next_cpu_line(const pmk_context *context, struct pmk_cpu_line line,
                                      const struct pmk_cpu_id *id)
{
    const struct pmk_loaded_table *loaded = line.cpu ? line.loaded : context->tables;
    for (; loaded < context->tables + context->table_count; loaded++, line.cpu = NULL) {
        const struct pmk_cpu *first = pmk_at(loaded->table, loaded->table->cpus);
        const struct pmk_cpu *end = first + loaded->table->cpu_count;
        for (const struct pmk_cpu *next = line.cpu ? line.cpu + 1 : first; next < end; next++)
            if (!id || fits(loaded->table, next, id))
                return (struct pmk_cpu_line){loaded, next};
    }
    return (struct pmk_cpu_line){0};
}

uint32_t pmk_cpu_traits(const pmk_context *context, const struct pmk_cpu_id *id)
{
    uint32_t traits = 0;
    for (struct pmk_cpu_line line = {0}; (line = pmk_next_cpu_line(context, line, id)).cpu;)
        traits |= line.cpu->traits;
    return traits;
}

static bool has_core_model(struct pmk_cpu_line line)
{
    const struct pmk_table *table = line.loaded->table;
    for (const uint32_t *offset = pmk_at(table, line.cpu->models); *offset; offset++)
        if (pmk_is_whole_core(pmk_at(table, *offset)))
            return true;
    return false;
}

/* Whether line `a` fits fewer CPUs than `b`, and so knows them better. */
static bool is_narrower(const struct pmk_cpu *a, const struct pmk_cpu *b)
{
    if (a->fallback != b->fallback)
        return b->fallback;
    for (int part = 0; part < PMK_ID_PARTS; part++)
        if (a->high[part] - a->low[part] != b->high[part] - b->low[part])
            return a->high[part] - a->low[part] < b->high[part] - b->low[part];
    return false;
}

struct pmk_cpu_line pmk_core_line(const pmk_context *context, const struct pmk_cpu_id *id)
{
    struct pmk_cpu_line best = {0};
    for (struct pmk_cpu_line line = {0}; (line = pmk_next_cpu_line(context, line, id)).cpu;)
        if (has_core_model(line) &&
            (!best.cpu || best.loaded != line.loaded || is_narrower(line.cpu, best.cpu)))
            best = line;
    if (best.cpu && best.cpu->fallback && pmk_cpu_traits(context, id) & PMK_CPU_NO_CORE_MODEL)
        return (struct pmk_cpu_line){0};
    return best;
}
