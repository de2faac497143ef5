#include "metric/tokens.h"

#include <pmukit/encode.h>

enum { MAX_HYPHENS = 6 }; /* in a name that has no quotes round it */

const char pmk_constant_names[PMK_CONSTANT_COUNT][20] = {
    [PMK_CONSTANT_SMT_ON] = "smt_on",         [PMK_CONSTANT_CPUS] = "cpus",
    [PMK_CONSTANT_CORES] = "cores",           [PMK_CONSTANT_PACKAGES] = "packages",
    [PMK_CONSTANT_CHAS] = "chas_per_package", [PMK_CONSTANT_TSC_HZ] = "tsc_hz",
    [PMK_CONSTANT_SLOTS] = "slots",           [PMK_CONSTANT_REVISION] = "revision",
};

static bool is_letter(char c)
{
    return (pmk_lower(c) >= 'a' && pmk_lower(c) <= 'z') || c == '_';
}

bool pmk_is_name_byte(char c)
{
    return is_letter(c) || (c >= '0' && c <= '9') || c == '.';
}

/* One part of a name, up to a hyphen or a slash. It takes in suffixes such as :c1, :opc=0x182 and
 * [0], and perf's way to write a slash (@) and to escape a character. */
static size_t part_length(const char *text)
{
    size_t length = 0;
    for (bool in_suffix = false;; length++) {
        char c = text[length];
        in_suffix |= c == ':';
        if (c == '\\' && text[length + 1])
            length++;
        else if (!pmk_is_name_byte(c) && !(c && strchr(":[]@", c)) &&
                 !(c == '=' && in_suffix && pmk_is_name_byte(text[length + 1])))
            return length;
    }
}

size_t pmk_number_length(const char *text, double *value)
{
    size_t length = part_length(text);
    uint64_t whole;
    if (length > 2 && text[0] == '0' && pmk_lower(text[1]) == 'x' &&
        pmk_parse_number(text, length, 16, &whole)) {
        *value = (double)whole;
        return length;
    }
    if (length && pmk_lower(text[length - 1]) == 'e' &&
        (text[length] == '-' || text[length] == '+'))
        length += 1 + part_length(text + length + 1);
    return pmk_parse_decimal(text, length, value) ? length : 0;
}

static void unescape(const char *text, size_t length, char *plain)
{
    for (const char *end = text + length; text < end; text++) {
        bool escaped = *text == '\\' && text + 1 < end;
        text += escaped;
        *plain++ = (char)(*text == '@' && !escaped ? '/' : *text);
    }
    *plain = '\0';
}

static bool is_known(const struct pmk_formula_reader *reader, const char *text, size_t length)
{
    char plain[PMK_MAX_STRING + 1];
    if (length > PMK_MAX_STRING)
        return false;
    unescape(text, length, plain);
    return reader->knows(reader->state, plain);
}

/* The length of PMU/TERMS/LETTERS, given that of its first part; or 0 if `text` is no such
 * thing. */
static size_t slashed_length(const char *text, size_t first)
{
    if (text[first] != '/')
        return 0;
    size_t length = first + 1 + strcspn(text + first + 1, "/ \t\r\n()");
    if (text[length] != '/')
        return 0;
    for (length++; is_letter(text[length]);)
        length++;
    return length;
}

/* page-faults is one name, but cycles-instructions is a difference. The longest reading that names
 * something wins. If none does, the longest is the best one to quote in an error. */
static size_t bare_length(const struct pmk_formula_reader *reader, const char *text)
{
    size_t ends[MAX_HYPHENS + 1] = {part_length(text)}, count = 1;
    for (size_t end = ends[0];
         count <= MAX_HYPHENS && text[end] == '-' && is_letter(text[end + 1]);)
        end = ends[count++] = end + 1 + part_length(text + end + 1);
    size_t slashed = slashed_length(text, ends[count - 1]);
    for (size_t i = count; reader->knows && (count > 1 || slashed) && i--;)
        if (is_known(reader, text, ends[i]))
            return ends[i];
    bool has_terms = memchr(text, '=', slashed) != NULL;
    return reader->knows && slashed && (has_terms || is_known(reader, text, slashed))
               ? slashed
               : ends[count - 1];
}

pmk_status pmk_read_name(const struct pmk_formula_reader *reader, const char *text, size_t at,
                         struct pmk_formula_name *name, size_t *end, pmk_error *error)
{
    char first = text[at];
    bool quoted = first == '\'' || first == '"';
    size_t start = at + (quoted || first == '#'), length;
    name->kind = quoted ? PMK_NAME_EVENT : first == '#' ? PMK_NAME_CONSTANT : PMK_NAME_BARE;
    if (quoted)
        length = strcspn(text + start, (char[]){first, '\n', '\0'});
    else
        length = first == '#' ? part_length(text + start) : bare_length(reader, text + start);
    struct pmk_span whole = {(uint32_t)at, (uint32_t)(start + length - at)};
    if (quoted && text[start + length] != first)
        return pmk_fail_at(error, PMK_ERR_SYNTAX, whole, "this quote is not closed");
    if (!length)
        return pmk_fail_at(error, PMK_ERR_SYNTAX, whole, "a name is missing after %c", first);
    char *plain = pmk_copy_string(reader->program->arena, text + start, length);
    if (!quoted)
        unescape(text + start, length, plain);
    name->text = plain;
    name->span = (struct pmk_span){(uint32_t)start, (uint32_t)length};
    *end = start + length + quoted;
    return PMK_OK;
}
