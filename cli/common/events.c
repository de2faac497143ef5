/* Reads arguments and files for the library's list parser, and shows its refusals. */
#include "common/events.h"

#include "common/memory.h"
#include "common/text_file.h"

#include <stdlib.h>

/* Shows the line of `text` that the error's span is in. */
static int refuse(pmk_error *error, const char *text, const char *file)
{
    const char *line = text, *fault = text + error->start;
    struct cli_place place = {file, file && error->length};
    for (const char *at = text; at < fault; at++) {
        line = *at == '\n' ? at + 1 : line;
        place.line += file && *at == '\n';
    }
    error->start = (size_t)(fault - line);
    char *shown = error->length ? cli_copy(line, strcspn(line, "\n")) : NULL;
    cli_show_error(error, shown, place);
    free(shown);
    return CLI_FAILED;
}

static char *copy(const char *text)
{
    return text ? cli_copy(text, strlen(text)) : NULL;
}

static int append(struct cli_events *events, const pmk_event_list_item *item, int group,
                  struct cli_place place)
{
    if (events->count == PMK_MAX_LIST_EVENTS)
        return cli_fail("more events than the limit of %d", PMK_MAX_LIST_EVENTS);
    events->items =
        cli_grow(events->items, &events->capacity, events->count + 1, sizeof *events->items);
    events->items[events->count++] =
        (struct cli_event){copy(item->event), group, place, copy(item->label)};
    events->group_count = group > events->group_count ? group : events->group_count;
    return CLI_OK;
}

int cli_events_add(struct cli_events *events, const char *argument)
{
    if (strcmp(argument, "@") == 0)
        return cli_usage_error("@ needs a file's name, as in @events.txt");
    const char *file;
    char *text = cli_read_argument(argument, &file);
    if (!text)
        return CLI_FAILED;
    pmk_event_list *list = NULL;
    pmk_event_list_item item = {.size = sizeof item};
    pmk_error error;
    int status = CLI_OK, earlier = events->group_count;
    if (pmk_event_list_new(&list, &error) ||
        (file ? pmk_event_list_add_contents(list, text, file, &error)
              : pmk_event_list_add(list, text, &error)))
        status = refuse(&error, text, file);
    for (size_t i = 0; status == CLI_OK && !pmk_event_list_get(list, i, &item); i++)
        status = append(events, &item, item.group ? earlier + item.group : 0,
                        (struct cli_place){file, (size_t)item.line});
    pmk_event_list_free(list);
    free(text);
    return status;
}

int cli_events_expand(struct cli_events *events, const pmk_context *context)
{
    struct cli_events given = *events;
    int status = CLI_OK;
    *events = (struct cli_events){0};
    for (size_t n = 0; n < given.count && status == CLI_OK; n++) {
        const struct cli_event *event = &given.items[n];
        pmk_event_list *list = NULL;
        pmk_event_list_item item = {.size = sizeof item};
        pmk_error error;
        /* The leading comma keeps a string that starts with @ from being read as a file's name. */
        char *text = cli_allocate(strlen(event->text) + 2, 1);
        snprintf(text, strlen(event->text) + 2, ",%s", event->text);
        if (pmk_event_list_new(&list, &error) || pmk_event_list_add(list, text, &error) ||
            pmk_event_list_expand(list, context, &error))
            status = cli_report(&error, NULL);
        for (size_t i = 0; status == CLI_OK && !pmk_event_list_get(list, i, &item); i++)
            status = append(events, &item, event->group, event->place);
        pmk_event_list_free(list);
        free(text);
    }
    cli_events_free(&given);
    return status;
}

int cli_events_from_arguments(struct cli_events *events, const struct cli *cli)
{
    if (!cli->argument_count)
        return cli_usage_error("%s needs at least one event", cli->command->name);
    int status = CLI_OK;
    for (size_t i = 0; i < cli->argument_count && status == CLI_OK; i++)
        status = cli_events_add(events, cli->arguments[i]);
    return status;
}

void cli_events_free(struct cli_events *events)
{
    for (size_t i = 0; i < events->count; i++) {
        free(events->items[i].text);
        free(events->items[i].label);
    }
    free(events->items);
    *events = (struct cli_events){0};
}
