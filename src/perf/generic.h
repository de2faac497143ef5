/* perf's names for the kernel's generic events, where the data has no alias of that spelling. */
#ifndef PMK_PERF_GENERIC_H
#define PMK_PERF_GENERIC_H

#include "base/input.h"
#include "base/text.h"

enum { PMK_GENERIC_NAME_SIZE = 64 };

/* Each gives false if `name` is not of its kind, and else writes the usual spelling. */
bool pmk_read_cache_name(struct pmk_input name, char usual[PMK_GENERIC_NAME_SIZE]);
bool pmk_read_software_name(struct pmk_input name, uint64_t *config,
                            char usual[PMK_GENERIC_NAME_SIZE]);

/* False if perf has no name for it. */
bool pmk_write_generic(struct pmk_text *text, int64_t type, uint64_t config);

#endif
