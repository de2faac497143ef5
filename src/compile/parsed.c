#include "compile/parsed.h"

#include <stdlib.h>

static void index_vendor_block(struct pmk_parsed *parsed, const struct pmk_block *block)
{
    struct pmk_arena *arena = &parsed->arena;
    for (size_t i = 1; i < block->head->count; i++) {
        const char *model = block->head->terms[i].key;
        struct pmk_map *names = pmk_map_item(arena, &parsed->vendor_names, model, sizeof *names);
        struct pmk_list *blocks =
            pmk_map_item(arena, &parsed->vendor_blocks, model, sizeof *blocks);
        pmk_list_add(arena, blocks, block);
        for (size_t j = 0; j < block->lines.count; j++) {
            const struct pmk_line *line = block->lines.at[j];
            pmk_map_put(arena, names, pmk_line_word(&parsed->source, line, 1, "a name"), line);
        }
    }
}

static pmk_status try_parse(const struct pmk_source_file *file, struct pmk_parsed *parsed)
{
    if (setjmp(parsed->arena.failed))
        return parsed->arena.status;
    pmk_read_source(&parsed->source, file);
    for (size_t i = 0; i < parsed->source.blocks.count; i++) {
        const struct pmk_block *block = parsed->source.blocks.at[i];
        if (block->kind->reach == PMK_REACH_BY_NAME)
            index_vendor_block(parsed, block);
    }
    return PMK_OK;
}

pmk_status pmk_parse_text(const struct pmk_source_file *file, struct pmk_parsed **parsed,
                          pmk_error *error)
{
    *parsed = calloc(1, sizeof **parsed);
    if (!*parsed)
        return pmk_fail_memory(error);
    (*parsed)->arena.error = error;
    (*parsed)->source.arena = &(*parsed)->arena;
    pmk_status status = try_parse(file, *parsed);
    if (status != PMK_OK) {
        pmk_free_parsed(*parsed);
        *parsed = NULL;
    }
    return status;
}

void pmk_free_parsed(struct pmk_parsed *parsed)
{
    if (parsed)
        pmk_arena_free(&parsed->arena);
    free(parsed);
}

const struct pmk_block *pmk_parsed_model(const struct pmk_parsed *parsed, const char *model)
{
    const struct pmk_block *block = pmk_map_get(&parsed->source.models, model);
    return block && pmk_line_is(block->head, "model") ? block : NULL;
}

const struct pmk_line *pmk_parsed_name(const struct pmk_parsed *parsed, const char *model,
                                       const char *name)
{
    const struct pmk_map *names = pmk_map_get(&parsed->vendor_names, model);
    return names ? pmk_map_get(names, name) : NULL;
}

const struct pmk_line *pmk_parsed_setting(const struct pmk_parsed *parsed, const char *model,
                                          const char *keyword)
{
    const struct pmk_block *block = pmk_map_get(&parsed->source.models, model);
    for (int depth = 0; block && depth < PMK_MAX_DEPTH; depth++) {
        for (size_t i = block->lines.count; i--;)
            if (pmk_line_is(block->lines.at[i], keyword))
                return block->lines.at[i];
        const struct pmk_line *head = block->head;
        block = head->count == 4 ? pmk_map_get(&parsed->source.models, head->terms[3].key) : NULL;
    }
    return NULL;
}
