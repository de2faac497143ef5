#include "import/metrics/formula.h"

#include <math.h>

/* How tightly a piece of a formula binds. */
enum level { CHOICE, OR, AND, COMPARISON, SUM, PRODUCT, OPERAND };

struct piece {
    struct import_text text;
    enum level level;
    double value; /* NaN unless it is a constant */
};

struct parser {
    const char *at;
    import_resolver *resolve;
    void *state;
    struct import_metric *metric;
    int depth;
    size_t resolved_bytes;
    bool failed;
};

/* A longer spelling comes before the shorter one that starts it. Intel has a space in "> =". */
static const struct {
    const char *theirs, *ours;
    enum level level;
} operators[] = {
    {"||", "|", OR},           {"|", "|", OR},
    {"&&", "&", AND},          {"&", "&", AND},
    {"> =", ">=", COMPARISON}, {">=", ">=", COMPARISON},
    {"< =", "<=", COMPARISON}, {"<=", "<=", COMPARISON},
    {"==", "==", COMPARISON},  {">", ">", COMPARISON},
    {"<", "<", COMPARISON},    {"+", "+", SUM},
    {"-", "-", SUM},           {"*", "*", PRODUCT},
    {"/", "/", PRODUCT},
};

static const char *const functions[] = {"min", "max", "d_ratio"};

static void fail(struct parser *parser, const char *what, const char *where)
{
    import_reject_metric(parser->metric, "its formula has %s at \"%.40s\"", what, where);
    parser->failed = true;
    parser->at = "";
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* The length of the decimal number that starts `text`, or 0. */
static size_t number_length(const char *text)
{
    char *end;
    if (!is_digit(text[0]) || pmk_lower(text[1]) == 'x')
        return 0;
    return isfinite(strtod(text, &end)) ? (size_t)(end - text) : 0;
}

/* Linux escapes with a backslash, and Intel's sheets put some events in quotes. */
static size_t word_length(const char *text)
{
    const char *c = text, *quote = *text == '"' ? strchr(text + 1, '"') : NULL;
    if (quote)
        return (size_t)(quote + 1 - text);
    while (*c && (is_digit(*c) || pmk_upper(*c) != pmk_lower(*c) || strchr("_.:@#$[]\\", *c) ||
                  strncmp(c, "=0x", 3) == 0))
        c += 1 + (*c == '\\' && c[1]);
    size_t number = number_length(text);
    return number > (size_t)(c - text) ? number : (size_t)(c - text);
}

static bool take(struct parser *parser, const char *token)
{
    parser->at += strspn(parser->at, " \t\n");
    size_t length = strlen(token);
    if (strncmp(parser->at, token, length) != 0 ||
        (word_length(token) && word_length(parser->at) != length))
        return false;
    parser->at += length;
    return true;
}

static void expect(struct parser *parser, const char *token)
{
    if (!take(parser, token))
        fail(parser, *token == 'e' ? "no \"else\"" : "a missing operator or bracket", parser->at);
}

static struct piece operand_of(const char *text)
{
    struct piece piece = {.level = OPERAND, .value = NAN};
    size_t length = strlen(text);
    if (length && number_length(text) == length)
        piece.value = strtod(text, NULL);
    if (text[0] == '1' && length > 6 && strspn(text + 1, "0") == length - 1)
        import_add(&piece.text, "1e%d", (int)length - 1);
    else
        import_add(&piece.text, "%s", text);
    return piece;
}

/* Adds `piece` to `text`, in brackets if it binds less tightly than `least`, and frees it. */
static void add_piece(struct import_text *text, struct piece piece, enum level least)
{
    import_add(text, piece.level < least ? "(%s)" : "%s", piece.text.bytes);
    free(piece.text.bytes);
}

static double compute(const char *symbol, double a, double b)
{
    if (isnan(a) || isnan(b))
        return NAN;
    bool or_equal = symbol[1] == '=' && a == b;
    switch (symbol[0]) {
    case '|':
        return a != 0 || b != 0;
    case '&':
        return a != 0 && b != 0;
    case '<':
        return a < b || or_equal;
    case '>':
        return a > b || or_equal;
    case '=':
        return or_equal;
    case '+':
        return a + b;
    case '-':
        return a - b;
    case '*':
        return a * b;
    default:
        return b != 0 ? a / b : NAN;
    }
}

static struct piece join(struct piece left, const char *symbol, enum level level,
                         struct piece right)
{
    /* A sheet's absent rows leave sums with 0, and its weights products with 1. */
    bool keep_right = (*symbol == '*' && left.value == 1) || (*symbol == '+' && left.value == 0);
    if (keep_right || (level == SUM && right.value == 0)) {
        free(keep_right ? left.text.bytes : right.text.bytes);
        return keep_right ? right : left;
    }
    struct piece whole = {left.text, level, compute(symbol, left.value, right.value)};
    if (left.level < level + (level == COMPARISON)) {
        whole.text = (struct import_text){0};
        add_piece(&whole.text, left, OPERAND);
    }
    import_add(&whole.text, " %s ", symbol);
    add_piece(&whole.text, right, level <= AND ? level : level + 1);
    return whole;
}

static struct piece parse_choice(struct parser *parser);

static struct piece parse_arguments(struct parser *parser, const char *function)
{
    struct piece call = {.level = OPERAND, .value = NAN};
    import_add(&call.text, "%s(", function);
    expect(parser, "(");
    add_piece(&call.text, parse_choice(parser), CHOICE);
    expect(parser, ",");
    import_add(&call.text, ", ");
    add_piece(&call.text, parse_choice(parser), CHOICE);
    expect(parser, ")");
    import_add(&call.text, ")");
    return call;
}

static struct piece parse_word(struct parser *parser)
{
    const char *start = parser->at;
    size_t length = word_length(start);
    char *word = cli_copy(start, length), *meaning = NULL;
    parser->at += length;
    if (length && number_length(word) == length)
        meaning = cli_copy(word, length);
    else if (length && length <= IMPORT_MAX_NAME && !take(parser, "("))
        meaning = parser->resolve(parser->state, word);
    if (!meaning)
        fail(parser, length ? "an unknown name or function" : "no operand", start);
    else if ((parser->resolved_bytes += strlen(meaning)) > PMK_MAX_FORMULA)
        fail(parser, "grown past the limit on its length", start);
    struct piece piece = operand_of(meaning ? meaning : "0");
    free(meaning);
    free(word);
    return piece;
}

static struct piece parse_operand(struct parser *parser)
{
    for (size_t i = 0; i < PMK_COUNT_OF(functions); i++)
        if (take(parser, functions[i]))
            return parse_arguments(parser, functions[i]);
    /* The other branch is always a false 0. A metric whose event is missing is left out instead. */
    bool is_test = take(parser, "has_event");
    if (!take(parser, "("))
        return parse_word(parser);
    struct piece inner = parse_choice(parser);
    expect(parser, ")");
    if (!is_test)
        return inner;
    free(inner.text.bytes);
    return operand_of("1");
}

static struct piece parse_level(struct parser *parser, enum level level)
{
    if (level == OPERAND)
        return parse_operand(parser);
    struct piece left = parse_level(parser, level + 1);
    for (size_t i = 0; i < PMK_COUNT_OF(operators);) {
        if (operators[i].level == level && take(parser, operators[i].theirs)) {
            left = join(left, operators[i].ours, level, parse_level(parser, level + 1));
            i = 0;
        } else {
            i++;
        }
    }
    return left;
}

static struct piece choose(struct piece yes, struct piece test, struct piece no)
{
    if (!isnan(test.value)) {
        bool holds = test.value != 0;
        free(test.text.bytes);
        free(holds ? no.text.bytes : yes.text.bytes);
        return holds ? yes : no;
    }
    struct piece whole = {.level = CHOICE, .value = NAN};
    add_piece(&whole.text, yes, OR);
    import_add(&whole.text, " if ");
    add_piece(&whole.text, test, OR);
    import_add(&whole.text, " else ");
    add_piece(&whole.text, no, CHOICE);
    return whole;
}

static struct piece parse_choice(struct parser *parser)
{
    if (++parser->depth > PMK_MAX_FORMULA_DEPTH / 2)
        fail(parser, "too many brackets", parser->at);
    struct piece piece = parse_level(parser, OR);
    if (take(parser, "if")) {
        struct piece test = parse_level(parser, OR);
        expect(parser, "else");
        piece = choose(piece, test, parse_choice(parser));
    }
    parser->depth--;
    return piece;
}

char *import_translate(const char *text, import_resolver *resolve, void *state,
                       struct import_metric *metric, double *constant)
{
    struct parser parser = {.at = text, .resolve = resolve, .state = state, .metric = metric};
    struct piece whole = parse_choice(&parser);
    if (parser.at[strspn(parser.at, " \t\n")])
        fail(&parser, "a missing operator or bracket", parser.at);
    if (whole.text.length > PMK_MAX_FORMULA)
        fail(&parser, "grown past the limit on its length", text);
    if (constant)
        *constant = parser.failed ? NAN : whole.value;
    if (!parser.failed)
        return whole.text.bytes;
    free(whole.text.bytes);
    return NULL;
}

char *import_event_operand(const char *event)
{
    return import_format(strpbrk(event, "/,") ? "'%s'" : "%s", event);
}

char *import_next_operand(const char **formula)
{
    for (;;) {
        const char *word = *formula + strspn(*formula, " (),");
        bool quoted = *word == '\'';
        size_t length = strcspn(word + quoted, quoted ? "'" : " (),");
        *formula = word + quoted + length + (quoted && word[length + 1]);
        if (quoted)
            return cli_copy(word + 1, length);
        if (!length)
            return NULL;
        if (**formula != '(' && *word != '#' && word_length(word) &&
            number_length(word) != length && !pmk_spells(word, length, "if") &&
            !pmk_spells(word, length, "else"))
            return cli_copy(word, length);
    }
}
