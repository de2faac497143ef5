/* pmukit import: a vendor's event files into a pack, or into the text of data/vendor. */
#include "import/import.h"
#include "import/metrics/metrics.h"

#include <signal.h>

static void warn_if_no_cpu(const struct import_models *models)
{
    for (size_t i = 0; i < models->count; i++) {
        if (!models->items[i].input->cpus.count && !import_is_built_in(models->items[i].name)) {
            cli_warn(
                "with no --cpuid, no machine is detected as %s: name it with --pmu or a prefix",
                models->items[i].name);
            return;
        }
    }
}

static void warn_if_one_core_type(const struct import_models *models)
{
    const struct import_model *core = NULL;
    size_t count = 0;
    for (size_t i = 0; i < models->count; i++) {
        if (models->items[i].kernel_pmu) {
            core = &models->items[i];
            count++;
        }
    }
    if (count == 1 && core->cpus.count && !core->cpus.items[0].is_known)
        cli_warn("%s is one core type of a hybrid CPU, whose others have no events yet: import "
                 "their files too, together or one by one",
                 core->name);
}

static int run(struct cli *cli)
{
    const char *folder = cli_option(cli, "text");
    struct import_choices choices = {cli_option(cli, "pmu"), cli_option(cli, "cpuid"),
                                     folder != NULL};
    if (!cli->argument_count)
        return cli_usage_error("name a vendor's JSON file, or a folder of them");
    if (folder && (choices.pmu || choices.cpuid || cli_option(cli, "output")))
        return cli_usage_error("--text takes none of --pmu, --cpuid and --output");
    if (!folder && cli_option(cli, "metrics"))
        return cli_usage_error("--metrics goes with --text: a pack always gets the metrics too");
#ifdef SIGXFSZ
    signal(SIGXFSZ, SIG_IGN); /* so that a limit on file size is an error like a full disk */
#endif
    if (cli_option(cli, "metrics"))
        return import_write_metrics_data((const char *const *)cli->arguments, cli->argument_count,
                                         folder);
    struct import_inputs inputs = {0};
    struct import_models models = {0};
    int status =
        import_find_inputs((const char *const *)cli->arguments, cli->argument_count, &inputs);
    if (status == CLI_OK)
        status = import_make_models(&inputs, &choices, &models);
    if (status == CLI_OK)
        status =
            folder ? import_write_data(&inputs, &models, folder) : import_write_pack(cli, &models);
    if (status == CLI_OK && !folder) {
        warn_if_no_cpu(&models);
        warn_if_one_core_type(&models);
    }
    import_free_models(&models);
    for (size_t i = 0; i < inputs.count; i++)
        import_free_input(&inputs.items[i]);
    free(inputs.items);
    return status;
}

static const struct cli_option options[] = {
    {"pmu", 0, "NAME", "the model to make or to override; with a mapfile, the one to import"},
    {"cpuid", 0, "ID", "the CPU that the events are for; with a mapfile, the one to import"},
    {"output", 'o', "FILE", "write the pack here, not in the folder of packs"},
    {"text", 0, "FOLDER", "write the text of data/vendor here, and no pack"},
    {"metrics", 0, NULL, "with --text: write the metrics in place of the events"},
    {0},
};

const struct cli_command cli_import = {
    .name = "import",
    .summary = "compile a vendor's event files into a pack that every interface uses",
    .arguments = "FILE|FOLDER...",
    .help =
        "Reads Intel's perfmon JSON, Arm's PMU JSON and Linux's pmu-events. A mapfile.csv beside\n"
        "or above the files says which CPUs they are for; without one, give --cpuid and --pmu.\n"
        "The pack goes to the first folder of PMUKIT_DATA, else to ~/.local/share/pmukit.\n"
        "A second import for a model adds to the first. Delete the pack to undo an import.\n"
        "\n"
        "  pmukit import perfmon/NVL\n"
        "  pmukit import --cpuid GenuineIntel-18-5 --pmu new new_core.json\n",
    .options = options,
    .run = run,
};
