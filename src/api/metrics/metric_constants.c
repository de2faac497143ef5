/* The constants of a set: the machine's, under the caller's. */
#include "api/metrics/metric_set.h"

#include <math.h>
#include <pmukit/host.h>

int pmk_find_constant(const pmk_metrics *set, const char *name)
{
    for (size_t i = 0; i < set->constant_count; i++)
        if (pmk_same_name(set->constants[i].name, name))
            return (int)i;
    return -1;
}

static double known(int64_t value)
{
    return value == PMK_HOST_UNKNOWN ? NAN : (double)value;
}

static pmk_status read_host(const pmk_context *context, pmk_constant *constants, pmk_error *error)
{
    pmk_topology topology = {.size = sizeof topology};
    int32_t chas = 0;
    pmk_status status = pmk_topology_get(context, &topology);
    if (status || (status = pmk_box_count(context, "cha", &chas)))
        return pmk_fail(error, status, "cannot read the machine's topology");
    constants[PMK_CONSTANT_SMT_ON].value = known(topology.smt_on);
    constants[PMK_CONSTANT_CPUS].value = known(topology.cpus);
    constants[PMK_CONSTANT_CORES].value = known(topology.cores);
    constants[PMK_CONSTANT_PACKAGES].value = known(topology.packages);
    constants[PMK_CONSTANT_CHAS].value = chas ? known(chas) : NAN;
    constants[PMK_CONSTANT_TSC_HZ].value = known(topology.tsc_hz);
    constants[PMK_CONSTANT_SLOTS].value = known(topology.slots);
    return PMK_OK;
}

static pmk_status add_given(struct pmk_set_builder *builder, const pmk_constant *given)
{
    pmk_metrics *set = builder->set;
    if (!given->name || !given->name[0] || isinf(given->value))
        return pmk_fail(builder->error, PMK_ERR_ARGUMENT,
                        "a constant needs a name and a finite value");
    int at = pmk_find_constant(set, given->name);
    if (at < 0) {
        at = (int)set->constant_count++;
        set->constants[at].name = pmk_copy_string(builder->arena, given->name, strlen(given->name));
    }
    set->constants[at].value = given->value;
    return PMK_OK;
}

/* The formulas and the planner must agree on SMT, since each picks its events by it. With no word
 * from anyone, a plan takes it to be on. */
static void settle_smt(struct pmk_set_builder *builder, double of_host)
{
    double *smt = &builder->set->constants[PMK_CONSTANT_SMT_ON].value;
    if (builder->plan.flags & (PMK_PLAN_SMT_ON | PMK_PLAN_SMT_OFF))
        *smt = (builder->plan.flags & PMK_PLAN_SMT_ON) != 0;
    else if (isnan(of_host) && !isnan(*smt))
        builder->plan.flags |= *smt != 0 ? PMK_PLAN_SMT_ON : PMK_PLAN_SMT_OFF;
    else if (isnan(*smt) && pmk_is_planned(builder->set) && builder->context->host.assumed)
        *smt = 1;
}

pmk_status pmk_gather_constants(struct pmk_set_builder *builder, const pmk_metrics_options *given)
{
    pmk_metrics *set = builder->set;
    const struct pmk_host *host = &builder->context->host;
    if (given->constant_count > PMK_MAX_CONSTANTS)
        return pmk_fail(builder->error, PMK_ERR_LIMIT, "a set takes at most %d constants",
                        PMK_MAX_CONSTANTS);
    set->constants =
        PMK_NEW(builder->arena, pmk_constant, PMK_CONSTANT_COUNT + given->constant_count);
    for (; set->constant_count < PMK_CONSTANT_COUNT; set->constant_count++)
        set->constants[set->constant_count] =
            (pmk_constant){pmk_constant_names[set->constant_count], NAN};
    if (host->core_type_count)
        set->constants[PMK_CONSTANT_REVISION].value = (double)host->core_types[0].id.part[2];
    pmk_status status = given->flags & PMK_METRICS_NO_HOST_CONSTANTS
                            ? PMK_OK
                            : read_host(builder->context, set->constants, builder->error);
    double smt_of_host = set->constants[PMK_CONSTANT_SMT_ON].value;
    for (size_t i = 0; i < given->constant_count && !status; i++)
        status = add_given(builder, &given->constants[i]);
    settle_smt(builder, smt_of_host);
    return status;
}
