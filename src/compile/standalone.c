#include "compile/standalone.h"

#include <stdlib.h>

struct writer {
    struct pmk_arena arena;
    const struct pmk_pack_sources *sources;
    char *text; /* from malloc() */
    size_t length, capacity;
    struct pmk_list models;     /* the names of the pack's models */
    struct pmk_map is_model;    /* the same as a set */
    struct pmk_map definitions; /* for each name, a list of the blocks that define it */
    struct pmk_map is_needed;   /* the names whose definitions are, or will be, written */
    struct pmk_list needed;     /* those definitions */
};

static void put(struct writer *writer, const char *bytes, size_t count)
{
    if (writer->length + count >= writer->capacity) {
        size_t capacity = 2 * (writer->length + count + 1);
        char *grown = realloc(writer->text, capacity);
        if (!grown)
            pmk_arena_jump(&writer->arena, pmk_fail_memory(writer->arena.error));
        writer->text = grown;
        writer->capacity = capacity;
    }
    memcpy(writer->text + writer->length, bytes, count);
    writer->length += count;
    writer->text[writer->length] = '\0';
}

static void put_string(struct writer *writer, const char *string)
{
    put(writer, string, strlen(string));
}

/* Writes `before`, then the line from its term `first` on. */
static void put_line(struct writer *writer, const char *before, const struct pmk_line *line,
                     size_t first)
{
    size_t offset = pmk_term_offset(line, first);
    put_string(writer, before);
    put(writer, line->start + offset, line->length - offset);
    put_string(writer, "\n");
}

static void put_body(struct writer *writer, const struct pmk_block *block)
{
    for (size_t i = 0; i < block->lines.count; i++)
        put_line(writer, "  ", block->lines.at[i], 0);
}

static void put_block(struct writer *writer, const struct pmk_block *block)
{
    put_line(writer, block->kind->has_lines ? "\n" : "", block->head, 0);
    put_body(writer, block);
}

static void need(struct writer *writer, const char *name)
{
    const struct pmk_list *blocks = pmk_map_get(&writer->definitions, name);
    if (!blocks || pmk_map_get(&writer->is_needed, name))
        return;
    pmk_map_put(&writer->arena, &writer->is_needed, name, name);
    for (size_t i = 0; i < blocks->count; i++)
        pmk_list_add(&writer->arena, &writer->needed, blocks->at[i]);
}

/* Whether a text that holds over the one of `block` defines the same thing. */
static bool is_defined(const struct pmk_list *blocks, const struct pmk_block *block)
{
    for (size_t i = 0; i < blocks->count; i++) {
        const struct pmk_block *other = blocks->at[i];
        if (other->head->file != block->head->file &&
            !strcmp(other->kind->family, block->kind->family))
            return true;
    }
    return false;
}

static void add_definitions(struct writer *writer, const struct pmk_parsed *parsed)
{
    for (size_t i = 0; i < parsed->source.blocks.count; i++) {
        const struct pmk_block *block = parsed->source.blocks.at[i];
        if (block->kind->reach != PMK_REACH_IF_NAMED || block->head->count < 2)
            continue;
        struct pmk_list *blocks = pmk_map_item(&writer->arena, &writer->definitions,
                                               block->head->terms[1].key, sizeof *blocks);
        if (!is_defined(blocks, block))
            pmk_list_add(&writer->arena, blocks, block);
    }
}

static void add_model(struct writer *writer, const char *name)
{
    if (pmk_map_get(&writer->is_model, name))
        return;
    pmk_map_put(&writer->arena, &writer->is_model, name, name);
    pmk_list_add(&writer->arena, &writer->models, name);
    need(writer, name);
}

/* The models that a text defines or gives vendor names. */
static void add_models(struct writer *writer, const struct pmk_parsed *parsed)
{
    for (size_t i = 0; i < parsed->source.blocks.count; i++) {
        const struct pmk_block *block = parsed->source.blocks.at[i];
        if (pmk_line_is(block->head, "model"))
            add_model(writer, block->head->terms[1].key);
        for (size_t j = 1; block->kind->reach == PMK_REACH_BY_NAME && j < block->head->count; j++)
            add_model(writer, block->head->terms[j].key);
    }
}

/* Any bare word may be the name of a definition. Now and then this copies one that is not needed,
 * which does no harm, and in return it knows of no setting and so misses none. */
static void need_what_it_names(struct writer *writer, const struct pmk_line *line)
{
    for (const struct pmk_term *term = line->terms + 1; term < line->terms + line->count; term++)
        if (!term->value && !term->quoted)
            need(writer, term->key);
}

/* A model that is only a parent here becomes a template, so that the pack does not override it. */
static void put_definitions(struct writer *writer)
{
    for (size_t i = 0; i < writer->needed.count; i++) {
        const struct pmk_block *block = writer->needed.at[i];
        bool is_parent = pmk_line_is(block->head, "model") &&
                         !pmk_map_get(&writer->is_model, block->head->terms[1].key);
        put_line(writer, is_parent ? "\ntemplate " : "\n", block->head, is_parent);
        put_body(writer, block);
        need_what_it_names(writer, block->head);
        for (size_t j = 0; j < block->lines.count; j++)
            need_what_it_names(writer, block->lines.at[j]);
    }
}

/* A correction becomes optional, since the vendor's line that it is for may not be in the pack. */
static void put_rules(struct writer *writer)
{
    const struct pmk_list *blocks = &writer->sources->built_in->source.blocks;
    put_string(writer, "\n");
    for (size_t i = 0; i < blocks->count; i++) {
        const struct pmk_block *block = blocks->at[i];
        if (pmk_line_is(block->head, "correct") && block->head->count > 3) {
            put(writer, block->head->start, pmk_term_offset(block->head, 3));
            put_line(writer, "optional ", block->head, 3);
        } else if (block->kind->reach == PMK_REACH_ALWAYS) {
            put_block(writer, block);
        }
    }
}

/* A newer block replaces an older one of the same kind and name, and no line is written twice. */
static void put_own_blocks(struct writer *writer)
{
    struct pmk_map writers = {0}; /* for each head, the text whose block is written */
    put_string(writer, "\n");
    const struct pmk_parsed *whole[] = {writer->sources->added[0], writer->sources->replaced};
    for (size_t n = 0; n < 2 && whole[n]; n++) {
        const struct pmk_parsed *parsed = whole[n];
        for (size_t i = 0; i < parsed->source.blocks.count; i++) {
            const struct pmk_block *block = parsed->source.blocks.at[i];
            if (block->kind->reach != PMK_REACH_OWN)
                continue;
            const struct pmk_line *head = block->head;
            size_t length = block->kind->has_lines && head->count > 2 ? pmk_term_offset(head, 2) - 1
                                                                      : head->length;
            const struct pmk_parsed *first = pmk_map_find(&writers, head->start, length);
            if (first && first != parsed)
                continue;
            pmk_map_store(&writer->arena, &writers, head->start, length, parsed);
            put_block(writer, block);
        }
    }
}

/* Writes the vendor names that `older` gives a model, and none of the `newer` first added texts. */
static void put_older_names(struct writer *writer, const char *model,
                            const struct pmk_parsed *older, size_t newer)
{
    const struct pmk_list *blocks = pmk_map_get(&older->vendor_blocks, model);
    bool is_open = false;
    for (size_t i = 0; blocks && i < blocks->count; i++) {
        const struct pmk_list *lines = &((const struct pmk_block *)blocks->at[i])->lines;
        for (size_t j = 0; j < lines->count; j++) {
            const struct pmk_line *line = lines->at[j];
            size_t n = 0;
            while (n < newer &&
                   !pmk_parsed_name(writer->sources->added[n], model, line->terms[1].key))
                n++;
            if (n < newer)
                continue;
            if (!is_open) {
                put_string(writer, "\nvendor ");
                put_string(writer, model);
                put_string(writer, "\n");
            }
            is_open = true;
            put_line(writer, "  ", line, 0);
        }
    }
}

static void put_names(struct writer *writer)
{
    const struct pmk_pack_sources *sources = writer->sources;
    for (size_t i = 0; i < writer->models.count; i++)
        for (size_t n = sources->count; n > 0; n--)
            put_older_names(writer, writer->models.at[i],
                            n < sources->count ? sources->added[n] : sources->built_in, n);
    const struct pmk_list *newest = &sources->added[0]->source.blocks;
    for (size_t i = 0; i < newest->count; i++)
        if (((const struct pmk_block *)newest->at[i])->kind->reach == PMK_REACH_BY_NAME)
            put_block(writer, newest->at[i]);
}

/* Apart from its caller, since a jump leaves the locals of setjmp's caller unspecified. */
__attribute__((noinline)) static pmk_status try_write(struct writer *writer)
{
    if (setjmp(writer->arena.failed))
        return writer->arena.status;
    const struct pmk_pack_sources *sources = writer->sources;
    /* A pack's definitions are mostly copies from an older release, so the built-in ones hold. */
    add_definitions(writer, sources->built_in);
    for (size_t n = 0; n < sources->count; n++)
        add_definitions(writer, sources->added[n]);
    add_models(writer, sources->added[0]);
    if (sources->replaced)
        add_models(writer, sources->replaced);
    put_string(writer, PMK_PACK_MARK PMK_VERSION ".\n");
    put_definitions(writer);
    put_rules(writer);
    put_own_blocks(writer);
    put_names(writer);
    return PMK_OK;
}

pmk_status pmk_standalone_text(const struct pmk_pack_sources *sources, char **text,
                               pmk_error *error)
{
    struct writer writer = {.arena.error = error, .sources = sources};
    pmk_status status = try_write(&writer);
    pmk_arena_free(&writer.arena);
    if (status != PMK_OK)
        free(writer.text);
    *text = status == PMK_OK ? writer.text : NULL;
    return status;
}
