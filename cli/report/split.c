#include "report/split.h"

static bool is_at(const char *text, const char *separator)
{
    return *text == *separator &&
           (!separator[1] || strncmp(text, separator, strlen(separator)) == 0);
}

static const char *copy_quoted(const char *in, char **out)
{
    for (in++; *in && (*in != '"' || *++in == '"'); in++)
        *(*out)++ = *in;
    return in;
}

/* Each field is followed by room for a separator, so that fields can be joined where they lie. */
void report_split(struct report_fields *fields, const char *line, const char *separator)
{
    size_t gap = strlen(separator);
    fields->copy.length = fields->count = 0;
    char *out = buffer_extend(&fields->copy, strlen(line) + gap + 1);
    for (const char *in = line; fields->count < REPORT_MAX_FIELDS; in += gap, out += gap) {
        while (*in == ' ' && (*separator != ' ' || !fields->count))
            in++;
        struct report_field field = {.text = out, .was_quoted = *in == '"'};
        if (field.was_quoted)
            in = copy_quoted(in, &out);
        const char *kept = out;
        while (*in && !is_at(in, separator))
            *out++ = *in++;
        while (out > kept && (out[-1] == ' ' || out[-1] == '\t'))
            out--;
        *out = '\0';
        field.length = (size_t)(out - field.text);
        fields->items[fields->count++] = field;
        if (!*in)
            return;
    }
}

void report_join(struct report_fields *fields, size_t first, size_t last, const char *separator)
{
    struct report_field *items = fields->items;
    for (size_t i = first; i < last; i++)
        memcpy(items[i].text + items[i].length, separator, strlen(separator));
    items[first].length = (size_t)(items[last].text - items[first].text) + items[last].length;
    memmove(items + first + 1, items + last + 1, (fields->count - last - 1) * sizeof *items);
    fields->count -= last - first;
}

const char *report_text_of(const struct report_field *field)
{
    const char *text = field->text;
    return text[0] == '\'' && text[1] && strchr("=+-@", text[1]) ? text + 1 : text;
}
