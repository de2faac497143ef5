#include "import/data.h"

#include "base/embed.h"
#include "import/import.h"

PMK_EMBED(import_rules_bytes, IMPORT_RULES_PATH);
PMK_EMBED(import_data_bytes, IMPORT_DATA_PATH);

const char *import_rules_text(void)
{
    return import_rules_bytes;
}

const char *import_next_line(const char *line)
{
    line += strcspn(line, "\n");
    return *line ? line + 1 : line;
}

struct import_blocks import_data_blocks(void)
{
    struct import_blocks blocks = {0};
    for (const char *line = import_data_bytes, *next; *line; line = next) {
        next = import_next_line(line);
        if (strchr("#\r\n", line[strspn(line, " \t")]))
            continue;
        if (!strchr(" \t", *line))
            IMPORT_ADD(&blocks)->start = line;
        if (blocks.count)
            blocks.items[blocks.count - 1].end = next;
    }
    return blocks;
}

static size_t find_word(const char **line, size_t n)
{
    for (size_t length = 0;; n--) {
        *line += length;
        *line += strspn(*line, " \t");
        length = **line == '#' ? 0 : strcspn(*line, " \t\r\n");
        if (!n || !length)
            return length;
    }
}

const char *import_line_from(const char *line, size_t n)
{
    find_word(&line, n);
    return line;
}

bool import_line_word(const char *line, size_t n, char word[IMPORT_WORD_SIZE])
{
    size_t length = find_word(&line, n);
    snprintf(word, IMPORT_WORD_SIZE, "%.*s", (int)length, line);
    return length;
}

bool import_line_has(const char *line, size_t n, const char *wanted)
{
    size_t length = find_word(&line, n);
    return pmk_spells(line, length, wanted);
}
