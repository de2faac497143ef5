/* Finds the PMUs that have the event in a string, and runs the encoder on each. */
#include "base/sized.h"
#include "lookup/search.h"
#include "perf/spelling.h"

/* On a CPU that libpfm4 knows by another model's name, that name means this CPU too. */
static struct pmk_unit present_namesake(const pmk_context *context, struct pmk_unit unit)
{
    for (size_t i = 0; i < context->candidate_count; i++) {
        const struct pmk_model *model = context->candidates[i].unit.model;
        if (model->known_as &&
            !strcmp(pmk_at(model, model->known_as), pmk_at(unit.model, unit.model->name)))
            return context->candidates[i].unit;
    }
    return unit;
}

/* Tells analyzers that an explanation is never a success. */
static inline pmk_status refusal(pmk_status status)
{
    if (status == PMK_OK)
        __builtin_unreachable();
    return status;
}

/* What was taken for the event's name is a PMU's. */
PMK_NOINLINE pmk_status read_prefix(struct search *search, pmk_error *error)
{
    struct pmk_input input = search->request.input;
    search->prefix = search->name;
    search->name = pmk_scan_part(input, search->prefix.length + 2, 0);
    search->named = pmk_unit_named(search->context, input, search->prefix);
    if (!search->named.model)
        return refusal(pmk_explain_pmu(search->context, input, search->prefix, error));
    if (!pmk_candidate_of(search->context, search->named.first_pmu))
        search->named = present_namesake(search->context, search->named);
    return PMK_OK;
}

PMK_INLINE pmk_status begin(struct search *search, const char *text, pmk_error *error)
{
    struct pmk_input input = search->request.input =
        (struct pmk_input){text, strnlen(text, PMK_MAX_STRING + 1)};
    if (input.length > PMK_MAX_STRING)
        return refusal(pmk_check_text(input, error));
    search->request.dialect = search->options.dialect;
    search->name = pmk_scan_part(input, 0, 0);
    search->named = (struct pmk_unit){0};
    search->unit.box_count = search->box = 0;
    search->next = 0;
    search->seen = false;
    const char *rest = text + search->name.length;
    return PMK_RARELY(rest[0] == ':' && rest[1] == ':') ? read_prefix(search, error) : PMK_OK;
}

/* Says why the first PMU that has the event refuses its attributes, or why none has it. */
__attribute__((cold)) static pmk_status explain(struct search *search, pmk_error *error)
{
    struct pmk_request *request = &search->request;
    pmk_status status = pmk_check_text(request->input, error);
    if (status)
        return status;
    for (search->next = 0; search->seen && next_unit(search);) {
        request->named = event_in(search, search->unit.model);
        request->model = search->unit.model;
        if (!request->named || !usable_box(search))
            continue;
        if (!pmk_parse(request))
            return pmk_explain_attribute(search->context, request, error);
        int id = pmk_is_subset(request->model) ? pmk_modifier_beyond_core(search) : -1;
        if (id >= 0)
            return pmk_fail_at(error, PMK_ERR_UNKNOWN_ATTRIBUTE, request->spans[id],
                               "this CPU has no modifier \"%s\"",
                               pmk_modifier(request->model, id)->name);
    }
    search->next = 0;
    if (search->named.model && next_unit(search) && !usable_box(search))
        return pmk_explain_pmu(search->context, request->input, search->prefix, error);
    return pmk_explain_event(search->context, request->input, search->name, search->named, error);
}

/* libpfm4's name for a CPU is the one that its programs look for. */
static const char *shown_name(const struct search *search)
{
    const struct pmk_model *model = search->unit.model;
    bool as_pfm4 = model->known_as && search->options.dialect != PMK_DIALECT_NATIVE;
    return as_pfm4 ? pmk_at(model, model->known_as) : pmk_unit_box_name(&search->unit, search->box);
}

PMK_INLINE bool write_encoding(struct search *search, pmk_encoding *encoding)
{
    if (search->options.flags & PMK_ENCODE_NO_NAME)
        encoding->name[0] = '\0';
    else if (!pmk_format(&search->request, shown_name(search), encoding->name))
        return false;
    struct pmk_kernel_box spare;
    encoding->pmu = search->unit.first_pmu + (int)search->box;
    pmk_fill(&search->request,
             pmk_ask_kernel(search->context, search->candidate, encoding->pmu, &spare)->type,
             encoding);
    return true;
}

static inline pmk_status read_options(struct search *search, const pmk_encode_options *options,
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
    if ((unsigned)search->options.dialect > PMK_DIALECT_PFM4_PERF_EXT ||
        search->options.flags & ~(uint32_t)(PMK_ENCODE_NO_NAME | PMK_ENCODE_ABSENT))
        return pmk_fail(error, PMK_ERR_ARGUMENT, "an unknown dialect or flag");
    return PMK_OK;
}

PMK_INLINE pmk_status find_first(struct search *search, const char *text, pmk_error *error)
{
    pmk_status status = begin(search, text, error);
    if (status)
        return status;
    if (!next_match(search))
        return refusal(explain(search, error));
    if (!search->find_only && !pmk_resolve(&search->request, default_levels(&search->options)))
        return pmk_try_other_cores(search, error);
    return PMK_OK;
}

/* Whether perf would read a string that the ordinary grammar takes in another way, or aim it. */
static inline bool may_be_perfs(const struct search *search)
{
    struct pmk_input input = search->request.input;
    char last = input.bytes[input.length - 1];
    return search->unit.model->kind == PMK_KIND_OS || search->context->host.core_type_count > 1 ||
           ((last == 'H' || last == 'I') && input.length > 2 &&
            input.bytes[input.length - 2] == ':');
}

static inline void copy_encoding(pmk_encoding *to, const pmk_encoding *from)
{
    memcpy(to, from, offsetof(pmk_encoding, name) + strlen(from->name) + 1);
}

__attribute__((noinline)) static pmk_status encode_spelled(const struct search *search,
                                                           const char *text, pmk_encoding *encoding,
                                                           pmk_error *error)
{
    pmk_encoding first;
    size_t count;
    pmk_status status =
        pmk_encode_spelled(search->context, text, &search->options, &first, 1, &count, error);
    if (status)
        return status;
    if (count > 1 && search->options.dialect == PMK_DIALECT_NATIVE)
        first.flags |= PMK_ENCODING_MORE;
    copy_encoding(encoding, &first);
    return PMK_OK;
}

/* Writes nothing until every kind of core has had its say. */
__attribute__((noinline)) static pmk_status encode_hybrid(struct search *search, const char *text,
                                                          uint32_t mark, pmk_encoding *encoding,
                                                          pmk_error *error)
{
    pmk_encoding first;
    if (pmk_is_subset(search->unit.model) || !write_encoding(search, &first))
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
    struct search search;
    search.context = context;
    search.find_only = false;
    pmk_status status = read_options(&search, options, error);
    if (status)
        return status;
    bool native = search.options.dialect == PMK_DIALECT_NATIVE;
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    if (PMK_RARELY(find_first(&search, text, NULL)) || (native && may_be_perfs(&search)))
        return encode_spelled(&search, text, encoding, error);
    if (native && search.unit.model->kind == PMK_KIND_CORE && is_core_type(context, 1))
        return encode_hybrid(&search, text, mark, encoding, error);
    if (!write_encoding(&search, encoding))
        return pmk_explain(&search.request, error);
    if (native && pmk_next_sibling(&search))
        encoding->flags |= PMK_ENCODING_MORE;
    return pmk_exhaustion_since(&context->host, mark)
               ? encode_spelled(&search, text, encoding, error)
               : PMK_OK;
}

pmk_status pmk_each_ordinary(const pmk_context *context, const char *text,
                             const pmk_encode_options *options, pmk_encoding_visitor *visit,
                             void *state, pmk_error *error)
{
    struct search search;
    search.context = context;
    search.options = *options;
    search.find_only = false;
    pmk_status status = find_first(&search, text, error);
    pmk_encoding encoding;
    for (bool first = true; !status && (first || pmk_next_sibling(&search)); first = false) {
        if (search.request.problem.kind)
            return pmk_explain_sibling(&search, error);
        status = write_encoding(&search, &encoding) ? visit(state, &encoding)
                                                    : pmk_explain(&search.request, error);
    }
    return status;
}

pmk_status pmk_encode_beside(const pmk_context *context, const char *text,
                             const struct pmk_preset *preset, pmk_encoding *encoding,
                             pmk_error *error)
{
    struct search search;
    search.context = context;
    search.options = (pmk_encode_options){.flags = PMK_ENCODE_ABSENT | PMK_ENCODE_NO_NAME};
    search.find_only = true;
    pmk_status status = find_first(&search, text, error);
    if (status)
        return status;
    search.request.preset = preset;
    if (!pmk_resolve(&search.request, default_levels(&search.options)))
        return pmk_explain(&search.request, error);
    write_encoding(&search, encoding);
    return PMK_OK;
}

pmk_status pmk_encode_all(const pmk_context *context, const char *text,
                          const pmk_encode_options *options, pmk_encoding *encodings,
                          size_t capacity, size_t *count, pmk_error *error)
{
    if (!context || !text || !count || (!encodings && capacity))
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    struct search search;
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

pmk_status pmk_find_ordinary(const pmk_context *context, const char *text, int *pmu, int *event,
                             pmk_error *error)
{
    struct search search;
    search.context = context;
    search.options = (pmk_encode_options){.flags = PMK_ENCODE_ABSENT};
    search.find_only = true;
    pmk_status status = find_first(&search, text, error);
    if (status)
        return status;
    *pmu = search.unit.first_pmu + (int)search.box;
    *event = (int)pmk_entry_number(search.unit.model, search.request.named);
    return PMK_OK;
}

pmk_status pmk_event_find(const pmk_context *context, const char *text, int *pmu, int *event,
                          pmk_error *error)
{
    if (!context || !text || !pmu || !event)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    return pmk_find_ordinary(context, text, pmu, event, NULL) ||
                   pmk_exhaustion_since(&context->host, mark)
               ? pmk_find_spelled(context, text, pmu, event, error)
               : PMK_OK;
}
