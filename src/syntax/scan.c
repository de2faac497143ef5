/* Splits one event string into its parts, and those into tokens. */
#include "syntax/scan.h"

#include <pmukit/encode.h>

const char *pmk_skip_quoted(const char *at, const char *end)
{
    const char *partner = at + 1;
    while (*at == '\'' && partner < end && *partner != '\'' && *partner != '\n')
        partner++;
    return *at == '\'' && partner < end && *partner == '\'' ? partner + 1 : at + 1;
}

/* The first byte outside quotes that is one of `stops`, or `end`. */
static const char *find(const char *at, const char *end, const char *stops)
{
    while (at < end && !strchr(stops, *at))
        at = pmk_skip_quoted(at, end);
    return at;
}

static struct pmk_input trimmed(const char *start, const char *end)
{
    while (start < end && *start == ' ')
        start++;
    while (start < end && end[-1] == ' ')
        end--;
    return pmk_between(start, end);
}

bool pmk_next_token(struct pmk_tokens *tokens, struct pmk_token *token)
{
    if (!tokens->at)
        return false;
    const char *end = find(tokens->at, tokens->end, ":,/"), *equals = find(tokens->at, end, "=");
    /* As in perf, a label between slashes may hold colons. */
    if (tokens->separator != ':' && equals < end &&
        pmk_is_report_term(&(struct pmk_token){.key = trimmed(tokens->at, equals)}))
        end = find(end, tokens->end, ",/");
    struct pmk_input value = trimmed(equals + (equals < end), end);
    if (value.length > 1 && value.bytes[0] == '\'' && pmk_end_of(value)[-1] == '\'')
        value = (struct pmk_input){value.bytes + 1, value.length - 2};
    *token = (struct pmk_token){tokens->separator, equals < end, trimmed(tokens->at, end),
                                trimmed(tokens->at, equals), value};
    if (end < tokens->end)
        *tokens = (struct pmk_tokens){end + 1, tokens->end, *end};
    else
        tokens->at = NULL;
    /* perf takes cycles// and a comma after the last term. */
    return token->text.length || tokens->at || token->separator == ':';
}

struct pmk_tokens pmk_tokens_after(struct pmk_input text)
{
    struct pmk_tokens tokens = pmk_tokens_of(text);
    pmk_next_token(&tokens, &(struct pmk_token){0});
    return tokens;
}

bool pmk_is_report_term(const struct pmk_token *token)
{
    return pmk_is_key(token, "name") || pmk_is_key(token, "metric-id");
}

struct pmk_input pmk_label_of(const struct pmk_syntax *syntax)
{
    struct pmk_token token;
    for (struct pmk_tokens tokens = pmk_tokens_after(syntax->rest);
         pmk_next_token(&tokens, &token);)
        if (pmk_is_key(&token, "name"))
            return token.value;
    return (struct pmk_input){0};
}

bool pmk_read_perf_number(struct pmk_input text, uint64_t *value)
{
    bool hex = text.length > 2 && pmk_lower(text.bytes[1]) == 'x';
    return pmk_parse_number(text.bytes, text.length, hex ? 0 : 10, value);
}

struct pmk_tracepoint_name pmk_tracepoint_name(const struct pmk_syntax *syntax)
{
    const char *end = pmk_end_of(syntax->name), *joint = find(syntax->name.bytes, end, ":.");
    const char *name = joint + (joint < end);
    return (struct pmk_tracepoint_name){pmk_between(syntax->name.bytes, joint),
                                        pmk_between(name, find(name, end, ":."))};
}

/* S, W and b tell perf how to read, group and share counters, and change no encoding. */
static const char alphabet[] = "ukhpPGHIDeSWb";

static uint32_t bit_of(char letter)
{
    const char *found = strchr(alphabet, letter);
    return found ? 1U << (found - alphabet) : 0;
}

bool pmk_has_letter(const struct pmk_letters *letters, const char *any)
{
    while (letters->set && *any)
        if (letters->set & bit_of(*any++))
            return true;
    return false;
}

bool pmk_add_letters(struct pmk_letters *letters, struct pmk_input text)
{
    uint32_t set = 0, precise = 0;
    for (size_t i = 0; i < text.length; i++) {
        uint32_t bit = bit_of(text.bytes[i]);
        if (!bit || (text.bytes[i] == 'p' ? ++precise > 3 : set & bit))
            return false;
        set |= bit;
    }
    if (!set)
        return false;
    /* The span grows to cover every set, since an error may be due to any of them. */
    struct pmk_input old = letters->set ? letters->text : text;
    letters->text = pmk_between(old.bytes < text.bytes ? old.bytes : text.bytes,
                                pmk_end_of(old.bytes < text.bytes ? text : old));
    letters->set |= set;
    letters->precise += precise;
    return true;
}

struct pmk_input pmk_trailing_letters(struct pmk_input text)
{
    const char *start = pmk_end_of(text);
    for (const char *at = start; at-- > text.bytes;) {
        if (*at != ':')
            continue;
        if (!pmk_add_letters(&(struct pmk_letters){0}, pmk_between(at + 1, start)))
            break;
        start = at;
    }
    return pmk_between(start, pmk_end_of(text));
}

static pmk_status explain_byte(struct pmk_input text, size_t at, pmk_error *error)
{
    unsigned char byte = (unsigned char)text.bytes[at];
    struct pmk_span span = {(uint32_t)at, 1};
    while (byte > 0x7f && (text.bytes[at + span.length] & 0xc0) == 0x80)
        span.length++;
    if (byte == ',') {
        pmk_error_set(error, PMK_ERR_SYNTAX, span, 0, "a string names one event, not a list");
        pmk_hint(error, "give each event on its own");
    } else if (byte == ' ') {
        pmk_error_set(error, PMK_ERR_SYNTAX, span, 0, "an event string has no spaces");
        pmk_hint(error, "join a unit mask or modifier with ':'");
    } else {
        pmk_error_set(error, PMK_ERR_SYNTAX, span, 0, "\"%.*s\" is %s", (int)span.length,
                      text.bytes + at, byte > 0x7f ? "not ASCII" : "a control character");
        pmk_hint(error, "event strings are plain ASCII; if this one was pasted, type it again");
    }
    return PMK_ERR_SYNTAX;
}

/* Commas and spaces are in order among the `terms`, and nowhere else. */
static pmk_status check_bytes(struct pmk_input text, struct pmk_input terms, pmk_error *error)
{
    if (text.length > PMK_MAX_STRING)
        return pmk_fail(error, PMK_ERR_LIMIT, "the event string is longer than %d bytes",
                        PMK_MAX_STRING);
    if (!text.length) {
        pmk_error_set(error, PMK_ERR_UNKNOWN_EVENT, (struct pmk_span){0}, 0,
                      "the event string is empty");
        pmk_hint(error, "name an event, such as cycles");
        return PMK_ERR_UNKNOWN_EVENT;
    }
    for (const char *at = text.bytes; at < pmk_end_of(text); at++) {
        unsigned char byte = (unsigned char)*at;
        if (byte == ' ' || byte == ',' ? at < terms.bytes || at >= pmk_end_of(terms)
                                       : byte < ' ' || byte > '~')
            return explain_byte(text, (size_t)(at - text.bytes), error);
    }
    return PMK_OK;
}

pmk_status pmk_check_text(struct pmk_input name, pmk_error *error)
{
    return check_bytes(name, (struct pmk_input){name.bytes, 0}, error);
}

/* A group's letters may follow an event's own after a colon, as in cpu/event=1/u:uD. */
static pmk_status scan_after_terms(struct pmk_syntax *syntax, pmk_error *error)
{
    const char *slash = pmk_end_of(syntax->rest), *end = pmk_end_of(syntax->text);
    bool named = syntax->rest.bytes > syntax->text.bytes;
    if (!named || slash == end) {
        pmk_error_set(error, PMK_ERR_SYNTAX,
                      pmk_span_in(syntax, (struct pmk_input){syntax->rest.bytes, 1}), 0,
                      named ? "this slash has no partner" : "a PMU's name is missing");
        pmk_hint(error, "write PMU/TERM,.../, such as cpu/event=0xc0/");
        return PMK_ERR_SYNTAX;
    }
    struct pmk_input tail = pmk_between(slash + 1, end);
    for (const char *at = slash, *next; tail.length && at < end; at = next) {
        next = find(at + 1, end, ":");
        if (pmk_add_letters(&syntax->letters, pmk_between(at + 1, next)))
            continue;
        pmk_error_set(error, PMK_ERR_UNKNOWN_ATTRIBUTE, pmk_span_in(syntax, tail), 0,
                      "\"%.*s\" is not a set of perf's modifiers", PMK_QUOTE(tail));
        pmk_hint(error, "they are u k h G H I D e P, each once, and p up to three times; no "
                        "colon comes before them");
        return PMK_ERR_UNKNOWN_ATTRIBUTE;
    }
    return PMK_OK;
}

/* Brackets that hold anything but a number stay in the name, which then names nothing. */
static void scan_box(struct pmk_syntax *syntax)
{
    const char *end = pmk_end_of(syntax->name);
    const char *open = memchr(syntax->name.bytes, '[', syntax->name.length);
    const char *close = open ? find(open, end, "]") : end;
    if (close == end || (close + 1 < end && close[1] != ':') ||
        !pmk_parse_number(open + 1, (size_t)(close - open) - 1, 10, &syntax->box_number))
        return;
    syntax->name = pmk_between(syntax->name.bytes, open);
    syntax->box = pmk_between(open, close + 1);
    syntax->rest = pmk_between(close + 1, end);
}

bool pmk_starts_breakpoint(const char *string)
{
    return !strncmp(string, "mem:", 4) && string[4] >= '0' && string[4] <= '9';
}

pmk_status pmk_scan(const char *string, struct pmk_syntax *syntax, pmk_error *error)
{
    struct pmk_input text = {string, strnlen(string, PMK_MAX_STRING + 1)};
    const char *end = pmk_end_of(text);
    bool breakpoint = pmk_starts_breakpoint(string);
    const char *slash = breakpoint ? NULL : memchr(string, '/', text.length);
    *syntax = (struct pmk_syntax){
        .text = text,
        .form = breakpoint ? PMK_FORM_BREAKPOINT
                : slash    ? PMK_FORM_SLASHES
                           : PMK_FORM_NAME,
        .name = pmk_between(string, slash ? slash : end),
        .rest = slash ? pmk_between(slash, find(slash + 1, end, "/")) : pmk_between(end, end),
    };
    pmk_status status = check_bytes(text, syntax->rest, error);
    if (status || breakpoint)
        return status;
    const char *colon = memchr(string, ':', syntax->name.length);
    if (colon && colon[1] == ':') {
        syntax->pmu = pmk_between(string, colon);
        syntax->name = pmk_between(colon + 2, pmk_end_of(syntax->name));
    }
    if (slash)
        return scan_after_terms(syntax, error);
    scan_box(syntax);
    return PMK_OK;
}
