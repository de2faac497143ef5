/* Checks a plan against an oracle. */
#include "oracle.h"

#include <string.h>

enum { MAX_REGISTERS = 8 * MAX_EVENTS };

struct check {
    const struct request *request;
    const pmk_plan *plan;
    int passes[MAX_EVENTS]; /* of each event, plus 1 */
    struct pass pass;
    pmk_register_info registers[MAX_REGISTERS]; /* of that pass */
    int register_count;
};

static bool counts_the_same(const struct oracle *oracle, const pmk_encoding *given,
                            const pmk_encoding *placed)
{
    uint64_t codes[MAX_CODES];
    bool found = false;
    for (int i = list_codes(oracle, given, codes); i-- > 0;)
        found |= codes[i] == placed->codes[0];
    return found && given->codes[1] == placed->codes[1] && given->codes[2] == placed->codes[2] &&
           given->levels == placed->levels &&
           (given->perf.config ^ placed->perf.config) == (given->codes[0] ^ placed->codes[0]);
}

static const char *check_registers(struct check *check, int index, const struct seat *seat)
{
    const struct oracle *oracle = check->request->oracle;
    uint64_t mask = 0;
    pmk_register_info wanted = {0}, info = {.size = sizeof info};
    if (oracle->select)
        wanted = oracle->select(seat, &mask);
    for (int n = 0; pmk_register_get(check->plan, index, n, &info) == PMK_OK; n++) {
        if (info.address == wanted.address && (info.value & mask) == (wanted.value & mask))
            mask = 0;
        for (const pmk_register_info *other = check->registers;
             other < check->registers + check->register_count; other++)
            if (info.address == other->address && info.address != PMK_ADDRESS_UNKNOWN &&
                (info.value != other->value || strcmp(info.name, other->name) != 0))
                return "one address has two values or names";
        check->registers[check->register_count++] = info;
    }
    return mask ? "no register selects the event" : NULL;
}

static const char *check_placement(struct check *check, int index, const pmk_placement *placed)
{
    const struct request *request = check->request;
    if (placed->event >= request->count || placed->counter < 0 || placed->counter > 63)
        return "no such event or counter";
    if (placed->event >= 0 && check->passes[placed->event])
        return "an event is placed twice";
    if (placed->event >= 0 &&
        !counts_the_same(request->oracle, &request->events[placed->event], placed->encoding))
        return "an event has become another";
    if (placed->event >= 0)
        check->passes[placed->event] = placed->pass + 1;
    if (!(placed->flags & PMK_PLACED_LEADER) != (check->pass.count > 0))
        return "the pass is not one group";
    struct seat *seat = &check->pass.seats[check->pass.count++];
    *seat = (struct seat){placed->encoding, placed->encoding->codes[0], placed->counter};
    if (!last_seat_is_legal(request->oracle, &check->pass))
        return "an event may not be on its counter, or not beside another";
    return check_registers(check, index, seat);
}

static const char *check_pass(struct check *check, int number, int *index)
{
    const struct oracle *oracle = check->request->oracle;
    pmk_placement placed = {.size = sizeof placed};
    check->pass.count = check->register_count = 0;
    for (; !pmk_placement_get(check->plan, *index, &placed) && placed.pass == number; ++*index) {
        const char *fault = check_placement(check, *index, &placed);
        if (fault)
            return fault;
    }
    if (!check->pass.count)
        return "a pass is empty";
    return oracle->holds && !oracle->holds(&check->pass) ? "a pass breaks a rule" : NULL;
}

const char *find_fault(const struct request *request, const pmk_plan *plan)
{
    struct check check = {.request = request, .plan = plan, .pass.whole = true};
    check.pass.available = request->oracle->counters & ~request->unavailable;
    pmk_plan_info info = {.size = sizeof info};
    pmk_plan_get(plan, &info);
    int index = 0;
    for (int pass = 0; pass < info.pass_count; pass++) {
        const char *fault = check_pass(&check, pass, &index);
        if (fault)
            return fault;
    }
    for (int a = 0; a < request->count; a++) {
        if (!check.passes[a])
            return "an event is missing";
        for (int b = 0; b < a; b++)
            if (request->groups[a] && request->groups[a] == request->groups[b] &&
                check.passes[a] != check.passes[b])
                return "a group is split";
    }
    return index == info.placement_count ? NULL : "a placement is in no pass";
}
