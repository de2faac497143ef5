/* pmukit list --papi-presets: PAPI's table of presets for this CPU, from the portable counts.
 *
 * Each preset is a weighted sum of events. The engine compiles its formula, and evaluating that
 * with one event at 1 and the others at 0 gives the event's weight. */
#include "list/papi.h"

#include "base/embed.h"

#include <math.h>
#include <stdlib.h>

PMK_EMBED(list_papi_formulas, PAPI_PRESETS_PATH);

enum { MAX_TERMS = 8 }; /* PAPI's limit on the events of a preset */

struct preset {
    size_t count;
    long weights[MAX_TERMS];
    pmk_encoding events[MAX_TERMS]; /* with the names that PAPI takes */
};

/* PAPI takes presets for one core PMU: on a hybrid CPU, that of the biggest cores. */
static int main_core(const pmk_context *context)
{
    pmk_metric_info metric = {.size = sizeof metric};
    for (uint64_t cursor = 0; pmk_metric_next(context, &cursor, &metric) == PMK_OK;)
        if (cli_pmu_info(context, metric.pmu).kind == PMK_KIND_CORE)
            return metric.pmu;
    return -1;
}

/* PAPI takes EVENT:UMASK:UMASK, and sets the modifiers itself. False if it is no such event. */
static bool encode_for_papi(const pmk_context *context, int core, const char *text,
                            pmk_encoding *event)
{
    if (pmk_encode(context, text, NULL, event, NULL) != PMK_OK || event->pmu != core)
        return false;
    char name[PMK_MAX_NAME];
    const char *colons = strstr(event->name, "::"), *start = colons ? colons + 2 : event->name;
    const char *end = strchr(start, '=');
    while (end && end > start && *end != ':')
        end--;
    snprintf(name, sizeof name, "%.*s", (int)(end ? (size_t)(end - start) : strlen(start)), start);
    pmk_encoding plain;
    if (pmk_encode(context, name, NULL, &plain, NULL) != PMK_OK || plain.pmu != core ||
        memcmp(plain.codes, event->codes, sizeof plain.codes) != 0)
        return false;
    memcpy(event->name, name, sizeof name);
    return true;
}

static double weight_of(pmk_metrics *set, const pmk_metrics_info *info, int metric, int event)
{
    double *amounts = cli_allocate((size_t)info->event_count, sizeof *amounts);
    pmk_metric_value *values = cli_allocate((size_t)info->metric_count, sizeof *values);
    amounts[event] = 1;
    pmk_status status =
        pmk_metrics_evaluate(set, amounts, NULL, values, (size_t)info->metric_count);
    double weight = status == PMK_OK ? values[metric].value : NAN;
    free(values);
    free(amounts);
    return weight;
}

static bool read_terms(const pmk_context *context, int core, pmk_metrics *set,
                       struct preset *preset)
{
    pmk_metrics_info info = {.size = sizeof info};
    pmk_metric_info about = {.size = sizeof about};
    int metric = 0;
    while (pmk_metrics_metric(set, metric, &about) == PMK_OK && about.pmu != core)
        metric++;
    if (pmk_metrics_get(set, &info) != PMK_OK || metric == info.metric_count)
        return false;
    for (int n = 0, event; (event = pmk_metrics_input(set, metric, n)) >= 0; n++) {
        pmk_metric_event input = {.size = sizeof input};
        double weight = weight_of(set, &info, metric, event);
        if (weight == 0)
            continue;
        if (weight != round(weight) || preset->count == MAX_TERMS ||
            pmk_metrics_event(set, event, &input) != PMK_OK ||
            !encode_for_papi(context, core, input.name, &preset->events[preset->count]))
            return false;
        preset->weights[preset->count++] = lround(weight);
    }
    return preset->count;
}

/* The watchdog and SMT may differ when the file is used, so the best case decides. */
static bool fits_the_counters(const pmk_context *context, const struct preset *preset)
{
    pmk_plan_options options = {.size = sizeof options,
                                .flags =
                                    PMK_PLAN_ONE_PASS | PMK_PLAN_SMT_OFF | PMK_PLAN_WATCHDOG_OFF};
    pmk_plan *plan = NULL;
    pmk_status status = pmk_plan_new(context, preset->events, preset->count, &options, &plan, NULL);
    pmk_plan_free(plan);
    return status == PMK_OK;
}

static bool make_preset(const pmk_context *context, int core, const char *definition,
                        struct preset *preset)
{
    pmk_metrics_options options = {.size = sizeof options, .flags = PMK_METRICS_NO_PLAN};
    pmk_metrics *set = NULL;
    preset->count = 0;
    bool made = pmk_metrics_new(context, definition, &options, &set, NULL) == PMK_OK &&
                read_terms(context, core, set, preset) && fits_the_counters(context, preset);
    pmk_metrics_free(set);
    return made;
}

/* What the first of the definition's counts that only approximates says of itself, or NULL. */
static const char *note_of(const pmk_context *context, int core, const char *definition)
{
    for (const char *word = definition; *word; word += strspn(word, " ")) {
        size_t length = strcspn(word, " ");
        pmk_metric_info metric = {.size = sizeof metric};
        for (uint64_t cursor = 0; pmk_metric_next(context, &cursor, &metric) == PMK_OK;)
            if (metric.pmu == core && metric.note && pmk_spells(word, length, metric.name))
                return metric.note;
        word += length;
    }
    return NULL;
}

static void print_preset(const char *definition, const struct preset *preset, const char *note)
{
    printf("PRESET,%.*s,", (int)strcspn(definition, " "), definition);
    if (preset->count == 1 && preset->weights[0] == 1) {
        fputs("NOT_DERIVED", stdout);
    } else {
        fputs("DERIVED_POSTFIX,", stdout);
        if (preset->weights[0] < 0)
            fputs("0|", stdout);
        for (size_t i = 0; i < preset->count; i++) {
            printf("N%d|", (int)i);
            if (labs(preset->weights[i]) != 1)
                printf("%ld|*|", labs(preset->weights[i]));
            if (i || preset->weights[i] < 0)
                fputs(preset->weights[i] > 0 ? "+|" : "-|", stdout);
        }
    }
    for (size_t i = 0; i < preset->count; i++)
        printf(",%s", preset->events[i].name);
    if (note) {
        fputs(",NOTE,\"", stdout);
        /* PAPI would cut the note at a comma. */
        for (const char *c = note; *c; c++)
            if (*c != ',')
                putchar(*c);
        putchar('"');
    }
    putchar('\n');
}

static void print_heading(const pmk_pmu_info *core)
{
    printf("# PAPI's presets for %s, from pmukit's portable counts.\n"
           "# Name this file in PAPI_CSV_EVENT_FILE, and run PAPI on pmukit's libpfm.so.4.\n",
           core->title);
    if (core->kernel_pmu && strcmp(core->kernel_pmu, "cpu_core") == 0)
        puts("# They count on the big cores only, so keep the program on those.");
    printf("CPU,%s\n", core->name);
    if (core->known_as)
        printf("CPU,%s\n", core->known_as);
}

int list_papi_presets(const struct cli *cli)
{
    if (cli->json || cli->argument_count)
        return cli_usage_error("--papi-presets writes PAPI's own format, and takes no pattern");
    int core = main_core(cli->context);
    if (core < 0)
        return cli_fail("this machine has no core PMU; name a CPU with --cpuid");
    pmk_pmu_info info = cli_pmu_info(cli->context, core);
    struct preset *preset = cli_allocate(1, sizeof *preset);
    const char *printed = NULL; /* the line of the last preset */
    for (const char *line = list_papi_formulas; *line; line += strspn(line, "\r\n")) {
        size_t length = strcspn(line, "\r\n");
        char *definition = cli_copy(line, length);
        bool is_repeat = printed && strncmp(printed, line, strcspn(line, "=")) == 0;
        if (*line != '#' && !is_repeat && make_preset(cli->context, core, definition, preset)) {
            if (!printed)
                print_heading(&info);
            printed = line;
            print_preset(definition, preset, note_of(cli->context, core, definition));
        }
        free(definition);
        line += length;
    }
    free(preset);
    return printed ? CLI_OK : cli_fail("%s has no portable counts of its own events", info.name);
}
