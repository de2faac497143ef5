/* Text as people save and paste it, made plain: UTF-8 with "\n" line ends, with ASCII in place of
 * typographic spaces, dashes, quotes and ligatures, and without invisible marks. */
#ifndef PMK_CLI_PLAIN_H
#define PMK_CLI_PLAIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What carries over from one piece of a text to the next. */
struct cli_plain {
    bool keep_quotes;  /* typographic double quotes stay */
    bool after_return; /* the last character was "\r", so a "\n" now ends no further line */
};

/* Writes the plain form of some code points at `*out`, which needs room for CLI_UTF8_MAX bytes
 * each, and moves that on. It stops at a zero or at a number that is no character, and gives how
 * many it has taken. */
size_t cli_make_plain(struct cli_plain *plain, const uint32_t *characters, size_t count,
                      char **out);

/* Makes an argument plain. Bytes that are not UTF-8 stay, for its parser to refuse. The caller
 * frees the text. */
char *cli_plain_text(const char *argument);

#endif
