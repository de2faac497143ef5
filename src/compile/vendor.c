/* Reads the `vendor` blocks, and the `correct` lines that overrule them. */
#include "compile/vendor.h"

enum { MAX_ROUNDS = 8 };

struct correction {
    const struct pmk_line *line;
    struct pmk_list models; /* patterns */
    bool has_was;
    uint64_t was; /* the first code of the lines that it is for */
    bool used;
};

struct reader {
    struct pmk_draft *draft;
    const struct pmk_map *corrections; /* a vendor's name to a list of corrections */
};

static const struct pmk_line *correction_of(const struct reader *reader,
                                            const struct pmk_draft_entry *entry)
{
    const struct pmk_list *list = pmk_map_get(reader->corrections, entry->name);
    for (size_t i = 0; list && i < list->count; i++) {
        struct correction *it = list->at[i];
        if (it->has_was && it->was != entry->record.bits[0])
            continue;
        for (size_t j = 0; j < it->models.count; j++) {
            if (pmk_matches(it->models.at[j], reader->draft->name)) {
                it->used = true;
                return it->line;
            }
        }
    }
    return NULL;
}

/* False if the line is to be ignored. */
static bool correct(const struct pmk_draft *draft, const struct pmk_line *line,
                    struct pmk_draft_entry *entry)
{
    memset(entry->record.bits, 0, sizeof entry->record.bits);
    entry->record.registers = 0;
    entry->detail.counters = entry->detail.precise_counters = 0;
    for (const struct pmk_term *term = line->terms + 3; term < line->terms + line->count; term++) {
        if (pmk_term_is_flag(term, "ignore"))
            return false;
        if (!pmk_term_sets(term, "reason") && !pmk_term_sets(term, "was") &&
            !pmk_term_is_flag(term, "optional") && !pmk_read_shared_term(draft, line, term, entry))
            pmk_unknown_term(draft->source, line, term);
    }
    return true;
}

static void read_name_line(const struct reader *reader, const struct pmk_line *line,
                           struct pmk_list *names)
{
    const struct pmk_draft *draft = reader->draft;
    if (!pmk_line_is(line, "name"))
        pmk_fault(draft->source, line, "a vendor block has only name lines");
    struct pmk_draft_entry entry = {.line = line,
                                    .name = pmk_line_name(draft->source, line, 1, true)};
    entry.record.flags = PMK_EVENT_VENDOR | PMK_RULE_SETS_SELECT;
    for (const struct pmk_term *term = line->terms + 2; term < line->terms + line->count; term++)
        if (!pmk_read_shared_term(draft, line, term, &entry))
            pmk_unknown_term(draft->source, line, term);
    const struct pmk_line *correction = correction_of(reader, &entry);
    if (!correction || correct(draft, correction, &entry))
        pmk_list_add(
            draft->source->arena, names,
            memcpy(pmk_allocate(draft->source->arena, sizeof entry), &entry, sizeof entry));
}

/* These go first, so that an alias is compared with the vendor's line once what it stands for has
 * its final bits. */
static void merge_curated_umasks(struct pmk_draft *draft, const struct pmk_list *names)
{
    struct pmk_list curated = {0};
    for (size_t i = 0; i < names->count; i++)
        if (pmk_mark_published(draft, names->at[i]))
            pmk_list_add(draft->source->arena, &curated, names->at[i]);
    for (size_t i = 0; i < curated.count; i++)
        pmk_merge_name(draft, curated.at[i]);
    pmk_expand_aliases(draft);
}

/* To overrule a curated name also moves its aliases, and the event whose default it is. Those may
 * be vendor names too, so the names are merged again until they all hold. */
static void merge_blocks(const struct reader *reader, const struct pmk_list *blocks)
{
    struct pmk_list names = {0};
    for (size_t i = 0; i < blocks->count; i++) {
        const struct pmk_list *lines = &((const struct pmk_block *)blocks->at[i])->lines;
        for (size_t j = 0; j < lines->count; j++)
            read_name_line(reader, lines->at[j], &names);
    }
    merge_curated_umasks(reader->draft, &names);
    for (int round = 1;; round++) {
        const struct pmk_draft_entry *overruling = NULL;
        for (size_t i = 0; i < names.count; i++)
            if (pmk_merge_name(reader->draft, names.at[i]))
                overruling = names.at[i];
        if (!overruling)
            break;
        if (round == MAX_ROUNDS)
            pmk_fault(reader->draft->source, overruling->line,
                      "in %s, another line gives %s other bits", reader->draft->name,
                      overruling->name);
        pmk_expand_aliases(reader->draft);
    }
    pmk_mark_synonyms(reader->draft);
}

static void add_to_list(struct pmk_arena *arena, struct pmk_map *lists, const char *key,
                        const void *item)
{
    struct pmk_list *list = pmk_map_get(lists, key);
    if (!list) {
        list = pmk_allocate(arena, sizeof *list);
        pmk_map_put(arena, lists, key, list);
    }
    pmk_list_add(arena, list, item);
}

static struct correction *read_correction(const struct pmk_source *source,
                                          const struct pmk_line *line)
{
    if (!pmk_term_sets(&line->terms[line->count - 1], "reason"))
        pmk_fault(source, line, "a correction ends with its reason=");
    struct correction *it = pmk_allocate(source->arena, sizeof *it);
    it->line = line;
    it->models = pmk_split(source->arena, line->terms[1].key, ',');
    for (const struct pmk_term *term = line->terms + 3; term < line->terms + line->count; term++) {
        it->used |= pmk_term_is_flag(term, "optional");
        if (pmk_term_sets(term, "was")) {
            it->has_was = true;
            it->was = pmk_line_number(source, line, term->value, UINT64_MAX);
        }
    }
    return it;
}

static struct pmk_map read_corrections(const struct pmk_source *source, struct pmk_list *all)
{
    struct pmk_map by_name = {0};
    for (size_t i = 0; i < source->blocks.count; i++) {
        const struct pmk_line *line = ((const struct pmk_block *)source->blocks.at[i])->head;
        if (!pmk_line_is(line, "correct"))
            continue;
        const char *name = pmk_line_name(source, line, 2, true);
        struct correction *correction = read_correction(source, line);
        add_to_list(source->arena, &by_name, name, correction);
        pmk_list_add(source->arena, all, correction);
    }
    return by_name;
}

void pmk_merge_vendors(const struct pmk_source *source, const struct pmk_list *drafts,
                       const struct pmk_map *by_name)
{
    struct pmk_list all = {0};
    struct pmk_map corrections = read_corrections(source, &all), blocks = {0};
    for (size_t i = 0; i < source->blocks.count; i++) {
        const struct pmk_block *block = source->blocks.at[i];
        for (size_t j = 1; pmk_line_is(block->head, "vendor") && j < block->head->count; j++) {
            const char *model = block->head->terms[j].key;
            if (!pmk_map_get(by_name, model))
                pmk_fault(source, block->head, "model %s is not defined", model);
            add_to_list(source->arena, &blocks, model, block);
        }
    }
    for (size_t i = 0; i < drafts->count; i++) {
        struct reader reader = {drafts->at[i], &corrections};
        const struct pmk_list *own = pmk_map_get(&blocks, reader.draft->name);
        if (own)
            merge_blocks(&reader, own);
    }
    for (size_t i = 0; i < all.count; i++)
        if (!((const struct correction *)all.at[i])->used)
            pmk_fault(source, ((const struct correction *)all.at[i])->line,
                      "this correction matches no vendor's line");
}
