/* Reads the attributes of an event string: unit masks, a number in their place, and modifiers. */
#include "event/event.h"

enum { MAX_DOTTED_PARTS = 8 };

void pmk_note(struct pmk_request *request, struct pmk_problem problem)
{
    if (!request->problem.kind || problem.kind >> 4 < request->problem.kind >> 4)
        request->problem = problem;
}

/* Whether `a` forbids `b`. */
static bool forbids(const struct pmk_entry *event, const struct pmk_entry *a,
                    const struct pmk_entry *b)
{
    if (a->flags & PMK_RULE_WHOLE)
        return true;
    if (pmk_usage_of(a)->group == pmk_usage_of(b)->group)
        return a->flags & PMK_EVENT_ALONE;
    /* One that has a step gives way to another unit mask, which heeds the later groups. */
    bool ends_groups = a->flags & PMK_RULE_ENDS_GROUPS && !pmk_usage_of(a)->step_count;
    return event->flags & PMK_RULE_ONE_GROUP ||
           (ends_groups && pmk_usage_of(b)->group > pmk_usage_of(a)->group) ||
           (a->flags & PMK_RULE_ONLY_WITH_GROUP_0 && pmk_usage_of(b)->group != 0);
}

PMK_INLINE bool add_umask(struct pmk_request *request, struct pmk_choice choice,
                          bool with_modifiers)
{
    const struct pmk_entry *umask = choice.umask, *rival = NULL;
    for (size_t i = 0; i < request->count; i++) {
        const struct pmk_choice *earlier = &request->umasks[i];
        /* A repeated unit mask is dropped, unless it comes from an alias that also sets modifiers.
         * The qualified string shows those only through the alias's name. */
        if (earlier->umask == umask && (earlier->typed == choice.typed || !with_modifiers))
            return true;
        if (earlier->umask == umask)
            continue;
        if (forbids(request->event, earlier->umask, umask) ||
            forbids(request->event, umask, earlier->umask))
            rival = earlier->typed ? earlier->typed : earlier->umask;
    }
    if (request->count == PMK_MAX_UMASKS)
        return pmk_reject(request, PMK_PROBLEM_TOO_MANY, choice.span, 0);
    if (request->has_number)
        return pmk_reject(request, PMK_PROBLEM_SECOND_NUMBER, choice.span, 0);
    if (rival)
        pmk_note(request, (struct pmk_problem){PMK_PROBLEM_CONFLICT, choice.span, 0,
                                               choice.typed ? choice.typed : umask, rival});
    request->umasks[request->count++] = choice;
    request->groups |= 1U << pmk_usage_of(umask)->group;
    request->umask_flags |= umask->flags;
    return true;
}

/* `typed` is the alias if it is a unit mask, and NULL if it is the event. */
static bool expand(struct pmk_request *request, const struct pmk_entry *alias,
                   const struct pmk_entry *typed, struct pmk_span span)
{
    const struct pmk_step *step = pmk_entry_steps(alias);
    for (const struct pmk_step *end = step + pmk_usage_of(alias)->step_count; step < end; step++) {
        if (step->is_modifier)
            pmk_merge_modifier(request, (int)step->id, step->value, span);
        else if (!add_umask(request,
                            (struct pmk_choice){pmk_entry(request->model, step->id), typed, span},
                            end[-1].is_modifier))
            return false;
    }
    return true;
}

PMK_INLINE bool add_typed_umask(struct pmk_request *request, const struct pmk_entry *umask,
                                struct pmk_span span)
{
    return PMK_RARELY(umask->flags & PMK_RULE_ALIAS)
               ? expand(request, umask, umask, span)
               : add_umask(request, (struct pmk_choice){umask, umask, span}, false);
}

bool pmk_add_umask(struct pmk_request *request, const struct pmk_entry *umask, struct pmk_span span)
{
    return add_typed_umask(request, umask, span);
}

static char byte_after(struct pmk_input input, struct pmk_word word)
{
    return (char)(pmk_word_end(word) < input.length ? input.bytes[pmk_word_end(word)] : 0);
}

/* Most modifiers have one letter and few unit masks do, which saves most of the failing lookups. */
static bool may_be_umask(const struct pmk_entry *event, size_t length)
{
    return length != 1 || event->flags & PMK_RULE_ONE_LETTER;
}

/* Whether `word` is unit masks that combine, with a colon among them. That is how libpfm4's users
 * write them, and a vendor's dotted name of the same parts may have other bits. */
static bool lists_umasks(const struct pmk_request *request, struct pmk_word word)
{
    if (!memchr(request->input.bytes + word.start, ':', word.length))
        return false;
    for (size_t at = word.start; at < pmk_word_end(word);) {
        struct pmk_word part = pmk_scan_part(request->input, at, 0);
        const struct pmk_entry *umask =
            pmk_find_umask(request->model, request->event, request->input, part);
        if (!umask || umask->flags & PMK_RULE_WHOLE)
            return false;
        at = pmk_word_end(part) + 1;
    }
    return true;
}

/* A vendor's unit mask may have dots in its name. The longest that fits wins, and `word` grows. */
static const struct pmk_entry *find_dotted_umask(const struct pmk_request *request,
                                                 struct pmk_word *word)
{
    const struct pmk_entry *longest = NULL;
    struct pmk_word tried = *word;
    for (int parts = 0; parts < MAX_DOTTED_PARTS; parts++) {
        char next = byte_after(request->input, tried);
        if (next == '=')
            break;
        const struct pmk_entry *umask =
            pmk_find_umask(request->model, request->event, request->input, tried);
        if (umask && !(parts && umask->flags & PMK_RULE_WHOLE && lists_umasks(request, tried))) {
            longest = umask;
            *word = tried;
        }
        if (!next)
            break;
        size_t before = tried.length;
        tried = pmk_extend_word(request->input, tried);
        if (!may_be_umask(request->event, tried.length - before - 1))
            break;
    }
    return longest;
}

static int find_modifier(const struct pmk_request *request, struct pmk_word word)
{
    if (word.length >= sizeof((struct pmk_modifier *)0)->name)
        return -1;
    uint64_t head =
        pmk_lower_chunk(pmk_first_bytes(pmk_chunk(request->input, word.start), word.length));
    for (uint32_t rest = request->accepted & request->model->initials[head & 31]; rest;
         rest &= rest - 1) {
        int id = pmk_lowest_bit(rest);
        const char *name = pmk_modifier(request->model, id)->name;
        if (pmk_load(name) == head &&
            (word.length < 8 || pmk_spells(request->input.bytes + word.start, word.length, name)))
            return id;
    }
    return -1;
}

static bool read_value(const struct pmk_modifier *modifier, const char *bytes, size_t length,
                       uint64_t *value)
{
    if (!(modifier->flags & PMK_MOD_BOOLEAN))
        return pmk_parse_number(bytes, length, 0, value);
    int letter = length == 1 ? (unsigned char)pmk_lower(bytes[0]) : '?';
    *value = letter == '1' || letter == 'y' || letter == 't';
    return *value || letter == '0' || letter == 'n' || letter == 'f';
}

/* `word` grows to take in a value. */
static void take_value(struct pmk_input input, struct pmk_word *word)
{
    while (byte_after(input, *word) == '=')
        *word = pmk_extend_word(input, *word);
}

bool pmk_parse_modifier(struct pmk_request *request, int id, struct pmk_word *word)
{
    const struct pmk_modifier *modifier = pmk_modifier(request->model, id);
    size_t value_start = pmk_word_end(*word) + 1;
    uint64_t value = 1;
    bool valid = modifier->flags & PMK_MOD_BOOLEAN;
    if (byte_after(request->input, *word) == '=') {
        take_value(request->input, word);
        valid = read_value(modifier, request->input.bytes + value_start,
                           pmk_word_end(*word) - value_start, &value);
    }
    if (!valid)
        return pmk_reject(request, PMK_PROBLEM_MALFORMED_VALUE, pmk_span_of(*word), id);
    pmk_merge_typed(request, id, value, pmk_span_of(*word));
    return true;
}

static bool read_number(struct pmk_request *request, struct pmk_word word)
{
    const struct pmk_model *model = request->model;
    const char *bytes = request->input.bytes + word.start;
    uint64_t number;
    if (!(model->traits & PMK_TRAIT_RAW_UMASK) ||
        pmk_usage_of(request->event)->raw_field >= model->field_count || word.length < 3 ||
        bytes[0] != '0' || pmk_lower(bytes[1]) != 'x' || byte_after(request->input, word) == '=' ||
        !pmk_parse_number(bytes, word.length, 0, &number))
        return pmk_reject(request, PMK_PROBLEM_UNKNOWN_ATTRIBUTE, pmk_span_of(word), 0);
    if (request->has_number || request->count)
        return pmk_reject(request, PMK_PROBLEM_SECOND_NUMBER, pmk_span_of(word), 0);
    if (number > pmk_field_max(pmk_field(model, pmk_usage_of(request->event)->raw_field)->mask))
        pmk_reject(request, PMK_PROBLEM_NUMBER_TOO_WIDE, pmk_span_of(word), 0);
    request->has_number = true;
    request->number = number;
    return true;
}

PMK_NOINLINE bool read_other(struct pmk_request *request, struct pmk_word *word, bool names_umask)
{
    int id = find_modifier(request, *word);
    if (id >= 0)
        return pmk_parse_modifier(request, id, word);
    if (!names_umask)
        return read_number(request, *word);
    take_value(request->input, word);
    return pmk_reject(request, PMK_PROBLEM_UMASK_WITH_VALUE, pmk_span_of(*word), 0);
}

/* Reads the attribute that starts with `word`, which grows to cover it. A name that is both a unit
 * mask and a modifier is the unit mask, unless it has a value. */
PMK_INLINE bool read_attribute(struct pmk_request *request, struct pmk_word *word)
{
    const struct pmk_entry *event = request->event;
    bool has_value = byte_after(request->input, *word) == '=';
    const struct pmk_entry *umask = NULL;
    if (may_be_umask(event, word->length))
        umask = PMK_RARELY(event->flags & PMK_RULE_DOTTED) && !has_value
                    ? find_dotted_umask(request, word)
                    : pmk_find_umask(request->model, event, request->input, *word);
    /* A vendor's unit mask E joins no other, so after another it is the modifier. */
    if (PMK_RARELY(word->length == 1) && umask && umask->flags & PMK_RULE_WHOLE &&
        (request->count || request->has_number) && find_modifier(request, *word) >= 0)
        umask = NULL;
    if (!PMK_RARELY(!umask || has_value))
        return add_typed_umask(request, umask, pmk_span_of(*word));
    struct pmk_word rest = *word; /* a copy, so that `word` can stay in registers */
    bool known = read_other(request, &rest, umask);
    word->length = rest.length;
    return known;
}

bool pmk_parse_attribute(struct pmk_request *request, struct pmk_word *word)
{
    return read_attribute(request, word);
}

/* A short cut for the commonest attribute: a switch of one letter, such as `u`, with no value. */
PMK_INLINE bool read_switch(struct pmk_request *request, size_t at)
{
    struct pmk_input input = request->input;
    if (at >= input.length || (at + 1 < input.length && input.bytes[at + 1] != ':') ||
        may_be_umask(request->event, 1))
        return false;
    uint32_t candidates = request->accepted & request->model->initials[input.bytes[at] & 31];
    if (!candidates)
        return false;
    int id = pmk_lowest_bit(candidates);
    const struct pmk_modifier *modifier = pmk_modifier(request->model, id);
    if (pmk_load(modifier->name) != (unsigned char)input.bytes[at] ||
        !(modifier->flags & PMK_MOD_BOOLEAN))
        return false;
    pmk_merge_typed(request, id, 1, (struct pmk_span){(uint32_t)at, 1});
    return true;
}

bool pmk_parse(struct pmk_request *request)
{
    request->event = pmk_real_event(request->model, request->named);
    request->accepted = pmk_accepted_modifiers(request->model, request->event, request->dialect);
    request->given = request->typed = request->umask_flags = 0;
    request->groups = 0;
    request->has_number = false;
    request->count = 0;
    request->preset = NULL;
    request->problem.kind = PMK_PROBLEM_NONE;
    if (PMK_RARELY(request->named != request->event) &&
        !expand(request, request->named, NULL, request->span))
        return false;
    for (size_t at = request->span.start + request->span.length; at < request->input.length;) {
        if (read_switch(request, at + 1)) {
            at += 2;
            continue;
        }
        struct pmk_word word = pmk_scan_part(request->input, at + 1, 0);
        if (!read_attribute(request, &word))
            return false;
        at = pmk_word_end(word);
    }
    return true;
}
