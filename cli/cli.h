/* What a subcommand is built from. Each is NAME.c or NAME/, and has this shape:
 *
 *     static int run(struct cli *cli)
 *     {
 *         if (cli_open_context(cli) != CLI_OK)
 *             return CLI_FAILED;
 *         ...
 *         return cli->json ? cli_json_print(stdout, result) : CLI_OK;
 *     }
 *
 *     const struct cli_command cli_NAME = {.name = "NAME", ..., .run = run};
 *
 * main() handles --help and --version, frees the context, and checks that stdout was written. */
#ifndef PMK_CLI_CLI_H
#define PMK_CLI_CLI_H

#include "common/command.h"
#include "common/describe.h"
#include "common/events.h"
#include "common/json.h"
#include "common/memory.h"
#include "common/report.h"
#include "common/terminal.h"

#endif
