/* Which core type one of Intel's files is for, where no mapfile says. Taken for the wrong type, its
 * codes would count other events there. */
#include "import/import.h"

static const char *type_by_events(const struct import_input *input)
{
    for (size_t i = 0; input->format == IMPORT_INTEL && i < input->events.count; i++) {
        const struct import_rule *rule = IMPORT_RULE("core-type", input->events.items[i].name);
        if (rule)
            return rule->word[1];
    }
    return NULL;
}

/* The core type of these CPUs whose built-in model is `model`, or with NULL any that has one. */
static const char *built_in_type(const struct import_cpus *cpus, const char *model)
{
    for (const struct import_rule *rule = NULL; (rule = import_next_rule(rule, "core", 0, NULL));) {
        char *core = rule->word[1] ? import_built_in_core(cpus, rule->word[1]) : NULL;
        bool is_it = core && (!model || pmk_same_name(core, model));
        free(core);
        if (is_it)
            return rule->word[1];
    }
    return NULL;
}

static bool is_unmapped_core(const struct import_input *input)
{
    return input->format == IMPORT_INTEL && !input->family && !input->kernel_pmu &&
           !input->events.items[0].unit;
}

static int settle_built_in(struct import_input *input, const struct import_choices *choices)
{
    const struct import_rule *source = import_next_source(NULL, input);
    if (choices->pmu)
        input->kernel_pmu = built_in_type(input->cpus.items, choices->pmu);
    if (source && (!input->kernel_pmu || built_in_type(input->cpus.items, source->word[2])))
        input->kernel_pmu = built_in_type(input->cpus.items, source->word[2]);
    if (input->kernel_pmu || choices->pmu || source)
        return CLI_OK;
    return cli_usage_error("%s: %s has several core types: name this file's with --pmu, as "
                           "`pmukit host --cpuid` shows them",
                           input->path, choices->cpuid);
}

static bool has_other_type(const struct import_inputs *inputs, const struct import_input *input)
{
    for (const struct import_input *it = inputs->items; it < inputs->items + inputs->count; it++)
        if (it->likely_kernel_pmu && input->likely_kernel_pmu &&
            strcmp(it->likely_kernel_pmu, input->likely_kernel_pmu) != 0)
            return true;
    return false;
}

int import_find_core_types(struct import_inputs *inputs, const struct import_choices *choices)
{
    for (size_t i = 0; i < inputs->count; i++)
        inputs->items[i].likely_kernel_pmu = type_by_events(&inputs->items[i]);
    int status = CLI_OK;
    for (size_t i = 0; choices->cpuid && i < inputs->count && status == CLI_OK; i++) {
        struct import_input *input = &inputs->items[i];
        if (!is_unmapped_core(input))
            continue;
        if (built_in_type(input->cpus.items, NULL))
            status = settle_built_in(input, choices);
        else if (has_other_type(inputs, input))
            input->kernel_pmu = input->likely_kernel_pmu;
    }
    return status;
}
