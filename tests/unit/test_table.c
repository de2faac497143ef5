/* The table compiler's byte order, and its sharing between models. */
#include "catalog/catalog.h"
#include "compile/compile.h"
#include "unit.h"

#include <stdlib.h>

static const char text[] =
    "layout plain\n"
    "  register SELECT code=0 always perf=config\n"
    "    field event 0-7 \"event select\"\n"
    "    field umask 8-47 \"unit mask\"\n"
    "model one\n"
    "  title \"One\"\n  arch any\n  kind core\n  layout plain\n  counters 2\n"
    "  event LOADS event=0x11 text=Loads\n"
    "    umask HIT umask=0x0102030405 text=Hits\n"
    "model two from one\n"
    "  title \"Two\"\n";

static struct pmk_compiled compile(bool native)
{
    struct pmk_source_file file = {"text", text, sizeof text - 1};
    struct pmk_compiled compiled = {0};
    pmk_error error;
    if (pmk_compile(&file, 1, native == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__), &compiled,
                    &error))
        fail_msg("%s", error.message);
    return compiled;
}

static const struct pmk_entry *first_umask(const struct pmk_model *model)
{
    return pmk_entry(model, pmk_entry(model, 0)->first_umask);
}

/* Checks that the other table has the `width` bytes at `member` reversed. */
static void assert_reversed(const struct pmk_compiled *ours, const struct pmk_compiled *other,
                            const void *member, size_t width)
{
    const char *theirs = (char *)other->table + ((const char *)member - (char *)ours->table);
    for (size_t i = 0; i < width; i++)
        assert_int_equal(((const char *)member)[i], theirs[width - 1 - i]);
}

static void the_other_byte_order_reverses_each_number(void **state)
{
    (void)state;
    struct pmk_compiled ours = compile(true), other = compile(false);
    assert_int_equal(ours.size, other.size);
    const struct pmk_model *model = pmk_next_model(ours.table, NULL);
    const struct pmk_entry *event = pmk_entry(model, 0), *umask = first_umask(model);
    assert_int_equal(pmk_entry_bits(umask)[0], 0x010203040500);
    assert_reversed(&ours, &other, pmk_entry_bits(umask), 8);
    assert_reversed(&ours, &other, &model->select_mask, 8);
    assert_reversed(&ours, &other, &model->moves[1], 4);
    assert_reversed(&ours, &other, &event->usage, 4);
    assert_reversed(&ours, &other, &event->umask_count, 2);
    assert_reversed(&ours, &other, &event->name_length, 1);
    assert_reversed(&ours, &other, &pmk_usage_of(event)->groups, 1);
    assert_reversed(&ours, &other, pmk_entry_name(event), 1);
    free(ours.table);
    free(other.table);
}

static void equal_models_share_their_records(void **state)
{
    (void)state;
    struct pmk_compiled compiled = compile(true);
    const struct pmk_model *one = pmk_next_model(compiled.table, NULL);
    const struct pmk_model *two = pmk_next_model(compiled.table, one);
    assert_ptr_equal(first_umask(one), first_umask(two));
    assert_ptr_equal(pmk_entry_bits(pmk_entry(one, 0)), pmk_entry_bits(pmk_entry(two, 0)));
    assert_string_equal(pmk_entry_description(two, first_umask(two)), "Hits");
    assert_string_equal(pmk_entry_description(two, pmk_entry(two, 0)), "Loads");
    free(compiled.table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_other_byte_order_reverses_each_number),
                                       cmocka_unit_test(equal_models_share_their_records)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
