/* Models as the text of docs/data-format.md. A line that several models share is written once. */
#include "import/import.h"

struct line {
    char *text;
    char *models; /* each after a space */
};

struct lines {
    struct line *items;
    size_t count, capacity;
};

void import_write_quoted(struct import_text *text, const char *string)
{
    import_add_bytes(text, "\"", 1);
    for (const char *c = string; *c; c++) {
        if (*c == '"' || *c == '\\')
            import_add_bytes(text, "\\", 1);
        import_add_bytes(text, (unsigned char)*c < ' ' || *c == 0x7f ? " " : c, 1);
    }
    import_add_bytes(text, "\"", 1);
}

static int by_text(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    int order = strcmp(a->text, b->text);
    return order ? order : strcmp(a->models, b->models);
}

static int by_models(const void *left, const void *right)
{
    int order = strcmp(((const struct line *)left)->models, ((const struct line *)right)->models);
    return order ? order : by_text(left, right);
}

/* Makes one line of those with the same text, with all their models. Each line comes with one
 * model, after a character that only sorts. */
static void join_equal_lines(struct lines *lines)
{
    if (!lines->count)
        return;
    qsort(lines->items, lines->count, sizeof *lines->items, by_text);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < lines->count; first = end) {
        struct import_text models = {0};
        const struct line *line = &lines->items[first];
        for (; end < lines->count && strcmp(lines->items[end].text, line->text) == 0; end++)
            if (end == first || strcmp(lines->items[end].models, lines->items[end - 1].models) != 0)
                import_add(&models, " %s", lines->items[end].models + 1);
        for (size_t i = first; i < end; i++) {
            free(lines->items[i].models);
            if (i > first)
                free(lines->items[i].text);
        }
        lines->items[kept++] = (struct line){line->text, models.bytes};
    }
    lines->count = kept;
}

static void free_lines(struct lines *lines)
{
    for (size_t i = 0; i < lines->count; i++) {
        free(lines->items[i].text);
        free(lines->items[i].models);
    }
    free(lines->items);
}

/* A `cpu` line has the biggest core first, as the `core` rules do, and the uncore last. */
static char rank_of(const struct import_model *model)
{
    char rank = 'a';
    const struct import_rule *rule = NULL;
    while (model->kernel_pmu && (rule = import_next_rule(rule, "core", 0, NULL)) &&
           !(rule->word[1] && strcmp(rule->word[1], model->kernel_pmu) == 0))
        rank++;
    return (char)(model->unit ? 'z' : rank);
}

static bool has_new_core_type(const struct import_models *all, const char *cpus)
{
    for (const struct import_model *model = all->items; model < all->items + all->count; model++)
        for (size_t j = 0; !model->unit && j < model->cpus.count; j++)
            if (!model->cpus.items[j].is_known && strcmp(model->cpus.items[j].words, cpus) == 0)
                return true;
    return false;
}

/* A pack's line would hide the core types that it leaves out, so a known hybrid gets none. */
static void write_cpus(struct import_text *text, const struct import_models *all, bool for_pack)
{
    struct lines lines = {0};
    for (const struct import_model *model = all->items; model < all->items + all->count; model++) {
        for (size_t j = 0; j < model->cpus.count; j++) {
            const struct import_identity *cpus = &model->cpus.items[j];
            if (!for_pack || !cpus->is_known || has_new_core_type(all, cpus->words))
                *IMPORT_ADD(&lines) =
                    (struct line){import_format("%s", cpus->words),
                                  import_format("%c%s", rank_of(model), model->name)};
        }
    }
    join_equal_lines(&lines);
    for (size_t i = 0; i < lines.count; i++)
        import_add(text, "%scpu %s :%s\n", i ? "" : "\n", lines.items[i].text,
                   lines.items[i].models);
    free_lines(&lines);
}

static char *name_line(const struct import_name *name, bool with_description)
{
    struct import_text line = {0};
    import_add(&line, "  name %s%s", name->event->name, name->terms);
    if (with_description && name->event->description && name->event->description[0]) {
        import_add(&line, " text=");
        import_write_quoted(&line, name->event->description);
    }
    return line.bytes;
}

void import_write_models(struct import_text *text, const struct import_models *all, bool for_pack)
{
    write_cpus(text, all, for_pack);
    struct lines lines = {0};
    for (const struct import_model *model = all->items; model < all->items + all->count; model++)
        for (size_t j = 0; j < model->names.count; j++)
            *IMPORT_ADD(&lines) = (struct line){name_line(&model->names.items[j], for_pack),
                                                import_format(" %s", model->name)};
    join_equal_lines(&lines);
    if (lines.count)
        qsort(lines.items, lines.count, sizeof *lines.items, by_models);
    for (size_t i = 0; i < lines.count; i++) {
        if (i == 0 || strcmp(lines.items[i].models, lines.items[i - 1].models) != 0)
            import_add(text, "\nvendor%s\n", lines.items[i].models);
        import_add(text, "%s\n", lines.items[i].text);
    }
    free_lines(&lines);
}
