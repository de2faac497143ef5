/* The reasons why a top-down result may mislead. */
#include "topdown/topdown.h"

#include <math.h>
#include <stdlib.h>

static const double shortest_run_s = 0.1;
static const double least_cpus_used = 0.5; /* below this, the program mostly waited */
static const double tolerance = 0.1;       /* between two runs' counts of one event */
static const double least_weight = 0.02;   /* of such an event, beside the largest count */
static const double busy_share = 0.5;      /* of the time, for a thread of a core */
static const double idle_share = 0.25;     /* likewise, below which the core is its sibling's own */

double topdown_amount(const struct topdown *it, const char *event)
{
    const struct results *results = &it->first.results;
    int number = results->part_count ? results_find_event(results, event) : -1;
    const struct results_count *count =
        number < 0 ? NULL : results_count(results->parts, (size_t)number);
    return results_is_counted(count) ? count->amount.mean : NAN;
}

double topdown_cpus_used(const struct topdown *it)
{
    double elapsed_ns = it->first.results.elapsed.mean * RESULTS_NS_PER_S;
    double cpu_ns = topdown_amount(it, "task-clock");
    /* A task that never ran has no count. */
    return topdown_is_for_tasks(it) && elapsed_ns > 0 ? (isnan(cpu_ns) ? 0 : cpu_ns) / elapsed_ns
                                                      : NAN;
}

bool topdown_is_brief(const struct topdown *it)
{
    return it->first.results.elapsed.mean < shortest_run_s;
}

bool topdown_mostly_waited(const struct topdown *it)
{
    return topdown_cpus_used(it) < least_cpus_used && !topdown_is_brief(it);
}

/* The kernel tells any user how long each CPU was busy. If it does not, there is only one note
 * fewer, so a failure here is not reported. */
void topdown_watch_cpus(struct topdown *it)
{
    static const char *const times[] = {"user_time", "system_time", "duration_time"};
    pmk_topology topology = {.size = sizeof topology};
    pmk_count_options options = {.size = sizeof options, .target = PMK_TARGET_CPUS};
    if (topdown_is_for_tasks(it) && it->trees.count &&
        !pmk_topology_get(it->cli->context, &topology) && topology.smt_on == 1 &&
        !pmk_counters_open(it->cli->context, times, 3, &options, &it->cpu_times, NULL))
        pmk_counters_start(it->cpu_times, NULL);
}

/* The number of cores on which a second thread was busy for more than `share` of the time. */
static int count_shared_cores(const struct topdown *it, double share)
{
    pmk_counters_info info = {.size = sizeof info};
    pmk_value totals[3];
    if (!it->cpu_times || pmk_counters_read(it->cpu_times, totals, 3, NULL) ||
        pmk_counters_get(it->cpu_times, &info))
        return 0;
    size_t count = (size_t)info.part_count;
    pmk_value *values = cli_allocate(3 * count + 1, sizeof *values);
    int *busy_cores = cli_allocate(count + 1, sizeof *busy_cores), shared = 0;
    size_t busy = 0;
    bool is_split = !pmk_counters_split(it->cpu_times, values, 3 * count, NULL);
    for (size_t i = 0; is_split && i < count; i++) {
        pmk_part_info part = {.size = sizeof part};
        pmk_cpu_info cpu = {.size = sizeof cpu};
        if ((double)(values[3 * i].count + values[3 * i + 1].count) <=
                share * (double)totals[2].count ||
            pmk_part_get(it->cpu_times, (int)i, &part) ||
            pmk_cpu_get(it->cli->context, part.cpu, &cpu))
            continue;
        for (size_t j = 0; j < busy; j++)
            shared += busy_cores[j] == cpu.first_thread;
        busy_cores[busy++] = cpu.first_thread;
    }
    free(values);
    free(busy_cores);
    return shared;
}

/* Two busy threads share their core's slots, so one thread's formulas would count those that the
 * other took as stalls of the back end. */
void topdown_check_own_cores(struct topdown *it)
{
    struct results *results = &it->first.results;
    it->has_shared_cores =
        it->assumes_own_cores && (!it->cpu_times || count_shared_cores(it, idle_share));
    if (!it->has_shared_cores)
        return;
    topdown_free_trees(&it->trees);
    results->metrics = NULL;
}

static struct topdown_spread *spread_of(struct topdown *it, const char *event)
{
    for (size_t i = 0; i < it->spread_count; i++)
        if (!strcmp(it->spreads[i].event, event))
            return &it->spreads[i];
    it->spreads =
        cli_grow(it->spreads, &it->spread_capacity, it->spread_count + 1, sizeof *it->spreads);
    it->spreads[it->spread_count] =
        (struct topdown_spread){cli_copy(event, strlen(event)), INFINITY, 0};
    return &it->spreads[it->spread_count++];
}

/* Only exact counts of the core's events tell of the work. Times vary with the machine's load. */
void topdown_note_counts(struct topdown *it, const struct results *results)
{
    for (size_t i = 0; results->part_count && i < results->event_count; i++) {
        const struct results_count *count = results_count(results->parts, i);
        const struct results_event *event = &results->events[i];
        if (!results_is_counted(count) || event->unit[0] || strstr(event->name, "TSC") ||
            count->marks & (PMK_VALUE_SCALED | PMK_VALUE_MACHINE))
            continue;
        struct topdown_spread *spread = spread_of(it, event->name);
        spread->least = fmin(spread->least, count->amount.mean);
        spread->most = fmax(spread->most, count->amount.mean);
    }
}

/* A rare event may differ between runs for no fault of theirs. */
static void note_unequal_runs(struct topdown *it)
{
    const struct topdown_spread *worst = NULL;
    double largest = 0;
    for (size_t i = 0; i < it->spread_count; i++)
        largest = fmax(largest, it->spreads[i].most);
    for (const struct topdown_spread *s = it->spreads; s < it->spreads + it->spread_count; s++)
        if (s->most >= least_weight * largest && s->least < (1 - tolerance) * s->most &&
            (!worst || s->least / s->most < worst->least / worst->most))
            worst = s;
    if (worst && it->runs > 1)
        results_note(&it->first.results,
                     "shares from different runs may not fit together; give the program the same "
                     "input each time, on a quiet machine",
                     "the runs did different amounts of work: %s was %.0f%% lower in one than in "
                     "another",
                     worst->event, 100 * (1 - worst->least / worst->most));
}

/* The shares of level 1 split the core's time, so each must lie between nothing and all of it. */
static void note_impossible_shares(struct topdown *it)
{
    const double slack = 5;
    for (size_t t = 0; t < it->trees.count; t++) {
        const struct topdown_tree *tree = &it->trees.items[t];
        for (const struct topdown_node *node = tree->nodes; node < tree->nodes + tree->count;
             node++)
            if (!node->parent && fabs(topdown_percent(node) - 50) > 50 + slack)
                results_note(&it->first.results,
                             "its events may have seen different code, or another thread's work",
                             "%s is %.0f%%, which no true share can be", node->info.name,
                             topdown_percent(node));
    }
}

void topdown_note_doubts(struct topdown *it)
{
    struct results *results = &it->first.results;
    double cpus_used = topdown_cpus_used(it);
    double run_s = results->elapsed.mean * (isnan(cpus_used) ? 1 : cpus_used);
    int shared_cores = count_shared_cores(it, busy_share);
    if (!topdown_has_tree(it))
        return;
    if (it->assumes_own_cores)
        results_note(results, "no core had two busy threads; -a measures whole cores instead",
                     "this CPU cannot tell the slots of a core's two threads apart, so all are "
                     "taken for the program's");
    note_unequal_runs(it);
    note_impossible_shares(it);
    if (topdown_mostly_waited(it))
        results_note(results,
                     "the tree covers only the time on a CPU; look at I/O, locks, sleeps and other "
                     "programs first",
                     "the program mostly waited: it was on a CPU for %.0f%% of the time",
                     100 * cpus_used);
    if (run_s < shortest_run_s)
        results_note(results, "its start and its end outweigh its work; let it run for a second",
                     "the run was too short to trust: %.0f ms on a CPU", 1e3 * run_s);
    if (shared_cores)
        results_note(results,
                     "if the program ran there, the sibling's work shows as its own stalls; leave "
                     "the sibling idle",
                     "a sibling thread was busy too, on %d of the cores", shared_cores);
}

void topdown_free_doubts(struct topdown *it)
{
    for (size_t i = 0; i < it->spread_count; i++)
        free(it->spreads[i].event);
    free(it->spreads);
    pmk_counters_close(it->cpu_times);
}
