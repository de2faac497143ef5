/* Shows one encoding, for people and as JSON. */
#include "common/describe.h"
#include "common/terminal.h"

#include "base/bits.h"

#include <inttypes.h>

enum { LINE_SIZE = PMK_MAX_NAME };

const struct cli_perf_flag cli_perf_flags[] = {
    {PMK_PERF_EXCLUDE_USER, "exclude_user"},
    {PMK_PERF_EXCLUDE_KERNEL, "exclude_kernel"},
    {PMK_PERF_EXCLUDE_HV, "exclude_hv"},
    {PMK_PERF_EXCLUDE_IDLE, "exclude_idle"},
    {PMK_PERF_EXCLUDE_HOST, "exclude_host"},
    {PMK_PERF_EXCLUDE_GUEST, "exclude_guest"},
    {PMK_PERF_PINNED, "pinned"},
    {PMK_PERF_EXCLUSIVE, "exclusive"},
    {PMK_PERF_FREQ, "freq"},
    {0, NULL},
};

/* A single bit is 0 or 1, and anything wider is in hex, as the manuals have it. */
static void add_value(struct pmk_text *text, const pmk_field_info *field)
{
    if (pmk_bit_count(field->mask) == 1 || !field->value)
        pmk_text_add_decimal(text, field->value);
    else
        pmk_text_add_hex(text, field->value);
}

static void print_field(const pmk_field_info *field)
{
    enum { BITS_COLUMN = 34, TEXT_COLUMN = 46 };
    enum cli_style style = field->value ? CLI_PLAIN : CLI_DIM;
    char line[LINE_SIZE];
    size_t column = cli_pad(stdout, 0, 4, 0) + cli_put(stdout, style, field->name);
    struct pmk_text text = pmk_text_start(line, sizeof line);
    add_value(&text, field);
    column = cli_pad(stdout, column, CLI_VALUE_COLUMN, 2);
    column += cli_put(stdout, style, line);
    text = pmk_text_start(line, sizeof line);
    pmk_text_add(&text, pmk_bit_count(field->mask) == 1 ? "bit " : "bits ");
    pmk_text_add_ranges(&text, field->mask);
    column = cli_pad(stdout, column, BITS_COLUMN, 2);
    column += cli_put(stdout, CLI_DIM, line);
    if (strcmp(field->description, field->name) != 0) {
        cli_pad(stdout, column, TEXT_COLUMN, 2);
        cli_put(stdout, style, field->description);
    }
    putchar('\n');
}

static void print_registers(const pmk_context *context, const pmk_encoding *encoding)
{
    pmk_field_info field = {.size = sizeof field};
    for (int n = 0, code = -1; pmk_field_get(context, encoding, n, &field) == PMK_OK; n++) {
        if (field.code != code) {
            char value[24];
            code = field.code;
            snprintf(value, sizeof value, "0x%" PRIx64, encoding->codes[code]);
            cli_print_row(field.register_name, CLI_BOLD, value);
        }
        print_field(&field);
    }
}

static void add_word(struct pmk_text *text, const char *name, uint64_t value)
{
    if (value)
        pmk_text_addf(text, " %s=0x%" PRIx64, name, value);
}

static void add_attr(struct pmk_text *text, const pmk_perf *perf)
{
    if (perf->type == PMK_TYPE_UNKNOWN)
        pmk_text_add(text, "type=?");
    else
        pmk_text_addf(text, "type=%" PRId64, perf->type);
    pmk_text_addf(text, " config=0x%" PRIx64, perf->config);
    add_word(text, "bp_type", perf->bp_type);
    add_word(text, perf->bp_type ? "bp_addr" : "config1", perf->config1);
    add_word(text, perf->bp_type ? "bp_len" : "config2", perf->config2);
    add_word(text, "config3", perf->config3);
    if (perf->period)
        pmk_text_addf(text, " sample_%s=%" PRIu64, perf->flags & PMK_PERF_FREQ ? "freq" : "period",
                      perf->period);
    if (perf->precise)
        pmk_text_addf(text, " precise_ip=%" PRIu32, perf->precise);
    for (const struct cli_perf_flag *flag = cli_perf_flags; flag->name; flag++)
        if (perf->flags & flag->bit)
            pmk_text_addf(text, " %s=1", flag->name);
}

void cli_print_encoding(const pmk_context *context, const pmk_encoding *encoding)
{
    pmk_pmu_info pmu = cli_pmu_info(context, encoding->pmu);
    char line[LINE_SIZE];
    cli_put(stdout, CLI_BOLD, encoding->name);
    putchar('\n');
    print_registers(context, encoding);
    struct pmk_text text = pmk_text_start(line, sizeof line);
    cli_add_counters(&text, encoding->counters);
    if (text.length)
        cli_print_row("counters", CLI_PLAIN, line);
    if (*encoding->unit || encoding->scale != 1) {
        snprintf(line, sizeof line, "%.10g %s", encoding->scale, encoding->unit);
        cli_print_row("one count is", CLI_PLAIN, line);
    }
    if (pmu.kernel_pmu) {
        snprintf(line, sizeof line, "%s%s%s", pmu.kernel_pmu, pmu.cpus ? ", on CPUs " : "",
                 pmu.cpus ? pmu.cpus : "");
        cli_print_row("kernel PMU", CLI_PLAIN, line);
    }
    text = pmk_text_start(line, sizeof line);
    add_attr(&text, &encoding->perf);
    cli_print_row("perf_event_attr", CLI_PLAIN, line);
    if (pmk_perf_string(context, encoding, line, sizeof line) == PMK_OK)
        cli_print_row("perf -e", CLI_PLAIN, line);
}

static json_t *perf_json(const pmk_pmu_info *pmu, const pmk_perf *perf)
{
    bool by_frequency = perf->flags & PMK_PERF_FREQ;
    json_t *object = json_pack(
        "{so so so so so so so sI sI sI sI so}", "type", cli_json_type(perf->type), "kernel_pmu",
        cli_json_text(pmu->kernel_pmu), "config", cli_json_hex(perf->config), "config1",
        cli_json_hex(perf->config1), "config2", cli_json_hex(perf->config2), "config3",
        cli_json_hex(perf->config3), "cpus", cli_json_text(pmu->cpus), "sample_period",
        (json_int_t)(by_frequency ? 0 : perf->period), "sample_freq",
        (json_int_t)(by_frequency ? perf->period : 0), "precise_ip", (json_int_t)perf->precise,
        "bp_type", (json_int_t)perf->bp_type, "cpu",
        perf->cpu < 0 ? json_null() : json_integer(perf->cpu));
    for (const struct cli_perf_flag *flag = cli_perf_flags; flag->name; flag++)
        json_object_set_new(object, flag->name, json_boolean(perf->flags & flag->bit));
    return object;
}

static json_t *registers_json(const pmk_context *context, const pmk_encoding *encoding)
{
    json_t *registers = json_array(), *fields = NULL;
    pmk_field_info field = {.size = sizeof field};
    for (int n = 0, code = -1; pmk_field_get(context, encoding, n, &field) == PMK_OK; n++) {
        if (field.code != code) {
            code = field.code;
            fields = json_object();
            json_array_append_new(registers,
                                  json_pack("{so so so}", "name",
                                            cli_json_text(field.register_name), "value",
                                            cli_json_hex(encoding->codes[code]), "fields", fields));
        }
        json_object_set_new(fields, field.name, cli_json_hex(field.value));
    }
    return registers;
}

json_t *cli_json_encoding(const pmk_context *context, const pmk_encoding *encoding)
{
    pmk_pmu_info pmu = cli_pmu_info(context, encoding->pmu);
    json_t *codes = json_array();
    for (uint32_t i = 0; i < encoding->code_count; i++)
        json_array_append_new(codes, cli_json_hex(encoding->codes[i]));
    json_t *perf = perf_json(&pmu, &encoding->perf);
    char string[PMK_MAX_NAME];
    bool has_string = pmk_perf_string(context, encoding, string, sizeof string) == PMK_OK;
    json_object_set_new(perf, "string", cli_json_text(has_string ? string : NULL));
    return json_pack("{so so so so so sf so so}", "event", cli_json_text(encoding->name), "pmu",
                     cli_json_text(pmu.name), "codes", codes, "perf", perf, "registers",
                     registers_json(context, encoding), "scale", encoding->scale, "unit",
                     cli_json_text(encoding->unit), "flags", cli_json_flags(encoding->flags));
}
