#include "import/earlier.h"

#include "base/file_time.h"
#include "import/reader.h"

#include <sys/stat.h>

static pmk_status add_pack(struct import_earlier *earlier, const char *path, bool is_replaced,
                           pmk_error *error)
{
    struct import_pack pack = {import_format("%s", path), .is_replaced = is_replaced};
    struct pmk_bytes text = {0};
    pmk_status status = pmk_open_pack_text(path, &pack.file, &text, error);
    if (status == PMK_OK)
        status = pmk_parse_text(&(struct pmk_source_file){pack.path, text.start, text.length},
                                &pack.text, error);
    if (status != PMK_OK) {
        pmk_close_pack(&pack.file);
        free(pack.path);
        return status;
    }
    pack.is_imported = text.length > strlen(PMK_PACK_MARK) &&
                       memcmp(text.start, PMK_PACK_MARK, strlen(PMK_PACK_MARK)) == 0;
    struct stat facts;
    if (stat(path, &facts) == 0)
        pack.changed = (int64_t)facts.st_mtime * 1000000000 + PMK_CHANGED_NS(facts);
    *IMPORT_ADD(earlier) = pack;
    return PMK_OK;
}

static int add_replaced(struct import_earlier *earlier, const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || !facts.st_size)
        return CLI_OK;
    pmk_error error;
    if (add_pack(earlier, path, true, &error) == PMK_OK)
        return CLI_OK;
    if (error.code != PMK_ERR_DATA)
        return cli_fail("%s: cannot add to this pack: %s", path, error.message);
    if (!import_ends_with(path, ".pack"))
        return cli_fail("%s: the pack would replace this file, which is no pack", path);
    cli_warn("replacing %s: %s", path, error.message);
    return CLI_OK;
}

static int newest_first(const void *left, const void *right)
{
    const struct import_pack *a = left, *b = right;
    return a->changed == b->changed ? strcmp(a->path, b->path) : a->changed > b->changed ? -1 : 1;
}

int import_open_earlier(const char *path, bool neighbours, struct import_earlier *earlier)
{
    int status = add_replaced(earlier, path);
    char *folder = neighbours ? import_parent(path) : NULL;
    struct import_paths paths = {0};
    struct stat facts;
    if (status == CLI_OK && folder && stat(folder, &facts) == 0)
        status = import_list_files(folder, ".pack", false, &paths);
    for (size_t i = 0; i < paths.count && status == CLI_OK; i++)
        if (strcmp(paths.items[i], path) != 0)
            (void)add_pack(earlier, paths.items[i], false, NULL);
    if (earlier->count)
        qsort(earlier->items, earlier->count, sizeof *earlier->items, newest_first);
    import_free_paths(&paths);
    free(folder);
    return status;
}

void import_close_earlier(struct import_earlier *earlier)
{
    for (struct import_pack *pack = earlier->items; earlier->count; earlier->count--, pack++) {
        pmk_free_parsed(pack->text);
        pmk_close_pack(&pack->file);
        free(pack->path);
    }
    free(earlier->items);
}

const struct import_pack *import_earlier_pack(const struct import_earlier *earlier,
                                              const char *model)
{
    for (size_t i = 0; i < earlier->count; i++)
        if (pmk_parsed_model(earlier->items[i].text, model))
            return &earlier->items[i];
    return NULL;
}

bool import_overrides(const struct import_models *models, const struct import_pack *pack)
{
    for (size_t i = 0; i < models->count; i++)
        if (pmk_parsed_model(pack->text, models->items[i].name))
            return true;
    return pack->is_replaced;
}
