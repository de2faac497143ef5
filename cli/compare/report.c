/* Judges the runs, and delivers the report in the format that the user chose. */
#include "compare/compare.h"

#include <stdlib.h>

int compare_report(struct comparison *comparison, const struct cli *cli,
                   struct results_output *output)
{
    struct buffer text = {0};
    compare_judge(comparison);
    if (cli->json)
        compare_write_json(&text, comparison);
    else if (cli_option(cli, "markdown"))
        compare_write_markdown(&text, comparison);
    else
        compare_write_table(&text, comparison);
    int status = results_deliver(output, text.bytes, text.length);
    free(text.bytes);
    /* A log of CI should say why it failed, even if the report went to a file. */
    const struct results *failures = &comparison->failures;
    const char *file = cli_option(cli, "output");
    for (size_t i = 0; file && strcmp(file, "-") != 0 && i < failures->note_count; i++)
        cli_show_message(CLI_FAILED, "%s", failures->notes[i].message);
    return failures->note_count ? CLI_FAILED : status;
}
