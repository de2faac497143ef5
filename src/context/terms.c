/* The terms between perf's slashes, as in cpu/event=0xc0,umask=1/, on one device. */
#include "base/guess.h"
#include "context/spelling.h"

#include <inttypes.h>

struct reader {
    struct pmk_job *job;
    const struct pmk_device *device;
    pmk_encoding encoding;
    uint64_t words[PMK_CONFIG_WORDS];
    struct pmk_input event;  /* the term that named one, if any */
    struct pmk_input blamed; /* what the user typed for the term at hand */
    int sysfs_event;         /* or -1 */
    bool generic, bare;      /* the event is the kernel's; fields were given beside it */
    uint32_t given;          /* the modifiers of perf_event_attr */
    uint64_t values[PMK_MOD_END];
};

struct term {
    struct pmk_input key, value;
    bool has_value;
};

static struct pmk_input trimmed(struct pmk_input text)
{
    while (text.length && text.bytes[0] == ' ')
        text = (struct pmk_input){text.bytes + 1, text.length - 1};
    while (text.length && text.bytes[text.length - 1] == ' ')
        text.length--;
    return text;
}

static struct term split_term(struct pmk_input text)
{
    struct pmk_input value = text, key = pmk_take_part(&value, "=");
    return (struct term){trimmed(key), trimmed(value), key.length < text.length};
}

static bool is_key(struct term term, const char *name)
{
    return pmk_spells(term.key.bytes, term.key.length, name);
}

#define refuse(reader, code, ...)                                                         \
    pmk_fail_at((reader)->job->error, code, pmk_span_in((reader)->job, (reader)->blamed), \
                __VA_ARGS__)

/* A bare term is 1. As in perf, 010 is ten. */
static pmk_status read_value(const struct reader *reader, struct term term, uint64_t min,
                             uint64_t max, uint64_t *value)
{
    bool hex = term.value.length > 2 && pmk_lower(term.value.bytes[1]) == 'x';
    *value = 1;
    bool number = !term.has_value ||
                  pmk_parse_number(term.value.bytes, term.value.length, hex ? 0 : 10, value);
    if (number && *value >= min && *value <= max)
        return PMK_OK;
    pmk_status status =
        refuse(reader, PMK_ERR_VALUE, number ? "%.*s is out of range" : "%.*s needs a number",
               PMK_QUOTE(term.key));
    pmk_hint(reader->job->error, "the range is %" PRIu64 " to %" PRIu64, min, max);
    return status;
}

static bool find_field(const struct reader *reader, struct term term,
                       struct pmk_sysfs_format *format, unsigned *registers)
{
    static const char words[PMK_CONFIG_WORDS][8] = {"config", "config1", "config2", "config3"};
    for (int word = 0; word < PMK_CONFIG_WORDS; word++) {
        if (is_key(term, words[word])) {
            *format = (struct pmk_sysfs_format){word, UINT64_MAX};
            *registers = 0;
            return true;
        }
    }
    return pmk_device_field(reader->device, term.key, format, registers);
}

/* As in perf, a field's value is ORed into what is there. */
static pmk_status set_field(struct reader *reader, struct term term, struct pmk_sysfs_format format,
                            unsigned registers)
{
    uint64_t value;
    if (!format.mask)
        return refuse(reader, PMK_ERR_DATA, "the kernel's description of %.*s cannot be read",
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
static pmk_status add_sysfs_event(struct reader *reader, int number, struct pmk_input typed)
{
    const struct pmk_sysfs_event *event = &reader->device->kernel->sysfs.events[number];
    if (!event->terms)
        return refuse(reader, PMK_ERR_DATA,
                      "the kernel's description of this event cannot be read");
    pmk_status status = PMK_OK;
    for (struct pmk_input rest = {event->terms, strlen(event->terms)}; rest.length && !status;) {
        struct term term = split_term(pmk_take_part(&rest, ","));
        struct pmk_sysfs_format format;
        unsigned registers;
        if (pmk_spells(term.value.bytes, term.value.length, "?")) {
            if (!has_key(typed, term.key) && !reader->job->find_only)
                status = refuse(reader, PMK_ERR_NEEDS_MODIFIER, "this event needs a value for %.*s",
                                PMK_QUOTE(term.key));
        } else if (find_field(reader, term, &format, &registers)) {
            status = set_field(reader, term, format, registers);
        } else if (!is_key(term, "period")) {
            status =
                refuse(reader, PMK_ERR_DATA, "the kernel gives this event the unknown term %.*s",
                       PMK_QUOTE(term.key));
        }
    }
    reader->sysfs_event = number;
    reader->encoding.scale = event->scale;
    reader->encoding.unit = event->unit ? event->unit : "";
    return status;
}

/* An event of the data, on the PMU `prefix`. Sets `found` unless that has none of this name. */
static pmk_status add_known_event(struct reader *reader, const char *prefix, struct pmk_input name,
                                  bool *found)
{
    struct pmk_job job = *reader->job;
    char text[PMK_MAX_STRING + PMK_MAX_NAME_LENGTH + 8];
    struct pmk_text spelling = pmk_text_start(text, sizeof text);
    pmk_text_addf(&spelling, "%s::%.*s", prefix, (int)name.length, name.bytes);
    int pmu, event;
    *found = pmk_find_ordinary(job.context, text, &pmu, &event, NULL) != PMK_ERR_UNKNOWN_EVENT;
    pmk_encoding known;
    job.options.dialect = PMK_DIALECT_NATIVE;
    job.options.flags |= PMK_ENCODE_ABSENT;
    pmk_status status = *found ? pmk_encode_part(&job, text, 0, &known) : PMK_OK;
    if (status || !*found)
        return status;
    reader->generic = !strcmp(prefix, "perf");
    if (reader->generic && known.perf.type == PMK_TYPE_SOFTWARE)
        return refuse(reader, PMK_ERR_UNKNOWN_EVENT, "a software event runs on no core PMU");
    reader->words[0] |= known.perf.config;
    reader->words[1] |= known.perf.config1;
    reader->words[2] |= known.perf.config2;
    known.registers |= reader->encoding.registers;
    reader->encoding = known;
    return PMK_OK;
}

static pmk_status explain_term(const struct reader *reader, struct term term)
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
    pmk_status status = refuse(reader, field ? PMK_ERR_UNKNOWN_ATTRIBUTE : PMK_ERR_UNKNOWN_EVENT,
                               "%s has no %s \"%.*s\"", device->name,
                               field ? "field" : "event or field", PMK_QUOTE(term.key));
    if (guess.best && guess.distance)
        pmk_hint(error, "did you mean %s?", guess.best);
    else
        pmk_hint(error, "it takes %sconfig, config1 and config2", fields);
    return status;
}

/* Looks in sysfs, then in the model, then among the generic events. */
static pmk_status add_event(struct reader *reader, struct term term, struct pmk_input typed)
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
        return refuse(reader, PMK_ERR_CONFLICT, "a string names one event, and this has %.*s too",
                      PMK_QUOTE(reader->event));
    reader->event = name;
    return status;
}

static pmk_status set_modifier(struct reader *reader, struct term term, int id)
{
    const struct pmk_modifier *modifier = &pmk_perf_modifiers[id - PMK_MOD_U];
    uint64_t value;
    if (!term.has_value && !(modifier->flags & PMK_MOD_BOOLEAN))
        return refuse(reader, PMK_ERR_VALUE, "%s needs a number", modifier->name);
    pmk_status status = read_value(reader, term, modifier->min, modifier->max, &value);
    if (!status && reader->given >> id & 1 && reader->values[id] != value)
        return refuse(reader, PMK_ERR_ALREADY_SET, "%s already has another value", modifier->name);
    reader->given |= 1U << id;
    reader->values[id] = value;
    return status;
}

static bool read_raw_code(struct term term, uint64_t *code)
{
    return !term.has_value && term.key.length > 1 && term.key.bytes[0] == 'r' &&
           pmk_parse_number(term.key.bytes + 1, term.key.length - 1, 16, code);
}

static pmk_status read_term(struct reader *reader, struct pmk_input text, struct pmk_input all)
{
    struct term term = split_term(text);
    struct pmk_sysfs_format format;
    unsigned registers;
    uint64_t code;
    reader->blamed = trimmed(text);
    if (!term.key.length)
        return refuse(reader, PMK_ERR_SYNTAX, "a term is missing");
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
    if (is_key(term, "name") || is_key(term, "metric-id") || is_key(term, "percore"))
        return PMK_OK; /* these concern perf's report */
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

static bool filters_levels(const struct pmk_device *device)
{
    return device->model ? device->model->levels != 0 : pmk_filters_levels(device->kernel);
}

static uint32_t flag_if(const struct reader *reader, int id, uint32_t flag)
{
    return reader->values[id] ? flag : 0;
}

/* A PMU that filters nothing refuses every exclude bit, so it gets only those that are asked for.
 */
static void set_levels(struct reader *reader)
{
    const struct pmk_letters *letters = &reader->job->letters;
    pmk_encoding *encoding = &reader->encoding;
    bool filters = filters_levels(reader->device);
    bool named = letters->levels || reader->given & (7U << PMK_MOD_U);
    uint32_t levels = letters->levels | flag_if(reader, PMK_MOD_U, PMK_LEVEL_USER) |
                      flag_if(reader, PMK_MOD_K, PMK_LEVEL_KERNEL) |
                      flag_if(reader, PMK_MOD_H, PMK_LEVEL_HYPERVISOR);
    if (!named)
        levels =
            filters && reader->job->options.levels ? reader->job->options.levels : PMK_PERF_LEVELS;
    uint32_t sides = letters->span.length ? letters->flags & PMK_PERF_SIDES
                     : filters            ? PMK_PERF_EXCLUDE_GUEST
                                          : 0;
    if (reader->given & (1U << PMK_MOD_MG | 1U << PMK_MOD_MH))
        sides = PMK_PERF_SIDES ^ flag_if(reader, PMK_MOD_MG, PMK_PERF_EXCLUDE_GUEST) ^
                flag_if(reader, PMK_MOD_MH, PMK_PERF_EXCLUDE_HOST);
    encoding->levels = levels & PMK_PERF_LEVELS;
    encoding->flags |= named ? PMK_ENCODING_LEVELS_NAMED : 0;
    encoding->perf.flags =
        (letters->flags & ~(uint32_t)PMK_PERF_SIDES) | sides | pmk_flags_of_levels(levels);
}

static void set_perf(struct reader *reader)
{
    const struct pmk_letters *letters = &reader->job->letters;
    pmk_perf *perf = &reader->encoding.perf;
    *perf = (pmk_perf){
        .type = reader->generic ? perf->type : reader->device->type,
        .config = reader->words[0],
        .config1 = reader->words[1],
        .config2 = reader->words[2],
        .config3 = reader->words[3],
        .period = reader->values[PMK_MOD_PERIOD] | reader->values[PMK_MOD_FREQ],
        .precise = letters->most_precise
                       ? pmk_most_precise(reader->job->context, reader->device->name)
                   : letters->precise ? letters->precise
                                      : (uint32_t)reader->values[PMK_MOD_PRECISE],
        .cpu = reader->given >> PMK_MOD_CPU & 1 ? (int32_t)reader->values[PMK_MOD_CPU] : -1,
    };
    set_levels(reader);
    perf->flags |= flag_if(reader, PMK_MOD_FREQ, PMK_PERF_FREQ) |
                   flag_if(reader, PMK_MOD_PINNED, PMK_PERF_PINNED) |
                   flag_if(reader, PMK_MOD_EXCL, PMK_PERF_EXCLUSIVE);
}

static bool write_name(struct reader *reader, struct pmk_input terms)
{
    pmk_perf perf = reader->encoding.perf;
    struct pmk_text name = pmk_text_start(reader->encoding.name, sizeof reader->encoding.name);
    pmk_text_addf(&name, "%s/", reader->device->name);
    for (size_t i = 0; i < terms.length; i++)
        if (terms.bytes[i] != ' ')
            pmk_text_add_bytes(&name, terms.bytes[i] == ':' ? "," : &terms.bytes[i], 1);
    pmk_text_add(&name, "/");
    bool filters = filters_levels(reader->device);
    if (filters || perf.flags & ~(uint32_t)PMK_PERF_FREQ || perf.precise)
        pmk_write_letters(&name, &perf, filters ? 0 : PMK_PERF_LEVELS);
    return pmk_text_fits(&name);
}

/* Gives the encoding its codes, and the number of its event if it is just that. */
static void identify(struct reader *reader)
{
    const struct pmk_job *job = reader->job;
    const struct pmk_device *device = reader->device;
    pmk_encoding *encoding = &reader->encoding;
    if (reader->generic) {
        pmk_aim(job->context, device, encoding);
        return;
    }
    pmk_set_codes(job->context, device, encoding);
    bool of_model = device->model && encoding->pmu == device->pmu;
    if (reader->bare || !of_model)
        encoding->event = -1;
    if (reader->sysfs_event >= 0 && (job->find_only || (!of_model && !reader->bare))) {
        encoding->pmu = job->context->pmu_count + device->kernel->node.number;
        encoding->event = reader->sysfs_event;
    }
}

pmk_status pmk_read_terms(struct pmk_job *job, const struct pmk_device *device,
                          struct pmk_input terms)
{
    struct reader reader = {
        .job = job,
        .device = device,
        .encoding = {.event = -1, .scale = 1, .unit = ""},
        .sysfs_event = -1,
    };
    pmk_status status = PMK_OK;
    for (struct pmk_input rest = trimmed(terms); rest.length && !status;)
        status = read_term(&reader, pmk_take_part(&rest, ",:"), terms);
    if (status)
        return status;
    reader.blamed = terms;
    if (reader.generic && reader.bare)
        return refuse(&reader, PMK_ERR_CONFLICT,
                      "%.*s is a generic event, and has no fields to set", PMK_QUOTE(reader.event));
    if (reader.values[PMK_MOD_PERIOD] && reader.values[PMK_MOD_FREQ])
        return refuse(&reader, PMK_ERR_VALUE, "period and freq exclude each other");
    set_perf(&reader);
    if (!write_name(&reader, terms))
        return refuse(&reader, PMK_ERR_LIMIT, "the qualified string would pass %d bytes",
                      PMK_MAX_NAME - 1);
    identify(&reader);
    pmk_store(job, &reader.encoding);
    return PMK_OK;
}
