/* Copies of the lines of a JSON value, which its parts point into.
 *
 * The last copy is followed by a zero, a quote, and enough room for the longest key. So text can be
 * read in whole chunks, and the search for a quote needs no test for the line's end. */
#ifndef PMK_CLI_REPORT_JSON_LINES_H
#define PMK_CLI_REPORT_JSON_LINES_H

/* Starts as {0}. */
struct report_json_lines {
    struct report_json_block *block;
    const char *plain_end; /* the last line's next backslash, or its end */
};

/* These give the copy. After a first line, the earlier copies are gone. */
char *report_json_first_line(struct report_json_lines *lines, const char *line);
char *report_json_add_line(struct report_json_lines *lines, const char *line);

/* Moves `plain_end` on, to the first backslash from `from` on. */
void report_json_find_plain_end(struct report_json_lines *lines, const char *from);

/* Only the last line is sure to stay. */
void report_json_drop_earlier_lines(struct report_json_lines *lines);
void report_json_free_lines(struct report_json_lines *lines);

#endif
