#include "results/fields.h"

static bool start_field(struct fields *fields)
{
    if (fields->limit && fields->count == fields->limit)
        return false;
    if (fields->count++)
        buffer_add(fields->out, fields->separator);
    return true;
}

void fields_add(struct fields *fields, const char *word)
{
    if (!start_field(fields) || !*word)
        return;
    bool quoted = *fields->separator != ',' && strpbrk(word, fields->separator);
    buffer_add_bytes(fields->out, "\"", quoted);
    buffer_add(fields->out, word);
    buffer_add_bytes(fields->out, "\"", quoted);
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
