/* The terms between perf's slashes, as in cpu/event=0xc0,umask=1/, on one device.
 *
 * The fields go to perf_event_attr's words. Everything else goes to a request, as in any other
 * string: one for the event of the data that a term names, or else for the raw event. */
#include "base/guess.h"
#include "host/facts.h"
#include "perf/encoder.h"
#include "perf/fields.h"
#include "perf/perf_string.h"

/* Any PMU takes these as terms; the kernel refuses what it cannot do. */
enum { ATTR_MODIFIERS = (1U << PMK_MOD_HW_SMPL) - (1U << PMK_MOD_U) };

struct reader {
    struct pmk_encoder *encoder;
    const struct pmk_device *device;
    struct pmk_tokens terms;
    struct pmk_token event;   /* the term that names one; it has no bytes if none does */
    struct pmk_syntax syntax; /* with that name alone, for the search */
    struct pmk_search search;
    bool in_data;    /* the search has found the event, in the device's model or a generic one */
    int sysfs_event; /* or -1 */
    bool has_fields; /* that the user set */
    struct pmk_words words;
    struct pmk_text name; /* the qualified string */
};

#define refuse(reader, part, code, ...) \
    pmk_fail_at((reader)->encoder->error, code, pmk_span_in(&(reader)->syntax, part), __VA_ARGS__)

static int sysfs_event_named(const struct pmk_device *device, struct pmk_input name)
{
    return device->kernel
               ? pmk_names_find(&device->kernel->sysfs.event_names, name.bytes, name.length)
               : -1;
}

static bool is_raw_code(const struct reader *reader, const struct pmk_token *term, uint64_t *code)
{
    return !term->has_value && term->key.length > 1 && term->key.bytes[0] == 'r' &&
           pmk_parse_number(term->key.bytes + 1, term->key.length - 1, 16, code) &&
           sysfs_event_named(reader->device, term->key) < 0;
}

/* perf prints cpu_core/cycles:pp/, with the letters inside. */
static bool is_letters(const struct pmk_token *term)
{
    return term->separator == ':' && pmk_add_letters(&(struct pmk_letters){0}, term->text);
}

/* The event's name that a term may be, or no bytes. perf also takes event=NAME and NAME=1. */
static struct pmk_input name_in(const struct reader *reader, const struct pmk_token *term)
{
    if (pmk_is_key(term, "event") && term->value.length && term->value.bytes[0] > '9')
        return term->value;
    bool other = (term->has_value && !pmk_spells(term->value.bytes, term->value.length, "1")) ||
                 pmk_is_field(reader->device, term->key) ||
                 pmk_modifier_named(NULL, ATTR_MODIFIERS, term->key) >= 0 ||
                 pmk_is_report_term(term) || pmk_is_key(term, "percore") || is_letters(term) ||
                 is_raw_code(reader, term, &(uint64_t){0});
    return other ? (struct pmk_input){0} : term->key;
}

static struct pmk_query query_in(struct reader *reader, struct pmk_unit unit)
{
    return (struct pmk_query){.context = reader->encoder->query.context,
                              .options = {.flags = PMK_ENCODE_ABSENT | PMK_ENCODE_NO_NAME},
                              .syntax = &reader->syntax,
                              .rules = PMK_READ_OTHER_WORDS,
                              .find_only = true,
                              .unit = unit};
}

/* Looks in the device's model, then among the generic events. */
static pmk_status find_in_data(struct reader *reader, struct pmk_input name, pmk_error *error)
{
    const pmk_context *context = reader->encoder->query.context;
    const struct pmk_device *device = reader->device;
    const struct pmk_unit units[] = {
        device->model ? pmk_unit_of_pmu(context, device->pmu) : (struct pmk_unit){0},
        pmk_is_core_device(device) ? pmk_unit_named_string(context, "perf") : (struct pmk_unit){0}};
    reader->syntax.name = name;
    for (size_t i = 0; i < PMK_COUNT_OF(units); i++) {
        struct pmk_query query = query_in(reader, units[i]);
        pmk_status status =
            units[i].model ? pmk_find_first(&query, &reader->search, NULL) : PMK_ERR_UNKNOWN_EVENT;
        if (status != PMK_ERR_UNKNOWN_EVENT)
            return status && error ? pmk_find_first(&query, &reader->search, error) : status;
    }
    return PMK_ERR_UNKNOWN_EVENT;
}

static pmk_status explain_term(const struct reader *reader, const struct pmk_token *term,
                               struct pmk_input key, bool is_field)
{
    const struct pmk_device *device = reader->device;
    pmk_error *error = reader->encoder->error;
    struct pmk_guess guess = {.typed = key.bytes, .length = key.length};
    char fields[400];
    struct pmk_text list = pmk_text_start(fields, sizeof fields);
    const char *name;
    for (size_t n = 0; error && (name = pmk_device_field_name(device, n)); n++) {
        pmk_guess_try(&guess, name);
        pmk_text_addf(&list, "%s, ", name);
    }
    /* This kernel's events say nothing of those that another machine has. */
    bool is_imagined = pmk_host_is_imagined(&reader->encoder->query.context->host);
    for (size_t i = 0;
         device->kernel && !is_imagined && i < device->kernel->sysfs.event_names.count; i++)
        pmk_guess_try(&guess, device->kernel->sysfs.event_names.items[i]);
    for (uint32_t i = 0; error && device->model && i < device->model->event_count; i++)
        pmk_guess_try(&guess, pmk_entry_name(pmk_entry(device->model, i)));
    pmk_status status =
        refuse(reader, term->text, is_field ? PMK_ERR_UNKNOWN_ATTRIBUTE : PMK_ERR_UNKNOWN_EVENT,
               "%s has no %s \"%.*s\"", device->name, is_field ? "field" : "event or field",
               PMK_QUOTE(key));
    if (guess.best && guess.distance)
        pmk_hint(error, "did you mean %s?", guess.best);
    else if (!is_field && is_imagined)
        pmk_hint(error, PMK_NEEDS_SYSFS);
    else
        pmk_hint(error, "it takes %sconfig, config1 and config2", fields);
    return status;
}

static bool has_key(struct pmk_tokens terms, struct pmk_input key)
{
    for (struct pmk_token term; pmk_next_token(&terms, &term);)
        if (term.key.length == key.length && !memcmp(term.key.bytes, key.bytes, key.length))
            return true;
    return false;
}

static pmk_status add_sysfs_event(struct reader *reader)
{
    pmk_status status = pmk_set_sysfs_event(reader->device, reader->sysfs_event, &reader->words,
                                            pmk_span_in(&reader->syntax, reader->event.text),
                                            reader->encoder->error);
    if (status || reader->encoder->query.find_only)
        return status;
    const char *file = reader->device->kernel->sysfs.events[reader->sysfs_event].terms;
    struct pmk_tokens terms = pmk_tokens_of((struct pmk_input){file, strlen(file)});
    for (struct pmk_token term; pmk_next_token(&terms, &term);)
        if (pmk_is_left_to_user(&term) && !has_key(reader->terms, term.key))
            return refuse(reader, reader->event.text, PMK_ERR_NEEDS_MODIFIER,
                          "this event needs a value for %.*s", PMK_QUOTE(term.key));
    return PMK_OK;
}

/* The event comes first, wherever it was typed, since it says what the other terms may be. */
static pmk_status start_request(struct reader *reader)
{
    struct pmk_input name = {0};
    struct pmk_token term;
    for (struct pmk_tokens terms = reader->terms; !name.length && pmk_next_token(&terms, &term);)
        name = name_in(reader, &term);
    if (name.length) {
        reader->event = term;
        reader->sysfs_event = sysfs_event_named(reader->device, name);
        reader->in_data = reader->sysfs_event < 0;
    }
    pmk_error *error = reader->encoder->error;
    if (reader->in_data) {
        pmk_status status = find_in_data(reader, name, error);
        return status == PMK_ERR_UNKNOWN_EVENT
                   ? explain_term(reader, &term, name,
                                  name.bytes == term.key.bytes && term.has_value)
                   : status;
    }
    struct pmk_query raw =
        query_in(reader, pmk_unit_named_string(reader->encoder->query.context, "perf_raw"));
    reader->syntax.name = (struct pmk_input){reader->syntax.text.bytes, 0};
    pmk_status status = pmk_find_known(&raw, pmk_entry(raw.unit.model, 0), reader->syntax.name,
                                       &reader->search, error);
    return status || !name.length ? status : add_sysfs_event(reader);
}

static pmk_status explain_attribute(struct reader *reader, const struct pmk_token *term)
{
    const struct pmk_request *request = &reader->search.request;
    struct pmk_input name = name_in(reader, term);
    if (request->problem.kind != PMK_PROBLEM_UNKNOWN_ATTRIBUTE ||
        (term->separator == ':' && reader->in_data && !term->has_value))
        return pmk_explain(request, reader->encoder->error);
    if (name.length && (sysfs_event_named(reader->device, name) >= 0 ||
                        find_in_data(reader, name, NULL) != PMK_ERR_UNKNOWN_EVENT))
        return refuse(reader, term->text, PMK_ERR_CONFLICT,
                      "a string names one event, and this has %.*s too",
                      PMK_QUOTE(reader->event.text));
    return explain_term(reader, term, term->key, true);
}

static pmk_status read_term(struct reader *reader, const struct pmk_token *term)
{
    struct pmk_request *request = &reader->search.request;
    uint64_t code;
    if (!term->key.length)
        return refuse(reader, term->text, PMK_ERR_SYNTAX, "a term is missing");
    /* After a colon, a word of the event's own comes before a field or a letter. */
    bool own = term->separator == ':' && reader->in_data && !term->has_value &&
               (pmk_has_umask(request, term->key) ||
                (request->model->kind != PMK_KIND_OS && pmk_is_key(term, "e")));
    if (!own && is_letters(term)) {
        pmk_add_letters(&request->extras.letters, term->text);
        return PMK_OK;
    }
    const char *joint = reader->name.buffer[reader->name.length - 1] == '/' ? "" : own ? ":" : ",";
    pmk_text_addf(&reader->name, "%s%.*s", joint, (int)term->text.length, term->text.bytes);
    if (!pmk_text_fits(&reader->name))
        return refuse(reader, term->text, PMK_ERR_LIMIT, "the qualified string would pass %d bytes",
                      PMK_MAX_NAME - 1);
    if (term->text.bytes == reader->event.text.bytes)
        return PMK_OK;
    if (!own && pmk_is_field(reader->device, term->key)) {
        reader->has_fields = true;
        return pmk_set_field(reader->device, term, &reader->words,
                             pmk_span_in(&reader->syntax, term->text), reader->encoder->error);
    }
    if (!own && is_raw_code(reader, term, &code)) {
        reader->has_fields = true;
        reader->words.values[0] |= code;
        return PMK_OK;
    }
    return pmk_parse_term(request, term) ? PMK_OK : explain_attribute(reader, term);
}

/* A modifier and its field are two spellings of one setting, so c=2,cmask=1 gives it two values. A
 * whole word, as in config1=N, speaks only of the fields in which it has bits. */
static void check_modifiers_against_fields(struct reader *reader, const uint64_t *bits)
{
    struct pmk_request *request = &reader->search.request;
    uint64_t words[PMK_CONFIG_WORDS], named[PMK_WORDS];
    for (int word = 0; word < PMK_CONFIG_WORDS; word++) {
        uint64_t mask = reader->words.masks[word];
        words[word] = mask == UINT64_MAX ? reader->words.values[word] : mask;
    }
    pmk_words_to_bits(request->model, words, named);
    for (int id = 0; id < PMK_MAX_MODIFIERS; id++) {
        if (!(request->typed >> id & 1))
            continue;
        const struct pmk_modifier *it = pmk_modifier(request->model, id);
        if (named[it->code] & it->mask &&
            (bits[it->code] & it->mask) != pmk_field_put(it->mask, request->values[id]))
            pmk_reject(request, PMK_PROBLEM_REPEATED, request->spans[id], id);
    }
}

/* A field that the user set takes the place of our default for it. */
static pmk_status resolve(struct reader *reader)
{
    struct pmk_request *request = &reader->search.request;
    const struct pmk_syntax *syntax = reader->encoder->query.syntax;
    struct pmk_preset beside = {0};
    if (reader->in_data && request->model == reader->device->model) {
        pmk_words_to_bits(request->model, reader->words.masks, beside.mask);
        pmk_words_to_bits(request->model, reader->words.values, beside.bits);
        check_modifiers_against_fields(reader, beside.bits);
    }
    struct pmk_token set;
    for (struct pmk_tokens sets = pmk_tokens_of(syntax->letters.text); pmk_next_token(&sets, &set);)
        pmk_add_letters(&request->extras.letters, set.text);
    pmk_merge_most_precise(reader->search.context, reader->device->name, request);
    request->input.length = (size_t)(pmk_end_of(reader->syntax.name) - syntax->text.bytes);
    return pmk_resolve_spelled(request, PMK_LEVEL_USER | PMK_LEVEL_KERNEL, &beside)
               ? PMK_OK
               : pmk_explain(request, reader->encoder->error);
}

/* As in perf, the default is every level, and naming one excludes both others. A PMU that filters
 * nothing refuses every exclude bit, so it gets only those that are asked for. */
static void set_excluded(const struct reader *reader, pmk_encoding *encoding)
{
    const struct pmk_request *request = &reader->search.request;
    uint32_t usual = reader->encoder->query.options.levels, *flags = &encoding->perf.flags;
    bool filters = pmk_levels_filtered_by(reader->device);
    encoding->levels = PMK_PERF_LEVELS & (request->levels_named ? request->levels
                                          : filters && usual    ? usual
                                                                : PMK_PERF_LEVELS);
    *flags = (*flags & ~pmk_flags_of_levels(0)) | pmk_flags_of_levels(encoding->levels);
    if (filters)
        return;
    *flags &= ~(uint32_t)PMK_PERF_SIDES;
    if (request->given & (1U << PMK_MOD_MG | 1U << PMK_MOD_MH))
        *flags |= (pmk_value_or_0(request, PMK_MOD_MG) ? 0 : PMK_PERF_EXCLUDE_GUEST) |
                  (pmk_value_or_0(request, PMK_MOD_MH) ? 0 : PMK_PERF_EXCLUDE_HOST);
}

/* Gives the encoding its codes, and the number of its event if it is just that. */
static void identify(const struct reader *reader, pmk_encoding *encoding)
{
    const struct pmk_query *query = &reader->encoder->query;
    const struct pmk_device *device = reader->device;
    encoding->perf.type = device->type;
    pmk_set_codes(query->context, device, encoding);
    bool of_model = device->model && encoding->pmu == device->pmu;
    if (reader->has_fields || !of_model || !reader->in_data)
        encoding->event = -1;
    if (reader->sysfs_event < 0)
        return;
    const struct pmk_sysfs_event *event = &device->kernel->sysfs.events[reader->sysfs_event];
    encoding->scale = event->scale;
    encoding->unit = event->unit ? event->unit : "";
    encoding->flags |= (event->snapshot ? PMK_ENCODING_SNAPSHOT : 0) |
                       (event->per_package ? PMK_ENCODING_PER_PACKAGE : 0);
    if (query->find_only || (!of_model && !reader->has_fields)) {
        encoding->pmu = query->context->pmu_count + device->kernel->node.number;
        encoding->event = reader->sysfs_event;
    }
}

static pmk_status finish(struct reader *reader, struct pmk_input all)
{
    pmk_encoding encoding;
    pmk_perf *perf = &encoding.perf;
    pmk_write_match(&reader->search, &encoding);
    pmk_fill_extras(&reader->search.request, &encoding);
    bool generic = reader->in_data && reader->search.unit.model->kind == PMK_KIND_OS;
    if (generic && perf->type != PMK_TYPE_HARDWARE && perf->type != PMK_TYPE_CACHE &&
        perf->type != PMK_TYPE_RAW)
        return refuse(reader, reader->event.text, PMK_ERR_UNKNOWN_EVENT,
                      "a software event runs on no core PMU");
    if (generic && reader->has_fields)
        return refuse(reader, all, PMK_ERR_CONFLICT,
                      "%.*s is a generic event, and has no fields to set",
                      PMK_QUOTE(reader->event.text));
    perf->config |= reader->words.values[0];
    perf->config1 |= reader->words.values[1];
    perf->config2 |= reader->words.values[2];
    perf->config3 = reader->words.values[3];
    encoding.registers = (reader->in_data ? encoding.registers : 0) | reader->words.registers;
    set_excluded(reader, &encoding);
    pmk_text_add(&reader->name, "/");
    /* On a PMU that filters nothing, only a string with no letters sets no exclude bit. */
    if (pmk_levels_filtered_by(reader->device) || encoding.flags & PMK_ENCODING_LEVELS_NAMED ||
        perf->flags & ~(uint32_t)PMK_PERF_FREQ || perf->precise)
        pmk_write_letters(&reader->name, perf, 0);
    if (!pmk_text_fits(&reader->name))
        return refuse(reader, all, PMK_ERR_LIMIT, "the qualified string would pass %d bytes",
                      PMK_MAX_NAME - 1);
    memcpy(encoding.name, reader->name.buffer, reader->name.length + 1);
    if (generic)
        pmk_bind_to_core_type(reader->search.context, reader->device, &encoding);
    else
        identify(reader, &encoding);
    pmk_store(reader->encoder, &encoding);
    return PMK_OK;
}

pmk_status pmk_encode_terms(struct pmk_encoder *encoder, const struct pmk_device *device,
                            struct pmk_tokens terms)
{
    char name[PMK_MAX_NAME];
    struct reader reader = {.encoder = encoder,
                            .device = device,
                            .terms = terms,
                            .syntax = {.text = encoder->query.syntax->text},
                            .sysfs_event = -1,
                            .name = pmk_text_start(name, sizeof name)};
    reader.syntax.rest = (struct pmk_input){terms.end, 0};
    struct pmk_input all = pmk_between(terms.at ? terms.at : terms.end, terms.end);
    pmk_text_addf(&reader.name, "%s/", device->name);
    pmk_status status = start_request(&reader);
    reader.search.request.accepted |= ATTR_MODIFIERS;
    for (struct pmk_token term; !status && pmk_next_token(&terms, &term);)
        status = read_term(&reader, &term);
    return status || (status = resolve(&reader)) ? status : finish(&reader, all);
}
