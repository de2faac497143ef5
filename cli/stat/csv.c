/* The report as CSV: our own with a header, or the fields of `perf stat -x`. */
#include "stat/stat.h"

#include <inttypes.h>
#include <stdarg.h>

struct line {
    FILE *stream;
    const char *separator;
    bool started;
};

static void add_text(struct line *line, const char *text)
{
    FILE *stream = line->stream;
    bool quoted = strchr(text, '"') || strpbrk(text, line->separator);
    fprintf(stream, "%s%s", line->started ? line->separator : "", quoted ? "\"" : "");
    line->started = true;
    /* A spreadsheet would run the cell as a formula. */
    if (*text && strchr("=+-@", *text))
        fputc('\'', stream);
    while (*text) {
        size_t length = strcspn(text, "\"");
        cli_write(stream, text, length);
        text += length;
        if (*text) {
            fputs("\"\"", stream);
            text++;
        }
    }
    fputs(quoted ? "\"" : "", stream);
}

/* Leaves the field empty unless the number is `known`. */
PMK_PRINTF(3, 4) static void add_number(struct line *line, bool known, const char *format, ...)
{
    char text[STAT_NUMBER_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    add_text(line, known ? text : "");
}

static void add_ratio(struct line *line, const struct stat_job *job, const struct stat_row *row)
{
    struct stat_ratio ratio = stat_ratio_of(job, row);
    add_number(line, ratio.unit, "%.3f", ratio.value);
    add_text(line, ratio.unit ? ratio.unit : "");
}

static void add_own_fields(struct line *line, const struct stat_job *job,
                           const struct stat_row *row)
{
    char amount[STAT_NUMBER_SIZE];
    bool counted = stat_is_counted(row);
    add_text(line, row->name);
    add_text(line, counted ? stat_amount_text(row, amount) : "");
    add_text(line, row->sum.unit);
    add_text(line, stat_state(row));
    add_number(line, counted, "%" PRIu64, stat_mean(row, row->sum.raw));
    add_number(line, true, "%" PRIu64, stat_mean(row, row->sum.enabled_ns));
    add_number(line, true, "%" PRIu64, stat_mean(row, row->sum.running_ns));
    add_text(line, row->sum.flags & PMK_VALUE_USER_ONLY ? "true" : "false");
    add_number(line, true, "%" PRIu64, row->counts.n);
    add_number(line, row->counts.n > 1, "%.6g", stat_deviation(&row->counts));
    add_ratio(line, job, row);
    add_number(line, job->interval_ms, "%.6f", job->time);
    add_number(line, true, "%.6f", job->elapsed.mean);
    add_text(line, job->subject_kind);
    add_text(line, job->subject);
    add_text(line, row->error ? row->error->message : "");
}

static void add_perf_fields(struct line *line, const struct stat_job *job,
                            const struct stat_row *row)
{
    char amount[STAT_NUMBER_SIZE], name[PMK_MAX_STRING + sizeof ":u"];
    if (job->interval_ms)
        add_number(line, true, "%.9f", job->time);
    if (!stat_is_counted(row))
        add_number(line, true, "<%s>", stat_state(row));
    else if (stat_is_time(row))
        add_number(line, true, "%.2f", stat_amount(row) / STAT_NS_PER_MS);
    else
        add_text(line, stat_amount_text(row, amount));
    add_text(line, stat_is_time(row) ? "msec" : row->sum.unit);
    const char *text = row->name, *level = text[strlen(text) - 1] == '/' ? "u" : ":u";
    snprintf(name, sizeof name, "%s%s", text, row->sum.flags & PMK_VALUE_USER_ONLY ? level : "");
    add_text(line, name);
    if (job->target.cgroup)
        add_text(line, job->target.cgroup);
    if (job->repeats > 1)
        add_number(line, true, "%.2f%%", stat_spread(&row->counts));
    add_number(line, true, "%" PRIu64, stat_mean(row, row->sum.running_ns));
    add_number(line, true, "%.2f", stat_share(row));
    add_ratio(line, job, row);
}

static void print_rows(FILE *stream, const struct stat_job *job,
                       void (*add)(struct line *, const struct stat_job *, const struct stat_row *))
{
    for (size_t i = 0; i < job->row_count; i++) {
        if (!stat_is_shown(&job->rows[i]))
            continue;
        add(&(struct line){stream, job->separator, false}, job, &job->rows[i]);
        fputc('\n', stream);
    }
}

static void print_own(FILE *stream, const struct stat_job *job)
{
    if (!job->reports && !job->continues_file)
        fputs("event,count,unit,state,raw,enabled_ns,running_ns,user_only,runs,stddev,ratio,"
              "ratio_unit,time_s,elapsed_s,target_kind,target,error\n",
              stream);
    print_rows(stream, job, add_own_fields);
}

static void print_perf(FILE *stream, const struct stat_job *job)
{
    print_rows(stream, job, add_perf_fields);
}

const struct stat_format stat_csv = {.print = print_own};
const struct stat_format stat_perf_fields = {.print = print_perf};
