/* The keys of an event, however they are spelled. A key that went unread could leave bits out of
 * the encoding, and the event would then count something else. */
#include "import/reader.h"

/* The keys that the readers ask for, each with its spelling there. */
static const char *const known_keys[] = {
    "EventName",
    "EventCode",
    "UMask",
    "UMaskExt",
    "BriefDescription",
    "PublicDescription",
    "Counter",
    "CounterHTOff",
    "PEBScounters",
    "CounterMask",
    "Invert",
    "EdgeDetect",
    "AnyThread",
    "Equal",
    "MSRIndex",
    "MSRValue",
    "PEBS",
    "Precise",
    "CollectPEBSRecord",
    "Speculative",
    "Deprecated",
    "Experimental",
    "TakenAlone",
    "ProgrammingRestriction",
    "Unit",
    "CounterType",
    "Filter",
    "FILTER_VALUE",
    "ExtSel",
    "PortMask",
    "FCMask",
    "ArchStdEvent",
    "ConfigCode",
    "RdWrMask",
    "EnAllCores",
    "EnAllSlices",
    "SliceId",
    "ThreadMask",
    "MetricName",
    "MetricExpr",
    "CountersNumGeneric",
    "name",
    "code",
    "description",
    "accesses",
};

static const char *skip_separators(const char *text)
{
    while (*text == ' ' || *text == '_' || *text == '-')
        text++;
    return text;
}

/* Letter case, spaces, dashes and underscores make no difference. */
static bool same_key(const char *a, const char *b)
{
    for (;; a++, b++) {
        a = skip_separators(a);
        b = skip_separators(b);
        if (pmk_upper(*a) != pmk_upper(*b) || !*a)
            return !*a && !*b;
    }
}

static const char *find_known_key(const char *key)
{
    const struct import_rule *rule = IMPORT_RULE("key", key);
    for (size_t i = 0; !rule && i < PMK_COUNT_OF(known_keys); i++)
        if (same_key(key, known_keys[i]))
            return known_keys[i];
    return rule ? rule->word[1] : NULL;
}

/* What a key is to the readers: their spelling of it, true if it may set bits that they do not
 * know, or false. A file has few keys and many events, so `meanings` keeps the answers. */
static json_t *meaning_of(json_t *meanings, const char *key)
{
    json_t *meaning = json_object_get(meanings, key);
    if (meaning)
        return meaning;
    const char *known = find_known_key(key);
    meaning = known ? json_string(known) : json_boolean(IMPORT_RULE("bits-key", key));
    if (json_object_set_new(meanings, key, meaning) != 0)
        cli_out_of_memory();
    return meaning;
}

static void respell(struct import_entry *entry, const char *key, const char *known)
{
    if (!import_has(entry, key))
        return;
    if (!import_has(entry, known))
        json_object_set(entry->object, known, json_object_get(entry->object, key));
    else if (!import_same_value(entry, key, known))
        import_fault(entry, key, "it is another name for %s, which has another value", known);
}

static void respell_keys(struct import_entry *entry, json_t *meanings)
{
    /* Jansson keeps keys in the order of their adding, so those that this adds come last. */
    for (void *at = json_object_iter(entry->object); at;
         at = json_object_iter_next(entry->object, at)) {
        const char *key = json_object_iter_key(at);
        json_t *meaning = meaning_of(meanings, key);
        if (json_is_string(meaning) && strcmp(key, json_string_value(meaning)) != 0)
            respell(entry, key, json_string_value(meaning));
        else if (json_is_true(meaning) && !import_is_zero(entry, key))
            import_leave_out(entry, key, "this key, which may set bits");
    }
}

bool import_has_key(json_t *object, const char *key)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (same_key(json_object_iter_key(at), key))
            return true;
    return false;
}

int import_read_entries(struct import_input *input, json_t *list, import_entry_reader *read,
                        void *state)
{
    json_t *meanings = json_object();
    int status = CLI_OK;
    for (size_t i = 0; i < json_array_size(list) && status == CLI_OK; i++) {
        struct import_entry entry = {input->path, json_array_get(list, i), .index = i};
        if (json_is_object(entry.object))
            respell_keys(&entry, meanings);
        else
            entry.status = cli_fail("%s: event number %lu is not a JSON object", input->path,
                                    (unsigned long)i + 1);
        if (entry.status == CLI_OK && read(&entry, state) && entry.status == CLI_OK)
            *IMPORT_ADD(&input->events) = entry.event;
        else
            import_free_event(&entry.event);
        status = entry.status;
    }
    json_decref(meanings);
    return status;
}
