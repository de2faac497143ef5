/* Building and printing JSON. Jansson allocates through cli_allocate(), so no call on it fails for
 * want of memory. */
#ifndef PMK_CLI_JSON_H
#define PMK_CLI_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* For main(). */
void cli_json_start(void);

/* A string, or null for NULL. Each byte that is not UTF-8 becomes U+FFFD. Pass it to json_pack()
 * as "o": its "s" refuses such bytes. */
json_t *cli_json_text(const char *text);

/* A string such as "0x5301b7": a JSON number cannot hold 64 bits. */
json_t *cli_json_hex(uint64_t value);

/* Prints `value`, indented and in ASCII, and frees it. Gives an exit status. */
int cli_json_print(FILE *stream, json_t *value);

/* The same on one line. */
int cli_json_print_line(FILE *stream, json_t *value);

/* An array that is printed as it grows, so that its length costs no memory. Starts as {0}. */
struct cli_json_array {
    size_t count;
    bool compact; /* one line for each item */
};

/* Prints `item` on stdout and frees it. main() reports a failure to write. */
void cli_json_array_add(struct cli_json_array *array, json_t *item);
void cli_json_array_end(const struct cli_json_array *array);

#endif
