/* What both forms of the report say of a tree. */
#include "topdown/topdown.h"

#include <math.h>

bool topdown_has_tree(const struct topdown *it)
{
    for (size_t i = 0; i < it->trees.count; i++)
        if (topdown_has_values(&it->trees.items[i]))
            return true;
    return false;
}

double topdown_time_percent(const struct topdown *it, const struct topdown_tree *tree)
{
    double total = 0;
    for (size_t i = 0; i < it->trees.count; i++)
        total += it->trees.items[i].time_ns;
    /* A CPU's counters are on all the time, whether it works or not. */
    return it->target->options.target == PMK_TARGET_CPUS || total <= 0
               ? NAN
               : 100 * tree->time_ns / total;
}

const struct topdown_node *topdown_adviser(const struct topdown_node *bottleneck)
{
    while (bottleneck && !bottleneck->info.advice)
        bottleneck = bottleneck->parent;
    return bottleneck;
}

static void add_quoted(struct buffer *out, const char *word)
{
    size_t room = 4 * strlen(word) + 3;
    struct pmk_text text = pmk_text_start(buffer_extend(out, room), room);
    stat_add_quoted(&text, word);
    out->length -= room - text.length;
}

void topdown_write_option(struct buffer *out, const struct topdown *it, const char *name,
                          const char *flag)
{
    const char *value;
    for (size_t n = 0; (value = cli_option_at(it->cli, name, n)); n++) {
        buffer_addf(out, " %s ", flag);
        add_quoted(out, value);
    }
}

void topdown_write_target(struct buffer *out, const struct topdown *it)
{
    static const char *const options[][2] = {
        {"plm", "--plm"}, {"pid", "-p"}, {"tid", "-t"}, {"cpu", "-C"}, {"cgroup", "-G"}};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        topdown_write_option(out, it, options[i][0], options[i][1]);
    buffer_add(out, cli_option(it->cli, "all-cpus") ? " -a" : "");
    for (char **word = it->target->command; word && *word; word++) {
        buffer_add(out, word == it->target->command ? " -- " : " ");
        add_quoted(out, *word);
    }
}

/* The first of a node's events to sample that this machine can encode, or false. */
static bool write_event(struct buffer *out, const struct topdown *it,
                        const struct topdown_tree *tree, const char *events)
{
    for (size_t length; *events; events += length + (events[length] == ' ')) {
        char name[PMK_MAX_NAME];
        length = strcspn(events, " ");
        snprintf(name, sizeof name, "%s%s%.*s", it->trees.count > 1 ? tree->name : "",
                 it->trees.count > 1 ? "::" : "", (int)length, events);
        if (pmk_encode(it->cli->context, name, NULL, &(pmk_encoding){0}, NULL) == PMK_OK) {
            buffer_add(out, "pmukit profile -e ");
            add_quoted(out, name);
            return true;
        }
    }
    return false;
}

bool topdown_write_profile_line(struct buffer *out, const struct topdown *it,
                                const struct topdown_tree *tree)
{
    const struct topdown_node *node = tree->bottleneck;
    /* `profile` takes no cgroup. */
    if (!node || cli_option(it->cli, "cgroup"))
        return false;
    while (node && !(node->info.sample && write_event(out, it, tree, node->info.sample)))
        node = node->parent;
    buffer_add(out, node ? "" : "pmukit profile");
    topdown_write_target(out, it);
    return true;
}

const char *topdown_why_no_tree(const struct topdown *it)
{
    if (!it->has_pmu)
        return "This machine has no hardware PMU, as is usual in a virtual one, so there is no "
               "top-down tree. The counts are what software events can tell.";
    if (it->has_shared_cores)
        return "The program may have shared a core with another busy thread, and this CPU cannot "
               "tell their slots apart, so there is no top-down tree for one program. Measure "
               "whole cores, with -a. If the program had its cores to itself, give --const "
               "smt_on=0.";
    return it->trees.count
               ? "The events of the top-down tree were not counted, so there is none."
               : "pmukit has no top-down tree for this CPU. `pmukit list --metrics` shows "
                 "what else it can measure.";
}
