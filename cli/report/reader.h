/* What the readers of the formats share: they hand rows to a reader, which collects them in a table
 * and passes that on when the run or the interval ends. The functions that give an int give an exit
 * status. */
#ifndef PMK_CLI_REPORT_READER_H
#define PMK_CLI_REPORT_READER_H

#include "report/number.h"
#include "report/read.h"

/* What a format's reader makes of a line. */
enum report_verdict { REPORT_TAKEN, REPORT_FOREIGN, REPORT_REFUSED };

static inline enum report_verdict report_verdict_of(int status)
{
    return status == CLI_OK ? REPORT_TAKEN : REPORT_REFUSED;
}

/* A count whose value depends on the decimal mark. */
struct report_doubt {
    size_t part, event, line;
    char mark;
    uint32_t digits;
};

struct report_reader {
    const struct report_source *source;
    const char *name; /* of the file, for messages */
    size_t line;
    struct results results;
    bool is_perf; /* the times and the scope are to be worked out from the rows */
    uint64_t reports;
    size_t foreign_lines, first_foreign_line; /* since the last report */
    bool has_noted_foreign_lines;

    /* For reader.c alone. */
    bool is_changed;
    bool saw_point, saw_comma; /* as the decimal mark */
    struct report_doubt *doubts;
    size_t doubt_count, doubt_capacity;
    uint64_t intervals;            /* of this run, so far */
    double earlier_s;              /* when the last of them ended */
    struct results first_interval; /* while it is held back */
};

/* One event's count in one part. */
struct report_row {
    struct results_key key;
    enum results_split split;
    int cpu_count;
    const char *name, *unit;
    pmk_value_state state;
    struct report_number count;
    double percent;
    uint64_t running_ns;
};

void report_reader_free(struct report_reader *reader);

/* Reports a fault in the current line, or with `line` 0 in the file. */
PMK_PRINTF(4, 5)
int report_refuse(const struct report_reader *reader, size_t line, const char *hint,
                  const char *format, ...);

/* Notes which decimal mark a number proves the file to have. */
void report_learn_mark(struct report_reader *reader, const struct report_number *number);

/* Reads a count, or perf's words for there being none, into a row. */
bool report_read_count(const char *text, size_t length, struct report_row *row);

/* Reads the label of a CPU, core, die, socket or node. RESULTS_TOTAL if it is none of these. */
enum results_split report_split_of(const char *label, size_t length);

/* Whether a word is one of the units in which perf prints counts. */
bool report_is_unit(const char *word, size_t length);

/* Says to which interval the next rows belong; a negative time is none. If that is another than
 * the last rows', it passes those on. */
int report_set_time(struct report_reader *reader, double time_s);

/* Adds a row, and sets `added` to its count and `event` to its event; either may be NULL. */
int report_add_row(struct report_reader *reader, const struct report_row *row,
                   struct results_count **added, struct results_event **event);

/* The same for one of perf's, which it may pass over. `added` is then set to NULL. */
int report_add_perf_row(struct report_reader *reader, const struct report_row *row,
                        struct results_count **added);

/* Passes on the rows so far, if there are any. After report_end_run(), the table is empty. */
int report_end_interval(struct report_reader *reader);
int report_end_run(struct report_reader *reader, bool is_last);

/* Forgets the rows so far: they were a program's output that looked like counts. */
void report_drop_rows(struct report_reader *reader);

#endif
