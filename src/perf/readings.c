/* Scans a string once, and tries the readings on its tokens. A new spelling of a modifier belongs
 * in src/event; a new kind of event gets a reading, and a place in the list here. */
#include "perf/readings.h"

#include "host/facts.h"
#include "perf/encoder.h"
#include "perf/generic.h"

static pmk_status read_name(struct pmk_encoder *encoder, unsigned rules)
{
    struct pmk_query query = pmk_query_with(encoder, rules);
    struct pmk_search search;
    pmk_status status = pmk_find_first(&query, &search, encoder->error);
    encoder->name_is_known = status != PMK_ERR_UNKNOWN_EVENT;
    encoder->recognized = encoder->name_is_known && status != PMK_ERR_UNKNOWN_PMU &&
                          status != PMK_ERR_UNKNOWN_ATTRIBUTE;
    return status ? status : pmk_store_matches(encoder, &search, NULL);
}

static pmk_status read_ordinary(struct pmk_encoder *encoder)
{
    return read_name(encoder, 0);
}

/* This is a reading of its own, so that a unit mask of any PMU wins over a suffix of the first. */
static pmk_status read_other_words(struct pmk_encoder *encoder)
{
    return encoder->name_is_known ? read_name(encoder, PMK_READ_OTHER_WORDS)
                                  : PMK_ERR_UNKNOWN_EVENT;
}

/* perf has many names for each cache event, of which the data has one, and none for `dummy`. */
static pmk_status read_generic(struct pmk_encoder *encoder)
{
    struct pmk_query query = pmk_query_with(encoder, PMK_READ_OTHER_WORDS);
    const struct pmk_unit *generic = pmk_generic_unit(query.context);
    struct pmk_tokens parts = pmk_tokens_of(query.syntax->name);
    struct pmk_token name;
    char usual[PMK_GENERIC_NAME_SIZE];
    uint64_t config;
    if (encoder->name_is_known || !generic || !(query.rules & PMK_READ_PERFS_LEVELS) ||
        !pmk_next_token(&parts, &name))
        return PMK_ERR_UNKNOWN_EVENT;
    if (pmk_read_software_name(name.text, &config, usual)) {
        pmk_encoding encoding;
        encoder->recognized = true;
        pmk_status status = pmk_encode_modifiers(encoder, &query, name.text, &encoding);
        encoding.codes[0] = encoding.perf.config = config;
        if (!status && !(status = pmk_rename(encoder, &encoding, 0, usual)))
            pmk_store(encoder, &encoding);
        return status;
    }
    struct pmk_input cache = {usual, pmk_read_cache_name(name.text, usual) ? strlen(usual) : 0};
    const struct pmk_entry *event = pmk_find_event(generic->model, cache, pmk_whole_word(cache));
    if (!event)
        return PMK_ERR_UNKNOWN_EVENT;
    struct pmk_search search;
    encoder->recognized = true;
    query.unit = *generic;
    pmk_status status = pmk_find_known(&query, event, name.text, &search, encoder->error);
    return status ? status : pmk_store_matches(encoder, &search, NULL);
}

/* If these rules find an event that the ordinary ones do not, their error is the one to give. */
static pmk_status read_more_names(struct pmk_encoder *encoder, unsigned rules)
{
    bool was_known = encoder->name_is_known;
    if (pmk_answers_as_pfm4(encoder->query.options.dialect))
        return PMK_ERR_UNKNOWN_EVENT;
    pmk_status status = read_name(encoder, PMK_READ_OTHER_WORDS | rules);
    encoder->recognized |= encoder->name_is_known && !was_known;
    encoder->name_is_known = was_known;
    return status;
}

static pmk_status read_without_sysfs(struct pmk_encoder *encoder)
{
    const pmk_context *context = encoder->query.context;
    bool unknown = pmk_host_is_imagined(&context->host) || context->candidates->forced;
    return unknown && !encoder->name_is_known ? read_more_names(encoder, PMK_READ_WITHOUT_SYSFS)
                                              : PMK_ERR_UNKNOWN_EVENT;
}

static pmk_status read_camel_case(struct pmk_encoder *encoder)
{
    return pmk_is_camel_case(encoder->query.syntax->name)
               ? read_more_names(encoder, PMK_READ_CAMEL_CASE)
               : PMK_ERR_UNKNOWN_EVENT;
}

static pmk_status try_reading(struct pmk_encoder *encoder, pmk_reading *read, pmk_error *error)
{
    encoder->error = error;
    encoder->recognized = false;
    encoder->count = encoder->boxes = 0;
    return read(encoder);
}

/* No reading recognizes the string, so the data's names are the likeliest to have been meant. */
static pmk_status explain_unknown(struct pmk_encoder *encoder, pmk_error *error)
{
    const struct pmk_syntax *syntax = encoder->query.syntax;
    bool has_slashes = syntax->form == PMK_FORM_SLASHES, known = encoder->name_is_known;
    encoder->error = error;
    if (has_slashes && !known && !syntax->pmu.bytes &&
        !memchr(syntax->name.bytes, ':', syntax->name.length))
        return pmk_explain_device(encoder);
    pmk_status status = read_name(encoder, PMK_READ_OTHER_WORDS);
    if (error && !known)
        pmk_hint_at_tracefs(encoder);
    if (error && has_slashes && status == PMK_ERR_UNKNOWN_ATTRIBUTE && !syntax->pmu.bytes &&
        syntax->text.bytes[error->start + error->length] == '=' &&
        !strstr(error->hint, "did you mean"))
        pmk_hint(error, "to set any field, name the kernel's PMU: PMU/%.*s,%.*s/",
                 PMK_QUOTE(syntax->name), (int)syntax->rest.length - 1, syntax->rest.bytes + 1);
    return status;
}

/* A message costs far more than a search, so the readings run without one. If all fail, the first
 * that recognized the string runs again to explain. */
static pmk_status read_tokens(struct pmk_encoder *encoder, pmk_error *error)
{
    pmk_reading *const readings[] = {
        pmk_read_breakpoint,  pmk_read_pmu_with_terms, read_ordinary, read_other_words,
        pmk_read_tracepoints, pmk_read_kernel_prefix,  read_generic,  pmk_read_sysfs_event,
        read_without_sysfs,   read_camel_case,
    };
    pmk_reading *likeliest = NULL;
    for (size_t i = 0; i < PMK_COUNT_OF(readings); i++) {
        if (!try_reading(encoder, readings[i], NULL))
            return PMK_OK;
        if (encoder->recognized && !likeliest)
            likeliest = readings[i];
        /* Only the name of a subsystem of tracepoints may well be an event's in sysfs too. */
        if (encoder->recognized && readings[i] != pmk_read_tracepoints)
            break;
    }
    return likeliest ? try_reading(encoder, likeliest, error) : explain_unknown(encoder, error);
}

static pmk_status read_string(struct pmk_encoder *encoder, const char *text, pmk_error *error)
{
    const struct pmk_host *host = &encoder->query.context->host;
    struct pmk_syntax syntax;
    pmk_status status = pmk_scan(text, &syntax, error);
    if (status)
        return status;
    struct pmk_encoder scanned = *encoder;
    scanned.query.syntax = &syntax;
    if (pmk_takes_perfs_modifiers(encoder->query.options.dialect) && !syntax.pmu.bytes)
        scanned.query.rules = PMK_READ_PERFS_LETTERS | PMK_READ_PERFS_LEVELS;
    uint32_t mark = pmk_exhaustion_mark(host);
    status = pmk_check_exhaustion(host, mark, read_tokens(&scanned, error), error);
    encoder->count = scanned.count;
    return status;
}

pmk_status pmk_encode_spelled(const pmk_context *context, const char *text,
                              const pmk_encode_options *options, pmk_encoding *encodings,
                              size_t capacity, size_t *count, pmk_error *error)
{
    struct pmk_encoder encoder = {.query = {.context = context, .options = *options},
                                  .encodings = encodings,
                                  .capacity = capacity};
    pmk_status status = read_string(&encoder, text, error);
    *count = encoder.count;
    return status;
}

pmk_status pmk_find_spelled(const pmk_context *context, const char *text, int *pmu, int *event,
                            pmk_error *error)
{
    pmk_encoding found = {0};
    struct pmk_encoder encoder = {
        .query = {.context = context,
                  .options = {.flags = PMK_ENCODE_ABSENT | PMK_ENCODE_NO_NAME},
                  .find_only = true},
        .encodings = &found,
        .capacity = 1,
    };
    pmk_status status = read_string(&encoder, text, error);
    if (!status) {
        *pmu = found.pmu;
        *event = found.event;
    }
    return status;
}
