#include "import/csv.h"

#include "common/text_file.h"
#include "import/import.h"

struct cursor {
    char *at;
    size_t line;
};

static char separator_of(const char *line)
{
    size_t length = strcspn(line, "\n");
    return *(memchr(line, ',', length) ? "," : memchr(line, ';', length) ? ";" : "\t");
}

/* Copies a quoted part to `*out`, with one quote for each pair. False if it is not closed. */
static bool unquote(struct cursor *cursor, char **out)
{
    for (char *in = cursor->at + 1; *in; *(*out)++ = *in++) {
        cursor->line += *in == '\n';
        if (*in == '"' && *++in != '"') {
            cursor->at = in;
            return true;
        }
    }
    return false;
}

/* Reads a row where it lies. False if a quote is not closed. */
static bool read_row(struct cursor *cursor, struct import_csv_row *row)
{
    char separator = separator_of(cursor->at);
    row->line = cursor->line;
    for (char end = separator; end == separator;) {
        char *cell = cursor->at += strspn(cursor->at, " "), *out = cell;
        if (*cell == '"' && !unquote(cursor, &out))
            return false;
        while (*cursor->at && *cursor->at != separator && *cursor->at != '\n')
            *out++ = *cursor->at++;
        end = *cursor->at;
        cursor->at += end != '\0';
        while (out > cell && out[-1] == ' ')
            out--;
        *out = '\0';
        *IMPORT_ADD(row) = cell;
    }
    cursor->line++;
    return true;
}

int import_read_csv(const char *path, struct import_csv *csv)
{
    *csv = (struct import_csv){.text = cli_read_json_text(path)};
    for (struct cursor cursor = {csv->text, 1}; cursor.at && *cursor.at;) {
        struct import_csv_row *row = IMPORT_ADD(csv);
        if (!read_row(&cursor, row))
            return cli_fail("%s:%lu: a quote is not closed", path, (unsigned long)row->line);
    }
    return csv->text ? CLI_OK : CLI_FAILED;
}

void import_free_csv(struct import_csv *csv)
{
    for (size_t i = 0; i < csv->count; i++)
        free(csv->items[i].items);
    free(csv->items);
    free(csv->text);
    *csv = (struct import_csv){0};
}
