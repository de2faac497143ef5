/* A CPU gets its core types from one pack alone, so the new pack must list those of the earlier
 * ones. */
#include "import/earlier.h"

/* Word `n` of a model's setting, which may be inherited; or NULL. */
static const char *setting_of(const struct import_pack *pack, const char *model,
                              const char *keyword, size_t n)
{
    const struct pmk_line *line = pmk_parsed_setting(pack->text, model, keyword);
    return line && n < line->count ? line->terms[n].key : NULL;
}

/* The kernel PMU of a hybrid's core type that is word `n` of a model's `kernel` line, or NULL. */
static const char *core_type_of(const struct import_pack *pack, const char *model, size_t n)
{
    const char *name = setting_of(pack, model, "kernel", n);
    const struct import_rule *rule = name ? IMPORT_RULE("core", name) : NULL;
    return rule ? rule->word[1] : NULL;
}

/* A lone file of a hybrid's is declared as "kernel cpu TYPE", by what its events suggest. */
static int check_core_type(const struct import_earlier *earlier, const struct import_model *model)
{
    const struct import_pack *pack = import_earlier_pack(earlier, model->name);
    const char *old = pack ? core_type_of(pack, model->name, 2) : NULL;
    const char *new = model->input->likely_kernel_pmu;
    if (!old || !new || strcmp(old, new) == 0)
        return CLI_OK;
    return cli_fail("%s: %s in %s has the events of another core type: delete that pack, and "
                    "import the files of both together",
                    model->input->path, model->name, pack->path);
}

static struct import_model *find_model(const struct import_models *models, const char *name)
{
    for (size_t i = 0; i < models->count; i++)
        if (pmk_same_name(models->items[i].name, name))
            return &models->items[i];
    return NULL;
}

/* The import's core for these CPUs that is of this type, or with NULL of any. A core that is no
 * hybrid's is of every type. */
static const struct import_model *find_core(const struct import_models *models, const char *cpus,
                                            const char *type)
{
    for (const struct import_model *it = models->items; it < models->items + models->count; it++)
        for (size_t i = 0; !it->unit && i < it->cpus.count; i++)
            if (strcmp(it->cpus.items[i].words, cpus) == 0 &&
                (!type || !it->kernel_pmu || strcmp(it->kernel_pmu, type) == 0))
                return it;
    return NULL;
}

static int join_core(struct import_models *models, const struct import_pack *pack, const char *name,
                     const char *cpus)
{
    const char *kind = setting_of(pack, name, "kind", 1), *type = core_type_of(pack, name, 1);
    const char *traits = setting_of(pack, name, "traits", 1);
    if (!kind || strcmp(kind, "core") != 0 || (traits && strcmp(traits, "architectural") == 0))
        return CLI_OK;
    const struct import_model *rival = find_core(models, cpus, type);
    if (rival && !pmk_same_name(rival->name, name))
        return cli_fail("%s would hide the events of %s, which %s gives the same CPU: add to them "
                        "with --pmu %s, or delete that pack",
                        rival->name, name, pack->path, name);
    if (rival)
        return CLI_OK;
    const struct import_input *input = find_core(models, cpus, NULL)->input;
    struct import_model *model = find_model(models, name);
    if (!model) {
        model = IMPORT_ADD(models);
        *model =
            (struct import_model){import_format("%s", name), .kernel_pmu = type, .input = input};
    }
    IMPORT_ADD(&model->cpus)->words = import_format("%s", cpus);
    return CLI_OK;
}

static int join_line(struct import_models *models, const struct import_pack *pack,
                     const struct pmk_line *line)
{
    struct import_text cpus = {0};
    size_t at = 1;
    for (; at < line->count && !pmk_term_is_flag(&line->terms[at], ":"); at++)
        import_add(&cpus, "%s%s", at > 1 ? " " : "", line->terms[at].key);
    int status = CLI_OK;
    if (cpus.bytes && find_core(models, cpus.bytes, NULL))
        while (++at < line->count && status == CLI_OK)
            status = join_core(models, pack, line->terms[at].key, cpus.bytes);
    free(cpus.bytes);
    return status;
}

int import_join_earlier_cores(const struct import_earlier *earlier, struct import_models *models)
{
    int status = CLI_OK;
    for (size_t i = 0; i < models->count && status == CLI_OK; i++)
        status = check_core_type(earlier, &models->items[i]);
    for (size_t i = 0; i < earlier->count; i++) {
        const struct pmk_list *blocks = &earlier->items[i].text->source.blocks;
        for (size_t j = 0; j < blocks->count && status == CLI_OK; j++) {
            const struct pmk_line *head = ((const struct pmk_block *)blocks->at[j])->head;
            if (pmk_line_is(head, "cpu"))
                status = join_line(models, &earlier->items[i], head);
        }
    }
    /* Such a pack may have layouts and rules of its own under the built-in names. */
    for (size_t i = 0; i < earlier->count && status == CLI_OK; i++)
        if (!earlier->items[i].is_imported && import_overrides(models, &earlier->items[i]))
            status =
                cli_fail("the events of %s would be lost, since no import made it and none can "
                         "add to it: move it away first",
                         earlier->items[i].path);
    return status;
}
