/* Demands that put different values on a resource never share a pass, so their bounds add up.
 * The demands that put one value on a resource are called a class. */
#include "base/bits.h"
#include "plan/bound.h"

/* How many resources deep the demands are divided, and into how many classes by each. */
enum { MAX_DEPTH = 3, MAX_CLASSES = 256 };

/* How many sets of counters are tried for the demands that are in no class. */
enum { MAX_SETS = 16 };

struct division {
    const struct pmk_solver_pmu *pmu;
    uint64_t *values;
    bool thorough;
};

/* The classes of one resource. They lie one after another, and the other demands follow. */
struct classes {
    const struct pmk_demand **demands;
    int count;
    int sizes[MAX_CLASSES], passes[MAX_CLASSES];
};

/* Whether the demand puts one value on the resource, whatever its way. */
static bool sure_value(const struct pmk_demand *demand, int resource, uint64_t *value)
{
    for (int i = 0; i < demand->way_count; i++) {
        const struct pmk_way *way = &demand->ways[i];
        const struct pmk_claim *claim = way->claims;
        int left = way->claim_count;
        for (; left > 0 && claim->resource != resource; left--)
            claim++;
        if (!left || (i > 0 && claim->value != *value))
            return false;
        *value = claim->value;
    }
    return true;
}

/* Moves to the front the demands with the first value that any has, and counts them. */
static int gather_class(const struct pmk_demand **demands, int count, int resource)
{
    uint64_t wanted = 0, value = 0;
    int size = 0;
    for (int i = 0; i < count; i++) {
        const struct pmk_demand *demand = demands[i];
        if (!sure_value(demand, resource, &value) || (size && value != wanted))
            continue;
        wanted = value;
        demands[i] = demands[size];
        demands[size++] = demand;
    }
    return size;
}

/* An anchor that every way of every demand needs, or 0. */
static uint64_t common_anchor(const struct pmk_demand **demands, int count)
{
    uint64_t anchors = UINT64_MAX;
    for (int i = 0; i < count; i++)
        for (int way = 0; way < demands[i]->way_count; way++)
            anchors &= demands[i]->ways[way].needs;
    return anchors & -anchors;
}

/* How many of the demands could take `anchor` in a pass that needs it. */
static int count_servers(const struct pmk_demand **demands, int count, uint64_t anchor)
{
    int servers = 0;
    for (int i = 0; i < count; i++) {
        uint64_t served = 0;
        for (int way = 0; way < demands[i]->way_count; way++)
            served |= demands[i]->ways[way].serves & demands[i]->ways[way].counters;
        servers += (served & anchor) != 0;
    }
    return servers;
}

static int divide(const struct division *division, const struct pmk_demand **demands, int count,
                  uint64_t resources, int depth);

/* The most of `wanted` more demands for the counters `at` that a class's passes could take. */
static int room_in_class(const struct division *division, const struct pmk_demand **class, int size,
                         int passes, uint64_t at, int wanted)
{
    int low = 0, high = wanted;
    while (low < high) {
        int extra = (low + high + 1) / 2;
        if (pmk_least_passes_with(division->pmu, class, size, at, extra) <= passes)
            low = extra;
        else
            high = extra - 1;
    }
    return low;
}

/* Whether the classes' passes lack the counters for `count` demands that are confined to `at`, or
 * have them in fewer than `apart` passes. */
static bool lacks_room(const struct division *division, const struct classes *classes, uint64_t at,
                       int count, int apart)
{
    const struct pmk_demand **class = classes->demands;
    int counters = 0, passes = 0;
    for (int i = 0; i < classes->count; class += classes->sizes[i++]) {
        int room = room_in_class(division, class, classes->sizes[i], classes->passes[i], at, count);
        counters += room;
        passes += room < classes->passes[i] ? room : classes->passes[i];
    }
    return counters < count || passes < apart;
}

/* Moves to the front the demands that can use no counter outside `at`, and counts them. */
static int gather_confined(const struct pmk_demand **demands, int count, uint64_t at)
{
    int size = 0;
    for (int i = 0; i < count; i++) {
        const struct pmk_demand *demand = demands[i];
        if (demand->counters & ~at)
            continue;
        demands[i] = demands[size];
        demands[size++] = demand;
    }
    return size;
}

/* If there are no passes but the classes' own, the other demands must fit into their gaps. */
static bool overflows(const struct division *division, const struct classes *classes,
                      const struct pmk_demand **others, int count, uint64_t resources, int depth)
{
    uint64_t sets[MAX_SETS] = {0};
    int set_count = 1;
    for (int i = 0; i < count; i++) {
        sets[0] |= others[i]->counters;
        set_count = 1 + pmk_add_set(sets + 1, set_count - 1, MAX_SETS - 1, others[i]->counters);
    }
    for (int i = 0; i < set_count; i++) {
        int size = gather_confined(others, count, sets[i]);
        int apart = divide(division, others, size, resources, depth);
        if (lacks_room(division, classes, sets[i], size, apart))
            return true;
    }
    return false;
}

/* Adds up the bounds of the first resource's classes. Where a class needs more passes than it has
 * events to serve its anchor, the planner adds such an event to each other pass. Those compete for
 * the anchor's counter too, which gives a second bound. */
static int divide_by(const struct division *division, const struct pmk_demand **demands, int count,
                     uint64_t resources, int depth, int least)
{
    int sum = 0, added = 0, done = 0, servers = 0;
    uint64_t anchor = 0, later = resources & (resources - 1);
    struct classes classes;
    classes.demands = demands;
    for (classes.count = 0; classes.count < MAX_CLASSES; classes.count++) {
        const struct pmk_demand **class = demands + done;
        int size = gather_class(class, count - done, pmk_lowest_bit(resources));
        if (!size || (size == count && !common_anchor(class, size)))
            break;
        int passes = divide(division, class, size, later, depth + 1);
        uint64_t own = common_anchor(class, size);
        anchor = anchor ? anchor : own;
        if (own && own == anchor) {
            int here = count_servers(class, size, anchor);
            added += passes > here ? passes - here : 0;
            servers += here;
        }
        sum += classes.passes[classes.count] = passes;
        done += classes.sizes[classes.count] = size;
    }
    if (division->thorough && sum >= least && done < count)
        sum += overflows(division, &classes, demands + done, count - done, later, depth + 1);
    if (!added || servers != count_servers(demands, count, anchor) || depth > 0)
        return sum;
    int crowded = pmk_least_passes_with(division->pmu, demands, count, anchor, added);
    return crowded > sum ? crowded : sum;
}

static int divide(const struct division *division, const struct pmk_demand **demands, int count,
                  uint64_t resources, int depth)
{
    int least = count == 1 ? 1 : pmk_least_passes(division->pmu, demands, count, division->values);
    for (; resources && depth < MAX_DEPTH && least < count; resources &= resources - 1) {
        int passes = divide_by(division, demands, count, resources, depth, least);
        least = passes > least ? passes : least;
    }
    return least;
}

int pmk_least_passes_by_claims(const struct pmk_solver_pmu *pmu, const struct pmk_demand **demands,
                               int count, uint64_t *values, bool thorough)
{
    uint64_t resources = 0;
    for (int i = 0; i < count; i++)
        for (int claim = 0; claim < demands[i]->ways->claim_count; claim++)
            resources |= (uint64_t)1 << demands[i]->ways->claims[claim].resource;
    return divide(&(struct division){pmu, values, thorough}, demands, count, resources, 0);
}
