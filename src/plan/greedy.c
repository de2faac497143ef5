/* Linux places a group's events smallest set first, ties in the order given, each on a free fixed
 * counter or else the lowest free one. So only the order of ties is ours to choose. An order that
 * is already sorted also passes the trial that the kernel makes as each member is opened. */
#include "base/bits.h"
#include "plan/fit.h"

struct trial {
    struct pmk_fit *fit;
    uint8_t weights[PMK_FIT_ROOM];
};

/* The watchdog is ahead of every group, and an anchor's event leads its group. */
static int precedence(const struct pmk_fit *fit, int event)
{
    if (event < fit->watchdogs)
        return 0;
    return fit->anchors >> fit->counters[event] & 1 ? 1 : 2;
}

static bool comes_before(const struct trial *trial, int a, int b)
{
    const struct pmk_fit *fit = trial->fit;
    if (trial->weights[a] != trial->weights[b])
        return trial->weights[a] < trial->weights[b];
    if (precedence(fit, a) != precedence(fit, b))
        return precedence(fit, a) < precedence(fit, b);
    /* An event that the kernel restricts less than the vendor does should get a low counter. */
    uint64_t first = fit->ways[a]->counters, second = fit->ways[b]->counters;
    if (fit->ways[a]->kernel != fit->ways[b]->kernel)
        return false;
    return first != second ? first < second : fit->ways[a]->named_fixed > fit->ways[b]->named_fixed;
}

static void move(uint8_t *order, int from, int to)
{
    uint8_t moved = order[from];
    for (; from > to; from--)
        order[from] = order[from - 1];
    for (; from < to; from++)
        order[from] = order[from + 1];
    order[to] = moved;
}

static bool accepts(const struct trial *trial, int at, uint64_t used);

/* Whether the rest is accepted once the kernel has placed the event at `at`. */
static bool accepts_next(const struct trial *trial, int at, uint64_t used)
{
    const struct pmk_way *way = trial->fit->ways[trial->fit->order[at]];
    uint64_t free = way->kernel & ~used & ~(way->blocks ? used >> 1 : 0);
    if (free & ~PMK_GENERAL)
        free &= ~PMK_GENERAL;
    for (; free; free = way->retried ? free & (free - 1) : 0)
        if (accepts(trial, at + 1, used | (uint64_t)(way->blocks ? 3 : 1) << pmk_lowest_bit(free)))
            return true;
    return false;
}

/* Whether an earlier event looks the same to the kernel, so that trying `candidate` adds
 * nothing. */
static bool was_tried(const struct pmk_fit *fit, int at, int candidate)
{
    const struct pmk_way *way = fit->ways[fit->order[candidate]];
    for (int i = at; i < candidate; i++) {
        const struct pmk_way *other = fit->ways[fit->order[i]];
        if (other->kernel == way->kernel && !other->blocks == !way->blocks &&
            other->retried == way->retried)
            return true;
    }
    return false;
}

static bool accepts(const struct trial *trial, int at, uint64_t used)
{
    struct pmk_fit *fit = trial->fit;
    if (at == fit->count || accepts_next(trial, at, used))
        return true;
    int first = fit->order[at];
    if (precedence(fit, first) < 2)
        return false;
    for (int i = at + 1; i < fit->count; i++) {
        if (trial->weights[fit->order[i]] != trial->weights[first])
            break;
        if (was_tried(fit, at, i))
            continue;
        move(fit->order, i, at);
        if (accepts_next(trial, at, used))
            return true;
        move(fit->order, at, i);
    }
    return false;
}

bool pmk_greedy_order(struct pmk_fit *fit)
{
    struct trial trial;
    trial.fit = fit;
    for (int i = 0; i < fit->count; i++) {
        trial.weights[i] = (uint8_t)pmk_bit_count(fit->ways[i]->kernel);
        int at = i;
        for (; at > 0 && comes_before(&trial, i, fit->order[at - 1]); at--)
            fit->order[at] = fit->order[at - 1];
        fit->order[at] = (uint8_t)i;
    }
    return accepts(&trial, 0, fit->vacant);
}
