#include "common/events.h"

#include "common/memory.h"
#include "common/text_file.h"

#include <stdlib.h>

/* Spreadsheets and scripts put quotes around names. */
static const char padding[] = " \"'";
/* They also save a row with tabs or semicolons. */
static const char commas[] = ",;\t";

struct reader {
    struct cli_events *events;
    const char *at;
    const char *line; /* the start of the line that `at` is in */
    struct cli_place place;
    struct {
        const char *brace, *line; /* NULL outside a group */
        struct cli_place place;
        size_t first; /* its first event */
    } group;
};

/* Reports a fault at the reader's position. */
static int refuse(const struct reader *reader, pmk_status code, const char *message)
{
    pmk_error error;
    struct pmk_span span = {(uint32_t)(reader->at - reader->line), 1};
    pmk_error_set(&error, code, span, 0, "%s", message);
    char *line = cli_copy(reader->line, strcspn(reader->line, "\n"));
    cli_show_error(&error, line, reader->place);
    free(line);
    return CLI_FAILED;
}

/* The slash in a breakpoint, as in mem:0x1000/8, comes before a length and has no partner. */
static bool starts_length(const char *word, const char *slash)
{
    return pmk_spells(word, 4, "mem:") && slash[1] >= '0' && slash[1] <= '9';
}

/* Reads up to the next separator, and gives the length less any padding. Between perf's slashes, a
 * comma separates terms, not events. */
static size_t read_word(struct reader *reader)
{
    const char *word = reader->at, *end = word;
    bool in_terms = false;
    for (; *end && *end != '\n' && !(*end == '#' && reader->place.file); end++) {
        if (*end == '/' && (in_terms || !starts_length(word, end)))
            in_terms = !in_terms;
        else if (!in_terms && (strchr(commas, *end) || strchr("{}", *end)))
            break;
    }
    reader->at = end;
    while (end > word && strchr(padding, end[-1]))
        end--;
    return (size_t)(end - word);
}

static int read_event(struct reader *reader)
{
    struct cli_events *events = reader->events;
    if (events->count == CLI_MAX_EVENTS) {
        char message[64];
        snprintf(message, sizeof message, "more events than the limit of %d", CLI_MAX_EVENTS);
        return refuse(reader, PMK_ERR_LIMIT, message);
    }
    const char *word = reader->at;
    size_t length = read_word(reader);
    if (*reader->at == '{')
        return refuse(reader, PMK_ERR_SYNTAX, "a comma is missing before this group");
    events->items =
        cli_grow(events->items, &events->capacity, events->count + 1, sizeof *events->items);
    events->items[events->count++] = (struct cli_event){
        cli_copy(word, length), reader->group.brace ? events->group_count : 0, reader->place};
    return CLI_OK;
}

static int open_group(struct reader *reader)
{
    if (reader->group.brace)
        return refuse(reader, PMK_ERR_SYNTAX, "a group cannot hold another group");
    reader->group.brace = reader->at++;
    reader->group.line = reader->line;
    reader->group.place = reader->place;
    reader->group.first = reader->events->count;
    reader->events->group_count++;
    return CLI_OK;
}

/* `modifiers` starts with a colon, which perf's pmu/terms/ form does without. */
static void add_modifiers(struct cli_event *event, const char *modifiers, size_t length)
{
    size_t own = strlen(event->text),
           skipped = strchr(event->text, '/') && !pmk_spells(event->text, 4, "mem:");
    char *text = cli_allocate(own + length + 1, 1);
    memcpy(text, event->text, own + 1);
    memcpy(text + own, modifiers + skipped, length - skipped);
    free(event->text);
    event->text = text;
}

/* Modifiers after the brace, as in {a,b}:u, go to every member. */
static int close_group(struct reader *reader)
{
    enum { MAX_MODIFIERS = 128 };
    struct cli_events *events = reader->events;
    if (!reader->group.brace)
        return refuse(reader, PMK_ERR_SYNTAX, "this brace closes no group");
    if (reader->group.first == events->count)
        return refuse(reader, PMK_ERR_SYNTAX, "this group is empty");
    reader->group.brace = NULL;
    const char *modifiers = ++reader->at;
    size_t length = read_word(reader);
    if (length && (*modifiers != ':' || length > MAX_MODIFIERS)) {
        reader->at = modifiers;
        return refuse(reader, PMK_ERR_SYNTAX,
                      "only a comma, or a few modifiers such as :u, may follow a group");
    }
    for (size_t i = reader->group.first; length && i < events->count; i++)
        add_modifiers(&events->items[i], modifiers, length);
    return CLI_OK;
}

static int read_next(struct reader *reader)
{
    char c = *reader->at;
    if (c == '{')
        return open_group(reader);
    if (c == '}')
        return close_group(reader);
    if (c == '#' && reader->place.file) {
        reader->at += strcspn(reader->at, "\n");
    } else if (c == '\n') {
        reader->line = ++reader->at;
        reader->place.line += reader->place.file != NULL;
    } else if (strchr(commas, c) || strchr(padding, c)) {
        reader->at++;
    } else {
        return read_event(reader);
    }
    return CLI_OK;
}

static int read_list(struct cli_events *events, const char *text, const char *file)
{
    struct reader reader = {events, text, text, {file, file != NULL}, {0}};
    size_t before = events->count;
    while (*reader.at)
        if (read_next(&reader) != CLI_OK)
            return CLI_FAILED;
    if (reader.group.brace) {
        reader.at = reader.group.brace;
        reader.line = reader.group.line;
        reader.place = reader.group.place;
        return refuse(&reader, PMK_ERR_SYNTAX, "this group is never closed");
    }
    if (events->count > before)
        return CLI_OK;
    pmk_error error;
    pmk_error_set(&error, PMK_ERR_SYNTAX, (struct pmk_span){0, 0}, 0,
                  file ? "it names no event" : "the event string is empty");
    pmk_hint(&error, "`pmukit list` shows the events");
    cli_show_error(&error, NULL, (struct cli_place){file, 0});
    return CLI_FAILED;
}

int cli_events_add(struct cli_events *events, const char *argument)
{
    if (strcmp(argument, "@") == 0)
        return cli_usage_error("@ needs a file's name, as in @events.txt");
    const char *file;
    char *text = cli_read_argument(argument, &file);
    int status = text ? read_list(events, text, file) : CLI_FAILED;
    free(text);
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
    for (size_t i = 0; i < events->count; i++)
        free(events->items[i].text);
    free(events->items);
    *events = (struct cli_events){0};
}
