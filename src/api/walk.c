/* The calls of <pmukit/catalog.h>, and the fields of an encoding. */
#include "api/kernel_walk.h"
#include "base/sized.h"
#include "event/dialect.h"
#include "host/facts.h"
#include "plan/demand.h"

int pmk_pmu_count(const pmk_context *context)
{
    return context ? context->pmu_count + pmk_list_length(&context->kernel_pmus) : 0;
}

pmk_status pmk_pmu_find(const pmk_context *context, const char *name, int *pmu, pmk_error *error)
{
    if (!context || !name || !pmu)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    struct pmk_input input = {name, strnlen(name, PMK_MAX_STRING + 1)};
    struct pmk_unit unit = pmk_unit_named(context, input, pmk_whole_word(input));
    const struct pmk_kernel_pmu *kernel = NULL;
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    if (!unit.model &&
        (!pmk_generic_unit(context) || pmk_load_kernel_pmu(context, name, &kernel))) {
        pmk_status status =
            pmk_explain_pmu(context, input, (struct pmk_word){.length = input.length}, error);
        return pmk_check_exhaustion(&context->host, mark, status, error);
    }
    *pmu = kernel ? context->pmu_count + kernel->node.number : unit.first_pmu;
    return PMK_OK;
}

int pmk_pmu_present(const pmk_context *context, int n)
{
    for (size_t i = 0; context && n >= 0 && i < context->candidate_count; i++) {
        const struct pmk_candidate *candidate = &context->candidates[i];
        for (uint32_t box = 0; box < candidate->unit.box_count; box++)
            if (pmk_box_is_present(context, candidate, box) && n-- == 0)
                return candidate->unit.first_pmu + (int)box;
    }
    return -1;
}

static uint32_t pmu_flags(const pmk_context *context, const struct pmk_unit *unit)
{
    const struct pmk_candidate *candidate = pmk_candidate_of(context, unit->first_pmu);
    uint32_t traits = unit->model->traits;
    bool present =
        candidate && pmk_box_is_present(context, candidate,
                                        (uint32_t)(unit->first_pmu - candidate->unit.first_pmu));
    return (present ? PMK_PMU_PRESENT : 0) | (present && candidate->detected ? PMK_PMU_REAL : 0) |
           (traits & PMK_TRAIT_GENERIC ? PMK_PMU_GENERIC : 0) |
           (traits & PMK_TRAIT_ARCHITECTURAL ? PMK_PMU_ARCHITECTURAL : 0) |
           (traits & PMK_TRAIT_DEPRECATED ? PMK_PMU_DEPRECATED : 0) |
           (unit->table != context->tables[0].table ? PMK_PMU_FROM_PACK : 0);
}

static struct pmk_unit unit_at(const pmk_context *context, int pmu)
{
    return context && pmu >= 0 ? pmk_unit_of_pmu(context, pmu) : (struct pmk_unit){0};
}

static uint64_t usable_counters(const struct pmk_model *model, uint64_t state)
{
    struct pmk_pmu_setup setup = {
        .model = model, .schedule = pmk_schedule_of(model), .state = state};
    pmk_find_usable_counters(&setup, 0);
    return setup.counters;
}

/* Where a schedule lists the counters, those are the ones that plans use. The model's own figures
 * are libpfm4's, which may count both threads of a core. */
static void count_counters(const pmk_context *context, const struct pmk_model *model,
                           pmk_pmu_info *info)
{
    if (!pmk_has_rules(pmk_schedule_of(model), PMK_ON_COUNTERS))
        return;
    uint64_t counters = usable_counters(model, PMK_STATE_SMT), alone = usable_counters(model, 0);
    bool on_machine =
        info->flags & PMK_PMU_REAL || (info->flags & PMK_PMU_PRESENT && context->host.root);
    if (alone != counters && on_machine && pmk_host_smt(&context->host) == 0)
        counters = alone;
    if (!counters)
        return;
    info->counters = pmk_bit_count(counters & PMK_GENERAL);
    info->fixed_counters = pmk_bit_count(counters & pmk_low_bits(PMK_FIRST_METRIC) & ~PMK_GENERAL);
}

pmk_status pmk_pmu_get(const pmk_context *context, int pmu, pmk_pmu_info *info)
{
    struct pmk_unit unit = unit_at(context, pmu);
    const struct pmk_model *model = unit.model;
    if (!model)
        return pmk_kernel_pmu_get(context, pmu, info);
    const struct pmk_box *box = pmk_box(unit.table, unit.first_box);
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    pmk_pmu_info ours = {
        .name = pmk_at(unit.table, box->name),
        .model = pmk_at(model, model->name),
        .known_as = pmk_string_or_null(model, model->known_as),
        .title = pmk_at(model, model->title),
        .arch = pmk_at(model, model->arch),
        .kind = model->kind,
        .flags = pmu_flags(context, &unit),
        .event_count = (int)model->event_count,
        .counters = model->counters,
        .fixed_counters = model->fixed_counters,
        .max_codes = model->max_codes,
        .levels = model->levels,
        .pfm4_id = (int)box->pfm4_id,
    };
    count_counters(context, model, &ours);
    pmk_describe_box(context, pmu, &ours);
    if (pmk_subsystem_at(context, pmu, ours.event_count))
        ours.event_count += pmk_list_length(&context->subsystems);
    return pmk_check_exhaustion(&context->host, mark, pmk_sized_write(info, &ours, sizeof ours),
                                NULL);
}

struct event_at {
    const struct pmk_model *model;
    const struct pmk_entry *named, *real;
};

static bool find_event(const pmk_context *context, int pmu, int event, struct event_at *found)
{
    found->model = unit_at(context, pmu).model;
    if (!found->model || (uint32_t)event >= found->model->event_count)
        return false;
    found->named = pmk_entry(found->model, (uint32_t)event);
    found->real = pmk_real_event(found->model, found->named);
    return true;
}

/* An alias that brings its own unit masks shows none. */
static int umask_count(const struct event_at *event)
{
    const struct pmk_step *steps = pmk_entry_steps(event->named);
    for (int i = 0; event->named != event->real && i < pmk_usage_of(event->named)->step_count; i++)
        if (!steps[i].is_modifier)
            return 0;
    return event->real->umask_count;
}

/* An event that is only a heading for its unit masks has their event select, if they agree. */
static uint64_t event_code(const struct event_at *event)
{
    const struct pmk_model *model = event->model;
    const struct pmk_entry *real = event->real;
    uint64_t code = pmk_detail(event->named)->code, select = 0;
    if (code || real->flags & PMK_RULE_SETS_SELECT)
        return code;
    for (uint32_t i = 0; i < real->umask_count; i++) {
        const struct pmk_entry *umask = pmk_entry(model, real->first_umask + i);
        uint64_t its = pmk_entry_bits(umask)[0] & model->select_mask;
        if (i && its != select)
            return 0;
        select = its;
    }
    return pmk_field_take(model->select_mask, select);
}

/* A vendor's name is a whole encoding, of which the code is the unit mask field alone. */
static uint64_t umask_code(const struct pmk_model *model, const struct pmk_entry *umask)
{
    const uint32_t vendors_own = PMK_RULE_WHOLE | PMK_EVENT_VENDOR;
    const struct pmk_field *field =
        (umask->flags & vendors_own) == vendors_own ? pmk_find_field(model, "umask", 5) : NULL;
    return field ? pmk_field_take(field->mask, pmk_entry_bits(umask)[field->code])
                 : pmk_detail(umask)->code;
}

pmk_status pmk_event_get(const pmk_context *context, int pmu, int event, pmk_dialect dialect,
                         pmk_event_info *info)
{
    struct event_at it;
    if (!find_event(context, pmu, event, &it))
        return pmk_kernel_event_get(context, pmu, event, dialect, info);
    if (!pmk_is_dialect(dialect))
        return PMK_ERR_ARGUMENT;
    pmk_event_info ours = {
        .name = pmk_entry_name(it.named),
        .description = pmk_entry_description(it.model, it.named),
        .alias_of = pmk_entry_alias_of(it.named),
        .code = event_code(&it),
        .flags = (it.named->flags & (PMK_PUBLIC_FLAGS | PMK_EVENT_SPELLED_OUT)) |
                 (pmk_event_is_denied(context, pmu, it.model, it.named) ? PMK_EVENT_REFUSED : 0),
        .umask_count = umask_count(&it),
        .modifier_count = pmk_bit_count(pmk_accepted_modifiers(it.model, it.real, dialect)),
        .group_count = umask_count(&it) ? pmk_bit_count(pmk_usage_of(it.real)->groups) : 0,
    };
    return pmk_sized_write(info, &ours, sizeof ours);
}

pmk_status pmk_umask_get(const pmk_context *context, int pmu, int event, int umask,
                         pmk_umask_info *info)
{
    struct event_at it;
    if (!find_event(context, pmu, event, &it))
        return pmk_kernel_umask_get(context, pmu, event, umask, info);
    if (umask < 0 || umask >= umask_count(&it))
        return PMK_ERR_ARGUMENT;
    const struct pmk_entry *entry = pmk_entry(it.model, it.real->first_umask + (uint32_t)umask);
    pmk_umask_info ours = {
        .name = pmk_entry_name(entry),
        .description = pmk_entry_description(it.model, entry),
        .alias_of = pmk_entry_alias_of(entry),
        .code = umask_code(it.model, entry),
        .flags = pmk_umask_flags(it.named, entry) & (PMK_PUBLIC_FLAGS | PMK_EVENT_SPELLED_OUT),
        .group = entry->flags & PMK_RULE_WHOLE ? -1 : pmk_usage_of(entry)->group,
    };
    if (ours.group >= 0 && !ours.alias_of &&
        !(pmk_usage_of(it.real)->needed_groups >> ours.group & 1))
        ours.flags |= PMK_EVENT_OPTIONAL;
    return pmk_sized_write(info, &ours, sizeof ours);
}

/* Bit number `n` of those that are set, or -1. */
static int nth_bit(uint64_t bits, int n)
{
    for (; bits && n > 0; n--)
        bits &= bits - 1;
    return bits && n == 0 ? pmk_lowest_bit(bits) : -1;
}

pmk_status pmk_modifier_get(const pmk_context *context, int pmu, int event, pmk_dialect dialect,
                            int modifier, pmk_modifier_info *info)
{
    struct event_at it;
    if (!find_event(context, pmu, event, &it) &&
        !(pmk_subsystem_at(context, pmu, event) &&
          find_event(context, pmu, pmk_tracepoint_model(context), &it)))
        return pmk_kernel_modifier_get(context, pmu, event, dialect, modifier, info);
    if (!pmk_is_dialect(dialect))
        return PMK_ERR_ARGUMENT;
    int id = nth_bit(pmk_accepted_modifiers(it.model, it.real, dialect), modifier);
    if (id < 0)
        return PMK_ERR_ARGUMENT;
    const struct pmk_modifier *record = pmk_modifier(it.model, id);
    pmk_modifier_info ours = {
        .name = record->name,
        .description = !pmk_answers_as_pfm4(dialect) ? pmk_modifier_description(it.model, id)
                                                     : pmk_modifier_with_range(it.model, id),
        .min = record->min,
        .max = record->max,
        .flags = (record->flags & PMK_MOD_BOOLEAN ? PMK_MODIFIER_BOOLEAN : 0) |
                 (id >= PMK_MOD_U ? PMK_MODIFIER_PERF : 0),
        .id = id,
    };
    return pmk_sized_write(info, &ours, sizeof ours);
}

/* Fields are shown by code, then from the low bit up. */
static const struct pmk_field *next_field(const struct pmk_model *model, unsigned registers,
                                          const struct pmk_field *previous)
{
    const struct pmk_field *next = NULL;
    int after = previous ? previous->code * 64 + pmk_lowest_bit(previous->mask) : -1,
        least = INT32_MAX;
    for (int i = 0; i < model->field_count; i++) {
        const struct pmk_field *field = pmk_field(model, i);
        int place = field->code * 64 + pmk_lowest_bit(field->mask);
        bool shown =
            !field->view && (registers & model->code_registers[field->code]) >> field->owner & 1;
        if (shown && place > after && place < least) {
            next = field;
            least = place;
        }
    }
    return next;
}

static pmk_status write_field(const struct pmk_model *model, const struct pmk_field *field,
                              const uint64_t *codes, pmk_field_info *info)
{
    pmk_field_info ours = {
        .register_name = pmk_at(model, pmk_register(model, field->owner)->name),
        .name = pmk_at(model, field->name),
        .description = pmk_at(model, field->description),
        .mask = field->mask,
        .value = pmk_field_take(field->mask, codes[field->code]),
        .code = field->code,
    };
    return pmk_sized_write(info, &ours, sizeof ours);
}

pmk_status pmk_own_field_get(const pmk_context *context, int pmu, int event, int umask, int field,
                             pmk_field_info *info)
{
    struct event_at it;
    if (!find_event(context, pmu, event, &it) || umask < -1 || umask >= umask_count(&it))
        return PMK_ERR_ARGUMENT;
    const struct pmk_entry *entry =
        umask < 0 ? it.named : pmk_entry(it.model, it.real->first_umask + (uint32_t)umask);
    const uint64_t *bits = pmk_entry_bits(entry);
    unsigned registers = entry->registers | it.model->always_registers;
    for (const struct pmk_field *next = NULL; (next = next_field(it.model, registers, next));) {
        bool selects = next->code == 0 && next->mask == it.model->select_mask &&
                       entry->flags & PMK_RULE_SETS_SELECT;
        if ((selects || bits[next->code] & next->mask) && field-- == 0)
            return write_field(it.model, next, bits, info);
    }
    return PMK_ERR_ARGUMENT;
}

pmk_status pmk_field_get(const pmk_context *context, const pmk_encoding *encoding, int field,
                         pmk_field_info *info)
{
    const struct pmk_model *model = encoding ? unit_at(context, encoding->pmu).model : NULL;
    if (!model)
        return pmk_kernel_field_get(context, encoding, field, info);
    if (field < 0)
        return PMK_ERR_ARGUMENT;
    const struct pmk_field *found = next_field(model, encoding->registers, NULL);
    for (; found && field > 0; field--)
        found = next_field(model, encoding->registers, found);
    return found ? write_field(model, found, encoding->codes, info) : PMK_ERR_ARGUMENT;
}
