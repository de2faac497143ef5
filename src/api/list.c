/* The public lists of events: the strings that the list scanner finds, kept with their groups. */
#include "syntax/list.h"
#include "base/sized.h"

#include <errno.h>
#include <pmukit/encode.h>
#include <pmukit/list.h>
#include <stdio.h>
#include <stdlib.h>

struct details {
    char *label;
    const char *file;
    int line;
};

struct file_name {
    struct file_name *next;
    char text[];
};

/* The strings and the groups are arrays of their own, since counting takes them so. */
struct pmk_event_list {
    char **events;
    int *groups;
    struct details *details;
    size_t count, capacity;
    int group_count;
    struct file_name *files;
};

pmk_status pmk_event_list_new(pmk_event_list **list, pmk_error *error)
{
    if (!list)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    *list = calloc(1, sizeof **list);
    return *list ? PMK_OK : pmk_fail_memory(error);
}

static void truncate_list(pmk_event_list *list, size_t count)
{
    for (; list->count > count; list->count--) {
        free(list->events[list->count - 1]);
        free(list->details[list->count - 1].label);
    }
}

static void free_items(pmk_event_list *list)
{
    truncate_list(list, 0);
    free(list->events);
    free(list->groups);
    free(list->details);
}

void pmk_event_list_free(pmk_event_list *list)
{
    if (!list)
        return;
    free_items(list);
    for (struct file_name *name = list->files, *next; name; name = next) {
        next = name->next;
        free(name);
    }
    free(list);
}

static char *join(struct pmk_input head, struct pmk_input tail)
{
    char *text = malloc(head.length + tail.length + 1);
    if (text) {
        memcpy(text, head.bytes, head.length);
        memcpy(text + head.length, tail.bytes, tail.length);
        text[head.length + tail.length] = '\0';
    }
    return text;
}

#define NOTHING ((struct pmk_input){"", 0})

static bool make_room(pmk_event_list *list)
{
    if (list->count < list->capacity)
        return true;
    size_t capacity = 2 * list->capacity + 16;
    char **events = realloc(list->events, capacity * sizeof *events);
    list->events = events ? events : list->events;
    int *groups = realloc(list->groups, capacity * sizeof *groups);
    list->groups = groups ? groups : list->groups;
    struct details *details = realloc(list->details, capacity * sizeof *details);
    list->details = details ? details : list->details;
    list->capacity = events && groups && details ? capacity : list->capacity;
    return list->count < list->capacity;
}

/* Takes over `event`, which is NULL for want of memory. */
static pmk_status append(pmk_event_list *list, char *event, int group, struct details details,
                         pmk_error *error)
{
    struct pmk_syntax syntax;
    bool full = list->count == PMK_MAX_LIST_EVENTS;
    struct pmk_input label =
        event && !pmk_scan(event, &syntax, NULL) ? pmk_label_of(&syntax) : NOTHING;
    if (full || !event || !make_room(list) ||
        (!(details.label = label.length ? join(label, NOTHING) : NULL) && label.length)) {
        free(event);
        return full ? pmk_fail(error, PMK_ERR_LIMIT, "more events than the limit of %d",
                               PMK_MAX_LIST_EVENTS)
                    : pmk_fail_memory(error);
    }
    list->events[list->count] = event;
    list->groups[list->count] = group;
    list->details[list->count++] = details;
    return PMK_OK;
}

static pmk_status add_to_members(pmk_event_list *list, struct pmk_input modifiers, pmk_error *error)
{
    for (size_t i = list->count; modifiers.length && i-- && list->groups[i] == list->group_count;) {
        char *own = list->events[i];
        char *whole = join((struct pmk_input){own, strlen(own)}, pmk_member_suffix(own, modifiers));
        if (!whole)
            return pmk_fail_memory(error);
        list->events[i] = whole;
        free(own);
    }
    return PMK_OK;
}

static pmk_status add_tokens(pmk_event_list *list, struct pmk_list_scanner *scanner,
                             const char *file, pmk_error *error)
{
    struct pmk_list_token token;
    pmk_status status;
    while (!(status = pmk_next_in_list(scanner, &token, error)) && token.kind != PMK_LIST_END) {
        struct details details = {.file = file, .line = file ? (int)scanner->newlines + 1 : 0};
        if (token.kind == PMK_LIST_OPEN)
            list->group_count++;
        else if (token.kind == PMK_LIST_CLOSE)
            status = add_to_members(list, token.text, error);
        else
            status = append(list, join(token.text, NOTHING), scanner->brace ? list->group_count : 0,
                            details, error);
        if (status == PMK_ERR_LIMIT && error) {
            error->start = (size_t)(token.text.bytes - scanner->text.bytes);
            error->length = 1;
        }
        if (status)
            break;
    }
    return status;
}

static pmk_status add_text(pmk_event_list *list, const char *text, const char *file,
                           pmk_error *error)
{
    struct pmk_list_scanner scanner = {.text = {text, strnlen(text, PMK_MAX_LIST_BYTES + 1)},
                                       .has_comments = file};
    if (scanner.text.length > PMK_MAX_LIST_BYTES)
        return pmk_fail(error, PMK_ERR_LIMIT, "the list is longer than %d MiB",
                        PMK_MAX_LIST_BYTES >> 20);
    size_t count = list->count;
    int group_count = list->group_count;
    pmk_status status = add_tokens(list, &scanner, file, error);
    if (!status && list->count == count) {
        status = pmk_fail(error, PMK_ERR_SYNTAX, "%s",
                          file ? "it names no event" : "the event string is empty");
        pmk_hint(error, "`pmukit list` shows the events");
    }
    if (status) {
        truncate_list(list, count);
        list->group_count = group_count;
    }
    return status;
}

pmk_status pmk_event_list_add_contents(pmk_event_list *list, const char *text, const char *name,
                                       pmk_error *error)
{
    if (!list || !text || !name)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    struct file_name *kept = malloc(sizeof *kept + strlen(name) + 1);
    if (!kept)
        return pmk_fail_memory(error);
    memcpy(kept->text, name, strlen(name) + 1);
    kept->next = list->files;
    list->files = kept;
    return add_text(list, text, kept->text, error);
}

/* Reads one byte past the limit, so that a longer file is refused and not cut. NULL for want of
 * memory. The block grows with the file: once glibc has freed a large one, it keeps blocks up to
 * that size on the heap, which would change the page faults of the program that we measure. */
static char *read_to_limit(FILE *file, size_t *length)
{
    char *text = NULL;
    *length = 0;
    for (size_t room = 4096;; room *= 2) {
        room = room > PMK_MAX_LIST_BYTES ? PMK_MAX_LIST_BYTES + 1 : room;
        char *grown = realloc(text, room + 1);
        if (!grown) {
            free(text);
            return NULL;
        }
        text = grown;
        *length += fread(text + *length, 1, room - *length, file);
        if (*length < room || *length > PMK_MAX_LIST_BYTES)
            return text;
    }
}

static pmk_status read_file(const char *path, char **text, pmk_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return pmk_fail_system(error, PMK_ERR_SYSTEM, errno, "cannot read %.300s", path);
    size_t length;
    *text = read_to_limit(file, &length);
    int failure = ferror(file) ? errno : 0;
    fclose(file);
    if (!*text)
        return pmk_fail_memory(error);
    (*text)[length] = '\0';
    if (failure)
        return pmk_fail_system(error, PMK_ERR_SYSTEM, failure, "cannot read %.300s", path);
    if (strlen(*text) == length)
        return PMK_OK;
    pmk_error_set(error, PMK_ERR_SYNTAX, (struct pmk_span){0}, 0,
                  "%.300s holds a zero byte, as UTF-16 and binary files do", path);
    pmk_hint(error, "save it as UTF-8");
    return PMK_ERR_SYNTAX;
}

/* The caller has not seen the file's text, so a place in it becomes a line in the message. */
static void name_the_line(const char *path, const char *text, pmk_error *error)
{
    size_t line = 1;
    for (size_t i = 0; i < error->start; i++)
        line += text[i] == '\n';
    pmk_error said = *error;
    if (said.length)
        pmk_error_set(error, said.code, (struct pmk_span){0}, 0, "%.300s:%zu: %s", path, line,
                      said.message);
    else
        pmk_error_set(error, said.code, (struct pmk_span){0}, 0, "%.300s: %s", path, said.message);
    pmk_hint(error, "%s", said.hint);
}

pmk_status pmk_event_list_add(pmk_event_list *list, const char *text, pmk_error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (!list || !text)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    if (text[0] != '@')
        return add_text(list, text, NULL, error);
    char *contents = NULL;
    pmk_status status = read_file(text + 1, &contents, error);
    if (!status) {
        const char *start = contents + (strncmp(contents, byte_order_mark, 3) ? 0 : 3);
        status = pmk_event_list_add_contents(list, start, text + 1, error);
        if (status && error)
            name_the_line(text + 1, start, error);
    }
    free(contents);
    return status;
}

/* Sets `count` to 0 for a string that is no pattern of tracepoints, or fits none. */
static pmk_status match_pattern(const pmk_context *context, const char *event,
                                pmk_encoding **matches, size_t *count, pmk_error *error)
{
    pmk_status status = strpbrk(event, "*?")
                            ? pmk_encode_all(context, event, NULL, NULL, 0, count, NULL)
                            : PMK_ERR_UNKNOWN_EVENT;
    if (status == PMK_ERR_TOO_SMALL) {
        *matches = malloc(*count * sizeof **matches);
        status = *matches ? pmk_encode_all(context, event, NULL, *matches, *count, count, NULL)
                          : PMK_ERR_NO_MEMORY;
    }
    if (status || !*matches || !((*matches)->flags & PMK_EVENT_TRACEPOINT))
        *count = 0;
    return status == PMK_ERR_NO_MEMORY ? pmk_fail_memory(error) : PMK_OK;
}

/* The SUBSYSTEM:NAME in a tracepoint's string. */
static struct pmk_input tracepoint_in(const char *event)
{
    struct pmk_syntax syntax;
    pmk_scan(event, &syntax, NULL);
    return pmk_between(syntax.name.bytes, pmk_end_of(pmk_tracepoint_name(&syntax).name));
}

static pmk_status append_matches(pmk_event_list *to, const pmk_event_list *from, size_t index,
                                 const pmk_context *context, pmk_error *error)
{
    const char *event = from->events[index], *end = event + strlen(event);
    pmk_encoding *matches = NULL;
    size_t count;
    pmk_status status = match_pattern(context, event, &matches, &count, error);
    for (size_t i = 0; !status && i < (count ? count : 1); i++)
        status = append(to,
                        count ? join(tracepoint_in(matches[i].name),
                                     pmk_between(pmk_end_of(tracepoint_in(event)), end))
                              : join(pmk_between(event, end), NOTHING),
                        from->groups[index], from->details[index], error);
    free(matches);
    return status;
}

pmk_status pmk_event_list_expand(pmk_event_list *list, const pmk_context *context, pmk_error *error)
{
    if (!list || !context)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    pmk_event_list expanded = {.group_count = list->group_count, .files = list->files};
    pmk_status status = PMK_OK;
    for (size_t i = 0; i < list->count && !status; i++)
        status = append_matches(&expanded, list, i, context, error);
    free_items(status ? &expanded : list);
    if (!status)
        *list = expanded;
    return status;
}

size_t pmk_event_list_count(const pmk_event_list *list)
{
    return list ? list->count : 0;
}

const char *const *pmk_event_list_events(const pmk_event_list *list)
{
    return list ? (const char *const *)list->events : NULL;
}

const int *pmk_event_list_groups(const pmk_event_list *list)
{
    return list ? list->groups : NULL;
}

pmk_status pmk_event_list_get(const pmk_event_list *list, size_t index, pmk_event_list_item *item)
{
    if (!list || index >= list->count)
        return PMK_ERR_ARGUMENT;
    const struct details *details = &list->details[index];
    pmk_event_list_item ours = {sizeof ours,   list->events[index], details->label,
                                details->file, details->line,       list->groups[index]};
    return pmk_sized_write(item, &ours, sizeof ours);
}
