/* The PMUs and tracepoints that only the kernel describes: their numbers, under threads too. */
#include "unit.h"

#include <ftw.h>
#include <pmukit/pmukit.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { NAMES = 24, THREADS = 4 };

static char root[] = "/tmp/pmukit-kernel-XXXXXX";

static void put(const char *pattern, int n, const char *text)
{
    char path[256];
    int start = snprintf(path, sizeof path, "%s/sys/", root);
    snprintf(path + start, sizeof path - (size_t)start, pattern, n);
    for (char *slash = path + strlen(root) + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, text, 100 + n);
    fclose(file);
}

static int make_machine(void **state)
{
    (void)state;
    assert_non_null(mkdtemp(root));
    for (int n = 0; n < NAMES; n++) {
        put("bus/event_source/devices/unit_%d/type", n, "%d");
        put("bus/event_source/devices/unit_%d/cpumask", n, "0,8");
        put("bus/event_source/devices/unit_%d/format/event", n, "config:0-7");
        put("bus/event_source/devices/unit_%d/events/ticks", n, "event=%d");
        put("kernel/tracing/events/group%d/first/id", n, "%d");
        put("kernel/tracing/events/group%d/second/id", n, "1%d");
        put("kernel/tracing/events/group%d/enable", n, "0");
    }
    put("kernel/tracing/events/header_page", 0, "");
    return 0;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status, (void)kind, (void)where;
    return remove(path);
}

static int remove_machine(void **state)
{
    (void)state;
    return nftw(root, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

static pmk_context *open_machine(void)
{
    pmk_context_options options = {
        .size = sizeof options, .host = root, .flags = PMK_CONTEXT_NO_PACKS};
    pmk_context *context = NULL;
    assert_int_equal(pmk_context_new(&options, &context, NULL), PMK_OK);
    return context;
}

static pmk_pmu_info pmu_info(const pmk_context *context, int pmu)
{
    pmk_pmu_info info = {.size = sizeof info};
    assert_int_equal(pmk_pmu_get(context, pmu, &info), PMK_OK);
    return info;
}

static void a_tracepoint_is_a_unit_mask_of_perf(void **state)
{
    (void)state;
    pmk_context *context = open_machine();
    int perf, pmu, event;
    pmk_pmu_find(context, "perf", &perf, NULL);
    int known = pmu_info(context, perf).event_count;
    for (pmk_dialect dialect = 0; dialect <= PMK_DIALECT_PFM4_PERF_EXT; dialect++) {
        pmk_encode_options options = {.size = sizeof options, .dialect = dialect};
        pmk_encoding it;
        assert_int_equal(pmk_encode(context, "perf::group7:second", &options, &it, NULL), PMK_OK);
        assert_true(it.pmu == perf && it.event == known);
        assert_true(it.perf.type == 2 && it.perf.config == 1107 && it.codes[0] == 1107);
    }
    assert_int_equal(pmk_kernel_scan(context, PMK_SCAN_TRACEPOINTS, NULL), PMK_OK);
    assert_int_equal(pmu_info(context, perf).event_count, known + NAMES);
    assert_int_equal(pmk_event_find(context, "GROUP7", &pmu, &event, NULL), PMK_OK);
    assert_true(pmu == perf && event == known);

    pmk_event_info info = {.size = sizeof info};
    pmk_umask_info umask = {.size = sizeof umask};
    assert_int_equal(pmk_event_get(context, pmu, event, PMK_DIALECT_NATIVE, &info), PMK_OK);
    assert_true(info.umask_count == 2 && info.flags & PMK_EVENT_TRACEPOINT);
    assert_int_equal(pmk_umask_get(context, pmu, event, 1, &umask), PMK_OK);
    assert_true(!strcmp(umask.name, "second") && umask.code == 1107);
    assert_int_equal(pmk_umask_get(context, pmu, event, 2, &umask), PMK_ERR_ARGUMENT);
    assert_int_equal(pmk_event_get(context, pmu, known + NAMES, 0, &info), PMK_ERR_ARGUMENT);
    pmk_context_free(context);
}

struct worker {
    const pmk_context *context;
    int first, failures;
    int pmus[NAMES], events[NAMES];
};

static void *name_everything(void *state)
{
    struct worker *worker = state;
    for (int i = 0; i < NAMES; i++) {
        int n = (worker->first + i) % NAMES;
        char text[64];
        pmk_encoding it = {0};
        snprintf(text, sizeof text, "unit_%d/ticks/", n);
        worker->failures += pmk_encode(worker->context, text, NULL, &it, NULL) != PMK_OK;
        worker->pmus[n] = it.pmu;
        snprintf(text, sizeof text, "group%d:first", n);
        worker->failures += pmk_encode(worker->context, text, NULL, &it, NULL) != PMK_OK;
        worker->events[n] = it.event;
        if (i == worker->first)
            pmk_kernel_scan(worker->context, PMK_SCAN_PMUS | PMK_SCAN_TRACEPOINTS, NULL);
    }
    return NULL;
}

static void threads_agree_on_the_numbers(void **state)
{
    (void)state;
    for (int round = 0; round < 10; round++) {
        pmk_context *context = open_machine();
        int known = pmk_pmu_count(context);
        struct worker workers[THREADS];
        pthread_t threads[THREADS];
        for (int t = 0; t < THREADS; t++) {
            workers[t] = (struct worker){.context = context, .first = t / 2 * 11};
            assert_int_equal(pthread_create(&threads[t], NULL, name_everything, &workers[t]), 0);
        }
        for (int t = 0; t < THREADS; t++) {
            pthread_join(threads[t], NULL);
            assert_int_equal(workers[t].failures, 0);
            assert_memory_equal(workers[t].pmus, workers[0].pmus, sizeof workers->pmus);
            assert_memory_equal(workers[t].events, workers[0].events, sizeof workers->events);
        }
        assert_int_equal(pmk_pmu_count(context), known + NAMES);
        for (int n = 0; n < NAMES; n++) {
            pmk_pmu_info info = pmu_info(context, workers->pmus[n]);
            assert_true(info.perf_type == 100 + n && info.flags & PMK_PMU_FROM_KERNEL);
            assert_string_equal(info.cpus, "0,8");
        }
        pmk_context_free(context);
    }
}

static void a_refusal_writes_nothing(void **state)
{
    (void)state;
    pmk_context *context = open_machine();
    static pmk_encoding all[NAMES], untouched[NAMES];
    size_t count = 0;
    char string[8] = "kept";
    assert_int_equal(pmk_encode(context, "unit/ticks,event=256/", NULL, all, NULL), PMK_ERR_VALUE);
    assert_int_equal(pmk_encode_all(context, "unit/ticks/", NULL, all, NAMES - 1, &count, NULL),
                     PMK_ERR_TOO_SMALL);
    assert_int_equal(count, NAMES);
    assert_memory_equal(all, untouched, sizeof all);
    assert_int_equal(pmk_encode(context, "unit/ticks/", NULL, all, NULL), PMK_OK);
    assert_true(all->flags & PMK_ENCODING_MORE);
    assert_int_equal(pmk_perf_string(context, all, string, sizeof string), PMK_ERR_TOO_SMALL);
    assert_string_equal(string, "kept");
    /* libpfm4's callers would open the first box alone. */
    pmk_encode_options pfm4 = {.size = sizeof pfm4, .dialect = PMK_DIALECT_PFM4_PERF};
    assert_int_equal(pmk_encode(context, "unit/ticks/", &pfm4, all, NULL), PMK_ERR_CONFLICT);
    pmk_context_free(context);
}

static void a_hybrids_refusal_leaves_the_encoding_untouched(void **state)
{
    (void)state;
    pmk_context_options options = {.size = sizeof options, .cpuid = "GenuineIntel-6-97-2"};
    pmk_context *context;
    pmk_encoding it;
    assert_int_equal(pmk_context_new(&options, &context, NULL), PMK_OK);
    assert_int_equal(pmk_encode(context, "UOPS_ISSUED.ANY", NULL, &it, NULL), PMK_OK);
    assert_int_equal(pmk_encode(context, "LLC_MISSES", NULL, &it, NULL), PMK_OK);
    assert_true(it.flags & PMK_ENCODING_MORE);
    assert_int_equal(pmk_encode(context, "UOPS_ISSUED", NULL, &it, NULL), PMK_ERR_NEEDS_UMASK);
    assert_string_equal(it.name, "adl_glc::LLC_MISSES:u=1:k=1");
    pmk_context_free(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tracepoint_is_a_unit_mask_of_perf),
        cmocka_unit_test(threads_agree_on_the_numbers),
        cmocka_unit_test(a_refusal_writes_nothing),
        cmocka_unit_test(a_hybrids_refusal_leaves_the_encoding_untouched),
    };
    return cmocka_run_group_tests(tests, make_machine, remove_machine);
}
