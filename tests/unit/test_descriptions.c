/* Every name has a description, and the `words` blocks make the ones that docs/ says. */
#include "unit.h"

#include "catalog/catalog.h"
#include "compile/compile.h"

#include <pmukit/pmukit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check_text(const char *pmu, const char *name, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    bool tidy = length && text[0] != ' ' && !strchr(" ,:", text[length - 1]) && !strstr(text, "  ");
    for (size_t i = 0; i < length; i++)
        tidy = tidy && text[i] >= ' ' && text[i] <= '~' && text[i] != '%';
    if (!tidy)
        fail_msg("%s in %s is described as \"%s\"", name, pmu, text ? text : "");
}

static void every_name_has_a_description(void **state)
{
    (void)state;
    pmk_context_options options = {.size = sizeof options, .flags = PMK_CONTEXT_NO_PACKS};
    pmk_context *context;
    assert_int_equal(pmk_context_new(&options, &context, NULL), PMK_OK);
    pmk_pmu_info pmu = {.size = sizeof pmu};
    pmk_event_info event = {.size = sizeof event};
    pmk_umask_info umask = {.size = sizeof umask};
    int names = 0;
    for (int p = 0; pmk_pmu_get(context, p, &pmu) == PMK_OK; p++) {
        for (int e = 0; pmk_event_get(context, p, e, PMK_DIALECT_NATIVE, &event) == PMK_OK; e++) {
            check_text(pmu.name, event.name, event.description);
            for (int u = 0; pmk_umask_get(context, p, e, u, &umask) == PMK_OK; u++)
                check_text(pmu.name, umask.name, umask.description);
            names += 1 + event.umask_count;
        }
    }
    assert_true(names > 50000);
    pmk_context_free(context);
}

#define MODEL                                                                \
    "layout l\n register r code=0 always\n field event 0-7\n field u 8-15\n" \
    "model m\n title t\n arch any\n kind core\n layout l\n counters 1\n words own common\n"

static const char words[] = "words common\n"
                            " plain hit miss TLB x87\n"
                            " term LD \"load\"\n"
                            " term ST \"store\"\n"
                            " term PORT% \"port %\"\n"
                            " term L%_HOP2 \"two hops from L%\"\n"
                            " describe BR \"Not this\"\n"
                            " describe *.ANY \"every kind\"\n"
                            "words own\n"
                            " term ST \"single-thread\"\n"
                            " term LD_ST LDST \"load/store\"\n"
                            " term PM \"\"\n"
                            " describe BR JMP \"Branches, by kind\"\n"
                            " describe BR.COND \"Conditional branches\"\n"
                            " compose phrases OCR \"Requests\"\n"
                            "words phrases\n"
                            " term LD \"loads\"\n"
                            " term L3_HIT \"hit L3\"\n";

static pmk_status compile(const char *text, struct pmk_compiled *compiled, pmk_error *error)
{
    struct pmk_source_file files[] = {{"words", words, strlen(words)},
                                      {"text", text, strlen(text)}};
    return pmk_compile(files, 2, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__, compiled, error);
}

/* Checks the first event of `lines`, or its first unit mask if it has one. */
static void expect(const char *lines, const char *description)
{
    char text[1024];
    snprintf(text, sizeof text, "%s %s", MODEL, lines);
    struct pmk_compiled compiled;
    pmk_error error;
    if (compile(text, &compiled, &error))
        fail_msg("%s", error.message);
    const struct pmk_model *model = pmk_at(compiled.table, pmk_box(compiled.table, 0)->model);
    const struct pmk_entry *entry = pmk_entry(model, 0);
    if (entry->umask_count)
        entry = pmk_entry(model, entry->first_umask);
    assert_string_equal(pmk_entry_description(model, entry), description);
    free(compiled.table);
}

static void written_texts_come_first(void **state)
{
    (void)state;
    expect("event BR event=1 text=Own", "Own");
    expect("event br event=1", "Branches, by kind");
    expect("event BR event=1\n umask COND u=1", "Conditional branches");
    expect("event LD = JMP\n event JMP event=1", "Branches, by kind");
    expect("event BR event=1\n umask JCC = COND\n umask COND u=1", "Conditional branches");
    expect("event LD event=1\n umask COND u=1\n event BR = LD", "Conditional branches");
}

static void other_names_are_spelled_out(void **state)
{
    (void)state;
    expect("event LD_tlb-MISS event=1", "Load TLB miss");
    expect("event PM_ST_QXZ_PORT12 event=1", "Single-thread QXZ port 12");
    expect("event LD_ST_HIT event=1", "Load/store hit");
    expect("event L3_HOP2 event=1", "Two hops from L3");
    expect("event X87__LD_ event=1", "x87 load");
    expect("event PM event=1", "PM");
}

static void a_unit_mask_starts_with_its_subject(void **state)
{
    (void)state;
    expect("event BR event=1\n umask LD_MISS u=1", "Branches: load miss");
    expect("event BR event=1\n umask PM u=1", "Branches: PM");
    expect("event LD event=1\n umask ANY u=1", "Load: every kind");
    expect("event OCR event=1\n umask LD_L3_HIT_TLB_MISS u=1", "Requests: loads, hit L3, TLB miss");
}

static void faults_name_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"words own\n term X LDST \"again\"", "text:2: LDST is already at words:11"},
        {"words common\n plain ld", "text:2: ld is already at words:3"},
        {"words w\n describe \"text\"", "text:2: describe needs one or more names"},
        {"words w\n term A text", "text:2: term needs one or more names"},
        {"words w\n compose none A \"text\"", "text:2: there are no words named none"},
        {"words w\n explain A \"text\"", "text:2: \"explain\" is none of"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct pmk_compiled compiled;
        pmk_error error;
        assert_int_equal(compile(cases[i][0], &compiled, &error), PMK_ERR_DATA);
        error.message[strlen(cases[i][1])] = '\0';
        assert_string_equal(error.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_name_has_a_description),
        cmocka_unit_test(written_texts_come_first),
        cmocka_unit_test(other_names_are_spelled_out),
        cmocka_unit_test(a_unit_mask_starts_with_its_subject),
        cmocka_unit_test(faults_name_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
