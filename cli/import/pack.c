/* Compiles the imported models into a pack, and says what went where. */
#include "import/data.h"
#include "import/import.h"

/* A pack is named after its one core model, else after what the uncore models share, else after
 * the folder or file that it came from. Importing the same again thus replaces it. */
static char *pack_name(const struct cli *cli, const struct import_models *models)
{
    const struct import_model *first = models->items, *last = first + models->count - 1;
    const struct import_model *core = NULL;
    size_t cores = 0, shared = 0;
    for (const struct import_model *model = first; model <= last; model++) {
        cores += !model->unit;
        core = model->unit ? core : model;
    }
    if (cores == 1 || first == last)
        return import_format("%s", core ? core->name : first->name);
    for (size_t i = 0; first->name[i] && first->name[i] == last->name[i]; i++)
        shared = first->name[i] == '_' ? i : shared;
    if (shared && first->input->format != IMPORT_ARM && first->input->format != IMPORT_LINUX)
        return cli_copy(first->name, shared);
    char *path = import_real_path(cli->arguments[0]);
    const char *base = import_base_name(path);
    char *name = import_identifier(base, strnlen(base, IMPORT_MAX_MODEL_NAME));
    free(path);
    return name;
}

/* The vendor's key for the field that a compiler's message is about. */
static const char *key_at_fault(const struct import_event *event, const char *message)
{
    for (size_t i = 0; i < event->field_count; i++) {
        char *term = import_format("\"%s=", event->fields[i].name);
        bool is_it = strstr(message, term) != NULL;
        free(term);
        if (is_it)
            return event->fields[i].key;
    }
    return strstr(message, "counters") ? "Counter" : "EventName";
}

/* The compiler knows the layouts, and so which values do not fit. It gives the line; this finds
 * the vendor's event that the line came from. */
static int report_fault(const struct import_models *models, const char *text,
                        const pmk_error *error)
{
    const char *line = text + error->start, *head = line;
    char name[IMPORT_WORD_SIZE];
    if (error->code != PMK_ERR_DATA || !error->length || !import_line_has(line, 0, "name") ||
        !import_line_word(line, 1, name))
        return cli_report(error, NULL);
    while (head > text && (head[-1] != '\n' || *head == ' '))
        head--;
    const char *cause = strstr(error->message, ": ");
    for (size_t i = 0; cause && i < models->count; i++) {
        const struct import_name *found = import_find_name(&models->items[i], name);
        if (found && import_line_has(head, 1, models->items[i].name))
            return cli_fail("%s: event %s: %s: %s", found->input->path, name,
                            key_at_fault(found->event, cause), cause + 2);
    }
    return cli_report(error, NULL);
}

static int print_summary(const struct cli *cli, const struct import_models *models,
                         const char *path)
{
    json_t *list = json_array();
    for (const struct import_model *model = models->items; model < models->items + models->count;
         model++) {
        json_array_append_new(list, json_pack("{s:s,s:I}", "pmu", model->name, "events",
                                              (json_int_t)model->names.count));
        if (!cli->json)
            printf("%-32s %5lu event%s\n", model->name, (unsigned long)model->names.count,
                   model->names.count == 1 ? "" : "s");
    }
    if (cli->json)
        return cli_json_print(stdout,
                              json_pack("{s:o,s:o}", "pack", cli_json_text(path), "pmus", list));
    json_decref(list);
    fputs("wrote ", stdout);
    cli_put(stdout, CLI_PLAIN, path);
    putchar('\n');
    return CLI_OK;
}

static int choose_path(const struct cli *cli, const struct import_models *models, char **path)
{
    const char *output = cli_option(cli, "output");
    if (output) {
        *path = import_format("%s", output);
        return CLI_OK;
    }
    char folder[PMK_MAX_PACK_PATH];
    pmk_error error;
    if (pmk_pack_folder(folder, sizeof folder, &error) != PMK_OK)
        return cli_report(&error, NULL);
    char *name = pack_name(cli, models);
    *path = import_format("%s/%s.pack", folder, name);
    free(name);
    return CLI_OK;
}

int import_write_pack(const struct cli *cli, const struct import_models *models)
{
    struct import_text text = {0};
    char *path = NULL;
    pmk_error error;
    int status = import_pack_source(models, &text);
    if (status == CLI_OK)
        status = choose_path(cli, models, &path);
    if (status == CLI_OK && pmk_pack_write(path, text.bytes, text.length, &error) != PMK_OK)
        status = report_fault(models, text.bytes, &error);
    if (status == CLI_OK)
        status = print_summary(cli, models, path);
    free(text.bytes);
    free(path);
    return status;
}
