#include "results/binding.h"

#include "base/bits.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_FILTERS = 16 };
enum { WALL_TIME, USER_TIME, SYSTEM_TIME };
static const char *const time_names[] = {"duration_time", "user_time", "system_time"};

static pmk_metric_event event_of(const struct results_formulas *formulas, int event)
{
    pmk_metric_event info = {.size = sizeof info};
    pmk_metrics_event(formulas->set, event, &info);
    return info;
}

void results_formulas_start(struct results_formulas *formulas, pmk_metrics *set)
{
    *formulas = (struct results_formulas){.set = set, .info.size = sizeof formulas->info};
    pmk_metrics_get(set, &formulas->info);
    size_t events = (size_t)formulas->info.event_count;
    formulas->times = cli_allocate(events, sizeof *formulas->times);
    formulas->amounts = cli_allocate(events, sizeof *formulas->amounts);
    formulas->percents = cli_allocate(events, sizeof *formulas->percents);
    formulas->values = cli_allocate((size_t)formulas->info.metric_count, sizeof *formulas->values);
    for (size_t e = 0; e < events; e++) {
        formulas->times[e] = -1;
        for (size_t i = 0; i < PMK_COUNT_OF(time_names); i++)
            if (pmk_same_name(event_of(formulas, (int)e).name, time_names[i]))
                formulas->times[e] = (int)i;
    }
}

static void drop_bindings(struct results_formulas *formulas)
{
    while (formulas->binding_count)
        free(formulas->bindings[--formulas->binding_count].events);
}

void results_formulas_free(struct results_formulas *formulas)
{
    drop_bindings(formulas);
    free(formulas->bindings);
    free(formulas->times);
    free(formulas->amounts);
    free(formulas->percents);
    free(formulas->values);
    pmk_metrics_free(formulas->set);
    *formulas = (struct results_formulas){0};
}

struct results_binding *results_add_binding(struct results_formulas *formulas)
{
    formulas->bindings = cli_grow(formulas->bindings, &formulas->binding_capacity,
                                  formulas->binding_count + 1, sizeof *formulas->bindings);
    struct results_binding *binding = &formulas->bindings[formulas->binding_count++];
    *binding = (struct results_binding){
        .pass = -1, .events = cli_allocate((size_t)formulas->info.event_count, sizeof(int))};
    for (int e = 0; e < formulas->info.event_count; e++)
        binding->events[e] = -1;
    return binding;
}

/* An event's string, and the same without its filter. */
struct name {
    const char *whole;
    char *bare;
    char filter[sizeof((struct results_binding *)0)->filter];
};

/* Moves perf's letters for privilege levels out of `cycles:u`, `cpu/cycles/u` or
 * `cpu/cycles:u/`. */
static void take_levels(char *string, struct pmk_text *filter)
{
    size_t end = strlen(string);
    end -= end && string[end - 1] == '/';
    size_t start = end;
    while (start && end - start < 8 && strchr("ukhHG", string[start - 1]))
        start--;
    if (!start || strcspn(string + start, "ukh") >= end - start)
        return;
    bool after_colon = string[start - 1] == ':';
    if (!after_colon && (string[start - 1] != '/' || string[end]))
        return;
    pmk_text_add_bytes(filter, string + start, end - start);
    memmove(string + start - after_colon, string + end, strlen(string + end) + 1);
}

/* Moves the PMU out of `cpu_atom/cycles/`. */
static void take_core_type(char *string, struct pmk_text *filter)
{
    size_t prefix = strcspn(string, "/") + 1, length = strlen(string);
    if (strncmp(string, "cpu_", 4) != 0 || prefix >= length || prefix > 20 ||
        string[length - 1] != '/' || strpbrk(string, "=,"))
        return;
    pmk_text_add_bytes(filter, string, prefix);
    string[length - 1] = '\0';
    memmove(string, string + prefix, length - prefix);
}

static struct name name_of(const struct results_event *event, bool by_core_type)
{
    struct name name = {.whole = event->string ? event->string : event->name};
    struct pmk_text filter = pmk_text_start(name.filter, sizeof name.filter);
    name.bare = cli_copy(name.whole, strlen(name.whole));
    take_levels(name.bare, &filter);
    if (by_core_type)
        take_core_type(name.bare, &filter);
    return name;
}

/* perf scales some events to units of its own, such as a count of cache lines to MiB. Such a row
 * cannot stand for the count. A formula that names the row itself means it as it is. */
static bool has_right_unit(pmk_metric_event wanted, const char *name, const char *unit)
{
    return !*unit || pmk_same_name(unit, wanted.unit) ||
           (!*wanted.unit && pmk_same_name(name, wanted.name));
}

/* Times and energy, which have a unit, are the same at every level, so they serve every filter. */
static pmk_status bind_filter(struct results_formulas *formulas, const struct results *results,
                              const struct name *names, const char *filter, pmk_error *error)
{
    const char **offered = cli_allocate(2 * results->event_count, sizeof *offered);
    int *owners = cli_allocate(2 * results->event_count, sizeof *owners);
    size_t count = 0;
    for (size_t i = 0; i < results->event_count; i++) {
        const struct results_event *event = &results->events[i];
        bool is_filtered = *names[i].filter;
        if (event->left_out)
            continue;
        if (!*filter && is_filtered) {
            offered[count] = names[i].whole;
            owners[count++] = (int)i;
        }
        if (*event->unit || strcmp(names[i].filter, filter) == 0) {
            offered[count] = names[i].bare;
            owners[count++] = (int)i;
        }
    }
    struct results_binding *binding = results_add_binding(formulas);
    snprintf(binding->filter, sizeof binding->filter, "%s", filter);
    pmk_status status = pmk_metrics_match(formulas->set, offered, count, binding->events, error);
    for (int e = 0; e < formulas->info.event_count; e++) {
        int at = status == PMK_OK ? binding->events[e] : -1;
        bool fits = at >= 0 && has_right_unit(event_of(formulas, e), offered[at],
                                              results->events[owners[at]].unit);
        binding->events[e] = fits ? owners[at] : -1;
    }
    free(offered);
    free(owners);
    return status;
}

static bool has_filter(const struct results_formulas *formulas, const char *filter)
{
    for (size_t b = 0; b < formulas->binding_count; b++)
        if (strcmp(formulas->bindings[b].filter, filter) == 0)
            return true;
    return false;
}

int results_bind(struct results_formulas *formulas, const struct results *results,
                 bool by_core_type)
{
    struct name *names = cli_allocate(results->event_count, sizeof *names);
    for (size_t i = 0; i < results->event_count; i++)
        names[i] = name_of(&results->events[i], by_core_type);
    drop_bindings(formulas);
    pmk_error error;
    pmk_status status = bind_filter(formulas, results, names, "", &error);
    for (size_t i = 0; i < results->event_count && status == PMK_OK; i++)
        if (formulas->binding_count < MAX_FILTERS && !has_filter(formulas, names[i].filter))
            status = bind_filter(formulas, results, names, names[i].filter, &error);
    for (size_t i = 0; i < results->event_count; i++)
        free(names[i].bare);
    free(names);
    return status == PMK_OK ? CLI_OK : cli_report(&error, NULL);
}

/* One of the run's times in nanoseconds, or NaN. CPU times are known only for the total. */
static double time_of(int which, const struct results *results, const struct results_part *part)
{
    if (part && part->key.region)
        return which == WALL_TIME ? part->elapsed_s * RESULTS_NS_PER_S : NAN;
    const struct results_series *times[] = {&results->elapsed, &results->user, &results->system};
    if (which < 0 || !times[which]->n || (which != WALL_TIME && part && results_part_name(part)))
        return NAN;
    return times[which]->mean * RESULTS_NS_PER_S;
}

bool results_has_input(const struct results_formulas *formulas,
                       const struct results_binding *binding, const struct results *results,
                       int event)
{
    int time = formulas->times[event];
    return binding->events[event] >= 0 || !isnan(time_of(time, results, NULL)) ||
           (time == WALL_TIME && results->has_regions);
}

void results_apply(struct results_formulas *formulas, const struct results_binding *binding,
                   const struct results *results, const struct results_part *part)
{
    for (int e = 0; e < formulas->info.event_count; e++) {
        int event = binding->events[e];
        const struct results_count *count = event < 0 ? NULL : results_count(part, (size_t)event);
        if (results_is_counted(count)) {
            formulas->amounts[e] = count->amount.mean;
            formulas->percents[e] = count->percent;
        } else {
            formulas->amounts[e] = time_of(formulas->times[e], results, part);
            formulas->percents[e] = isnan(formulas->amounts[e]) ? 0 : 100;
        }
    }
    pmk_metrics_evaluate(formulas->set, formulas->amounts, formulas->percents, formulas->values,
                         (size_t)formulas->info.metric_count);
}
