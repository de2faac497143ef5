/* A parser by recursive descent, with a table for the binary operators. */
#include "base/bits.h"
#include "metric/tokens.h"

#include <pmukit/metric.h>

struct parser {
    const struct pmk_formula_reader *reader;
    const char *text;
    size_t at;
    int brackets, depth;
    pmk_error *error;
};

/* A longer spelling comes before one that starts it. */
static const struct binary {
    char spelling[3];
    uint8_t precedence, code;
    bool reversed; /* a > b is b < a */
} binaries[] = {
    {"||", 1, PMK_OP_OR, false},      {"|", 1, PMK_OP_OR, false},
    {"&&", 2, PMK_OP_AND, false},     {"&", 2, PMK_OP_AND, false},
    {"<=", 3, PMK_OP_AT_MOST, false}, {">=", 3, PMK_OP_AT_MOST, true},
    {"<", 3, PMK_OP_LESS, false},     {">", 3, PMK_OP_LESS, true},
    {"==", 3, PMK_OP_EQUAL, false},   {"!=", 3, PMK_OP_UNEQUAL, false},
    {"+", 4, PMK_OP_ADD, false},      {"-", 4, PMK_OP_SUBTRACT, false},
    {"*", 5, PMK_OP_MULTIPLY, false}, {"/", 5, PMK_OP_DIVIDE, false},
};

static const struct {
    char name[8];
    uint8_t code;
} functions[] = {{"min", PMK_OP_MIN}, {"max", PMK_OP_MAX}, {"d_ratio", PMK_OP_RATIO}};

static pmk_status read_choice(struct parser *parser, uint32_t *result);

static bool starts_comment(const char *text)
{
    return text[0] == '#' && strchr(" \t\r\n", text[1]);
}

/* Skips blanks, and gives the next byte. Inside brackets, a formula may run over several lines. */
static char peek(struct parser *parser)
{
    parser->at += strspn(parser->text + parser->at, parser->brackets ? " \t\r\n" : " \t\r");
    return parser->text[parser->at];
}

static bool take_word(struct parser *parser, const char *word)
{
    peek(parser);
    const char *text = parser->text + parser->at;
    size_t length = strlen(word);
    bool found = !strncmp(text, word, length) && !pmk_is_name_byte(text[length]);
    parser->at += found ? length : 0;
    return found;
}

static pmk_status fail_expecting(struct parser *parser, const char *what)
{
    char next = peek(parser);
    const char *text = parser->text + parser->at;
    if (!next || next == '\n') {
        size_t end = parser->at;
        while (end && strchr(" \t\r\n", parser->text[end - 1]))
            end--;
        struct pmk_span last = {(uint32_t)(end - !!end), !!end};
        return pmk_fail_at(parser->error, PMK_ERR_SYNTAX, last,
                           "the formula ends where %s should follow", what);
    }
    uint32_t length = 1;
    while ((pmk_is_name_byte(next) && pmk_is_name_byte(text[length])) ||
           (text[length] & 0xc0) == 0x80)
        length++;
    return pmk_fail_at(
        parser->error, PMK_ERR_SYNTAX, ((struct pmk_span){(uint32_t)parser->at, length}),
        "the formula has \"%.*s\" where %s should be", length < 80 ? (int)length : 80, text, what);
}

static pmk_status expect(struct parser *parser, char wanted, const char *what)
{
    if (peek(parser) != wanted)
        return fail_expecting(parser, what);
    parser->at++;
    parser->brackets += (wanted == '(') - (wanted == ')');
    return PMK_OK;
}

static struct pmk_span last_byte(const struct parser *parser)
{
    return (struct pmk_span){(uint32_t)parser->at - !!parser->at, !!parser->at};
}

static pmk_status add(struct parser *parser, struct pmk_operation operation, uint32_t *result)
{
    struct pmk_program *program = parser->reader->program;
    *result = pmk_add_operation(program, operation);
    if (program->chains[*result] > PMK_MAX_CHAIN)
        return pmk_fail_at(parser->error, PMK_ERR_LIMIT, last_byte(parser),
                           "the formula has a chain of more than %d operations", PMK_MAX_CHAIN);
    return PMK_OK;
}

static pmk_status read_name(struct parser *parser, bool only_asked_for, uint32_t *result)
{
    const struct pmk_formula_reader *reader = parser->reader;
    char next = peek(parser);
    if (starts_comment(parser->text + parser->at) ||
        (!pmk_is_name_byte(next) && !(next && strchr("'\"#", next))))
        return fail_expecting(parser, only_asked_for ? "an event" : "a number, a name or (");
    struct pmk_formula_name name = {.depth = parser->depth};
    pmk_status status =
        pmk_read_name(reader, parser->text, parser->at, &name, &parser->at, parser->error);
    if (status)
        return status;
    if (name.kind == PMK_NAME_BARE && peek(parser) == '(') {
        pmk_error_set(parser->error, PMK_ERR_SYNTAX, name.span, 0, "no function is named \"%.80s\"",
                      name.text);
        pmk_hint(parser->error, "there are min, max, d_ratio and has_event");
        return PMK_ERR_SYNTAX;
    }
    name.kind = only_asked_for ? PMK_NAME_HAS_EVENT : name.kind;
    return reader->resolve(reader->state, &name, result, parser->error);
}

static pmk_status read_call(struct parser *parser, uint32_t code, uint32_t *result)
{
    struct pmk_operation call = {.code = code};
    pmk_status status;
    if ((status = expect(parser, '(', "(")) || (status = read_choice(parser, &call.operands[0])) ||
        (status = expect(parser, ',', "a comma and a second value")) ||
        (status = read_choice(parser, &call.operands[1])) || (status = expect(parser, ')', ")")))
        return status;
    return add(parser, call, result);
}

static pmk_status read_primary(struct parser *parser, uint32_t *result)
{
    for (size_t i = 0; i < PMK_COUNT_OF(functions); i++)
        if (take_word(parser, functions[i].name))
            return read_call(parser, functions[i].code, result);
    bool asks = take_word(parser, "has_event");
    if (asks || peek(parser) == '(') {
        pmk_status status = expect(parser, '(', "(");
        if (!status)
            status = asks ? read_name(parser, true, result) : read_choice(parser, result);
        return status ? status : expect(parser, ')', "an operator or )");
    }
    double number;
    size_t length = pmk_number_length(parser->text + parser->at, &number);
    if (!length)
        return read_name(parser, false, result);
    parser->at += length;
    *result = pmk_add_number(parser->reader->program, number);
    return PMK_OK;
}

static pmk_status read_operand(struct parser *parser, uint32_t *result)
{
    bool negative = false;
    for (; peek(parser) == '-'; parser->at++)
        negative = !negative;
    pmk_status status = read_primary(parser, result);
    if (status || !negative)
        return status;
    uint32_t zero = pmk_add_number(parser->reader->program, 0);
    return add(parser, (struct pmk_operation){PMK_OP_SUBTRACT, {{zero, *result}}}, result);
}

static const struct binary *next_binary(struct parser *parser)
{
    peek(parser);
    for (const struct binary *it = binaries; it < binaries + PMK_COUNT_OF(binaries); it++)
        if (!strncmp(parser->text + parser->at, it->spelling, strlen(it->spelling)))
            return it;
    return NULL;
}

/* Reads operands that are joined by operators of at least this precedence. */
static pmk_status read_binary(struct parser *parser, int precedence, uint32_t *result)
{
    pmk_status status = read_operand(parser, result);
    for (const struct binary *it;
         !status && (it = next_binary(parser)) && it->precedence >= precedence;) {
        struct pmk_operation operation = {.code = it->code};
        parser->at += strlen(it->spelling);
        operation.operands[it->reversed] = *result;
        status = read_binary(parser, it->precedence + 1, &operation.operands[!it->reversed]);
        if (!status)
            status = add(parser, operation, result);
    }
    return status;
}

static pmk_status read_condition(struct parser *parser, uint32_t *result)
{
    struct pmk_operation choice = {PMK_OP_IF, {{0, *result}}};
    pmk_status status = read_binary(parser, 1, &choice.operands[0]);
    if (!status && !take_word(parser, "else"))
        status = fail_expecting(parser, "else");
    if (!status)
        status = read_choice(parser, &choice.operands[2]);
    return status ? status : add(parser, choice, result);
}

static pmk_status read_choice(struct parser *parser, uint32_t *result)
{
    if (parser->depth > PMK_MAX_FORMULA_DEPTH)
        return pmk_fail_at(parser->error, PMK_ERR_LIMIT, last_byte(parser),
                           "the formula is nested more than %d deep", PMK_MAX_FORMULA_DEPTH);
    parser->depth++;
    pmk_status status = read_binary(parser, 1, result);
    if (!status && take_word(parser, "if"))
        status = read_condition(parser, result);
    parser->depth--;
    return status;
}

pmk_status pmk_read_formula(const struct pmk_formula_reader *reader, const char *text, size_t *at,
                            uint32_t *operation, pmk_error *error)
{
    struct parser parser = {reader, text, *at, 0, reader->depth, error};
    pmk_status status = read_choice(&parser, operation);
    if (!status && !strchr(",\n", peek(&parser)) && !starts_comment(text + parser.at))
        status = fail_expecting(&parser, "an operator");
    *at = parser.at;
    return status;
}

pmk_status pmk_read_whole_formula(const struct pmk_formula_reader *reader, const char *text,
                                  uint32_t *operation, pmk_error *error)
{
    if (strlen(text) > PMK_MAX_FORMULA)
        return pmk_fail(error, PMK_ERR_LIMIT, "a formula has at most %d bytes", PMK_MAX_FORMULA);
    struct parser rest = {.text = text, .error = error};
    pmk_status status = pmk_read_formula(reader, text, &rest.at, operation, error);
    return status || !text[rest.at] ? status : fail_expecting(&rest, "an operator");
}
