#include "report/json_lines.h"

#include "common/memory.h"
#include "report/json_keys.h"

#include <stdlib.h>

static const char padding[8 * REPORT_JSON_KEY_CHUNKS] = "\0\"";

/* Lines stay where they were copied to, so a full block is followed by another. */
struct report_json_block {
    struct report_json_block *earlier;
    size_t used, size;
    char text[];
};

static void free_blocks(struct report_json_block **block)
{
    for (struct report_json_block *earlier; *block; *block = earlier) {
        earlier = (*block)->earlier;
        free(*block);
    }
}

void report_json_drop_earlier_lines(struct report_json_lines *lines)
{
    free_blocks(&lines->block->earlier);
}

void report_json_free_lines(struct report_json_lines *lines)
{
    free_blocks(&lines->block);
}

void report_json_find_plain_end(struct report_json_lines *lines, const char *from)
{
    const char *line_end = lines->block->text + lines->block->used - 1;
    const char *backslash = memchr(from, '\\', (size_t)(line_end - from));
    lines->plain_end = backslash ? backslash : line_end;
}

char *report_json_add_line(struct report_json_lines *lines, const char *line)
{
    enum { LEAST_SIZE = 1 << 16 };
    size_t length = strlen(line), needed = length + sizeof padding;
    struct report_json_block *block = lines->block;
    if (!block || block->size - block->used < needed) {
        size_t size = needed > LEAST_SIZE ? needed : LEAST_SIZE;
        block = cli_allocate(1, sizeof *block + size);
        *block = (struct report_json_block){.earlier = lines->block, .size = size};
        lines->block = block;
    }
    char *copy = memcpy(block->text + block->used, line, length);
    memcpy(copy + length, padding, sizeof padding);
    block->used += length + 1;
    report_json_find_plain_end(lines, copy);
    return copy;
}

char *report_json_first_line(struct report_json_lines *lines, const char *line)
{
    if (lines->block)
        lines->block->used = 0;
    return report_json_add_line(lines, line);
}
