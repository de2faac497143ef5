/* Tries every code and counter for every subset of the events, then every partition. */
#include "oracle.h"

int list_codes(const struct oracle *oracle, const pmk_encoding *event, uint64_t *codes)
{
    codes[0] = event->codes[0];
    return oracle->equivalents ? oracle->equivalents(oracle, event, codes) : 1;
}

bool last_seat_is_legal(const struct oracle *oracle, const struct pass *pass)
{
    const struct seat *last = &pass->seats[pass->count - 1];
    uint64_t allowed = oracle->allowed(oracle, last->event, last->code) & pass->available;
    if (!(allowed & BIT(last->counter)))
        return false;
    for (const struct seat *other = pass->seats; other < last; other++)
        if (other->counter == last->counter ||
            (oracle->agree &&
             !(oracle->agree(oracle, other, last) && oracle->agree(oracle, last, other))))
            return false;
    return true;
}

static bool seat_the_rest(const struct request *request, unsigned rest, struct pass *pass)
{
    const struct oracle *oracle = request->oracle;
    if (!rest)
        return !oracle->holds || oracle->holds(pass);
    const pmk_encoding *event = &request->events[__builtin_ctz(rest)];
    uint64_t codes[MAX_CODES];
    int code_count = list_codes(oracle, event, codes);
    struct seat *seat = &pass->seats[pass->count++];
    bool found = false;
    for (int i = 0; i < code_count && !found; i++) {
        uint64_t left = oracle->allowed(oracle, event, codes[i]) & pass->available;
        for (; left && !found; left &= left - 1) {
            *seat = (struct seat){event, codes[i], __builtin_ctzll(left)};
            found =
                last_seat_is_legal(oracle, pass) && seat_the_rest(request, rest & (rest - 1), pass);
        }
    }
    pass->count--;
    return found;
}

static bool splits_a_group(const struct request *request, unsigned set)
{
    for (int a = 0; a < request->count; a++)
        for (int b = 0; b < request->count; b++)
            if (request->groups[a] && request->groups[a] == request->groups[b] &&
                (set >> a & 1) != (set >> b & 1))
                return true;
    return false;
}

void find_truth(const struct request *request, struct truth *truth)
{
    int passes[1 << MAX_BRUTE] = {0};
    bool usable[1 << MAX_BRUTE];
    unsigned all = (1U << request->count) - 1;
    struct pass pass = {.available = request->oracle->counters & ~request->unavailable};
    truth->conflict = 0;
    for (unsigned set = 1; set <= all; set++) {
        truth->fits[set] = seat_the_rest(request, set, &pass);
        usable[set] = truth->fits[set] && !splits_a_group(request, set);
        int size = __builtin_popcount(set);
        if (!truth->fits[set] && (!truth->conflict || size < truth->conflict))
            truth->conflict = size;
        passes[set] = IMPOSSIBLE;
        for (unsigned part = set; part; part = (part - 1) & set)
            if (usable[part] && passes[set & ~part] + 1 < passes[set])
                passes[set] = passes[set & ~part] + 1;
    }
    truth->passes = passes[all];
}
