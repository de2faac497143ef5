#include "compile/driver.h"
#include "compile/metrics.h"

#include <stdlib.h>

enum { MAX_EXPANDED_LINES = 4000000 };

/* A model gets a copy of each line that it inherits, and of each vendor block that names it. So a
 * short text can stand for a table that no machine holds, which is best found before it is made. */
static void check_expansion(const struct pmk_source *source)
{
    size_t lines = 0;
    for (size_t i = 0; i < source->blocks.count; i++) {
        const struct pmk_block *block = source->blocks.at[i];
        struct pmk_list lineage = {0};
        if (pmk_line_is(block->head, "model"))
            lineage = pmk_lineage(source, &source->models, block);
        else if (pmk_line_is(block->head, "vendor"))
            lines += block->lines.count * (block->head->count - 1);
        for (size_t j = 0; j < lineage.count; j++)
            lines += ((const struct pmk_block *)lineage.at[j])->lines.count;
        if (lines > MAX_EXPANDED_LINES)
            pmk_fault(source, block->head,
                      "with all that they inherit, the models are over the limit of %d lines",
                      MAX_EXPANDED_LINES);
    }
}

static void run_stages(struct pmk_source *source, const struct pmk_compile_options *options,
                       struct pmk_output *output)
{
    struct pmk_list drafts = {0};
    struct pmk_map by_name = {0};
    check_expansion(source);
    for (size_t i = 0; i < source->blocks.count; i++) {
        const struct pmk_block *block = source->blocks.at[i];
        if (pmk_line_is(block->head, "layout"))
            pmk_read_layout(source, block); /* to check even one that no model uses */
        if (!pmk_line_is(block->head, "model"))
            continue;
        struct pmk_draft *draft = pmk_read_model(source, block);
        pmk_read_events(draft);
        pmk_expand_aliases(draft);
        pmk_list_add(source->arena, &drafts, draft);
        pmk_map_put(source->arena, &by_name, draft->name, draft);
    }
    pmk_merge_vendors(source, &drafts, &by_name);
    for (size_t i = 0; i < drafts.count; i++)
        pmk_finish_events(drafts.at[i]);
    pmk_describe(source, &drafts);
    pmk_read_drivers(source, &drafts);
    struct pmk_list cpus = pmk_read_cpus(source, &by_name);
    struct pmk_list metrics = {0};
    if (options->compact)
        pmk_shorten_descriptions(&drafts);
    else
        metrics = pmk_read_metrics(source, &drafts, options->complete);
    if (options->architectures)
        pmk_keep_architectures(source, options->architectures, &drafts, &cpus, &metrics);
    pmk_emit(source, &drafts, &cpus, &metrics, output);
}

/* Apart from pmk_compile(), since a jump leaves the locals of setjmp's caller unspecified. */
__attribute__((noinline)) static pmk_status try_compile(const struct pmk_source_file *files,
                                                        size_t count,
                                                        const struct pmk_compile_options *options,
                                                        struct pmk_output *output)
{
    if (setjmp(output->arena->failed))
        return output->arena->status;
    struct pmk_source source = {.arena = output->arena};
    for (size_t i = 0; i < count; i++)
        pmk_read_source(&source, &files[i]);
    run_stages(&source, options, output);
    return PMK_OK;
}

pmk_status pmk_compile_with(const struct pmk_source_file *files, size_t count,
                            const struct pmk_compile_options *options, struct pmk_compiled *result,
                            pmk_error *error)
{
    struct pmk_arena arena = {.error = error};
    struct pmk_output output = {.arena = &arena};
    output.swap = options->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    pmk_status status = try_compile(files, count, options, &output);
    pmk_arena_free(&arena);
    if (status)
        free(output.bytes);
    else
        *result = (struct pmk_compiled){output.bytes, output.size};
    return status;
}

pmk_status pmk_compile(const struct pmk_source_file *files, size_t count, bool big_endian,
                       struct pmk_compiled *result, pmk_error *error)
{
    struct pmk_compile_options options = {.big_endian = big_endian};
    return pmk_compile_with(files, count, &options, result, error);
}
