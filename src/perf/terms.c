/* The terms between perf's slashes, as in cpu/event=0xc0,umask=1/, on one device. */
#include "perf/terms.h"
#include "base/guess.h"
#include "host/facts.h"

#include <inttypes.h>

struct term {
    struct pmk_input key, value;
    bool has_value;
};

static struct term split_term(struct pmk_input text)
{
    struct pmk_input value = text, key = pmk_take_part(&value, "=");
    return (struct term){pmk_trimmed(key), pmk_trimmed(value), key.length < text.length};
}

static bool is_key(struct term term, const char *name)
{
    return pmk_spells(term.key.bytes, term.key.length, name);
}

/* A bare term is 1. */
static pmk_status read_value(const struct pmk_terms *reader, struct term term, uint64_t min,
                             uint64_t max, uint64_t *value)
{
    *value = 1;
    bool number = !term.has_value || pmk_read_perf_number(term.value, value);
    if (number && *value >= min && *value <= max)
        return PMK_OK;
    pmk_status status = pmk_refuse_term(reader, PMK_ERR_VALUE,
                                        number ? "%.*s is out of range" : "%.*s needs a number",
                                        PMK_QUOTE(term.key));
    pmk_hint(reader->job->error, "the range is %" PRIu64 " to %" PRIu64, min, max);
    return status;
}

static bool find_field(const struct pmk_terms *reader, struct term term,
                       struct pmk_sysfs_format *format, unsigned *registers)
{
    for (int word = 0; word < PMK_CONFIG_WORDS; word++) {
        if (is_key(term, pmk_config_names[word])) {
            *format = (struct pmk_sysfs_format){word, UINT64_MAX};
            *registers = 0;
            return true;
        }
    }
    return pmk_device_field(reader->device, term.key, format, registers);
}

/* As in perf, a field's value is ORed into what is there. */
static pmk_status set_field(struct pmk_terms *reader, struct term term,
                            struct pmk_sysfs_format format, unsigned registers)
{
    uint64_t value;
    if (!format.mask)
        return pmk_refuse_term(reader, PMK_ERR_DATA,
                               "the kernel's description of %.*s cannot be read",
                               PMK_QUOTE(term.key));
    pmk_status status = read_value(reader, term, 0, pmk_field_max(format.mask), &value);
    reader->words[format.word] |= pmk_field_put(format.mask, value);
    reader->encoding.registers |= value ? registers : 0;
    return status;
}

static bool has_key(struct pmk_input terms, struct pmk_input key)
{
    while (terms.length) {
        struct pmk_input other = split_term(pmk_take_part(&terms, ",:")).key;
        if (other.length == key.length && !memcmp(other.bytes, key.bytes, key.length))
            return true;
    }
    return false;
}

/* The event's file may hold `core=?`, which asks the user for that field. */
static pmk_status add_sysfs_event(struct pmk_terms *reader, int number, struct pmk_input typed)
{
    const struct pmk_sysfs_event *event = &reader->device->kernel->sysfs.events[number];
    if (!event->terms)
        return pmk_refuse_term(reader, PMK_ERR_DATA,
                               "the kernel's description of this event cannot be read");
    pmk_status status = PMK_OK;
    for (struct pmk_input rest = {event->terms, strlen(event->terms)}; rest.length && !status;) {
        struct term term = split_term(pmk_take_part(&rest, ","));
        struct pmk_sysfs_format format;
        unsigned registers;
        if (pmk_spells(term.value.bytes, term.value.length, "?")) {
            if (!has_key(typed, term.key) && !reader->job->find_only)
                status = pmk_refuse_term(reader, PMK_ERR_NEEDS_MODIFIER,
                                         "this event needs a value for %.*s", PMK_QUOTE(term.key));
        } else if (find_field(reader, term, &format, &registers)) {
            status = set_field(reader, term, format, registers);
        } else if (!is_key(term, "period")) {
            status = pmk_refuse_term(reader, PMK_ERR_DATA,
                                     "the kernel gives this event the unknown term %.*s",
                                     PMK_QUOTE(term.key));
        }
    }
    reader->sysfs_event = number;
    reader->encoding.scale = event->scale;
    reader->encoding.unit = event->unit ? event->unit : "";
    return status;
}

/* An event of the data, on the PMU `prefix`. Sets `found` unless that has none of this name. */
static pmk_status add_known_event(struct pmk_terms *reader, const char *prefix,
                                  struct pmk_input name, bool *found)
{
    const struct pmk_job *job = reader->job;
    char text[PMK_MAX_STRING + PMK_MAX_NAME_LENGTH + 8];
    struct pmk_text spelling = pmk_text_start(text, sizeof text);
    pmk_text_addf(&spelling, "%s::%.*s", prefix, (int)name.length, name.bytes);
    int pmu, event;
    *found = pmk_find_ordinary(job->context, text, &pmu, &event, NULL) != PMK_ERR_UNKNOWN_EVENT;
    if (!*found)
        return PMK_OK;
    pmk_encoding known;
    pmk_status status = pmk_move_span(
        job, text, pmk_encode_beside(job->context, text, &reader->preset, &known, job->error));
    if (status)
        return status;
    reader->generic = !strcmp(prefix, "perf");
    if (reader->generic && known.perf.type == PMK_TYPE_SOFTWARE)
        return pmk_refuse_term(reader, PMK_ERR_UNKNOWN_EVENT,
                               "a software event runs on no core PMU");
    reader->words[0] |= known.perf.config;
    reader->words[1] |= known.perf.config1;
    reader->words[2] |= known.perf.config2;
    known.registers |= reader->encoding.registers;
    reader->encoding = known;
    return PMK_OK;
}

static pmk_status explain_term(const struct pmk_terms *reader, struct term term)
{
    const struct pmk_device *device = reader->device;
    pmk_error *error = reader->job->error;
    struct pmk_guess guess = {.typed = term.key.bytes, .length = term.key.length};
    char fields[400];
    struct pmk_text list = pmk_text_start(fields, sizeof fields);
    const char *name;
    for (size_t n = 0; error && (name = pmk_device_field_name(device, n)); n++) {
        pmk_guess_try(&guess, name);
        pmk_text_addf(&list, "%s, ", name);
    }
    for (size_t i = 0; device->kernel && i < device->kernel->sysfs.event_names.count; i++)
        pmk_guess_try(&guess, device->kernel->sysfs.event_names.items[i]);
    for (uint32_t i = 0; error && device->model && i < device->model->event_count; i++)
        pmk_guess_try(&guess, pmk_entry_name(device->model, pmk_entry(device->model, i)));
    bool field = term.has_value || reader->event.length;
    pmk_status status = pmk_refuse_term(
        reader, field ? PMK_ERR_UNKNOWN_ATTRIBUTE : PMK_ERR_UNKNOWN_EVENT, "%s has no %s \"%.*s\"",
        device->name, field ? "field" : "event or field", PMK_QUOTE(term.key));
    if (guess.best && guess.distance)
        pmk_hint(error, "did you mean %s?", guess.best);
    else if (!field && !device->kernel && pmk_host_is_imagined(&reader->job->context->host))
        pmk_hint(error, PMK_NEEDS_SYSFS);
    else
        pmk_hint(error, "it takes %sconfig, config1 and config2", fields);
    return status;
}

/* Looks in sysfs, then in the model, then among the generic events. */
static pmk_status add_event(struct pmk_terms *reader, struct term term, struct pmk_input typed)
{
    const struct pmk_device *device = reader->device;
    struct pmk_input name = term.key;
    int number = device->kernel
                     ? pmk_names_find(&device->kernel->sysfs.event_names, name.bytes, name.length)
                     : -1;
    bool found = number >= 0;
    pmk_status status = found ? add_sysfs_event(reader, number, typed) : PMK_OK;
    if (!found && device->model) {
        struct pmk_unit unit = pmk_unit_of_pmu(reader->job->context, device->pmu);
        status = add_known_event(reader, pmk_unit_box_name(&unit, 0), name, &found);
    }
    if (!found && pmk_is_core_device(device))
        status = add_known_event(reader, "perf", name, &found);
    if (!found)
        return explain_term(reader, term);
    if (!status && reader->event.length)
        return pmk_refuse_term(reader, PMK_ERR_CONFLICT,
                               "a string names one event, and this has %.*s too",
                               PMK_QUOTE(reader->event));
    reader->event = name;
    return status;
}

static pmk_status set_modifier(struct pmk_terms *reader, struct term term, int id)
{
    const struct pmk_modifier *modifier = &pmk_perf_modifiers[id - PMK_MOD_U];
    uint64_t value;
    if (!term.has_value && !(modifier->flags & PMK_MOD_BOOLEAN))
        return pmk_refuse_term(reader, PMK_ERR_VALUE, "%s needs a number", modifier->name);
    pmk_status status = read_value(reader, term, modifier->min, modifier->max, &value);
    if (!status && reader->given >> id & 1 && reader->values[id] != value)
        return pmk_refuse_term(reader, PMK_ERR_ALREADY_SET, "%s already has another value",
                               modifier->name);
    reader->given |= 1U << id;
    reader->values[id] = value;
    return status;
}

static bool read_raw_code(struct term term, uint64_t *code)
{
    return !term.has_value && term.key.length > 1 && term.key.bytes[0] == 'r' &&
           pmk_parse_number(term.key.bytes + 1, term.key.length - 1, 16, code);
}

static pmk_status read_term(struct pmk_terms *reader, struct pmk_input text, struct pmk_input all)
{
    struct term term = split_term(text);
    struct pmk_sysfs_format format;
    unsigned registers;
    uint64_t code;
    reader->blamed = pmk_trimmed(text);
    if (!term.key.length)
        return pmk_refuse_term(reader, PMK_ERR_SYNTAX, "a term is missing");
    /* perf also takes event=NAME and NAME=1 for an event's name. */
    if (is_key(term, "event") && term.value.length && term.value.bytes[0] > '9')
        return add_event(reader, (struct term){.key = term.value}, all);
    if (find_field(reader, term, &format, &registers)) {
        reader->bare = true;
        return set_field(reader, term, format, registers);
    }
    for (int id = PMK_MOD_U; id < PMK_MOD_HW_SMPL; id++)
        if (is_key(term, pmk_perf_modifiers[id - PMK_MOD_U].name))
            return set_modifier(reader, term, id);
    if (pmk_is_report_term(term.key))
        return PMK_OK;
    const struct pmk_kernel_pmu *kernel = reader->device->kernel;
    if (read_raw_code(term, &code) &&
        !(kernel &&
          pmk_names_find(&kernel->sysfs.event_names, term.key.bytes, term.key.length) >= 0)) {
        reader->bare = true;
        reader->words[0] |= code;
        return PMK_OK;
    }
    bool may_name = !term.has_value || pmk_spells(term.value.bytes, term.value.length, "1");
    return may_name ? add_event(reader, term, all) : explain_term(reader, term);
}

/* Looks ahead, since a field may follow the event whose default it replaces. */
static void find_preset(struct pmk_terms *reader, struct pmk_input terms)
{
    uint64_t masks[PMK_CONFIG_WORDS] = {0}, values[PMK_CONFIG_WORDS] = {0};
    while (terms.length) {
        struct term term = split_term(pmk_take_part(&terms, ",:"));
        struct pmk_sysfs_format format;
        unsigned registers;
        uint64_t value = 1;
        if (!find_field(reader, term, &format, &registers) ||
            (term.has_value && !pmk_read_perf_number(term.value, &value)))
            continue;
        masks[format.word] |= format.mask;
        values[format.word] |= pmk_field_put(format.mask, value);
    }
    pmk_words_to_bits(reader->device->model, masks, reader->preset.mask);
    pmk_words_to_bits(reader->device->model, values, reader->preset.bits);
}

pmk_status pmk_read_terms(struct pmk_job *job, const struct pmk_device *device,
                          struct pmk_input terms)
{
    struct pmk_terms reader = {
        .job = job,
        .device = device,
        .encoding = {.event = -1, .scale = 1, .unit = ""},
        .sysfs_event = -1,
    };
    if (device->model)
        find_preset(&reader, terms);
    pmk_status status = PMK_OK;
    for (struct pmk_input rest = pmk_trimmed(terms); rest.length && !status;)
        status = read_term(&reader, pmk_take_part(&rest, ",:"), terms);
    return status ? status : pmk_finish_terms(&reader, terms);
}
