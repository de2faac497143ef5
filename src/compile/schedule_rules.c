/* Reads one line of a schedule: KEYWORD [ARGUMENT] [OPTION...] [if CONDITION...]. */
#include "compile/schedule.h"

#include <pmukit/plan.h>

enum { MAX_TERMS = 4096, MAX_REGISTER_NAME = 28 };

enum argument { NO_ARGUMENT, COUNTERS, NUMBER, NAME, OPERAND };

static const struct form {
    char keyword[12];
    char options[80]; /* each between spaces; "*=" stands for assignments */
    enum argument argument;
} forms[PMK_RULE_KINDS] = {
    [PMK_ON_COUNTERS] = {"counters", "", COUNTERS},
    [PMK_ON_WATCHDOG] = {"watchdog", "", NO_ARGUMENT},
    [PMK_ON_GENERIC] = {"generic", " exact *= ", NO_ARGUMENT},
    [PMK_ON_ALSO] = {"also", " *= ", NO_ARGUMENT},
    [PMK_ON_REFUSE] = {"refuse", "", NAME},
    [PMK_ON_FIXED] = {"fixed", " only ", COUNTERS},
    [PMK_ON_ALLOW] = {"allow", " pair retried ", COUNTERS},
    [PMK_ON_RESTRICT] = {"restrict", " if_possible hardware why= ", COUNTERS},
    [PMK_ON_LIMIT] = {"limit", "", NUMBER},
    [PMK_ON_ANCHOR] = {"anchor", " on= name= *= ", COUNTERS},
    [PMK_ON_SHARE] = {"share", " on= put= exclusive ", NAME},
    [PMK_ON_DEDICATED] = {"dedicated", "", OPERAND},
    [PMK_ON_REGISTER] =
        {"register",
         " address= step= box_step= first= on= put= clear= stride= next shared exclusive ", NAME},
    [PMK_ON_COUNT] = {"count", " address= step= box_step= first= on= ", NAME},
    [PMK_ON_NEEDS] = {"needs", " put= ", NAME},
};

static const struct pmk_keyword flag_names[] = {
    {"only", PMK_SCHEDULE_ONLY},
    {"pair", PMK_SCHEDULE_PAIR},
    {"retried", PMK_SCHEDULE_RETRIED},
    {"if_possible", PMK_SCHEDULE_IF_POSSIBLE},
    {"exclusive", PMK_SCHEDULE_EXCLUSIVE},
    {"next", PMK_SCHEDULE_NEXT},
    {"exact", PMK_SCHEDULE_EXACT},
    {"hardware", PMK_SCHEDULE_HARDWARE},
    {"", 0},
};

/* What a line says besides its rule's record. */
struct extras {
    uint64_t cleared;
    bool shared, numbered, stepped;
};

static bool takes(const struct form *form, const char *key, bool has_value)
{
    char buffer[32];
    struct pmk_text option = pmk_text_start(buffer, sizeof buffer);
    pmk_text_addf(&option, " %s%s ", key, has_value ? "=" : "");
    return pmk_text_fits(&option) && strstr(form->options, buffer);
}

static uint64_t number(const struct pmk_rule_reader *reader, const char *text, uint64_t max)
{
    return pmk_line_number(reader->source, reader->line, text, max);
}

static int16_t signed_number(const struct pmk_rule_reader *reader, const char *text, uint64_t max)
{
    int magnitude = (int)number(reader, text + (text[0] == '-'), max);
    return (int16_t)(text[0] == '-' ? -magnitude : magnitude);
}

static void read_option(const struct pmk_rule_reader *reader, const struct pmk_term *term,
                        struct pmk_draft_rule *rule, struct extras *extras)
{
    struct pmk_rule *record = &rule->record;
    if (pmk_term_is_flag(term, "shared"))
        extras->shared = true;
    else if (!term->value)
        record->flags |= pmk_line_keyword(reader->source, reader->line, flag_names, term->key);
    else if (pmk_term_sets(term, "on"))
        record->on = pmk_read_counter_set(reader, term->value);
    else if (pmk_term_sets(term, "name") || pmk_term_sets(term, "why"))
        rule->name = term->value;
    else if (pmk_term_sets(term, "put"))
        pmk_read_put(reader, term->value, rule);
    else if (pmk_term_sets(term, "clear"))
        extras->cleared = number(reader, term->value, UINT64_MAX);
    else if (pmk_term_sets(term, "address"))
        record->address = (int64_t)number(reader, term->value, UINT32_MAX);
    else if (pmk_term_sets(term, "step"))
        record->step = signed_number(reader, term->value, INT16_MAX);
    else if (pmk_term_sets(term, "box_step"))
        record->box_step = (uint32_t)number(reader, term->value, UINT16_MAX);
    else if (pmk_term_sets(term, "stride"))
        record->stride = signed_number(reader, term->value, 63);
    else
        record->number = (uint16_t)number(reader, term->value, UINT8_MAX);
    extras->numbered |= pmk_term_sets(term, "first");
    extras->stepped |= pmk_term_sets(term, "step");
}

static void read_argument(const struct pmk_rule_reader *reader, enum argument argument,
                          struct pmk_draft_rule *rule)
{
    const char *word = pmk_line_word(reader->source, reader->line, 1, "an argument");
    if (argument == COUNTERS)
        rule->record.counters = pmk_read_counter_set(reader, word);
    else if (argument == NUMBER)
        rule->record.number = (uint16_t)number(reader, word, PMK_FIRST_FIXED);
    else if (argument == OPERAND)
        pmk_read_put(reader, word, rule);
    else
        rule->name = word;
}

static struct pmk_draft_rule *new_rule(const struct pmk_rule_reader *reader)
{
    struct pmk_draft_rule *rule = pmk_allocate(reader->source->arena, sizeof *rule);
    rule->record =
        (struct pmk_rule){.sieve = UINT64_MAX, .on = UINT64_MAX, .address = PMK_ADDRESS_UNKNOWN};
    return rule;
}

/* The index of the word `if`, or the line's length. */
static size_t find_if(const struct pmk_line *line)
{
    size_t at = 1;
    while (at < line->count && !pmk_term_is_flag(&line->terms[at], "if"))
        at++;
    return at;
}

static void read_conditions(const struct pmk_rule_reader *reader, struct pmk_draft_rule *rule)
{
    for (size_t i = find_if(reader->line) + 1; i < reader->line->count; i++)
        pmk_read_condition(reader, &reader->line->terms[i], rule);
}

static void add_rule(struct pmk_rule_reader *reader, int kind, struct pmk_draft_rule *rule)
{
    if (rule->tests.count > MAX_TERMS || rule->transfers.count > MAX_TERMS)
        pmk_fault(reader->source, reader->line, "more than %d terms in a rule", MAX_TERMS);
    if (kind == PMK_ON_ALSO && reader->rules[kind].count == PMK_MAX_VARIANTS)
        pmk_fault(reader->source, reader->line, "more than %d equivalent codes", PMK_MAX_VARIANTS);
    pmk_list_add(reader->source->arena, &reader->rules[kind], rule);
}

static void add_share(struct pmk_rule_reader *reader, struct pmk_draft_rule *rule)
{
    const struct pmk_draft_rule *first = pmk_map_get(&reader->resources, rule->name);
    if (!first && reader->resources.count == PMK_MAX_SHARED)
        pmk_fault(reader->source, reader->line, "more than %d shared things", PMK_MAX_SHARED);
    if (first && ((first->record.flags ^ rule->record.flags) & PMK_SCHEDULE_EXCLUSIVE))
        pmk_fault(reader->source, reader->line, "%s is exclusive in only some rules", rule->name);
    rule->record.number = first ? first->record.number : (uint16_t)reader->resources.count;
    if (!first)
        pmk_map_put(reader->source->arena, &reader->resources, rule->name, rule);
    add_rule(reader, PMK_ON_SHARE, rule);
}

/* A register whose name has a number moves by one address for each counter, unless told. */
static void finish_register(struct pmk_rule_reader *reader, struct pmk_draft_rule *rule,
                            const struct extras *extras)
{
    struct pmk_rule *record = &rule->record;
    if (!rule->name[0] || strlen(rule->name) > MAX_REGISTER_NAME)
        pmk_fault(reader->source, reader->line, "a register's name has 1 to %d characters",
                  MAX_REGISTER_NAME);
    if (!extras->stepped && strchr(rule->name, '%'))
        record->step = 1;
    if (!extras->numbered)
        record->number = (uint16_t)(pmk_lowest_bit(record->on) % PMK_FIRST_FIXED);
    for (size_t i = 0; i < rule->transfers.count; i++)
        ((struct pmk_transfer *)rule->transfers.at[i])->mask &= ~extras->cleared;
    if (extras->shared || (record->flags & PMK_SCHEDULE_EXCLUSIVE)) {
        struct pmk_draft_rule *share = new_rule(reader);
        *share = *rule;
        add_share(reader, share);
    }
}

static void check_counters(const struct pmk_rule_reader *reader, int kind,
                           const struct pmk_rule *record)
{
    int count = pmk_bit_count(record->counters);
    bool general = record->counters & UINT32_MAX, other = record->counters >> PMK_FIRST_FIXED;
    if (!record->on)
        pmk_fault(reader->source, reader->line, "on= needs a counter");
    if ((kind == PMK_ON_ANCHOR && count != 1) || (kind == PMK_ON_FIXED && (count > 1 || general)))
        pmk_fault(reader->source, reader->line, "%s takes one %scounter", forms[kind].keyword,
                  kind == PMK_ON_FIXED ? "fixed " : "");
    if (kind == PMK_ON_ALLOW && other)
        pmk_fault(reader->source, reader->line, "allow takes general counters; use fixed");
}

static void read_form(struct pmk_rule_reader *reader, int kind)
{
    const struct form *form = &forms[kind];
    const struct pmk_line *line = reader->line;
    struct pmk_draft_rule *rule = new_rule(reader);
    struct extras extras = {0};
    if (form->argument != NO_ARGUMENT)
        read_argument(reader, form->argument, rule);
    for (size_t i = form->argument == NO_ARGUMENT ? 1 : 2; i < find_if(line); i++) {
        const struct pmk_term *term = &line->terms[i];
        if (takes(form, term->key, term->value))
            read_option(reader, term, rule, &extras);
        else if (term->value && takes(form, "*", true))
            pmk_read_assignment(reader, term->key, term->value, rule);
        else
            pmk_unknown_term(reader->source, line, term);
    }
    read_conditions(reader, rule);
    check_counters(reader, kind, &rule->record);
    if (kind == PMK_ON_REGISTER || kind == PMK_ON_COUNT)
        finish_register(reader, rule, &extras);
    if (kind == PMK_ON_SHARE)
        add_share(reader, rule);
    else
        add_rule(reader, kind, rule);
}

/* `equal OPERAND A B...` is an `also` rule from each value to each other. */
static void read_equal(struct pmk_rule_reader *reader)
{
    const struct pmk_source *source = reader->source;
    const struct pmk_line *line = reader->line;
    const char *operand = pmk_line_word(source, line, 1, "a field");
    size_t end = find_if(line);
    if (end < 4)
        pmk_fault(source, line, "equal needs a field and two or more values");
    for (size_t from = 2; from < end; from++) {
        struct pmk_term condition = {operand, pmk_line_word(source, line, from, "values"), false};
        for (size_t to = 2; to < end; to++) {
            if (to == from)
                continue;
            struct pmk_draft_rule *rule = new_rule(reader);
            pmk_read_condition(reader, &condition, rule);
            read_conditions(reader, rule);
            pmk_read_assignment(reader, operand, pmk_line_word(source, line, to, "values"), rule);
            add_rule(reader, PMK_ON_ALSO, rule);
        }
    }
}

void pmk_read_rule(struct pmk_rule_reader *reader)
{
    const struct pmk_source *source = reader->source;
    const struct pmk_line *line = reader->line;
    int kind = 0;
    while (kind < PMK_RULE_KINDS && !pmk_line_is(line, forms[kind].keyword))
        kind++;
    if (kind < PMK_RULE_KINDS)
        read_form(reader, kind);
    else if (pmk_line_is(line, "equal"))
        read_equal(reader);
    else if (pmk_line_is(line, "bits") && line->count == 3)
        pmk_name_bits(reader, pmk_line_name(source, line, 1, false),
                      pmk_line_word(source, line, 2, "a field"));
    else if (pmk_line_is(line, "bits"))
        pmk_fault(source, line, "expected \"bits NAME FIELD[BITS]\"");
    else
        pmk_fault(source, line, "a schedule has no %s line", line->terms[0].key);
}
