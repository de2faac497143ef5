/* The calls of <pmukit/decode.h>: picks the PMUs to search, and keeps the best matches. */
#include "api/decode.h"

#include "base/sized.h"
#include "context/kernel.h"
#include "event/decode.h"

#include <inttypes.h>

/* Matches are ordered by the bits that they leave unexplained, then by the rank of their PMU, then
 * by their own cost. These weights make one number of the three. */
enum { COST_RANK = PMK_COST_LIMIT, COST_LEFTOVER = 4 * COST_RANK };

struct search {
    const pmk_context *context;
    const uint64_t *codes; /* or NULL, and then `perf` is sought */
    size_t code_count;
    const pmk_perf *perf;
    struct pmk_unit named; /* by the options; no model if there is none */
    struct pmk_unit box;   /* the one at hand */
    int64_t type;          /* its type */
    struct pmk_unit first; /* the first box that was searched */
    enum pmk_effort effort;
    pmk_decoding *best;
    size_t capacity, count;
};

/* A subset of the core PMU only repeats its names, and the uncore is seldom what is meant. */
static uint32_t rank_of(const struct pmk_model *model)
{
    return model->kind == PMK_KIND_UNCORE ? 2 : model->traits & PMK_TRAIT_ARCHITECTURAL ? 1 : 0;
}

/* Keeps the list in order, with each string once. */
static void keep(struct search *search, const pmk_decoding *decoding)
{
    size_t end = 0;
    while (end < search->count &&
           strcmp(search->best[end].encoding.name, decoding->encoding.name) != 0)
        end++;
    if (end == search->capacity)
        end--;
    if (end == search->count)
        search->count++;
    else if (search->best[end].cost <= decoding->cost)
        return;
    for (; end && search->best[end - 1].cost > decoding->cost; end--)
        search->best[end] = search->best[end - 1];
    search->best[end] = *decoding;
}

static void take_match(void *state, struct pmk_trial *trial, uint32_t cost)
{
    struct search *search = state;
    pmk_decoding it = {0};
    memcpy(it.leftover, trial->leftover.words, sizeof it.leftover);
    /* A partial match may lack some bits of `config`, but it must be of the right type. */
    if (search->perf && it.leftover[PMK_TO_TYPE])
        return;
    if (search->perf)
        it.leftover[3] = search->perf->config3;
    uint32_t left = 0;
    for (int i = 0; i < PMK_MAX_CODES; i++)
        left += (uint32_t)pmk_bit_count(it.leftover[i]);
    if (left && search->effort != PMK_BY_NEAREST)
        return;
    it.cost = cost + COST_RANK * rank_of(search->box.model) + COST_LEFTOVER * left;
    it.flags =
        (left ? PMK_DECODING_PARTIAL : 0) | (trial->request.has_number ? PMK_DECODING_UNNAMED : 0);
    if ((search->count == search->capacity && it.cost >= search->best[search->count - 1].cost) ||
        !pmk_format(&trial->request, pmk_unit_box_name(&search->box, 0), it.encoding.name))
        return;
    it.encoding.pmu = search->box.first_pmu;
    pmk_fill(&trial->request, search->type, &it.encoding);
    keep(search, &it);
}

static int64_t type_of(const pmk_context *context, int pmu)
{
    struct pmk_kernel_box spare;
    return pmk_ask_kernel(context, pmk_candidate_of(context, pmu), pmu, &spare)->type;
}

static size_t hardware_count(const pmk_context *context)
{
    size_t count = 0;
    for (size_t i = 0; i < context->candidate_count; i++)
        count += context->candidates[i].unit.model->kind != PMK_KIND_OS;
    return count;
}

static bool some_core_is_raw(const pmk_context *context)
{
    for (size_t i = 0; i < context->candidate_count; i++) {
        const struct pmk_unit *unit = &context->candidates[i].unit;
        if (unit->model->kind == PMK_KIND_CORE && !rank_of(unit->model) &&
            type_of(context, unit->first_pmu) == PMK_TYPE_RAW)
            return true;
    }
    return false;
}

/* Whether the input can be meant for the box at hand. */
static bool is_meant(const struct search *search)
{
    const struct pmk_model *model = search->box.model;
    int64_t type = search->perf ? search->perf->type : PMK_TYPE_UNKNOWN;
    if (model->traits & PMK_TRAIT_RAW_CODES)
        return false;
    /* Every small number is the code of one of the kernel's events. So with no type to go by, these
     * are searched only if the user named their PMU or the machine has no other. */
    if (model->kind == PMK_KIND_OS)
        return search->perf
                   ? type == PMK_TYPE_TOOL || (type != PMK_TYPE_UNKNOWN && type != PMK_TYPE_RAW &&
                                               type < PMK_TYPE_DYNAMIC)
                   : search->named.model || !hardware_count(search->context);
    if (type == PMK_TYPE_UNKNOWN || type == search->type)
        return true;
    /* The kernel offers a raw event to each core PMU, unless one has that very type. */
    if (type == PMK_TYPE_RAW)
        return model->kind == PMK_KIND_CORE &&
               (search->named.model || !some_core_is_raw(search->context));
    /* Each kernel numbers these types itself, so one from another machine cannot be checked. It is
     * accepted if there is only one PMU to search. */
    return type >= PMK_TYPE_DYNAMIC && search->type == PMK_TYPE_UNKNOWN &&
           (search->named.model || hardware_count(search->context) == 1);
}

static void set_target(const struct search *search, const struct pmk_model *model,
                       struct pmk_target *target)
{
    if (search->perf)
        pmk_target_perf(target, model, search->perf);
    else
        pmk_target_codes(target, model, search->codes, search->code_count);
}

/* The boxes of a unit have the same events, so the first that can be meant answers for all. */
static void search_unit(struct search *search, struct pmk_unit unit,
                        const struct pmk_candidate *candidate)
{
    for (uint32_t box = 0; box < unit.box_count; box++) {
        if (candidate && !pmk_box_is_present(search->context, candidate, box))
            continue;
        search->box = pmk_unit_of_pmu(search->context, unit.first_pmu + (int)box);
        search->type = type_of(search->context, search->box.first_pmu);
        if (!is_meant(search))
            continue;
        struct pmk_target target;
        set_target(search, unit.model, &target);
        pmk_find_matches(&target, search->effort, take_match, search);
        if (!search->first.model)
            search->first = search->box;
        return;
    }
}

static void search_all(struct search *search, enum pmk_effort effort)
{
    search->effort = effort;
    if (search->named.model) {
        search_unit(search, search->named, NULL);
        return;
    }
    for (size_t i = 0; i < search->context->searched_count; i++) {
        const struct pmk_candidate *candidate = &search->context->candidates[i];
        /* Other names for a PMU's events would only repeat the PMU's own. */
        if (i >= search->context->candidate_count && candidate->unit.model->kind != PMK_KIND_OS)
            continue;
        if (!search->count || rank_of(candidate->unit.model) != 1)
            search_unit(search, candidate->unit, candidate);
    }
}

static void hint_at_nearest(const struct search *search, pmk_error *error)
{
    static const char words[][8] = {"config", "config1", "config2", "config3"};
    char buffer[160];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    for (int i = 0; i < PMK_MAX_CODES; i++) {
        if (!search->best->leftover[i])
            continue;
        pmk_text_addf(&text, "%s0x%" PRIx64 " of ", text.length ? " and " : "",
                      search->best->leftover[i]);
        if (search->perf)
            pmk_text_add(&text, words[i]);
        else
            pmk_text_addf(&text, "value %d", i + 1);
    }
    pmk_hint(error, "the nearest is %.300s, which lacks bits %s", search->best->encoding.name,
             buffer);
}

static void hint_at_select(const struct search *search, pmk_error *error)
{
    const struct pmk_model *model = search->first.model;
    struct pmk_target target;
    set_target(search, model, &target);
    const struct pmk_entry *event = pmk_event_of_select(&target);
    uint64_t select = pmk_field_take(model->select_mask, target.select);
    if (event)
        pmk_hint(error, "event select 0x%" PRIx64 " is %s, but with other unit masks%s", select,
                 pmk_entry_name(event), model->max_codes > 1 ? ", or with a further register" : "");
    else
        pmk_hint(error, "%s has no event select 0x%" PRIx64 "; it may be another PMU's",
                 (const char *)pmk_at(model, model->name), select);
}

/* The nearest match is looked for only to word the message. */
static pmk_status refuse(struct search *search, pmk_error *error)
{
    int64_t type = search->perf ? search->perf->type : PMK_TYPE_UNKNOWN;
    if (!search->first.model && type >= PMK_TYPE_RAW && type != PMK_TYPE_BREAKPOINT) {
        pmk_error_set(error, PMK_ERR_UNKNOWN_EVENT, (struct pmk_span){0}, 0,
                      "no PMU of type %" PRId64 " has a name for these bits here", type);
        pmk_hint(error, "types differ between machines; --pmu NAME says which PMU it is");
        return PMK_ERR_UNKNOWN_EVENT;
    }
    pmk_error_set(error, PMK_ERR_UNKNOWN_EVENT, (struct pmk_span){0}, 0,
                  "no event string gives these bits");
    if (type == PMK_TYPE_TRACEPOINT)
        pmk_hint(error, "a tracepoint's number holds on one running kernel, and its name is in "
                        "tracefs; \"pmukit host\" says whether that can be read");
    if (!error || !search->first.model || type == PMK_TYPE_TRACEPOINT)
        return PMK_ERR_UNKNOWN_EVENT;
    pmk_decoding nearest;
    struct search again = *search;
    again.best = &nearest;
    again.capacity = 1;
    search_all(&again, PMK_BY_NEAREST);
    if (again.count)
        hint_at_nearest(&again, error);
    else
        hint_at_select(&again, error);
    return PMK_ERR_UNKNOWN_EVENT;
}

/* A table's name is best, then the kernel's, then a number. `of_sysfs` is the one PMU to search if
 * only the kernel describes it, else -1. */
static void find(struct search *search, int of_sysfs, bool nearest)
{
    pmk_decoding it = {0};
    if (of_sysfs < 0)
        search_all(search, PMK_BY_NAMES);
    if (!search->count && search->perf &&
        (!search->named.model || search->named.model->kind == PMK_KIND_OS) &&
        pmk_decode_by_kernel(search->context, search->perf, of_sysfs, &it.encoding))
        keep(search, &it);
    if (!search->count && of_sysfs < 0)
        search_all(search, PMK_BY_NUMBER);
    if (!search->count && of_sysfs < 0 && nearest)
        search_all(search, PMK_BY_NEAREST);
}

static pmk_status decode(struct search *search, const pmk_decode_options *given, size_t *count,
                         pmk_error *error)
{
    pmk_decode_options options;
    pmk_status status = pmk_sized_read(&options, sizeof options, given, error);
    if (status)
        return status;
    if (!search->context || !search->best || !search->capacity || !count ||
        (!search->codes && !search->perf))
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer, or no room for a result");
    if (options.flags & ~(uint32_t)PMK_DECODE_NEAREST)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "an unknown flag");
    int pmu = -1;
    if (options.pmu && (status = pmk_pmu_find(search->context, options.pmu, &pmu, error)))
        return status;
    if (options.pmu)
        search->named = pmk_unit_named_string(search->context, options.pmu);
    const struct pmk_host *host = &search->context->host;
    uint32_t mark = pmk_exhaustion_mark(host);
    find(search, search->named.model ? -1 : pmu, options.flags & PMK_DECODE_NEAREST);
    status =
        pmk_check_exhaustion(host, mark, search->count ? PMK_OK : refuse(search, error), error);
    if (!status)
        *count = search->count;
    return status;
}

pmk_status pmk_decode(const pmk_context *context, const uint64_t *codes, size_t code_count,
                      const pmk_decode_options *options, pmk_decoding *decodings, size_t capacity,
                      size_t *count, pmk_error *error)
{
    if (!code_count || code_count > PMK_MAX_CODES)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "an event has 1 to %d register values",
                        PMK_MAX_CODES);
    struct search search = {context, codes, code_count, .best = decodings, .capacity = capacity};
    return decode(&search, options, count, error);
}

pmk_status pmk_decode_perf(const pmk_context *context, const pmk_perf *perf,
                           const pmk_decode_options *options, pmk_decoding *decodings,
                           size_t capacity, size_t *count, pmk_error *error)
{
    struct search search = {context, .perf = perf, .best = decodings, .capacity = capacity};
    return decode(&search, options, count, error);
}
