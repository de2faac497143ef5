/* Reading a plan. Register values are worked out when they are asked for. */
#include "base/sized.h"
#include "base/text.h"
#include "plan/plan.h"

pmk_status pmk_plan_get(const pmk_plan *plan, pmk_plan_info *info)
{
    if (!plan)
        return PMK_ERR_ARGUMENT;
    pmk_plan_info ours = {sizeof ours, plan->pass_count, plan->least_passes, plan->count};
    return pmk_sized_write(info, &ours, sizeof ours);
}

/* The next rule of this kind that holds for the event on its counter. */
static const struct pmk_rule *next_rule(const struct pmk_placed *placed, int kind,
                                        const struct pmk_rule *rule)
{
    do
        rule = pmk_next_rule(placed->schedule, kind, rule, &placed->words);
    while (rule && placed->holds && !(rule->on >> placed->counter & 1));
    return rule;
}

static pmk_register_info apply(const struct pmk_placed *placed, const struct pmk_rule *rule)
{
    int distance = placed->holds ? placed->counter - pmk_lowest_bit(rule->on) : 0;
    distance += rule->flags & PMK_SCHEDULE_NEXT ? 1 : 0;
    pmk_register_info info = {.size = sizeof info,
                              .address = pmk_rule_address(rule, &placed->words, distance)};

    int shift = distance * rule->stride;
    info.value = pmk_rule_value(placed->schedule, rule, &placed->words);
    if (shift <= -64 || shift >= 64)
        info.value = 0;
    else
        info.value = shift < 0 ? info.value >> -shift : info.value << shift;

    struct pmk_text name = pmk_text_start(info.name, sizeof info.name);
    for (const char *at = pmk_at(placed->schedule, rule->name); *at; at++) {
        if (*at == '%')
            pmk_text_add_decimal(&name, (uint64_t)distance + rule->number);
        else
            pmk_text_add_bytes(&name, at, 1);
    }
    return info;
}

/* The bits that the event's rules before `end` (or NULL) set in the register of this name.
 * Returns whether any of them names it. */
static bool gather(const struct pmk_placed *placed, const struct pmk_rule *end, const char *name,
                   uint64_t *value)
{
    bool found = false;
    for (const struct pmk_rule *rule = NULL;
         (rule = next_rule(placed, PMK_ON_REGISTER, rule)) != end;) {
        pmk_register_info part = apply(placed, rule);
        if (strcmp(part.name, name) != 0)
            continue;
        *value |= part.value;
        found = true;
    }
    return found;
}

/* These count the event's registers, and describe number `n`, but for its value, if it has one. */
static int list_by_rules(const struct pmk_placed *placed, int n, pmk_register_info *info)
{
    int count = 0;
    for (const struct pmk_rule *rule = NULL; (rule = next_rule(placed, PMK_ON_REGISTER, rule));) {
        pmk_register_info part = apply(placed, rule);
        if (!gather(placed, rule, part.name, &part.value) && count++ == n)
            *info = part;
    }
    return count;
}

/* With no rules, the registers are the layout's, and nothing says where they are. */
static int list_by_layout(const struct pmk_placed *placed, int n, pmk_register_info *info)
{
    const pmk_encoding *encoding = placed->encoding;
    if (!placed->model || !pmk_is_own(encoding, placed->pmu))
        return 0;
    int count = 0;
    for (uint32_t code = 0; code < encoding->code_count; code++) {
        int number = pmk_code_register(placed->model, encoding, code);
        if (number < 0 || count++ != n)
            continue;
        *info = (pmk_register_info){sizeof *info, PMK_ADDRESS_UNKNOWN, encoding->codes[code], ""};
        struct pmk_text name = pmk_text_start(info->name, sizeof info->name);
        pmk_text_add(&name, pmk_at(placed->model, pmk_register(placed->model, number)->name));
        if (code == 0 && placed->holds)
            pmk_text_addf(&name, placed->flags & PMK_PLACED_FIXED ? "[f%d]" : "[%d]",
                          placed->counter % PMK_FIRST_FIXED);
    }
    return count;
}

static int list_registers(const struct pmk_placed *placed, int n, pmk_register_info *info)
{
    if (!placed->exact)
        return 0;
    return pmk_has_rules(placed->schedule, PMK_ON_REGISTER) ? list_by_rules(placed, n, info)
                                                            : list_by_layout(placed, n, info);
}

static const struct pmk_placed *find(const pmk_plan *plan, int index)
{
    return plan && index >= 0 && index < plan->count ? &plan->placed[index] : NULL;
}

pmk_status pmk_placement_get(const pmk_plan *plan, int index, pmk_placement *placement)
{
    const struct pmk_placed *placed = find(plan, index);
    if (!placed)
        return PMK_ERR_ARGUMENT;
    const struct pmk_rule *rule = placed->holds ? next_rule(placed, PMK_ON_COUNT, NULL) : NULL;
    pmk_register_info counter = {.address = PMK_ADDRESS_UNKNOWN}, unused;
    if (rule)
        counter = apply(placed, rule);
    pmk_placement ours = {
        .size = sizeof ours,
        .encoding = placed->encoding,
        .event = placed->event,
        .pass = placed->pass,
        .pmu = placed->pmu,
        .counter = placed->counter,
        .flags = placed->flags,
        .register_count = list_registers(placed, -1, &unused),
        .counter_address = counter.address,
    };
    memcpy(ours.counter_name, counter.name, sizeof ours.counter_name);
    return pmk_sized_write(placement, &ours, sizeof ours);
}

/* Whether two placements, which are neighbours, could share a register. */
static bool are_together(const struct pmk_placed *a, const struct pmk_placed *b)
{
    return a->holds ? a->leader == b->leader : a->pass == b->pass;
}

pmk_status pmk_register_get(const pmk_plan *plan, int index, int n, pmk_register_info *info)
{
    const struct pmk_placed *placed = find(plan, index);
    pmk_register_info ours = {0};
    if (!placed || n < 0 || list_registers(placed, n, &ours) <= n)
        return PMK_ERR_ARGUMENT;
    if (!pmk_has_rules(placed->schedule, PMK_ON_REGISTER))
        return pmk_sized_write(info, &ours, sizeof ours);
    while (index > 0 && are_together(placed, &plan->placed[index - 1]))
        index--;
    for (; index < plan->count && are_together(placed, &plan->placed[index]); index++)
        if (plan->placed[index].pmu == placed->pmu && plan->placed[index].exact)
            gather(&plan->placed[index], NULL, ours.name, &ours.value);
    return pmk_sized_write(info, &ours, sizeof ours);
}
