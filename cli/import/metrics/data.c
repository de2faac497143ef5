/* Writes the metrics of data/vendor: one file for each format that the archives have. */
#include "base/replace.h"
#include "import/metrics/check.h"
#include "import/metrics/metrics.h"
#include "import/metrics/paths.h"
#include "import/metrics/readers.h"
#include "import/metrics/writer.h"

/* The words of a `metrics` line in data/sources.txt. */
enum { FORMAT, FILE_NAME, MODELS, PARENT, DETAIL };

static const char *const formats[] = {"intel", "arm", "linux"};

struct archives {
    const char *const *roots;
    size_t count;
    struct import_paths files; /* their JSON files */
};

struct model {
    const struct import_rule *rule;
    char *name;
    struct import_metric_set set;
    struct import_metrics_block block;
};

/* Arm's files of events have the same names as its telemetry specifications. */
static bool has_metrics(const char *path)
{
    json_t *document = import_load_json(path);
    bool found = json_object_get(document, "metrics") != NULL;
    json_decref(document);
    return found;
}

/* The file or, for Linux, the folder that a rule names; NULL if there is none. A later archive
 * overrules an earlier one. The caller frees it. */
static char *find(const struct archives *archives, const struct import_rule *rule)
{
    const char *name = rule->word[FILE_NAME];
    bool is_linux = strcmp(rule->word[FORMAT], "linux") == 0;
    for (size_t i = archives->count; import_ends_with(name, ".csv") && i-- > 0;) {
        char *path = import_format("%s/%s", archives->roots[i], name);
        if (import_is_file(path))
            return path;
        free(path);
    }
    for (size_t i = archives->files.count; i-- > 0;) {
        const char *file = archives->files.items[i];
        char *path = is_linux ? import_parent(file) : import_format("%s", file);
        if (path && pmk_same_name(import_base_name(path), name) &&
            (strcmp(rule->word[FORMAT], "arm") != 0 || has_metrics(path)))
            return path;
        free(path);
    }
    return NULL;
}

static int read_model(struct model *model, const struct archives *archives, const char *path)
{
    const char *format = model->rule->word[FORMAT], *detail = model->rule->word[DETAIL];
    struct import_paths beside = import_files_in(&archives->files, path);
    int status;
    if (strcmp(format, "linux") == 0)
        status = import_read_linux_metrics(&beside, detail, NULL, &model->set);
    else if (strcmp(format, "arm") == 0)
        status = import_read_arm_metrics(path, &model->set);
    else if (detail)
        status = import_read_sheet_metrics(path, detail, &model->set);
    else
        status = import_read_intel_metrics(path, &model->set);
    free((void *)beside.items);
    if (status == CLI_OK && !model->set.count)
        return cli_fail("%s: it has no metrics", path);
    if (status == CLI_OK)
        import_check_metrics(&model->set, path, NULL, NULL);
    return status;
}

/* A block is named after its first model. `models` are those of earlier lines. */
static int link_block(struct model *model, const struct model *models)
{
    const char *names = model->rule->word[MODELS], *parent = model->rule->word[PARENT];
    model->name = cli_copy(names, strcspn(names, " "));
    model->block = (struct import_metrics_block){model->name, names, &model->set, NULL};
    for (; models < model; models++)
        if (strcmp(models->name, parent) == 0 && !models->set.latencies.length)
            model->block.parent = &models->block;
    if (!model->block.parent && strcmp(parent, "-") != 0)
        return cli_fail("sources.txt: the parent of %s's metrics must be on an earlier line, and "
                        "have no retire latencies",
                        model->name);
    return CLI_OK;
}

static int write_file(const struct model *models, size_t count, const char *folder)
{
    struct import_text text = {0};
    import_add(&text, "# Written by `pmukit import --text --metrics`; do not edit. "
                      "See data/metrics/README.md.\n");
    for (size_t i = 0; i < count; i++)
        import_write_metrics(&text, &models[i].block);
    char *path = import_format("%s/%s-metrics.pmu", folder, models->rule->word[FORMAT]);
    pmk_error error;
    pmk_status status =
        pmk_replace_file(path, &(struct pmk_bytes){text.bytes, text.length}, 1, &error);
    free(path);
    free(text.bytes);
    return status == PMK_OK ? CLI_OK : cli_report(&error, NULL);
}

/* A file is written whole, so the archives must have all of a format's sources, or none. */
static int write_format(const struct archives *archives, const char *format, const char *folder,
                        size_t *written)
{
    size_t total = 0, count = 0;
    const struct import_rule *rule = NULL, *missing = NULL;
    while ((rule = import_next_rule(rule, "metrics", 1, &format)))
        total++;
    struct model *models = cli_allocate(total + 1, sizeof *models);
    int status = CLI_OK;
    while (status == CLI_OK && (rule = import_next_rule(rule, "metrics", 1, &format))) {
        char *path = find(archives, rule);
        missing = path || missing ? missing : rule;
        models[count].rule = rule;
        if (path)
            status = read_model(&models[count++], archives, path);
        free(path);
    }
    if (status == CLI_OK && count && missing)
        status = cli_fail("--text needs all of the vendor's files of metrics, and %s is missing",
                          missing->word[FILE_NAME]);
    for (size_t i = 0; i < count && status == CLI_OK; i++)
        status = link_block(&models[i], models);
    if (status == CLI_OK && count)
        status = write_file(models, count, folder);
    for (size_t i = 0; i < count; i++) {
        import_free_metric_set(&models[i].set);
        free(models[i].name);
    }
    free(models);
    *written += count;
    return status;
}

int import_write_metrics_data(const char *const *paths, size_t count, const char *folder)
{
    struct archives archives = {paths, count, {0}};
    int status = import_list_metric_files(paths, count, &archives.files);
    size_t written = 0;
    for (size_t i = 0; i < PMK_COUNT_OF(formats) && status == CLI_OK; i++)
        status = write_format(&archives, formats[i], folder, &written);
    import_free_paths(&archives.files);
    if (status == CLI_OK && !written)
        return cli_fail("%s: it has none of the files of metrics that sources.txt names", paths[0]);
    return status;
}
