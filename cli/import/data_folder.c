/* Writes data/vendor: for each format that was read, one file of cores and one of uncore units. */
#include "base/replace.h"
#include "import/import.h"

/* A file is written whole, so all that it is made from must be there. */
static int check_complete(const struct import_inputs *inputs, enum import_format format)
{
    const char *name = import_format_name(format);
    for (const struct import_rule *wanted = NULL;
         (wanted = import_next_rule(wanted, "source", 1, &name));) {
        bool found = strcmp(wanted->word[2], "-") == 0 && strcmp(wanted->word[3], "-") == 0;
        for (size_t i = 0; i < inputs->count && !found; i++)
            for (const struct import_rule *rule = NULL;
                 !found && (rule = import_next_source(rule, &inputs->items[i]));)
                found = rule == wanted;
        if (!found)
            return cli_fail("--text needs the vendor's whole archive, and %s is missing",
                            wanted->word[1]);
    }
    return CLI_OK;
}

static struct import_models models_of(const struct import_models *models, enum import_format format,
                                      bool uncore)
{
    struct import_models some = {0};
    for (size_t i = 0; i < models->count; i++)
        if (models->items[i].input->format == format && (models->items[i].unit != NULL) == uncore)
            *IMPORT_ADD(&some) = models->items[i];
    return some;
}

static int write_file(const struct import_models *models, const char *path)
{
    struct import_text text = {0};
    import_add(&text, "# Written by `pmukit import --text`; do not edit. See data/README.md.\n");
    import_write_models(&text, models, false);
    pmk_error error;
    pmk_status status =
        pmk_replace_file(path, &(struct pmk_bytes){text.bytes, text.length}, 1, &error);
    free(text.bytes);
    return status == PMK_OK ? CLI_OK : cli_report(&error, NULL);
}

int import_write_data(const struct import_inputs *inputs, const struct import_models *models,
                      const char *folder)
{
    int status = CLI_OK;
    unsigned formats = 0;
    for (size_t i = 0; i < inputs->count && status == CLI_OK; i++) {
        if (!(formats >> inputs->items[i].format & 1))
            status = check_complete(inputs, inputs->items[i].format);
        formats |= 1U << inputs->items[i].format;
    }
    for (; formats && status == CLI_OK; formats &= formats - 1) {
        enum import_format format = (enum import_format)pmk_lowest_bit(formats);
        for (int uncore = 0; uncore < 2 && status == CLI_OK; uncore++) {
            struct import_models some = models_of(models, format, uncore);
            char *path = import_format("%s/%s-%s.pmu", folder, import_format_name(format),
                                       uncore ? "uncore" : "core");
            status = some.count ? write_file(&some, path) : CLI_OK;
            free(path);
            free(some.items);
        }
    }
    return status;
}
