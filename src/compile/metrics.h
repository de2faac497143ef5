/* The `metrics` blocks of docs/metric-format.md, on their way to the table:
 *
 *   metric_blocks.c  finds the blocks that serve each model
 *   metric_lines.c   applies their lines
 *   metric_check.c   reads each formula, and links the top-down tree
 *   emit_metrics.c   writes the lists */
#ifndef PMK_COMPILE_METRICS_H
#define PMK_COMPILE_METRICS_H

#include "catalog/metrics.h"
#include "compile/draft.h"

/* In the order in which they apply. */
enum pmk_layer { PMK_LAYER_GENERIC, PMK_LAYER_PORTABLE, PMK_LAYER_VENDOR, PMK_LAYER_CURATED };

struct pmk_metric_block {
    const struct pmk_block *block;
    enum pmk_layer layer;
    const char *source;    /* or NULL */
    struct pmk_list lines; /* its ancestors' and its own, less those that say whom it serves */
};

struct pmk_draft_metric {
    const struct pmk_line *line; /* that last gave it a formula */
    const char *texts[PMK_TEXT_COUNT];
    double scale;
    uint16_t flags;
    uint8_t level, scope;
    enum pmk_layer layer;
    bool is_root, dropped;
    enum { PMK_UNCHECKED, PMK_BEING_CHECKED, PMK_CHECKED } progress;
    struct pmk_draft_metric *parent;
    size_t place; /* among its model's metrics, as they were defined */
};

/* The metrics of one model. */
struct pmk_draft_metrics {
    const char *name;
    const struct pmk_draft *model; /* NULL for PMK_ANY_CORE, and for a model of another table */
    struct pmk_list metrics;
    struct pmk_map by_name, external;
};

/* A pmk_draft_metrics for each model that has any. With `strict`, every mistake is a fault.
 * Without, as for a pack, a metric may name what only the built-in table has. */
struct pmk_list pmk_read_metrics(const struct pmk_source *source, const struct pmk_list *drafts,
                                 bool strict);

/* Applies a block's lines but `amend`; and those, noting in `used` the ones that fitted. */
void pmk_define_metrics(const struct pmk_source *source, struct pmk_draft_metrics *metrics,
                        const struct pmk_metric_block *block);
void pmk_amend_metrics(const struct pmk_source *source, struct pmk_draft_metrics *metrics,
                       const struct pmk_metric_block *block, struct pmk_map *used);

/* The metric of this name, unless it has been dropped. */
struct pmk_draft_metric *pmk_draft_metric_named(const struct pmk_draft_metrics *metrics,
                                                const char *name);
void pmk_add_to_groups(struct pmk_arena *arena, struct pmk_draft_metric *metric,
                       const char *groups);

/* `others` are the drafts whose events any metric may name: the uncore's and the kernel's. */
void pmk_check_metrics(const struct pmk_source *source, struct pmk_draft_metrics *metrics,
                       const struct pmk_list *others, bool strict);

void pmk_emit_metrics(const struct pmk_list *lists, struct pmk_output *output,
                      struct pmk_table *table);

#endif
