/* The shapes of the records in src/catalog. */
#include "compile/shapes.h"

#include "catalog/metrics.h"
#include "catalog/schedule.h"

#define M PMK_MEMBER

/* clang-format off */
#define RECORD struct pmk_table
const struct pmk_shape pmk_table_shape[] = {
    M(version), M(size), M(box_count), M(boxes), M(cpu_count), M(cpus), M(slot_mask), M(slots),
    M(metric_list_count), M(metric_lists), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_box
const struct pmk_shape pmk_box_shape[] = {
    M(name), M(kernel), M(model), M(pfm4_id), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_cpu
const struct pmk_shape pmk_cpu_shape[] = {
    M(low), M(high), M(vendor), M(models), M(fallback), M(traits), M(names), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_driver_rule
const struct pmk_shape pmk_driver_rule_shape[] = {
    M(kind), M(mask), M(value), M(bits), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_model
const struct pmk_shape pmk_model_shape[] = {
    M(always), M(level_bits), M(pfm4_level_bits), M(inverted), M(select_mask), M(scale), M(name),
    M(title), M(arch), M(known_as), M(unit), M(traits), M(levels), M(first_box), M(box_count),
    M(event_count), M(entry_count), M(entries), M(descriptions), M(slot_mask), M(slots),
    M(registers), M(fields), M(modifiers), M(moves), M(offered), M(initials), M(schedule),
    M(driver_rules), M(box_patterns), M(loud), M(quiet), M(if_given), M(tag_mask), M(unused),
    M(conditional), M(edge), M(cmask), M(kind), M(counters), M(fixed_counters), M(max_codes),
    M(register_count), M(field_count), M(always_registers), M(code_registers), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_register
const struct pmk_shape pmk_register_shape[] = {
    M(choices), M(fallback), M(copied), M(name), M(code), M(hidden), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_field
const struct pmk_shape pmk_field_shape[] = {
    M(mask), M(name), M(description), M(owner), M(code), M(view), M(unused), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_move
const struct pmk_shape pmk_move_shape[] = {
    M(mask), M(registers), M(code), M(to), M(rotation), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_modifier
const struct pmk_shape pmk_modifier_shape[] = {
    M(name), M(min), M(max), M(fallback), M(mask), M(also_mask), M(description), M(code),
    M(also_code), M(registers), M(level), M(flags), M(with_range), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_entry
const struct pmk_shape pmk_entry_shape[] = {
    M(name), M(flags), M(detail), M(usage), M(first_umask), M(umask_count), M(name_length),
    M(registers), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_detail
const struct pmk_shape pmk_detail_shape[] = {
    M(bits), M(code), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_usage
const struct pmk_shape pmk_usage_shape[] = {
    M(modifiers), M(counters), M(precise_counters), M(fixes), M(alias_of), M(requires),
    M(step_count), M(group), M(needs_group), M(groups), M(needed_groups), M(raw_field),
    PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_step
const struct pmk_shape pmk_step_shape[] = {
    M(is_modifier), M(id), M(value), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_schedule
const struct pmk_shape pmk_schedule_shape[] = {
    M(starts), M(unused), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_rule
const struct pmk_shape pmk_rule_shape[] = {
    M(sieve), M(counters), M(on), M(address), M(name), M(tests), M(transfers), M(test_count),
    M(transfer_count), M(flags), M(step), M(stride), M(number), M(box_step), M(unused),
    PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_test
const struct pmk_shape pmk_test_shape[] = {
    M(mask), M(low), M(span), M(word), M(negated), M(run), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_transfer
const struct pmk_shape pmk_transfer_shape[] = {
    M(mask), M(constant), M(to), M(from), M(rotation), M(is_constant), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_metric_list
const struct pmk_shape pmk_metric_list_shape[] = {
    M(model), M(count), M(in_order), M(by_name), PMK_SHAPE_END};
#undef RECORD

#define RECORD struct pmk_metric
const struct pmk_shape pmk_metric_shape[] = {
    M(scale), M(texts), M(flags), M(level), M(scope), PMK_SHAPE_END};
#undef RECORD
/* clang-format on */
