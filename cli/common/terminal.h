/* Text for people: colour, and keeping control characters from the terminal. */
#ifndef PMK_CLI_TERMINAL_H
#define PMK_CLI_TERMINAL_H

#include "base/text.h"

#include <stdio.h>

enum cli_style { CLI_PLAIN, CLI_BOLD, CLI_DIM, CLI_RED, CLI_YELLOW, CLI_GREEN, CLI_CYAN };

/* Whether `stream` is stdout or stderr, and a terminal. */
bool cli_is_terminal(FILE *stream);

/* The columns of stdout, or 0 if it is no terminal. */
size_t cli_terminal_width(void);

/* The escape sequence that starts a style; "" unless `stream` is a terminal that wants colour. */
const char *cli_style(FILE *stream, enum cli_style style);

/* How many bytes come before the first control character or invalid UTF-8. Adds the number of
 * their characters to `columns`. */
size_t cli_printable(const char *bytes, size_t length, size_t *columns);

/* These write control characters (newlines too) and invalid UTF-8 as \xNN, so they suit text from
 * users, files and packs. They give the number of characters written. */
size_t cli_write(FILE *stream, const char *bytes, size_t length);
size_t cli_put(FILE *stream, enum cli_style style, const char *text);

/* Writes spaces from column `at` to `column`, and at least `least`. Gives the new column. */
size_t cli_pad(FILE *stream, size_t at, size_t column, size_t least);

/* Ends the line with `text`, from column `at`. On a terminal it is wrapped, with the later lines
 * indented to `indent`; elsewhere it stays one line, for grep. */
void cli_put_wrapped(const char *text, size_t at, size_t indent);

#endif
