/* Runs the search for a scanned string, and chooses the explanation if that fails. */
#include "lookup/query.h"

#include "lookup/diagnose.h"

static void start(const struct pmk_query *query, struct pmk_search *search)
{
    const struct pmk_syntax *syntax = query->syntax;
    search->context = query->context;
    search->options = query->options;
    pmk_start_search(search, pmk_between(syntax->text.bytes, pmk_end_of(syntax->name)),
                     pmk_span_in(syntax, syntax->name).start);
    search->request.syntax = syntax;
    search->request.rules = query->rules;
    search->named = query->unit;
}

/* Says why the first PMU that has the event refuses its attributes, or why none has it. */
static pmk_status explain(const struct pmk_query *query, struct pmk_search *search,
                          pmk_error *error)
{
    const struct pmk_syntax *syntax = query->syntax;
    struct pmk_request *request = &search->request;
    for (search->next = 0; search->seen && pmk_search_next_unit(search);) {
        const struct pmk_entry *event = pmk_event_in_unit(search);
        if (!event || !pmk_usable_box(search))
            continue;
        if (!pmk_parse_match(search, event))
            return pmk_explain_attribute(search->context, request, error);
        int id = pmk_is_subset(request->model) ? pmk_modifier_beyond_core(search) : -1;
        if (id >= 0)
            return pmk_fail_at(error, PMK_ERR_UNKNOWN_ATTRIBUTE, request->spans[id],
                               "this CPU has no modifier \"%s\"",
                               pmk_modifier(request->model, id)->name);
    }
    search->next = 0;
    if (syntax->pmu.bytes && pmk_search_next_unit(search) && !pmk_usable_box(search))
        return pmk_explain_pmu(search->context, syntax->pmu, pmk_whole_word(syntax->pmu), error);
    return pmk_explain_event(search->context,
                             pmk_between(syntax->text.bytes, pmk_end_of(syntax->name)),
                             search->name, search->named, error);
}

pmk_status pmk_find_first(const struct pmk_query *query, struct pmk_search *search,
                          pmk_error *error)
{
    struct pmk_input prefix = query->syntax->pmu;
    start(query, search);
    if (prefix.bytes && !search->named.model && !pmk_use_prefix(search, pmk_whole_word(prefix)))
        return pmk_refusal(pmk_explain_pmu(query->context, prefix, pmk_whole_word(prefix), error));
    size_t end = pmk_word_end(search->name);
    bool has_value = end < search->request.input.length && search->request.input.bytes[end] == '=';
    if (has_value || !pmk_next_match(search))
        return pmk_refusal(explain(query, search, error));
    if (!query->find_only && !pmk_resolve_match(search))
        pmk_try_other_cores(search);
    return !query->find_only && search->request.problem.kind
               ? pmk_refusal(pmk_explain(&search->request, error))
               : PMK_OK;
}

pmk_status pmk_find_known(const struct pmk_query *query, const struct pmk_entry *event,
                          struct pmk_input name, struct pmk_search *search, pmk_error *error)
{
    start(query, search);
    search->name = (struct pmk_word){pmk_span_in(query->syntax, name).start, name.length, 0};
    search->request.raw_code = 0;
    pmk_search_next_unit(search);
    return pmk_parse_match(search, event) && (query->find_only || pmk_resolve_match(search))
               ? PMK_OK
               : pmk_refusal(pmk_explain(&search->request, error));
}
