/* The library, as the shared options ask for it. */
#include "cli.h"

int cli_open_context(struct cli *cli)
{
    pmk_context_options options = {
        .size = sizeof options,
        .pmu = cli_option(cli, "pmu"),
        .cpuid = cli_option(cli, "cpuid"),
        .host = cli_option(cli, "host"),
    };
    pmk_error error;
    if (pmk_context_new(&options, &cli->context, &error) != PMK_OK)
        return cli_report(&error, NULL);
    const char *warning;
    for (size_t i = 0; !cli->quiet && (warning = pmk_context_warning(cli->context, i)); i++)
        cli_warn("%s", warning);
    return CLI_OK;
}

pmk_encode_options cli_encode_options(const struct cli *cli)
{
    return (pmk_encode_options){
        .size = sizeof(pmk_encode_options), .levels = cli->levels, .flags = PMK_ENCODE_ABSENT};
}

int cli_encode_event(const struct cli *cli, const struct cli_event *event,
                     struct cli_encodings *encodings)
{
    pmk_encode_options options = cli_encode_options(cli);
    pmk_error error;
    pmk_status status;
    size_t count = 1, room;
    do {
        encodings->items = cli_grow(encodings->items, &encodings->capacity,
                                    encodings->count + count, sizeof *encodings->items);
        room = encodings->capacity - encodings->count;
        status = pmk_encode_all(cli->context, event->text, &options,
                                encodings->items + encodings->count, room, &count, &error);
    } while (status == PMK_ERR_TOO_SMALL && count > room);
    if (status != PMK_OK)
        return cli_report_event(&error, event);
    encodings->count += count;
    return CLI_OK;
}

void cli_warn_if_no_level(const struct cli *cli, const struct cli_event *event,
                          const pmk_encoding *encoding)
{
    const uint32_t usual = PMK_PERF_EXCLUDE_USER | PMK_PERF_EXCLUDE_KERNEL;
    if ((encoding->perf.flags & usual) == usual &&
        !(encoding->levels & cli_pmu_info(cli->context, encoding->pmu).levels))
        cli_warn("%s counts at no privilege level: naming any level turns the default off, so "
                 "add :u or :k",
                 event->text);
}
