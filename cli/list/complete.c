/* What the shells' completion offers for the start of an event or a metric, and for --cpuid. */
#include "common/metric_info.h"
#include "list/list.h"

#include <stdlib.h>

struct completion {
    const pmk_context *context;
    const char *start; /* all that was typed */
    const char *last;  /* its unfinished part */
};

static void offer(const struct completion *it, const char *word, const char *suffix)
{
    if (!list_starts_with(word, it->last))
        return;
    cli_write(stdout, it->start, (size_t)(it->last - it->start));
    cli_put(stdout, CLI_PLAIN, word);
    puts(suffix);
}

static void offer_events(const struct completion *it, int number, bool after_prefix)
{
    pmk_pmu_info pmu = cli_pmu_info(it->context, number);
    pmk_event_info event = {.size = sizeof event};
    for (int i = 0; !pmk_event_get(it->context, number, i, PMK_DIALECT_NATIVE, &event); i++) {
        char name[PMK_MAX_NAME];
        struct pmk_text text = pmk_text_start(name, sizeof name);
        if (pmu.flags & PMK_PMU_FROM_KERNEL && !after_prefix)
            pmk_text_addf(&text, "%s/%s/", pmu.name, event.name);
        else
            cli_add_event_name(&text, &pmu, event.name);
        offer(it, name, event.flags & PMK_EVENT_NEEDS_UMASK ? ":" : "");
    }
}

/* The PMUs themselves are offered once there is a letter to narrow them. */
static void offer_first_word(const struct completion *it)
{
    struct list_pmus pmus = list_choose_pmus(it->context, false);
    for (size_t i = 0; i < pmus.count; i += list_box_count(it->context, &pmus, i)) {
        offer_events(it, pmus.items[i], false);
        pmk_pmu_info pmu = cli_pmu_info(it->context, pmus.items[i]);
        if (*it->last && !(pmu.flags & PMK_PMU_FROM_KERNEL))
            offer(it, pmu.model, "::");
    }
    free(pmus.items);
}

static void offer_attributes(const struct completion *it, int pmu, int event, bool modifiers_too)
{
    pmk_umask_info umask = {.size = sizeof umask};
    pmk_modifier_info modifier = {.size = sizeof modifier};
    for (int i = 0; !pmk_umask_get(it->context, pmu, event, i, &umask); i++)
        offer(it, umask.name, "");
    for (int i = 0; modifiers_too &&
                    !pmk_modifier_get(it->context, pmu, event, PMK_DIALECT_NATIVE, i, &modifier);
         i++)
        offer(it, modifier.name, modifier.flags & PMK_MODIFIER_BOOLEAN ? "" : "=");
}

/* `it->last` follows the event's name and a separator. */
static void offer_after_event(struct completion *it, const char *string)
{
    char *head = cli_copy(string, (size_t)(it->last - 1 - string));
    const char *colon = strrchr(it->last - 1, ':');
    int pmu, event;
    if (pmk_event_find(it->context, head, &pmu, &event, NULL) == PMK_OK) {
        /* A unit mask's name may have dots in it, so only a colon starts another attribute. */
        it->last = colon ? colon + 1 : it->last;
        offer_attributes(it, pmu, event, colon);
    }
    free(head);
}

void list_complete(const pmk_context *context, const char *start)
{
    const char *string = start;
    for (const char *c = start; *c; c++)
        string = *c == ',' || *c == '{' ? c + 1 : string;
    const char *prefix_end = strstr(string, "::");
    struct completion it = {context, start, prefix_end ? prefix_end + 2 : string};
    const char *separator = strpbrk(it.last, ":.");
    if (separator) {
        it.last = separator + 1;
        offer_after_event(&it, string);
    } else if (prefix_end) {
        char *name = cli_copy(string, (size_t)(prefix_end - string));
        int pmu;
        if (pmk_pmu_find(context, name, &pmu, NULL) == PMK_OK)
            offer_events(&it, pmu, true);
        free(name);
    } else {
        offer_first_word(&it);
    }
}

/* Many metrics share a group, and the core types of a hybrid CPU their names. */
static void offer_once(const struct completion *it, const char *word, json_t *offered)
{
    if (!json_object_get(offered, word))
        offer(it, word, "");
    json_object_set_new_nocheck(offered, word, json_null());
}

void list_complete_metric(const pmk_context *context, const char *start)
{
    const char *comma = strrchr(start, ',');
    struct completion it = {context, start, comma ? comma + 1 : start};
    pmk_metric_info metric = {.size = sizeof metric};
    json_t *offered = json_object();
    for (uint64_t cursor = 0; !pmk_metric_next(context, &cursor, &metric);) {
        offer_once(&it, metric.name, offered);
        json_t *groups = cli_json_split(metric.groups, ',');
        for (size_t i = 0; i < json_array_size(groups); i++)
            offer_once(&it, json_string_value(json_array_get(groups, i)), offered);
        json_decref(groups);
    }
    json_decref(offered);
}

static void print_cpu_name(const struct cli *cli, struct cli_json_array *array, const char *name)
{
    bool wanted = !cli->argument_count;
    for (size_t i = 0; i < cli->argument_count; i++)
        wanted |= list_matches(cli->arguments[i], (const char *[]){name, NULL});
    if (wanted && cli->json) {
        cli_json_array_add(array, cli_json_text(name));
    } else if (wanted) {
        cli_put(stdout, CLI_PLAIN, name);
        putchar('\n');
    }
}

void list_cpu_names(const struct cli *cli)
{
    struct cli_json_array array = {.compact = true};
    const char *name;
    for (size_t i = 0; (name = pmk_cpu_name(cli->context, i)); i++)
        print_cpu_name(cli, &array, name);
    if (cli->json)
        cli_json_array_end(&array);
}
