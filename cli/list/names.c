/* Collects a PMU's names, and finds those that only repeat another's encoding. */
#include "list/list.h"

#include <pmukit/host.h>
#include <stdlib.h>

/* Where several names have the same bits, the first of those that come earliest here is listed. */
enum rank { ALWAYS_LISTED, ALIAS, LAST_RESORT, NEVER_LISTED };

struct key {
    uint64_t bits[PMK_MAX_CODES + 4];
    enum rank rank;
    size_t name;
};

struct reader {
    const pmk_context *context;
    pmk_pmu_info pmu;
    struct list_names *names;
    struct key *keys;
    size_t key_count, key_capacity;
};

void list_spell(char buffer[PMK_MAX_NAME], const pmk_pmu_info *pmu, const struct list_name *name,
                bool for_people)
{
    struct pmk_text text = pmk_text_start(buffer, PMK_MAX_NAME);
    if (pmu->flags & PMK_PMU_FROM_KERNEL)
        pmk_text_addf(&text, "%s/%s/", pmu->name, name->event);
    else if (name->flags & PMK_EVENT_TRACEPOINT)
        pmk_text_add(&text, name->event);
    else
        cli_add_event_name(&text, pmu, name->event);
    if (name->umask) {
        bool dot =
            name->flags & PMK_EVENT_VENDOR || (for_people && !(name->flags & PMK_EVENT_TRACEPOINT));
        pmk_text_add(&text, dot ? "." : ":");
        pmk_text_add(&text, name->umask);
    }
}

static enum rank rank_of(const struct reader *reader, uint32_t flags, bool is_alias)
{
    if (flags & PMK_EVENT_SYNONYM)
        return NEVER_LISTED;
    if (flags & PMK_EVENT_DEPRECATED)
        return LAST_RESORT;
    if (flags & PMK_EVENT_VENDOR)
        return ALWAYS_LISTED;
    /* The kernel's generic events are known by perf's names, which are the aliases. */
    if (reader->pmu.kind == PMK_KIND_OS)
        return is_alias ? ALIAS : LAST_RESORT;
    return is_alias ? ALIAS : ALWAYS_LISTED;
}

static pmk_status encode(const struct reader *reader, const struct list_name *name,
                         pmk_encoding *encoding)
{
    pmk_encode_options options = {.size = sizeof options,
                                  .flags = PMK_ENCODE_ABSENT | PMK_ENCODE_NO_NAME};
    char string[PMK_MAX_NAME];
    struct pmk_text text = pmk_text_start(string, sizeof string);
    pmk_text_add(&text, reader->pmu.name);
    pmk_text_add(&text, "::");
    pmk_text_add(&text, name->event);
    if (name->umask) {
        pmk_text_add(&text, ":");
        pmk_text_add(&text, name->umask);
    }
    return pmk_encode(reader->context, string, &options, encoding, NULL);
}

static void add_name(struct reader *reader, struct list_name name, enum rank rank)
{
    struct list_names *names = reader->names;
    pmk_encoding it;
    /* The kernel's own names are all different, and encoding one would read a file. */
    bool compared = !(reader->pmu.flags & PMK_PMU_FROM_KERNEL || name.flags & PMK_EVENT_TRACEPOINT);
    name.status = compared ? encode(reader, &name, &it) : PMK_OK;
    if (compared && name.status == PMK_OK) {
        name.uncountable = pmk_check_bits(reader->context, &it, NULL) == PMK_ERR_UNSUPPORTED;
        reader->keys = cli_grow(reader->keys, &reader->key_capacity, reader->key_count + 1,
                                sizeof(struct key));
        struct key *key = &reader->keys[reader->key_count++];
        *key = (struct key){
            {(uint64_t)it.perf.type, it.perf.config, it.perf.config1, it.perf.config2},
            rank,
            names->count,
        };
        memcpy(key->bits + 4, it.codes, sizeof it.codes);
    }
    names->items = cli_grow(names->items, &names->capacity, names->count + 1, sizeof name);
    names->items[names->count++] = name;
}

static void add_event(struct reader *reader, int pmu, int number)
{
    const uint32_t inherited = PMK_EVENT_DEPRECATED | PMK_EVENT_EXPERIMENTAL;
    pmk_event_info event = {.size = sizeof event};
    pmk_umask_info umask = {.size = sizeof umask};
    if (pmk_event_get(reader->context, pmu, number, PMK_DIALECT_NATIVE, &event) != PMK_OK ||
        event.flags & PMK_EVENT_REFUSED)
        return;
    /* With unit masks, the bare name mostly stands for the default one. */
    bool is_heading = event.umask_count && !(event.flags & PMK_EVENT_VENDOR);
    if (!(event.flags & PMK_EVENT_NEEDS_UMASK) || !event.umask_count)
        add_name(reader,
                 (struct list_name){event.name, NULL, event.description, "", .flags = event.flags},
                 is_heading ? LAST_RESORT : rank_of(reader, event.flags, event.alias_of));
    for (int i = 0; i < event.umask_count; i++) {
        if (pmk_umask_get(reader->context, pmu, number, i, &umask) != PMK_OK)
            continue;
        uint32_t flags =
            umask.flags | (umask.flags & PMK_EVENT_VENDOR ? 0 : event.flags & inherited);
        /* An alias for a whole event shows that event's unit masks again. */
        if (event.alias_of && !(flags & PMK_EVENT_VENDOR))
            flags |= PMK_EVENT_SYNONYM;
        add_name(reader,
                 (struct list_name){event.name, umask.name, umask.description, event.description,
                                    .flags = flags},
                 rank_of(reader, flags, umask.alias_of));
    }
}

static int compare_keys(const void *left, const void *right)
{
    const struct key *a = left, *b = right;
    int order = memcmp(a->bits, b->bits, sizeof a->bits);
    if (order || a->rank != b->rank)
        return order ? order : (int)a->rank - (int)b->rank;
    return a->name < b->name ? -1 : 1;
}

static void mark_synonyms(const struct reader *reader)
{
    if (reader->key_count)
        qsort(reader->keys, reader->key_count, sizeof *reader->keys, compare_keys);
    const struct key *best = reader->keys;
    for (size_t i = 0; i < reader->key_count; i++) {
        const struct key *key = &reader->keys[i];
        struct list_name *name = &reader->names->items[key->name];
        if (memcmp(key->bits, best->bits, sizeof key->bits) != 0)
            best = key;
        name->flags &= ~(uint32_t)PMK_EVENT_SYNONYM;
        if (key != best && key->rank != ALWAYS_LISTED) {
            name->flags |= PMK_EVENT_SYNONYM;
            name->listed = &reader->names->items[best->name];
        }
    }
}

static bool fits_any(const char *name, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (list_fits(name, *patterns, strlen(*patterns)))
            return true;
    return false;
}

/* A generic event is judged by the biggest core, and by the name that it is listed under. */
static void mark_lacking(const struct reader *reader)
{
    int first = pmk_pmu_present(reader->context, 0);
    const char *core = first < 0 ? "" : cli_pmu_info(reader->context, first).model;
    for (const struct list_line *line = list_lines(LIST_LACKS); line->left; line++) {
        size_t count = fits_any(core, line->left) ? reader->names->count : 0;
        for (size_t i = 0; i < count; i++) {
            struct list_name *name = &reader->names->items[i];
            name->uncountable |= fits_any((name->listed ? name->listed : name)->event, line->right);
        }
    }
}

void list_read_names(const pmk_context *context, int pmu, struct list_names *names)
{
    struct reader reader = {.context = context, .pmu = cli_pmu_info(context, pmu), .names = names};
    names->count = 0;
    for (int event = 0; event < reader.pmu.event_count; event++)
        add_event(&reader, pmu, event);
    mark_synonyms(&reader);
    if (reader.pmu.kind == PMK_KIND_OS)
        mark_lacking(&reader);
    free(reader.keys);
}
