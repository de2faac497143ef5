/* Tracepoints: [perf::]SUBSYSTEM:NAME[:MODIFIER]..., looked up in tracefs when they are named. */
#include "host/tracefs.h"

#include "base/guess.h"
#include "host/facts.h"
#include "perf/spelling.h"

#include <errno.h>

struct lookup {
    struct pmk_job *job;
    struct pmk_input subsystem, name, modifiers;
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

static struct lookup split(struct pmk_job *job, struct pmk_input text)
{
    struct lookup lookup = {.job = job};
    if (text.length > 6 && pmk_spells(text.bytes, 6, "perf::"))
        text = (struct pmk_input){text.bytes + 6, text.length - 6};
    const char *end = text.bytes + text.length;
    lookup.subsystem = pmk_take_part(&text, ":.");
    lookup.name = pmk_take_part(&text, ":./");
    const char *rest = lookup.name.bytes + lookup.name.length;
    lookup.modifiers = (struct pmk_input){rest, (size_t)(end - rest)};
    return lookup;
}

static pmk_status check_alone(const struct lookup *lookup, const char *subsystem)
{
    const struct pmk_job *job = lookup->job;
    for (struct pmk_input rest = lookup->modifiers; rest.length;) {
        struct pmk_input word = pmk_take_part(&rest, ":.");
        char name[PMK_FILE_NAME_SIZE];
        if (copy_name(word, name) &&
            !pmk_read_tracepoint(&job->context->host, subsystem, name, &(uint64_t){0}))
            return pmk_fail_at(job->error, PMK_ERR_CONFLICT, pmk_span_in(job, word),
                               "a string names one tracepoint; count these as two events");
    }
    return PMK_OK;
}

static pmk_status read_modifiers(struct lookup *lookup, const char *subsystem)
{
    struct pmk_job *job = lookup->job;
    char buffer[PMK_MAX_STRING + 64];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    pmk_text_add(&text, "perf::" PMK_TRACEPOINT_MODEL);
    pmk_text_add_bytes(&text, lookup->modifiers.bytes, lookup->modifiers.length);
    job->claimed = true;
    pmk_status status = pmk_encode_part(job, buffer, pmk_job_levels(job, true), &lookup->like);
    if (status == PMK_ERR_UNKNOWN_ATTRIBUTE && check_alone(lookup, subsystem))
        return PMK_ERR_CONFLICT;
    if (status != PMK_ERR_UNKNOWN_ATTRIBUTE || !job->error)
        return status;
    struct pmk_input word = {job->text + job->error->start, job->error->length};
    pmk_error_set(job->error, status, pmk_span_in(job, word), 0,
                  "a tracepoint has no modifier \"%.*s\"", PMK_QUOTE(word));
    pmk_hint(job->error, "it takes u, k, period, freq, excl, mg, mh, cpu and pinned");
    return status;
}

static pmk_status emit(struct lookup *lookup, const char *subsystem, const char *name, uint64_t id)
{
    struct pmk_job *job = lookup->job;
    const struct pmk_subsystem *known = pmk_add_subsystem(job->context, subsystem);
    if (!known)
        return pmk_fail_memory(job->error);
    pmk_status status = job->count ? PMK_OK : read_modifiers(lookup, subsystem);
    if (status)
        return status;
    pmk_encoding encoding = lookup->like;
    encoding.event = (int)pmk_generic_unit(job->context)->model->event_count + known->node.number;
    encoding.flags = (encoding.flags & PMK_ENCODING_LEVELS_NAMED) | PMK_EVENT_TRACEPOINT;
    encoding.registers = 0;
    encoding.codes[0] = encoding.perf.config = id;
    encoding.perf.type = PMK_TYPE_TRACEPOINT;
    encoding.scale = 1;
    encoding.unit = "";
    char head[2 * PMK_FILE_NAME_SIZE + 8];
    struct pmk_text text = pmk_text_start(head, sizeof head);
    pmk_text_addf(&text, "perf::%s:%s", subsystem, name);
    status = pmk_rename(job, &encoding, sizeof("perf::" PMK_TRACEPOINT_MODEL) - 1, head);
    return status ? status : pmk_deliver(job, &encoding);
}

static pmk_status explain_name(const struct lookup *lookup, const char *subsystem,
                               const struct pmk_names *names)
{
    struct pmk_job *job = lookup->job;
    struct pmk_guess guess = {.typed = lookup->name.bytes, .length = lookup->name.length};
    for (size_t i = 0; job->error && guess.length && i < names->count; i++)
        pmk_guess_try(&guess, names->items[i]);
    pmk_status status =
        guess.length
            ? pmk_fail_at(job->error, PMK_ERR_UNKNOWN_ATTRIBUTE, pmk_span_in(job, lookup->name),
                          "%s has no tracepoint \"%.*s\"", subsystem, PMK_QUOTE(lookup->name))
            : pmk_fail_at(job->error, PMK_ERR_NEEDS_UMASK, pmk_span_in(job, lookup->subsystem),
                          "%s is a subsystem of tracepoints; name one of them", subsystem);
    if (guess.best)
        pmk_hint(job->error, "did you mean %s?", guess.best);
    else if (names->count)
        pmk_hint(job->error, "it has %zu, such as %s:%s", names->count, subsystem, names->items[0]);
    return status;
}

/* Emits each tracepoint of the subsystem that the name fits. */
static pmk_status search_subsystem(struct lookup *lookup, const char *subsystem)
{
    struct pmk_job *job = lookup->job;
    const struct pmk_host *host = &job->context->host;
    struct pmk_names names;
    int failure = pmk_list_tracepoints(host, subsystem, &names);
    pmk_status status = PMK_OK;
    bool several = is_pattern(lookup->name) || is_pattern(lookup->subsystem);
    for (size_t i = 0; i < names.count && !status && !failure && (several || !job->count); i++) {
        uint64_t id;
        if (pmk_name_fits(lookup->name.bytes, lookup->name.length, names.items[i]) &&
            !(failure = pmk_read_tracepoint(host, subsystem, names.items[i], &id)))
            status = emit(lookup, subsystem, names.items[i], id);
    }
    if (failure && failure != ENOENT && failure != ENOTDIR)
        status = pmk_explain_tracefs(failure, job->error);
    else if (!status && !job->count && !is_pattern(lookup->subsystem))
        status = job->find_only && !lookup->name.length ? emit(lookup, subsystem, "", 0)
                                                        : explain_name(lookup, subsystem, &names);
    job->claimed |= !is_pattern(lookup->subsystem);
    pmk_names_free(&names);
    return status;
}

pmk_status pmk_read_tracepoints(struct pmk_job *job, struct pmk_input text)
{
    const struct pmk_host *host = &job->context->host;
    struct lookup lookup = split(job, text);
    char subsystem[PMK_FILE_NAME_SIZE], name[PMK_FILE_NAME_SIZE];
    uint64_t id;
    bool patterned = is_pattern(lookup.subsystem) || is_pattern(lookup.name);
    bool prefixed = !lookup.name.length && lookup.modifiers.length;
    if (!pmk_generic_unit(job->context) || prefixed || (patterned && !pmk_is_native(job)))
        return PMK_ERR_UNKNOWN_EVENT;
    if (copy_name(lookup.subsystem, subsystem) && copy_name(lookup.name, name) &&
        !pmk_read_tracepoint(host, subsystem, name, &id))
        return emit(&lookup, subsystem, name, id);
    /* Another letter case, a pattern, or a mistake. */
    struct pmk_names subsystems;
    pmk_list_subsystems(host, &subsystems);
    pmk_status status = PMK_OK;
    for (size_t i = 0; i < subsystems.count && !status && (patterned || !job->count); i++)
        if (pmk_name_fits(lookup.subsystem.bytes, lookup.subsystem.length, subsystems.items[i]))
            status = search_subsystem(&lookup, subsystems.items[i]);
    pmk_names_free(&subsystems);
    return status || job->count ? status : PMK_ERR_UNKNOWN_EVENT;
}

static bool is_lower_case(struct pmk_input part)
{
    for (size_t i = 0; i < part.length; i++)
        if (part.bytes[i] != pmk_lower(part.bytes[i]))
            return false;
    return true;
}

void pmk_hint_at_tracefs(const struct pmk_job *job)
{
    struct pmk_job copy = *job;
    struct lookup lookup = split(&copy, (struct pmk_input){job->text, strlen(job->text)});
    pmk_error *error = job->error, why;
    if (lookup.name.length < 4 || lookup.name.bytes[-1] != ':' || error->code == PMK_ERR_SYNTAX ||
        memchr(lookup.name.bytes, '=', lookup.name.length) || !is_lower_case(lookup.subsystem) ||
        !is_lower_case(lookup.name) || !pmk_generic_unit(job->context))
        return;
    struct pmk_names subsystems;
    int failure = pmk_list_subsystems(&job->context->host, &subsystems);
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
