/* Reading a file as plain text, which plain.h describes.
 *
 * A file is UTF-16 if it starts with that encoding's byte-order mark, and UTF-8 otherwise. The path
 * "-" is standard input, and `name` is what messages call the file. */
#ifndef PMK_CLI_TEXT_FILE_H
#define PMK_CLI_TEXT_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* The limit of a file that is read whole, and of one line of a file that is read by lines. A line
 * of JSON may hold a hundred events for each of a thousand CPUs. */
enum { CLI_MAX_FILE_MIB = 16, CLI_MAX_LINE_MIB = 128 };

/* Reads a whole file. Gives NULL after reporting a failure. The caller frees the text. */
char *cli_read_plain_text(const char *path, const char *name);

/* The same, but typographic double quotes stay, since a plain one would end a JSON string. */
char *cli_read_json_text(const char *path);

/* The text of @FILE, of standard input for "-", or of the argument itself. Sets `file` to what
 * messages call the file, or to NULL. */
char *cli_read_argument(const char *argument, const char **file);

/* A file of any size, read by lines in memory that only the longest line decides. */
struct cli_text_file;

/* Gives NULL after reporting a failure. `name` must last until the file is closed. Typographic
 * double quotes stay if `keep_quotes`. */
struct cli_text_file *cli_open_text(const char *path, const char *name, bool keep_quotes);

/* The next line without its line end, which the caller may change and which lasts until the next
 * call. NULL at the end of the file, or after reporting a failure. */
char *cli_next_line(struct cli_text_file *file);

bool cli_text_has_failed(const struct cli_text_file *file);

/* Gives CLI_FAILED if reading failed, else CLI_OK. */
int cli_close_text(struct cli_text_file *file);

#endif
