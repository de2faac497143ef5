#include "info/metric.h"

#include "common/metric_info.h"

enum { LINE_SIZE = 4096 };

static const char *const scope_names[] = {"thread", "core", "package", "machine"};

/* A metric, and what its set knows of it. */
struct shown {
    const pmk_metrics *set;
    const pmk_context *context;
    int number;
    pmk_metric_info info;
    bool is_available;
    pmk_error reason;
};

pmk_metrics *info_find_metrics(const pmk_context *context, const char *name)
{
    pmk_metrics_options options = {.size = sizeof options,
                                   .scope = PMK_SCOPE_UNKNOWN,
                                   .flags = PMK_METRICS_NO_PLAN | PMK_METRICS_OUR_THRESHOLDS};
    pmk_metrics *metrics = NULL;
    pmk_status status = strpbrk(name, "=*#")
                            ? PMK_ERR_SYNTAX
                            : pmk_metrics_new(context, name, &options, &metrics, NULL);
    if (status == PMK_ERR_NO_MEMORY)
        cli_out_of_memory();
    return metrics;
}

static void look_up(struct shown *it, const pmk_metrics *metrics, int number)
{
    pmk_metrics_info set = {.size = sizeof set};
    pmk_metrics_get(metrics, &set);
    *it = (struct shown){metrics, set.context, number, .info.size = sizeof it->info};
    pmk_metrics_metric(metrics, number, &it->info);
    it->is_available = pmk_metrics_explain(metrics, number, NULL, &it->reason) == PMK_OK;
}

/* NULL past the last. */
static const char *event_name(const struct shown *it, int n)
{
    pmk_metric_event event = {.size = sizeof event};
    return pmk_metrics_event(it->set, pmk_metrics_input(it->set, it->number, n), &event)
               ? NULL
               : event.name;
}

static void print_text(const char *label, const char *text)
{
    if (!text || !text[0])
        return;
    size_t column = cli_pad(stdout, 0, 2, 0) + cli_put(stdout, CLI_DIM, label);
    cli_put_wrapped(text, cli_pad(stdout, column, CLI_VALUE_COLUMN, 1), CLI_VALUE_COLUMN);
}

static void print_formula(const pmk_metric_info *info)
{
    char line[LINE_SIZE];
    print_text("formula", info->formula);
    snprintf(line, sizeof line, "%g times the formula", info->scale);
    print_text("value", info->scale == 1 ? NULL : line);
    print_text("unit", info->unit);
    print_text(info->flags & PMK_METRIC_OUR_THRESHOLD ? "our threshold" : "threshold",
               info->threshold);
}

static void print_place(const pmk_metric_info *info)
{
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "level %d%s%s", info->level, info->parent ? ", under " : "",
             info->parent ? info->parent : "");
    print_text(info->level ? "top-down" : "parent", info->level ? line : info->parent);
    print_text("groups", info->groups);
    snprintf(line, sizeof line, "a whole %s%s", scope_names[info->scope],
             info->scope == PMK_SCOPE_CORE ? ", where SMT is on" : "");
    print_text("true only for", info->scope == PMK_SCOPE_THREAD ? NULL : line);
}

void info_print_metric(const pmk_metrics *metrics, int number)
{
    struct shown it;
    look_up(&it, metrics, number);
    const pmk_metric_info *info = &it.info;
    cli_put(stdout, CLI_PLAIN, cli_pmu_info(it.context, info->pmu).model);
    fputs("::", stdout);
    cli_put(stdout, CLI_BOLD, info->name);
    printf(" (a %smetric)\n  ", info->flags & PMK_METRIC_PORTABLE ? "portable " : "");
    cli_put_wrapped(info->description, 2, 2);
    print_text("description", info->flags & PMK_METRIC_SPELLED_OUT ? "only the name" : NULL);
    print_text("unavailable", it.is_available ? NULL : it.reason.message);
    print_formula(info);
    for (int n = 0; event_name(&it, n); n++)
        print_text(n ? "" : "events", event_name(&it, n));
    print_place(info);
    print_text("sample next", info->sample);
    print_text("advice", info->advice);
    print_text(info->flags & PMK_METRIC_CORRECTED ? "corrected" : "note", info->note);
    print_text("source", info->source);
}

json_t *info_json_metric(const pmk_metrics *metrics, int number)
{
    struct shown it;
    look_up(&it, metrics, number);
    const pmk_metric_info *info = &it.info;
    json_t *object = cli_json_metric(it.context, info), *events = json_array();
    for (int n = 0; event_name(&it, n); n++)
        json_array_append_new(events, cli_json_text(event_name(&it, n)));
    json_object_update_new(
        object, json_pack("{so sf so so sb ss so so so so sb so}", "formula",
                          cli_json_text(info->formula), "scale", info->scale, "events", events,
                          "threshold", cli_json_text(info->threshold), "our_threshold",
                          (info->flags & PMK_METRIC_OUR_THRESHOLD) != 0, "scope",
                          scope_names[info->scope], "sample", cli_json_split(info->sample, ' '),
                          "advice", cli_json_text(info->advice), "note", cli_json_text(info->note),
                          "source", cli_json_text(info->source), "corrected",
                          (info->flags & PMK_METRIC_CORRECTED) != 0, "error",
                          cli_json_text(it.is_available ? NULL : it.reason.message)));
    return object;
}
