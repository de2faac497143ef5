/* The text of data/, which is built into the command: a pack is compiled from a copy of the parts
 * that its models need, so that it stands alone. */
#ifndef PMK_CLI_IMPORT_DATA_H
#define PMK_CLI_IMPORT_DATA_H

#include <stdbool.h>
#include <stddef.h>

/* data/sources.txt */
const char *import_rules_text(void);

/* A line at the margin and the indented lines after it. */
struct import_block {
    const char *start, *end;
    bool copied;
};

struct import_blocks {
    struct import_block *items;
    size_t count, capacity;
};

/* The blocks of every *.pmu file. The caller frees `items`. */
struct import_blocks import_data_blocks(void);

enum { IMPORT_WORD_SIZE = 256 };

/* Word `n` of the line at `line`, which must come before any quotes; false if there is none. */
bool import_line_word(const char *line, size_t n, char word[IMPORT_WORD_SIZE]);

/* The line from its word `n` on. */
const char *import_line_from(const char *line, size_t n);

/* Whether word `n` is `wanted`, in any letter case. */
bool import_line_has(const char *line, size_t n, const char *wanted);

const char *import_next_line(const char *line);

#endif
