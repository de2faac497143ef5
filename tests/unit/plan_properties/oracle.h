/* The PMUs' rules, written a second time as plain C. Nothing here uses the planner or its data:
 * it sees encodings and plans through the public API alone. */
#ifndef PMK_TESTS_ORACLE_H
#define PMK_TESTS_ORACLE_H

#include <pmukit/pmukit.h>
#include <stdbool.h>

enum { MAX_EVENTS = 64, MAX_CODES = 4, FIXED = 32, METRIC = 48 };

#define BIT(n) ((uint64_t)1 << (n))
#define RANGE(low, high) (BIT(high) * 2 - BIT(low))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline uint64_t bits(uint64_t word, int low, int high)
{
    return (word & RANGE(low, high)) >> low;
}

/* An event on a counter, with one of its equivalent codes. */
struct seat {
    const pmk_encoding *event;
    uint64_t code;
    int counter;
};

/* Events that count at once. */
struct pass {
    struct seat seats[MAX_EVENTS];
    int count;
    uint64_t available; /* counters */
    bool whole;         /* a leader that is missing can no longer be added */
};

/* Linux lets the events whose masked code is in this range use these counters. */
struct constraint {
    uint64_t mask, low, high, counters;
};

struct oracle {
    const char *pmu;
    uint64_t flags;    /* PMK_PLAN_* */
    uint64_t counters; /* that the PMU has */
    const char *suffixes[3];
    const char *extras[6]; /* events that no single unit mask gives */
    /* The counters that an event may use with this code. */
    uint64_t (*allowed)(const struct oracle *oracle, const pmk_encoding *event, uint64_t code);
    /* Adds to `codes` those that count the same as the first, and gives their number. Optional. */
    int (*equivalents)(const struct oracle *oracle, const pmk_encoding *event, uint64_t *codes);
    /* Whether two events may sit like this. It is asked both ways round. Optional. */
    bool (*agree)(const struct oracle *oracle, const struct seat *a, const struct seat *b);
    /* What only a pass as a whole shows. Optional. */
    bool (*holds)(const struct pass *pass);
    /* What sets events apart, so that the rare sorts are drawn as often as the rest. Optional. */
    uint64_t (*sort)(const pmk_encoding *event);
    /* Where the seat's event select is, and the bits that it must have. Optional. */
    pmk_register_info (*select)(const struct seat *seat, uint64_t *mask);

    const struct constraint *constraints; /* x86 but family 15h; ends with a mask of 0 */
    uint64_t offcore[2];                  /* Intel: the codes of the two registers */
    uint64_t cycles;                      /* x86: the watchdog's code */
};

/* x86.c and others.c */
extern const struct oracle skylake, skylake_without_smt, haswell, ice_lake, golden_cove, goldmont,
    zen, bulldozer, netburst, power9, ppc970, ultrasparc, caching_agent, itanium2;

/* x86.c: the counters that Linux offers a code, whatever the vendor says. */
uint64_t kernel_counters(const struct oracle *oracle, uint64_t code);
bool is_pair(const struct oracle *oracle, uint64_t code);

struct request {
    const struct oracle *oracle;
    pmk_encoding events[MAX_EVENTS];
    int groups[MAX_EVENTS];
    int count;
    uint64_t unavailable;
};

/* draw.c: random requests. The same seed gives the same ones. */
struct pool;
struct pool *pool_new(const pmk_context *context, const struct oracle *oracle, uint64_t seed);
void pool_free(struct pool *pool);
int pool_number(struct pool *pool, int below);
void pool_draw(struct pool *pool, int count, struct request *request);

/* brute.c, for up to MAX_BRUTE events. */
enum { MAX_BRUTE = 7, IMPOSSIBLE = 99 };
struct truth {
    bool fits[1 << MAX_BRUTE]; /* each subset, in one pass */
    int passes;                /* the fewest that keep the groups together, or IMPOSSIBLE */
    int conflict;              /* the size of the smallest subset that does not fit, or 0 */
};
void find_truth(const struct request *request, struct truth *truth);
int list_codes(const struct oracle *oracle, const pmk_encoding *event, uint64_t *codes);
/* Whether the last seat of the pass goes with those before it. */
bool last_seat_is_legal(const struct oracle *oracle, const struct pass *pass);

/* verify.c: what is wrong with the plan, or NULL. */
const char *find_fault(const struct request *request, const pmk_plan *plan);

/* greedy.c: whether Linux would open and run these codes as one group. */
bool linux_accepts(const struct oracle *oracle, const uint64_t *codes, int count, bool watchdog);

#endif
