#include "report/split.h"

static const char *copy_quoted(const char *in, char **out)
{
    for (in++; *in && (*in != '"' || *++in == '"'); in++)
        *(*out)++ = *in;
    return in;
}

/* Each field is followed by room for a separator, so that fields can be joined where they lie. */
void report_split(struct report_fields *fields, const char *line, const char *separator)
{
    size_t gap = strlen(separator), count = 0;
    const char first = *separator;
    fields->copy.length = 0;
    char *out = buffer_extend(&fields->copy, strlen(line) + gap + 1);
    for (const char *in = line; count < REPORT_MAX_FIELDS; in += gap, out += gap) {
        while (*in == ' ' && (first != ' ' || !count))
            in++;
        struct report_field *field = &fields->items[count++];
        char *start = out;
        field->was_quoted = *in == '"';
        if (*in == '"')
            in = copy_quoted(in, &out);
        const char *kept = out;
        for (char c; (c = *in) && (c != first || (gap > 1 && strncmp(in, separator, gap) != 0));
             in++)
            *out++ = c;
        while (out > kept && (out[-1] == ' ' || out[-1] == '\t'))
            out--;
        *out = '\0';
        field->text = start;
        field->length = (size_t)(out - start);
        if (!*in)
            break;
    }
    fields->count = count;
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
