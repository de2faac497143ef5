/* Finds few unit masks that together give an event's bits: a set cover, by branch and bound. */
#include "event/decode.h"

/* The widest unit masks are tried first, so the steps after the first few only look for a shorter
 * string than one that is already found. */
enum { MAX_OPTIONS = 160, MAX_STEPS = 1000 };

struct option {
    const struct pmk_entry *umask;
    struct pmk_view view;
};

struct cover {
    const struct pmk_target *target;
    bool nearest;
    struct pmk_trial *trial;
    struct pmk_attempt now, *best;
    size_t limit; /* a better choice has fewer unit masks than this */
    int steps;
    size_t count;
    struct option options[MAX_OPTIONS];
};

bool pmk_umask_fits(const struct pmk_target *target, const struct pmk_entry *event,
                    const struct pmk_entry *umask, struct pmk_view *view)
{
    uint64_t keep = umask->flags & PMK_RULE_WHOLE ? 0 : UINT64_MAX, bits[PMK_WORDS];
    uint64_t replaced = umask->flags & PMK_RULE_SETS_SELECT ? target->model->select_mask : 0;
    const uint64_t *event_bits = pmk_entry_bits(event);
    const uint64_t *umask_bits = pmk_entry_bits(umask);
    bits[0] = (event_bits[0] & keep & ~replaced) | umask_bits[0];
    if ((bits[0] & target->select_mask) != target->select)
        return false;
    for (int code = 1; code < PMK_WORDS; code++)
        bits[code] = (event_bits[code] & keep) | umask_bits[code];
    *view = pmk_view_of(target, bits,
                        target->model->always_registers | (event->registers & (unsigned)keep) |
                            umask->registers);
    return pmk_view_within(*view, target->wanted);
}

/* Wider is better, and then a name that is in use. */
static uint32_t merit(const struct option *option)
{
    const uint32_t shunned = PMK_EVENT_SYNONYM | PMK_EVENT_DEPRECATED | PMK_EVENT_EXPERIMENTAL;
    uint32_t flags = option->umask->flags;
    return 4 * pmk_view_count(option->view) + 2 * !(flags & shunned) + !(flags & PMK_RULE_ALIAS);
}

/* Gives all the bits that the options have between them. */
static struct pmk_view collect_options(struct cover *cover)
{
    const struct pmk_entry *event = cover->now.event;
    struct pmk_view all = {0};
    for (uint32_t i = 0; i < event->umask_count && cover->count < MAX_OPTIONS; i++) {
        struct option it = {.umask = pmk_entry(cover->target->model, event->first_umask + i)};
        if (it.umask->flags & PMK_RULE_WHOLE ||
            !pmk_umask_fits(cover->target, event, it.umask, &it.view))
            continue;
        size_t place = cover->count++;
        for (; place && merit(&cover->options[place - 1]) < merit(&it); place--)
            cover->options[place] = cover->options[place - 1];
        cover->options[place] = it;
        all = pmk_view_or(all, it.view);
    }
    return all;
}

static bool push(struct cover *cover, const struct pmk_entry *umask)
{
    if (cover->now.count + 1 >= cover->limit || cover->steps++ >= MAX_STEPS)
        return false;
    cover->now.umasks[cover->now.count++] = umask;
    if (pmk_trial_parses(cover->target, &cover->now, cover->trial))
        return true;
    cover->now.count--;
    return false;
}

/* The chosen unit masks give all the bits, but a group that has none would get its default, which
 * may add unwanted ones. Such a group needs a unit mask that adds nothing. Groups are filled in
 * order, from `first_group` on. */
static void fill_groups(struct cover *cover, unsigned first_group)
{
    struct pmk_trial *trial = cover->trial;
    if (cover->now.count && pmk_trial_run(cover->target, &cover->now, trial) &&
        (cover->nearest || !pmk_view_count(trial->leftover))) {
        *cover->best = cover->now;
        cover->limit = cover->now.count;
        return;
    }
    unsigned filled = cover->now.count ? trial->request.groups : 0;
    for (const struct option *it = cover->options; it < cover->options + cover->count; it++) {
        unsigned group = pmk_usage_of(it->umask)->group;
        if (it->umask->flags & PMK_RULE_ALIAS || group < first_group || filled >> group & 1 ||
            !push(cover, it->umask))
            continue;
        fill_groups(cover, group + 1);
        cover->now.count--;
    }
}

/* Some option must give the lowest missing bit, so only those that do are tried. */
static void cover_bits(struct cover *cover, struct pmk_view missing)
{
    int word = 0;
    while (word < PMK_TO_COUNT && !missing.words[word])
        word++;
    if (word == PMK_TO_COUNT) {
        fill_groups(cover, 0);
        return;
    }
    uint64_t bit = missing.words[word] & -missing.words[word];
    for (const struct option *it = cover->options; it < cover->options + cover->count; it++) {
        if (!(it->view.words[word] & bit) || !push(cover, it->umask))
            continue;
        cover_bits(cover, pmk_view_less(missing, it->view));
        cover->now.count--;
    }
    /* A default such as ANY_RESPONSE cannot be typed beside a later group, but may apply there. */
    const uint32_t implied = PMK_EVENT_DEFAULT | PMK_RULE_ENDS_GROUPS;
    for (const struct option *it = cover->options; it < cover->options + cover->count; it++)
        if (cover->limit > PMK_MAX_UMASKS && it->view.words[word] & bit &&
            (it->umask->flags & implied) == implied)
            cover_bits(cover, pmk_view_less(missing, it->view));
}

bool pmk_cover(const struct pmk_target *target, bool nearest, struct pmk_attempt *attempt,
               struct pmk_trial *trial)
{
    struct cover cover = {.target = target,
                          .nearest = nearest,
                          .trial = trial,
                          .now.event = attempt->event,
                          .best = attempt,
                          .limit = PMK_MAX_UMASKS + 1};
    struct pmk_view within_reach = collect_options(&cover);
    struct pmk_view needed = pmk_view_less(target->wanted, pmk_free_bits(target, attempt->event));
    if (!nearest && !pmk_view_within(needed, within_reach))
        return false;
    needed = pmk_view_less(needed, pmk_view_less(needed, within_reach));
    cover_bits(&cover, needed);
    /* Some bits were left to modifiers. But a modifier replaces its whole field, so if unit masks
     * set other bits of that field, then unit masks must give all of them. */
    if (cover.limit > PMK_MAX_UMASKS && !pmk_view_within(within_reach, needed)) {
        cover.steps = 0;
        cover_bits(&cover, within_reach);
    }
    return cover.limit <= PMK_MAX_UMASKS;
}
