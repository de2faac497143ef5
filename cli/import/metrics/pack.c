/* The metrics that go into a pack: those that the vendor publishes beside a core's events. */
#include "import/metrics/check.h"
#include "import/metrics/curated.h"
#include "import/metrics/metrics.h"
#include "import/metrics/paths.h"
#include "import/metrics/readers.h"
#include "import/metrics/writer.h"

struct core {
    const struct import_model *model;
    const struct import_models *all;
};

/* A core's formulas may name its own events, and those of any uncore unit. */
static bool event_exists(const void *state, const char *event)
{
    const struct core *core = state;
    if (IMPORT_RULE("unlisted-event", event))
        return true;
    const char *slash = strchr(event, '/'), *start = slash ? slash + 1 : event;
    char *name = cli_copy(start, strcspn(start, ":,[/"));
    bool found = false;
    for (size_t i = 0; i < core->all->count && !found; i++) {
        const struct import_model *model = &core->all->items[i];
        found = (model == core->model || model->unit) && import_find_name(model, name);
    }
    free(name);
    return found;
}

/* The name of one of Intel's files without the words that tell its kind. Thus
 * lunarlake_lioncove_core.json and lunarlake_metrics_lioncove_core.json give the same. */
static char *cpu_of_file(const char *path)
{
    struct import_text cpu = {0};
    import_add(&cpu, "%s", "");
    for (const char *word = import_base_name(path); *word;) {
        size_t length = strcspn(word, "_.");
        if (!pmk_spells(word, length, "metrics") && !pmk_spells(word, length, "core"))
            import_add(&cpu, "%.*s_", (int)length, word);
        word += length + (word[length] != '\0');
    }
    return cpu.bytes;
}

static const char *find_intel_file(const struct import_paths *files, const char *events_path)
{
    char *wanted = cpu_of_file(events_path);
    const char *found = NULL;
    for (size_t i = 0; i < files->count; i++) {
        if (!pmk_matches("*_metrics*", import_base_name(files->items[i])))
            continue;
        char *cpu = cpu_of_file(files->items[i]);
        found = pmk_same_name(cpu, wanted) ? files->items[i] : found;
        free(cpu);
    }
    free(wanted);
    return found;
}

/* Gives the path that was read, or NULL if there is none. The caller frees it. */
static char *read_metrics(const struct import_model *model, const struct import_paths *files,
                          struct import_metric_set *set, int *status)
{
    const char *events = model->input->path;
    if (model->input->format == IMPORT_ARM) {
        *status = import_read_arm_metrics(events, set);
        return import_format("%s", events);
    }
    if (model->input->format == IMPORT_INTEL) {
        const char *path = find_intel_file(files, events);
        *status = path ? import_read_intel_metrics(path, set) : CLI_OK;
        return path ? import_format("%s", path) : NULL;
    }
    char *folder = import_parent(events);
    struct import_paths beside = import_files_in(files, folder);
    *status = import_read_linux_metrics(&beside, NULL, model->kernel_pmu, set);
    free((void *)beside.items);
    return folder;
}

static void add_block(struct import_text *text, const struct core *core,
                      const struct import_paths *files)
{
    struct import_metric_set set = {0};
    int status;
    char *path = read_metrics(core->model, files, &set, &status);
    if (status != CLI_OK) {
        cli_warn("%s gets no metrics from these files", core->model->name);
    } else if (path && set.count) {
        import_check_metrics(&set, path, event_exists, core);
        char *name = import_format("imported_%s", core->model->name);
        import_write_metrics(text,
                             &(struct import_metrics_block){name, core->model->name, &set, NULL});
        free(name);
        import_add_curated_terms(text, core->model->name, &set);
    }
    free(path);
    import_free_metric_set(&set);
}

void import_add_metrics(struct import_text *text, const char *const *paths, size_t count,
                        const struct import_models *models)
{
    struct import_paths files = {0};
    import_list_metric_files(paths, count, &files);
    for (size_t i = 0; i < models->count; i++)
        if (!models->items[i].unit)
            add_block(text, &(struct core){&models->items[i], models}, &files);
    import_free_paths(&files);
}
