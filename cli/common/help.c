#include "common/command.h"
#include "common/terminal.h"

enum { HELP_COLUMN = 24 };

static void print_title(const char *title)
{
    putchar('\n');
    cli_put(stdout, CLI_BOLD, title);
    putchar('\n');
}

static void print_options(const struct cli_command *command)
{
    print_title("Options:");
    const struct cli_option *option;
    for (size_t n = 0; (option = cli_option_offered(command, n)); n++) {
        int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
        column += printf("--%s", option->name);
        if (option->value)
            column += printf(" %s", option->value);
        cli_pad(stdout, column > 0 ? (size_t)column : 0, HELP_COLUMN, 2);
        puts(option->help);
    }
}

void cli_print_help(const struct cli_command *command)
{
    printf("pmukit %s: %s\n\n", command->name, command->summary);
    cli_put(stdout, CLI_BOLD, "Usage:");
    printf(" pmukit %s [OPTION]...%s%s\n", command->name, command->arguments ? " " : "",
           command->arguments ? command->arguments : "");
    if (command->help)
        printf("\n%s", command->help);
    print_options(command);
}

void cli_print_overview(const struct cli_command *const *commands)
{
    puts("pmukit: CPU performance counters, by name\n");
    cli_put(stdout, CLI_BOLD, "Usage:");
    puts(" pmukit COMMAND [OPTION]... [ARGUMENT]...");
    print_title("Commands:");
    for (; *commands; commands++)
        printf("  %-9s%s\n", (*commands)->name, (*commands)->summary);
    print_options(NULL);
    puts("\n`pmukit COMMAND --help` tells more. The exit status is 0, 1 for a failure, and 2 for\n"
         "wrong usage.");
}
