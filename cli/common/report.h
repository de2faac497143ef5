/* Errors and warnings. They go to stderr: as text, or under --json as one object a line. Control
 * characters are escaped, so a message may quote anything. */
#ifndef PMK_CLI_REPORT_H
#define PMK_CLI_REPORT_H

#include "base/error.h"
#include "common/command.h"

/* Where an input was read. */
struct cli_place {
    const char *file; /* NULL for the command line */
    size_t line;      /* from 1; 0 for the whole file */
};

/* For the option parser: what later reports look like, and whose help they point to. */
void cli_report_setup(bool json, const char *command);

/* Shows an error, with carets under its span of `input` (which may be NULL). The command makes
 * errors of its own with base/error.h. */
void cli_show_error(const pmk_error *error, const char *input, struct cli_place place);
PMK_PRINTF(2, 3) void cli_show_message(int status, const char *format, ...);
PMK_PRINTF(1, 2) void cli_warn(const char *format, ...);

/* These report and give the exit status. */
#define cli_fail(...) (cli_show_message(CLI_FAILED, __VA_ARGS__), CLI_FAILED)
#define cli_usage_error(...) (cli_show_message(CLI_USAGE, __VA_ARGS__), CLI_USAGE)

static inline int cli_report(const pmk_error *error, const char *input)
{
    cli_show_error(error, input, (struct cli_place){0});
    return CLI_FAILED;
}

#endif
