/* The pmukit command: picks a subcommand, runs it, and sees that its output arrived. */
#include "cli.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

/* In the order of the help. */
/* clang-format off */
#define CLI_COMMANDS                                             \
    X(topdown) X(stat) X(profile) X(compare) X(report_command) \
    X(list) X(info) X(encode) X(decode) X(plan) X(host) X(import)
/* clang-format on */

#define X(name) extern const struct cli_command cli_##name;
CLI_COMMANDS
#undef X

#define X(name) &cli_##name,
static const struct cli_command *const commands[] = {CLI_COMMANDS NULL};
#undef X

#ifndef _WIN32
static void do_nothing(int number)
{
    (void)number;
}

/* Makes the write fail where the signal would kill. Unlike SIG_IGN, a handler does not pass to a
 * program that we run. */
static void survive(int number)
{
    struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART}, inherited;
    if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler == SIG_DFL)
        sigaction(number, &action, NULL);
}
#endif

static int dispatch(struct cli *cli)
{
    const struct cli_command *command = cli->command;
    if (cli_option(cli, "version")) {
        printf("pmukit %s\n", pmk_version());
        return CLI_OK;
    }
    if (cli_option(cli, "help") || !command) {
        if (command)
            cli_print_help(command);
        else
            cli_print_overview(commands);
        return CLI_OK;
    }
    if (cli->argument_count && !command->arguments)
        return cli_usage_error("%s takes no argument, but got \"%.80s\"", command->name,
                               cli->arguments[0]);
    int status = command->run(cli);
    /* Lists and reports go on past what they cannot read, but must not pass for whole. */
    pmk_error error;
    if (status == CLI_OK && cli->context && pmk_context_check(cli->context, &error) != PMK_OK)
        return cli_report(&error, NULL);
    return status;
}

/* A reader that has left, as `head` does, needs no message; the status still tells. */
static int finish_output(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    if (errno != EPIPE)
        cli_show_message(CLI_FAILED, "cannot write the output: %s", strerror(errno));
    return status == CLI_OK ? CLI_FAILED : status;
}

int main(int argc, char **argv)
{
#ifndef _WIN32
    survive(SIGPIPE);
    survive(SIGXFSZ);
#endif
    /* A line at a time, so that messages from parallel runs do not mix. */
    static char error_buffer[BUFSIZ];
    setvbuf(stderr, error_buffer, _IOLBF, sizeof error_buffer);
    cli_json_start();

    struct cli cli = {0};
    int status = cli_parse(&cli, commands, argc, argv);
    if (status == CLI_OK)
        status = dispatch(&cli);
    status = finish_output(status);
    pmk_context_free(cli.context);
    free(cli.arguments);
    free(cli.given);
    return status;
}
