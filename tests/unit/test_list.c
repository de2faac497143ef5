/* The public lists of events. */
#include "unit.h"

#include <pmukit/list.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int make_list(void **state)
{
    return (int)pmk_event_list_new((pmk_event_list **)state, NULL);
}

static int free_list(void **state)
{
    pmk_event_list_free(*state);
    return 0;
}

static pmk_event_list_item item_at(const pmk_event_list *list, size_t index)
{
    pmk_event_list_item item = {.size = sizeof item};
    assert_int_equal(pmk_event_list_get(list, index, &item), PMK_OK);
    return item;
}

static void groups_are_numbered_across_calls(void **state)
{
    const char *events[] = {"a", "b:k:u", "cpu/x=1,y=2/u", "mem:8/4:u", "c/p=1/uD:u", "d", "e"};
    const int groups[] = {0, 1, 1, 1, 1, 2, 0};
    assert_int_equal(pmk_event_list_add(*state, "a, {b:k,cpu/x=1,y=2/,mem:8/4,c/p=1/uD}:u", NULL),
                     PMK_OK);
    assert_int_equal(pmk_event_list_add(*state, "{d};'e'", NULL), PMK_OK);
    assert_int_equal(pmk_event_list_count(*state), 7);
    for (size_t i = 0; i < 7; i++)
        assert_string_equal(pmk_event_list_events(*state)[i], events[i]);
    assert_memory_equal(pmk_event_list_groups(*state), groups, sizeof groups);
    assert_int_equal(pmk_event_list_get(*state, 7, &(pmk_event_list_item){0}), PMK_ERR_ARGUMENT);
}

static void a_label_may_hold_separators(void **state)
{
    const char *text = "a/name='x,y/{z}#'/,b/period=1,name=p:q/u,c";
    assert_int_equal(pmk_event_list_add_contents(*state, text, "f", NULL), PMK_OK);
    assert_string_equal(item_at(*state, 0).label, "x,y/{z}#");
    assert_string_equal(item_at(*state, 1).label, "p:q");
    assert_null(item_at(*state, 2).label);
}

static void a_refusal_leaves_the_list_as_it_was(void **state)
{
    pmk_error error;
    assert_int_equal(pmk_event_list_add(*state, "a", NULL), PMK_OK);
    assert_int_equal(pmk_event_list_add(*state, "{b},{c", &error), PMK_ERR_SYNTAX);
    assert_int_equal(error.start, 4);
    assert_int_equal(pmk_event_list_add(*state, " , ", NULL), PMK_ERR_SYNTAX);
    assert_int_equal(pmk_event_list_add(*state, "@/nonexistent", NULL), PMK_ERR_SYSTEM);
    assert_int_equal(pmk_event_list_add(*state, "{d}", NULL), PMK_OK);
    assert_int_equal(pmk_event_list_count(*state), 2);
    assert_int_equal(item_at(*state, 1).group, 1);
}

static pmk_status add_file(pmk_event_list *list, const char *bytes, size_t size, pmk_error *error)
{
    char argument[] = "@/tmp/pmukit-list-XXXXXX";
    int file = mkstemp(argument + 1);
    assert_int_equal(write(file, bytes, size), size);
    close(file);
    pmk_status status = pmk_event_list_add(list, argument, error);
    unlink(argument + 1);
    return status;
}

static void a_file_has_comments_and_lines(void **state)
{
    const char saved[] = "\xef\xbb\xbf# top\r\na # one\r\n\r\n{b,\r\nc}:u\r\n";
    pmk_error error;
    assert_int_equal(add_file(*state, saved, sizeof saved - 1, NULL), PMK_OK);
    assert_int_equal(pmk_event_list_count(*state), 3);
    assert_string_equal(item_at(*state, 2).event, "c:u");
    assert_int_equal(item_at(*state, 2).line, 5);
    assert_non_null(strstr(item_at(*state, 2).file, "pmukit-list-"));
    assert_int_equal(add_file(*state, "a\n}", 3, &error), PMK_ERR_SYNTAX);
    assert_non_null(strstr(error.message, ":2: this brace closes no group"));
    assert_int_equal(add_file(*state,
                              "\xff\xfe"
                              "a\0",
                              4, &error),
                     PMK_ERR_SYNTAX);
    assert_non_null(strstr(error.message, "UTF-16"));
}

static void the_number_of_events_is_limited(void **state)
{
    const size_t size = 2 * ((size_t)PMK_MAX_LIST_EVENTS + 1);
    char *text = calloc(size + 1, 1);
    for (size_t i = 0; i < size; i++)
        text[i] = "a,"[i % 2];
    assert_int_equal(pmk_event_list_add(*state, text, NULL), PMK_ERR_LIMIT);
    assert_int_equal(pmk_event_list_add(*state, text + 2, NULL), PMK_OK);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(groups_are_numbered_across_calls, make_list, free_list),
        cmocka_unit_test_setup_teardown(a_label_may_hold_separators, make_list, free_list),
        cmocka_unit_test_setup_teardown(a_refusal_leaves_the_list_as_it_was, make_list, free_list),
        cmocka_unit_test_setup_teardown(a_file_has_comments_and_lines, make_list, free_list),
        cmocka_unit_test_setup_teardown(the_number_of_events_is_limited, make_list, free_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
