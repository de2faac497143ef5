/* CPU identities as perf writes them, and the regular expressions for them that mapfiles use:
 * digits, (a|b), [0-9A-F] and [[:xdigit:]]+, each expanded to the numbers that it matches. */
#include "import/import.h"

#define ANY_DIGIT "[[:xdigit:]]"

enum { MAX_PATTERN = 200, MAX_DIGITS = 16, MAX_STEPS = 100000 };

struct expansion {
    struct import_numbers *numbers;
    unsigned base;
    size_t steps;
    char digits[MAX_DIGITS];
};

static bool add_number(struct import_numbers *numbers, uint64_t value)
{
    size_t at = 0;
    while (at < numbers->count && numbers->values[at] < value)
        at++;
    if (at < numbers->count && numbers->values[at] == value)
        return true;
    if (numbers->count == PMK_COUNT_OF(numbers->values))
        return false;
    memmove(&numbers->values[at + 1], &numbers->values[at], (numbers->count++ - at) * sizeof value);
    numbers->values[at] = value;
    return true;
}

/* The length of the digit or class at `pattern`, or 0; `matches` says if `digit` is one of it. */
static size_t match_digit(const char *pattern, char digit, bool *matches)
{
    *matches = true;
    if (strncmp(pattern, ANY_DIGIT, strlen(ANY_DIGIT)) == 0)
        return strlen(ANY_DIGIT);
    *matches = pmk_upper(*pattern) == digit;
    if (*pattern != '[')
        return strchr("0123456789ABCDEF", pmk_upper(*pattern)) != NULL;
    size_t at = 1;
    for (; pattern[at] && pattern[at] != ']'; at++) {
        char first = pmk_upper(pattern[at]), last = first;
        if (pattern[at + 1] == '-' && pattern[at + 2]) {
            at += 2;
            last = pmk_upper(pattern[at]);
        }
        *matches |= digit >= first && digit <= last;
    }
    return pattern[at] ? at + 1 : 0;
}

/* Adds each number that starts with the `count` digits so far and goes on as `pattern` says. */
static bool expand(struct expansion *state, const char *pattern, size_t count)
{
    if (++state->steps > MAX_STEPS)
        return false;
    if (*pattern == '|' || *pattern == ')') { /* an alternative ends here */
        pattern = strchr(pattern, ')');
        return pattern && expand(state, pattern + 1, count);
    }
    if (*pattern == '(') {
        for (; *pattern == '(' || *pattern == '|'; pattern += 1 + strcspn(pattern + 1, "|)"))
            if (!expand(state, pattern + 1, count))
                return false;
        return true;
    }
    uint64_t value;
    if (!*pattern)
        return pmk_parse_number(state->digits, count, state->base, &value) &&
               add_number(state->numbers, value);
    for (const char *digit = "0123456789ABCDEF"; *digit; digit++) {
        bool matches;
        size_t length = match_digit(pattern, *digit, &matches);
        if (!length || count == MAX_DIGITS)
            return false;
        state->digits[count] = *digit;
        if (matches && !expand(state, pattern + length, count + 1))
            return false;
    }
    return true;
}

static bool is_hex(const char *text)
{
    return text[0] == '0' && pmk_lower(text[1]) == 'x';
}

static bool read_part(const char *pattern, unsigned base, struct import_numbers *numbers)
{
    pattern += is_hex(pattern) ? 2 : 0;
    if (strcmp(pattern, ANY_DIGIT "+") == 0 || strcmp(pattern, ".*") == 0)
        return true;
    struct expansion state = {.numbers = numbers, .base = base};
    return expand(&state, pattern, 0) && numbers->count;
}

/* Cuts `text` at each dash outside brackets. */
static size_t split_parts(char *text, char **parts, size_t most)
{
    size_t count = 0;
    int depth = 0;
    parts[count++] = text;
    for (; *text; text++) {
        depth += (*text == '[') - (*text == ']');
        if (*text != '-' || depth)
            continue;
        if (count == most)
            return 0;
        *text = '\0';
        parts[count++] = text + 1;
    }
    return count;
}

static bool read_x86(char *const *parts, size_t count, struct import_cpus *cpus)
{
    static const char *const vendors[] = {"GenuineIntel", "AuthenticAMD", "HygonGenuine"};
    for (size_t i = 0; i < PMK_COUNT_OF(vendors); i++)
        if (pmk_same_name(parts[0], vendors[i]))
            snprintf(cpus->vendor, sizeof cpus->vendor, "%s", vendors[i]);
    bool fine = cpus->vendor[0] && count >= 3;
    for (size_t i = 1; fine && i < count; i++)
        fine = read_part(parts[i], i == 1 ? 10 : 16, &cpus->part[i - 1]);
    return fine;
}

static bool read_pvr(char *pattern, struct import_cpus *cpus)
{
    strcpy(cpus->vendor, "pvr");
    char *revision = strstr(pattern, ANY_DIGIT "{4}");
    if (revision) {
        *revision = '\0';
        return read_part(pattern, 16, &cpus->part[0]);
    }
    uint64_t pvr;
    return pmk_parse_number(pattern, strlen(pattern), 16, &pvr) && pvr <= UINT32_MAX &&
           add_number(&cpus->part[0], pvr >> 16);
}

/* A MIDR, or the five digits of Arm's files: the implementer, then the part. */
static bool read_arm(const char *text, struct import_cpus *cpus)
{
    strcpy(cpus->vendor, "arm");
    uint64_t id;
    if (!pmk_parse_number(text, strlen(text), 16, &id) || id > UINT32_MAX)
        return false;
    bool is_midr = id > 0xfffff;
    return add_number(&cpus->part[0], id >> (is_midr ? 24 : 12)) &&
           add_number(&cpus->part[1], (is_midr ? id >> 4 : id) & 0xfff);
}

/* perf's "IBM,9175,3.8", or a mapfile's "^IBM.917[56].*$". The machine type decides the events. */
static bool read_s390(char *text, struct import_cpus *cpus)
{
    strcpy(cpus->vendor, "s390");
    text[strcspn(text, ".,")] = '\0';
    return read_part(text, 10, &cpus->part[0]);
}

bool import_parse_cpus(const char *pattern, struct import_cpus *cpus)
{
    char text[MAX_PATTERN], *parts[1 + PMK_ID_PARTS];
    memset(cpus, 0, sizeof *cpus);
    if (snprintf(text, sizeof text, "%s", pattern) >= (int)sizeof text)
        return false;
    char *maker = text + (*text == '^');
    if (strlen(maker) > 4 && pmk_spells(maker, 3, "IBM"))
        return read_s390(maker + 4, cpus);
    size_t count = split_parts(text, parts, PMK_COUNT_OF(parts));
    if (count == 1 && strlen(text) > 4 && pmk_spells(text, 4, "pvr:"))
        return read_pvr(text + 4, cpus);
    if (!is_hex(text))
        return count && read_x86(parts, count, cpus);
    if (count == 1)
        return import_ends_with(text, "{4}") ? read_pvr(text, cpus) : read_arm(text, cpus);
    strcpy(cpus->vendor, "riscv");
    return count == 3 && read_part(parts[0], 16, &cpus->part[0]) &&
           read_part(parts[1], 16, &cpus->part[1]) && read_part(parts[2], 16, &cpus->part[2]);
}

static bool numbers_overlap(const struct import_numbers *a, const struct import_numbers *b)
{
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; j < b->count; j++)
            if (a->values[i] == b->values[j])
                return true;
    return !a->count || !b->count;
}

bool import_cpus_overlap(const struct import_cpus *a, const struct import_cpus *b)
{
    for (size_t i = 0; i < PMK_ID_PARTS; i++)
        if (!numbers_overlap(&a->part[i], &b->part[i]))
            return false;
    return strcmp(a->vendor, b->vendor) == 0;
}

char *import_cpus_words(const struct import_cpus *cpus)
{
    struct import_text text = {0};
    import_add(&text, "%s", cpus->vendor);
    size_t used = PMK_ID_PARTS;
    while (used && !cpus->part[used - 1].count)
        used--;
    for (const struct import_numbers *part = cpus->part; part < cpus->part + used; part++) {
        import_add(&text, part->count ? " " : " *");
        for (size_t first = 0, last = 0; first < part->count; first = ++last) {
            while (last + 1 < part->count && part->values[last + 1] == part->values[last] + 1)
                last++;
            import_add(&text, "%s%#llx", first ? "," : "", (unsigned long long)part->values[first]);
            if (last > first)
                import_add(&text, "-%#llx", (unsigned long long)part->values[last]);
        }
    }
    return text.bytes;
}

char *import_first_cpu(const struct import_cpus *cpus)
{
    unsigned long long a = cpus->part[0].values[0], b = cpus->part[1].values[0],
                       c = cpus->part[2].values[0];
    if (strcmp(cpus->vendor, "arm") == 0)
        return import_format("0x%02llx0f%03llx0", a, b);
    if (strcmp(cpus->vendor, "pvr") == 0)
        return import_format("pvr:0x%04llx0000", a);
    if (strcmp(cpus->vendor, "s390") == 0)
        return import_format("IBM,%llu", a);
    if (strcmp(cpus->vendor, "riscv") == 0)
        return import_format("0x%llx-0x%llx-0x%llx", a, b, c);
    return import_format("%s-%llu-%llX-%llX", cpus->vendor, a, b, c);
}
