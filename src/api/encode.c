/* The public calls that encode. A string of the ordinary grammar is encoded right here, with no
 * scan but the search's own. Any other, and any refusal, is left to src/perf. */
#include "base/sized.h"
#include "lookup/search.h"
#include "perf/perf_string.h"
#include "perf/readings.h"

static inline pmk_status read_options(struct pmk_search *search, const pmk_encode_options *options,
                                      pmk_error *error)
{
    if (!PMK_RARELY(!options || options->size != sizeof *options)) {
        search->options = *options;
    } else {
        pmk_status status =
            pmk_sized_read(&search->options, sizeof search->options, options, error);
        if (status)
            return status;
    }
    if (!pmk_is_dialect(search->options.dialect) ||
        search->options.flags & ~(uint32_t)(PMK_ENCODE_NO_NAME | PMK_ENCODE_ABSENT))
        return pmk_fail(error, PMK_ERR_ARGUMENT, "an unknown dialect or flag");
    return PMK_OK;
}

PMK_NOINLINE bool read_prefix(struct pmk_search *search)
{
    struct pmk_word prefix = search->name;
    search->name = pmk_scan_part(search->request.input, prefix.length + 2, 0);
    return pmk_use_prefix(search, prefix);
}

/* Finds the first PMU that has the string, by the ordinary grammar alone. */
PMK_INLINE bool find_ordinary(struct pmk_search *search, const char *text)
{
    struct pmk_input input = {text, strnlen(text, PMK_MAX_STRING + 1)};
    if (input.length > PMK_MAX_STRING)
        return false;
    pmk_start_search(search, input, 0);
    search->request.syntax = NULL;
    const char *rest = text + search->name.length;
    if (PMK_RARELY(rest[0] == ':' && rest[1] == ':') && !read_prefix(search))
        return false;
    return !PMK_RARELY(text[pmk_word_end(search->name)] == '=') && pmk_next_match(search);
}

/* Whether perf would read the string in another way, or it may run on several types of core. */
static inline bool may_be_perfs(const struct pmk_search *search)
{
    const struct pmk_request *request = &search->request;
    for (uint32_t rest = request->typed; rest; rest &= rest - 1) {
        char first = request->input.bytes[request->spans[pmk_lowest_bit(rest)].start];
        if (first == 'H' || first == 'I')
            return true;
    }
    return request->model->kind == PMK_KIND_OS || search->context->host.core_type_count > 1;
}

static inline void copy_encoding(pmk_encoding *to, const pmk_encoding *from)
{
    memcpy(to, from, offsetof(pmk_encoding, name) + strlen(from->name) + 1);
}

__attribute__((noinline)) static pmk_status encode_spelled(const struct pmk_search *search,
                                                           const char *text, pmk_encoding *encoding,
                                                           pmk_error *error)
{
    pmk_encoding first;
    size_t count;
    pmk_status status =
        pmk_encode_spelled(search->context, text, &search->options, &first, 1, &count, error);
    if (status)
        return status;
    if (count > 1 && pmk_gives_several(search->options.dialect))
        first.flags |= PMK_ENCODING_MORE;
    copy_encoding(encoding, &first);
    return PMK_OK;
}

/* Writes nothing until every type of core has accepted the string. */
__attribute__((noinline)) static pmk_status encode_hybrid(struct pmk_search *search,
                                                          const char *text, uint32_t mark,
                                                          pmk_encoding *encoding, pmk_error *error)
{
    pmk_encoding first;
    if (pmk_is_subset(search->unit.model) || !pmk_write_match(search, &first))
        return encode_spelled(search, text, encoding, error);
    while (pmk_next_sibling(search)) {
        if (search->request.problem.kind)
            return pmk_explain_sibling(search, error);
        first.flags |= PMK_ENCODING_MORE;
    }
    if (pmk_exhaustion_since(&search->context->host, mark))
        return encode_spelled(search, text, encoding, error);
    copy_encoding(encoding, &first);
    return PMK_OK;
}

pmk_status pmk_encode(const pmk_context *context, const char *text,
                      const pmk_encode_options *options, pmk_encoding *encoding, pmk_error *error)
{
    if (!context || !text || !encoding)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    struct pmk_search search;
    search.context = context;
    pmk_status status = read_options(&search, options, error);
    if (status)
        return status;
    bool several = pmk_gives_several(search.options.dialect);
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    if (PMK_RARELY(!find_ordinary(&search, text) || !pmk_resolve_match(&search)) ||
        (several && may_be_perfs(&search)))
        return encode_spelled(&search, text, encoding, error);
    if (several && search.unit.model->kind == PMK_KIND_CORE && pmk_is_core_type(context, 1))
        return encode_hybrid(&search, text, mark, encoding, error);
    if (!pmk_write_match(&search, encoding))
        return pmk_explain(&search.request, error);
    if (several && pmk_next_sibling(&search))
        encoding->flags |= PMK_ENCODING_MORE;
    return pmk_exhaustion_since(&context->host, mark)
               ? encode_spelled(&search, text, encoding, error)
               : PMK_OK;
}

pmk_status pmk_encode_all(const pmk_context *context, const char *text,
                          const pmk_encode_options *options, pmk_encoding *encodings,
                          size_t capacity, size_t *count, pmk_error *error)
{
    if (!context || !text || !count || (!encodings && capacity))
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    struct pmk_search search;
    pmk_encoding first;
    size_t needed;
    pmk_status status = read_options(&search, options, error);
    if (status ||
        (status = pmk_encode_spelled(context, text, &search.options, &first, 1, &needed, error)))
        return status;
    *count = needed;
    if (needed > capacity)
        return pmk_fail(error, PMK_ERR_TOO_SMALL, "the string has %zu encodings", needed);
    if (needed == 1) {
        copy_encoding(encodings, &first);
        return PMK_OK;
    }
    /* The kernel may gain a tracepoint between the two runs. */
    status = pmk_encode_spelled(context, text, &search.options, encodings, needed, count, error);
    *count = *count < needed ? *count : needed;
    return status;
}

pmk_status pmk_event_find(const pmk_context *context, const char *text, int *pmu, int *event,
                          pmk_error *error)
{
    if (!context || !text || !pmu || !event)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    struct pmk_search search;
    search.context = context;
    search.options = (pmk_encode_options){.flags = PMK_ENCODE_ABSENT};
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    if (!find_ordinary(&search, text) || pmk_exhaustion_since(&context->host, mark))
        return pmk_find_spelled(context, text, pmu, event, error);
    *pmu = search.unit.first_pmu + (int)search.box;
    *event = (int)pmk_entry_number(search.unit.model, search.request.named);
    return PMK_OK;
}

pmk_status pmk_perf_string(const pmk_context *context, const pmk_encoding *encoding, char *buffer,
                           size_t size)
{
    return context && encoding && buffer ? pmk_write_perf_string(context, encoding, buffer, size)
                                         : PMK_ERR_ARGUMENT;
}
