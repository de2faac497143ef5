/* The report as OpenMetrics, in the subset that Prometheus's older text format reads too. */
#include "common/unicode.h"
#include "stat/stat.h"

#include <stdlib.h>

struct family {
    const char *name, *help;
    bool grows; /* so under -I it is a counter */
    /* Writes a row's value, or gives false if it has none. */
    bool (*value)(const struct stat_row *row, char text[STAT_NUMBER_SIZE]);
};

static bool amount(const struct stat_row *row, char text[STAT_NUMBER_SIZE])
{
    return stat_is_counted(row) && stat_amount_text(row, text);
}

static bool write_seconds(const struct stat_row *row, uint64_t ns, char text[STAT_NUMBER_SIZE])
{
    snprintf(text, STAT_NUMBER_SIZE, "%.9f", (double)stat_mean(row, ns) / STAT_NS_PER_S);
    return !row->error;
}

static bool enabled(const struct stat_row *row, char text[STAT_NUMBER_SIZE])
{
    return write_seconds(row, row->sum.enabled_ns, text);
}

static bool running(const struct stat_row *row, char text[STAT_NUMBER_SIZE])
{
    return write_seconds(row, row->sum.running_ns, text);
}

static bool counted(const struct stat_row *row, char text[STAT_NUMBER_SIZE])
{
    snprintf(text, STAT_NUMBER_SIZE, "%d", stat_is_counted(row));
    return true;
}

static const struct family families[] = {
    {"pmukit_events", "The count, scaled up to the time enabled.", true, amount},
    {"pmukit_event_enabled_seconds", "How long the event was to be counted.", true, enabled},
    {"pmukit_event_running_seconds", "How long it had a counter.", true, running},
    {"pmukit_event_counted", "1 if the event has a count, else 0.", false, counted},
};

/* A value must be UTF-8, and only \\, \" and \n are escapes. So other bytes are spelled \xNN, with
 * that backslash escaped in turn. */
static void print_label(FILE *stream, const char *before, const char *name, const char *value)
{
    fprintf(stream, "%s%s=\"", before, name);
    for (size_t left = strlen(value), size; left; value += size, left -= size) {
        uint32_t c = 0;
        size = cli_utf8_read(value, left, &c);
        if (c == '\n') {
            fputs("\\n", stream);
        } else if (!size || c < ' ' || (c >= 0x7f && c < 0xa0)) {
            fprintf(stream, "\\\\x%02x", (unsigned char)*value);
            size = 1;
        } else {
            fputs(c == '"' || c == '\\' ? "\\" : "", stream);
            fwrite(value, 1, size, stream);
        }
    }
    fputc('"', stream);
}

static bool is_counter(const struct stat_job *job, const struct family *family)
{
    return family->grows && job->interval_ms;
}

static void print_heading(FILE *stream, const struct stat_job *job, const struct family *family)
{
    fprintf(stream, "# TYPE %s %s\n# HELP %s %s\n", family->name,
            is_counter(job, family) ? "counter" : "gauge", family->name, family->help);
}

/* Leaves the braces open. */
static void start_sample(FILE *stream, const struct stat_job *job, const struct family *family)
{
    fprintf(stream, "%s%s", family->name, is_counter(job, family) ? "_total" : "");
    print_label(stream, "{", job->subject_kind, job->subject);
    if (job->target.cgroup && job->target.cpus)
        print_label(stream, ",", "cpus", job->target.cpus);
}

/* Two samples with the same labels would make Prometheus drop the file. */
static unsigned *number_copies(const struct stat_job *job)
{
    unsigned *copies = cli_allocate(job->row_count, sizeof *copies);
    for (size_t i = 0; i < job->row_count; i++)
        for (size_t before = i; before-- > 0 && !copies[i];)
            if (strcmp(job->rows[before].name, job->rows[i].name) == 0)
                copies[i] = copies[before] + 1;
    return copies;
}

static void print_family(FILE *stream, const struct stat_job *job, const struct family *family,
                         const unsigned *copies)
{
    print_heading(stream, job, family);
    for (size_t i = 0; i < job->row_count; i++) {
        const struct stat_row *row = &job->rows[i];
        char value[STAT_NUMBER_SIZE];
        if (!stat_is_shown(row) || !family->value(row, value))
            continue;
        start_sample(stream, job, family);
        print_label(stream, ",", "event", row->name);
        if (*row->sum.unit)
            print_label(stream, ",", "unit", row->sum.unit);
        if (row->sum.flags & PMK_VALUE_USER_ONLY)
            print_label(stream, ",", "user_only", "true");
        if (copies[i])
            fprintf(stream, ",copy=\"%u\"", copies[i] + 1);
        fprintf(stream, "} %s\n", value);
    }
}

static void print_single(FILE *stream, const struct stat_job *job, struct family family,
                         double value)
{
    print_heading(stream, job, &family);
    start_sample(stream, job, &family);
    fprintf(stream, "} %.15g\n", value);
}

static void print(FILE *stream, const struct stat_job *job)
{
    static const struct family elapsed = {"pmukit_elapsed_seconds", "Time by the wall clock.", true,
                                          NULL};
    static const struct family status = {"pmukit_exit_status", "The command's.", false, NULL};
    unsigned *copies = number_copies(job);
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        print_family(stream, job, &families[i], copies);
    free(copies);
    print_single(stream, job, elapsed, job->elapsed.mean);
    if (job->ended)
        print_single(stream, job, status, job->exit_status);
    fputs("# EOF\n", stream);
}

const struct stat_format stat_openmetrics = {.print = print, .cumulative = true};
