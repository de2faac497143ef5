/* Compiles the imported models into a pack, and says what went where. */
#include "import/data.h"
#include "import/earlier.h"
#include "import/metrics/metrics.h"

/* A pack is named after its one core model, else after what the uncore models share, else after
 * the folder or file that it came from. Importing the same again thus adds to it. */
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

static json_t *packs_added_to(const struct import_models *models,
                              const struct import_earlier *earlier)
{
    json_t *paths = json_array();
    for (size_t i = 0; i < earlier->count; i++)
        if (import_overrides(models, &earlier->items[i]))
            json_array_append_new(paths, cli_json_text(earlier->items[i].path));
    return paths;
}

static void print_path(const char *words, const char *path)
{
    fputs(words, stdout);
    cli_put(stdout, CLI_PLAIN, path);
    putchar('\n');
}

static int print_summary(const struct cli *cli, const struct import_models *models,
                         const struct import_earlier *earlier, const char *path)
{
    json_t *list = json_array(), *kept = packs_added_to(models, earlier);
    for (const struct import_model *model = models->items; model < models->items + models->count;
         model++) {
        json_array_append_new(list, json_pack("{s:s,s:I}", "pmu", model->name, "events",
                                              (json_int_t)model->names.count));
        if (!cli->json)
            printf("%-32s %5lu event%s\n", model->name, (unsigned long)model->names.count,
                   model->names.count == 1 ? "" : "s");
    }
    if (cli->json)
        return cli_json_print(stdout, json_pack("{s:o,s:o,s:o}", "pack", cli_json_text(path),
                                                "pmus", list, "kept_from", kept));
    for (size_t i = 0; i < json_array_size(kept); i++)
        print_path("kept the other events of ", json_string_value(json_array_get(kept, i)));
    print_path("wrote ", path);
    json_decref(list);
    json_decref(kept);
    return CLI_OK;
}

static bool is_same_file(const char *a, const char *b)
{
    char *first = import_real_path(a), *second = import_real_path(b);
    bool is_same = strcmp(first, second) == 0;
    free(first);
    free(second);
    return is_same;
}

/* `installs` says whether the pack goes to the folder of packs, where it meets the others. */
static int choose_path(const struct cli *cli, const struct import_models *models, char **path,
                       bool *installs)
{
    const char *output = cli_option(cli, "output");
    char folder[PMK_MAX_PACK_PATH];
    pmk_error error;
    *installs = pmk_pack_folder(folder, sizeof folder, &error) == PMK_OK;
    if (!output && !*installs)
        return cli_report(&error, NULL);
    if (!output) {
        char *name = pack_name(cli, models);
        *path = import_format("%s/%s.pack", folder, name);
        free(name);
        return CLI_OK;
    }
    *path = import_format("%s", output);
    char *parent = import_parent(output);
    *installs = *installs && parent && is_same_file(parent, folder);
    free(parent);
    for (size_t i = 0; i < cli->argument_count; i++)
        if (is_same_file(output, cli->arguments[i]))
            return cli_usage_error("--output %s is an input, which the pack would replace", output);
    return CLI_OK;
}

/* Joins what the import adds with the earlier packs and the built-in data. The caller frees it. */
static int whole_text(const struct import_text *added, const struct import_earlier *earlier,
                      char **text)
{
    struct pmk_parsed *newest = NULL;
    pmk_error error;
    pmk_status status = pmk_parse_text(
        &(struct pmk_source_file){"text", added->bytes, added->length}, &newest, &error);
    const struct pmk_parsed **texts = cli_allocate(earlier->count + 1, sizeof(void *));
    texts[0] = newest;
    struct pmk_pack_sources sources = {import_built_in_data(), texts, 1, NULL};
    for (size_t i = 0; i < earlier->count; i++) {
        if (earlier->items[i].is_imported)
            texts[sources.count++] = earlier->items[i].text;
        if (earlier->items[i].is_replaced)
            sources.replaced = earlier->items[i].text;
    }
    if (status == PMK_OK)
        status = pmk_standalone_text(&sources, text, &error);
    pmk_free_parsed(newest);
    free(texts);
    return status == PMK_OK ? CLI_OK : cli_report(&error, NULL);
}

/* A core type that only an earlier pack gave has no files here, and Linux's copies of a vendor's
 * metrics do not replace the built-in ones. */
static void add_metrics(const struct cli *cli, const struct import_models *models,
                        struct import_text *text)
{
    struct import_models some = {0};
    for (const struct import_model *it = models->items; it < models->items + models->count; it++)
        if (it->names.count && !import_is_copy(it->input, it->name))
            *IMPORT_ADD(&some) = *it;
    import_add_metrics(text, (const char *const *)cli->arguments, cli->argument_count, &some);
    free(some.items);
}

/* Sets `again` if it has left events out, and the pack is still to be written. */
static int try_pack(const struct cli *cli, struct import_models *models,
                    const struct import_earlier *earlier, const char *path, bool *again)
{
    struct import_text added = {0};
    char *text = NULL;
    pmk_error error;
    int status = import_pack_source(models, earlier, &added);
    if (status == CLI_OK) {
        add_metrics(cli, models, &added);
        status = whole_text(&added, earlier, &text);
    }
    *again = status == CLI_OK && pmk_pack_write(path, text, strlen(text), &error) != PMK_OK;
    if (*again)
        status = import_settle_fault(models, text, &error);
    free(added.bytes);
    free(text);
    return status;
}

int import_write_pack(const struct cli *cli, struct import_models *models)
{
    struct import_earlier earlier = {0};
    char *path = NULL;
    bool installs = false;
    int status = choose_path(cli, models, &path, &installs);
    if (status == CLI_OK)
        status = import_open_earlier(path, installs, &earlier);
    if (status == CLI_OK)
        status = import_join_earlier_cores(&earlier, models);
    for (bool again = true; again && status == CLI_OK;)
        status = try_pack(cli, models, &earlier, path, &again);
    if (status == CLI_OK)
        status = print_summary(cli, models, &earlier, path);
    import_close_earlier(&earlier);
    free(path);
    return status;
}
