#include "unit.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/sized.h"

static void split_fields_fill_from_the_low_end(void **state)
{
    (void)state;
    uint64_t amd_event = 0xf000000ff;
    assert_int_equal(pmk_field_put(amd_event, 0x18e), 0x10000008e);
    assert_int_equal(pmk_field_take(amd_event, 0x10053078e), 0x18e);
    assert_int_equal(pmk_field_max(amd_event), 0xfff);
}

static void numbers_read_as_in_c(void **state)
{
    (void)state;
    uint64_t value = 0;
    assert_true(pmk_parse_number("010", 3, 0, &value) && value == 8);
    assert_true(pmk_parse_number("0XfF", 4, 0, &value) && value == 255);
    assert_false(pmk_parse_number("0x", 2, 0, &value));
    assert_false(pmk_parse_number("-1", 2, 0, &value));
    assert_false(pmk_parse_number("18446744073709551616", 20, 0, &value));
}

static void ranges_round_trip(void **state)
{
    (void)state;
    uint64_t bits = 0;
    char buffer[32];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    assert_true(pmk_parse_ranges("0-3,7,62-63", 11, &bits));
    pmk_text_add_ranges(&text, bits);
    assert_string_equal(buffer, "0-3,7,62-63");
    assert_false(pmk_parse_ranges("3-1", 3, &bits));
    assert_false(pmk_parse_ranges("1,", 2, &bits));
    assert_false(pmk_parse_ranges("64", 2, &bits));
}

static void text_counts_what_does_not_fit(void **state)
{
    (void)state;
    char buffer[4];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    pmk_text_add(&text, "ab");
    pmk_text_add_hex(&text, 255);
    assert_string_equal(buffer, "ab0");
    assert_int_equal(text.length, 6);
}

static void messages_escape_control_bytes(void **state)
{
    (void)state;
    pmk_error error;
    assert_int_equal(pmk_fail(&error, PMK_ERR_SYNTAX, "%s", "a\033[2J"), PMK_ERR_SYNTAX);
    assert_string_equal(error.message, "a\\x1b[2J");
}

static void options_from_a_newer_release_pass_only_if_unused(void **state)
{
    (void)state;
    size_t ours[2], theirs[3] = {sizeof theirs, 5, 0};
    assert_int_equal(pmk_sized_read(ours, sizeof ours, theirs, NULL), PMK_OK);
    assert_int_equal(ours[1], 5);
    theirs[2] = 1;
    assert_int_equal(pmk_sized_read(ours, sizeof ours, theirs, NULL), PMK_ERR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(split_fields_fill_from_the_low_end),
        cmocka_unit_test(numbers_read_as_in_c),
        cmocka_unit_test(ranges_round_trip),
        cmocka_unit_test(text_counts_what_does_not_fit),
        cmocka_unit_test(messages_escape_control_bytes),
        cmocka_unit_test(options_from_a_newer_release_pass_only_if_unused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
