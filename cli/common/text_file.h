/* Text as people save and paste it, made plain: UTF-8 with "\n" line ends, with ASCII in place of
 * typographic spaces, dashes, quotes and ligatures, and without invisible marks. */
#ifndef PMK_CLI_TEXT_FILE_H
#define PMK_CLI_TEXT_FILE_H

#include <stddef.h>

enum { CLI_MAX_FILE_MIB = 16 };

/* Reads a file in UTF-8, UTF-16, UTF-32 or Windows-1252; "-" is standard input. `name` is what
 * messages call it. Gives NULL after reporting a failure. The caller frees the text. */
char *cli_read_plain_text(const char *path, const char *name);

/* The same, but typographic double quotes stay, since a plain one would end a JSON string. */
char *cli_read_json_text(const char *path);

/* The same for an argument. */
char *cli_plain_text(const char *argument);

/* The text of @FILE, of standard input for "-", or of the argument itself. Sets `file` to what
 * messages call the file, or to NULL. */
char *cli_read_argument(const char *argument, const char **file);

#endif
