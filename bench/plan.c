/* Times the planner on events drawn at random from all of a PMU's names, already encoded.
 *
 *     plan [--linux] [PMU...]
 *
 * Each row is over several draws. A draw's time is the best of some runs of pmk_plan_new() and
 * pmk_plan_free(), which keeps the machine's other work out of it. */
#include <pmukit/pmukit.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_NAMES = 8192, MAX_DRAWS = 200, RUNS = 5 };

static pmk_encoding names[MAX_NAMES], events[2000];
static size_t name_count;
static pmk_plan_options how = {.size = sizeof how};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

/* Keeps the names that encode, and that can count at all. */
static void add_name(const pmk_context *context, const char *pmu, const char *event,
                     const char *umask)
{
    char text[PMK_MAX_NAME];
    snprintf(text, sizeof text, "%s::%s%s%s", pmu, event, *umask ? ":" : "", umask);
    pmk_encoding *encoding = &names[name_count];
    pmk_plan *plan;
    if (name_count == MAX_NAMES || pmk_encode(context, text, NULL, encoding, NULL) ||
        pmk_plan_new(context, encoding, 1, &how, &plan, NULL))
        return;
    pmk_plan_free(plan);
    name_count++;
}

static void collect_names(const pmk_context *context, const char *name)
{
    int pmu = -1;
    pmk_pmu_find(context, name, &pmu, NULL);
    pmk_event_info event = {.size = sizeof event};
    pmk_umask_info umask = {.size = sizeof umask};
    name_count = 0;
    for (int e = 0; !pmk_event_get(context, pmu, e, PMK_DIALECT_NATIVE, &event); e++) {
        if (!event.umask_count)
            add_name(context, name, event.name, "");
        for (int u = 0; !pmk_umask_get(context, pmu, e, u, &umask); u++)
            add_name(context, name, event.name, umask.name);
    }
}

static void draw(size_t count, uint64_t *state)
{
    for (size_t i = 0; i < count; i++) {
        *state = *state * UINT64_C(6364136223846793005) + 1;
        events[i] = names[(*state >> 33) % name_count];
    }
}

static double time_plan(const pmk_context *context, size_t count, pmk_plan_info *info)
{
    size_t repeats = count < 100 ? 20 : 1;
    double best = 0;
    for (int run = 0; run < RUNS; run++) {
        double start = now();
        for (size_t i = 0; i < repeats; i++) {
            pmk_plan *plan;
            if (pmk_plan_new(context, events, count, &how, &plan, NULL))
                abort();
            pmk_plan_get(plan, info);
            pmk_plan_free(plan);
        }
        double time = (now() - start) / (double)repeats;
        best = run == 0 || time < best ? time : best;
    }
    return best;
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void print_row(const pmk_context *context, const char *pmu, size_t count, int draws)
{
    double times[MAX_DRAWS], passes = 0;
    int proved = 0, gap = 0;
    uint64_t state = count;
    for (int i = 0; i < draws; i++) {
        pmk_plan_info info = {.size = sizeof info};
        draw(count, &state);
        times[i] = time_plan(context, count, &info);
        passes += info.pass_count;
        int over = info.pass_count - info.least_passes;
        proved += !over;
        gap = over > gap ? over : gap;
    }
    qsort(times, (size_t)draws, sizeof *times, compare_times);
    printf("%-24s %6zu %11.1f %11.1f %8.1f %6d/%-3d %4d\n", pmu, count, times[draws / 2],
           times[draws - 1], passes / draws, proved, draws, gap);
}

static bool time_pmu(const char *pmu)
{
    pmk_context_options options = {.size = sizeof options, .pmu = pmu};
    pmk_context *context;
    pmk_error error;
    if (pmk_context_new(&options, &context, &error)) {
        fprintf(stderr, "plan: %s\n", error.message);
        return false;
    }
    collect_names(context, pmu);
    if (name_count) {
        print_row(context, pmu, 8, MAX_DRAWS);
        print_row(context, pmu, 200, 20);
        print_row(context, pmu, 2000, 3);
    }
    pmk_context_free(context);
    return true;
}

int main(int argc, char **argv)
{
    static const char *const usual[] = {"skl", "spr", "amd64_fam19h_zen4", "arm_n1", "power10", 0};
    if (argc > 1 && !strcmp(argv[1], "--linux")) {
        how.flags = PMK_PLAN_LINUX | PMK_PLAN_WATCHDOG_ON;
        argc--;
        argv++;
    }
    printf("%-24s %6s %11s %11s %8s %10s %4s\n", "PMU", "events", "median, us", "worst, us",
           "passes", "proved", "gap");
    for (const char *const *pmu = argc > 1 ? (const char *const *)argv + 1 : usual; *pmu; pmu++)
        if (!time_pmu(*pmu))
            return 1;
    return 0;
}
