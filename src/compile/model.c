/* Reads a model's settings, and what its layout means for it. */
#include "compile/draft.h"

static const struct pmk_keyword line_keywords[] = {
    {"title", 0},  {"arch", 0},   {"kind", 0},      {"layout", 0},         {"counters", 0},
    {"levels", 0}, {"traits", 0}, {"modifiers", 0}, {"perf-modifiers", 0}, {"words", 0},
    {"kernel", 0}, {"id", 0},     {"known-as", 0},  {"boxes", 0},          {"unit", 0},
    {"event", 0},  {"umask", 0},  {"drop", 0},      {"last", 0},           {"", 0},
};

static const struct pmk_keyword kinds[] = {
    {"core", PMK_KIND_CORE}, {"uncore", PMK_KIND_UNCORE}, {"os", PMK_KIND_OS}, {"", 0}};

static const struct pmk_keyword traits[] = {
    {"raw_umask", PMK_TRAIT_RAW_UMASK},
    {"edge_needs_cmask", PMK_TRAIT_EDGE_NEEDS_CMASK},
    {"generic", PMK_TRAIT_GENERIC},
    {"architectural", PMK_TRAIT_ARCHITECTURAL},
    {"deprecated", PMK_TRAIT_DEPRECATED},
    {"raw_codes", PMK_TRAIT_RAW_CODES},
    {"hw_sampling", PMK_TRAIT_HW_SAMPLING},
    {"if_exported", PMK_TRAIT_IF_EXPORTED},
    {"pfm4_keeps_kernel", PMK_TRAIT_PFM4_KEEPS_KERNEL},
    {"listed_events", PMK_TRAIT_LISTED_EVENTS},
    {"other_names", PMK_TRAIT_OTHER_NAMES},
    {"cpuid_events", PMK_TRAIT_CPUID_EVENTS},
    {"", 0},
};

static const struct pmk_line *needed(const struct pmk_draft *draft, const char *keyword)
{
    const struct pmk_line *line = pmk_setting(draft, keyword);
    if (!line)
        pmk_fault(draft->source, draft->head, "%s has no %s line", draft->name, keyword);
    return line;
}

static const char *only_word(const struct pmk_draft *draft, const struct pmk_line *line)
{
    if (line->count > 2)
        pmk_unknown_term(draft->source, line, &line->terms[2]);
    return pmk_line_word(draft->source, line, 1, "a value");
}

static uint32_t read_set(const struct pmk_draft *draft, const char *keyword,
                         const struct pmk_keyword *members)
{
    const struct pmk_line *line = pmk_setting(draft, keyword);
    uint32_t set = 0;
    for (size_t i = 1; line && i < line->count; i++)
        set |= pmk_line_keyword(draft->source, line, members, line->terms[i].key);
    return set;
}

static void read_counters(struct pmk_draft *draft)
{
    const struct pmk_source *source = draft->source;
    const struct pmk_line *line = needed(draft, "counters");
    const char *count = pmk_line_word(source, line, 1, "a number");
    draft->record.counters = (uint8_t)pmk_line_number(source, line, count, 32);
    for (const struct pmk_term *term = line->terms + 2; term < line->terms + line->count; term++) {
        if (!pmk_term_sets(term, "fixed"))
            pmk_unknown_term(source, line, term);
        draft->record.fixed_counters = (uint8_t)pmk_line_number(source, line, term->value, 255);
    }
}

/* A scale is a whole number or 2^-N, which no locale can misread. */
/* N or 2^-N. */
static double read_factor(const struct pmk_draft *draft, const struct pmk_line *line,
                          const char *text)
{
    if (!strncmp(text, "2^-", 3))
        return 1 / (double)((uint64_t)1 << pmk_line_number(draft->source, line, text + 3, 63));
    return (double)pmk_line_number(draft->source, line, text, UINT32_MAX);
}

static void read_unit(struct pmk_draft *draft)
{
    const struct pmk_line *line = pmk_setting(draft, "unit");
    double scale = 1;
    draft->unit = line ? pmk_line_word(draft->source, line, 1, "a name") : "";
    for (size_t i = 2; line && i < line->count; i++) {
        const struct pmk_term *term = &line->terms[i];
        bool divides = pmk_term_sets(term, "over");
        if (!divides && !pmk_term_sets(term, "scale") && !pmk_term_sets(term, "times"))
            pmk_unknown_term(draft->source, line, term);
        double factor = read_factor(draft, line, term->value);
        if (divides && factor == 0)
            pmk_fault(draft->source, line, "a scale cannot be over 0");
        scale = divides ? scale / factor : scale * factor;
    }
    memcpy(&draft->record.scale, &scale, sizeof scale);
}

static void apply_fields(struct pmk_draft *draft)
{
    struct pmk_model *model = &draft->record;
    const struct pmk_layout *layout = draft->layout;
    for (size_t i = 0; i < layout->registers.count; i++) {
        const struct pmk_draft_register *it = layout->registers.at[i];
        model->always_registers |= (unsigned)it->always << i;
        model->code_registers[it->record.code] |= (unsigned)!it->record.hidden << i;
    }
    for (size_t i = 0; i < layout->fields.count; i++) {
        const struct pmk_draft_field *field = layout->fields.at[i];
        model->always[field->record.code] |= field->always ? field->record.mask : 0;
    }
    const struct pmk_draft_field *select = pmk_map_get(&layout->field_names, "event");
    if (!select || select->record.code != 0 ||
        !(model->always_registers >> select->record.owner & 1))
        pmk_fault(draft->source, needed(draft, "layout"),
                  "the layout needs a field \"event\" in a register with code=0 and always");
    model->select_mask = select->record.mask;
    model->register_count = (uint8_t)layout->registers.count;
    model->field_count = (uint8_t)layout->fields.count;
}

/* Notes the bits of each privilege level. They are taken from the layout, since an encoding has
 * the default levels' bits even if the model offers no modifier to change them. */
static void apply_levels(struct pmk_draft *draft)
{
    for (size_t i = 0; i < draft->layout->modifiers.count; i++) {
        const struct pmk_draft_modifier *it = draft->layout->modifiers.at[i];
        if (!it->record.level)
            continue;
        draft->record.level_bits[pmk_lowest_bit(it->record.level)] |= it->record.mask;
        draft->record.inverted[0] |= it->inverted ? it->record.mask : 0;
        uint64_t pfm4_mask = it->pfm4_mask ? it->pfm4_mask : it->record.mask;
        draft->record.pfm4_level_bits[pmk_lowest_bit(it->record.level)] |= pfm4_mask;
        draft->record.inverted[1] |= it->pfm4_inverted ? pfm4_mask : 0;
    }
}

static const struct pmk_draft_modifier *layout_modifier(const struct pmk_draft *draft,
                                                        const struct pmk_line *line,
                                                        const char *label, size_t length)
{
    for (size_t i = 0; i < draft->layout->modifiers.count; i++) {
        const struct pmk_draft_modifier *it = draft->layout->modifiers.at[i];
        if (pmk_spells(label, length, it->label))
            return it;
    }
    pmk_fault(draft->source, line, "the layout of %s has no modifier %s", draft->name, label);
}

static void add_modifier(struct pmk_draft *draft, const struct pmk_line *line, const char *word)
{
    struct pmk_model *model = &draft->record;
    size_t length = strlen(word);
    bool on_request = length > 2 && word[0] == '[' && word[length - 1] == ']';
    const struct pmk_draft_modifier *it =
        layout_modifier(draft, line, word + on_request, length - 2 * (size_t)on_request);
    if (draft->modifiers.count == PMK_MAX_MODIFIERS)
        pmk_fault(draft->source, line, "more than %d modifiers", PMK_MAX_MODIFIERS);
    uint16_t bit = (uint16_t)(1U << draft->modifiers.count);
    pmk_list_add(draft->source->arena, &draft->modifiers, it);
    draft->usual_modifiers |= on_request ? 0 : bit;
    model->initials[it->record.name[0] & 31] |= bit;
    model->loud |= it->record.flags & PMK_MOD_LOUD ? bit : 0;
    model->quiet |= it->record.flags & PMK_MOD_QUIET ? bit : 0;
    model->if_given |= it->record.flags & PMK_MOD_IF_GIVEN ? bit : 0;
    model->conditional |= it->conditional ? bit : 0;
    model->edge |= pmk_same_name(it->label, "e") ? bit : 0;
    model->cmask |= pmk_same_name(it->label, "c") ? bit : 0;
    model->offered[PMK_DIALECT_PFM4_RAW] |= bit;
    model->offered[PMK_DIALECT_PFM4_PERF] |= it->raw_only || it->record.level ? 0 : bit;
}

static void add_perf_modifier(struct pmk_draft *draft, const struct pmk_line *line,
                              const char *name)
{
    for (int id = PMK_MOD_U; id < PMK_MOD_END; id++) {
        if (pmk_same_name(name, pmk_perf_modifiers[id - PMK_MOD_U].name)) {
            draft->usual_modifiers |= 1U << id;
            return;
        }
    }
    pmk_fault(draft->source, line, "perf_event_attr has no modifier %s", name);
}

/* A layout's privilege modifier is offered only if it has a field and the kernel can filter that
 * level, and if perf_event_attr has no modifier of the same name, which already does both. */
static bool offers_natively(const struct pmk_draft *draft, const struct pmk_modifier *level)
{
    for (int id = PMK_MOD_U; id <= PMK_MOD_H; id++)
        if (draft->usual_modifiers >> id & 1 &&
            !strcmp(level->name, pmk_perf_modifiers[id - PMK_MOD_U].name))
            return false;
    return level->mask && draft->record.levels & level->level;
}

static void read_modifiers(struct pmk_draft *draft)
{
    const uint32_t all_perf = (1U << PMK_MOD_END) - (1U << PMK_MOD_U);
    const uint32_t levels = 1U << PMK_MOD_U | 1U << PMK_MOD_K | 1U << PMK_MOD_H;
    const uint32_t filters = levels | 1U << PMK_MOD_MG | 1U << PMK_MOD_MH;
    const struct pmk_line *line = pmk_setting(draft, "modifiers");
    for (size_t i = 1; line && i < line->count; i++)
        add_modifier(draft, line, line->terms[i].key);
    line = pmk_setting(draft, "perf-modifiers");
    for (size_t i = 1; line && i < line->count; i++)
        add_perf_modifier(draft, line, line->terms[i].key);

    for (int id = PMK_MOD_U; id < PMK_MOD_END; id++)
        draft->record.initials[pmk_perf_modifiers[id - PMK_MOD_U].name[0] & 31] |= 1U << id;

    uint32_t *offered = draft->record.offered;
    offered[PMK_DIALECT_PFM4_PERF_EXT] = offered[PMK_DIALECT_PFM4_PERF] | all_perf;
    offered[PMK_DIALECT_PFM4_PERF] |= filters;
    offered[PMK_DIALECT_NATIVE] = offered[PMK_DIALECT_PFM4_RAW] | all_perf;
    /* libpfm4 accepts a level that the PMU cannot filter, and counts every level. We refuse it. */
    if (!draft->record.levels)
        offered[PMK_DIALECT_NATIVE] &= ~filters;
    if (!(draft->record.levels & PMK_LEVEL_KERNEL))
        offered[PMK_DIALECT_NATIVE] &= ~(1U << PMK_MOD_K);
    if (!(draft->record.levels & PMK_LEVEL_HYPERVISOR))
        offered[PMK_DIALECT_NATIVE] &= ~(1U << PMK_MOD_H);
    for (size_t id = 0; id < draft->modifiers.count; id++) {
        const struct pmk_draft_modifier *it = draft->modifiers.at[id];
        if (it->record.level && !offers_natively(draft, &it->record))
            offered[PMK_DIALECT_NATIVE] &= ~(1U << id);
    }
}

static void use_layout(struct pmk_draft *draft)
{
    const struct pmk_line *line = needed(draft, "layout");
    const struct pmk_block *block = pmk_map_get(&draft->source->layouts, only_word(draft, line));
    if (!block)
        pmk_fault(draft->source, line, "layout %s is not defined", line->terms[1].key);
    draft->layout = pmk_read_layout(draft->source, block);
    apply_fields(draft);
    apply_levels(draft);
}

struct pmk_draft *pmk_read_model(const struct pmk_source *source, const struct pmk_block *block)
{
    struct pmk_draft *draft = pmk_allocate(source->arena, sizeof *draft);
    draft->source = source;
    draft->head = block->head;
    draft->name = block->head->terms[1].key;
    draft->lineage = pmk_lineage(source, &source->models, block);
    for (size_t i = 0; i < draft->lineage.count; i++) {
        const struct pmk_list *lines = &((const struct pmk_block *)draft->lineage.at[i])->lines;
        for (size_t j = 0; j < lines->count; j++) {
            const struct pmk_line *line = lines->at[j];
            pmk_line_keyword(source, line, line_keywords, line->terms[0].key);
        }
    }
    const struct pmk_line *kind = needed(draft, "kind"),
                          *known_as = pmk_last_line(block, "known-as");
    draft->title = only_word(draft, needed(draft, "title"));
    draft->arch = only_word(draft, needed(draft, "arch"));
    draft->known_as = known_as ? only_word(draft, known_as) : NULL;
    if (known_as && !pmk_map_get(&source->models, draft->known_as))
        pmk_fault(source, known_as, "model %s is not defined", draft->known_as);
    draft->words = pmk_setting(draft, "words");
    draft->record.kind = (uint8_t)pmk_line_keyword(source, kind, kinds, only_word(draft, kind));
    draft->record.levels = read_set(draft, "levels", pmk_level_names);
    draft->record.traits = read_set(draft, "traits", traits);
    read_counters(draft);
    read_unit(draft);
    use_layout(draft);
    read_modifiers(draft);
    pmk_read_boxes(draft, block);
    return draft;
}
