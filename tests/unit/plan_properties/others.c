/* Netburst, POWER, SPARC, an uncore box and Itanium 2. */
#include "oracle.h"

/* Netburst. For each of Linux's event numbers, the address of the first of its two ESCRs. */
static int first_escr(const pmk_encoding *event)
{
    static const uint8_t escrs[64] = {0xc4, 0xb2, 0xb6, 0xa8, 0xae, 0xae, 0xae, 0xaa, 0xac, 0xa0,
                                      0xa2, 0xa2, 0xa2, 0xa0, 0xa0, 0xa4, 0xa4, 0xa4, 0xa4, 0xa4,
                                      0xa4, 0xa4, 0xa4, 0xc4, 0xa2, 0xc0, 0xc0, 0xc2, 0xc2, 0xca,
                                      0xa8, 0xa2, 0xa2, 0xa2, 0xa2, 0xcc, 0xcc, 0xcc, 0xb8, 0xb8,
                                      0xbc, 0xcc, 0xb8, 0xcc, 0xcc, 0xb8};
    return 0x300 + escrs[bits(event->perf.config, 57, 62)];
}

static int escr_of(const struct seat *seat)
{
    return first_escr(seat->event) + (seat->counter == 17 || seat->counter % 4 >= 2);
}

static uint64_t netburst_allowed(const struct oracle *oracle, const pmk_encoding *event,
                                 uint64_t code)
{
    (void)oracle, (void)code;
    uint64_t number = bits(event->perf.config, 57, 62);
    if (number == 11 || number == 13 || number == 14)
        return number == 13 ? RANGE(0, 1) : RANGE(2, 3);
    int escr = first_escr(event);
    if (escr == 0x3c0 || escr == 0x3c2 || escr == 0x3c4)
        return RANGE(4, 7);
    if (escr == 0x3a4 || escr == 0x3a8 || escr == 0x3ae)
        return RANGE(8, 11);
    return escr >= 0x3b8 ? RANGE(12, 17) : RANGE(0, 3);
}

/* Which replays it tags, if any. The counters share that choice. */
static uint64_t replays_of(const pmk_encoding *event)
{
    return bits(event->perf.config, 0, 5);
}

static bool netburst_agree(const struct oracle *oracle, const struct seat *a, const struct seat *b)
{
    (void)oracle;
    uint64_t first = replays_of(a->event), second = replays_of(b->event);
    return escr_of(a) != escr_of(b) && (!first || !second || first == second);
}

static uint64_t netburst_sort(const pmk_encoding *event)
{
    return (uint64_t)first_escr(event);
}

static pmk_register_info netburst_select(const struct seat *seat, uint64_t *mask)
{
    *mask = UINT64_MAX;
    return (pmk_register_info){.address = escr_of(seat), .value = seat->code};
}

const struct oracle netburst = {.pmu = "netburst_p",
                                .counters = RANGE(0, 17),
                                .allowed = netburst_allowed,
                                .agree = netburst_agree,
                                .sort = netburst_sort,
                                .select = netburst_select};

/* POWER9 */

static bool is_in_a_bank(uint64_t code)
{
    return bits(code, 12, 15) >= 6 && bits(code, 12, 15) <= 9;
}

static uint64_t power9_allowed(const struct oracle *oracle, const pmk_encoding *event,
                               uint64_t code)
{
    (void)oracle, (void)event;
    uint64_t pmc = bits(code, 16, 19);
    return pmc ? BIT(pmc) : is_in_a_bank(code) ? RANGE(1, 3) : RANGE(1, 4);
}

static int power9_equivalents(const struct oracle *oracle, const pmk_encoding *event,
                              uint64_t *codes)
{
    (void)oracle, (void)event;
    static const uint64_t pairs[] = {0x200f2, 0x300f2, 0x200f4, 0x600f4, 0x400fa,
                                     0x500fa, 0x20036, 0x40036, 0x3e054, 0x400f0};
    for (int i = 0; i < COUNT_OF(pairs); i++) {
        codes[1] = pairs[i ^ 1];
        if (codes[0] == pairs[i])
            return 2;
    }
    return 1;
}

static bool power9_agree(const struct oracle *oracle, const struct seat *a, const struct seat *b)
{
    (void)oracle;
    uint64_t equal = 0, x = a->code, y = b->code;
    if (a->counter > 4 || b->counter > 4)
        return true;
    if (is_in_a_bank(x) == is_in_a_bank(y))
        equal |= is_in_a_bank(x) ? RANGE(0, 7) : RANGE(20, 21);
    equal |= x & y & BIT(8) ? RANGE(24, 28) : 0;
    equal |= bits(x, 29, 31) && bits(y, 29, 31) ? RANGE(29, 49) : 0;
    return !((x ^ y) & equal);
}

static bool pmc4_selects_the_bank(const struct pass *pass)
{
    bool needed = false;
    for (const struct seat *seat = pass->seats; seat < pass->seats + pass->count; seat++)
        needed |= is_in_a_bank(seat->code);
    for (const struct seat *seat = pass->seats; seat < pass->seats + pass->count; seat++)
        if (needed && seat->counter == 4)
            return is_in_a_bank(seat->code) && (!pass->whole || seat == pass->seats);
    return !needed || (!pass->whole && pass->available & BIT(4));
}

static uint64_t power9_sort(const pmk_encoding *event)
{
    uint64_t codes[2] = {event->codes[0]};
    return is_in_a_bank(codes[0]) | (power9_equivalents(0, event, codes) == 2) << 1 |
           (codes[0] >> 20 != 0) << 2;
}

static pmk_register_info power9_select(const struct seat *seat, uint64_t *mask)
{
    int before = seat->counter - 1, unit = 60 - 4 * before, select = 24 - 8 * before;
    if (before >= 4)
        return (pmk_register_info){0};
    *mask = (uint64_t)0xf << unit | (uint64_t)0xff << select;
    return (pmk_register_info){
        .address = 798, .value = bits(seat->code, 12, 15) << unit | (seat->code & 0xff) << select};
}

const struct oracle power9 = {.pmu = "power9",
                              .counters = RANGE(1, 6),
                              .allowed = power9_allowed,
                              .equivalents = power9_equivalents,
                              .agree = power9_agree,
                              .holds = pmc4_selects_the_bank,
                              .sort = power9_sort,
                              .select = power9_select};

/* PPC970 */

static uint64_t ppc970_allowed(const struct oracle *oracle, const pmk_encoding *event,
                               uint64_t code)
{
    (void)event;
    if (bits(code, 12, 15))
        return BIT(bits(code, 12, 15));
    return !bits(code, 8, 11) ? oracle->counters : code & BIT(4) ? 0x198 : 0x66;
}

static bool ppc970_agree(const struct oracle *oracle, const struct seat *a, const struct seat *b)
{
    (void)oracle;
    uint64_t x = a->code, y = b->code, units = BIT(bits(x, 8, 11)) | BIT(bits(y, 8, 11));
    if (bits(x, 6, 7) && bits(y, 6, 7) && bits(x, 6, 7) != bits(y, 6, 7))
        return false;
    if (units & 1 || !(units & (units - 1)))
        return true;
    return bits(x, 4, 5) != bits(y, 4, 5) && units & ~0x16 && units & ~0x60;
}

static bool not_all_three(const struct pass *pass)
{
    uint64_t units = 0;
    for (int i = 0; i < pass->count; i++)
        units |= BIT(bits(pass->seats[i].code, 8, 11));
    return !(units & 0x16 && units & 0x08 && units & 0x60);
}

static uint64_t ppc970_sort(const pmk_encoding *event)
{
    return bits(event->codes[0], 8, 11);
}

const struct oracle ppc970 = {.pmu = "ppc970",
                              .counters = RANGE(1, 8),
                              .allowed = ppc970_allowed,
                              .agree = ppc970_agree,
                              .holds = not_all_three,
                              .sort = ppc970_sort};

/* UltraSPARC III */

static uint64_t sparc_allowed(const struct oracle *oracle, const pmk_encoding *event, uint64_t code)
{
    (void)oracle, (void)code;
    return event->codes[1];
}

static bool sparc_agree(const struct oracle *oracle, const struct seat *a, const struct seat *b)
{
    (void)oracle;
    return a->event->levels == b->event->levels;
}

static pmk_register_info sparc_select(const struct seat *seat, uint64_t *mask)
{
    int shift = seat->counter ? 11 : 4;
    *mask = (uint64_t)0x3f << shift;
    return (pmk_register_info){.address = 16, .value = seat->code << shift};
}

const struct oracle ultrasparc = {.pmu = "ultra3",
                                  .counters = RANGE(0, 1),
                                  .suffixes = {":u"},
                                  .allowed = sparc_allowed,
                                  .agree = sparc_agree,
                                  .select = sparc_select};

/* Haswell-EP's caching agent, whose events share two filter registers field by field. */

static uint64_t agent_allowed(const struct oracle *oracle, const pmk_encoding *event, uint64_t code)
{
    uint64_t number = code & 0xff;
    if (event->counters)
        return event->counters;
    if (number == 0x01 || number == 0x09 || number == 0x11 || number == 0x36 || number == 0x3b ||
        number == 0x3e)
        return BIT(0);
    return number == 0x38 ? RANGE(0, 1) : oracle->counters;
}

/* The bits of config1 that the event depends on. */
static uint64_t filters_of(const pmk_encoding *event)
{
    static const uint64_t fields[] = {RANGE(0, 5), RANGE(17, 23), RANGE(32, 47), RANGE(52, 63)};
    uint64_t code = event->codes[0], number = code & 0xff, used = 0;
    bool needs[] = {code & BIT(19), number == 0x34,
                    number >= 0x34 && number <= 0x37 && code & BIT(14),
                    (number == 0x35 || number == 0x36) && code & BIT(8)};
    for (int i = 0; i < COUNT_OF(fields); i++)
        used |= needs[i] || event->perf.config1 & fields[i] ? fields[i] : 0;
    return used;
}

static bool agent_agree(const struct oracle *oracle, const struct seat *a, const struct seat *b)
{
    (void)oracle;
    return !((a->event->perf.config1 ^ b->event->perf.config1) & filters_of(a->event) &
             filters_of(b->event));
}

static pmk_register_info agent_select(const struct seat *seat, uint64_t *mask)
{
    *mask = UINT64_MAX;
    return (pmk_register_info){.address = 0xe31 + seat->counter, .value = seat->code | BIT(22)};
}

const struct oracle caching_agent = {
    .pmu = "hswep_unc_cbo3",
    .counters = RANGE(0, 3),
    .suffixes = {":tf=1", ":cf=2"},
    .extras = {"UNC_C_TOR_INSERTS:OPCODE:OPC_DRD", "UNC_C_TOR_INSERTS:OPCODE:OPC_RFO",
               "UNC_C_LLC_LOOKUP:ANY:STATE_M", "UNC_C_LLC_LOOKUP:ANY:STATE_I",
               "UNC_C_TOR_INSERTS:NID_ALL:nf=1", "UNC_C_TOR_INSERTS:NID_ALL:nf=2"},
    .allowed = agent_allowed,
    .agree = agent_agree,
    .sort = filters_of,
    .select = agent_select};

/* Itanium 2. A set is 10 times its cache level plus its number, or 0. */

static uint64_t set_of(const pmk_encoding *event)
{
    static const struct {
        uint8_t low, high, set;
    } sets[] = {{0xc0, 0xc3, 10}, {0xc4, 0xc5, 11}, {0xc7, 0xc7, 11}, {0xca, 0xca, 12},
                {0xcd, 0xcf, 13}, {0xd0, 0xd2, 14}, {0xa0, 0xa3, 20}, {0xa8, 0xa8, 20},
                {0xac, 0xac, 20}, {0xb0, 0xb2, 21}, {0xb4, 0xb7, 22}, {0xb8, 0xba, 23},
                {0xbc, 0xbf, 25}};
    uint64_t number = bits(event->codes[0], 8, 15);
    for (int i = 0; i < COUNT_OF(sets); i++)
        if (number >= sets[i].low && number <= sets[i].high)
            return sets[i].set + (sets[i].set == 23 && event->codes[0] & BIT(19));
    return 0;
}

static uint64_t itanium_allowed(const struct oracle *oracle, const pmk_encoding *event,
                                uint64_t code)
{
    (void)code;
    return event->counters ? event->counters : oracle->counters;
}

static bool is_cancel(uint64_t code)
{
    return bits(code, 8, 15) == 0xa0 || bits(code, 8, 15) == 0xa8 || bits(code, 8, 15) == 0xac;
}

/* The sampling units: the instruction EAR, the data EAR and the branch trace buffer. */
static bool samplers_agree(const struct seat *a, const struct seat *b)
{
    uint64_t x = a->event->codes[1], y = b->event->codes[1];
    if (!x || !y)
        return true;
    if (bits(a->code, 8, 15) == bits(b->code, 8, 15))
        return x >> 4 == y >> 4;
    return !(bits(a->code, 8, 15) == 0xc8 && bits(x, 7, 8) && bits(b->code, 8, 15) == 0x11);
}

static bool itanium_agree(const struct oracle *oracle, const struct seat *a, const struct seat *b)
{
    (void)oracle;
    uint64_t set = set_of(a->event), umask = bits(b->code, 16, 19);
    if (!set || set / 10 != set_of(b->event) / 10)
        return samplers_agree(a, b);
    bool fixes_umask = a->counter == 4 && (set == 20 || set >= 23);
    return set == set_of(b->event) && !(is_cancel(a->code) && is_cancel(b->code)) &&
           !(fixes_umask && umask && umask != bits(a->code, 16, 19));
}

static bool sets_are_selected(const struct pass *pass)
{
    uint64_t present = 0, selected = 0;
    for (const struct seat *seat = pass->seats; seat < pass->seats + pass->count; seat++) {
        uint64_t level = set_of(seat->event) / 10;
        present |= level;
        selected |= seat->counter == (level == 1 ? 5 : 4) ? level : 0;
    }
    return present == selected;
}

static pmk_register_info itanium_select(const struct seat *seat, uint64_t *mask)
{
    *mask = UINT64_MAX;
    return (pmk_register_info){.address = seat->counter, .value = seat->code};
}

const struct oracle itanium2 = {.pmu = "itanium2",
                                .counters = RANGE(4, 7),
                                .allowed = itanium_allowed,
                                .agree = itanium_agree,
                                .holds = sets_are_selected,
                                .sort = set_of,
                                .select = itanium_select};
