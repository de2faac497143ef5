/* From places in the code to functions and source lines. */
#ifdef __linux__
#include "profile/profile.h"

#include <stdlib.h>

/* NULL comes last. */
static int order_texts(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : !a - !b;
}

/* Two static functions of one name are two symbols, and so have different pointers. */
static int by_subject(const void *first, const void *second)
{
    const struct profile_row *a = first, *b = second;
    int order = order_texts(a->function, b->function);
    order = order ? order : strcmp(a->module->path, b->module->path);
    order = order ? order : order_texts(a->file, b->file);
    order = order ? order : a->line - b->line;
    order = order ? order : PROFILE_ORDER_POINTERS(a->module, b->module);
    return order ? order : PROFILE_ORDER_POINTERS(a->function, b->function);
}

static int by_share(const void *first, const void *second)
{
    const struct profile_row *a = first, *b = second;
    int order = PROFILE_ORDER(b->share.events, a->share.events);
    return order ? order : by_subject(a, b);
}

static struct profile_row row_of(const struct profile_place *place, bool by_line)
{
    struct profile_row row = {.module = place->module,
                              .function = profile_function_at(place->module, place->offset),
                              .share = place->share};
    row.file = by_line ? profile_line_at(place->module, place->offset, &row.line) : NULL;
    row.line = row.file ? row.line : 0;
    return row;
}

size_t profile_rows(const struct profile_tally *tally, bool by_line, struct profile_row **rows)
{
    struct profile_row *all = *rows = cli_allocate(tally->places.count + 1, sizeof *all);
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < tally->places.count; i++) {
        const struct profile_place *place = tally->places.items[i];
        if (place->share.samples)
            all[count++] = row_of(place, by_line);
    }
    qsort(all, count, sizeof *all, by_subject);
    for (size_t i = 0; i < count; i++) {
        if (kept && !by_subject(&all[kept - 1], &all[i]))
            profile_add_share(&all[kept - 1].share, all[i].share);
        else
            all[kept++] = all[i];
    }
    qsort(all, kept, sizeof *all, by_share);
    return kept;
}
#endif
