/* Refuses the metrics that cannot be had here, or that would give a plausible but false number. */
#include "api/metrics/metric_set.h"
#include "context/kernel.h"

/* The first event of each kind that a formula reads. */
struct kinds {
    const struct pmk_input_event *first[PMK_COUNTS_MACHINE + 1];
    const struct pmk_input_event *uncountable, *of_the_kernel;
    /* Of the core's events, one that keeps to the set's privilege levels, and one that does not. */
    const struct pmk_input_event *within_levels, *beyond_levels;
};

static struct kinds kinds_in(struct pmk_set_builder *builder, uint32_t operation)
{
    struct kinds kinds = {0};
    uint32_t levels = builder->set->options.levels;
    struct pmk_ids events = pmk_walk_leaves(&builder->walker, operation, PMK_OP_EVENT);
    for (size_t i = events.count; i--;) {
        const struct pmk_input_event *input = builder->inputs.at[events.at[i]];
        kinds.first[input->counts] = input;
        if (input->error && pmk_is_planned(builder->set))
            kinds.uncountable = input;
        if (input->counts == PMK_COUNTS_TARGET && input->encoding->perf.type < PMK_TYPE_DYNAMIC)
            kinds.of_the_kernel = input;
        if (input->counts == PMK_COUNTS_CORE && input->encoding && levels)
            *(input->encoding->levels & ~levels & (PMK_LEVEL_USER | PMK_LEVEL_KERNEL)
                  ? &kinds.beyond_levels
                  : &kinds.within_levels) = input;
    }
    return kinds;
}

static pmk_status refuse(pmk_error *error, const char *hint, const char *why, const char *a,
                         const char *b)
{
    pmk_error_set(error, PMK_ERR_UNSUPPORTED, (struct pmk_span){0}, 0, "%s%s%s%s", why, a,
                  b[0] ? " with " : "", b);
    pmk_hint(error, "%s", hint);
    return PMK_ERR_UNSUPPORTED;
}

static pmk_status check_scope(const struct pmk_set_builder *builder, pmk_scope needed,
                              const struct kinds *kinds)
{
    const char *whole = "count the whole machine, with -a, and split it no finer than by package";
    const struct pmk_input_event *machine = kinds->first[PMK_COUNTS_MACHINE];
    const struct pmk_input_event *core = kinds->first[PMK_COUNTS_CORE];
    const struct pmk_input_event *own = core ? core : kinds->first[PMK_COUNTS_TARGET];
    pmk_scope scope = builder->set->options.scope;
    if (scope == PMK_SCOPE_UNKNOWN || !own)
        return PMK_OK;
    if (machine && scope < PMK_SCOPE_PACKAGE)
        return refuse(builder->error, whole,
                      "it needs -a, since it combines the whole machine's count of ", machine->name,
                      own->name);
    const struct pmk_input_event *of_all_types = machine ? machine : kinds->of_the_kernel;
    if (pmk_is_hybrid(builder) && core && of_all_types)
        return refuse(builder->error, "", "it would combine one type of core's count of ",
                      core->name, of_all_types->name);
    if (needed > scope && needed > PMK_SCOPE_CORE)
        return refuse(builder->error, whole, "it needs -a, since it has meaning only for a whole ",
                      needed == PMK_SCOPE_PACKAGE ? "package" : "machine", "");
    if (needed > scope && builder->set->constants[PMK_CONSTANT_SMT_ON].value != 0)
        return refuse(builder->error,
                      "count whole cores, with -a or with -C and all their threads, and not with "
                      "-A; if the other thread is idle, give --const smt_on=0",
                      "with SMT on, it has meaning only for a whole core", "", "");
    return PMK_OK;
}

static pmk_status check(struct pmk_set_builder *builder, uint32_t operation, pmk_scope needed,
                        struct kinds *kinds)
{
    struct pmk_ids missing = pmk_walk_leaves(&builder->walker, operation, PMK_OP_MISSING);
    *kinds = kinds_in(builder, operation);
    if (missing.count) {
        *builder->error = *(const pmk_error *)builder->reasons.at[missing.at[0]];
        return builder->error->code;
    }
    if (kinds->beyond_levels && kinds->within_levels && !kinds->uncountable)
        return refuse(builder->error, "count at all privilege levels",
                      "at these privilege levels, it would combine counts of different code: ",
                      kinds->beyond_levels->name, kinds->within_levels->name);
    if (!kinds->uncountable)
        return check_scope(builder, needed, kinds);
    const pmk_error *cause = kinds->uncountable->error;
    pmk_error_set(builder->error, cause->code, (struct pmk_span){0}, 0, "it needs %s: %s",
                  kinds->uncountable->name, cause->message);
    pmk_hint(builder->error, "%s", cause->hint);
    return cause->code;
}

void pmk_check_scopes(struct pmk_set_builder *builder)
{
    const pmk_metrics *set = builder->set;
    for (size_t i = 0; i < set->metrics.count; i++) {
        struct pmk_set_metric *metric = set->metrics.at[i];
        struct kinds kinds;
        if (check(builder, metric->value, metric->info.scope, &kinds)) {
            metric->error = pmk_keep_error(builder->arena, builder->error);
            metric->value = metric->threshold = PMK_NO_OPERATION;
        } else if (kinds.first[PMK_COUNTS_MACHINE] && set->options.scope < PMK_SCOPE_PACKAGE) {
            metric->info.flags |= PMK_METRIC_MACHINE;
        }
        if (metric->threshold != PMK_NO_OPERATION &&
            check(builder, metric->threshold, metric->threshold_scope, &kinds))
            metric->threshold = PMK_NO_OPERATION;
    }
}
