/* What the built-in data knows of a model or a CPU. */
#include "import/data.h"
#include "import/import.h"

bool import_is_built_in(const char *model)
{
    return pmk_parsed_model(import_built_in_data(), model) != NULL;
}

const char *import_built_in_maker(const char *model)
{
    const struct pmk_list *blocks = &import_built_in_data()->source.blocks;
    for (size_t i = 0; i < blocks->count; i++) {
        const struct pmk_line *line = ((const struct pmk_block *)blocks->at[i])->head;
        for (size_t j = 2; pmk_line_is(line, "cpu") && j < line->count; j++)
            if (pmk_same_name(line->terms[j].key, model))
                return line->terms[1].key;
    }
    return NULL;
}

/* NULL if `cpuid` is no identity. */
static pmk_context *open_built_in(const char *cpuid)
{
    pmk_context_options options = {.size = sizeof options,
                                   .cpuid = cpuid,
                                   .flags = PMK_CONTEXT_NO_PACKS | PMK_CONTEXT_NO_ENVIRONMENT};
    pmk_context *context = NULL;
    if (pmk_context_new(&options, &context, NULL) == PMK_ERR_NO_MEMORY)
        cli_out_of_memory();
    return context;
}

char *import_built_in_core(const struct import_cpus *cpus, const char *kernel_pmu)
{
    char *cpuid = import_first_cpu(cpus), *name = NULL;
    pmk_context *context = open_built_in(cpuid);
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

static bool has_umask(const pmk_context *context, int pmu, int event, const char *name)
{
    pmk_umask_info info = {.size = sizeof info};
    for (int i = 0; pmk_umask_get(context, pmu, event, i, &info) == PMK_OK; i++)
        if (pmk_same_name(info.name, name))
            return true;
    return false;
}

bool import_built_in_has(const char *model, const char *name)
{
    static pmk_context *context;
    context = context ? context : open_built_in(NULL);
    const char *dot = strchr(name, '.');
    char *text = import_format("%s::%.*s", model, (int)strcspn(name, "."), name);
    int pmu, event;
    bool has = context && pmk_event_find(context, text, &pmu, &event, NULL) == PMK_OK &&
               (!dot || has_umask(context, pmu, event, dot + 1));
    free(text);
    return has;
}
