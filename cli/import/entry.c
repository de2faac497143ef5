/* Reading the keys of one event, however a vendor spells their values. */
#include "import/reader.h"

#include <stdarg.h>

void import_fault(struct import_entry *entry, const char *key, const char *format, ...)
{
    if (entry->status != CLI_OK)
        return;
    char problem[256];
    va_list list;
    va_start(list, format);
    vsnprintf(problem, sizeof problem, format, list);
    va_end(list);
    if (entry->event.name)
        entry->status = cli_fail("%s: event %.*s: %s: %s", entry->path, IMPORT_MAX_NAME,
                                 entry->event.name, key, problem);
    else
        entry->status = cli_fail("%s: event number %lu: %s: %s", entry->path,
                                 (unsigned long)entry->index + 1, key, problem);
}

static const char *trimmed(const char *text, size_t *length)
{
    for (; *length && (unsigned char)*text <= ' '; --*length)
        text++;
    while (*length && (unsigned char)text[*length - 1] <= ' ')
        --*length;
    return text;
}

bool import_has(const struct import_entry *entry, const char *key)
{
    json_t *value = json_object_get(entry->object, key);
    if (!json_is_string(value))
        return value && !json_is_null(value);
    size_t length = json_string_length(value);
    const char *text = trimmed(json_string_value(value), &length);
    return length && !pmk_spells(text, length, "null") && !pmk_spells(text, length, "na");
}

/* A value that is no list as text, or NULL. */
static char *scalar_text(json_t *value)
{
    if (json_is_string(value)) {
        size_t length = json_string_length(value);
        const char *text = trimmed(json_string_value(value), &length);
        return cli_copy(text, length);
    }
    if (json_is_boolean(value))
        return import_format("%d", json_is_true(value));
    if (json_is_integer(value))
        return import_format("%lld", (long long)json_integer_value(value));
    double real = json_real_value(value); /* 3.0, as a spreadsheet writes it; exact below 2^53 */
    if (json_is_real(value) && real >= 0 && real < 9e15 && real == (double)(uint64_t)real)
        return import_format("%llu", (unsigned long long)real);
    return NULL;
}

static char *joined_text(json_t *list)
{
    struct import_text text = {0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        char *item = scalar_text(json_array_get(list, i));
        if (!item) {
            free(text.bytes);
            return NULL;
        }
        import_add(&text, "%s%s", i ? "," : "", item);
        free(item);
    }
    return text.bytes;
}

char *import_string(struct import_entry *entry, const char *key)
{
    if (!import_has(entry, key))
        return NULL;
    json_t *value = json_object_get(entry->object, key);
    char *text = json_is_array(value) ? joined_text(value) : scalar_text(value);
    if (!text)
        import_fault(entry, key, "its value is neither text nor a whole number");
    return text;
}

/* Leading zeros do not make a number octal here. */
static bool parse_number(const char *text, size_t length, uint64_t *value)
{
    text = trimmed(text, &length);
    return pmk_parse_number(text, length, length > 2 && pmk_lower(text[1]) == 'x' ? 16 : 10, value);
}

uint64_t import_number_at(struct import_entry *entry, const char *key, size_t n)
{
    char *text = import_string(entry, key);
    uint64_t wanted = 0;
    size_t i = 0;
    for (const char *item = text; item; i++) {
        size_t length = strcspn(item, ",");
        uint64_t value = 0;
        if (!parse_number(item, length, &value))
            import_fault(entry, key, "\"%.60s\" is not a number from 0 to 2^64 - 1", text);
        if (i <= n)
            wanted = value;
        item = item[length] ? item + length + 1 : NULL;
    }
    free(text);
    return wanted;
}

uint64_t import_number(struct import_entry *entry, const char *key)
{
    return import_number_at(entry, key, 0);
}

bool import_is_zero(const struct import_entry *entry, const char *key)
{
    char *text = scalar_text(json_object_get(entry->object, key));
    uint64_t value = 1;
    bool is_zero =
        !import_has(entry, key) || (text && parse_number(text, strlen(text), &value) && !value);
    free(text);
    return is_zero;
}

bool import_same_value(struct import_entry *entry, const char *key, const char *other)
{
    char *a = import_string(entry, key), *b = import_string(entry, other);
    uint64_t first, second;
    bool same = a && b &&
                (strcmp(a, b) == 0 || (parse_number(a, strlen(a), &first) &&
                                       parse_number(b, strlen(b), &second) && first == second));
    free(a);
    free(b);
    return same;
}

static bool parse_counters(char *text, uint64_t *counters)
{
    char *end = text;
    for (const char *c = text; *c; c++)
        if (*c != ' ')
            *end++ = pmk_lower(*c);
    *end = '\0';
    if (strncmp(text, "fixed", 5) != 0)
        return pmk_parse_ranges(text, strlen(text), counters);
    text += strncmp(text, "fixedcounter", 12) == 0 ? 12 : 5;
    uint64_t number = 0;
    if (*text && (!parse_number(text, strlen(text), &number) || number >= 32))
        return false;
    *counters = PMK_FIXED_COUNTER(number);
    return true;
}

uint64_t import_counters(struct import_entry *entry, const char *key)
{
    char *text = import_string(entry, key);
    uint64_t counters = 0;
    if (text && !parse_counters(text, &counters))
        import_fault(entry, key, "\"%.60s\" is not a list of counters", text);
    free(text);
    return counters;
}

static bool is_name(const char *name)
{
    for (const char *c = name; *c; c++) {
        char upper = pmk_upper(*c);
        bool is_plain = (upper >= 'A' && upper <= 'Z') || (*c >= '0' && *c <= '9') || *c == '_';
        bool joins = (*c == '.' || *c == '-') && c > name && c[-1] != '.' && c[1];
        if (!is_plain && !joins)
            return false;
    }
    return true;
}

void import_take_name(struct import_entry *entry, const char *key)
{
    entry->event.name = import_string(entry, key);
    /* Intel has a few names with an empty unit mask after the dot. */
    if (entry->event.name && strlen(entry->event.name) > 1 &&
        import_ends_with(entry->event.name, "."))
        *strrchr(entry->event.name, '.') = '\0';
    if (!entry->event.name)
        import_fault(entry, key, "it is missing");
    else if (strlen(entry->event.name) > IMPORT_MAX_NAME)
        import_fault(entry, key, "it is over the limit of %d bytes", IMPORT_MAX_NAME);
    else if (!is_name(entry->event.name))
        import_fault(entry, key, "a name is words of letters, digits and _, joined by dots");
}

/* Makes one line of it, cut between characters. */
static void tidy(char *text)
{
    size_t used = 0;
    for (const char *c = text; *c; c++) {
        bool is_c1 = (unsigned char)c[0] == 0xc2 && (unsigned char)c[1] <= 0xa0;
        c += is_c1 && c[1];
        if (!is_c1 && (unsigned char)*c > ' ' && *c != 0x7f)
            text[used++] = *c;
        else if (used && text[used - 1] != ' ')
            text[used++] = ' ';
    }
    if (used > IMPORT_MAX_DESCRIPTION)
        for (used = IMPORT_MAX_DESCRIPTION; used && (text[used] & 0xc0) == 0x80;)
            used--;
    text[used] = '\0';
}

void import_take_description(struct import_entry *entry, const char *brief, const char *full)
{
    char *summary = import_string(entry, brief);
    char *details = full ? import_string(entry, full) : NULL;
    if (details && (!summary || strstr(details, summary)))
        entry->event.description = import_format("%s", details);
    else if (details && !strstr(summary, details) && !pmk_same_name(details, "tbd"))
        entry->event.description =
            import_format("%s%s %s", summary, import_ends_with(summary, ".") ? "" : ".", details);
    else if (summary)
        entry->event.description = import_format("%s", summary);
    if (entry->event.description)
        tidy(entry->event.description);
    free(summary);
    free(details);
}

void import_set_field(struct import_event *event, const char *name, const char *key, uint64_t value)
{
    size_t at = 0;
    while (at < event->field_count && strcmp(event->fields[at].name, name) != 0)
        at++;
    /* The readers know fewer names than there is room for. */
    if (at == IMPORT_MAX_FIELDS)
        abort();
    event->field_count += at == event->field_count;
    event->fields[at] = (struct import_field){name, key, value};
}

void import_take_field(struct import_entry *entry, const char *name, const char *key)
{
    uint64_t value = import_number(entry, key);
    if (value)
        import_set_field(&entry->event, name, key, value);
}

void import_leave_out(struct import_entry *entry, const char *key, const char *what)
{
    if (!entry->event.obstacle)
        entry->event.obstacle = import_format("%.80s: this release does not know %.80s", key, what);
}
