#ifndef PMK_CLI_LIST_PAPI_H
#define PMK_CLI_LIST_PAPI_H

#include "cli.h"

/* Prints the file that PAPI reads from PAPI_CSV_EVENT_FILE. Gives an exit status. */
int list_papi_presets(const struct cli *cli);

#endif
