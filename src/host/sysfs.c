/* One PMU's folder in sysfs: its type, its CPUs, its fields and its named events. */
#include "host/sysfs.h"

#include "base/bits.h"
#include "base/text.h"
#include "host/facts.h"

#include <errno.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

enum { FILE_SIZE = 4097, PATH_SIZE = 2 * PMK_FILE_NAME_SIZE };

const char pmk_config_names[PMK_CONFIG_WORDS][8] = {"config", "config1", "config2", "config3"};

struct reader {
    const struct pmk_host *host;
    const char *pmu;
    int exhaustion; /* the first errno that spoils the result */
    char text[FILE_SIZE];
};

static int note(struct reader *reader, int failure)
{
    if (!reader->exhaustion && pmk_is_exhaustion(failure))
        reader->exhaustion = pmk_note_failure(reader->host, failure);
    return failure;
}

static bool is_printable(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

/* Reads FOLDER NAME SUFFIX into reader->text. Returns 0 or an errno. */
static int read_file(struct reader *reader, const char *folder, const char *name,
                     const char *suffix)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s%s%s", folder, name, suffix);
    int failure = pmk_host_read_pmu(reader->host, reader->pmu, path, reader->text, FILE_SIZE);
    return note(reader, !failure && !is_printable(reader->text) ? EINVAL : failure);
}

static char *keep_text(struct reader *reader)
{
    char *copy = strdup(reader->text);
    note(reader, copy ? 0 : ENOMEM);
    return copy;
}

/* Lists a folder of the PMU, and returns zeroed room for what its files hold. */
static void *list_folder(struct reader *reader, const char *folder, struct pmk_names *names,
                         size_t item_size)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, PMK_PMU_FOLDER "/%s/%s", reader->pmu, folder);
    note(reader, pmk_host_list_names(reader->host, path, names));
    void *items = calloc(names->count + 1, item_size);
    if (!items) {
        note(reader, ENOMEM);
        pmk_names_free(names);
    }
    return items;
}

/* "config:0-7,32-35" or "config1:18" */
static struct pmk_sysfs_format parse_format(const char *text)
{
    static const char words[PMK_CONFIG_WORDS][9] = {"config:", "config1:", "config2:", "config3:"};
    struct pmk_sysfs_format format = {0, 0};
    for (int word = 0; word < PMK_CONFIG_WORDS; word++) {
        size_t length = strlen(words[word]);
        if (strncmp(text, words[word], length) == 0 &&
            pmk_parse_ranges(text + length, strlen(text + length), &format.mask))
            format.word = word;
    }
    return format;
}

static void read_formats(struct reader *reader, struct pmk_sysfs_pmu *pmu)
{
    pmu->formats = list_folder(reader, "format", &pmu->format_names, sizeof *pmu->formats);
    for (size_t i = 0; pmu->formats && i < pmu->format_names.count; i++)
        if (!read_file(reader, "format/", pmu->format_names.items[i], ""))
            pmu->formats[i] = parse_format(reader->text);
}

/* strtod() expects the locale's decimal point, so give it none: 1.25e3 becomes 125e1. */
static bool parse_scale(const char *text, double *scale)
{
    size_t whole = strspn(text, "0123456789");
    const char *fraction = text + whole + (text[whole] == '.');
    size_t decimals = strspn(fraction, "0123456789");
    const char *rest = fraction + decimals;
    uint64_t exponent = 0;
    bool negative = *rest && rest[1] == '-';
    if (*rest) {
        const char *digits = rest + 1 + (negative || rest[1] == '+');
        if (pmk_lower(*rest) != 'e' || !pmk_parse_number(digits, strlen(digits), 10, &exponent))
            return false;
    }
    char plain[160];
    if (exponent > 999 || whole + decimals > 128)
        return false;
    snprintf(plain, sizeof plain, "%.*s%.*se%d", (int)whole, text, (int)decimals, fraction,
             (negative ? -(int)exponent : (int)exponent) - (int)decimals);
    *scale = strtod(plain, NULL);
    return *scale > 0 && *scale <= DBL_MAX;
}

static bool has_mark(struct reader *reader, const char *name, const char *suffix)
{
    return !read_file(reader, "events/", name, suffix) && strcmp(reader->text, "0") != 0;
}

static void read_event(struct reader *reader, const char *name, struct pmk_sysfs_event *event)
{
    event->scale = 1;
    int failure = read_file(reader, "events/", name, ".scale");
    if (failure != ENOENT && (failure || !parse_scale(reader->text, &event->scale)))
        return;
    event->snapshot = has_mark(reader, name, ".snapshot");
    event->per_package = has_mark(reader, name, ".per-pkg");
    if (!read_file(reader, "events/", name, ".unit"))
        event->unit = keep_text(reader);
    if (!read_file(reader, "events/", name, "") && *reader->text)
        event->terms = keep_text(reader);
}

static bool describes_an_event(const char *name)
{
    static const char suffixes[][10] = {".scale", ".unit", ".snapshot", ".per-pkg"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < PMK_COUNT_OF(suffixes); i++)
        if (strcmp(dot, suffixes[i]) == 0)
            return true;
    return false;
}

static void read_events(struct reader *reader, struct pmk_sysfs_pmu *pmu)
{
    struct pmk_names *names = &pmu->event_names;
    pmu->events = list_folder(reader, "events", names, sizeof *pmu->events);
    size_t kept = 0;
    for (size_t i = 0; pmu->events && i < names->count; i++) {
        char *name = names->items[i];
        if (describes_an_event(name)) {
            free(name);
        } else {
            read_event(reader, name, &pmu->events[kept]);
            names->items[kept++] = name;
        }
    }
    names->count = kept;
}

int pmk_sysfs_read_cpus(const struct pmk_host *host, const char *name, char **cpus, bool *shared)
{
    struct reader reader = {.host = host, .pmu = name};
    struct pmk_cpu_set set;
    bool own = !read_file(&reader, "", "cpus", "");
    *shared = !own && !read_file(&reader, "", "cpumask", "");
    *cpus = (own || *shared) && pmk_cpu_set_parse(reader.text, &set) ? keep_text(&reader) : NULL;
    return reader.exhaustion;
}

int pmk_sysfs_pmu_read(const struct pmk_host *host, const char *name, struct pmk_sysfs_pmu *pmu)
{
    struct reader reader = {.host = host, .pmu = name};
    uint64_t type;
    *pmu = (struct pmk_sysfs_pmu){0};
    int failure = read_file(&reader, "", "type", "");
    if (failure)
        return failure == ENOTDIR ? ENOENT : failure;
    if (!pmk_parse_number(reader.text, strlen(reader.text), 10, &type) || type > UINT32_MAX)
        return EINVAL;
    pmu->type = (int64_t)type;
    note(&reader, pmk_sysfs_read_cpus(host, name, &pmu->cpus, &pmu->shared));
    read_formats(&reader, pmu);
    read_events(&reader, pmu);
    if (reader.exhaustion)
        pmk_sysfs_pmu_free(pmu);
    return reader.exhaustion;
}

void pmk_sysfs_pmu_free(struct pmk_sysfs_pmu *pmu)
{
    for (size_t i = 0; pmu->events && i < pmu->event_names.count; i++) {
        free(pmu->events[i].terms);
        free(pmu->events[i].unit);
    }
    pmk_names_free(&pmu->format_names);
    pmk_names_free(&pmu->event_names);
    free(pmu->formats);
    free(pmu->events);
    free(pmu->cpus);
    *pmu = (struct pmk_sysfs_pmu){0};
}

struct event_search {
    const char *bytes;
    size_t length;
    bool found;
};

static bool find_event(void *state, const char *name)
{
    struct event_search *search = state;
    search->found = pmk_spells(search->bytes, search->length, name);
    return !search->found;
}

bool pmk_sysfs_has_event(const struct pmk_host *host, const char *pmu, const char *bytes,
                         size_t length)
{
    char path[PATH_SIZE];
    struct event_search search = {bytes, length, false};
    snprintf(path, sizeof path, PMK_PMU_FOLDER "/%s/events", pmu);
    pmk_host_list(host, path, find_event, &search);
    return search.found;
}

static bool names_its_cpus(void *state, const char *name)
{
    return !read_file(&(struct reader){.host = state, .pmu = name}, "", "cpus", "");
}

int pmk_sysfs_list_cores(const struct pmk_host *host, struct pmk_names *names)
{
    *names = (struct pmk_names){0};
    if (pmk_host_pmu_type(host, "cpu") >= 0)
        return 0;
    int failure = pmk_host_list_names(host, PMK_PMU_FOLDER, names);
    pmk_names_filter(names, names_its_cpus, (void *)host);
    char **items = names->items;
    for (size_t i = 1; i < names->count; i++) {
        char *name = items[i];
        int64_t type = pmk_host_pmu_type(host, name);
        size_t at = i;
        for (; at && pmk_host_pmu_type(host, items[at - 1]) > type; at--)
            items[at] = items[at - 1];
        items[at] = name;
    }
    return failure;
}

bool pmk_sysfs_lists_code(const struct pmk_sysfs_pmu *sysfs, uint64_t code)
{
    static const char prefix[] = "event=";
    for (size_t i = 0; i < sysfs->event_names.count; i++) {
        const char *terms = sysfs->events[i].terms;
        uint64_t listed;
        if (terms && !strncmp(terms, prefix, strlen(prefix)) &&
            pmk_parse_number(terms + strlen(prefix), strlen(terms) - strlen(prefix), 0, &listed) &&
            listed == code)
            return true;
    }
    return false;
}
