/* Reads the tokens after an event's name into a request, whichever tool's words they are. */
#include "event/spelled.h"

static bool is_parsed(const struct pmk_request *request)
{
    return !request->problem.kind || request->problem.kind >= PMK_STAGE_REPEATS;
}

/* To libpfm4's callers one letter is a modifier, which an event may refuse. And a lone I is as
 * likely to be a unit mask that a hardware event lacks. */
static bool read_letters(struct pmk_request *request, struct pmk_input text)
{
    struct pmk_letters letters = request->extras.letters;
    bool doubtful = pmk_takes_perfs_modifiers(request->dialect)
                        ? *text.bytes == 'I' && request->model->kind != PMK_KIND_OS
                        : *text.bytes != 'p';
    if ((text.length == 1 && doubtful) || !pmk_add_letters(&letters, text) ||
        !pmk_letters_suit(request, &letters))
        return false;
    request->extras.letters = letters;
    return true;
}

/* The ordinary grammar has the first say. Only what it does not know can be another tool's word. */
static bool read_word(struct pmk_request *request, struct pmk_word *word, bool may_be_letters)
{
    struct pmk_problem earlier = request->problem;
    if (pmk_parse_attribute(request, word))
        return true;
    struct pmk_problem unknown = request->problem;
    if (unknown.kind != PMK_PROBLEM_UNKNOWN_ATTRIBUTE || !(request->rules & PMK_READ_OTHER_WORDS))
        return false;
    request->problem = earlier;
    struct pmk_input text = {request->input.bytes + word->start, word->length};
    const struct pmk_entry *event = request->event;
    bool has_value = pmk_word_end(*word) < request->input.length && *pmk_end_of(text) == '=';
    const struct pmk_entry *umask =
        request->rules & PMK_READ_CAMEL_CASE && !has_value
            ? pmk_find_camel_case(request->model, text, event->first_umask, event->umask_count)
            : NULL;
    if (umask)
        return pmk_add_umask(request, umask, pmk_span_of(*word));
    if ((pmk_takes_perfs_modifiers(request->dialect) && pmk_parse_suffix(request, word)) ||
        (may_be_letters && read_letters(request, text)))
        return is_parsed(request);
    request->problem = unknown;
    return false;
}

/* Reads the words that follow the separator at `separator`. From `letters` on they may be
 * perf's. */
static bool read_words(struct pmk_request *request, const char *separator, const char *letters,
                       const char *end)
{
    const char *bytes = request->input.bytes;
    request->input.length = (size_t)(end - bytes);
    for (size_t at = (size_t)(separator - bytes); at < request->input.length;) {
        struct pmk_word word = pmk_scan_part(request->input, at + 1, 0);
        if (!read_word(request, &word, bytes + at >= letters))
            return false;
        at = pmk_word_end(word);
    }
    return true;
}

/* The modifier that a term sets, or -1. In uops_issued.any/any/ the unit mask has been named, so
 * the term is the field. */
static int modifier_of(const struct pmk_request *request, const struct pmk_token *term)
{
    bool umask = !term->has_value && pmk_has_umask(request, term->key);
    int id = pmk_modifier_of_field(request->model, request->accepted, term->key);
    if (id >= 0 && (!umask || (pmk_is_dotted(request) && term->separator != ':')))
        return id;
    id = umask ? -1 : pmk_modifier_named(request->model, request->accepted, term->key);
    bool bare_number =
        id >= 0 && !term->has_value && !(pmk_modifier(request->model, id)->flags & PMK_MOD_BOOLEAN);
    return bare_number ? -1 : id;
}

/* As in perf, a bare term is 1. */
bool pmk_parse_term(struct pmk_request *request, const struct pmk_token *term)
{
    const char *end = pmk_end_of(term->text);
    uint64_t value = 1;
    bool number = !term->has_value || pmk_read_perf_number(term->value, &value);
    int id = modifier_of(request, term);
    if (number && id >= 0)
        pmk_merge_typed(request, id, value, pmk_span_in(request->syntax, term->text));
    else if (number && pmk_is_key(term, "percore"))
        request->extras.flags |= value ? PMK_ENCODING_PER_CORE : 0;
    else if (!pmk_is_report_term(term))
        return read_words(request, term->text.bytes - 1,
                          term->separator == ':' ? term->text.bytes - 1 : end, end);
    return true;
}

/* The parts that dots and colons join to the event's name. */
static bool read_parts(struct pmk_request *request)
{
    const char *start = request->input.bytes + request->input.length;
    const char *end = pmk_end_of(request->syntax->name);
    struct pmk_input letters = pmk_trailing_letters(pmk_between(start, end));
    if (pmk_letters_come_first(request, letters)) {
        struct pmk_token set;
        for (struct pmk_tokens sets = pmk_tokens_after(letters); pmk_next_token(&sets, &set);)
            pmk_add_letters(&request->extras.letters, set.text);
        end = letters.bytes;
    }
    bool parsed = read_words(request, start, letters.bytes, end);
    /* A message about the event as a whole leaves perf's letters out. */
    size_t before_letters = (size_t)(letters.bytes - request->input.bytes);
    if (parsed ? request->extras.letters.set != 0 : request->problem.span.start <= before_letters)
        request->input.length = before_letters;
    return parsed;
}

bool pmk_parse_spelled(struct pmk_request *request)
{
    const struct pmk_syntax *syntax = request->syntax;
    const struct pmk_letters *letters = &request->extras.letters;
    request->extras = (struct pmk_extras){.letters = syntax->letters};
    request->input.length = request->span.start + request->span.length;
    if (!pmk_parse(request) || !read_parts(request))
        return false;
    struct pmk_token term;
    for (struct pmk_tokens terms = pmk_tokens_after(syntax->rest); pmk_next_token(&terms, &term);)
        if (!pmk_parse_term(request, &term))
            return false;
    if (syntax->box.length && request->model->kind != PMK_KIND_UNCORE)
        return pmk_reject(request, PMK_PROBLEM_NO_BOXES, pmk_span_in(syntax, syntax->box), 0);
    return pmk_letters_suit(request, letters) ||
           pmk_reject(request, PMK_PROBLEM_LETTERS, pmk_span_in(syntax, letters->text), 0);
}

bool pmk_resolve_spelled(struct pmk_request *request, uint32_t levels,
                         const struct pmk_preset *beside)
{
    const struct pmk_preset *fields = &request->extras.fields;
    struct pmk_preset preset = *fields;
    for (int code = 0; beside && code < PMK_WORDS; code++) {
        preset.mask[code] |= beside->mask[code];
        preset.bits[code] |= beside->bits[code];
    }
    pmk_merge_letters(request);
    request->preset = beside || request->extras.registers ? &preset : NULL;
    bool resolved = pmk_resolve(request, levels);
    request->preset = NULL;
    for (int code = 0; code < PMK_WORDS; code++)
        request->bits[code] = (request->bits[code] & ~fields->mask[code]) | fields->bits[code];
    request->registers |= request->extras.registers;
    return resolved;
}

bool pmk_fill_extras(struct pmk_request *request, pmk_encoding *encoding)
{
    const struct pmk_extras *extras = &request->extras;
    bool not_idle = pmk_has_letter(&extras->letters, "I");
    uint32_t sides = encoding->perf.flags & PMK_PERF_SIDES;
    encoding->flags |= extras->flags;
    encoding->perf.flags |= not_idle ? PMK_PERF_EXCLUDE_IDLE : 0;
    struct pmk_text name = {encoding->name, sizeof encoding->name, strlen(encoding->name)};
    if (!name.length || pmk_answers_as_pfm4(request->dialect))
        return true;
    for (size_t i = 0; i < extras->suffix_count; i++)
        pmk_text_addf(&name, ":%.*s", (int)extras->suffixes[i].length,
                      request->input.bytes + extras->suffixes[i].start);
    /* No ordinary modifier says this, and a lone I would read as one, so the sides join it. */
    if (not_idle)
        pmk_text_addf(&name, ":I%s%s", sides == PMK_PERF_EXCLUDE_GUEST ? "" : "G",
                      sides == PMK_PERF_EXCLUDE_HOST ? "" : "H");
    return pmk_text_fits(&name) ||
           pmk_reject(request, PMK_PROBLEM_NAME_TOO_LONG, (struct pmk_span){0}, 0);
}
