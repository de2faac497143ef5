/* Reading the terms of a line, with a fault that says where. */
#include "compile/source.h"

#include "catalog/table.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void pmk_fault(const struct pmk_source *source, const struct pmk_line *line, const char *format,
               ...)
{
    char cause[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    pmk_arena_jump(source->arena, pmk_fail(source->arena->error, PMK_ERR_DATA, "%s:%u: %s",
                                           line->file, line->number, cause));
}

void pmk_unknown_term(const struct pmk_source *source, const struct pmk_line *line,
                      const struct pmk_term *term)
{
    pmk_fault(source, line, "\"%s%s\" has no meaning on this %s line", term->key,
              term->value ? "=" : "", line->terms[0].key);
}

const char *pmk_line_word(const struct pmk_source *source, const struct pmk_line *line,
                          size_t index, const char *what)
{
    if (index >= line->count || line->terms[index].value)
        pmk_fault(source, line, "%s needs %s", line->terms[0].key, what);
    return line->terms[index].key;
}

static bool is_name_byte(char c)
{
    return (pmk_upper(c) >= 'A' && pmk_upper(c) <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '-' || c == '+';
}

const char *pmk_line_name(const struct pmk_source *source, const struct pmk_line *line,
                          size_t index, bool dotted)
{
    const char *name = pmk_line_word(source, line, index, "a name");
    size_t length = strlen(name);
    if (length == 0 || length > PMK_MAX_NAME_LENGTH)
        pmk_fault(source, line, "a name has 1 to %d characters", PMK_MAX_NAME_LENGTH);
    for (size_t i = 0; i < length; i++) {
        bool inner_dot = name[i] == '.' && i > 0 && is_name_byte(name[i + 1]);
        if (!is_name_byte(name[i]) && !(dotted && inner_dot))
            pmk_fault(source, line, "the name \"%s\" cannot have '%c' there", name, name[i]);
    }
    return name;
}

uint64_t pmk_line_number(const struct pmk_source *source, const struct pmk_line *line,
                         const char *text, uint64_t max)
{
    uint64_t value;
    bool hex = text[0] == '0' && pmk_upper(text[1]) == 'X';
    if (!pmk_parse_number(text, strlen(text), hex ? 16 : 10, &value))
        pmk_fault(source, line, "\"%s\" is not a number", text);
    if (value > max)
        pmk_fault(source, line, "%s is too large: the most is 0x%" PRIx64, text, max);
    return value;
}

const struct pmk_keyword *pmk_find_keyword(const struct pmk_keyword *keywords, const char *name)
{
    for (; keywords->name[0]; keywords++)
        if (!strcmp(keywords->name, name))
            return keywords;
    return NULL;
}

uint32_t pmk_line_keyword(const struct pmk_source *source, const struct pmk_line *line,
                          const struct pmk_keyword *keywords, const char *name)
{
    const struct pmk_keyword *found = pmk_find_keyword(keywords, name);
    if (found)
        return found->value;
    char buffer[256];
    struct pmk_text choices = pmk_text_start(buffer, sizeof buffer);
    for (; keywords->name[0]; keywords++)
        pmk_text_addf(&choices, " %s", keywords->name);
    pmk_fault(source, line, "\"%s\" is none of:%s", name, buffer);
}

struct pmk_list pmk_split(struct pmk_arena *arena, const char *text, char separator)
{
    struct pmk_list pieces = {0};
    for (char *piece = pmk_copy_string(arena, text, strlen(text)); piece;) {
        pmk_list_add(arena, &pieces, piece);
        piece = strchr(piece, separator);
        if (piece)
            *piece++ = '\0';
    }
    return pieces;
}

static const struct pmk_block *parent_of(const struct pmk_source *source,
                                         const struct pmk_map *family, const struct pmk_line *head)
{
    if (head->count == 2)
        return NULL;
    if (head->count != 4 || !pmk_term_is_flag(&head->terms[2], "from"))
        pmk_fault(source, head, "expected \"%s NAME [from PARENT]\"", head->terms[0].key);
    const struct pmk_block *parent = pmk_map_get(family, head->terms[3].key);
    if (!parent)
        pmk_fault(source, head, "its parent %s is not defined", head->terms[3].key);
    return parent;
}

struct pmk_list pmk_lineage(const struct pmk_source *source, const struct pmk_map *family,
                            const struct pmk_block *block)
{
    const struct pmk_block *chain[PMK_MAX_DEPTH];
    size_t depth = 0;
    for (const struct pmk_block *next = block; next; next = parent_of(source, family, next->head)) {
        if (depth == PMK_MAX_DEPTH)
            pmk_fault(source, block->head, "it inherits in a circle, or more than %d deep",
                      PMK_MAX_DEPTH);
        chain[depth++] = next;
    }
    struct pmk_list lineage = {0};
    while (depth)
        pmk_list_add(source->arena, &lineage, chain[--depth]);
    return lineage;
}

size_t pmk_closeness(const struct pmk_block *block, const char *keyword, const char *name)
{
    size_t best = 0;
    for (size_t i = 0; i < block->lines.count; i++) {
        const struct pmk_line *line = block->lines.at[i];
        for (size_t j = 1; j < line->count && pmk_line_is(line, keyword); j++) {
            const char *pattern = line->terms[j].key;
            size_t length = strchr(pattern, '*') ? strlen(pattern) : SIZE_MAX;
            if (length > best && pmk_matches(pattern, name))
                best = length;
        }
    }
    return best;
}
