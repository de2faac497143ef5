#include "metric/program.h"

#include <math.h>

/* What tells one operation from another. */
struct key {
    struct pmk_operation operation;
    double number;
};

struct known {
    struct key key;
    uint32_t number;
};

/* Arithmetic passes NaN on by itself; comparisons do not. */
static inline double unless_missing(double a, double b, double result)
{
    return isunordered(a, b) ? NAN : result;
}

static inline double apply(const struct pmk_operation *it, const double *values)
{
    double a = values[it->operands[0]], b = values[it->operands[1]];
    switch (it->code) {
    case PMK_OP_ADD:
        return a + b;
    case PMK_OP_SUBTRACT:
        return a - b;
    case PMK_OP_MULTIPLY:
        return a * b;
    case PMK_OP_DIVIDE:
        return b != 0 ? a / b : NAN;
    case PMK_OP_RATIO:
        return b != 0 ? a / b : unless_missing(a, b, 0);
    case PMK_OP_MIN:
        return unless_missing(a, b, a < b ? a : b);
    case PMK_OP_MAX:
        return unless_missing(a, b, a > b ? a : b);
    case PMK_OP_LESS:
        return unless_missing(a, b, a < b);
    case PMK_OP_AT_MOST:
        return unless_missing(a, b, a <= b);
    case PMK_OP_EQUAL:
        return unless_missing(a, b, a == b);
    case PMK_OP_UNEQUAL:
        return unless_missing(a, b, a != b);
    case PMK_OP_AND:
        return unless_missing(a, b, a != 0 && b != 0);
    case PMK_OP_OR:
        return unless_missing(a, b, a != 0 || b != 0);
    default:
        return isnan(a) ? NAN : a != 0 ? b : values[it->operands[2]];
    }
}

static void *enlarged(const struct pmk_program *program, const void *array, size_t size)
{
    void *larger = pmk_allocate(program->arena, program->capacity * size);
    return program->count ? memcpy(larger, array, program->count * size) : larger;
}

static uint32_t find_or_append(struct pmk_program *program, struct key key)
{
    program->known.exact = true;
    struct known *known = pmk_map_find(&program->known, &key, sizeof key);
    if (known)
        return known->number;
    if (program->count == program->capacity) {
        program->capacity = program->capacity ? 2 * program->capacity : 64;
        program->operations = enlarged(program, program->operations, sizeof *program->operations);
        program->values = enlarged(program, program->values, sizeof *program->values);
        program->chains = enlarged(program, program->chains, sizeof *program->chains);
    }
    known = pmk_allocate(program->arena, sizeof *known);
    *known = (struct known){key, program->count};
    pmk_map_store(program->arena, &program->known, &known->key, sizeof key, known);
    uint16_t chain = 0;
    for (int i = 0; i < pmk_operand_count(key.operation.code); i++)
        if (program->chains[key.operation.operands[i]] >= chain)
            chain = (uint16_t)(program->chains[key.operation.operands[i]] + 1);
    program->operations[program->count] = key.operation;
    program->values[program->count] = key.number;
    program->chains[program->count] = chain;
    return program->count++;
}

uint32_t pmk_add_number(struct pmk_program *program, double number)
{
    return find_or_append(program, (struct key){{PMK_OP_NUMBER, {{0}}}, number});
}

uint32_t pmk_add_leaf(struct pmk_program *program, enum pmk_operator code, uint32_t id)
{
    return find_or_append(program, (struct key){{code, {{id}}}, NAN});
}

static bool is_number(const struct pmk_program *program, uint32_t operation)
{
    return program->operations[operation].code == PMK_OP_NUMBER;
}

uint32_t pmk_add_operation(struct pmk_program *program, struct pmk_operation operation)
{
    const uint32_t *operands = operation.operands;
    if (operation.code == PMK_OP_IF && is_number(program, operands[0]))
        return operands[program->values[operands[0]] != 0 ? 1 : 2];
    if (is_number(program, operands[0]) && is_number(program, operands[1])) {
        /* A division by zero stays an operation, so that it can be named as the cause. */
        double result = apply(&operation, program->values);
        if (isfinite(result))
            return pmk_add_number(program, result);
    }
    return find_or_append(program, (struct key){operation, NAN});
}

void pmk_run_program(struct pmk_program *program, const double *amounts)
{
    double *values = program->values;
    const struct pmk_operation *it = program->operations;
    for (uint32_t i = 0, count = program->count; i < count; i++, it++) {
        if (it->code >= PMK_OP_ADD)
            values[i] = apply(it, values);
        else if (it->code == PMK_OP_EVENT)
            values[i] = amounts[it->id];
    }
}

uint32_t pmk_find_cause(const struct pmk_program *program, uint32_t operation)
{
    for (;;) {
        const struct pmk_operation *it = &program->operations[operation];
        if (!pmk_operand_count(it->code))
            return operation;
        double first = program->values[it->operands[0]];
        uint32_t next = it->operands[0];
        if (!isnan(first))
            next = it->operands[it->code == PMK_OP_IF && first == 0 ? 2 : 1];
        if (!isnan(program->values[next]))
            return operation;
        operation = next;
    }
}

struct pmk_walker pmk_start_walker(const struct pmk_program *program)
{
    return (struct pmk_walker){program,
                               pmk_allocate(program->arena, program->count * sizeof(uint32_t)), 0};
}

static void visit(struct pmk_walker *walker, uint32_t operation, enum pmk_operator code,
                  struct pmk_ids *found)
{
    const struct pmk_operation *it = &walker->program->operations[operation];
    if (walker->marks[operation] == walker->walk)
        return;
    walker->marks[operation] = walker->walk;
    if (it->code == code && found->at)
        found->at[found->count] = it->id;
    found->count += it->code == code;
    for (int i = 0; i < pmk_operand_count(it->code); i++)
        visit(walker, it->operands[i], code, found);
}

/* The first walk counts the leaves, and the second stores them. */
struct pmk_ids pmk_walk_leaves(struct pmk_walker *walker, uint32_t operation,
                               enum pmk_operator code)
{
    struct pmk_ids found = {0};
    walker->walk++;
    visit(walker, operation, code, &found);
    found =
        (struct pmk_ids){pmk_allocate(walker->program->arena, found.count * sizeof(uint32_t)), 0};
    walker->walk++;
    visit(walker, operation, code, &found);
    return found;
}
