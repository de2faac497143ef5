/* The terms of a schedule's rules: operands, conditions, assignments and sets of counters. */
#include "compile/schedule.h"

/* Some bits of the words that rules see. A field is both in a code and in perf_event_attr. */
struct place {
    uint16_t word;
    uint64_t mask;
};

struct operand {
    struct place places[2]; /* the first is the one that is read */
    int count;
};

static const struct {
    char name[8];
    struct place place;
} built_in[] = {
    {"code0", {0, UINT64_MAX}},
    {"code1", {1, UINT64_MAX}},
    {"code2", {2, UINT64_MAX}},
    {"config", {PMK_WORD_CONFIG, UINT64_MAX}},
    {"config1", {PMK_WORD_CONFIG + 1, UINT64_MAX}},
    {"config2", {PMK_WORD_CONFIG + 2, UINT64_MAX}},
    {"type", {PMK_WORD_STATE, PMK_STATE_TYPE}},
    {"levels", {PMK_WORD_STATE, PMK_STATE_LEVELS}},
    {"no_host", {PMK_WORD_STATE, PMK_STATE_NO_HOST}},
    {"one_cpu", {PMK_WORD_STATE, PMK_STATE_ONE_CPU}},
    {"precise", {PMK_WORD_STATE, PMK_STATE_PRECISE}},
    {"smt", {PMK_WORD_STATE, PMK_STATE_SMT}},
    {"linux", {PMK_WORD_STATE, PMK_STATE_LINUX}},
    {"box", {PMK_WORD_STATE, PMK_STATE_BOX}},
    {"choice", {PMK_WORD_STATE, PMK_STATE_CHOICE}},
};

static struct operand field_operand(const struct pmk_rule_reader *reader,
                                    const struct pmk_draft_field *field)
{
    const struct pmk_draft_register *owner = reader->layout->registers.at[field->record.owner];
    struct pmk_route route = field->record.view ? owner->route : field->routes[0];
    uint64_t mask = field->record.mask;
    struct operand operand = {0};
    if (!owner->record.hidden)
        operand.places[operand.count++] = (struct place){field->record.code, mask};
    if (route.given && !route.dropped && route.to != PMK_TO_TYPE)
        operand.places[operand.count++] =
            (struct place){(uint16_t)(PMK_WORD_CONFIG + route.to),
                           route.shift < 0 ? mask >> -route.shift : mask << route.shift};
    if (!operand.count)
        pmk_fault(reader->source, reader->line, "no encoding keeps the field %s", field->name);
    return operand;
}

static struct operand find_operand(const struct pmk_rule_reader *reader, const char *name)
{
    const struct operand *named = pmk_map_get(&reader->operands, name);
    if (named)
        return *named;
    for (size_t i = 0; i < PMK_COUNT_OF(built_in); i++)
        if (pmk_same_name(built_in[i].name, name))
            return (struct operand){{built_in[i].place}, 1};
    const struct pmk_draft_field *field = pmk_map_get(&reader->layout->field_names, name);
    if (!field)
        pmk_fault(reader->source, reader->line, "a model of this schedule has no field %s", name);
    return field_operand(reader, field);
}

/* NAME, or NAME[BITS] for some of its bits. */
static struct operand read_operand(const struct pmk_rule_reader *reader, const char *text,
                                   size_t length)
{
    const char *open = memchr(text, '[', length);
    size_t name_length = open ? (size_t)(open - text) : length;
    struct operand operand =
        find_operand(reader, pmk_copy_string(reader->source->arena, text, name_length));
    if (!open)
        return operand;
    uint64_t bits;
    if (text[length - 1] != ']' || !pmk_parse_ranges(open + 1, length - name_length - 2, &bits) ||
        !bits || bits > pmk_field_max(operand.places[0].mask))
        pmk_fault(reader->source, reader->line, "\"%s\" names no bits of its field", text);
    for (int i = 0; i < operand.count; i++)
        operand.places[i].mask = pmk_field_put(operand.places[i].mask, bits);
    return operand;
}

void pmk_name_bits(struct pmk_rule_reader *reader, const char *name, const char *operand)
{
    struct operand *named = pmk_allocate(reader->source->arena, sizeof *named);
    *named = read_operand(reader, operand, strlen(operand));
    pmk_map_put(reader->source->arena, &reader->operands, name, named);
}

static uint64_t read_value(const struct pmk_rule_reader *reader, const char *text, uint64_t mask)
{
    return pmk_field_put(mask,
                         pmk_line_number(reader->source, reader->line, text, pmk_field_max(mask)));
}

/* The values of the first code's low six bits that a range can have. */
static uint64_t sieve_of(const struct pmk_test *test)
{
    if (test->word != 0 || (test->mask & 63) != 63 || test->span >= 63)
        return UINT64_MAX;
    uint64_t sieve = 0;
    for (uint64_t i = 0; i <= test->span; i++)
        sieve |= (uint64_t)1 << ((test->low + i) & 63);
    return sieve;
}

void pmk_read_condition(const struct pmk_rule_reader *reader, const struct pmk_term *term,
                        struct pmk_draft_rule *rule)
{
    struct pmk_arena *arena = reader->source->arena;
    size_t length = strlen(term->key);
    if (!term->value || !length)
        pmk_fault(reader->source, reader->line, "\"%s\" is no condition such as event=0x2a-0x2b",
                  term->key);
    bool negated = term->key[length - 1] == '!';
    struct place place = read_operand(reader, term->key, length - negated).places[0];
    struct pmk_list ranges = pmk_split(arena, term->value, ',');
    uint64_t sieve = negated ? UINT64_MAX : 0;
    for (size_t i = 0; i < ranges.count; i++) {
        struct pmk_list ends = pmk_split(arena, ranges.at[i], '-');
        uint64_t low = read_value(reader, ends.at[0], place.mask);
        uint64_t high = read_value(reader, ends.at[ends.count - 1], place.mask);
        if (ends.count > 2 || high < low)
            pmk_fault(reader->source, reader->line, "\"%s\" is no range", (char *)ranges.at[i]);
        struct pmk_test *test = pmk_allocate(arena, sizeof *test);
        *test = (struct pmk_test){place.mask, low,     high - low,
                                  place.word, negated, (uint32_t)(ranges.count - i)};
        pmk_list_add(arena, &rule->tests, test);
        sieve |= sieve_of(test);
    }
    rule->record.sieve &= sieve;
}

static struct pmk_transfer *add_transfer(const struct pmk_rule_reader *reader,
                                         struct pmk_draft_rule *rule, struct pmk_transfer transfer)
{
    struct pmk_transfer *added = pmk_allocate(reader->source->arena, sizeof *added);
    *added = transfer;
    pmk_list_add(reader->source->arena, &rule->transfers, added);
    return added;
}

/* Copies bits from the low end up, as far as both sides reach. Bits that travel the same distance
 * share a transfer. */
static void copy_bits(const struct pmk_rule_reader *reader, struct place from, struct place to,
                      struct pmk_draft_rule *rule)
{
    struct pmk_transfer *last = NULL;
    for (; from.mask && to.mask; from.mask &= from.mask - 1, to.mask &= to.mask - 1) {
        uint16_t rotation = (pmk_lowest_bit(to.mask) - pmk_lowest_bit(from.mask)) & 63;
        if (!last || last->rotation != rotation)
            last = add_transfer(
                reader, rule,
                (struct pmk_transfer){.to = to.word, .from = from.word, .rotation = rotation});
        last->mask |= to.mask & -to.mask;
    }
}

static void read_source(const struct pmk_rule_reader *reader, const char *text, struct place to,
                        struct pmk_draft_rule *rule)
{
    if (text[0] >= '0' && text[0] <= '9')
        add_transfer(reader, rule,
                     (struct pmk_transfer){to.mask, read_value(reader, text, to.mask),
                                           .to = to.word, .is_constant = true});
    else
        copy_bits(reader, read_operand(reader, text, strlen(text)).places[0], to, rule);
}

void pmk_read_assignment(const struct pmk_rule_reader *reader, const char *target,
                         const char *value, struct pmk_draft_rule *rule)
{
    struct operand operand = read_operand(reader, target, strlen(target));
    for (int i = 0; i < operand.count; i++)
        read_source(reader, value, operand.places[i], rule);
}

void pmk_read_put(const struct pmk_rule_reader *reader, const char *list,
                  struct pmk_draft_rule *rule)
{
    struct pmk_list parts = pmk_split(reader->source->arena, list, '+');
    for (size_t i = 0; i < parts.count; i++) {
        char *part = parts.at[i], *at = strchr(part, '@');
        uint64_t shift = at ? pmk_line_number(reader->source, reader->line, at + 1, 63) : 0;
        if (at)
            *at = '\0';
        read_source(reader, part, (struct place){0, UINT64_MAX << shift}, rule);
    }
}

uint64_t pmk_read_counter_set(const struct pmk_rule_reader *reader, const char *text)
{
    if (!strcmp(text, "none"))
        return 0;
    struct pmk_list ranges = pmk_split(reader->source->arena, text, ',');
    uint64_t set = 0;
    for (size_t i = 0; i < ranges.count; i++) {
        const char *range = ranges.at[i];
        int first = range[0] == 'f' ? PMK_FIRST_FIXED : range[0] == 'm' ? PMK_FIRST_METRIC : 0;
        range += first != 0;
        uint64_t bits;
        if (!pmk_parse_ranges(range, strlen(range), &bits) || !bits || bits >> (first ? 16 : 32))
            pmk_fault(reader->source, reader->line,
                      "\"%s\" is not a list of counters such as 0-3,f0-2,m0-3", text);
        set |= bits << first;
    }
    return set;
}
