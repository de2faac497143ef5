/* Turns a model's `kernel`, `id` and `boxes` lines into its PMUs. */
#include "compile/draft.h"

enum { MAX_BOX_NUMBER = 1023, MAX_ID = 65535, MAX_NAMES = 256, MAX_PATTERNS = 4096 };

/* `pattern` with `number` for each '%'. */
static const char *numbered(const struct pmk_draft *draft, const struct pmk_line *line,
                            const char *pattern, uint64_t number)
{
    char buffer[MAX_NAMES];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    for (; *pattern; pattern++) {
        if (*pattern == '%')
            pmk_text_add_decimal(&text, number);
        else
            pmk_text_add_bytes(&text, pattern, 1);
    }
    if (!pmk_text_fits(&text))
        pmk_fault(draft->source, line, "a name is too long");
    return pmk_copy_string(draft->source->arena, buffer, text.length);
}

/* Adds the comma-separated `names` that have a '%' to the patterns that any box fits. */
static void add_patterns(struct pmk_draft *draft, const char *names)
{
    struct pmk_arena *arena = draft->source->arena;
    struct pmk_list each = pmk_split(arena, names, ',');
    for (size_t i = 0; i < each.count; i++) {
        const char *known = draft->box_patterns ? draft->box_patterns : "", *name = each.at[i];
        if (!strchr(name, '%') || strlen(known) > MAX_PATTERNS)
            continue;
        size_t size = strlen(known) + strlen(name) + 2;
        struct pmk_text text = pmk_text_start(pmk_allocate(arena, size), size);
        pmk_text_addf(&text, "%s%s%s", known, *known ? "," : "", name);
        draft->box_patterns = text.buffer;
    }
}

static const char *kernel_names(const struct pmk_draft *draft)
{
    const struct pmk_line *line = pmk_setting(draft, "kernel");
    char *buffer = pmk_allocate(draft->source->arena, MAX_NAMES);
    struct pmk_text text = pmk_text_start(buffer, MAX_NAMES);
    for (size_t i = 1; line && i < line->count; i++)
        pmk_text_addf(&text, "%s%s", i > 1 ? "," : "", line->terms[i].key);
    if (line && !pmk_text_fits(&text))
        pmk_fault(draft->source, line, "the names are too long");
    return buffer;
}

/* A model's only box has the names before the first pattern. An uncore box must keep one, since a
 * box with no name is taken for the core PMU. */
static const char *plain_names(const struct pmk_draft *draft, const char *names)
{
    size_t length = strcspn(names, "%");
    if (!names[length])
        return names;
    while (length && names[length] != ',')
        length--;
    bool may_have_none = draft->record.kind == PMK_KIND_CORE;
    return length || may_have_none ? pmk_copy_string(draft->source->arena, names, length) : names;
}

static void add_box(struct pmk_draft *draft, struct pmk_draft_box box)
{
    struct pmk_arena *arena = draft->source->arena;
    pmk_list_add(arena, &draft->boxes, memcpy(pmk_allocate(arena, sizeof box), &box, sizeof box));
}

static void read_boxes_line(struct pmk_draft *draft, const struct pmk_line *line,
                            const char *kernel)
{
    const struct pmk_source *source = draft->source;
    struct pmk_list ends = pmk_split(source->arena, pmk_line_word(source, line, 1, "a range"), '-');
    uint64_t first = pmk_line_number(source, line, ends.at[0], MAX_BOX_NUMBER), id = 0;
    uint64_t last = pmk_line_number(source, line, ends.at[ends.count - 1], MAX_BOX_NUMBER);
    if (ends.count > 2 || first > last)
        pmk_fault(source, line, "boxes needs a range, such as 0-27");
    char default_name[PMK_MAX_NAME_LENGTH + 2];
    struct pmk_text text = pmk_text_start(default_name, sizeof default_name);
    pmk_text_addf(&text, "%s%%", draft->name);
    const char *name = default_name;
    for (const struct pmk_term *term = line->terms + 2; term < line->terms + line->count; term++) {
        if (pmk_term_sets(term, "id"))
            id = pmk_line_number(source, line, term->value, MAX_ID);
        else if (pmk_term_sets(term, "name"))
            name = term->value;
        else if (pmk_term_sets(term, "kernel"))
            add_patterns(draft, kernel = term->value);
        else
            pmk_unknown_term(source, line, term);
    }
    for (uint64_t n = first; n <= last; n++)
        add_box(draft, (struct pmk_draft_box){numbered(draft, line, name, n),
                                              numbered(draft, line, kernel, n),
                                              id ? (uint32_t)(id + n - first) : 0});
}

void pmk_read_boxes(struct pmk_draft *draft, const struct pmk_block *block)
{
    const struct pmk_source *source = draft->source;
    struct pmk_draft_box only = {draft->name, kernel_names(draft), 0};
    add_patterns(draft, only.kernel);
    for (size_t i = 0; i < block->lines.count; i++) {
        const struct pmk_line *line = block->lines.at[i];
        if (pmk_line_is(line, "boxes"))
            read_boxes_line(draft, line, only.kernel);
        else if (pmk_line_is(line, "id"))
            only.pfm4_id = (uint32_t)pmk_line_number(
                source, line, pmk_line_word(source, line, 1, "a number"), MAX_ID);
    }
    only.kernel = plain_names(draft, only.kernel);
    if (!draft->boxes.count)
        add_box(draft, only);
    draft->record.box_count = (uint32_t)draft->boxes.count;
}
