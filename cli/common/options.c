/* Reading the command line. Options may stand before, among or after the arguments. */
#include "base/bits.h"
#include "base/guess.h"
#include "common/command.h"
#include "common/memory.h"
#include "common/report.h"

#include <inttypes.h>

static const struct cli_option shared_options[] = {
    {"pmu", 0, "NAME", "use this PMU model in place of the machine's"},
    {"cpuid", 0, "ID", "take the machine for this CPU, such as GenuineIntel-6-BA-2"},
    {"host", 0, "DIR", "replay the machine that `pmukit host --record DIR` saved"},
    {"plm", 0, "LEVELS", "levels for events that name none: u user, k kernel, h hypervisor"},
    {"json", 0, NULL, "print JSON, for programs"},
    {"help", 'h', NULL, "print this help"},
    {"version", 'V', NULL, "print the version"},
};

struct parser {
    struct cli *cli;
    char **next;     /* the words not yet read, up to a NULL */
    size_t capacity; /* of cli->given */
};

static bool offers_shared(const struct cli_command *command, const char *name)
{
    if (!command)
        return true;
    for (const struct cli_option *own = command->options; own && own->name; own++)
        if (strcmp(own->name, name) == 0)
            return false;
    return strcmp(name, "plm") != 0 || command->flags & CLI_TAKES_PLM;
}

const struct cli_option *cli_option_offered(const struct cli_command *command, size_t n)
{
    for (const struct cli_option *own = command ? command->options : NULL; own && own->name; own++)
        if (n-- == 0)
            return own;
    for (size_t i = 0; i < PMK_COUNT_OF(shared_options); i++)
        if (offers_shared(command, shared_options[i].name) && n-- == 0)
            return &shared_options[i];
    return NULL;
}

const char *cli_option_at(const struct cli *cli, const char *name, size_t n)
{
    for (size_t i = 0; i < cli->given_count; i++)
        if (strcmp(cli->given[i].option->name, name) == 0 && n-- == 0)
            return cli->given[i].value;
    return NULL;
}

const char *cli_option(const struct cli *cli, const char *name)
{
    for (size_t i = cli->given_count; i-- > 0;)
        if (strcmp(cli->given[i].option->name, name) == 0)
            return cli->given[i].value;
    return NULL;
}

int cli_option_number(const struct cli *cli, const char *name, uint64_t min, uint64_t max,
                      uint64_t *value)
{
    const char *text = cli_option(cli, name);
    if (!text)
        return CLI_OK;
    uint64_t number;
    unsigned base = text[0] == '0' && pmk_lower(text[1]) == 'x' ? 16 : 10;
    if (!pmk_parse_number(text, strlen(text), base, &number) || number < min || number > max)
        return cli_usage_error("--%s takes a number from %" PRIu64 " to %" PRIu64 ", not \"%.80s\"",
                               name, min, max, text);
    *value = number;
    return CLI_OK;
}

/* Records an option. `value` is what was joined to it, or NULL. */
static int take(struct parser *parser, const struct cli_option *option, const char *value)
{
    if (value && !option->value)
        return cli_usage_error("--%s takes no value", option->name);
    if (!value && option->value && !*parser->next)
        return cli_usage_error("--%s needs a value: %s", option->name, option->value);
    if (!value)
        value = option->value ? *parser->next++ : "";
    struct cli *cli = parser->cli;
    cli->given = cli_grow(cli->given, &parser->capacity, cli->given_count + 1, sizeof *cli->given);
    cli->given[cli->given_count++] = (struct cli_given){option, value};
    cli->json |= strcmp(option->name, "json") == 0;
    return CLI_OK;
}

static int read_long_option(struct parser *parser, const char *word)
{
    struct pmk_guess guess = {.typed = word, .length = strcspn(word, "=")};
    const struct cli_option *option;
    for (size_t n = 0; (option = cli_option_offered(parser->cli->command, n)); n++) {
        if (strlen(option->name) == guess.length && memcmp(option->name, word, guess.length) == 0)
            return take(parser, option, word[guess.length] ? word + guess.length + 1 : NULL);
        pmk_guess_try(&guess, option->name);
    }
    if (guess.best)
        return cli_usage_error("unknown option --%.80s: did you mean --%s?", word, guess.best);
    return cli_usage_error("unknown option --%.80s", word);
}

static const struct cli_option *find_letter(const struct cli_command *command, char letter)
{
    const struct cli_option *option;
    for (size_t n = 0; (option = cli_option_offered(command, n)); n++)
        if (option->letter == letter)
            break;
    return option;
}

static int read_short_options(struct parser *parser, const char *letters)
{
    int status = CLI_OK;
    for (const char *c = letters; *c && status == CLI_OK; c++) {
        const struct cli_option *option = find_letter(parser->cli->command, *c);
        if (!option)
            return cli_usage_error("unknown option -%.80s", letters);
        if (option->value)
            return take(parser, option, c[1] ? c + 1 : NULL);
        status = take(parser, option, NULL);
    }
    return status;
}

static int choose_command(struct parser *parser, const struct cli_command *const *commands,
                          const char *word)
{
    if (strcmp(word, "help") == 0 || strcmp(word, "version") == 0)
        return read_long_option(parser, word);
    struct pmk_guess guess = {.typed = word, .length = strlen(word)};
    for (; *commands; commands++) {
        if (strcmp((*commands)->name, word) == 0) {
            parser->cli->command = *commands;
            return CLI_OK;
        }
        pmk_guess_try(&guess, (*commands)->name);
    }
    if (guess.best)
        return cli_usage_error("unknown command \"%s\": did you mean %s?", word, guess.best);
    return cli_usage_error("unknown command \"%.80s\"", word);
}

/* One level by its name, several by their letters, or libpfm4's mask as a number. Else 0. */
static uint32_t levels_of(const char *word, size_t length)
{
    static const char names[][12] = {"kernel", "ring1", "ring2", "user", "hypervisor"};
    static const char letters[] = "k12uh";
    uint64_t mask;
    if (pmk_parse_number(word, length, 0, &mask))
        return mask >> PMK_COUNT_OF(names) ? 0 : (uint32_t)mask;
    for (size_t bit = 0; bit < PMK_COUNT_OF(names); bit++)
        if (pmk_spells(word, length, names[bit]))
            return 1U << bit;
    uint32_t levels = 0;
    for (size_t i = 0; i < length; i++) {
        const char *letter = strchr(letters, pmk_lower(word[i]));
        if (!letter)
            return 0;
        levels |= 1U << (letter - letters);
    }
    return levels;
}

static int read_levels(struct cli *cli, const char *text)
{
    if (cli->command && !(cli->command->flags & CLI_TAKES_PLM))
        return cli_usage_error("%s takes no --plm", cli->command->name);
    for (const char *word = text;; word++) {
        size_t length = strcspn(word, ",+:");
        uint32_t levels = levels_of(word, length);
        if (!levels)
            return cli_usage_error("--plm takes u (user), k (kernel) and h (hypervisor), as in "
                                   "--plm uk, not \"%.80s\"",
                                   text);
        cli->levels |= levels;
        word += length;
        if (!*word)
            return CLI_OK;
    }
}

int cli_parse(struct cli *cli, const struct cli_command *const *commands, int argc, char **argv)
{
    struct parser parser = {cli, argv + (argc > 0), 0};
    cli->arguments = cli_allocate((size_t)argc + 1, sizeof *cli->arguments);
    bool options_ended = false;
    int status = CLI_OK;
    while (*parser.next && status == CLI_OK) {
        char *word = *parser.next++;
        if (options_ended || word[0] != '-' || !word[1]) {
            if (cli->command) {
                cli->arguments[cli->argument_count++] = word;
                options_ended |= (cli->command->flags & CLI_RUNS_PROGRAM) != 0;
            } else {
                status = choose_command(&parser, commands, word);
            }
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (cli->command && cli->command->instead_of && cli->command->instead_of(word)) {
            status =
                cli_usage_error("unknown option %.80s: %s", word, cli->command->instead_of(word));
        } else {
            status = word[1] == '-' ? read_long_option(&parser, word + 2)
                                    : read_short_options(&parser, word + 1);
        }
        cli_report_setup(cli->json, cli->command ? cli->command->name : NULL);
    }
    const char *levels = cli_option(cli, "plm");
    return status == CLI_OK && levels ? read_levels(cli, levels) : status;
}
