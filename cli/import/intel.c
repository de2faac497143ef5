/* Intel's perfmon files: {"Header": ..., "Events": [{"EventName": ..., "EventCode": ...}]}. */
#include "import/reader.h"

/* Reads the second register that the event needs. Gives which of the alternatives in EventCode and
 * UMask goes with it. */
static size_t read_extra_register(struct import_entry *entry)
{
    uint64_t address = import_number(entry, "MSRIndex"), value = import_number(entry, "MSRValue");
    if (!address && value)
        import_fault(entry, "MSRIndex", "it is missing, but MSRValue is not 0");
    if (!address)
        return 0;
    char spelled[32];
    snprintf(spelled, sizeof spelled, "register %#llx", (unsigned long long)address);
    const struct import_rule *rule = IMPORT_RULE("register", spelled + strlen("register "));
    if (rule)
        import_set_field(&entry->event, rule->word[1], "MSRValue", value);
    else
        import_leave_out(entry, "MSRIndex", spelled);
    return rule && rule->word[2] ? (size_t)(rule->word[2][0] - '0') : 0;
}

/* Whether the file says that the lists in MSRIndex and UMask pair up in their order. */
static bool read_restriction(struct import_entry *entry)
{
    char *restriction = import_string(entry, "ProgrammingRestriction");
    bool is_paired = restriction && pmk_same_name(restriction, "MSRIndex-UMask");
    if (restriction && !is_paired && !pmk_same_name(restriction, "None"))
        import_leave_out(entry, "ProgrammingRestriction", restriction);
    free(restriction);
    return is_paired;
}

/* An offcore event with no request and no response selects nothing. */
static bool is_placeholder(struct import_entry *entry)
{
    bool has_alternatives =
        import_number_at(entry, "EventCode", 1) != import_number(entry, "EventCode") ||
        import_number_at(entry, "UMask", 1) != import_number(entry, "UMask");
    const char *name = entry->event.name;
    return (has_alternatives || (name && IMPORT_RULE("placeholder", name))) &&
           !import_number(entry, "MSRValue");
}

static void read_flags(struct import_entry *entry)
{
    static const struct {
        const char *key;
        uint32_t flag;
    } keys[] = {
        {"PEBS", PMK_EVENT_PRECISE},
        {"Precise", PMK_EVENT_PRECISE},
        {"CollectPEBSRecord", PMK_EVENT_HW_SAMPLING},
        {"Speculative", PMK_EVENT_SPECULATIVE},
        {"Deprecated", PMK_EVENT_DEPRECATED},
        {"Experimental", PMK_EVENT_EXPERIMENTAL},
        {"TakenAlone", PMK_EVENT_SOLO},
    };
    uint32_t *flags = &entry->event.flags, *stated = &entry->event.stated_flags;
    for (size_t i = 0; i < PMK_COUNT_OF(keys); i++) {
        *flags |= import_number(entry, keys[i].key) ? keys[i].flag : 0;
        *stated |= import_has(entry, keys[i].key) ? keys[i].flag : 0;
    }
    if (*stated & PMK_EVENT_SPECULATIVE) {
        *flags |= *flags & PMK_EVENT_SPECULATIVE ? 0 : PMK_EVENT_NOT_SPECULATIVE;
        *stated |= PMK_EVENT_NOT_SPECULATIVE;
    }
    /* Intel's own files keep the experimental events apart, and do not mark them. */
    *stated |= PMK_EVENT_EXPERIMENTAL;
}

/* CounterHTOff adds the counters that exist only with SMT off, which cannot sample precisely. */
static void read_counters(struct import_entry *entry)
{
    struct import_event *event = &entry->event;
    uint64_t with_smt = import_counters(entry, "Counter");
    uint64_t precise = import_counters(entry, "PEBScounters");
    event->counters = with_smt | import_counters(entry, "CounterHTOff");
    if (event->flags & PMK_EVENT_PRECISE)
        event->precise_counters = precise ? precise : with_smt;
}

static void read_uncore(struct import_entry *entry)
{
    struct import_event *event = &entry->event;
    char *type = import_string(entry, "CounterType");
    event->free_running = type && pmk_same_name(type, "FREERUN");
    free(type);
    event->filter = import_string(entry, "Filter");
    event->filter_value = import_number(entry, "FILTER_VALUE");
    import_take_field(entry, "ext_sel", "ExtSel");
    import_take_field(entry, "ch_mask", "PortMask");
    import_take_field(entry, "fc_mask", "FCMask");
    /* Beside those two, UMaskExt is a second copy of their bits, and not always a true one. */
    if (!import_number(entry, "PortMask") && !import_number(entry, "FCMask"))
        import_take_field(entry, "umask_ext", "UMaskExt");
    /* Linux knows a box's fixed counter by the code 0xff, and a free-running counter by that code
     * and a unit mask that the file does not have. */
    if (event->free_running || event->counters == PMK_FIXED_COUNTER(0)) {
        event->field_count = 0;
        import_set_field(event, "event", "EventCode", 0xff);
    }
    if (event->free_running)
        event->counters = 0;
}

bool import_intel_keys(struct import_entry *entry)
{
    struct import_event *event = &entry->event;
    import_set_field(event, "event", "EventCode", 0);
    import_set_field(event, "umask", "UMask", 0);
    if (is_placeholder(entry))
        return false;
    size_t choice = read_extra_register(entry);
    if (read_restriction(entry))
        choice = 0;
    import_set_field(event, "event", "EventCode", import_number_at(entry, "EventCode", choice));
    import_set_field(event, "umask", "UMask", import_number_at(entry, "UMask", choice));
    import_take_field(entry, "cmask", "CounterMask");
    import_take_field(entry, "inv", "Invert");
    import_take_field(entry, "edge", "EdgeDetect");
    import_take_field(entry, "any", "AnyThread");
    import_take_field(entry, "eq", "Equal");
    read_flags(entry);
    read_counters(entry);
    import_take_description(entry, "BriefDescription", "PublicDescription");
    event->unit = import_string(entry, "Unit");
    if (event->unit && !IMPORT_RULE("core", event->unit))
        read_uncore(entry);
    else
        import_take_field(entry, "umask2", "UMaskExt");
    return true;
}

static bool read_event(struct import_entry *entry, void *state)
{
    (void)state;
    /* OFFCORE_RESPONSE:request=...:response=... is a withdrawn spelling, and no event string. */
    const char *name = json_string_value(json_object_get(entry->object, "EventName"));
    if (name && strstr(name, ":request="))
        return false;
    import_take_name(entry, "EventName");
    if (!import_has(entry, "EventCode"))
        import_fault(entry, "EventCode", "it is missing");
    return import_intel_keys(entry);
}

int import_read_intel(struct import_input *input, json_t *document)
{
    json_t *events = json_object_get(document, "Events");
    if (!json_is_array(events))
        return cli_fail("%s: Events: it is not a list", input->path);
    /* Files of offcore matrices and of operation counts have lists of this name too. */
    bool has_events = false;
    for (size_t i = 0; i < json_array_size(events) && !has_events; i++) {
        json_t *event = json_array_get(events, i);
        has_events |= import_has_key(event, "EventName") || import_has_key(event, "EventCode");
    }
    return has_events ? import_read_entries(input, events, read_event, NULL) : CLI_OK;
}
