/* One event with its unit masks and modifiers, for people and as JSON. */
#include "info/info.h"

#include <inttypes.h>
#include <pmukit/host.h>

enum { CODE_COLUMN = 34, TEXT_COLUMN = 48, LINE_SIZE = 4096 };

static bool get_umask(const struct info_event *event, int n, pmk_umask_info *umask)
{
    umask->size = sizeof *umask;
    return pmk_umask_get(event->context, event->pmu, event->number, n, umask) == PMK_OK;
}

static bool get_modifier(const struct info_event *event, int n, pmk_modifier_info *modifier)
{
    modifier->size = sizeof *modifier;
    return pmk_modifier_get(event->context, event->pmu, event->number, PMK_DIALECT_NATIVE, n,
                            modifier) == PMK_OK;
}

static bool get_field(const struct info_event *event, int umask, int n, pmk_field_info *field)
{
    field->size = sizeof *field;
    return !pmk_own_field_get(event->context, event->pmu, event->number, umask, n, field);
}

/* The value that the event (`umask` is -1) or a unit mask gives to a field, if it sets it. */
static bool find_field(const struct info_event *event, int umask, const char *name, uint64_t *value)
{
    pmk_field_info field;
    for (int n = 0; get_field(event, umask, n, &field); n++) {
        *value = field.value;
        if (!strcmp(field.name, name))
            return true;
    }
    return false;
}

/* The library's codes are libpfm4's, which pack further fields above the unit mask. */
static uint64_t umask_code(const struct info_event *event, int n, const pmk_umask_info *umask)
{
    uint64_t value;
    if (find_field(event, n, "umask", &value))
        return value;
    return find_field(event, n, "event", &value) ? 0 : umask->code;
}

/* Adds "cmask=0x1 inv=0x1" for the fields that the codes on show do not already give. */
static void add_further_fields(struct pmk_text *text, const struct info_event *event, int umask,
                               uint64_t code)
{
    pmk_field_info field;
    bool code_is_shown = false;
    for (int n = 0; get_field(event, umask, n, &field); n++) {
        bool selects = !strcmp(field.name, "event");
        bool is_code = umask >= 0 && !selects && !code_is_shown && field.value == code;
        code_is_shown |= is_code;
        if (!is_code && !(selects && field.value == event->info.code))
            pmk_text_addf(text, "%s%s=0x%" PRIx64, text->length ? " " : "", field.name,
                          field.value);
    }
}

/* Whether its unit masks each have an event select of their own, and it has none. */
static bool has_no_code(const struct info_event *event)
{
    uint64_t value;
    if (event->info.code || find_field(event, -1, "event", &value))
        return false;
    for (int i = 0; i < event->info.umask_count; i++)
        if (find_field(event, i, "event", &value) && value)
            return true;
    return false;
}

/* The qualified string has each unit mask between colons, as the tables spell it. */
static bool is_chosen(const struct info_event *event, const char *umask)
{
    const char *at = event->encoding ? strstr(event->encoding->name, "::") : NULL;
    size_t length = strlen(umask);
    for (at = at ? strchr(at + 2, ':') : NULL; at; at = strchr(at + 1, ':'))
        if (strncmp(at + 1, umask, length) == 0 && (!at[1 + length] || at[1 + length] == ':'))
            return true;
    return false;
}

/* Whether the user typed a unit mask, and so wants to hear of that one. */
static bool names_umask(const struct info_event *event)
{
    const char *prefix_end = strstr(event->typed, "::");
    pmk_umask_info umask;
    if (!strpbrk(prefix_end ? prefix_end + 2 : event->typed, ":."))
        return false;
    for (int i = 0; get_umask(event, i, &umask); i++)
        if (is_chosen(event, umask.name))
            return true;
    return false;
}

static void print_item(const char *name, const char *value, const char *text)
{
    size_t column = cli_pad(stdout, 0, 4, 0) + cli_put(stdout, CLI_CYAN, name);
    column = cli_pad(stdout, column, CODE_COLUMN, 2);
    column += cli_put(stdout, CLI_PLAIN, value);
    cli_put_wrapped(text, cli_pad(stdout, column, TEXT_COLUMN, 2), TEXT_COLUMN);
}

static void print_umask(const struct info_event *event, int n, const pmk_umask_info *umask)
{
    const uint32_t untold = PMK_EVENT_VENDOR | PMK_EVENT_SPECULATIVE | PMK_EVENT_NOT_SPECULATIVE |
                            PMK_EVENT_HW_SAMPLING;
    char code[24], line[LINE_SIZE], further[256];
    snprintf(code, sizeof code, "0x%" PRIx64, umask_code(event, n, umask));
    struct pmk_text fields = pmk_text_start(further, sizeof further);
    add_further_fields(&fields, event, n, umask_code(event, n, umask));
    struct pmk_text text = pmk_text_start(line, sizeof line);
    pmk_text_add(&text, umask->description);
    if (fields.length)
        pmk_text_addf(&text, " [%s]", further);
    if (umask->alias_of)
        pmk_text_addf(&text, " [= %s]", umask->alias_of);
    else if (event->info.group_count > 1 && umask->group >= 0)
        pmk_text_addf(&text, " [group %d]", umask->group);
    if (umask->flags & ~untold) {
        pmk_text_add(&text, " [");
        cli_add_flags(&text, umask->flags & ~untold);
        pmk_text_add(&text, "]");
    }
    print_item(umask->name, code, line);
}

static void print_umasks(const struct info_event *event)
{
    bool only_chosen = names_umask(event);
    int left_out = 0;
    pmk_umask_info umask;
    printf("\n  %sUnit masks%s%s\n", cli_style(stdout, CLI_BOLD), cli_style(stdout, CLI_PLAIN),
           event->info.group_count > 1 ? ", in groups" : "");
    for (int i = 0; get_umask(event, i, &umask); i++) {
        if (only_chosen && !is_chosen(event, umask.name))
            left_out++;
        else
            print_umask(event, i, &umask);
    }
    if (left_out)
        printf("    and %d more, which `pmukit info` shows for the event alone\n", left_out);
}

static void print_modifiers(const struct info_event *event)
{
    pmk_modifier_info modifier;
    printf("\n  %sModifiers%s\n", cli_style(stdout, CLI_BOLD), cli_style(stdout, CLI_PLAIN));
    for (int i = 0; get_modifier(event, i, &modifier); i++) {
        char name[32], range[64];
        bool is_switch = modifier.flags & PMK_MODIFIER_BOOLEAN;
        snprintf(name, sizeof name, "%s%s", modifier.name, is_switch ? "" : "=N");
        if (modifier.max >= INT32_MAX && modifier.flags & PMK_MODIFIER_PERF)
            snprintf(range, sizeof range, "from %" PRIu64, modifier.min);
        else
            snprintf(range, sizeof range, "%" PRIu64 " to %" PRIu64, modifier.min, modifier.max);
        print_item(name, is_switch ? "" : range, modifier.description);
    }
}

static void print_summary(const struct info_event *event)
{
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "%s (%s)", event->pmu_info.model, event->pmu_info.title);
    cli_print_row("PMU", CLI_PLAIN, line);
    snprintf(line, sizeof line, "0x%" PRIx64, event->info.code);
    cli_print_row("code", CLI_PLAIN, has_no_code(event) ? "each unit mask has its own" : line);
    struct pmk_text text = pmk_text_start(line, sizeof line);
    add_further_fields(&text, event, -1, 0);
    if (text.length)
        cli_print_row("fields", CLI_PLAIN, line);
    if (event->info.alias_of)
        cli_print_row("stands for", CLI_PLAIN, event->info.alias_of);
    text = pmk_text_start(line, sizeof line);
    cli_add_flags(&text, event->info.flags);
    if (text.length)
        cli_print_row("flags", CLI_PLAIN, line);
    if (!event->encoding)
        return;
    text = pmk_text_start(line, sizeof line);
    pmk_text_addf(&text, "%s =", event->encoding->name);
    for (uint32_t i = 0; i < event->encoding->code_count; i++)
        pmk_text_addf(&text, " 0x%" PRIx64, event->encoding->codes[i]);
    cli_print_row("encodes as", CLI_PLAIN, line);
    text = pmk_text_start(line, sizeof line);
    cli_add_counters(&text, event->encoding->counters);
    if (text.length)
        cli_print_row("counters", CLI_PLAIN, line);
    pmk_error error;
    if (pmk_check_bits(event->context, event->encoding, &error) == PMK_ERR_UNSUPPORTED)
        cli_print_row("cannot count", CLI_YELLOW, error.message);
}

void info_print_event(const struct info_event *event)
{
    char name[PMK_MAX_NAME];
    struct pmk_text text = pmk_text_start(name, sizeof name);
    cli_add_event_name(&text, &event->pmu_info, event->info.name);
    cli_put(stdout, CLI_BOLD, name);
    fputs("\n  ", stdout);
    cli_put_wrapped(event->info.description, 2, 2);
    if (event->info.flags & PMK_EVENT_SPELLED_OUT)
        puts("  (That is only the name spelled out: see the vendor's manual.)");
    print_summary(event);
    if (event->info.umask_count)
        print_umasks(event);
    if (event->info.modifier_count)
        print_modifiers(event);
}

static json_t *fields_json(const struct info_event *event, int umask)
{
    json_t *fields = json_object();
    pmk_field_info it;
    for (int n = 0; get_field(event, umask, n, &it); n++)
        json_object_set_new(fields, it.name, cli_json_hex(it.value));
    return fields;
}

static json_t *umasks_json(const struct info_event *event)
{
    json_t *umasks = json_array();
    pmk_umask_info it;
    for (int i = 0; get_umask(event, i, &it); i++)
        json_array_append_new(
            umasks, json_pack("{so so so so so so sb so}", "name", cli_json_text(it.name),
                              "description", cli_json_text(it.description), "code",
                              cli_json_hex(umask_code(event, i, &it)), "alias_of",
                              cli_json_text(it.alias_of), "group",
                              it.group < 0 ? json_null() : json_integer(it.group), "flags",
                              cli_json_flags(it.flags), "chosen", is_chosen(event, it.name),
                              "fields", fields_json(event, i)));
    return umasks;
}

/* JSON's integers are signed, and no reader keeps more bits than that. */
static json_int_t bounded(uint64_t value)
{
    return value > INT64_MAX ? INT64_MAX : (json_int_t)value;
}

static json_t *modifiers_json(const struct info_event *event)
{
    json_t *modifiers = json_array();
    pmk_modifier_info it;
    for (int i = 0; get_modifier(event, i, &it); i++)
        json_array_append_new(modifiers,
                              json_pack("{so so sb sI sI}", "name", cli_json_text(it.name),
                                        "description", cli_json_text(it.description), "boolean",
                                        (it.flags & PMK_MODIFIER_BOOLEAN) != 0, "min",
                                        bounded(it.min), "max", bounded(it.max)));
    return modifiers;
}

json_t *info_json_event(const struct info_event *event)
{
    const pmk_event_info *info = &event->info;
    return json_pack(
        "{so so so so so so so so so so}", "event", cli_json_text(info->name), "pmu",
        cli_json_text(event->pmu_info.name), "description", cli_json_text(info->description),
        "code", cli_json_hex(info->code), "alias_of", cli_json_text(info->alias_of), "flags",
        cli_json_flags(info->flags), "umasks", umasks_json(event), "fields", fields_json(event, -1),
        "modifiers", modifiers_json(event), "encoding",
        event->encoding ? cli_json_encoding(event->context, event->encoding) : json_null());
}
