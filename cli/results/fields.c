#include "results/fields.h"

static bool start_field(struct fields *fields)
{
    if (fields->limit && fields->count == fields->limit)
        return false;
    if (fields->count++)
        for (const char *at = fields->separator; *at; at++)
            *buffer_extend(fields->out, 1) = *at;
    return true;
}

void fields_add(struct fields *fields, const char *word)
{
    if (!start_field(fields) || !*word)
        return;
    bool quoted =
        (fields->separator[0] != ',' || fields->separator[1]) && strpbrk(word, fields->separator);
    if (quoted)
        buffer_add(fields->out, "\"");
    buffer_add(fields->out, word);
    if (quoted)
        buffer_add(fields->out, "\"");
}

void fields_add_text(struct fields *fields, const char *text)
{
    if (!start_field(fields) || !text || !*text)
        return;
    bool quoted = strchr(text, '"') || strpbrk(text, fields->separator);
    buffer_add_bytes(fields->out, "\"", quoted);
    /* A spreadsheet would run the cell as a formula. */
    if (strchr("=+-@", *text))
        buffer_add(fields->out, "'");
    while (*text) {
        size_t length = strcspn(text, "\"");
        buffer_add_printable(fields->out, text, length);
        text += length;
        if (*text) {
            buffer_add(fields->out, "\"\"");
            text++;
        }
    }
    buffer_add_bytes(fields->out, "\"", quoted);
}

void fields_end(struct fields *fields)
{
    buffer_add(fields->out, "\n");
    fields->count = 0;
}
