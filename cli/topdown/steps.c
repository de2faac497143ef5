/* Chooses what each step measures, and runs the steps. */
#include "topdown/topdown.h"

#ifdef __linux__
#include "stat/process.h"

#include <stdlib.h>

/* The same work takes the same number of instructions, which lets runs be compared. */
#define WORK_METRIC "topdown.work = 'instructions'\n"

enum { DEFAULT_SLICE_MS = 1000 };

static void add_name(struct buffer *list, const struct topdown_tree *tree,
                     const struct topdown_node *node)
{
    buffer_add(list, tree->name);
    buffer_add(list, "::");
    buffer_add(list, node->info.name);
    buffer_add(list, "\n");
}

/* Lists the nodes of one level, and gives whether there are any. */
static bool list_level(const struct topdown_tree *tree, int level, struct buffer *list)
{
    size_t length = list->length;
    for (const struct topdown_node *node = tree->nodes; node < tree->nodes + tree->count; node++)
        if (node->info.level == level)
            add_name(list, tree, node);
    return list->length > length;
}

/* Lists the children of the flagged nodes that have not been measured yet. */
static bool list_next_step(const struct topdown *it, struct buffer *list)
{
    list->length = 0;
    for (size_t t = 0; t < it->trees.count; t++) {
        const struct topdown_tree *tree = &it->trees.items[t];
        for (const struct topdown_node *node = tree->nodes; node < tree->nodes + tree->count;
             node++)
            if (!node->row && node->parent && topdown_is_open(node->parent) &&
                (!it->level || (uint64_t)node->info.level <= it->level))
                add_name(list, tree, node);
    }
    return list->length;
}

/* The flags come later, from the values of all the steps, so no threshold needs its events here. */
static int prepare(const struct topdown *it, struct stat_job *job, const char *events,
                   const char *metrics)
{
    bool is_sliced = it->drills && !it->target->command && !it->timeout_ms;
    *job = (struct stat_job){.cli = it->cli,
                             .target = it->target,
                             .exact = it->target->command && (it->exact || it->drills),
                             .timeout_ms = is_sliced ? DEFAULT_SLICE_MS : it->timeout_ms,
                             .output = it->output};
    if (it->assumes_own_cores)
        results_set_constant(&job->results.constants, "smt_on", 0);
    int status = events ? stat_add_events(job, events, true) : CLI_OK;
    return status == CLI_OK ? stat_prepare(job, metrics, PMK_METRICS_NO_THRESHOLDS) : status;
}

static int count_passes(const struct topdown *it, struct buffer *list, int *passes)
{
    struct stat_job job;
    int status = prepare(it, &job, NULL, buffer_text(list));
    *passes = job.metrics.formulas.info.pass_count;
    stat_free(&job);
    return status;
}

/* Adds a tree's further levels while they need no more than `least` passes, or down to the level
 * that the user asked for. */
static int deepen(const struct topdown *it, const struct topdown_tree *tree, int least,
                  struct buffer *list)
{
    for (int level = 2; !it->level || (uint64_t)level <= it->level; level++) {
        size_t length = list->length;
        int passes = least;
        if (!list_level(tree, level, list))
            break;
        if ((it->drills || !it->level) && count_passes(it, list, &passes) != CLI_OK)
            return CLI_FAILED;
        if (passes > least) {
            list->length = length;
            break;
        }
    }
    return CLI_OK;
}

/* Where there will be several runs, counts instructions too, if that takes no further pass. */
static int add_work_if_free(const struct topdown *it, struct buffer *list)
{
    int without, with = 0;
    size_t length = list->length;
    if (!it->target->command || !(it->drills || it->exact))
        return CLI_OK;
    int status = count_passes(it, list, &without);
    buffer_add(list, WORK_METRIC);
    if (status == CLI_OK)
        status = count_passes(it, list, &with);
    list->length = with > without ? length : list->length;
    return status;
}

/* Sets `why_not` if no node of level 1 can have a value, and else clears its code. */
static int try_level_1(const struct topdown *it, struct buffer *list, pmk_error *why_not)
{
    struct stat_job job;
    int status = prepare(it, &job, NULL, buffer_text(list));
    for (size_t i = 0; status == CLI_OK && i < job.metrics.count; i++) {
        why_not->code = pmk_metrics_explain(job.metrics.formulas.set, (int)i, NULL, why_not);
        if (why_not->code == PMK_OK)
            break;
    }
    stat_free(&job);
    return status;
}

/* Before Ice Lake, Intel's formulas for SMT hold only for a whole core. Those for a core with one
 * thread hold for a task whose sibling is idle, which trust.c checks after each step. If neither
 * will do, this refuses before the run. */
static int settle_level_1(struct topdown *it, struct buffer *list)
{
    pmk_error error = {0}, ours;
    int status = try_level_1(it, list, &error);
    if (status == CLI_OK && error.code && topdown_is_for_tasks(it)) {
        it->assumes_own_cores = true;
        status = try_level_1(it, list, &error);
    }
    if (status != CLI_OK || !error.code)
        return status;
    pmk_error_set(&ours, error.code, (struct pmk_span){0}, 0,
                  "top-down's first level cannot be had here: %s", error.message);
    pmk_hint(&ours, "%s", error.hint);
    return cli_report(&ours, NULL);
}

static int list_first_step(struct topdown *it, struct buffer *list)
{
    int least = 0;
    for (size_t i = 0; i < it->trees.count; i++)
        list_level(&it->trees.items[i], 1, list);
    int status = settle_level_1(it, list);
    if (status == CLI_OK)
        status = count_passes(it, list, &least);
    for (size_t i = 0; status == CLI_OK && i < it->trees.count; i++)
        status = deepen(it, &it->trees.items[i], least, list);
    return status;
}

static void take_results(struct topdown *it, const struct results *results)
{
    json_t *report = results_to_json(results);
    json_array_extend(it->events, json_object_get(report, "events"));
    json_decref(report);
    for (size_t i = 0; results != &it->first.results && i < results->note_count; i++)
        results_note(&it->first.results, results->notes[i].hint, "%s", results->notes[i].message);
    topdown_take_values(&it->trees, results);
    topdown_note_counts(it, results);
    it->runs += (int)results->elapsed.n;
    it->exit_status = results->exit_status;
    it->signal = results->signal;
}

static int run_step(struct topdown *it, struct stat_job *job, struct stat_watch *watch)
{
    int status = stat_measure(job, watch);
    if (job->results.elapsed.n)
        take_results(it, &job->results);
    for (size_t i = 0; status == CLI_OK && i < it->trees.count; i++)
        status = topdown_judge(&it->trees.items[i], it->cli->context);
    topdown_check_own_cores(it);
    return status;
}

static void show_progress(const struct topdown *it, int step, const struct stat_job *job)
{
    if (!results_may_remark(it->output))
        return;
    fprintf(stderr, "step %d: ", step);
    const char *last = NULL;
    for (size_t i = 0; i < job->metrics.count; i++) {
        const char *parent = job->metrics.items[i].info.parent;
        if (step > 1 && parent && parent != last) {
            fputs(last ? ", " : "below ", stderr);
            cli_put(stderr, CLI_PLAIN, last = parent);
        }
    }
    fputs(last ? "\n" : "the top of the tree\n", stderr);
}

static bool may_go_on(const struct topdown *it, struct stat_watch *watch)
{
    return !it->exit_status && !it->signal && !watch->tasks_ended && !stat_is_interrupted(watch);
}

static int drill(struct topdown *it, struct stat_watch *watch, struct buffer *list)
{
    int status = CLI_OK;
    for (int step = 2; status == CLI_OK && list_next_step(it, list); step++) {
        if (!may_go_on(it, watch)) {
            results_note(&it->first.results, "", "--drill stopped early, since %s",
                         it->exit_status ? "the command failed" : "the run was ended");
            break;
        }
        struct stat_job job = {0};
        int before = it->runs;
        status = add_work_if_free(it, list);
        if (status == CLI_OK)
            status = prepare(it, &job, NULL, buffer_text(list));
        if (status == CLI_OK) {
            show_progress(it, step, &job);
            status = run_step(it, &job, watch);
        }
        stat_free(&job);
        if (it->runs == before)
            break;
    }
    return status;
}

static int prepare_tree(struct topdown *it, struct buffer *list)
{
    int status = list_first_step(it, list);
    if (status == CLI_OK)
        status = add_work_if_free(it, list);
    if (status == CLI_OK)
        status = prepare(it, &it->first, TOPDOWN_SOFTWARE_EVENTS, buffer_text(list));
    if (status == CLI_OK && it->drills)
        show_progress(it, 1, &it->first);
    return status;
}

/* With no tree, measures what the machine has. */
static int prepare_without_tree(struct topdown *it)
{
    topdown_free_trees(&it->trees);
    int status =
        prepare(it, &it->first, TOPDOWN_SOFTWARE_EVENTS, it->has_pmu ? "ipc,branch_mpki" : NULL);
    it->first.exact = false;
    return status;
}

int topdown_measure(struct topdown *it, struct stat_watch *watch)
{
    pmk_host_info host = {.size = sizeof host};
    pmk_host_get(it->cli->context, &host);
    it->has_pmu = host.flags & PMK_HOST_CORE_PMU;
    struct buffer list = {0};
    topdown_read_trees(&it->trees, it->cli->context);
    int status =
        it->has_pmu && it->trees.count ? prepare_tree(it, &list) : prepare_without_tree(it);
    if (status == CLI_OK) {
        topdown_watch_cpus(it);
        status = run_step(it, &it->first, watch);
    }
    if (status == CLI_OK && it->drills)
        status = drill(it, watch, &list);
    if (it->runs)
        topdown_note_doubts(it);
    free(list.bytes);
    return status;
}
#endif
