/* The report for people. */
#include "stat/stat.h"

#include <inttypes.h>

enum { AMOUNT_WIDTH = 18, LEAST_NAME_WIDTH = 16, MOST_NAME_WIDTH = 48, RATIO_WIDTH = 36 };

struct widths {
    size_t unit, name;
};

static const char *unit_of(const struct stat_row *row)
{
    return stat_is_time(row) ? "ms" : row->sum.unit;
}

static struct widths widths_of(const struct stat_job *job)
{
    struct widths widths = {2, LEAST_NAME_WIDTH};
    for (size_t i = 0; i < job->row_count; i++) {
        const struct stat_row *row = &job->rows[i];
        size_t unit = strlen(unit_of(row)), name = strlen(row->name);
        if (unit > widths.unit)
            widths.unit = unit;
        if (stat_is_shown(row) && name > widths.name && name <= MOST_NAME_WIDTH)
            widths.name = name;
    }
    return widths;
}

static void add_with_commas(struct pmk_text *text, const char *number)
{
    size_t whole = strspn(number, "0123456789");
    for (size_t i = 0; i < whole; i++)
        pmk_text_addf(text, "%s%c", i && (whole - i) % 3 == 0 ? "," : "", number[i]);
    pmk_text_add(text, number + whole);
}

static void print_amount(FILE *stream, const struct stat_row *row)
{
    char number[STAT_NUMBER_SIZE], shown[2 * STAT_NUMBER_SIZE];
    struct pmk_text text = pmk_text_start(shown, sizeof shown);
    if (!stat_is_counted(row)) {
        pmk_text_addf(&text, "<%s>", stat_state(row));
    } else if (stat_is_whole(row) && !stat_is_time(row)) {
        add_with_commas(&text, stat_amount_text(row, number));
    } else {
        snprintf(number, sizeof number, "%.2f",
                 stat_amount(row) / (stat_is_time(row) ? STAT_NS_PER_MS : 1));
        add_with_commas(&text, number);
    }
    fprintf(stream, "%*s ", AMOUNT_WIDTH, shown);
}

static size_t print_ratio(FILE *stream, struct stat_ratio ratio)
{
    static const char prefixes[][3] = {"", "K ", "M ", "G ", "T "};
    size_t prefix = 0;
    for (; ratio.is_rate && ratio.value >= 1000 && prefix < 4; prefix++)
        ratio.value /= 1000;
    int length = fprintf(stream, "# %8.3f %s%s", ratio.value, prefixes[prefix], ratio.unit);
    return length > 0 ? (size_t)length : 0;
}

static void print_remarks(FILE *stream, const struct stat_row *row, size_t column)
{
    char remarks[160];
    struct pmk_text text = pmk_text_start(remarks, sizeof remarks);
    if (row->counts.n > 1)
        pmk_text_addf(&text, "  +- %.2f%%", stat_spread(&row->counts));
    /* An estimate never shows as 100%. */
    double share = stat_share(row);
    if (row->sum.flags & PMK_VALUE_SCALED)
        pmk_text_addf(&text, "  (counted %.2f%% of the time)", share < 99.99 ? share : 99.99);
    if (row->sum.flags & PMK_VALUE_USER_ONLY)
        pmk_text_add(&text, "  (user only)");
    if (row->sum.flags & PMK_VALUE_MACHINE)
        pmk_text_add(&text, "  (whole machine)");
    if (row->sum.flags & PMK_VALUE_SOME_CORES)
        pmk_text_add(&text, "  (some cores)");
    if (text.length) {
        cli_pad(stream, column, RATIO_WIDTH, 0);
        fputs(remarks, stream);
    }
}

static void print_row(FILE *stream, const struct stat_job *job, const struct stat_row *row,
                      struct widths widths)
{
    if (job->interval_ms)
        fprintf(stream, "%10.3f", job->time);
    print_amount(stream, row);
    cli_pad(stream, cli_put(stream, CLI_PLAIN, unit_of(row)), widths.unit + 1, 1);
    size_t column = cli_put(stream, CLI_PLAIN, row->name);
    struct stat_ratio ratio = stat_ratio_of(job, row);
    if (ratio.unit) {
        cli_pad(stream, column, widths.name + 2, 2);
        print_remarks(stream, row, print_ratio(stream, ratio));
    }
    fputc('\n', stream);
}

static void print_heading(FILE *stream, const struct stat_job *job)
{
    bool command = job->target.target == PMK_TARGET_COMMAND;
    fprintf(stream, "\nCounts for %s%s", command ? "" : job->subject_kind, command ? "" : " ");
    cli_put(stream, CLI_PLAIN, job->subject);
    uint64_t passes = (uint64_t)job->pass_count, runs = (job->elapsed.n + passes - 1) / passes;
    if (job->repeats > 1)
        fprintf(stream, " (mean of %" PRIu64 " run%s)", runs, runs == 1 ? "" : "s");
    if (passes > 1)
        fprintf(stream, " (in %d passes)", job->pass_count);
    fputs(":\n\n", stream);
}

static void print_seconds(FILE *stream, const struct stat_series *series, const char *what)
{
    if (!series->n)
        return;
    fprintf(stream, "%*.6f s  %s", AMOUNT_WIDTH, series->mean, what);
    if (series->n > 1)
        fprintf(stream, "  +- %.2f%%", stat_spread(series));
    fputc('\n', stream);
}

struct notes {
    FILE *stream;
    const char *hint; /* held back, since several notes may share it */
};

static void finish_notes(struct notes *notes)
{
    if (notes->hint && *notes->hint)
        fprintf(notes->stream, "  %s\n", notes->hint);
}

static void print_note(void *state, const char *message, const char *hint)
{
    struct notes *notes = state;
    if (!notes->hint)
        fputc('\n', notes->stream);
    else if (strcmp(notes->hint, hint) != 0)
        finish_notes(notes);
    fprintf(notes->stream, "note: %s\n", message);
    notes->hint = hint;
}

static void print(FILE *stream, const struct stat_job *job)
{
    if (!job->reports)
        print_heading(stream, job);
    struct widths widths = widths_of(job);
    for (size_t i = 0; i < job->row_count; i++)
        if (stat_is_shown(&job->rows[i]))
            print_row(stream, job, &job->rows[i], widths);
    if (!job->interval_ms) {
        fputc('\n', stream);
        print_seconds(stream, &job->elapsed, "elapsed");
        print_seconds(stream, &job->user, "user");
        print_seconds(stream, &job->system, "system");
    }
    struct notes notes = {stream, NULL};
    if (!job->reports)
        stat_notes(job, print_note, &notes);
    finish_notes(&notes);
    if (job->signal)
        fprintf(stream, "\nEnded by signal %d.\n", job->signal);
    if (!job->interval_ms || notes.hint)
        fputc('\n', stream);
}

const struct stat_format stat_table = {.print = print, .for_people = true};
