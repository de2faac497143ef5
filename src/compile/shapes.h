/* A record's shape lists its members, so that the compiler can write it in either byte order. The
 * offsets and widths come from the struct itself, and a member that is left out fails the build. */
#ifndef PMK_COMPILE_SHAPES_H
#define PMK_COMPILE_SHAPES_H

#include <stddef.h>
#include <stdint.h>

/* One member. A shape is an array of these, in the struct's order, up to PMK_SHAPE_END. */
struct pmk_shape {
    uint16_t offset, size;
    uint16_t width; /* of a number, or of an array's elements */
};

/* clang-format off */
#define PMK_WIDTH(member)                                              \
    _Generic(member, uint64_t *: 8, uint32_t *: 4, uint16_t *: 2, uint8_t *: 1, char *: 1, \
             default: sizeof(member))

/* These two describe the type that the macro RECORD names. */
#define PMK_MEMBER(name) \
    {offsetof(RECORD, name), sizeof(((RECORD *)0)->name), PMK_WIDTH(((RECORD *)0)->name)}
#define PMK_SHAPE_END {sizeof(RECORD), 0, 0}
/* clang-format on */

extern const struct pmk_shape pmk_table_shape[], pmk_box_shape[], pmk_cpu_shape[],
    pmk_driver_rule_shape[], pmk_model_shape[], pmk_register_shape[], pmk_field_shape[],
    pmk_move_shape[], pmk_modifier_shape[], pmk_entry_shape[], pmk_detail_shape[],
    pmk_usage_shape[], pmk_step_shape[];
extern const struct pmk_shape pmk_schedule_shape[], pmk_rule_shape[], pmk_test_shape[],
    pmk_transfer_shape[];
extern const struct pmk_shape pmk_metric_list_shape[], pmk_metric_shape[];

#endif
