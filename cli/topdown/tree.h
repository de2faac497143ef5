/* The top-down tree of each core type, and what has been measured of it. */
#ifndef PMK_CLI_TOPDOWN_TREE_H
#define PMK_CLI_TOPDOWN_TREE_H

#include "results/format.h"

struct topdown_node {
    pmk_metric_info info;
    struct topdown_node *parent; /* NULL at level 1 */
    json_t *row;                 /* as `stat --json` gives it; NULL until it has been measured */
    double value;                /* in the metric's unit; NaN if it has none */
    double counted_percent;
    bool flagged;
};

/* One core type's nodes, each before its children. */
struct topdown_tree {
    int pmu;
    const char *name;
    struct topdown_node *nodes;
    size_t count, capacity;
    double time_ns;                        /* that the target spent on this type of core */
    const struct topdown_node *bottleneck; /* or NULL */
};

struct topdown_trees {
    struct topdown_tree *items;
    size_t count, capacity;
};

/* There are none if the data has no tree for this CPU. */
void topdown_read_trees(struct topdown_trees *trees, const pmk_context *context);
void topdown_free_trees(struct topdown_trees *trees);

/* Takes the values of the nodes that a run has measured. */
void topdown_take_values(struct topdown_trees *trees, const struct results *results);

/* Sets the flags, and the bottleneck. Gives an exit status. */
int topdown_judge(struct topdown_tree *tree, const pmk_context *context);

/* Whether the node and all those above it are flagged. NULL stands for the top of the tree. */
bool topdown_is_open(const struct topdown_node *node);

bool topdown_has_children(const struct topdown_tree *tree, const struct topdown_node *node);

/* Whether any node of level 1 has a value. */
bool topdown_has_values(const struct topdown_tree *tree);

/* A node's share in percent, whether its metric is a percentage or a fraction. */
double topdown_percent(const struct topdown_node *node);

#endif
