#include "report/json_scan.h"

#include "base/bits.h"
#include "cli.h"
#include "report/number.h"

#include <stdlib.h>

void report_json_free(struct report_json_scan *scan)
{
    report_json_free_lines(&scan->lines);
    free(scan->values);
}

void report_json_start(struct report_json_scan *scan, const char *line)
{
    scan->at = report_json_first_line(&scan->lines, line);
}

/* The functions that read take the place at which to start. They give the place after what they
 * have read, or NULL from here. */
static char *refuse(struct report_json_scan *scan, char *at, const char *fault)
{
    scan->at = at;
    scan->fault = fault;
    return NULL;
}

PMK_NOINLINE char *skip_some_spaces(struct report_json_scan *scan, char *at)
{
    for (const char *line;; at = report_json_add_line(&scan->lines, line)) {
        while (*at == ' ' || *at == '\t')
            at++;
        if (*at || !scan->next_line || !(line = scan->next_line(scan->state)))
            return at;
    }
}

PMK_INLINE char *skip_spaces(struct report_json_scan *scan, char *at)
{
    return PMK_RARELY((unsigned char)*at <= ' ') ? skip_some_spaces(scan, at) : at;
}

/* Decodes the string from `quote` to `end` where it lies, and gives its new end or NULL. */
static char *undo_escapes(char *quote, const char *end)
{
    json_t *string = json_loadb(quote, (size_t)(end + 1 - quote), JSON_DECODE_ANY, NULL);
    if (!string)
        return NULL;
    size_t length = json_string_length(string);
    memcpy(quote + 1, json_string_value(string), length);
    json_decref(string);
    return quote + 1 + length;
}

PMK_NOINLINE char *read_escaped(struct report_json_scan *scan, char *quote, uint32_t *length)
{
    char *end = quote + 1;
    while (*end && *end != '"')
        end += 1 + (*end == '\\' && end[1]);
    if (!*end)
        return refuse(scan, end, "a string has no closing quote");
    char *decoded_end = undo_escapes(quote, end);
    /* perf escapes nothing, so there a backslash that is no escape stands for itself. */
    if (!decoded_end && !scan->is_from_perf)
        return refuse(scan, end, "a string has an invalid escape");
    decoded_end = decoded_end ? decoded_end : end;
    *decoded_end = '\0';
    *length = (uint32_t)(decoded_end - quote - 1);
    report_json_find_plain_end(&scan->lines, end + 1);
    return end + 1;
}

PMK_INLINE char *read_string(struct report_json_scan *scan, char *quote, uint32_t *length)
{
    char *end = quote + 1;
    uint64_t quotes;
    while (!(quotes = pmk_bytes_equal(pmk_load(end), '"')))
        end += sizeof quotes;
    end += pmk_lowest_bit(quotes) / 8;
    if (PMK_RARELY(end > scan->lines.plain_end))
        return read_escaped(scan, quote, length);
    *end = '\0';
    *length = (uint32_t)(end - quote - 1);
    return end + 1;
}

/* NULL if there is no digit. */
static char *skip_digits(char *at)
{
    if (!report_is_digit(*at))
        return NULL;
    while (report_is_digit(*at))
        at++;
    return at;
}

static char *read_number(struct report_json_scan *scan, char *start)
{
    char *at = start;
    if (scan->is_from_perf) {
        /* A comma before a digit is a decimal mark. */
        while (*at && *at != '}' && *at != ' ' && (*at != ',' || report_is_digit(at[1])))
            at++;
        return at;
    }
    at = skip_digits(at + (*at == '-'));
    if (at && *at == '.')
        at = skip_digits(at + 1);
    if (at && (*at == 'e' || *at == 'E'))
        at = skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at ? at : refuse(scan, start, "a value is missing or misspelt");
}

PMK_INLINE char *take_word(char *at, size_t length, enum report_json_kind kind,
                           struct report_json *value)
{
    value->kind = kind;
    value->length = (uint32_t)length;
    return at + length;
}

static char *read_members(struct report_json_scan *scan, char *at, uint32_t outer, int depth);

/* Fills in the value that was added last. `outer` is the number of the key that it stands under. */
PMK_INLINE char *read_value(struct report_json_scan *scan, char *at, struct report_json *value,
                            uint32_t outer, int depth)
{
    value->text = at;
    if (memcmp(at, "null", 4) == 0)
        return take_word(at, 4, REPORT_JSON_NULL, value);
    if (*at == 'f' && memcmp(at + 1, "alse", 4) == 0)
        return take_word(at, 5, REPORT_JSON_FALSE, value);
    if (*at == '"') {
        value->kind = REPORT_JSON_STRING;
        value->text++;
        return read_string(scan, at, &value->length);
    }
    if (memcmp(at, "true", 4) == 0)
        return take_word(at, 4, REPORT_JSON_TRUE, value);
    if (*at == '{' || *at == '[')
        return read_members(scan, at, outer, depth + 1);
    char *end = read_number(scan, at);
    return end ? take_word(at, (size_t)(end - at), REPORT_JSON_NUMBER, value) : NULL;
}

PMK_INLINE struct report_json *add_value(struct report_json_scan *scan)
{
    if (PMK_RARELY(scan->count == scan->capacity))
        scan->values =
            cli_grow(scan->values, &scan->capacity, scan->count + 1, sizeof *scan->values);
    struct report_json *value = &scan->values[scan->count++];
    *value = (struct report_json){.size = 1};
    return value;
}

/* The keys of an object so far. */
struct seen {
    uint64_t known; /* a bit for each number */
    size_t count;
    uint16_t *expected; /* the number of the key that came next the last time */
};

PMK_NOINLINE bool has_key_before(const struct report_json *object, const struct report_json *member)
{
    for (const struct report_json *it = object + 1; it < member; it += it->size)
        if (!it->number && strcmp(it->key, member->key) == 0)
            return true;
    return false;
}

/* Reads a key and its colon, however they are spelled. Corrects `expected` to its number. */
PMK_NOINLINE char *read_any_key(struct report_json_scan *scan, char *at, uint16_t *expected,
                                struct report_json *member)
{
    if (*at != '"')
        return refuse(scan, at, "a key in double quotes is missing");
    uint32_t length;
    member->key = at + 1;
    if (!(at = read_string(scan, at, &length)))
        return NULL;
    *expected = report_json_find_key(&scan->keys, member->key);
    at = skip_spaces(scan, at);
    return *at == ':' ? at + 1 + (at[1] == ' ') : refuse(scan, at, "a colon is missing");
}

PMK_INLINE char *read_key(struct report_json_scan *scan, char *at, size_t object, struct seen *seen,
                          struct report_json *member)
{
    uint32_t number = *seen->expected;
    struct report_json_key *key = &scan->keys.items[number];
    if (PMK_RARELY(!report_json_starts_with(at, key))) {
        if (!(at = read_any_key(scan, at, seen->expected, member)))
            return NULL;
        number = *seen->expected;
        key = &scan->keys.items[number];
    } else {
        member->key = key->name;
        at += key->length;
    }
    member->number = number;
    seen->expected = &key->next;
    if (++seen->count > REPORT_JSON_MAX_KEYS)
        return refuse(scan, at, "an object has more than the limit of 2000 keys");
    /* For a row with two ratios, perf repeats their keys. */
    if (PMK_RARELY(seen->known >> number & 1) && !scan->is_from_perf &&
        (number || has_key_before(&scan->values[object], member)))
        return refuse(scan, at, "an object has a key twice");
    seen->known |= (uint64_t)1 << number;
    return skip_spaces(scan, at);
}

/* Those of the value that was added last. */
static char *read_members(struct report_json_scan *scan, char *at, uint32_t outer, int depth)
{
    if (depth > REPORT_JSON_MAX_DEPTH)
        return refuse(scan, at, "it is nested deeper than the limit of 32");
    size_t self = scan->count - 1;
    struct seen seen = {.expected = &scan->keys.items[outer].first};
    bool is_object = *at == '{';
    char closing = is_object ? '}' : ']';
    at = skip_spaces(scan, at + 1);
    for (bool has_more = *at != closing; has_more;) {
        struct report_json *member = add_value(scan);
        if ((is_object && !(at = read_key(scan, at, self, &seen, member))) ||
            !(at = read_value(scan, at, member, is_object ? member->number : outer, depth)))
            return NULL;
        if (memcmp(at, ", ", 2) == 0)
            at++;
        else if (*(at = skip_spaces(scan, at)) != ',')
            break;
        at = skip_spaces(scan, at + 1);
        /* perf leaves a comma after the last member of some rows. */
        has_more = *at != closing || !scan->is_from_perf;
    }
    scan->values[self].kind = is_object ? REPORT_JSON_OBJECT : REPORT_JSON_ARRAY;
    scan->values[self].size = (uint32_t)(scan->count - self);
    return *at == closing ? at + 1 : refuse(scan, at, "a comma or a closing bracket is missing");
}

const struct report_json *report_json_scan(struct report_json_scan *scan)
{
    report_json_drop_earlier_lines(&scan->lines);
    scan->count = 0;
    char *end = read_value(scan, scan->at, add_value(scan), 0, 0);
    scan->at = end ? end : scan->at;
    return end ? scan->values : NULL;
}
