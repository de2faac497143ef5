/* Formulas as one list of operations, each of which reads the results of earlier ones.
 *
 * An operation is stored once however many formulas have it, and one whose operands are all numbers
 * is replaced by its result. NaN stands for "no value". */
#ifndef PMK_METRIC_PROGRAM_H
#define PMK_METRIC_PROGRAM_H

#include "base/arena.h"

/* The longest chain of operations that depend on one another. It bounds every recursion. */
enum { PMK_MAX_CHAIN = 1000 };

enum pmk_operator {
    /* Leaves. The last three have an id, whose meaning is the caller's. */
    PMK_OP_NUMBER,
    PMK_OP_EVENT,
    PMK_OP_CONSTANT, /* one whose value is unknown; a known one is a number */
    PMK_OP_MISSING,  /* something that cannot be had */
    /* Two operands. */
    PMK_OP_ADD,
    PMK_OP_SUBTRACT,
    PMK_OP_MULTIPLY,
    PMK_OP_DIVIDE,
    PMK_OP_RATIO, /* as DIVIDE, but 0 where the divisor is */
    PMK_OP_MIN,
    PMK_OP_MAX,
    /* The same, giving 1 or 0. */
    PMK_OP_LESS,
    PMK_OP_AT_MOST,
    PMK_OP_EQUAL,
    PMK_OP_UNEQUAL,
    PMK_OP_AND,
    PMK_OP_OR,
    /* Three operands: the test, the value if it holds, and the value if not. */
    PMK_OP_IF
};

struct pmk_operation {
    uint32_t code; /* a pmk_operator */
    union {
        uint32_t operands[3]; /* the numbers of earlier operations */
        uint32_t id;
    };
};

/* Starts as {.arena = ARENA}. */
struct pmk_program {
    struct pmk_arena *arena;
    uint32_t count, capacity;
    struct pmk_operation *operations;
    double *values;   /* of the numbers and, once it has run, of the other operations */
    uint16_t *chains; /* the length of the longest chain that each one ends */
    struct pmk_map known;
};

static inline int pmk_operand_count(uint32_t code)
{
    return code < PMK_OP_ADD ? 0 : code == PMK_OP_IF ? 3 : 2;
}

static inline bool pmk_is_test(uint32_t code)
{
    return code >= PMK_OP_LESS && code <= PMK_OP_OR;
}

/* These give the number of the operation. Unused operands are 0. */
uint32_t pmk_add_number(struct pmk_program *program, double number);
uint32_t pmk_add_leaf(struct pmk_program *program, enum pmk_operator code, uint32_t id);
uint32_t pmk_add_operation(struct pmk_program *program, struct pmk_operation operation);

/* Sets `values`, with `amounts[id]` for each event. */
void pmk_run_program(struct pmk_program *program, const double *amounts);

/* After a run: the operation that left `operation` with no value. It is a leaf, a division by zero
 * or an overflow. */
uint32_t pmk_find_cause(const struct pmk_program *program, uint32_t operation);

/* The ids of some leaves. */
struct pmk_ids {
    uint32_t *at;
    size_t count;
};

/* For walks over a program that no longer grows. Each walk marks what it has seen with its
 * number. */
struct pmk_walker {
    const struct pmk_program *program;
    uint32_t *marks, walk;
};

struct pmk_walker pmk_start_walker(const struct pmk_program *program);

/* The ids of an operation's leaves of one kind, each once, in the order of the formula. */
struct pmk_ids pmk_walk_leaves(struct pmk_walker *walker, uint32_t operation,
                               enum pmk_operator code);

#endif
