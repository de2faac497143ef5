/* Finds the metrics that would stop the compiler, so that the rest can be imported. */
#include "import/metrics/check.h"

#include "import/metrics/formula.h"

enum { MAX_CHAIN = PMK_MAX_FORMULA_DEPTH / 4, MAX_WARNINGS = 5, IN_PROGRESS = -1 };

struct checker {
    struct import_metric_set *set;
    import_event_test *exists;
    const void *state;
    int *heights; /* the longest chain of metrics from each; 0 until it is checked */
};

static int check_metric(const struct checker *checker, long number, int depth);

/* Gives the longest chain of metrics that `formula` starts. A fault is recorded in `owner`. */
static int check_formula(const struct checker *checker, const char *formula,
                         struct import_metric *owner, int depth)
{
    int height = 0;
    for (char *name; !owner->fault && (name = import_next_operand(&formula)); free(name)) {
        long number = import_metric_number(checker->set, name);
        if (number < 0) {
            if (checker->exists && !checker->exists(checker->state, name))
                import_reject_metric(owner, "these files have no event %s", name);
            continue;
        }
        int below = depth < MAX_CHAIN ? check_metric(checker, number, depth + 1) : MAX_CHAIN;
        if (below == IN_PROGRESS)
            import_reject_metric(owner, "it depends on itself");
        else if (below >= MAX_CHAIN)
            import_reject_metric(owner, "its metrics name one another over %d deep", MAX_CHAIN);
        else if (checker->set->items[number]->fault)
            import_reject_metric(owner, "it needs %s, which is left out", name);
        height = below > height ? below : height;
    }
    return height;
}

static int check_metric(const struct checker *checker, long number, int depth)
{
    struct import_metric *metric = checker->set->items[number];
    if (!checker->heights[number]) {
        checker->heights[number] = IN_PROGRESS;
        checker->heights[number] = 1 + check_formula(checker, metric->formula, metric, depth);
    }
    return checker->heights[number];
}

static void check_threshold(const struct checker *checker, struct import_metric *metric)
{
    struct import_metric threshold = {0};
    check_formula(checker, metric->threshold, &threshold, 0);
    if (threshold.fault) {
        free(metric->threshold);
        metric->threshold = NULL;
    }
    free(threshold.fault);
}

static bool has_sound_ancestors(const struct import_metric_set *set,
                                const struct import_metric *node)
{
    for (int level = 0; node && !node->fault && level < MAX_CHAIN; level++) {
        if (!node->parent)
            return true;
        node = import_find_metric(set, node->parent);
    }
    return false;
}

static void warn(const struct import_metric_set *set, const char *path)
{
    unsigned long count = 0;
    for (size_t i = 0; i < set->count; i++) {
        const struct import_metric *metric = set->items[i];
        if (metric->fault && !metric->hidden && count++ < MAX_WARNINGS)
            cli_warn("%s: the metric %.80s is left out: %s", path, metric->name, metric->fault);
    }
    if (count > MAX_WARNINGS)
        cli_warn("%s: %lu more of its metrics are left out", path, count - MAX_WARNINGS);
}

void import_check_metrics(struct import_metric_set *set, const char *path,
                          import_event_test *exists, const void *state)
{
    struct checker checker = {set, exists, state, cli_allocate(set->count + 1, sizeof(int))};
    for (size_t i = 0; i < set->count; i++)
        check_metric(&checker, (long)i, 0);
    for (size_t i = 0; i < set->count; i++) {
        struct import_metric *metric = set->items[i];
        if (metric->threshold)
            check_threshold(&checker, metric);
        if (metric->parent && !has_sound_ancestors(set, metric)) {
            free(metric->parent);
            metric->parent = NULL;
        }
    }
    free(checker.heights);
    warn(set, path);
}
