/* Makes a set of metrics, and says what it holds. */
#include "api/metrics/metric_set.h"

#include "base/sized.h"

#include <stdlib.h>

static pmk_status read_options(struct pmk_set_builder *builder, const pmk_metrics_options *given,
                               pmk_metrics_options *options)
{
    pmk_plan_options plan;
    pmk_status status = pmk_sized_read(options, sizeof *options, given, builder->error);
    if (status || (status = pmk_sized_read(&plan, sizeof plan, options->plan, builder->error)))
        return status;
    if (options->flags >= PMK_METRICS_NO_HOST_CONSTANTS << 1 || options->reserved ||
        (unsigned)options->scope > PMK_SCOPE_UNKNOWN ||
        (options->constant_count && !options->constants))
        return pmk_fail(builder->error, PMK_ERR_ARGUMENT,
                        "an unknown flag or scope, or a null pointer");
    builder->plan = (pmk_plan_options){.size = sizeof plan,
                                       .unavailable = plan.unavailable,
                                       .flags = plan.flags & ~(uint64_t)PMK_PLAN_ONE_PASS};
    builder->set->options = (pmk_metrics_options){
        .scope = options->scope, .flags = options->flags, .levels = options->levels};
    return PMK_OK;
}

static pmk_status run_steps(struct pmk_set_builder *builder, const char *list,
                            const pmk_metrics_options *given)
{
    pmk_metrics *set = builder->set;
    pmk_metrics_options options;
    builder->pmu_count = pmk_metric_pmus(builder->context, builder->pmus);
    pmk_status status = read_options(builder, given, &options);
    if (status || (status = pmk_gather_constants(builder, &options)) ||
        (status = pmk_select_metrics(builder, list)))
        return status;
    builder->walker = pmk_start_walker(&builder->draft);
    pmk_check_scopes(builder);
    status = pmk_link_metrics(builder);
    set->amounts = PMK_NEW(builder->arena, double, set->event_count);
    return status;
}

/* Apart from its caller, since a jump leaves the locals of setjmp's caller unspecified. */
PMK_NOINLINE pmk_status try_steps(struct pmk_set_builder *builder, const char *list,
                                  const pmk_metrics_options *options)
{
    if (setjmp(builder->arena->failed))
        return builder->arena->status;
    return run_steps(builder, list, options);
}

pmk_status pmk_metrics_new(const pmk_context *context, const char *list,
                           const pmk_metrics_options *options, pmk_metrics **metrics,
                           pmk_error *error)
{
    if (!context || !list || !metrics)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    pmk_metrics *set = calloc(1, sizeof *set);
    if (!set)
        return pmk_fail_memory(error);
    /* The steps also pass errors to one another, which must not reach a caller who succeeds. */
    pmk_error ours;
    *set = (pmk_metrics){.context = context, .arena.error = &ours, .program.arena = &set->arena};
    struct pmk_set_builder builder = {
        set, context, &set->arena, &ours, .draft.arena = &set->arena, .inputs_by_bits.exact = true};
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    pmk_status status =
        pmk_check_exhaustion(&context->host, mark, try_steps(&builder, list, options), &ours);
    set->arena.error = NULL;
    if (status && error)
        *error = ours;
    if (status)
        pmk_metrics_free(set);
    else
        *metrics = set;
    return status;
}

void pmk_metrics_free(pmk_metrics *metrics)
{
    if (metrics)
        pmk_arena_free(&metrics->arena);
    free(metrics);
}

pmk_status pmk_metrics_get(const pmk_metrics *metrics, pmk_metrics_info *info)
{
    if (!metrics)
        return PMK_ERR_ARGUMENT;
    pmk_metrics_info ours = {.metric_count = (int)metrics->metrics.count,
                             .event_count = (int)metrics->event_count,
                             .pass_count = metrics->pass_count,
                             .constant_count = (int)metrics->constant_count,
                             .constants = metrics->constants,
                             .context = metrics->context,
                             .scope = metrics->options.scope,
                             .levels = metrics->options.levels};
    return pmk_sized_write(info, &ours, sizeof ours);
}

pmk_status pmk_metrics_metric(const pmk_metrics *metrics, int metric, pmk_metric_info *info)
{
    const struct pmk_set_metric *it = pmk_metric_of(metrics, metric);
    return it ? pmk_sized_write(info, &it->info, sizeof it->info) : PMK_ERR_ARGUMENT;
}

int pmk_metrics_input(const pmk_metrics *metrics, int metric, int n)
{
    const struct pmk_set_metric *it = pmk_metric_of(metrics, metric);
    return it && n >= 0 && (size_t)n < it->inputs.count ? (int)it->inputs.at[n] : -1;
}

pmk_status pmk_metrics_event(const pmk_metrics *metrics, int event, pmk_metric_event *info)
{
    if (!metrics || event < 0 || (size_t)event >= metrics->event_count)
        return PMK_ERR_ARGUMENT;
    const struct pmk_set_event *it = &metrics->events[event];
    pmk_metric_event ours = {
        .name = it->input->name, .unit = it->input->unit, .pass = it->pass, .group = it->group};
    return pmk_sized_write(info, &ours, sizeof ours);
}
