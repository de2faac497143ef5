/* Turns a resolved request into a pmk_encoding. */
#include "catalog/driver.h"
#include "event/dialect.h"
#include "event/event.h"

void pmk_move_to_perf(const struct pmk_model *model, bool as_pfm4, const uint64_t *bits,
                      unsigned registers, uint64_t words[PMK_TO_COUNT])
{
    memset(words, 0, PMK_TO_COUNT * sizeof *words);
    for (const struct pmk_move *move = pmk_at(model, model->moves[as_pfm4]); move->mask; move++) {
        /* The moves are in the order of their registers. */
        if (move->registers > registers)
            break;
        if (!(registers & move->registers))
            continue;
        uint64_t moved = bits[move->code] & move->mask;
        words[move->to] |= moved << move->rotation | moved >> (-move->rotation & 63);
    }
}

/* The levels that get no exclude bit, though they were not asked for. */
static uint32_t never_excluded_levels(const struct pmk_request *request)
{
    bool keeps = request->model->traits & PMK_TRAIT_PFM4_KEEPS_KERNEL &&
                 pmk_answers_as_pfm4(request->dialect);
    return keeps && !request->levels_named ? PMK_LEVEL_KERNEL : 0;
}

/* The kernel refuses every exclude bit on a PMU that filters nothing. */
static uint32_t exclude_flags(const struct pmk_request *request)
{
    uint32_t excluded = request->model->levels & ~request->levels & ~never_excluded_levels(request);
    uint32_t flags = (excluded & PMK_LEVEL_USER ? PMK_PERF_EXCLUDE_USER : 0) |
                     (excluded & PMK_LEVEL_KERNEL ? PMK_PERF_EXCLUDE_KERNEL : 0) |
                     (excluded & PMK_LEVEL_HYPERVISOR ? PMK_PERF_EXCLUDE_HV : 0);
    if (!request->model->levels)
        return 0;
    if (!PMK_RARELY(request->given & (1U << PMK_MOD_MG | 1U << PMK_MOD_MH)))
        return flags | PMK_PERF_EXCLUDE_GUEST;
    /* A side that is not named is the opposite of the one that is, so mg=0 counts the host. */
    bool guest = pmk_value_or_0(request, PMK_MOD_MG), host = pmk_value_or_0(request, PMK_MOD_MH);
    if (!(request->given >> PMK_MOD_MG & 1))
        guest = !host;
    if (!(request->given >> PMK_MOD_MH & 1))
        host = !guest;
    return flags | (guest ? 0 : PMK_PERF_EXCLUDE_GUEST) | (host ? 0 : PMK_PERF_EXCLUDE_HOST);
}

uint32_t pmk_perf_flags(const struct pmk_request *request)
{
    uint32_t flags = exclude_flags(request);
    if (PMK_RARELY(request->given >> PMK_MOD_PERIOD))
        flags |= (pmk_value_or_0(request, PMK_MOD_PINNED) ? PMK_PERF_PINNED : 0) |
                 (pmk_value_or_0(request, PMK_MOD_EXCL) ? PMK_PERF_EXCLUSIVE : 0) |
                 (pmk_value_or_0(request, PMK_MOD_FREQ) ? PMK_PERF_FREQ : 0);
    return flags;
}

static void fill_perf(const struct pmk_request *request, int64_t perf_type, pmk_perf *perf)
{
    uint64_t words[PMK_TO_COUNT];
    pmk_move_to_perf(request->model, pmk_answers_as_pfm4(request->dialect), request->bits,
                     request->registers, words);
    /* The kernel's generic events have one type each, which is among their fields. */
    bool typed = request->model->kind == PMK_KIND_OS;
    *perf = (pmk_perf){
        .type = typed ? (int64_t)words[PMK_TO_TYPE] : perf_type,
        .config = words[PMK_TO_CONFIG],
        .config1 = words[PMK_TO_CONFIG1],
        .config2 = words[PMK_TO_CONFIG2],
        .flags = pmk_perf_flags(request),
        .cpu = -1,
    };
    if (!PMK_RARELY(request->given >> PMK_MOD_PERIOD))
        return;
    perf->period = pmk_value_or_0(request, PMK_MOD_PERIOD) | pmk_value_or_0(request, PMK_MOD_FREQ);
    perf->precise = (uint32_t)pmk_value_or_0(request, PMK_MOD_PRECISE);
    if (!perf->precise)
        perf->precise = (uint32_t)pmk_value_or_0(request, PMK_MOD_HW_SMPL);
    if (request->given >> PMK_MOD_CPU & 1)
        perf->cpu = (int32_t)request->values[PMK_MOD_CPU];
}

/* The kernel keeps a guest-only bit out of `config`, and sets it from the exclude bits. */
static void ask_for_guests(const struct pmk_request *request, pmk_perf *perf)
{
    for (uint32_t rest = request->given; rest; rest &= rest - 1) {
        int id = pmk_lowest_bit(rest);
        if (pmk_modifier(request->model, id)->flags & PMK_MOD_GUEST && request->values[id]) {
            perf->flags &= ~(uint32_t)PMK_PERF_EXCLUDE_GUEST;
            perf->flags |= pmk_value_or_0(request, PMK_MOD_MH) ? 0 : PMK_PERF_EXCLUDE_HOST;
        }
    }
}

static uint64_t narrow(uint64_t allowed, uint32_t packed)
{
    uint64_t more = pmk_widen_counters(packed);
    return allowed & more ? allowed & more : allowed ? allowed : more;
}

/* What only the native API reports, from pages that libpfm4's callers need not touch. */
PMK_NOINLINE void fill_details(const struct pmk_request *request, pmk_encoding *encoding)
{
    for (size_t i = 0; i <= request->count; i++) {
        const struct pmk_entry *entry = request->named;
        if (i < request->count)
            entry = request->umasks[i].typed ? request->umasks[i].typed : request->umasks[i].umask;
        else if (encoding->counters || request->umask_flags & PMK_RULE_WHOLE)
            break;
        const struct pmk_usage *usage = pmk_usage_of(entry);
        encoding->counters = narrow(encoding->counters, usage->counters);
        encoding->precise_counters = narrow(encoding->precise_counters, usage->precise_counters);
        encoding->flags |=
            entry->flags & (PMK_EVENT_SOLO | PMK_EVENT_PRECISE | PMK_EVENT_DEPRECATED);
    }
    ask_for_guests(request, &encoding->perf);
    if (request->model->kind == PMK_KIND_UNCORE)
        pmk_substitute_for_driver(request->model, &encoding->perf);
}

void pmk_fill(const struct pmk_request *request, int64_t perf_type, pmk_encoding *encoding)
{
    const struct pmk_model *model = request->model;
    const uint32_t of_the_name =
        PMK_EVENT_SYNONYM | PMK_EVENT_DEFAULT | PMK_EVENT_NEEDS_UMASK | PMK_EVENT_ALONE;
    uint32_t flags = request->count ? request->umask_flags : request->named->flags;
    encoding->event = (int)pmk_entry_number(model, request->event);
    encoding->flags = (flags & PMK_PUBLIC_FLAGS & ~of_the_name) |
                      (request->levels_named ? PMK_ENCODING_LEVELS_NAMED : 0);
    encoding->levels = request->levels;
    encoding->registers = request->registers;
    encoding->code_count = 1;
    memset(encoding->codes, 0, sizeof encoding->codes);
#pragma GCC unroll 3
    for (uint32_t code = 0; code < PMK_WORDS; code++) {
        if (request->registers & model->code_registers[code]) {
            encoding->codes[code] = request->bits[code];
            encoding->code_count = code + 1;
        }
    }
    encoding->counters = encoding->precise_counters = 0;
    fill_perf(request, perf_type, &encoding->perf);
    memcpy(&encoding->scale, &model->scale, sizeof encoding->scale);
    encoding->unit = pmk_at(model, model->unit);
    memset(encoding->reserved, 0, sizeof encoding->reserved);
    if (!pmk_answers_as_pfm4(request->dialect))
        fill_details(request, encoding);
}
