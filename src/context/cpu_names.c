/* Names that stand for a CPU's identity: those of the data's `names=`, and of its core models. */
#include "base/guess.h"
#include "context/kernel.h"

#include <stdio.h>

/* A walk over all the names of `names=`. Starts as {0}. */
struct name_walk {
    struct pmk_cpu_line line;
    const char *bytes;
    size_t length;
};

static bool next_name(const pmk_context *context, struct name_walk *walk)
{
    walk->bytes = walk->bytes && walk->bytes[walk->length] ? walk->bytes + walk->length + 1 : NULL;
    while (!walk->bytes && (walk->line = pmk_next_cpu_line(context, walk->line, NULL)).cpu)
        walk->bytes = pmk_string_or_null(walk->line.loaded->table, walk->line.cpu->names);
    walk->length = walk->bytes ? strcspn(walk->bytes, ",") : 0;
    return walk->bytes != NULL;
}

/* Letter case and separators do not count, so "Sapphire Rapids" is "sapphirerapids". */
static bool is_called(const struct name_walk *walk, const char *typed)
{
    static const char separators[] = " -_";
    const char *name = walk->bytes, *end = name + walk->length;
    for (;; name++, typed++) {
        name += strspn(name, separators);
        typed += strspn(typed, separators);
        if (name >= end || pmk_lower(*name) != pmk_lower(*typed))
            return name >= end && !*typed;
    }
}

static struct pmk_cpu_id identity_at(struct pmk_cpu_line line, const uint64_t *parts)
{
    struct pmk_cpu_id id = {.part = {parts[0], parts[1], parts[2]}};
    snprintf(id.vendor, sizeof id.vendor, "%s",
             (const char *)pmk_at(line.loaded->table, line.cpu->vendor));
    return id;
}

/* The place of the model among the line's core models, or -1. */
static int place_among_cores(struct pmk_cpu_line line, const char *name)
{
    const struct pmk_table *table = line.loaded->table;
    int place = 0;
    for (const uint32_t *offset = pmk_at(table, line.cpu->models); *offset; offset++) {
        const struct pmk_model *model = pmk_at(table, *offset);
        if (pmk_is_whole_core(model) && pmk_same_name(pmk_at(model, model->name), name))
            return place;
        place += pmk_is_whole_core(model);
    }
    return -1;
}

/* The first CPU that has this core model, preferring one in which it is the biggest core. The start
 * of a line's range may belong to a narrower line, so the next few models are tried too. */
static bool find_cpu_with_core(const pmk_context *context, const char *name, struct pmk_cpu_id *id)
{
    enum { TRIES = 16 };
    int best = -1;
    for (struct pmk_cpu_line line = {0};
         best && (line = pmk_next_cpu_line(context, line, NULL)).cpu;) {
        int place = line.cpu->fallback ? -1 : place_among_cores(line, name);
        struct pmk_cpu_id tried = identity_at(line, line.cpu->low);
        for (int i = 0; place >= 0 && (best < 0 || place < best) && i < TRIES; i++) {
            if (pmk_core_line(context, &tried).cpu == line.cpu) {
                *id = tried;
                best = place;
            }
            tried.part[1]++;
        }
    }
    return best >= 0;
}

bool pmk_identity_of_name(const pmk_context *context, const char *name, struct pmk_cpu_id *id)
{
    for (struct name_walk walk = {0}; next_name(context, &walk);) {
        if (is_called(&walk, name)) {
            *id = identity_at(walk.line, walk.line.cpu->low);
            return true;
        }
    }
    return pmk_unit_named_string(context, name).model && find_cpu_with_core(context, name, id);
}

static bool is_some_cpus_core(const pmk_context *context, const struct pmk_model *model)
{
    for (struct pmk_cpu_line line = {0}; (line = pmk_next_cpu_line(context, line, NULL)).cpu;) {
        const struct pmk_table *table = line.loaded->table;
        for (const uint32_t *offset = pmk_at(table, line.cpu->models); *offset; offset++)
            if (pmk_at(table, *offset) == model && !line.cpu->fallback)
                return true;
    }
    return false;
}

const char *pmk_cpu_name(const pmk_context *context, size_t index)
{
    for (struct name_walk walk = {0}; context && next_name(context, &walk);)
        if (!index--)
            return pmk_keep_string(context, walk.bytes, walk.length);
    /* Then the core models that some CPU has, by the lines that give them. */
    for (struct pmk_unit unit = {0}; context && (unit = pmk_next_unit(context, unit)).model;)
        if (pmk_is_whole_core(unit.model) && is_some_cpus_core(context, unit.model) && !index--)
            return pmk_at(unit.model, unit.model->name);
    return NULL;
}

void pmk_hint_at_cpu_names(const pmk_context *context, const char *text, pmk_error *error)
{
    if (!error)
        return;
    struct pmk_guess guess = {.typed = text, .length = strlen(text)};
    const char *name;
    for (size_t i = 0; (name = pmk_cpu_name(context, i)); i++)
        pmk_guess_try(&guess, name);
    char forms[sizeof error->hint];
    memcpy(forms, error->hint, sizeof forms);
    if (guess.best)
        pmk_hint(error, "did you mean %s?", guess.best);
    else
        pmk_hint(error, "%.400s; or give a name from `pmukit list --cpus`", forms);
}
