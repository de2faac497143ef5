/* Which models an input is for: by --pmu, by data/sources.txt, by its CPUs, or by its own name. */
#include "import/import.h"

static char *copy_word(const char *word)
{
    return word && strcmp(word, "-") != 0 ? import_format("%s", word) : NULL;
}

static bool is_hybrid_uncore(const char *prefix)
{
    for (const struct import_rule *rule = NULL; (rule = import_next_rule(rule, "source", 0, NULL));)
        if (strcmp(rule->word[2], "-") == 0 && strcmp(rule->word[3], prefix) == 0)
            return true;
    return false;
}

/* The uncore models of a built-in core keep their names. */
static char *uncore_prefix(const char *core)
{
    const struct import_rule *rule = NULL;
    while ((rule = import_next_rule(rule, "source", 0, NULL)))
        if (pmk_same_name(rule->word[2], core) && strcmp(rule->word[3], "-") != 0)
            return copy_word(rule->word[3]);
    /* The core types of a hybrid, such as mtl_rwc and mtl_cmt, share mtl_unc_. */
    char *shared = import_format("%.*s_unc_", (int)strcspn(core, "_"), core);
    if (is_hybrid_uncore(shared))
        return shared;
    free(shared);
    return import_format("%s_unc_", core);
}

/* A name for a CPU that the data does not know: its map's, or the start of its file's. */
static char *family_name(const struct import_input *input)
{
    char *folder = input->format == IMPORT_LINUX ? import_parent(input->path) : NULL;
    const char *from =
        input->family ? input->family : import_base_name(folder ? folder : input->path);
    size_t length = input->family || folder ? strlen(from) : strcspn(from, "_.");
    char *name = import_identifier(from, length < 24 ? length : 24);
    free(folder);
    if (input->format != IMPORT_ARM && name[0] >= 'a')
        return name;
    char *prefixed = import_format("%s_%s", input->format == IMPORT_ARM ? "arm" : "cpu", name);
    free(name);
    return prefixed;
}

/* Linux's copies of Intel's uncore files have lost the filters, so they do not replace ours. */
static char *uncore_target(const struct import_input *input, const char *core)
{
    return import_is_copy_of_intel(input) && import_is_built_in(core) ? NULL : uncore_prefix(core);
}

static void add_new_target(struct import_targets *targets, const struct import_input *input,
                           const char *family)
{
    /* The core types of a hybrid are told apart as Linux tells them: NAME_core and NAME_atom. */
    const char *type = input->kernel_pmu ? strchr(input->kernel_pmu, '_') : "";
    *IMPORT_ADD(targets) = (struct import_target){import_format("%s%s", family, type),
                                                  uncore_target(input, family), "*", false};
}

static void add_built_in_target(struct import_targets *targets, const struct import_input *input,
                                const struct import_cpus *cpus)
{
    char *core = import_built_in_core(cpus, input->kernel_pmu);
    bool is_new = core != NULL;
    for (size_t i = 0; is_new && i < targets->count; i++)
        is_new = strcmp(targets->items[i].core, core) != 0;
    if (is_new)
        *IMPORT_ADD(targets) = (struct import_target){core, uncore_target(input, core), "*", true};
    else
        free(core);
}

static struct import_targets default_targets(const struct import_input *input, bool built_in_only)
{
    struct import_targets targets = {0};
    for (const struct import_rule *rule = NULL; (rule = import_next_source(rule, input));)
        if (built_in_only || strcmp(rule->word[2], "-") != 0 || strcmp(rule->word[3], "-") != 0)
            *IMPORT_ADD(&targets) =
                (struct import_target){copy_word(rule->word[2]), copy_word(rule->word[3]),
                                       rule->word[4] ? rule->word[4] : "*", false};
    if (targets.count || built_in_only || !input->cpus.count)
        return targets;
    for (size_t i = 0; i < input->cpus.count; i++)
        add_built_in_target(&targets, input, &input->cpus.items[i]);
    if (!targets.count) {
        char *family = family_name(input);
        add_new_target(&targets, input, family);
        free(family);
    }
    return targets;
}

static bool is_for(const struct import_target *target, const char *pmu)
{
    char *prefix = uncore_prefix(pmu);
    bool is = (target->core && pmk_same_name(target->core, pmu)) ||
              (target->uncore && pmk_same_name(target->uncore, prefix));
    free(prefix);
    return is;
}

bool import_is_for_by_default(const struct import_input *input, const char *pmu)
{
    struct import_targets targets = default_targets(input, false);
    bool is = false;
    for (size_t i = 0; i < targets.count; i++)
        is |= is_for(&targets.items[i], pmu);
    import_free_targets(&targets);
    return is;
}

struct import_targets import_targets_of(const struct import_input *input,
                                        const struct import_choices *choices)
{
    if (!choices->pmu || import_is_for_by_default(input, choices->pmu)) {
        struct import_targets targets = default_targets(input, choices->built_in_only);
        if (choices->cpuid && targets.count == 1)
            targets.items[0].cpus = "*";
        return targets;
    }
    struct import_targets targets = {0};
    char *name = import_identifier(choices->pmu, strlen(choices->pmu));
    add_new_target(&targets, input, name);
    free(name);
    return targets;
}

void import_free_targets(struct import_targets *targets)
{
    for (size_t i = 0; i < targets->count; i++) {
        free(targets->items[i].core);
        free(targets->items[i].uncore);
    }
    free(targets->items);
}
