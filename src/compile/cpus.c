/* Reads the `cpu` lines, which say what PMUs a CPU has. */
#include "compile/draft.h"

enum { MAX_RANGES = 4096 };

static const struct pmk_keyword traits[] = {
    {"device", PMK_CPU_DEVICE},
    {"pmu_by_cpus", PMK_CPU_PMU_BY_CPUS},
    {"mixed_cores", PMK_CPU_MIXED_CORES},
    {"no_core_model", PMK_CPU_NO_CORE_MODEL},
    {"", 0},
};

struct reader {
    const struct pmk_source *source;
    const struct pmk_line *line;
    size_t list_count; /* how many lists of numbers the line has */
    struct pmk_list *cpus;
};

static void read_range(const struct reader *reader, const char *text, uint64_t *low, uint64_t *high)
{
    const struct pmk_source *source = reader->source;
    struct pmk_list ends = pmk_split(source->arena, text, '-');
    *low = pmk_line_number(source, reader->line, ends.at[0], UINT64_MAX);
    *high = pmk_line_number(source, reader->line, ends.at[ends.count - 1], UINT64_MAX);
    if (ends.count > 2 || *low > *high)
        pmk_fault(source, reader->line, "\"%s\" is not a range", text);
}

/* Adds one record for each combination of the ranges from `part` on. */
static void add_cpus(const struct reader *reader, struct pmk_draft_cpu cpu, size_t part)
{
    struct pmk_arena *arena = reader->source->arena;
    if (part == PMK_ID_PARTS) {
        if (reader->cpus->count == MAX_RANGES)
            pmk_fault(reader->source, reader->line, "more than %d ranges of CPUs", MAX_RANGES);
        pmk_list_add(arena, reader->cpus,
                     memcpy(pmk_allocate(arena, sizeof cpu), &cpu, sizeof cpu));
        return;
    }
    const char *text = part < reader->list_count ? reader->line->terms[2 + part].key : "*";
    if (!strcmp(text, "*")) {
        cpu.record.high[part] = UINT64_MAX;
        add_cpus(reader, cpu, part + 1);
        return;
    }
    struct pmk_list ranges = pmk_split(arena, text, ',');
    for (size_t i = 0; i < ranges.count; i++) {
        read_range(reader, ranges.at[i], &cpu.record.low[part], &cpu.record.high[part]);
        add_cpus(reader, cpu, part + 1);
    }
}

/* A word after the colon: a model, `traits=` or `names=`. */
static void read_fact(const struct reader *reader, const struct pmk_term *term,
                      const struct pmk_map *by_name, struct pmk_draft_cpu *cpu)
{
    const struct pmk_source *source = reader->source;
    if (pmk_term_sets(term, "names")) {
        cpu->names = term->value;
    } else if (pmk_term_sets(term, "traits")) {
        struct pmk_list each = pmk_split(source->arena, term->value, ',');
        for (size_t i = 0; i < each.count; i++)
            cpu->record.traits |=
                (uint16_t)pmk_line_keyword(source, reader->line, traits, each.at[i]);
    } else {
        const struct pmk_draft *model = pmk_map_get(by_name, term->key);
        if (!model)
            pmk_fault(source, reader->line, "model %s is not defined", term->key);
        pmk_list_add(source->arena, &cpu->models, model);
    }
}

static void read_cpu(struct reader *reader, const struct pmk_map *by_name)
{
    const struct pmk_source *source = reader->source;
    const struct pmk_line *line = reader->line;
    struct pmk_draft_cpu cpu = {.vendor = pmk_line_word(source, line, 1, "a vendor")};
    size_t colon = 2;
    while (colon < line->count && !pmk_term_is_flag(&line->terms[colon], ":"))
        colon++;
    cpu.record.fallback = colon > 2 && pmk_term_is_flag(&line->terms[colon - 1], "else");
    reader->list_count = colon - 2 - cpu.record.fallback;
    if (colon + 1 >= line->count || reader->list_count > PMK_ID_PARTS ||
        strlen(cpu.vendor) >= PMK_VENDOR_SIZE)
        pmk_fault(source, line, "expected \"cpu VENDOR [NUMBERS]... [else] : MODEL...\"");
    for (size_t i = colon + 1; i < line->count; i++)
        read_fact(reader, &line->terms[i], by_name, &cpu);
    add_cpus(reader, cpu, 0);
}

struct pmk_list pmk_read_cpus(const struct pmk_source *source, const struct pmk_map *by_name)
{
    struct pmk_list cpus = {0};
    for (size_t i = 0; i < source->blocks.count; i++) {
        const struct pmk_block *block = source->blocks.at[i];
        struct reader reader = {source, block->head, 0, &cpus};
        if (pmk_line_is(block->head, "cpu"))
            read_cpu(&reader, by_name);
    }
    return cpus;
}
