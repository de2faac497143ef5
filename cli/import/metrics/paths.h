#ifndef PMK_CLI_IMPORT_METRICS_PATHS_H
#define PMK_CLI_IMPORT_METRICS_PATHS_H

#include "import/reader.h"

/* Lists the JSON files at or under `paths`, in their order and by their absolute paths. Gives an
 * exit status, and has reported its failure. */
int import_list_metric_files(const char *const *paths, size_t count, struct import_paths *files);

/* Those of `files` that are in `folder` itself. The caller frees `items`, but not the strings. */
struct import_paths import_files_in(const struct import_paths *files, const char *folder);

#endif
