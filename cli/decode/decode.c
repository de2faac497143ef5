/* pmukit decode: register values, rNNN or a perf_event_attr back to event strings. */
#include "decode/input.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_MATCHES = 32, MAX_NEAREST = 3 };

struct matches {
    pmk_decoding items[MAX_MATCHES];
    size_t count;
};

static pmk_decode_options options_of(const struct cli *cli, const char *pmu)
{
    return (pmk_decode_options){
        .size = sizeof(pmk_decode_options),
        .pmu = pmu,
        .flags = cli_option(cli, "nearest") ? PMK_DECODE_NEAREST : 0,
    };
}

/* Each core type of a hybrid CPU may have its own event for the string's bits. */
static int decode_encodings(const struct cli *cli, const struct cli_encodings *encodings,
                            struct matches *matches)
{
    enum { RAW = 4 };
    pmk_error first_error, error;
    const char *model = "";
    for (size_t i = 0; i < encodings->count && matches->count < MAX_MATCHES; i++) {
        const pmk_encoding *encoding = &encodings->items[i];
        pmk_pmu_info pmu = cli_pmu_info(cli->context, encoding->pmu);
        if (strcmp(pmu.model, model) == 0)
            continue;
        model = pmu.model;
        bool has_names = pmu.kind != PMK_KIND_OS && !(pmu.flags & PMK_PMU_FROM_KERNEL) &&
                         !(encoding->flags & PMK_ENCODING_GENERIC);
        pmk_decode_options options = options_of(cli, has_names ? pmu.name : NULL);
        pmk_perf perf = encoding->perf;
        /* rNNN is for whichever PMU --pmu names, in the uncore too. */
        if (perf.type == RAW && cli_option(cli, "pmu"))
            perf.type = PMK_TYPE_UNKNOWN;
        size_t count;
        if (pmk_decode_perf(cli->context, &perf, &options, matches->items + matches->count,
                            MAX_MATCHES - matches->count, &count,
                            i ? &error : &first_error) == PMK_OK)
            matches->count += count;
    }
    return matches->count ? CLI_OK : cli_report(&first_error, NULL);
}

static int decode_string(const struct cli *cli, char *string, struct matches *matches)
{
    struct cli_encodings encodings = {0};
    int status = cli_encode_event(cli, &(struct cli_event){.text = string}, &encodings);
    if (status == CLI_OK)
        status = decode_encodings(cli, &encodings, matches);
    free(encodings.items);
    return status;
}

static int find_matches(const struct cli *cli, const struct decode_input *input,
                        struct matches *matches)
{
    if (input->form == DECODE_STRING)
        return decode_string(cli, input->string, matches);
    pmk_decode_options options = options_of(cli, NULL);
    pmk_error error;
    pmk_status status = input->form == DECODE_ATTR
                            ? pmk_decode_perf(cli->context, &input->perf, &options, matches->items,
                                              MAX_MATCHES, &matches->count, &error)
                            : pmk_decode(cli->context, input->codes, input->code_count, &options,
                                         matches->items, MAX_MATCHES, &matches->count, &error);
    if (input->decimal)
        cli_warn("a number with no 0x was read as decimal");
    return status == PMK_OK ? CLI_OK : cli_report(&error, NULL);
}

static bool is_partial(const pmk_decoding *match)
{
    return match->flags & PMK_DECODING_PARTIAL;
}

/* Says what the best string does not carry over. */
static void warn_of_losses(const struct decode_input *input, const pmk_decoding *best)
{
    const pmk_perf *given = &input->perf, *ours = &best->encoding.perf;
    if (best->flags & PMK_DECODING_UNNAMED)
        cli_warn("no unit mask has these bits, so they are given as a number");
    if (input->form != DECODE_ATTR)
        return;
    /* The kernel's software events know no hypervisor, and perf leaves that bit as it likes. */
    uint32_t lost =
        given->flags & ~ours->flags & ~(uint32_t)(PMK_PERF_EXCLUDE_HV | PMK_PERF_EXCLUDE_GUEST);
    for (const struct cli_perf_flag *flag = cli_perf_flags; flag->name; flag++)
        if (lost & flag->bit)
            cli_warn("the string leaves out %s=1: this event has no modifier for it", flag->name);
    if (given->period != ours->period || given->precise != ours->precise)
        cli_warn("the string leaves out how to sample: this event has no modifier for it");
}

static json_t *match_json(const pmk_context *context, const pmk_decoding *match)
{
    json_t *item = cli_json_encoding(context, &match->encoding), *leftover = json_array();
    for (size_t i = 0; is_partial(match) && i < PMK_MAX_CODES; i++)
        json_array_append_new(leftover, cli_json_hex(match->leftover[i]));
    json_object_set_new(item, "exact", json_boolean(!is_partial(match)));
    json_object_set_new(item, "leftover", leftover);
    return item;
}

static void print_match(const struct decode_input *input, const pmk_decoding *match)
{
    static const char words[][8] = {"config", "config1", "config2", "config3"};
    cli_put(stdout, CLI_PLAIN, match->encoding.name);
    const char *before = "  # lacks bits";
    for (int i = 0; i < PMK_MAX_CODES; i++) {
        if (!match->leftover[i])
            continue;
        printf("%s 0x%" PRIx64 " of ", before, match->leftover[i]);
        if (input->form == DECODE_CODES)
            printf("value %d", i + 1);
        else
            fputs(words[i], stdout);
        before = " and";
    }
    putchar('\n');
}

static void print_matches(const struct cli *cli, const struct decode_input *input,
                          const struct matches *matches)
{
    struct cli_json_array array = {0};
    for (size_t i = 0; i < matches->count; i++) {
        if (is_partial(&matches->items[i]) && i >= MAX_NEAREST)
            continue;
        if (cli->json)
            cli_json_array_add(&array, match_json(cli->context, &matches->items[i]));
        else
            print_match(input, &matches->items[i]);
    }
    if (cli->json)
        cli_json_array_end(&array);
}

static int run(struct cli *cli)
{
    struct decode_input input = {0};
    struct matches *matches = cli_allocate(1, sizeof *matches);
    int status = decode_read_input(cli, &input);
    if (status == CLI_OK)
        status = cli_open_context(cli);
    if (status == CLI_OK)
        status = find_matches(cli, &input, matches);
    if (status == CLI_OK) {
        print_matches(cli, &input, matches);
        warn_of_losses(&input, matches->items);
    }
    free(input.string);
    free(matches);
    return status;
}

static const struct cli_option options[] = {
    {"nearest", 0, NULL, "if no string gives all the bits, print those that come nearest"},
    {0},
};

const struct cli_command cli_decode = {
    .name = "decode",
    .summary = "turn register values, rNNN or a perf_event_attr back into event names",
    .arguments = "CODE... | rNNN | FIELD=VALUE...",
    .help = "Takes one event: its register values in the order that `encode` prints them, a raw\n"
            "event in perf's spelling, or the fields of its perf_event_attr. @FILE and - read\n"
            "these, or the attr as `perf stat -vv` prints it. Every string that gives the same\n"
            "bits is printed, the best first; bits with no name become modifiers.\n"
            "\n"
            "  pmukit decode --pmu slm 0x5301b7 0x10001\n"
            "  pmukit decode --pmu skl r3f24\n"
            "  pmukit decode type=3 config=0x10000 exclude_kernel=1\n",
    .options = options,
    .flags = CLI_TAKES_PLM,
    .run = run,
};
