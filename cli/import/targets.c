/* Which models an input is for: by --pmu, by data/sources.txt, by its CPUs, or by its own name. */
#include "import/import.h"

static char *copy_word(const char *word)
{
    return word && strcmp(word, "-") != 0 ? import_format("%s", word) : NULL;
}

const char *import_format_name(enum import_format format)
{
    return format == IMPORT_INTEL ? "intel" : format == IMPORT_ARM ? "arm" : "linux";
}

bool import_is_copy_of_intel(const struct import_input *input)
{
    return input->format == IMPORT_LINUX && input->cpus.count &&
           strcmp(input->cpus.items[0].vendor, "GenuineIntel") == 0;
}

const struct import_rule *import_next_source(const struct import_rule *previous,
                                             const struct import_input *input)
{
    char *folder = input->format == IMPORT_LINUX ? import_parent(input->path) : NULL;
    const char *subjects[] = {import_format_name(input->format),
                              import_base_name(folder ? folder : input->path)};
    const struct import_rule *rule = import_next_rule(previous, "source", 2, subjects);
    free(folder);
    return rule;
}

char *import_built_in_core(const struct import_cpus *cpus, const char *kernel_pmu)
{
    char *cpuid = import_first_cpu(cpus), *name = NULL;
    pmk_context_options options = {.size = sizeof options,
                                   .cpuid = cpuid,
                                   .flags = PMK_CONTEXT_NO_PACKS | PMK_CONTEXT_NO_ENVIRONMENT};
    pmk_context *context = NULL;
    if (pmk_context_new(&options, &context, NULL) == PMK_ERR_NO_MEMORY)
        cli_out_of_memory();
    for (int n = 0, pmu; context && !name && (pmu = pmk_pmu_present(context, n)) >= 0; n++) {
        pmk_pmu_info info = {.size = sizeof info};
        if (pmk_pmu_get(context, pmu, &info) == PMK_OK && info.kind == PMK_KIND_CORE &&
            !(info.flags & (PMK_PMU_GENERIC | PMK_PMU_ARCHITECTURAL | PMK_PMU_FROM_KERNEL)) &&
            (!kernel_pmu || (info.kernel_pmu && strcmp(info.kernel_pmu, kernel_pmu) == 0)))
            name = import_format("%s", info.model);
    }
    pmk_context_free(context);
    free(cpuid);
    return name;
}

bool import_built_in_has(const char *model, const char *event)
{
    pmk_context_options options = {.size = sizeof options,
                                   .flags = PMK_CONTEXT_NO_PACKS | PMK_CONTEXT_NO_ENVIRONMENT};
    pmk_context *context = NULL;
    if (pmk_context_new(&options, &context, NULL) == PMK_ERR_NO_MEMORY)
        cli_out_of_memory();
    char *text = import_format("%s::%s", model, event);
    int pmu, found;
    bool has = context && pmk_event_find(context, text, &pmu, &found, NULL) == PMK_OK;
    free(text);
    pmk_context_free(context);
    return has;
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

static void add_new_target(struct import_targets *targets, const struct import_input *input,
                           const char *family)
{
    /* The core types of a hybrid are told apart as Linux tells them: NAME_core and NAME_atom. */
    const char *type = input->kernel_pmu ? strchr(input->kernel_pmu, '_') : "";
    *IMPORT_ADD(targets) = (struct import_target){import_format("%s%s", family, type),
                                                  uncore_prefix(family), "*", false};
}

/* Linux's copies of Intel's uncore files have lost the filters, so they do not replace ours. */
static void add_built_in_target(struct import_targets *targets, const struct import_input *input,
                                const struct import_cpus *cpus)
{
    char *core = import_built_in_core(cpus, input->kernel_pmu);
    bool is_new = core != NULL;
    for (size_t i = 0; is_new && i < targets->count; i++)
        is_new = strcmp(targets->items[i].core, core) != 0;
    bool is_copy = import_is_copy_of_intel(input);
    if (is_new)
        *IMPORT_ADD(targets) =
            (struct import_target){core, is_copy ? NULL : uncore_prefix(core), "*", true};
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

static bool is_for_by_default(const struct import_input *input, const char *pmu)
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
    if (!choices->pmu || is_for_by_default(input, choices->pmu)) {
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

/* Drops the inputs that are not `wanted`, unless that is all of them. Gives whether any was. */
static bool keep(struct import_inputs *inputs, const bool *wanted)
{
    size_t kept = 0;
    for (size_t i = 0; i < inputs->count; i++)
        kept += wanted[i];
    if (!kept)
        return false;
    kept = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        if (wanted[i])
            inputs->items[kept++] = inputs->items[i];
        else
            import_free_input(&inputs->items[i]);
    }
    inputs->count = kept;
    return true;
}

/* One name or one identity cannot stand for the files of several CPUs. */
static int check_one_family(const struct import_inputs *inputs, const char *option,
                            const char *value)
{
    const char *family = NULL;
    for (size_t i = 0; i < inputs->count; i++) {
        const char *other = inputs->items[i].family;
        if (family && other && strcmp(family, other) != 0)
            return cli_usage_error("the files are for several CPUs, such as %s and %s, and none "
                                   "is %s %s",
                                   family, other, option, value);
        family = other ? other : family;
    }
    return CLI_OK;
}

static int select_by_cpuid(struct import_inputs *inputs, const char *cpuid, bool *wanted)
{
    struct import_cpus cpus;
    if (!import_parse_cpus(cpuid, &cpus))
        return cli_usage_error("--cpuid %s is not a CPU identity such as GenuineIntel-6-BA, "
                               "0x410fd490, pvr:0x004e1202 or 0x489-0x7-0x0",
                               cpuid);
    for (size_t i = 0; i < inputs->count; i++)
        for (size_t j = 0; j < inputs->items[i].cpus.count; j++)
            wanted[i] |= import_cpus_overlap(&inputs->items[i].cpus.items[j], &cpus);
    if (keep(inputs, wanted))
        return CLI_OK;
    /* The steppings of a new CPU share their events; those of a known one may be other models. */
    char *known = import_built_in_core(&cpus, NULL);
    if (!known && cpus.part[2].count == 1)
        cpus.part[2] = (struct import_numbers){0};
    free(known);
    for (size_t i = 0; i < inputs->count; i++) {
        inputs->items[i].cpus.count = 0;
        *IMPORT_ADD(&inputs->items[i].cpus) = cpus;
    }
    return check_one_family(inputs, "--cpuid", cpuid);
}

static int select_by_pmu(struct import_inputs *inputs, const char *pmu, bool *wanted)
{
    size_t length = strlen(pmu);
    char *name = import_identifier(pmu, length);
    bool is_name = pmk_same_name(name, pmu) && name[0] >= 'a' && length <= IMPORT_MAX_MODEL_NAME;
    free(name);
    if (!is_name)
        return cli_usage_error("--pmu %s: a model's name is a letter, then up to %d letters, "
                               "digits and _",
                               pmu, IMPORT_MAX_MODEL_NAME - 1);
    for (size_t i = 0; i < inputs->count; i++)
        wanted[i] = is_for_by_default(&inputs->items[i], pmu);
    return keep(inputs, wanted) ? CLI_OK : check_one_family(inputs, "--pmu", pmu);
}

int import_select(struct import_inputs *inputs, const struct import_choices *choices)
{
    bool *wanted = cli_allocate(inputs->count, sizeof *wanted);
    int status = choices->cpuid ? select_by_cpuid(inputs, choices->cpuid, wanted) : CLI_OK;
    if (status == CLI_OK)
        status = import_find_core_types(inputs, choices);
    if (status == CLI_OK && choices->pmu)
        status = select_by_pmu(inputs, choices->pmu, wanted);
    free(wanted);
    return status;
}
