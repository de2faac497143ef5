/* Intel's cores, and AMD's. */
#include "oracle.h"

#define GENERAL RANGE(0, 31)
#define EVENTS(low, high, counters) \
    {                               \
        0xff, low, high, counters   \
    }
#define EVENT(code, counters) EVENTS(code, code, counters)
#define EXACTLY(code, counters)      \
    {                                \
        0xffff, code, code, counters \
    }
/* Edge, invert, a counter mask or a transaction bit keeps an event off the fixed counters. */
#define PLAIN(code, counters)                       \
    {                                               \
        UINT64_C(0x3ff84ffff), code, code, counters \
    }
#define F(n) BIT(FIXED + (n))
#define M(n) PLAIN(0x8000 + ((n) << 8), BIT(METRIC + (n)))
#define THREE_FIXED                                                                    \
    PLAIN(0x00c0, F(0) | GENERAL), PLAIN(0x003c, F(1) | GENERAL), PLAIN(0x0100, F(0)), \
        PLAIN(0x0200, F(1)), PLAIN(0x0300, F(2))
#define FOUR_FIXED THREE_FIXED, PLAIN(0x0400, F(3)), M(0), M(1), M(2), M(3)

// clang-format off
static const struct constraint haswell_constraints[] = {
    THREE_FIXED, EXACTLY(0x0148, 0x4), EXACTLY(0x01c0, 0x2), EVENT(0xcd, 0x8), EXACTLY(0x08a3, 0x4),
    EXACTLY(0x0ca3, 0x4), EXACTLY(0x04a3, 0xf), EVENTS(0xd0, 0xd3, 0xf), {0}};
static const struct constraint skylake_constraints[] = {
    THREE_FIXED, EXACTLY(0x01c0, 0x2), EVENTS(0xd0, 0xd2, 0xf), EVENT(0xcd, 0xf), EVENT(0xc6, 0xf),
    {0}};
static const struct constraint ice_lake_constraints[] = {
    FOUR_FIXED, PLAIN(0x01c0, F(0) | GENERAL), EVENTS(0x03, 0x0a, 0xf), EVENTS(0x1f, 0x28, 0xf),
    EVENT(0x32, 0xf), EVENTS(0x48, 0x56, 0xf), EVENTS(0x60, 0x8b, 0xf), EXACTLY(0x04a3, 0xff),
    EXACTLY(0x10a3, 0xff), EXACTLY(0x14a3, 0xff), EVENT(0xa3, 0xf), EVENTS(0xa8, 0xb0, 0xf),
    EVENTS(0xb7, 0xbd, 0xf), EVENTS(0xd0, 0xe6, 0xf), EVENTS(0xef, 0xf4, 0xf), {0}};
static const struct constraint golden_cove_constraints[] = {
    FOUR_FIXED, M(4), M(5), M(6), M(7), PLAIN(0x013c, F(2) | GENERAL), EVENT(0x2e, 0xff),
    EVENT(0x3c, 0xff), EVENTS(0x01, 0x8f, 0xf), EXACTLY(0x01a3, 0xf), EXACTLY(0x02a3, 0xf),
    EXACTLY(0x08a3, 0xf), EXACTLY(0x04a4, 0x1), EXACTLY(0x08a4, 0x1), EXACTLY(0x02cd, 0x1),
    EVENT(0xce, 0x1), EVENTS(0xd0, 0xdf, 0xf), {0}};
static const struct constraint goldmont_constraints[] = {THREE_FIXED, {0}};
static const struct constraint zen_constraints[] = {{UINT64_C(0xf000000ff), 3, 3, 0x15}, {0}};
// clang-format on

static uint64_t bulldozer_counters(uint64_t code)
{
    uint64_t low = code & 0xff, event = bits(code, 32, 35) << 8 | low, umask = bits(code, 8, 15);
    bool several = umask & (umask - 1);
    if ((event == 0 && umask & 0xf && umask & 0xf0) || (event == 4 && several) || event == 3 ||
        event == 0xb || event == 0xd || event == 0x2d)
        return BIT(3);
    if (event == 0x2e)
        return BIT(0) | BIT(3);
    if (event == 0x31)
        return several ? 0 : RANGE(0, 2);
    if (event == 0x23 || event == 0x43 || event == 0x45 || event == 0x46 || event == 0x54 ||
        event == 0x55)
        return RANGE(0, 2);
    if (event == 0x8f || event == 0x187 || event == 0x188)
        return BIT(0);
    if ((event >= 0xdb && event <= 0xdf) || event == 0x1d6 || event == 0x1d8)
        return RANGE(0, 5);
    if (event == 0x1c0)
        return RANGE(3, 5);
    static const uint8_t by_nibble[16] = {070, 070, 077, 077, 077, 077, 7, 7, 7, 7, 0, 0, 077, 7};
    return by_nibble[low >> 4];
}

uint64_t kernel_counters(const struct oracle *oracle, uint64_t code)
{
    if (!oracle->constraints)
        return bulldozer_counters(code);
    for (const struct constraint *row = oracle->constraints; row->mask; row++)
        if ((code & row->mask) >= row->low && (code & row->mask) <= row->high)
            return row->counters & oracle->counters;
    /* Event 0 means nothing on a general counter. */
    bool names_a_fixed_counter = oracle->offcore[0] && !(code & 0xff) && code & 0xff00;
    return names_a_fixed_counter ? 0 : oracle->counters & GENERAL;
}

bool is_pair(const struct oracle *oracle, uint64_t code)
{
    return oracle->constraints == zen.constraints && (code & UINT64_C(0xf000000ff)) == 3;
}

static bool is_offcore(const struct oracle *oracle, uint64_t code)
{
    return (code & 0xffff) == oracle->offcore[0] || (code & 0xffff) == oracle->offcore[1];
}

/* The vendor's list comes first. Only the first four counters of a Skylake sample precisely. */
static uint64_t intel_allowed(const struct oracle *oracle, const pmk_encoding *event, uint64_t code)
{
    uint64_t kernel = kernel_counters(oracle, code), fixed = kernel & ~GENERAL;
    bool precise = event->perf.precise;
    uint64_t listed =
        precise && event->precise_counters ? event->precise_counters : event->counters;
    /* Where Linux offers none of the vendor's counters, it has the last word. */
    listed &= oracle->flags & PMK_PLAN_LINUX ? kernel : UINT64_MAX;
    uint64_t general = kernel & GENERAL && listed & GENERAL ? listed & GENERAL : kernel & GENERAL;
    if (oracle->constraints == skylake_constraints && (precise || is_offcore(oracle, code)))
        general &= 0xf;
    if (oracle->constraints == goldmont.constraints && (code & 0xffff) == 0x02b7 &&
        event->codes[1] & (BIT(3) | BIT(38))) /* writebacks, and outstanding requests */
        return 0;
    return precise || (general && event->flags & PMK_EVENT_SOLO) ? general : general | fixed;
}

static int intel_equivalents(const struct oracle *oracle, const pmk_encoding *event,
                             uint64_t *codes)
{
    (void)event;
    codes[1] = codes[0] ^ oracle->offcore[0] ^ oracle->offcore[1];
    return is_offcore(oracle, codes[0]) ? 2 : 1;
}

/* The MSR that takes the event's second code, or 0. */
static int second_register(const struct oracle *oracle, const struct seat *seat)
{
    uint64_t select = seat->code & 0xffff;
    if (is_offcore(oracle, select))
        return select == oracle->offcore[0] ? 0x1a6 : 0x1a7;
    if (select == 0x01cd)
        return 0x3f6;
    return seat->event->codes[1] ? 0x3f7 : 0;
}

static bool is_topdown(const struct seat *seat)
{
    return seat->counter == FIXED + 3 || seat->counter >= METRIC;
}

static bool intel_agree(const struct oracle *oracle, const struct seat *a, const struct seat *b)
{
    if (a->event->flags & PMK_EVENT_SOLO && b->counter < FIXED)
        return false;
    if (is_topdown(a) && is_topdown(b) && a->event->levels != b->event->levels)
        return false;
    return !second_register(oracle, a) ||
           second_register(oracle, a) != second_register(oracle, b) ||
           a->event->codes[1] == b->event->codes[1];
}

static bool slots_leads(const struct pass *pass)
{
    for (int i = 0; i < pass->count; i++)
        if (pass->seats[i].counter >= METRIC)
            return pass->whole ? pass->seats->counter == FIXED + 3 : (pass->available & F(3)) != 0;
    return true;
}

static uint64_t intel_sort(const pmk_encoding *event)
{
    uint64_t second = event->code_count > 1 ? (event->codes[0] & 0xff) + 1 : 0;
    return (event->flags & PMK_EVENT_SOLO) | second << 16 |
           (event->codes[1] & (BIT(3) | BIT(38))) /* writebacks, and outstanding requests */;
}

static pmk_register_info intel_select(const struct seat *seat, uint64_t *mask)
{
    if (seat->counter < FIXED) {
        *mask = UINT64_MAX;
        return (pmk_register_info){.address = 0x186 + seat->counter, .value = seat->code};
    }
    if (seat->counter >= METRIC) {
        *mask = BIT(48);
        return (pmk_register_info){.address = 0x38f, .value = BIT(48)};
    }
    int shift = 4 * (seat->counter - FIXED);
    uint64_t levels = (seat->event->levels & PMK_LEVEL_KERNEL ? 1 : 0) |
                      (seat->event->levels & PMK_LEVEL_USER ? 2 : 0);
    *mask = (uint64_t)3 << shift;
    return (pmk_register_info){.address = 0x38d, .value = levels << shift};
}

#define INTEL(name, all, table, first, second)                                            \
    .pmu = (name), .counters = (all), .constraints = (table), .offcore = {first, second}, \
    .cycles = 0x3c, .allowed = intel_allowed, .equivalents = intel_equivalents,           \
    .agree = intel_agree, .holds = slots_leads, .sort = intel_sort, .select = intel_select
#define LATENCIES "MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=8", "MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=9"

const struct oracle skylake = {
    INTEL("skl", RANGE(0, 3) | RANGE(32, 34), skylake_constraints, 0x01b7, 0x01bb),
    .suffixes = {":u", ":c=1"}, .extras = {LATENCIES}};
const struct oracle skylake_without_smt = {
    INTEL("skl", RANGE(0, 7) | RANGE(32, 34), skylake_constraints, 0x01b7, 0x01bb),
    .flags = PMK_PLAN_SMT_OFF, .suffixes = {":precise=1", ":precise=2"}};
const struct oracle haswell = {
    INTEL("hsw", RANGE(0, 3) | RANGE(32, 34), haswell_constraints, 0x01b7, 0x01bb)};
const struct oracle ice_lake = {
    INTEL("icl", RANGE(0, 7) | RANGE(32, 35) | RANGE(48, 51), ice_lake_constraints, 0x01b7, 0x01bb),
    .suffixes = {":u"}};
const struct oracle golden_cove = {INTEL("spr", RANGE(0, 7) | RANGE(32, 35) | RANGE(48, 55),
                                         golden_cove_constraints, 0x012a, 0x012b),
                                   .suffixes = {":u"}, .extras = {LATENCIES}};
const struct oracle goldmont = {
    INTEL("glm", RANGE(0, 3) | RANGE(32, 34), goldmont_constraints, 0x01b7, 0x02b7)};

static uint64_t amd_allowed(const struct oracle *oracle, const pmk_encoding *event, uint64_t code)
{
    (void)event;
    return kernel_counters(oracle, code);
}

static bool zen_agree(const struct oracle *oracle, const struct seat *a, const struct seat *b)
{
    return !is_pair(oracle, a->code) || b->counter != a->counter + 1;
}

static bool pairs_are_available(const struct pass *pass)
{
    for (const struct seat *seat = pass->seats; seat < pass->seats + pass->count; seat++)
        if (is_pair(&zen, seat->code) && !(pass->available & BIT(seat->counter + 1)))
            return false;
    return true;
}

static pmk_register_info amd_select(const struct seat *seat, uint64_t *mask)
{
    *mask = UINT64_MAX;
    return (pmk_register_info){.address = INT64_C(0xc0010200) + INT64_C(2) * seat->counter,
                               .value = seat->code};
}

const struct oracle zen = {.pmu = "amd64_fam19h_zen4",
                           .counters = RANGE(0, 5),
                           .allowed = amd_allowed,
                           .agree = zen_agree,
                           .holds = pairs_are_available,
                           .select = amd_select,
                           .constraints = zen_constraints,
                           .cycles = 0x76};
const struct oracle bulldozer = {.pmu = "amd64_fam15h_interlagos",
                                 .counters = RANGE(0, 5),
                                 .allowed = amd_allowed,
                                 .select = amd_select,
                                 .cycles = 0x76};
