/* Each record's shape, from which the compiler sets the byte order, must cover the whole struct. */
#include "catalog/table.h"
#include "unit.h"

static size_t size_of_shape(const char *shape)
{
    size_t size = 0;
    for (; *shape; shape++) {
        assert_int_equal(size % (size_t)(*shape - '0'), 0);
        size += (size_t)(*shape - '0');
    }
    return size;
}

static void shapes_match_their_structs(void **state)
{
    (void)state;
    assert_int_equal(size_of_shape(PMK_TABLE_SHAPE), sizeof(struct pmk_table));
    assert_int_equal(size_of_shape(PMK_BOX_SHAPE), sizeof(struct pmk_box));
    assert_int_equal(size_of_shape(PMK_CPU_SHAPE), sizeof(struct pmk_cpu));
    assert_int_equal(size_of_shape(PMK_MODEL_SHAPE), sizeof(struct pmk_model));
    assert_int_equal(size_of_shape(PMK_REGISTER_SHAPE), sizeof(struct pmk_register));
    assert_int_equal(size_of_shape(PMK_FIELD_SHAPE), sizeof(struct pmk_field));
    assert_int_equal(size_of_shape(PMK_MOVE_SHAPE), sizeof(struct pmk_move));
    assert_int_equal(size_of_shape(PMK_MODIFIER_SHAPE), sizeof(struct pmk_modifier));
    assert_int_equal(size_of_shape(PMK_ENTRY_SHAPE), sizeof(struct pmk_entry));
    assert_int_equal(size_of_shape(PMK_STEP_SHAPE), sizeof(struct pmk_step));
    assert_int_equal(size_of_shape(PMK_DETAIL_SHAPE), sizeof(struct pmk_detail));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(shapes_match_their_structs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
