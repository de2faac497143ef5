/* The text of a pack: the imported names, and all of data/ that their models are made from. */
#include "import/data.h"
#include "import/import.h"

struct source {
    struct import_text *text;
    const struct import_models *models;
    struct import_blocks blocks;
};

static const struct import_model *imported(const struct source *source, const char *name)
{
    for (size_t i = 0; i < source->models->count; i++)
        if (pmk_same_name(source->models->items[i].name, name))
            return &source->models->items[i];
    return NULL;
}

static bool defines(const struct import_block *block, const char *keyword, const char *name)
{
    return import_line_has(block->start, 1, name) &&
           (import_line_has(block->start, 0, keyword) ||
            (strcmp(keyword, "model") == 0 && import_line_has(block->start, 0, "template")));
}

/* The lines that name other blocks, in their first `count` words. */
static const struct {
    const char *line, *block;
    size_t count;
} references[] = {
    {"layout", "layout", 1},
    {"known-as", "model", 1},
    {"words", "words", SIZE_MAX},
    {"compose", "words", 1},
};

static bool copy_named(struct source *source, const char *keyword, const char *name);

static void copy_what_it_names(struct source *source, const struct import_block *block,
                               const char *keyword)
{
    char word[IMPORT_WORD_SIZE];
    if (import_line_has(block->start, 2, "from") && import_line_word(block->start, 3, word))
        copy_named(source, keyword, word);
    for (const char *line = import_next_line(block->start); line < block->end;
         line = import_next_line(line)) {
        for (size_t i = 0; i < PMK_COUNT_OF(references); i++) {
            if (!import_line_has(line, 0, references[i].line))
                continue;
            for (size_t n = 1; n <= references[i].count && import_line_word(line, n, word); n++)
                copy_named(source, references[i].block, word);
        }
    }
}

/* A model that is only a parent here becomes a template, so that the pack does not override it.
 * Gives whether data/ has such a block. */
static bool copy_named(struct source *source, const char *keyword, const char *name)
{
    bool found = false;
    for (size_t i = 0; i < source->blocks.count; i++) {
        struct import_block *block = &source->blocks.items[i];
        if (!defines(block, keyword, name))
            continue;
        found = true;
        if (block->copied)
            continue;
        block->copied = true;
        const char *rest = block->start + strcspn(block->start, " \t");
        bool is_parent = strcmp(keyword, "model") == 0 && !imported(source, name);
        import_add(source->text, "\n%s", is_parent ? "template" : keyword);
        import_add_bytes(source->text, rest, (size_t)(block->end - rest));
        copy_what_it_names(source, block, keyword);
    }
    return found;
}

static void add_counters(struct source *source, const struct import_model *model)
{
    uint64_t all = 0;
    for (size_t i = 0; i < model->names.count; i++)
        all |= model->names.items[i].event->counters;
    int general = 0, fixed = 0;
    for (int n = 0; n < 32; n++) {
        general = all >> n & 1 ? n + 1 : general;
        fixed += (all & PMK_FIXED_COUNTER(n)) != 0;
    }
    if (general)
        import_add(source->text, "  counters %d fixed=%d\n", general, fixed);
}

/* With no identity to go by, the format and the keys in use tell the vendor. */
static const char *vendor_of(const struct import_model *model)
{
    if (model->input->cpus.count)
        return model->input->cpus.items[0].vendor;
    if (model->input->format == IMPORT_ARM)
        return "arm";
    return model->names.items[0].event->counters || model->input->format == IMPORT_INTEL
               ? "GenuineIntel"
               : NULL;
}

static int declare(struct source *source, const struct import_model *model)
{
    const char *vendor = vendor_of(model), *path = model->input->path;
    if (!vendor)
        return cli_usage_error("%s: nothing says what kind of CPU it is for: give --cpuid", path);
    const struct import_rule *rule = IMPORT_RULE("new", vendor, model->unit ? model->unit : "core");
    if (!rule)
        return cli_fail("%s: event %s: Unit: this release knows no such unit on %s", path,
                        model->names.items[0].event->name, vendor);
    copy_named(source, "model", rule->word[2]);
    char *title = import_format("Imported from %s", import_base_name(path));
    import_add(source->text, "\nmodel %s from %s\n  title ", model->name, rule->word[2]);
    import_write_quoted(source->text, title);
    import_add(source->text, "\n");
    free(title);
    add_counters(source, model);
    if (model->kernel_pmu)
        import_add(source->text, "  kernel %s\n", model->kernel_pmu);
    else if (!model->unit && model->input->likely_kernel_pmu)
        import_add(source->text, "  kernel cpu %s\n", model->input->likely_kernel_pmu);
    if (!model->unit || !rule->word[3])
        return CLI_OK;
    /* Linux leaves the number off a unit that has one box. */
    char *unit = import_format("%s%s", rule->word[4], rule->word[5] ? rule->word[5] : model->unit);
    import_add(source->text, "  boxes 0 kernel=%s_0,%s\n  boxes 1-%s kernel=%s_%%\n", unit, unit,
               rule->word[3], unit);
    free(unit);
    return CLI_OK;
}

static bool names_model(const struct import_block *block, const struct import_model *model)
{
    char word[IMPORT_WORD_SIZE];
    for (size_t n = 1; import_line_word(block->start, n, word); n++)
        if (pmk_same_name(word, model->name))
            return true;
    return false;
}

/* A built-in vendor name that the new files lack stays, so a partial file takes nothing away. */
static void keep_old_names(struct source *source, const struct import_model *model)
{
    char name[IMPORT_WORD_SIZE];
    struct import_text kept = {0};
    for (const struct import_block *block = source->blocks.items;
         block < source->blocks.items + source->blocks.count; block++) {
        if (!import_line_has(block->start, 0, "vendor") || !names_model(block, model))
            continue;
        for (const char *line = block->start; (line = import_next_line(line)) < block->end;)
            if (import_line_word(line, 1, name) && !import_find_name(model, name))
                import_add_bytes(&kept, line, (size_t)(import_next_line(line) - line));
    }
    if (kept.length)
        import_add(source->text, "\nvendor %s\n%s", model->name, kept.bytes);
    free(kept.bytes);
}

/* Schedules and corrections say for themselves which models they are for, so all are copied. A
 * correction becomes optional, since its vendor's line may not be in the pack. */
static void copy_rules(struct source *source)
{
    char models[IMPORT_WORD_SIZE], name[IMPORT_WORD_SIZE];
    import_add(source->text, "\n");
    for (size_t i = 0; i < source->blocks.count; i++) {
        const struct import_block *block = &source->blocks.items[i];
        const char *rest = block->start;
        if (import_line_has(rest, 0, "correct") && import_line_word(rest, 1, models) &&
            import_line_word(rest, 2, name)) {
            import_add(source->text, "correct %s %s optional ", models, name);
            rest = import_line_from(rest, 3);
        } else if (!import_line_has(rest, 0, "schedule")) {
            continue;
        }
        import_add_bytes(source->text, rest, (size_t)(block->end - rest));
    }
}

bool import_is_built_in(const char *model)
{
    struct import_blocks blocks = import_data_blocks();
    bool found = false;
    for (size_t i = 0; i < blocks.count && !found; i++)
        found = defines(&blocks.items[i], "model", model);
    free(blocks.items);
    return found;
}

int import_pack_source(const struct import_models *models, struct import_text *text)
{
    struct source source = {text, models, import_data_blocks()};
    int status = CLI_OK;
    import_add(text, "# Written by pmukit %s.\n", PMK_VERSION);
    for (size_t i = 0; i < models->count && status == CLI_OK; i++)
        if (!copy_named(&source, "model", models->items[i].name))
            status = declare(&source, &models->items[i]);
    for (size_t i = 0; i < models->count; i++)
        keep_old_names(&source, &models->items[i]);
    copy_rules(&source);
    import_write_models(text, models, true);
    free(source.blocks.items);
    return status;
}
