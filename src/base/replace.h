/* Writing a file so that a reader, a crash or a full disk never meets half of it. */
#ifndef PMK_BASE_REPLACE_H
#define PMK_BASE_REPLACE_H

#include <pmukit/base.h>

struct pmk_bytes {
    const void *start;
    size_t length;
};

/* Makes `path` hold these pieces, and makes its folders. On failure the old file is untouched. */
pmk_status pmk_replace_file(const char *path, const struct pmk_bytes *pieces, size_t count,
                            pmk_error *error);

#endif
