/* Reads a `layout` block: registers, their fields, and modifiers. */
#include "compile/draft.h"

const struct pmk_keyword pmk_level_names[] = {
    {"kernel", PMK_LEVEL_KERNEL}, {"ring1", PMK_LEVEL_RING1},           {"ring2", PMK_LEVEL_RING2},
    {"user", PMK_LEVEL_USER},     {"hypervisor", PMK_LEVEL_HYPERVISOR}, {"", 0},
};

static const struct pmk_keyword perf_words[] = {
    {"config", PMK_TO_CONFIG},
    {"config1", PMK_TO_CONFIG1},
    {"config2", PMK_TO_CONFIG2},
    {"type", PMK_TO_TYPE},
    {"", 0},
};

static const struct pmk_keyword modifier_flags[] = {
    {"boolean", PMK_MOD_BOOLEAN},
    {"guest", PMK_MOD_GUEST},
    {"pfm4_quiet", PMK_MOD_QUIET},
    {"pfm4_loud", PMK_MOD_LOUD},
    {"pfm4_if_given", PMK_MOD_IF_GIVEN},
    {"unsettable", PMK_MOD_UNSETTABLE},
    {"", 0},
};

struct reader {
    const struct pmk_source *source;
    const struct pmk_line *line;
    struct pmk_layout *layout;
    int open_register;
    struct pmk_map modifier_lines; /* the last line for each label */
};

static uint64_t number(const struct reader *reader, const char *text, uint64_t max)
{
    return pmk_line_number(reader->source, reader->line, text, max);
}

static struct pmk_route read_route(const struct reader *reader, const char *text)
{
    if (!strcmp(text, "none"))
        return (struct pmk_route){.given = true, .dropped = true};
    size_t length = strcspn(text, "+-");
    const char *word = pmk_copy_string(reader->source->arena, text, length);
    int shift = text[length] ? (int)number(reader, text + length + 1, 63) : 0;
    return (struct pmk_route){
        .given = true,
        .to = (uint16_t)pmk_line_keyword(reader->source, reader->line, perf_words, word),
        .shift = text[length] == '-' ? -shift : shift,
    };
}

static struct pmk_draft_register *open_register(struct reader *reader, const char *name)
{
    struct pmk_list *registers = &reader->layout->registers;
    for (reader->open_register = 0; (size_t)reader->open_register < registers->count;
         reader->open_register++) {
        struct pmk_draft_register *known = registers->at[reader->open_register];
        if (pmk_same_name(known->name, name))
            return known;
    }
    if (registers->count == PMK_MAX_REGISTERS)
        pmk_fault(reader->source, reader->line, "more than %d registers", PMK_MAX_REGISTERS);
    struct pmk_draft_register *added = pmk_allocate(reader->source->arena, sizeof *added);
    added->name = name;
    pmk_list_add(reader->source->arena, registers, added);
    return added;
}

static void read_register(struct reader *reader)
{
    const struct pmk_line *line = reader->line;
    struct pmk_draft_register *it =
        open_register(reader, pmk_line_name(reader->source, line, 1, false));
    for (const struct pmk_term *term = line->terms + 2; term < line->terms + line->count; term++) {
        if (pmk_term_sets(term, "code"))
            it->record.code = (uint16_t)number(reader, term->value, PMK_WORDS - 1);
        else if (pmk_term_sets(term, "perf"))
            it->route = read_route(reader, term->value);
        else if (pmk_term_sets(term, "copies"))
            it->record.copied = number(reader, term->value, UINT64_MAX);
        else if (pmk_term_sets(term, "name"))
            it->name = term->value;
        else if (pmk_term_is_flag(term, "always"))
            it->always = true;
        else if (pmk_term_is_flag(term, "hidden"))
            it->record.hidden = true;
        else
            pmk_unknown_term(reader->source, line, term);
    }
}

static struct pmk_draft_field *open_field(struct reader *reader, const char *name)
{
    struct pmk_arena *arena = reader->source->arena;
    struct pmk_layout *layout = reader->layout;
    struct pmk_draft_field *field = pmk_map_get(&layout->field_names, name);
    if (field)
        return field;
    if (layout->fields.count == PMK_MAX_FIELDS)
        pmk_fault(reader->source, reader->line, "more than %d fields", PMK_MAX_FIELDS);
    field = pmk_allocate(arena, sizeof *field);
    pmk_list_add(arena, &layout->fields, field);
    pmk_map_put(arena, &layout->field_names, name, field);
    return field;
}

static void read_field(struct reader *reader)
{
    const struct pmk_source *source = reader->source;
    const struct pmk_line *line = reader->line;
    if (reader->open_register < 0)
        pmk_fault(source, line, "a field needs a register line before it");
    const char *name = pmk_line_name(source, line, 1, false);
    const char *bits = pmk_line_word(source, line, 2, "its bits, such as 0-7");
    struct pmk_draft_field *it = open_field(reader, name);
    *it = (struct pmk_draft_field){.name = name, .description = name};
    it->record.owner = (uint16_t)reader->open_register;
    if (!pmk_parse_ranges(bits, strlen(bits), &it->record.mask))
        pmk_fault(source, line, "\"%s\" is not a list of bits, such as 0-7,32-35", bits);
    for (const struct pmk_term *term = line->terms + 3; term < line->terms + line->count; term++) {
        if (term->quoted)
            it->description = term->key;
        else if (pmk_term_sets(term, "perf"))
            it->routes[0] = read_route(reader, term->value);
        else if (pmk_term_sets(term, "pfm4_perf"))
            it->routes[1] = read_route(reader, term->value);
        else if (pmk_term_is_flag(term, "always"))
            it->always = true;
        else if (pmk_term_is_flag(term, "view"))
            it->record.view = true;
        else if (pmk_term_is_flag(term, "placement"))
            it->placement = true;
        else
            pmk_unknown_term(source, line, term);
    }
}

/* Fields of which the hardware needs one set, and their values when an event sets none. */
static void read_default(const struct reader *reader)
{
    const struct pmk_line *line = reader->line;
    if (reader->open_register < 0)
        pmk_fault(reader->source, line, "a default needs a register line before it");
    struct pmk_draft_register *it = reader->layout->registers.at[reader->open_register];
    size_t slot = 0;
    while (slot < PMK_MAX_CHOICES && it->record.choices[slot])
        slot++;
    if (slot == PMK_MAX_CHOICES)
        pmk_fault(reader->source, line, "more than %d defaults in a register", PMK_MAX_CHOICES);
    for (const struct pmk_term *term = line->terms + 1; term < line->terms + line->count; term++) {
        const struct pmk_draft_field *field = pmk_map_get(&reader->layout->field_names, term->key);
        if (!field || !term->value || field->record.owner != reader->open_register)
            pmk_fault(reader->source, line, "expected FIELD=VALUE for a field of %s", it->name);
        uint64_t mask = field->record.mask;
        it->record.choices[slot] |= mask;
        it->record.fallback |=
            pmk_field_put(mask, number(reader, term->value, pmk_field_max(mask)));
    }
}

/* Gives each field its register's code and route, now that no child can change them. */
static void finish_fields(const struct reader *reader, const struct pmk_line *head)
{
    const struct pmk_layout *layout = reader->layout;
    uint64_t taken[PMK_MAX_REGISTERS] = {0};
    for (size_t i = 0; i < layout->fields.count; i++) {
        struct pmk_draft_field *field = layout->fields.at[i];
        const struct pmk_draft_register *owner = layout->registers.at[field->record.owner];
        field->record.code = owner->record.code;
        if (field->record.view)
            continue;
        if (taken[field->record.owner] & field->record.mask)
            pmk_fault(reader->source, head, "field %s overlaps another in %s; mark one as a view",
                      field->name, owner->name);
        taken[field->record.owner] |= field->record.mask;
        if (!field->routes[0].given)
            field->routes[0] = owner->route;
        if (!field->routes[1].given)
            field->routes[1] = field->routes[0];
    }
}

static const struct pmk_field *field_named(const struct reader *reader, const char *name,
                                           struct pmk_modifier *modifier)
{
    const struct pmk_draft_field *field = pmk_map_get(&reader->layout->field_names, name);
    if (!field)
        pmk_fault(reader->source, reader->line, "the layout has no field %s", name);
    modifier->registers |= 1U << field->record.owner;
    return &field->record;
}

static void name_modifier(const struct reader *reader, struct pmk_modifier *modifier,
                          const char *name)
{
    if (!name[0] || strlen(name) >= sizeof modifier->name || strpbrk(name, ":.="))
        pmk_fault(reader->source, reader->line, "a modifier's name has 1 to %zu letters",
                  sizeof modifier->name - 1);
    memset(modifier->name, 0, sizeof modifier->name);
    for (size_t i = 0; name[i]; i++)
        modifier->name[i] = pmk_lower(name[i]);
}

static bool read_modifier_value(const struct reader *reader, const struct pmk_term *term,
                                struct pmk_draft_modifier *it)
{
    struct pmk_modifier *record = &it->record;
    if (pmk_term_sets(term, "field")) {
        const struct pmk_field *field = field_named(reader, term->value, record);
        record->mask = field->mask;
        record->code = (uint8_t)field->code;
    } else if (pmk_term_sets(term, "pfm4_field")) {
        it->pfm4_mask = field_named(reader, term->value, record)->mask;
    } else if (pmk_term_sets(term, "implies") || pmk_term_sets(term, "enables")) {
        const struct pmk_field *field = field_named(reader, term->value, record);
        record->also_mask = field->mask;
        record->also_code = (uint8_t)field->code;
        record->flags |= pmk_term_sets(term, "enables") ? PMK_MOD_ENABLES : 0;
    } else if (pmk_term_sets(term, "name")) {
        name_modifier(reader, record, term->value);
    } else if (pmk_term_sets(term, "level")) {
        record->level =
            (uint8_t)pmk_line_keyword(reader->source, reader->line, pmk_level_names, term->value);
    } else if (pmk_term_sets(term, "min")) {
        record->min = number(reader, term->value, UINT64_MAX);
    } else if (pmk_term_sets(term, "max")) {
        record->max = number(reader, term->value, UINT64_MAX);
    } else if (pmk_term_sets(term, "default")) {
        record->fallback = number(reader, term->value, UINT64_MAX);
        it->conditional = true;
    } else {
        return false;
    }
    return true;
}

static bool read_modifier_flag(const struct pmk_term *term, struct pmk_draft_modifier *it)
{
    const struct pmk_keyword *flag =
        term->value ? NULL : pmk_find_keyword(modifier_flags, term->key);
    if (term->quoted)
        it->description = term->key;
    else if (flag)
        it->record.flags |= flag->value;
    else if (pmk_term_is_flag(term, "inverted"))
        it->inverted = it->pfm4_inverted = true;
    else if (pmk_term_is_flag(term, "pfm4_inverted"))
        it->pfm4_inverted = true;
    else if (pmk_term_is_flag(term, "conditional"))
        it->conditional = true;
    else if (pmk_term_is_flag(term, "raw_only"))
        it->raw_only = true;
    else
        return false;
    return true;
}

static void finish_modifier(const struct reader *reader, struct pmk_modifier *record)
{
    if (!record->mask && !record->level && !(record->flags & PMK_MOD_UNSETTABLE))
        pmk_fault(reader->source, reader->line, "a modifier needs field=, level= or unsettable");
    if (record->level && record->code != 0)
        pmk_fault(reader->source, reader->line, "a privilege level's field must be in code 0");
    if (record->level || pmk_bit_count(record->mask) == 1)
        record->flags |= PMK_MOD_BOOLEAN;
    if (record->max && !record->level && pmk_bit_count(record->mask) == 1)
        record->flags &= ~(uint32_t)PMK_MOD_BOOLEAN; /* a stated range makes it a number */
    uint64_t widest = record->flags & PMK_MOD_BOOLEAN ? 1 : pmk_field_max(record->mask);
    if (!record->max)
        record->max = widest;
    if (record->max > widest || record->min > record->max || record->fallback > record->max)
        pmk_fault(reader->source, reader->line, "its range or default does not fit its field");
}

static void read_modifier(struct reader *reader)
{
    const struct pmk_line *line = reader->line;
    struct pmk_draft_modifier *it = pmk_allocate(reader->source->arena, sizeof *it);
    it->label = it->description = line->terms[1].key;
    for (const struct pmk_term *term = line->terms + 2; term < line->terms + line->count; term++)
        if (!read_modifier_value(reader, term, it) && !read_modifier_flag(term, it))
            pmk_unknown_term(reader->source, line, term);
    if (!it->record.name[0])
        name_modifier(reader, &it->record, it->label);
    finish_modifier(reader, &it->record);
    pmk_list_add(reader->source->arena, &reader->layout->modifiers, it);
}

/* Modifiers wait until the end, so that they see the fields as the youngest child leaves them. */
static void read_line(struct reader *reader, struct pmk_list *modifier_lines)
{
    const struct pmk_source *source = reader->source;
    const struct pmk_line *line = reader->line;
    if (pmk_line_is(line, "register")) {
        read_register(reader);
    } else if (pmk_line_is(line, "field")) {
        read_field(reader);
    } else if (pmk_line_is(line, "default")) {
        read_default(reader);
    } else if (pmk_line_is(line, "modifier")) {
        pmk_map_put(source->arena, &reader->modifier_lines, pmk_line_name(source, line, 1, false),
                    line);
        pmk_list_add(source->arena, modifier_lines, line);
    } else {
        pmk_fault(source, line, "a layout has no %s line", line->terms[0].key);
    }
}

const struct pmk_layout *pmk_read_layout(const struct pmk_source *source,
                                         const struct pmk_block *block)
{
    struct reader reader = {.source = source,
                            .layout = pmk_allocate(source->arena, sizeof *reader.layout)};
    struct pmk_list lineage = pmk_lineage(source, &source->layouts, block), modifier_lines = {0};
    for (size_t i = 0; i < lineage.count; i++) {
        const struct pmk_block *ancestor = lineage.at[i];
        reader.open_register = -1;
        for (size_t j = 0; j < ancestor->lines.count; j++) {
            reader.line = ancestor->lines.at[j];
            read_line(&reader, &modifier_lines);
        }
    }
    finish_fields(&reader, block->head);
    for (size_t i = 0; i < modifier_lines.count; i++) {
        reader.line = modifier_lines.at[i];
        if (pmk_map_get(&reader.modifier_lines, reader.line->terms[1].key) == reader.line)
            read_modifier(&reader);
    }
    return reader.layout;
}
