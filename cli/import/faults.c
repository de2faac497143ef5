/* Only the compiler knows the layouts, and so which terms do not fit them. It names the line of the
 * pack's text; this finds the vendor's event that the line came from. */
#include "compile/parsed.h"
#include "import/import.h"

/* The vendor's field that a compiler's message is about, or NULL. */
static const struct import_field *field_at_fault(const struct import_event *event,
                                                 const char *cause)
{
    for (size_t i = 0; i < event->field_count; i++) {
        char *term = import_format("\"%s=", event->fields[i].name);
        bool is_it = strstr(cause, term) != NULL;
        free(term);
        if (is_it)
            return &event->fields[i];
    }
    return NULL;
}

/* Whether an event sets this field, or with NULL has the same filter as `example`. */
static bool needs(const struct import_event *event, const struct import_field *field,
                  const struct import_event *example)
{
    for (size_t i = 0; field && i < event->field_count; i++)
        if (strcmp(event->fields[i].name, field->name) == 0)
            return event == example || event->fields[i].value;
    return !field && event->filter && strcmp(event->filter, example->filter) == 0;
}

static void leave_out(struct import_model *model, struct import_name example,
                      const struct import_field *field)
{
    size_t kept = 0;
    for (size_t i = 0; i < model->names.count; i++) {
        if (needs(model->names.items[i].event, field, example.event))
            free(model->names.items[i].terms);
        else
            model->names.items[kept++] = model->names.items[i];
    }
    cli_warn("%s: event %s is left out: %s: this release cannot set %.80s on %s",
             example.input->path, example.event->name, field ? field->key : "Filter",
             field ? "it" : example.event->filter, model->name);
    if (model->names.count - kept > 1)
        cli_warn("%s: %lu events in all are left out for that", example.input->path,
                 (unsigned long)(model->names.count - kept));
    model->names.count = kept;
}

static int settle(struct import_model *model, const struct import_name *name, const char *cause)
{
    const struct import_field *field = field_at_fault(name->event, cause);
    if ((strstr(cause, "has no meaning") || strstr(cause, "has no modifier")) &&
        (field || name->event->filter)) {
        leave_out(model, *name, field);
        return CLI_OK;
    }
    const char *key = field ? field->key : strstr(cause, "counters") ? "Counter" : "EventName";
    return cli_fail("%s: event %s: %s: %s", name->input->path, name->event->name, key, cause);
}

/* The model whose vendor name `name` is on the line at `start`. A line may serve several models, of
 * which the message may name one. */
static struct import_model *model_at_fault(struct import_models *models,
                                           const struct pmk_parsed *parsed, const char *start,
                                           const char *cause, const struct import_name **name)
{
    struct import_model *found = NULL;
    for (struct import_model *it = models->items; it < models->items + models->count; it++) {
        char *subject = import_format("%s has ", it->name);
        bool may_be_it = !found || strncmp(cause, subject, strlen(subject)) == 0;
        for (size_t i = 0; may_be_it && i < it->names.count; i++) {
            const struct pmk_line *line =
                pmk_parsed_name(parsed, it->name, it->names.items[i].event->name);
            if (line && line->start >= start && line->start + line->length == strchr(start, '\n')) {
                found = it;
                *name = &it->names.items[i];
            }
        }
        free(subject);
    }
    return found;
}

int import_settle_fault(struct import_models *models, const char *text, const pmk_error *error)
{
    const char *cause = strstr(error->message, ": ");
    struct pmk_parsed *parsed = NULL;
    if (error->code != PMK_ERR_DATA || !error->length || !cause ||
        pmk_parse_text(&(struct pmk_source_file){"text", text, strlen(text)}, &parsed, NULL) !=
            PMK_OK)
        return cli_report(error, NULL);
    const struct import_name *name = NULL;
    struct import_model *model =
        model_at_fault(models, parsed, text + error->start, cause + 2, &name);
    pmk_free_parsed(parsed);
    if (!model)
        return cli_report(error, NULL);
    if (settle(model, name, cause + 2) != CLI_OK)
        return CLI_FAILED;
    for (size_t i = 0; i < models->count; i++)
        if (models->items[i].names.count)
            return CLI_OK;
    return cli_fail("%s: none of its events can be imported", model->input->path);
}
