#include "report/json_scan.h"

#include "cli.h"
#include "report/number.h"

struct scanner {
    struct report_json_scan *scan;
    bool is_from_perf;
};

/* The functions that read take the place at which to start. They give the place after what they
 * have read, or NULL from here. */
static char *refuse(const struct scanner *scanner, const char *fault)
{
    scanner->scan->fault = fault;
    return NULL;
}

static inline char *skip_spaces(const struct scanner *scanner, char *at)
{
    for (; *at == ' ' || *at == '\t' || *at == '\n'; at++)
        scanner->scan->line += *at == '\n';
    return at;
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

static inline char *read_string(const struct scanner *scanner, char *quote, uint32_t *length)
{
    char *end = quote + 1;
    bool has_escapes = false;
    for (;; end += 2, has_escapes = true) {
        while (*end > '\\' || (*end != '"' && *end != '\\' && *end != '\n' && *end))
            end++;
        if (*end != '\\' || !end[1])
            break;
    }
    if (*end != '"')
        return refuse(scanner, "a string has no closing quote");
    char *decoded_end = has_escapes ? undo_escapes(quote, end) : end;
    /* perf escapes nothing, so there a backslash that is no escape stands for itself. */
    if (!decoded_end && !scanner->is_from_perf)
        return refuse(scanner, "a string has an invalid escape");
    decoded_end = decoded_end ? decoded_end : end;
    *decoded_end = '\0';
    *length = (uint32_t)(decoded_end - quote - 1);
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

static char *read_number(const struct scanner *scanner, char *at)
{
    if (scanner->is_from_perf) {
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
    return at ? at : refuse(scanner, "a value is missing or misspelt");
}

static char *read_scalar(const struct scanner *scanner, char *at, struct report_json *value)
{
    if (*at == '"') {
        value->kind = REPORT_JSON_STRING;
        value->text = at + 1;
        return read_string(scanner, at, &value->length);
    }
    value->kind = *at == 'f' && strncmp(at, "false", 5) == 0  ? REPORT_JSON_FALSE
                  : *at == 'n' && strncmp(at, "null", 4) == 0 ? REPORT_JSON_NULL
                  : *at == 't' && strncmp(at, "true", 4) == 0 ? REPORT_JSON_TRUE
                                                              : REPORT_JSON_NUMBER;
    char *end = value->kind == REPORT_JSON_NUMBER ? read_number(scanner, at)
                                                  : at + 4 + (value->kind == REPORT_JSON_FALSE);
    value->text = at;
    value->length = end ? (uint32_t)(end - at) : 0;
    return end;
}

/* The keys of an object so far. A key sets one bit, so that few have to be looked for. */
struct keys {
    size_t object, count;
    uint64_t bits[4];
};

static bool is_repeated(const struct scanner *scanner, struct keys *keys, const char *key,
                        uint32_t length)
{
    uint8_t bit = (uint8_t)(length * 37 + (uint8_t)*key * 5U + (uint8_t)key[length / 2]);
    bool may_be = keys->bits[bit / 64] >> bit % 64 & 1;
    keys->bits[bit / 64] |= (uint64_t)1 << bit % 64;
    struct report_json *object = &scanner->scan->values[keys->object];
    object->size = (uint32_t)(scanner->scan->count - keys->object);
    return may_be && report_json_get(object, key);
}

static char *read_key(const struct scanner *scanner, char *at, struct keys *keys,
                      struct report_json *member)
{
    if (*at != '"')
        return refuse(scanner, "a key in double quotes is missing");
    member->key = at + 1;
    if (!(at = read_string(scanner, at, &member->key_length)))
        return NULL;
    if (++keys->count > REPORT_JSON_MAX_KEYS)
        return refuse(scanner, "an object has more than the limit of 2000 keys");
    /* For a row with two ratios, perf repeats their keys. */
    if (!scanner->is_from_perf && is_repeated(scanner, keys, member->key, member->key_length))
        return refuse(scanner, "an object has a key twice");
    at = skip_spaces(scanner, at);
    return *at == ':' ? skip_spaces(scanner, at + 1) : refuse(scanner, "a colon is missing");
}

static char *read_members(const struct scanner *scanner, char *at, int depth);

/* `value` has its key already. */
static inline char *read_value(const struct scanner *scanner, char *at, struct report_json value,
                               int depth)
{
    struct report_json_scan *scan = scanner->scan;
    if (scan->count == scan->capacity)
        scan->values = cli_grow(scan->values, &scan->capacity, scan->count + 1, sizeof value);
    struct report_json *added = &scan->values[scan->count++];
    *added = (struct report_json){.key = value.key, .key_length = value.key_length, .size = 1};
    return *at == '{' || *at == '[' ? read_members(scanner, at, depth + 1)
                                    : read_scalar(scanner, at, added);
}

/* Those of the value that was added last. */
static char *read_members(const struct scanner *scanner, char *at, int depth)
{
    if (depth > REPORT_JSON_MAX_DEPTH)
        return refuse(scanner, "it is nested deeper than the limit of 32");
    struct report_json_scan *scan = scanner->scan;
    struct keys keys = {.object = scan->count - 1};
    bool is_object = *at == '{';
    char closing = is_object ? '}' : ']';
    at = skip_spaces(scanner, at + 1);
    for (bool has_more = *at != closing; has_more;) {
        struct report_json member = {.key = ""};
        if ((is_object && !(at = read_key(scanner, at, &keys, &member))) ||
            !(at = read_value(scanner, at, member, depth)))
            return NULL;
        at = skip_spaces(scanner, at);
        has_more = *at == ',';
        at = has_more ? skip_spaces(scanner, at + 1) : at;
        /* perf leaves a comma after the last member of some rows. */
        has_more &= !scanner->is_from_perf || *at != closing;
    }
    scan->values[keys.object].kind = is_object ? REPORT_JSON_OBJECT : REPORT_JSON_ARRAY;
    scan->values[keys.object].size = (uint32_t)(scan->count - keys.object);
    return *at == closing ? at + 1 : refuse(scanner, "a comma or a closing bracket is missing");
}

const struct report_json *report_json_scan(struct report_json_scan *scan, char *text,
                                           bool is_from_perf)
{
    scan->count = scan->line = 0;
    const struct scanner scanner = {scan, is_from_perf};
    return read_value(&scanner, text, (struct report_json){.key = ""}, 0) ? scan->values : NULL;
}
