/* What an import adds to a pack's text: the models that the built-in data lacks, and the names. */
#include "import/earlier.h"

struct counters {
    unsigned long general, fixed;
};

static struct counters counters_used(const struct import_model *model)
{
    uint64_t all = 0;
    for (size_t i = 0; i < model->names.count; i++)
        all |= model->names.items[i].event->counters;
    struct counters used = {0};
    for (unsigned n = 0; n < 32; n++) {
        used.general = all >> n & 1 ? n + 1 : used.general;
        used.fixed += (all & PMK_FIXED_COUNTER(n)) != 0;
    }
    return used;
}

/* The counters that the model's events use, and at least those of `least`. */
static void add_counters(struct import_text *text, const struct import_model *model,
                         struct counters least)
{
    struct counters used = counters_used(model);
    used.general = used.general > least.general ? used.general : least.general;
    used.fixed = used.fixed > least.fixed ? used.fixed : least.fixed;
    if (used.general)
        import_add(text, "  counters %lu fixed=%lu\n", used.general, used.fixed);
}

/* Linux leaves the number off a unit that has one box. */
static void add_boxes(struct import_text *text, const struct import_model *model,
                      const struct import_rule *rule)
{
    char *unit = import_format("%s%s", rule->word[4], rule->word[5] ? rule->word[5] : model->unit);
    import_add(text, "  boxes 0 kernel=%s_0,%s\n  boxes 1-%s kernel=%s_%%\n", unit, unit,
               rule->word[3], unit);
    free(unit);
}

static int declare(struct import_text *text, const struct import_model *model)
{
    const struct import_input *input = model->input;
    const char *maker = input->cpus.count ? input->cpus.items[0].vendor : input->maker;
    if (!*maker)
        return cli_usage_error("%s: nothing says what kind of CPU it is for: give --cpuid",
                               input->path);
    const struct import_rule *rule = IMPORT_RULE("new", maker, model->unit ? model->unit : "core");
    if (!rule)
        return cli_fail("%s: Unit: this release knows no unit %s on %s", input->path,
                        model->unit ? model->unit : "core", maker);
    char *title = import_format("Imported from %s", import_base_name(input->path));
    import_add(text, "\nmodel %s from %s\n  title ", model->name, rule->word[2]);
    import_write_quoted(text, title);
    import_add(text, "\n");
    free(title);
    add_counters(text, model, (struct counters){0});
    if (model->kernel_pmu)
        import_add(text, "  kernel %s\n", model->kernel_pmu);
    else if (!model->unit && input->likely_kernel_pmu)
        import_add(text, "  kernel cpu %s\n", input->likely_kernel_pmu);
    if (model->unit && rule->word[3])
        add_boxes(text, model, rule);
    return CLI_OK;
}

/* A model stays as an earlier import declared it, but its new events may use more counters. */
static void declare_again(struct import_text *text, const struct import_model *model,
                          const struct pmk_block *block)
{
    struct counters old = {0};
    import_add(text, "\n%.*s\n", (int)block->head->length, block->head->start);
    for (size_t i = 0; i < block->lines.count; i++) {
        const struct pmk_line *line = block->lines.at[i];
        if (pmk_line_is(line, "counters") && line->count == 3 && line->terms[2].value)
            old = (struct counters){strtoul(line->terms[1].key, NULL, 10),
                                    strtoul(line->terms[2].value, NULL, 10)};
        else
            import_add(text, "  %.*s\n", (int)line->length, line->start);
    }
    add_counters(text, model, old);
}

int import_pack_source(const struct import_models *models, const struct import_earlier *earlier,
                       struct import_text *text)
{
    int status = CLI_OK;
    for (size_t i = 0; i < models->count && status == CLI_OK; i++) {
        const struct import_model *model = &models->items[i];
        const struct import_pack *pack = import_earlier_pack(earlier, model->name);
        if (import_is_built_in(model->name))
            import_add(text, "\nvendor %s\n", model->name); /* even if it gets no name */
        else if (pack)
            declare_again(text, model, pmk_parsed_model(pack->text, model->name));
        else
            status = declare(text, model);
    }
    import_write_models(text, models, true);
    return status;
}
