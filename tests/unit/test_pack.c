#include "catalog/catalog.h"
#include "pack/pack.h"
#include "unit.h"

/* Whatever the compiler can write, the check of a pack must accept. */
static void the_built_in_table_is_sound(void **state)
{
    (void)state;
    const struct pmk_table *table = pmk_builtin_table();
    assert_true(pmk_table_is_sound(table, table->size));
    assert_false(pmk_table_is_sound(table, table->size - 8));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_built_in_table_is_sound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
