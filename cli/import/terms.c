/* An event as the terms of a `name` line. */
#include "import/import.h"

static void add_counters(struct import_text *terms, const char *key, uint64_t counters)
{
    char buffer[128];
    struct pmk_text general = pmk_text_start(buffer, sizeof buffer);
    pmk_text_add_ranges(&general, counters & UINT32_MAX);
    import_add(terms, " %s=%s", key, buffer);
    const char *comma = general.length ? "," : "";
    for (uint64_t fixed = counters >> 32; fixed; fixed &= fixed - 1, comma = ",")
        import_add(terms, "%sf%d", comma, pmk_lowest_bit(fixed));
}

static const struct {
    uint32_t flag;
    const char *word;
} flag_words[] = {
    {PMK_EVENT_PRECISE, "precise"},
    {PMK_EVENT_HW_SAMPLING, "hw_sampling"},
    {PMK_EVENT_SPECULATIVE, "speculative"},
    {PMK_EVENT_NOT_SPECULATIVE, "not_speculative"},
    {PMK_EVENT_SOLO, "solo"},
    {PMK_EVENT_DEPRECATED, "deprecated"},
    {PMK_EVENT_EXPERIMENTAL, "experimental"},
};

uint32_t import_flag_of(const char *word)
{
    for (size_t i = 0; i < PMK_COUNT_OF(flag_words); i++)
        if (strcmp(flag_words[i].word, word) == 0)
            return flag_words[i].flag;
    return 0;
}

static void add_flags(struct import_text *terms, uint32_t flags)
{
    for (size_t i = 0; i < PMK_COUNT_OF(flag_words); i++)
        if (flags & flag_words[i].flag)
            import_add(terms, " %s", flag_words[i].word);
}

static void add_field(struct import_text *terms, const char *name, uint64_t value)
{
    import_add(terms, value < 10 ? " %s=%llu" : " %s=%#llx", name, (unsigned long long)value);
}

/* Linux's copies of Intel's uncore files hold the extended unit mask in UMask's upper bits. */
static bool has_joined_umask(const struct import_input *input, const struct import_event *event)
{
    return event->unit && import_is_copy_of_intel(input);
}

static void add_fields(struct import_text *terms, const struct import_input *input,
                       const struct import_event *event)
{
    for (size_t i = 0; i < event->field_count; i++) {
        const struct import_field *field = &event->fields[i];
        bool is_umask = strcmp(field->name, "umask") == 0;
        if (is_umask && field->value > 0xff && has_joined_umask(input, event)) {
            add_field(terms, "umask", field->value & 0xff);
            add_field(terms, "umask_ext", field->value >> 8);
        } else if (field->value || !is_umask) {
            add_field(terms, field->name, field->value);
        }
    }
}

/* False if the event has a filter that data/sources.txt does not know. */
static bool add_filter(struct import_text *terms, const char *model,
                       const struct import_event *event)
{
    if (!event->filter)
        return !event->filter_value;
    const struct import_rule *rule = IMPORT_RULE("filter", model, event->filter, event->name);
    for (size_t i = 3; rule && i < IMPORT_RULE_WORDS && rule->word[i]; i++) {
        import_add(terms, " %s", rule->word[i]);
        if (import_ends_with(rule->word[i], "="))
            import_add(terms, "%#llx", (unsigned long long)event->filter_value);
    }
    return rule != NULL;
}

char *import_terms(const struct import_input *input, const char *model,
                   const struct import_event *event, size_t *bits_length)
{
    struct import_text terms = {0};
    add_fields(&terms, input, event);
    if (!add_filter(&terms, model, event)) {
        free(terms.bytes);
        return NULL;
    }
    *bits_length = terms.length;
    if (event->counters)
        add_counters(&terms, "counters", event->counters);
    if (event->precise_counters && event->precise_counters != event->counters)
        add_counters(&terms, "precise_counters", event->precise_counters);
    add_flags(&terms, event->flags | (input->experimental ? PMK_EVENT_EXPERIMENTAL : 0));
    return terms.bytes;
}
