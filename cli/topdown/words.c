/* The report for people: each tree with its bars, and then what it means. */
#include "topdown/topdown.h"

#include <math.h>
#include <stdlib.h>

enum { BAR_WIDTH = 25, TEXT_WIDTH = 88 };

static const double least_time_percent = 1; /* for a core type to get a tree */
static const double least_kernel_s = 0.01;  /* less is only the start of any program */

static size_t add_text(struct buffer *out, const char *text)
{
    return buffer_add_printable(out, text, strlen(text));
}

static void add_paragraph(struct buffer *out, const char *text)
{
    size_t column = 0;
    for (size_t length; *(text += strspn(text, " ")); text += length) {
        length = strcspn(text, " ");
        bool wraps = column && column + 1 + length > TEXT_WIDTH;
        buffer_add(out, wraps ? "\n" : column ? " " : "");
        column = (wraps || !column ? 0 : column + 1) + buffer_add_printable(out, text, length);
    }
    buffer_add(out, "\n");
}

static void write_node(struct buffer *out, const struct topdown_tree *tree,
                       const struct topdown_node *node, size_t share_column)
{
    size_t column = buffer_pad(out, 0, 2 * (size_t)node->info.level, 0);
    buffer_pad(out, column + add_text(out, node->info.name), share_column, 1);
    if (isnan(node->value)) {
        const char *reason =
            json_string_value(json_object_get(json_object_get(node->row, "error"), "message"));
        buffer_add(out, "     -   ");
        add_text(out, reason ? reason : "no value");
        buffer_add(out, "\n");
        return;
    }
    double percent = topdown_percent(node);
    size_t bar = (size_t)lround(fmin(fmax(percent, 0), 100) * BAR_WIDTH / 100);
    buffer_addf(out, "%6.1f%%%s", percent, bar ? "  " : "");
    memset(buffer_extend(out, bar), node->flagged ? '#' : '.', bar);
    if (node->counted_percent < 99.95)
        buffer_addf(out, "  (counted %.0f%% of the time)", node->counted_percent);
    buffer_add(out, node == tree->bottleneck ? "  <== bottleneck\n" : "\n");
}

static bool is_shown(const struct topdown *it, const struct topdown_node *node)
{
    return node->row && (it->shows_all || topdown_is_open(node->parent));
}

/* Gives the number of nodes that it has folded away. */
static size_t write_nodes(struct buffer *out, const struct topdown *it,
                          const struct topdown_tree *tree)
{
    size_t folded = 0, share_column = 0;
    for (const struct topdown_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        size_t end = 2 * (size_t)node->info.level + strlen(node->info.name) + 1;
        share_column = is_shown(it, node) && end > share_column ? end : share_column;
    }
    for (const struct topdown_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        if (is_shown(it, node))
            write_node(out, tree, node, share_column);
        else
            folded += node->row != NULL;
    }
    return folded;
}

static void add_path(struct buffer *text, const struct topdown_node *node)
{
    if (node->parent) {
        add_path(text, node->parent);
        buffer_add(text, " > ");
    }
    buffer_add(text, node->info.name);
}

static void write_verdict(struct buffer *out, const struct topdown_tree *tree)
{
    const struct topdown_node *node = tree->bottleneck, *adviser = topdown_adviser(node);
    struct buffer text = {0};
    if (!node) {
        add_paragraph(out,
                      "No share is past its threshold, so no one thing in the core limits this "
                      "program. To go faster, give it less work to do.");
        return;
    }
    buffer_add(&text, "The bottleneck is ");
    add_path(&text, node);
    buffer_add(&text, ".");
    if (adviser != node && !(node->info.flags & PMK_METRIC_SPELLED_OUT)) {
        buffer_add(&text, " ");
        buffer_add(&text, node->info.description);
        buffer_add(&text, ".");
    }
    add_paragraph(out, buffer_text(&text));
    if (adviser)
        add_paragraph(out, adviser->info.advice);
    free(text.bytes);
}

static void write_command(struct buffer *out, const char *purpose, struct buffer *line)
{
    buffer_add(out, purpose);
    buffer_add_printable(out, line->bytes, line->length);
    buffer_add(out, "\n");
    line->length = 0;
}

static void write_next_steps(struct buffer *out, const struct topdown *it,
                             const struct topdown_tree *tree)
{
    const struct topdown_node *node = tree->bottleneck;
    struct buffer line = {0};
    buffer_add(out, node ? "\n" : "");
    if (node && topdown_has_children(tree, node) && !node[1].row) {
        buffer_add(&line, "pmukit topdown --drill");
        topdown_write_option(&line, it, "const", "--const");
        topdown_write_target(&line, it);
        write_command(out, "To look deeper:    ", &line);
    }
    if (topdown_write_profile_line(&line, it, tree))
        write_command(out, "To find the code:  ", &line);
    free(line.bytes);
}

static void write_tree(struct buffer *out, const struct topdown *it,
                       const struct topdown_tree *tree)
{
    double percent = topdown_time_percent(it, tree);
    bool matters = topdown_has_values(tree) && (it->shows_all || !(percent < least_time_percent));
    buffer_add(out, "\n");
    if (it->trees.count > 1) {
        add_text(out, cli_pmu_info(it->cli->context, tree->pmu).title);
        if (!isnan(percent))
            buffer_addf(out, ", %.0f%% of the time", percent);
        buffer_add(out, matters ? ":\n\n" : ": too little ran there for a tree.\n");
    }
    if (!matters)
        return;
    size_t folded = write_nodes(out, it, tree);
    if (folded)
        buffer_addf(out, "  (--all shows %zu more, below shares that are too small to matter)\n",
                    folded);
    buffer_add(out, "\n");
    write_verdict(out, tree);
    write_next_steps(out, it, tree);
}

/* Sampling the time on a CPU cannot find a wait. The stacks at which the program gave up its CPU
 * can. */
static void write_software_step(struct buffer *out, const struct topdown *it)
{
    bool waited = topdown_mostly_waited(it);
    struct buffer line = {0};
    buffer_add(&line, waited ? "pmukit profile -e context-switches --folded" : "pmukit profile");
    topdown_write_target(&line, it);
    if (!cli_option(it->cli, "cgroup"))
        write_command(out, waited ? "To find the waits:  " : "To find the code:  ", &line);
    free(line.bytes);
}

static void write_software_verdict(struct buffer *out, const struct topdown *it)
{
    double cpus = topdown_cpus_used(it), major = topdown_amount(it, "major-faults");
    const struct results *results = &it->first.results;
    struct buffer text = {0};
    bool is_in_kernel = results->system.mean > results->user.mean;
    if (topdown_mostly_waited(it))
        buffer_addf(
            &text,
            "The program mostly waited: it was on a CPU for %.0f%% of the time. Look at its "
            "I/O, locks and sleeps%s, or at other programs that had the CPU. ",
            100 * cpus, major > 0 ? ", at its page faults that read from the disk" : "");
    else if (!isnan(cpus) && !is_in_kernel)
        buffer_addf(&text, "The program kept %.1f CPUs busy, so it is limited by its own work.",
                    cpus);
    if (is_in_kernel && results->system.mean > least_kernel_s)
        buffer_add(&text,
                   "Most of the program's CPU time was in the kernel. Look at its system calls "
                   "and its page faults.");
    if (text.length)
        add_paragraph(out, buffer_text(&text));
    free(text.bytes);
}

static void write_without_tree(struct buffer *out, const struct topdown *it)
{
    struct results shown = it->first.results;
    /* The many rows of a tree that came to nothing would only hide the rest. */
    if (it->trees.count || it->has_shared_cores) {
        shown.event_count = TOPDOWN_SOFTWARE_EVENT_COUNT;
        shown.metrics = NULL;
    }
    results_table.write(out, &shown, &(struct results_style){0});
    add_paragraph(out, topdown_why_no_tree(it));
    if (topdown_is_brief(it)) {
        add_paragraph(out, "The run was too short to tell more; let it run for a second.");
        return;
    }
    write_software_verdict(out, it);
    write_software_step(out, it);
}

void topdown_write_words(struct buffer *out, const struct topdown *it)
{
    if (!topdown_has_tree(it)) {
        write_without_tree(out, it);
        return;
    }
    buffer_add(out, "\nTop-down analysis of ");
    bool is_cpus = it->target->options.target == PMK_TARGET_CPUS;
    if (it->target->options.target != PMK_TARGET_COMMAND && (!is_cpus || it->target->options.cpus))
        buffer_addf(out, "%s ", is_cpus ? "CPUs" : it->target->kind);
    add_text(out, is_cpus && !it->target->options.cpus ? "all CPUs" : it->target->name);
    buffer_addf(out, ", in %d %s%s\n", it->runs, it->target->command ? "run" : "time slice",
                it->runs == 1 ? "" : "s");
    for (size_t i = 0; i < it->trees.count; i++)
        write_tree(out, it, &it->trees.items[i]);
    results_write_notes(out, &it->first.results);
}
