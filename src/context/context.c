/* Making and freeing a context. */
#include "base/sized.h"
#include "context/kernel.h"

#include <stdlib.h>

pmk_status pmk_add_table(pmk_context *context, const struct pmk_table *table, pmk_error *error)
{
    struct pmk_loaded_table *tables =
        realloc(context->tables, (context->table_count + 1) * sizeof *tables);
    if (!tables)
        return pmk_fail_memory(error);
    context->tables = tables;
    tables[context->table_count++] = (struct pmk_loaded_table){table, context->pmu_count};
    context->pmu_count += (int)table->box_count;
    return PMK_OK;
}

pmk_status pmk_context_check(const pmk_context *context, pmk_error *error)
{
    return context ? pmk_check_exhaustion(&context->host, 0, PMK_OK, error)
                   : pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
}

/* If the options give a CPU or a host, neither variable is read, so that the machine is never half
 * the options' and half the environment's. */
static void read_environment(pmk_context_options *options)
{
    if (options->flags & PMK_CONTEXT_NO_ENVIRONMENT || options->cpuid || options->host)
        return;
    options->cpuid = pmk_host_getenv("PMUKIT_CPUID");
    options->host = pmk_host_getenv("PMUKIT_HOST");
}

static bool warn_of_pack(void *context, const char *message)
{
    return pmk_warn(context, NULL, "%s", message) == PMK_OK;
}

static pmk_status add_packs(pmk_context *context, uint64_t flags, pmk_error *error)
{
    pmk_status status = pmk_load_packs(&context->packs, !(flags & PMK_CONTEXT_NO_ENVIRONMENT),
                                       warn_of_pack, context, error);
    for (size_t i = context->packs.count; i-- && !status;)
        status = pmk_add_table(context, context->packs.at[i].table, error);
    return status;
}

/* The tables come first, since they have the names that may stand for an identity. */
static pmk_status open_host(pmk_context *context, const pmk_context_options *options,
                            pmk_error *error)
{
    struct pmk_cpu_id id;
    char identity[PMK_ID_TEXT_SIZE];
    const char *cpuid = options->cpuid;
    if (cpuid && pmk_identity_of_name(context, cpuid, &id)) {
        pmk_host_format_id(&id, identity, sizeof identity);
        cpuid = identity;
    }
    pmk_status status =
        pmk_host_open(&context->host, options->host, cpuid, options->cpuinfo, error);
    if (status == PMK_ERR_VALUE && cpuid)
        pmk_hint_at_cpu_names(context, cpuid, error);
    return status;
}

static pmk_status set_up(pmk_context *context, const pmk_context_options *options, pmk_error *error)
{
    if (options->disabled_pmus && !(context->disabled = strdup(options->disabled_pmus)))
        return pmk_fail_memory(error);
    pmk_status status = pmk_add_table(context, pmk_builtin_table(), error);
    if (!status && !(options->flags & PMK_CONTEXT_NO_PACKS))
        status = add_packs(context, options->flags, error);
    if (!status)
        status = open_host(context, options, error);
    return status ? status : pmk_detect(context, options, error);
}

pmk_status pmk_context_new(const pmk_context_options *given, pmk_context **result, pmk_error *error)
{
    const uint64_t known = PMK_CONTEXT_NO_ENVIRONMENT | PMK_CONTEXT_NO_PACKS | PMK_CONTEXT_ONLY_PMU;
    pmk_context_options options;
    pmk_status status = pmk_sized_read(&options, sizeof options, given, error);
    if (status)
        return status;
    if (!result || options.flags & ~known)
        return pmk_fail(error, PMK_ERR_ARGUMENT, result ? "unknown flags" : "a null pointer");
    read_environment(&options);
    pmk_context *context = calloc(1, sizeof *context);
    if (!context)
        return pmk_fail_memory(error);
    status = pmk_check_exhaustion(&context->host, 0, set_up(context, &options, error), error);
    if (status)
        pmk_context_free(context);
    else
        *result = context;
    return status;
}

void pmk_context_free(pmk_context *context)
{
    if (!context)
        return;
    for (size_t i = 0; i < context->searched_count; i++)
        pmk_forget_kernel(&context->candidates[i]);
    for (size_t i = 0; i < context->warning_count; i++)
        free(context->warnings[i]);
    pmk_forget_lists(context);
    pmk_host_close(&context->host);
    pmk_free_packs(&context->packs);
    free(context->candidates);
    free(context->tables);
    free(context->warnings);
    free(context->disabled);
    free(context);
}
