/* What the command has built in: the text of data/, and through the library its models. */
#ifndef PMK_CLI_IMPORT_DATA_H
#define PMK_CLI_IMPORT_DATA_H

#include "compile/parsed.h"

/* data/sources.txt */
const char *import_rules_text(void);

/* Every *.pmu file. It is parsed on the first call. */
const struct pmk_parsed *import_built_in_data(void);

#endif
