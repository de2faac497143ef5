/* Splits the data text into blocks, lines and terms. */
#include "compile/source.h"

enum { MAX_TERMS = 128 };

static const struct pmk_block_kind kinds[] = {
    {"layout", "layout", true, PMK_REACH_IF_NAMED},
    {"model", "model", true, PMK_REACH_IF_NAMED},
    {"template", "model", true, PMK_REACH_IF_NAMED},
    {"words", "words", true, PMK_REACH_IF_NAMED},
    {"vendor", "vendor", true, PMK_REACH_BY_NAME},
    {"correct", "correct", false, PMK_REACH_ALWAYS},
    {"schedule", "schedule", true, PMK_REACH_ALWAYS},
    {"driver", "driver", true, PMK_REACH_ALWAYS},
    {"cpu", "cpu", false, PMK_REACH_OWN},
    {"metrics", "metrics", true, PMK_REACH_OWN},
};

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

/* Reads one word in place, dropping quotes and escapes, and returns where the next may start. */
static char *read_term(const struct pmk_source *source, const struct pmk_line *line, char *in,
                       struct pmk_term *term)
{
    *term = (struct pmk_term){.key = in, .quoted = *in == '"'};
    char *out = in;
    bool in_quotes = false;
    for (; *in && (in_quotes || !is_space(*in)); in++) {
        if ((unsigned char)*in < ' ' || *in == 0x7f)
            pmk_fault(source, line, "a control character, 0x%02x", *in);
        if (*in == '"') {
            in_quotes = !in_quotes;
        } else if (*in == '=' && !in_quotes && !term->value && out != term->key) {
            *out++ = '\0';
            term->value = out;
        } else {
            in += in_quotes && *in == '\\' && (in[1] == '"' || in[1] == '\\');
            *out++ = *in;
        }
    }
    if (in_quotes)
        pmk_fault(source, line, "a quote is not closed");
    char *next = *in ? in + 1 : in;
    *out = '\0';
    return next;
}

/* NULL for a blank line. */
static struct pmk_line *read_line(const struct pmk_source *source, const struct pmk_line *where,
                                  char *text)
{
    struct pmk_term terms[MAX_TERMS];
    size_t count = 0;
    for (;;) {
        while (is_space(*text))
            text++;
        if (!*text || *text == '#')
            break;
        if (count == MAX_TERMS)
            pmk_fault(source, where, "more than %d terms on a line", MAX_TERMS);
        text = read_term(source, where, text, &terms[count++]);
    }
    if (!count)
        return NULL;
    struct pmk_line *line = pmk_allocate(source->arena, sizeof *line + count * sizeof *terms);
    *line = *where;
    line->count = count;
    memcpy(line->terms, terms, count * sizeof *terms);
    return line;
}

static void name_block(struct pmk_source *source, struct pmk_map *family, struct pmk_block *block)
{
    const char *name = pmk_line_name(source, block->head, 1, false);
    const struct pmk_block *earlier = pmk_map_get(family, name);
    if (earlier)
        pmk_fault(source, block->head, "%s is already defined at %s:%u", name, earlier->head->file,
                  earlier->head->number);
    pmk_map_put(source->arena, family, name, block);
}

static const struct pmk_block_kind *kind_of(const struct pmk_source *source,
                                            const struct pmk_line *head)
{
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (pmk_line_is(head, kinds[i].keyword))
            return &kinds[i];
    pmk_fault(source, head, "\"%s\" starts no block; indent the lines inside one",
              head->terms[0].key);
}

static struct pmk_block *add_block(struct pmk_source *source, const struct pmk_line *head)
{
    struct pmk_block *block = pmk_allocate(source->arena, sizeof *block);
    block->kind = kind_of(source, head);
    block->head = head;
    pmk_list_add(source->arena, &source->blocks, block);
    if (pmk_line_is(head, "layout"))
        name_block(source, &source->layouts, block);
    else if (pmk_line_is(head, "model") || pmk_line_is(head, "template"))
        name_block(source, &source->models, block);
    return block;
}

/* A model's `layout` and `words` settings share their keywords with blocks; the margin tells. */
static struct pmk_block *place_line(struct pmk_source *source, struct pmk_block *open,
                                    const struct pmk_line *line, bool indented)
{
    if (indented && !open)
        pmk_fault(source, line, "this indented line is in no block");
    if (indented) {
        pmk_list_add(source->arena, &open->lines, line);
        return open;
    }
    struct pmk_block *block = add_block(source, line);
    return block->kind->has_lines ? block : NULL;
}

void pmk_read_source(struct pmk_source *source, const struct pmk_source_file *file)
{
    char *copy = pmk_copy_string(source->arena, file->text, file->length), *text = copy;
    char *end = text + file->length;
    if (!strncmp(text, "\xef\xbb\xbf", 3))
        text += 3;
    struct pmk_block *open = NULL;
    for (struct pmk_line where = {.file = file->name, .number = 1}; text < end; where.number++) {
        char *newline = memchr(text, '\n', (size_t)(end - text));
        char *line_end = newline ? newline : end;
        if (memchr(text, '\0', (size_t)(line_end - text)))
            pmk_fault(source, &where, "a zero byte; the file must be ASCII or UTF-8");
        *line_end = '\0';
        bool indented = is_space(*text);
        while (is_space(*text))
            text++;
        where.start = file->text + (text - copy);
        where.length = (size_t)(line_end - text);
        const struct pmk_line *line = read_line(source, &where, text);
        if (line)
            open = place_line(source, open, line, indented);
        text = line_end + 1;
    }
}
