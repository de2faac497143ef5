/* Tracepoints: [perf::]SUBSYSTEM:NAME[:MODIFIER]..., looked up in tracefs when they are named. */
#include "host/tracefs.h"

#include "base/guess.h"
#include "host/facts.h"
#include "perf/encoder.h"

#include <errno.h>

struct lookup {
    struct pmk_encoder *encoder;
    struct pmk_input subsystem, name;
    pmk_encoding like; /* of a software event with the same modifiers */
};

static bool is_pattern(struct pmk_input part)
{
    return memchr(part.bytes, '*', part.length) || memchr(part.bytes, '?', part.length);
}

static bool copy_name(struct pmk_input part, char name[PMK_FILE_NAME_SIZE])
{
    struct pmk_text text = pmk_text_start(name, PMK_FILE_NAME_SIZE);
    pmk_text_add_bytes(&text, part.bytes, part.length);
    return pmk_is_kernel_name(part.bytes, part.length);
}

/* An unknown modifier may be a second tracepoint, which libpfm4 would take as a unit mask. */
static pmk_status explain_modifier(const struct lookup *lookup, const char *subsystem,
                                   const pmk_error *unknown)
{
    const struct pmk_query *query = &lookup->encoder->query;
    pmk_error *error = lookup->encoder->error;
    struct pmk_input word = {query->syntax->text.bytes + unknown->start, unknown->length};
    struct pmk_span span = pmk_span_in(query->syntax, word);
    char name[PMK_FILE_NAME_SIZE];
    if (copy_name(word, name) &&
        !pmk_read_tracepoint(&query->context->host, subsystem, name, &(uint64_t){0}))
        return pmk_fail_at(error, PMK_ERR_CONFLICT, span,
                           "a string names one tracepoint; count these as two events");
    pmk_error_set(error, PMK_ERR_UNKNOWN_ATTRIBUTE, span, 0,
                  "a tracepoint has no modifier \"%.*s\"", PMK_QUOTE(word));
    pmk_hint(error, "it takes u, k, period, freq, excl, mg, mh, cpu and pinned");
    return PMK_ERR_UNKNOWN_ATTRIBUTE;
}

static pmk_status read_modifiers(struct lookup *lookup, const char *subsystem)
{
    struct pmk_encoder asking = *lookup->encoder;
    struct pmk_query query = pmk_query_with(&asking, PMK_READ_OTHER_WORDS);
    pmk_error error;
    asking.error = &error;
    lookup->encoder->recognized = true;
    pmk_status status = pmk_encode_modifiers(
        &asking, &query, pmk_between(lookup->subsystem.bytes, pmk_end_of(lookup->name)),
        &lookup->like);
    if (status == PMK_ERR_UNKNOWN_ATTRIBUTE)
        return explain_modifier(lookup, subsystem, &error);
    if (status && lookup->encoder->error)
        *lookup->encoder->error = error;
    return status;
}

static pmk_status emit(struct lookup *lookup, const char *subsystem, const char *name, uint64_t id)
{
    struct pmk_encoder *encoder = lookup->encoder;
    const pmk_context *context = encoder->query.context;
    const struct pmk_subsystem *known = pmk_add_subsystem(context, subsystem);
    if (!known)
        return pmk_fail_memory(encoder->error);
    pmk_status status = encoder->count ? PMK_OK : read_modifiers(lookup, subsystem);
    if (status)
        return status;
    pmk_encoding encoding = lookup->like;
    encoding.event = (int)pmk_generic_unit(context)->model->event_count + known->node.number;
    encoding.flags |= PMK_EVENT_TRACEPOINT;
    encoding.codes[0] = encoding.perf.config = id;
    encoding.perf.type = PMK_TYPE_TRACEPOINT;
    char head[2 * PMK_FILE_NAME_SIZE + 8];
    struct pmk_text text = pmk_text_start(head, sizeof head);
    pmk_text_addf(&text, "perf::%s:%s", subsystem, name);
    if (!(status = pmk_rename(encoder, &encoding, 0, head)))
        pmk_store(encoder, &encoding);
    return status;
}

static pmk_status explain_name(const struct lookup *lookup, const char *subsystem,
                               const struct pmk_names *names)
{
    struct pmk_encoder *encoder = lookup->encoder;
    struct pmk_guess guess = {.typed = lookup->name.bytes, .length = lookup->name.length};
    for (size_t i = 0; encoder->error && guess.length && i < names->count; i++)
        pmk_guess_try(&guess, names->items[i]);
    pmk_status status =
        guess.length
            ? pmk_fail_at(encoder->error, PMK_ERR_UNKNOWN_ATTRIBUTE,
                          pmk_span_in(encoder->query.syntax, lookup->name),
                          "%s has no tracepoint \"%.*s\"", subsystem, PMK_QUOTE(lookup->name))
            : pmk_fail_at(encoder->error, PMK_ERR_NEEDS_UMASK,
                          pmk_span_in(encoder->query.syntax, lookup->subsystem),
                          "%s is a subsystem of tracepoints; name one of them", subsystem);
    if (guess.best)
        pmk_hint(encoder->error, "did you mean %s?", guess.best);
    else if (names->count)
        pmk_hint(encoder->error, "it has %zu, such as %s:%s", names->count, subsystem,
                 names->items[0]);
    return status;
}

/* Emits each tracepoint of the subsystem that the name fits. */
static pmk_status search_subsystem(struct lookup *lookup, const char *subsystem)
{
    struct pmk_encoder *encoder = lookup->encoder;
    const struct pmk_host *host = &encoder->query.context->host;
    struct pmk_names names;
    int failure = pmk_list_tracepoints(host, subsystem, &names);
    pmk_status status = PMK_OK;
    bool several = is_pattern(lookup->name) || is_pattern(lookup->subsystem);
    for (size_t i = 0; i < names.count && !status && !failure && (several || !encoder->count);
         i++) {
        uint64_t id;
        if (pmk_name_fits(lookup->name.bytes, lookup->name.length, names.items[i]) &&
            !(failure = pmk_read_tracepoint(host, subsystem, names.items[i], &id)))
            status = emit(lookup, subsystem, names.items[i], id);
    }
    if (failure && failure != ENOENT && failure != ENOTDIR)
        status = pmk_explain_tracefs(failure, encoder->error);
    else if (!status && !encoder->count && !is_pattern(lookup->subsystem))
        status = encoder->query.find_only && !lookup->name.length
                     ? emit(lookup, subsystem, "", 0)
                     : explain_name(lookup, subsystem, &names);
    encoder->recognized |= !is_pattern(lookup->subsystem);
    pmk_names_free(&names);
    return status;
}

pmk_status pmk_read_tracepoints(struct pmk_encoder *encoder)
{
    const struct pmk_query *query = &encoder->query;
    const struct pmk_host *host = &query->context->host;
    struct pmk_tracepoint_name typed = pmk_tracepoint_name(query->syntax);
    struct lookup lookup = {.encoder = encoder, .subsystem = typed.subsystem, .name = typed.name};
    char subsystem[PMK_FILE_NAME_SIZE], name[PMK_FILE_NAME_SIZE];
    uint64_t id;
    bool patterned = is_pattern(lookup.subsystem) || is_pattern(lookup.name);
    if (!pmk_may_be_kernels(query) || (patterned && !pmk_gives_several(query->options.dialect)) ||
        (!typed.name.length && query->syntax->form == PMK_FORM_SLASHES))
        return PMK_ERR_UNKNOWN_EVENT;
    if (copy_name(lookup.subsystem, subsystem) && copy_name(lookup.name, name) &&
        !pmk_read_tracepoint(host, subsystem, name, &id))
        return emit(&lookup, subsystem, name, id);
    /* Another letter case, a pattern, or a mistake. */
    struct pmk_names subsystems;
    pmk_list_subsystems(host, &subsystems);
    pmk_status status = PMK_OK;
    for (size_t i = 0; i < subsystems.count && !status && (patterned || !encoder->count); i++)
        if (pmk_name_fits(lookup.subsystem.bytes, lookup.subsystem.length, subsystems.items[i]))
            status = search_subsystem(&lookup, subsystems.items[i]);
    pmk_names_free(&subsystems);
    return status || encoder->count ? status : PMK_ERR_UNKNOWN_EVENT;
}

static bool is_lower_case(struct pmk_input part)
{
    for (size_t i = 0; i < part.length; i++)
        if (part.bytes[i] != pmk_lower(part.bytes[i]))
            return false;
    return true;
}

void pmk_hint_at_tracefs(const struct pmk_encoder *encoder)
{
    struct pmk_tracepoint_name lookup = pmk_tracepoint_name(encoder->query.syntax);
    pmk_error *error = encoder->error, why;
    if (lookup.name.length < 4 || lookup.name.bytes[-1] != ':' ||
        memchr(lookup.name.bytes, '=', lookup.name.length) || !is_lower_case(lookup.subsystem) ||
        !is_lower_case(lookup.name) || !pmk_may_be_kernels(&encoder->query))
        return;
    struct pmk_names subsystems;
    int failure = pmk_list_subsystems(&encoder->query.context->host, &subsystems);
    struct pmk_guess guess = {.typed = lookup.subsystem.bytes, .length = lookup.subsystem.length};
    for (size_t i = 0; i < subsystems.count; i++)
        pmk_guess_try(&guess, subsystems.items[i]);
    char earlier[sizeof error->hint];
    memcpy(earlier, error->hint, sizeof earlier);
    const char *guessed = strstr(earlier, "did you mean") ? earlier : "";
    if (guess.best) {
        pmk_hint(error, "did you mean the tracepoints of %s?", guess.best);
    } else if (failure) {
        pmk_explain_tracefs(failure, &why);
        pmk_hint(error, "%s%sif it is a tracepoint: %s; %s", guessed, *guessed ? " Or " : "",
                 why.message, why.hint);
    }
    pmk_names_free(&subsystems);
}
