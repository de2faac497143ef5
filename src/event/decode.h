/* From bits back to strings, for one model. No heap, no I/O, no globals.
 *
 *     target.c  holds the bits to decode (the target), and puts registers in the same form
 *     trial.c   writes a string for chosen unit masks, and has the encoder check it
 *     cover.c   chooses unit masks that together give the bits
 *     decode.c  tries each event
 *
 * Every answer has been through the encoder, so none of its rules is repeated here. */
#ifndef PMK_EVENT_DECODE_H
#define PMK_EVENT_DECODE_H

#include "event/event.h"

/* Bits in the form of the input: codes, or the words of perf_event_attr by PMK_TO_*. */
struct pmk_view {
    uint64_t words[PMK_TO_COUNT];
};

static inline struct pmk_view pmk_view_or(struct pmk_view a, struct pmk_view b)
{
    for (int i = 0; i < PMK_TO_COUNT; i++)
        a.words[i] |= b.words[i];
    return a;
}

static inline struct pmk_view pmk_view_less(struct pmk_view a, struct pmk_view b)
{
    for (int i = 0; i < PMK_TO_COUNT; i++)
        a.words[i] &= ~b.words[i];
    return a;
}

static inline bool pmk_view_within(struct pmk_view part, struct pmk_view whole)
{
    uint64_t outside = 0;
    for (int i = 0; i < PMK_TO_COUNT; i++)
        outside |= part.words[i] & ~whole.words[i];
    return !outside;
}

static inline uint32_t pmk_view_count(struct pmk_view view)
{
    int count = 0;
    for (int i = 0; i < PMK_TO_COUNT; i++)
        count += pmk_bit_count(view.words[i]);
    return (uint32_t)count;
}

struct pmk_target {
    const struct pmk_model *model;
    const pmk_perf *perf; /* NULL if codes are sought */
    size_t code_count;
    struct pmk_view wanted;
    struct pmk_view ignored; /* bits that only switch the counter on */
    uint32_t levels;
    uint64_t select, select_mask; /* as much of the event select as the input tells, in code 0 */
};

void pmk_target_codes(struct pmk_target *target, const struct pmk_model *model,
                      const uint64_t *codes, size_t count);
void pmk_target_perf(struct pmk_target *target, const struct pmk_model *model,
                     const pmk_perf *perf);

/* What the input would show of these register values. */
struct pmk_view pmk_view_of(const struct pmk_target *target, const uint64_t *bits,
                            unsigned registers);
struct pmk_view pmk_view_of_word(const struct pmk_target *target, int code, uint64_t word,
                                 unsigned registers);

/* The bits of a field that are set in the target. */
uint64_t pmk_wanted_bits(const struct pmk_target *target, int code, uint64_t mask,
                         unsigned registers);

/* The bits that an event can get with no unit mask: from modifiers and from defaults. */
struct pmk_view pmk_free_bits(const struct pmk_target *target, const struct pmk_entry *event);

/* A string to try: an event, and unit masks or a number in their place. */
struct pmk_attempt {
    const struct pmk_entry *event;
    const struct pmk_entry *umasks[PMK_MAX_UMASKS];
    size_t count;
    bool has_number;
    uint64_t number;
};

/* An attempt, as the encoder read it. */
struct pmk_trial {
    struct pmk_request request;
    struct pmk_view leftover; /* wanted, but not given */
    uint32_t modifiers;       /* those that the bits called for */
    char text[PMK_MAX_NAME];
};

/* Whether the attempt's unit masks may stand together. */
bool pmk_trial_parses(const struct pmk_target *target, const struct pmk_attempt *attempt,
                      struct pmk_trial *trial);

/* Adds the modifiers that bring the attempt nearest to the target. False if the string is refused,
 * or sets a bit that is not wanted. */
bool pmk_trial_run(const struct pmk_target *target, const struct pmk_attempt *attempt,
                   struct pmk_trial *trial);

/* Whether a unit mask of `event` sets only wanted bits. Writes what the two set together. */
bool pmk_umask_fits(const struct pmk_target *target, const struct pmk_entry *event,
                    const struct pmk_entry *umask, struct pmk_view *view);

/* Fills in the fewest unit masks of the attempt's event that give the target, or with `nearest`
 * as much of it as they can. `trial` is scratch. */
bool pmk_cover(const struct pmk_target *target, bool nearest, struct pmk_attempt *attempt,
               struct pmk_trial *trial);

/* How hard to look: for named unit masks, then for a number in their place, then for the string
 * that gives most of the bits. Each is tried only if the one before found nothing. */
enum pmk_effort { PMK_BY_NAMES, PMK_BY_NUMBER, PMK_BY_NEAREST };

/* Costs stay below this, so that a caller can add ranks of its own above them. */
enum { PMK_COST_LIMIT = 1 << 12 };

typedef void pmk_match_sink(void *state, struct pmk_trial *trial, uint32_t cost);

/* Gives each string of the target's model that matches to `sink`. */
void pmk_find_matches(const struct pmk_target *target, enum pmk_effort effort, pmk_match_sink *sink,
                      void *state);

/* The first event that has the target's event select, or NULL. */
const struct pmk_entry *pmk_event_of_select(const struct pmk_target *target);

#endif
