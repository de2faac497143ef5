/* The readers of the formats. Each is given the lines of a file one by one, and leaves the reader
 * as it was if a line is foreign to it. */
#ifndef PMK_CLI_REPORT_FORMATS_H
#define PMK_CLI_REPORT_FORMATS_H

#include "common/text_file.h"
#include "report/json_scan.h"
#include "report/reader.h"
#include "report/split.h"

enum report_format {
    REPORT_UNKNOWN,
    REPORT_OWN_JSON,
    REPORT_OWN_CSV,
    REPORT_PERF_JSON,
    REPORT_PERF_FIELDS,
    REPORT_PERF_TEXT
};

enum { REPORT_MAX_COLUMNS = 48 };

/* What the readers keep from one line to the next. Starts as {0}. */
struct report_state {
    struct cli_text_file *file;
    struct report_reader reader;
    enum report_format format;
    struct report_fields fields;
    struct buffer text;
    const char *separator;

    struct {
        size_t size; /* of the later lines of the object that is being read */
        struct report_json_scan scan;
    } json;
    struct {
        int columns[REPORT_MAX_COLUMNS]; /* where each known column stands, or -1 */
        size_t width, needed; /* the fields that the header has, and that a row must have */
        double elapsed_s;     /* of the last row */
    } csv;
    bool has_shares; /* the rows of -x have a run time and a percentage */
    struct {
        bool has_heading, has_ended;
    } perf_text;
};

/* The next line, or NULL. Mail and issue trackers quote pasted text with ">", which is dropped. */
static inline const char *report_next_line(struct report_state *state)
{
    const char *line = cli_next_line(state->file);
    for (const char *at = line; at && *(at += strspn(at, " \t")) == '>';)
        line = ++at;
    state->reader.line += line != NULL;
    return line;
}

/* Settles the format. Rows that were taken for perf's text until now were something else. */
static inline void report_settle(struct report_state *state, enum report_format format)
{
    if (state->format == REPORT_UNKNOWN && format != REPORT_PERF_TEXT)
        report_drop_rows(&state->reader);
    if (state->format == REPORT_UNKNOWN)
        state->reader.foreign_lines = 0;
    state->format = format;
    state->reader.is_perf = format >= REPORT_PERF_JSON;
}

enum report_verdict report_own_json(struct report_state *state, const char *line);
enum report_verdict report_own_csv(struct report_state *state, const char *line);
enum report_verdict report_perf_json(struct report_state *state, const char *line);
enum report_verdict report_perf_fields(struct report_state *state, const char *line);
enum report_verdict report_perf_text(struct report_state *state, const char *line);

/* What our JSON and CSV have in common, in own.c. The strings may be NULL. */
struct report_own_run {
    const char *kind, *target, *cpuid, *split, *scope;
};

void report_describe_run(struct report_reader *reader, const struct report_own_run *run);

struct report_own_row {
    struct report_row row; /* its state, percent and key's label are set from the rest */
    const char *state, *part, *string, *message, *hint;
    uint32_t marks;
    bool has_raw;
    uint64_t raw, enabled_ns, runs;
    double percent; /* negative if it is not given */
    double deviation, margin, scale;
    int pass;
};

int report_add_own_row(struct report_reader *reader, struct report_own_row *own, bool has_count);

#endif
