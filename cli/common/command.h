/* Subcommands, their options, and one run of the program. */
#ifndef PMK_CLI_COMMAND_H
#define PMK_CLI_COMMAND_H

#include <pmukit/pmukit.h>
#include <stdbool.h>
#include <stdio.h>

/* Exit statuses. A function that returns one of these has already reported the failure. */
enum { CLI_OK = 0, CLI_FAILED = 1, CLI_USAGE = 2 };

struct cli_option {
    const char *name;  /* without the dashes */
    char letter;       /* its short form, or 0 */
    const char *value; /* what its value is called in the help, such as "FILE"; NULL for a switch */
    const char *help;
};

enum {
    CLI_TAKES_PLM = 1 << 0,   /* offers --plm */
    CLI_RUNS_PROGRAM = 1 << 1 /* options end at the first argument, which starts a command line */
};

struct cli;

struct cli_command {
    const char *name;
    const char *summary;              /* one line, for `pmukit --help` */
    const char *arguments;            /* for the usage line, such as "EVENT..."; NULL for none */
    const char *help;                 /* paragraphs and examples, ending in a newline; or NULL */
    const struct cli_option *options; /* ends with {0}; or NULL. May replace a shared option */
    unsigned flags;
    int (*run)(struct cli *cli);                 /* gives the exit status */
    const char *(*instead_of)(const char *word); /* advice on another tool's option; or NULL */
};

struct cli_given {
    const struct cli_option *option;
    const char *value;
};

struct cli {
    const struct cli_command *command;
    char **arguments; /* what is not an option; ends with NULL */
    size_t argument_count;
    bool json;
    bool quiet;           /* cli_open_context() prints no warnings */
    uint32_t levels;      /* PMK_LEVEL_* from --plm, or 0 */
    pmk_context *context; /* set by cli_open_context() */
    struct cli_given *given;
    size_t given_count;
};

/* The last value given to an option, by its long name: "" for a switch, NULL if it is absent. */
const char *cli_option(const struct cli *cli, const char *name);

/* Value number `n` of an option that may be repeated, or NULL past the last. */
const char *cli_option_at(const struct cli *cli, const char *name, size_t n);

/* Reads an option as a number from `min` to `max`. An absent option leaves `value` as it is. */
int cli_option_number(const struct cli *cli, const char *name, uint64_t min, uint64_t max,
                      uint64_t *value);

/* Makes cli->context as --pmu, --cpuid and --host ask, and prints its warnings. */
int cli_open_context(struct cli *cli);

/* How the command encodes: at the levels of --plm, and for absent PMUs too. */
pmk_encode_options cli_encode_options(const struct cli *cli);

/* For main(). `commands` ends with NULL. */
int cli_parse(struct cli *cli, const struct cli_command *const *commands, int argc, char **argv);
const struct cli_option *cli_option_offered(const struct cli_command *command, size_t n);
void cli_print_help(const struct cli_command *command);
void cli_print_overview(const struct cli_command *const *commands);

#endif
