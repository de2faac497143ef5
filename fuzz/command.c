/* The command's own code in this process, with its output checked and thrown away. */
#include "fuzz.h"

#include "cli.h"

extern const struct cli_command cli_list, cli_info, cli_encode, cli_decode, cli_plan, cli_host,
    cli_import, cli_report_command;

static ssize_t check_output(void *total, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i], next = i + 1 < size ? bytes[i + 1] : 0;
        bool is_c1 = byte == 0xc2 && next >= 0x80 && next < 0xa0;
        CHECK((byte >= ' ' && byte != 0x7f && !is_c1) || byte == '\n', "0x%02x in: %.*s", byte,
              (int)size, bytes);
    }
    *(size_t *)total += size;
    return (ssize_t)size;
}

int run_command(const char *const *words)
{
    static const struct cli_command *const commands[] = {
        &cli_list, &cli_info,   &cli_encode,         &cli_decode, &cli_plan,
        &cli_host, &cli_import, &cli_report_command, NULL};
    char *argv[16] = {"pmukit"};
    int argc = 1;
    while (*words)
        argv[argc++] = (char *)*words++;

    size_t printed = 0, reported = 0;
    FILE *out = stdout, *err = stderr;
    stdout = fopencookie(&printed, "w", (cookie_io_functions_t){.write = check_output});
    stderr = fopencookie(&reported, "w", (cookie_io_functions_t){.write = check_output});
    cli_json_start();
    struct cli cli = {0};
    int status = cli_parse(&cli, commands, argc, argv);
    if (status == CLI_OK)
        status = cli.command->run(&cli);
    pmk_context_free(cli.context);
    free(cli.arguments);
    free(cli.given);
    fclose(stdout);
    fclose(stderr);
    stdout = out;
    stderr = err;
    CHECK(status == CLI_OK || reported, "%s failed without a word", argv[1]);
    return status;
}
