/* What --cpuid and --pmu mean for the inputs: they pick some, or give them an identity or a
 * name. */
#include "import/import.h"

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
        wanted[i] = import_is_for_by_default(&inputs->items[i], pmu);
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
