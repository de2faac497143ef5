#include "decode/input.h"

#include "base/bits.h"
#include "base/guess.h"
#include "common/text_file.h"

#include <stdlib.h>

/* Enough for JSON's arrays, and for an attr as perf and strace print it. */
static const char separators[] = " \t\n,;[]{}()\"'=:";

struct token {
    const char *text;
    size_t length; /* 0 at the end */
};

static struct token token_at(const char *at)
{
    for (at += strspn(at, separators); *at == '#'; at += strspn(at, separators))
        at += strcspn(at, "\n");
    return (struct token){at, strcspn(at, separators)};
}

static struct token after(struct token token)
{
    return token_at(token.text + token.length);
}

static int shown(struct token token)
{
    return token.length < 80 ? (int)token.length : 80;
}

static bool has_0x(struct token token)
{
    return token.length > 2 && token.text[0] == '0' && pmk_lower(token.text[1]) == 'x';
}

static bool is_made_of(struct token token, const char *characters)
{
    return strspn(token.text, characters) >= token.length;
}

static bool is_hex(struct token token)
{
    return is_made_of(token, "0123456789abcdefABCDEF");
}

static int read_number(struct token token, unsigned base, uint64_t *value)
{
    if (pmk_parse_number(token.text, token.length, has_0x(token) ? 16 : base, value))
        return CLI_OK;
    return cli_fail("\"%.*s\" is not a number of at most 64 bits", shown(token), token.text);
}

/* Tools such as rdmsr print hex with no 0x, which shows by a letter or by padding. */
static unsigned base_of_codes(const char *text)
{
    for (struct token it = token_at(text); it.length; it = after(it))
        if (is_hex(it) && (!is_made_of(it, "0123456789") || (it.length > 1 && it.text[0] == '0')))
            return 16;
    return 10;
}

static int read_codes(const char *text, struct decode_input *input)
{
    unsigned base = base_of_codes(text);
    input->form = DECODE_CODES;
    for (struct token it = token_at(text); it.length; it = after(it)) {
        if (input->code_count == PMK_MAX_CODES)
            return cli_usage_error("decode takes the register values of one event: at most %d",
                                   PMK_MAX_CODES);
        if (read_number(it, base, &input->codes[input->code_count++]) != CLI_OK)
            return CLI_FAILED;
        input->decimal |= base == 10 && !has_0x(it) && it.length > 1;
    }
    return CLI_OK;
}

enum key {
    TYPE,
    CONFIG,
    CONFIG1,
    CONFIG2,
    CONFIG3,
    PERIOD,
    FREQUENCY,
    PRECISE,
    BP_TYPE,
    SIZE,
    FLAG
};

static const struct {
    char name[16];
    enum key key;
} keys[] = {
    {"type", TYPE},
    {"config", CONFIG},
    {"config1", CONFIG1},
    {"config2", CONFIG2},
    {"config3", CONFIG3},
    {"bp_addr", CONFIG1},
    {"bp_len", CONFIG2},
    {"bp_type", BP_TYPE},
    {"sample_period", PERIOD},
    {"sample_freq", FREQUENCY},
    {"precise_ip", PRECISE},
    {"size", SIZE},
};

/* An enum key, or FLAG plus an index into cli_perf_flags; else -1. */
static int key_of(struct token token, struct pmk_guess *guess)
{
    *guess = (struct pmk_guess){.typed = token.text, .length = token.length};
    for (size_t i = 0; i < PMK_COUNT_OF(keys); i++) {
        if (pmk_spells(token.text, token.length, keys[i].name))
            return (int)keys[i].key;
        pmk_guess_try(guess, keys[i].name);
    }
    for (int i = 0; cli_perf_flags[i].name; i++) {
        if (pmk_spells(token.text, token.length, cli_perf_flags[i].name))
            return FLAG + i;
        pmk_guess_try(guess, cli_perf_flags[i].name);
    }
    return -1;
}

static bool has_word(const char *text, const char *word)
{
    for (struct token it = token_at(text); it.length; it = after(it))
        if (pmk_spells(it.text, it.length, word))
            return true;
    return false;
}

/* strace writes the kernel's fixed types by name. */
static bool read_type_name(struct token token, uint64_t *type)
{
    static const char names[][24] = {
        "PERF_TYPE_HARDWARE", "PERF_TYPE_SOFTWARE", "PERF_TYPE_TRACEPOINT",
        "PERF_TYPE_HW_CACHE", "PERF_TYPE_RAW",      "PERF_TYPE_BREAKPOINT",
    };
    for (*type = 0; *type < PMK_COUNT_OF(names); ++*type)
        if (pmk_spells(token.text, token.length, names[*type]))
            return true;
    return false;
}

struct attr {
    bool is_dump; /* printed by a tool, which leaves out zeros and adds fields that we pass over */
    uint32_t given;
    uint64_t values[32];
};

/* Reads the field that starts at `*it`, and moves past it. */
static int read_field(struct attr *attr, struct token *it)
{
    struct pmk_guess guess;
    struct token name = *it;
    int key = key_of(name, &guess);
    *it = after(name);
    if (key < 0 && !attr->is_dump)
        return cli_fail("decode knows no field \"%.*s\" of perf_event_attr%s%s%s", shown(name),
                        name.text, guess.best ? ": did you mean " : "",
                        guess.best ? guess.best : "", guess.best ? "?" : "");
    /* perf prints a union as { sample_period, sample_freq }, and the last name gets the value. */
    if (key < 0 || (attr->is_dump && key_of(*it, &guess) >= 0))
        return CLI_OK;
    struct token value = *it;
    *it = after(value);
    if (attr->given >> key & 1)
        return cli_fail("%.*s is given twice: decode takes one event", shown(name), name.text);
    if (!value.length)
        return cli_fail("%.*s needs a value", shown(name), name.text);
    /* `encode` prints a type that it cannot know as a question mark. */
    if (key == TYPE && pmk_spells(value.text, value.length, "?"))
        return CLI_OK;
    attr->given |= 1U << key;
    if (key == SIZE || (key == TYPE && read_type_name(value, &attr->values[key])))
        return CLI_OK;
    return read_number(value, 10, &attr->values[key]);
}

/* With no exclude bit typed, the event is meant as `encode` would give it. */
static uint32_t flags_of(const struct cli *cli, const struct attr *attr)
{
    const uint32_t sides = PMK_PERF_EXCLUDE_GUEST | PMK_PERF_EXCLUDE_HOST;
    const uint32_t of_levels =
        PMK_PERF_EXCLUDE_USER | PMK_PERF_EXCLUDE_KERNEL | PMK_PERF_EXCLUDE_HV;
    uint32_t flags = 0, given = 0;
    for (int i = 0; cli_perf_flags[i].name; i++) {
        flags |= attr->values[FLAG + i] ? cli_perf_flags[i].bit : 0;
        given |= attr->given >> (FLAG + i) & 1 ? cli_perf_flags[i].bit : 0;
    }
    if (attr->is_dump)
        return flags;
    uint32_t levels = cli->levels ? cli->levels : PMK_LEVEL_USER | PMK_LEVEL_KERNEL;
    if (!(given & (of_levels | sides)))
        flags |= (levels & PMK_LEVEL_USER ? 0 : PMK_PERF_EXCLUDE_USER) |
                 (levels & PMK_LEVEL_KERNEL ? 0 : PMK_PERF_EXCLUDE_KERNEL) |
                 (levels & PMK_LEVEL_HYPERVISOR ? 0 : PMK_PERF_EXCLUDE_HV);
    return flags | (given & sides ? 0 : PMK_PERF_EXCLUDE_GUEST) |
           (attr->values[FREQUENCY] ? PMK_PERF_FREQ : 0);
}

static int read_attr(const struct cli *cli, const char *text, struct decode_input *input)
{
    struct attr attr = {.is_dump = has_word(text, "size")};
    for (struct token it = token_at(text); it.length;)
        if (read_field(&attr, &it) != CLI_OK)
            return CLI_FAILED;
    const uint64_t *values = attr.values;
    if (values[TYPE] > UINT32_MAX || values[BP_TYPE] > UINT32_MAX || values[PRECISE] > 3)
        return cli_fail("type and bp_type have 32 bits, and precise_ip is 0 to 3");
    input->form = DECODE_ATTR;
    input->perf = (pmk_perf){
        .type = attr.is_dump || attr.given >> TYPE & 1 ? (int64_t)values[TYPE] : PMK_TYPE_UNKNOWN,
        .config = values[CONFIG],
        .config1 = values[CONFIG1],
        .config2 = values[CONFIG2],
        .config3 = values[CONFIG3],
        .period = values[FREQUENCY] ? values[FREQUENCY] : values[PERIOD],
        .flags = flags_of(cli, &attr),
        .precise = (uint32_t)values[PRECISE],
        .bp_type = (uint32_t)values[BP_TYPE],
        .cpu = -1,
    };
    return CLI_OK;
}

static int read_text(const struct cli *cli, const char *text, struct decode_input *input)
{
    struct token first = token_at(text);
    struct pmk_guess unused;
    if (!first.length)
        return cli_fail("there is nothing to decode");
    if (has_0x(first) || is_hex(first))
        return read_codes(text, input);
    if (key_of(first, &unused) >= 0 || has_word(text, "size"))
        return read_attr(cli, text, input);
    size_t length = strcspn(first.text, " \t\n\"'");
    if (token_at(first.text + length).length)
        return cli_usage_error("decode takes one event: its register values, the fields of its "
                               "perf_event_attr, or one string such as r1a8");
    input->form = DECODE_STRING;
    length -= first.text[length - 1] == ',';
    /* Terms alone, as in a file of sysfs's events/, are the core PMU's. */
    bool bare = first.text[first.length] == '=' && !memchr(first.text, '/', length);
    input->string = cli_allocate(length + sizeof "cpu//", 1);
    snprintf(input->string, length + sizeof "cpu//", bare ? "cpu/%.*s/" : "%.*s", (int)length,
             first.text);
    return CLI_OK;
}

int decode_read_input(const struct cli *cli, struct decode_input *input)
{
    if (!cli->argument_count)
        return cli_usage_error("decode needs register values, such as 0x5301b7 0x10001");
    char *all = NULL;
    size_t capacity = 0, length = 0;
    for (size_t i = 0; i < cli->argument_count; i++) {
        const char *file;
        char *text = cli_read_argument(cli->arguments[i], &file);
        if (!text) {
            free(all);
            return CLI_FAILED;
        }
        size_t size = strlen(text) + sizeof "\n";
        all = cli_grow(all, &capacity, length + size, 1);
        length += (size_t)snprintf(all + length, size, "%s\n", text);
        free(text);
    }
    int status = read_text(cli, all, input);
    free(all);
    return status;
}
