/* The options -M and --const. */
#include "common/text_file.h"
#include "results/buffer.h"
#include "results/metrics.h"

#include <math.h>
#include <stdlib.h>

int results_read_metrics(const struct cli *cli, char **list)
{
    struct buffer all = {0};
    const char *argument, *file;
    *list = NULL;
    for (size_t n = 0; (argument = cli_option_at(cli, "metrics", n)); n++) {
        char *text = cli_read_argument(argument, &file);
        if (!text) {
            free(all.bytes);
            return CLI_FAILED;
        }
        buffer_add(&all, n ? "\n" : "");
        buffer_add(&all, text);
        free(text);
    }
    if (cli_option(cli, "topdown"))
        buffer_add(&all, all.bytes ? "\nTopdownL1" : "TopdownL1");
    *list = all.bytes ? buffer_text(&all) : NULL;
    return CLI_OK;
}

static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

bool results_is_constant_name(const char *name)
{
    return *name && !name[strspn(name, letters)];
}

bool results_read_constant(const char *text, struct results_constants *constants)
{
    text += *text == '#';
    size_t length = strspn(text, letters);
    const char *equals = text + length + strspn(text + length, " ");
    if (!length || *equals != '=')
        return false;
    char *end;
    double value = strtod(equals + 1, &end);
    if (end == equals + 1 || end[strspn(end, " ")] || !isfinite(value))
        return false;
    char *name = cli_copy(text, length);
    results_set_constant(constants, name, value);
    free(name);
    return true;
}

int results_read_constants(const struct cli *cli, struct results_constants *constants)
{
    const char *text;
    for (size_t n = 0; (text = cli_option_at(cli, "const", n)); n++)
        if (!results_read_constant(text, constants))
            return cli_usage_error("--const takes a name and a number, as in smt_on=1 or "
                                   "tsc_hz=2.1e9, not \"%.80s\"",
                                   text);
    return CLI_OK;
}
