/* What the environment asks the regions to count, and where their file goes. */
#ifdef __linux__
#include "base/error.h"
#include "host/host.h"
#include "region/region.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_EVENTS "task-clock,page-faults,cycles,instructions"

bool pmk_regions_are_wanted(void)
{
    return pmk_host_getenv("PMUKIT_REGIONS") || pmk_host_getenv("PMUKIT_EVENTS") ||
           pmk_host_getenv("PMUKIT_METRICS");
}

/* The program may change its working folder before it exits. */
static char *absolute_folder(const char *folder)
{
    char *start = folder[0] == '/' ? NULL : getcwd(NULL, 0), *path;
    if (asprintf(&path, "%s%s%s", start ? start : "", start ? "/" : "", folder) < 0)
        path = NULL;
    free(start);
    return path;
}

static pmk_status read_levels(struct pmk_region_settings *settings, pmk_error *error)
{
    const char *text = pmk_host_getenv("PMUKIT_REGION_LEVELS");
    if (text && text[strspn(text, "ukh,")])
        return pmk_fail(error, PMK_ERR_VALUE, "PMUKIT_REGION_LEVELS is \"%.80s\", not u, k or uk",
                        text);
    settings->levels = (text && strchr(text, 'u') ? PMK_LEVEL_USER : 0) |
                       (text && strchr(text, 'k') ? PMK_LEVEL_KERNEL : 0) |
                       (text && strchr(text, 'h') ? PMK_LEVEL_HYPERVISOR : 0);
    return PMK_OK;
}

static pmk_status blame(const char *variable, pmk_status status, pmk_error *error)
{
    pmk_error cause = *error;
    if (status == PMK_OK)
        return PMK_OK;
    (void)pmk_fail(error, status, "%s: %s", variable, cause.message);
    pmk_hint(error, "%s", cause.hint);
    return status;
}

static pmk_status read_events(struct pmk_region_settings *settings, pmk_error *error)
{
    const char *text = pmk_host_getenv("PMUKIT_EVENTS");
    pmk_status status = pmk_event_list_new(&settings->list, error);
    if (status != PMK_OK || (!text && pmk_host_getenv("PMUKIT_METRICS")))
        return status;
    status = pmk_event_list_add(settings->list, text ? text : DEFAULT_EVENTS, error);
    if (status == PMK_OK)
        status = pmk_event_list_expand(settings->list, settings->context, error);
    return blame("PMUKIT_EVENTS", status, error);
}

static pmk_status read_metrics(struct pmk_region_settings *settings, pmk_error *error)
{
    const char *text = pmk_host_getenv("PMUKIT_METRICS");
    if (!text)
        return PMK_OK;
    settings->metric_list = strdup(text);
    if (!settings->metric_list)
        return pmk_fail_memory(error);
    pmk_metrics_options options = {
        .size = sizeof options, .scope = PMK_SCOPE_THREAD, .levels = settings->levels};
    return blame("PMUKIT_METRICS",
                 pmk_metrics_new(settings->context, text, &options, &settings->metrics, error),
                 error);
}

static pmk_status join_events(struct pmk_region_settings *settings, pmk_error *error)
{
    pmk_metrics_info set = {.size = sizeof set};
    if (settings->metrics)
        pmk_metrics_get(settings->metrics, &set);
    size_t count = settings->listed_count = pmk_event_list_count(settings->list);
    settings->events = calloc(count + (size_t)set.event_count + 1, sizeof *settings->events);
    settings->groups = calloc(count + (size_t)set.event_count + 1, sizeof *settings->groups);
    if (!settings->events || !settings->groups)
        return pmk_fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        settings->events[i] = pmk_event_list_events(settings->list)[i];
        settings->groups[i] = pmk_event_list_groups(settings->list)[i];
    }
    /* The events that are to be counted come first in a set of metrics. */
    pmk_metric_event event = {.size = sizeof event};
    for (int i = 0; i < set.event_count; i++) {
        if (pmk_metrics_event(settings->metrics, i, &event) != PMK_OK || event.pass < 0)
            break;
        settings->events[count] = event.name;
        settings->groups[count++] = event.group ? (int)settings->listed_count + event.group : 0;
    }
    settings->event_count = count;
    return PMK_OK;
}

void pmk_read_region_settings(struct pmk_region_settings *settings)
{
    pmk_error error = {0};
    const char *folder = pmk_host_getenv("PMUKIT_REGIONS"), *warning;
    settings->folder = absolute_folder(folder ? folder : ".");
    pmk_status status = pmk_context_new(NULL, &settings->context, &error);
    if (status == PMK_OK)
        status = read_levels(settings, &error);
    if (status == PMK_OK)
        status = read_events(settings, &error);
    if (status == PMK_OK)
        status = read_metrics(settings, &error);
    if (status == PMK_OK)
        status = join_events(settings, &error);
    if (status != PMK_OK)
        pmk_add_error_note(&error);
    settings->status = status;
    for (size_t i = 0; settings->context && (warning = pmk_context_warning(settings->context, i));
         i++)
        pmk_add_note(PMK_OK, "", "%s", warning);
}

void pmk_free_region_settings(struct pmk_region_settings *settings)
{
    free(settings->events);
    free(settings->groups);
    free(settings->folder);
    free(settings->metric_list);
    pmk_metrics_free(settings->metrics);
    pmk_event_list_free(settings->list);
    pmk_context_free(settings->context);
}
#endif
