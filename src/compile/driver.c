/* Reads the `driver` blocks, which say what Linux does with a model's bits. */
#include "compile/driver.h"

#include "catalog/driver.h"

enum { MAX_RULES = 256, MAX_PATTERNS = 1024, SELECT_MASK = 0xffff };

static const struct pmk_keyword kinds[] = {
    {"format", PMK_DRIVER_FORMAT},
    {"unlisted", PMK_DRIVER_UNLISTED},
    {"ignores", PMK_DRIVER_IGNORES},
    {"config1", PMK_DRIVER_CONFIG1},
    {"config2", PMK_DRIVER_CONFIG2},
    {"forces", PMK_DRIVER_FORCES},
    {"new-config", PMK_DRIVER_NEW_CONFIG},
    {"shift-config1", PMK_DRIVER_SHIFT_CONFIG1},
    {"unlisted-event", PMK_DRIVER_UNLISTED_EVENT},
    {"only-listed", PMK_DRIVER_ONLY_LISTED},
    {"", 0},
};

static void add_rule(const struct pmk_source *source, const struct pmk_line *line,
                     struct pmk_list *rules, struct pmk_driver_rule rule)
{
    if (rules->count == MAX_RULES)
        pmk_fault(source, line, "more than %d rules for a driver", MAX_RULES);
    pmk_list_add(source->arena, rules,
                 memcpy(pmk_allocate(source->arena, sizeof rule), &rule, sizeof rule));
}

static uint64_t read_operand(const struct pmk_source *source, const struct pmk_line *line,
                             uint64_t kind)
{
    const char *text = pmk_line_word(source, line, 1, "a value");
    uint64_t bits = 0;
    if (kind == PMK_DRIVER_NEW_CONFIG || kind == PMK_DRIVER_SHIFT_CONFIG1)
        return pmk_line_number(source, line, text, kind == PMK_DRIVER_NEW_CONFIG ? UINT64_MAX : 63);
    if (strcmp(text, "none") != 0 && !pmk_parse_ranges(text, strlen(text), &bits))
        pmk_fault(source, line, "\"%s\" is not a list of bits, such as 0-7,32-35", text);
    return bits;
}

/* A line gives one rule for each of its `on=` values, or one that always applies. */
static void read_line(const struct pmk_source *source, const struct pmk_line *line,
                      struct pmk_list *rules)
{
    struct pmk_driver_rule rule = {.kind =
                                       pmk_line_keyword(source, line, kinds, line->terms[0].key)};
    bool has_operand =
        rule.kind != PMK_DRIVER_UNLISTED_EVENT && rule.kind != PMK_DRIVER_ONLY_LISTED;
    rule.bits = has_operand ? read_operand(source, line, rule.kind) : 0;
    struct pmk_list values = {0};
    uint64_t mask = SELECT_MASK;
    for (size_t i = 1 + has_operand; i < line->count; i++) {
        const struct pmk_term *term = &line->terms[i];
        if (pmk_term_sets(term, "on"))
            values = pmk_split(source->arena, term->value, ',');
        else if (pmk_term_sets(term, "mask"))
            mask = pmk_line_number(source, line, term->value, UINT64_MAX);
        else
            pmk_unknown_term(source, line, term);
    }
    if (!values.count)
        add_rule(source, line, rules, rule);
    for (size_t i = 0; i < values.count; i++) {
        rule.mask = mask;
        rule.value = pmk_line_number(source, line, values.at[i], UINT64_MAX);
        if (rule.value & ~mask)
            pmk_fault(source, line, "%s has bits outside the mask", (const char *)values.at[i]);
        add_rule(source, line, rules, rule);
    }
}

static bool names_model(const struct pmk_line *head, const struct pmk_draft *draft)
{
    for (size_t i = 1; i < head->count; i++)
        if (pmk_matches(pmk_line_word(draft->source, head, i, "models"), draft->name))
            return true;
    return false;
}

static void read_block(const struct pmk_source *source, const struct pmk_block *block,
                       const struct pmk_list *drafts)
{
    struct pmk_list rules = {0};
    for (size_t i = 0; i < block->lines.count; i++)
        read_line(source, block->lines.at[i], &rules);
    for (size_t i = 0; i < drafts->count; i++) {
        struct pmk_draft *draft = drafts->at[i];
        size_t count = names_model(block->head, draft) ? rules.count : 0;
        for (size_t j = 0; j < count; j++)
            add_rule(source, block->head, &draft->driver_rules,
                     *(const struct pmk_driver_rule *)rules.at[j]);
    }
}

void pmk_read_drivers(const struct pmk_source *source, const struct pmk_list *drafts)
{
    size_t patterns = 0;
    for (size_t i = 0; i < source->blocks.count; i++) {
        const struct pmk_block *block = source->blocks.at[i];
        if (!pmk_line_is(block->head, "driver"))
            continue;
        pmk_line_word(source, block->head, 1, "models");
        if ((patterns += block->head->count - 1) > MAX_PATTERNS)
            pmk_fault(source, block->head, "the drivers name more than %d models", MAX_PATTERNS);
        read_block(source, block, drafts);
    }
}
