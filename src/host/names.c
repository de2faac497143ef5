/* Sorted lists of the names in a folder. */
#include "base/text.h"
#include "host/sysfs.h"

#include <errno.h>
#include <stdlib.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

bool pmk_is_kernel_name(const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        char c = pmk_lower(bytes[i]);
        if (!(c >= 'a' && c <= 'z') && !is_digit(c) && c != '_' && c != '-' && (c != '.' || !i))
            return false;
    }
    return length > 0 && length < PMK_FILE_NAME_SIZE;
}

struct collector {
    struct pmk_names *names;
    size_t capacity;
    int failure;
};

static int append(struct collector *collector, const char *name)
{
    struct pmk_names *names = collector->names;
    if (names->count == PMK_MAX_FOLDER_NAMES)
        return EFBIG;
    if (names->count == collector->capacity) {
        size_t capacity = names->count * 2 + 16;
        char **items = realloc(names->items, capacity * sizeof *items);
        if (!items)
            return ENOMEM;
        names->items = items;
        collector->capacity = capacity;
    }
    char *copy = strdup(name);
    if (!copy)
        return ENOMEM;
    names->items[names->count++] = copy;
    return 0;
}

static bool collect(void *state, const char *name)
{
    struct collector *collector = state;
    if (pmk_is_kernel_name(name, strlen(name)))
        collector->failure = append(collector, name);
    return !collector->failure;
}

/* Where two names first differ inside a number, the one with fewer digits comes first. */
static int compare_names(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    size_t at = 0;
    while (a[at] && a[at] == b[at])
        at++;
    size_t digits_a = strspn(a + at, "0123456789"), digits_b = strspn(b + at, "0123456789");
    bool in_number = (digits_a && digits_b) || (at && is_digit(a[at - 1]));
    if (in_number && digits_a != digits_b)
        return digits_a < digits_b ? -1 : 1;
    return a[at] - b[at];
}

int pmk_host_list_names(const struct pmk_host *host, const char *path, struct pmk_names *names)
{
    *names = (struct pmk_names){0};
    struct collector collector = {.names = names};
    int failure = pmk_host_list(host, path, collect, &collector);
    if (collector.failure)
        failure = pmk_note_failure(host, collector.failure);
    if (failure)
        pmk_names_free(names);
    else if (names->count)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    return failure;
}

void pmk_names_free(struct pmk_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    *names = (struct pmk_names){0};
}

int pmk_names_find(const struct pmk_names *names, const char *bytes, size_t length)
{
    int found = -1;
    for (size_t i = 0; i < names->count; i++) {
        if (!pmk_spells(bytes, length, names->items[i]))
            continue;
        if (memcmp(bytes, names->items[i], length) == 0)
            return (int)i;
        if (found < 0)
            found = (int)i;
    }
    return found;
}

void pmk_names_filter(struct pmk_names *names, pmk_name_visitor *wanted, void *state)
{
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++) {
        if (wanted(state, names->items[i]))
            names->items[kept++] = names->items[i];
        else
            free(names->items[i]);
    }
    names->count = kept;
}

bool pmk_name_fits(const char *pattern, size_t length, const char *name)
{
    /* After a mismatch, the last star takes one more letter. */
    const char *resume = NULL;
    size_t at = 0, after_star = 0;
    while (*name) {
        if (at < length && pattern[at] == '*') {
            after_star = ++at;
            resume = name;
        } else if (at < length &&
                   (pattern[at] == '?' || pmk_lower(pattern[at]) == pmk_lower(*name))) {
            at++;
            name++;
        } else if (resume) {
            at = after_star;
            name = ++resume;
        } else {
            return false;
        }
    }
    while (at < length && pattern[at] == '*')
        at++;
    return at == length;
}

/* The length of a PMU's name without the number of its box, which may be an address in hex. As in
 * perf, hex needs three digits, so that cpum_cf is not box 0xcf of "cpum". */
static size_t unit_length(const char *name)
{
    const char *bar = strrchr(name, '_');
    size_t length = strlen(name), digits = bar ? strspn(bar + 1, "0123456789abcdef") : 0;
    if (digits > 2 && !bar[1 + digits])
        return (size_t)(bar - name);
    size_t end = length;
    while (end && is_digit(name[end - 1]))
        end--;
    return end - (end && end < length && name[end - 1] == '_');
}

static bool fits_with_any_number(const char *pattern, size_t length, const char *name)
{
    char unit[PMK_FILE_NAME_SIZE];
    struct pmk_text text = pmk_text_start(unit, sizeof unit);
    pmk_text_add_bytes(&text, name, unit_length(name));
    return pmk_name_fits(pattern, length, name) || pmk_name_fits(pattern, length, unit);
}

bool pmk_unit_has_box(const char *pattern, size_t length, const char *name)
{
    static const char prefix[] = "uncore_";
    return fits_with_any_number(pattern, length, name) ||
           (!strncmp(name, prefix, strlen(prefix)) &&
            fits_with_any_number(pattern, length, name + strlen(prefix)));
}

static bool fits_first_pattern(const char *pattern, const char *name)
{
    for (; *pattern && *pattern != ','; pattern++) {
        size_t length = *pattern == '%' ? strspn(name, "0123456789") : *pattern == *name;
        if (!length)
            return false;
        name += length;
    }
    return !*name;
}

bool pmk_name_fits_numbered(const char *patterns, const char *name)
{
    for (const char *at = patterns; at && *at; at += strcspn(at, ","), at += *at == ',')
        if (fits_first_pattern(at, name))
            return true;
    return false;
}
