/* What `perf stat -x` prints:
 *
 *     [time] [part [cpus]] count unit event [cgroup] [spread%] [run-time percent [metric unit]]
 *
 * perf quotes nothing, so a name or a decimal comma may spread over several fields. */
#include "base/bits.h"
#include "report/formats.h"

struct cursor {
    struct report_fields *fields;
    const char *separator;
    size_t at;
    struct report_row row;
    double time_s;
    struct report_number share; /* the percentage, for its decimal mark */
    bool has_share;
};

/* BAD_COUNT is a row that is whole in all but its count. */
enum outcome { NO_ROW, ROW, METRIC_ONLY, BAD_COUNT, DAMAGED };

static const struct report_field *peek(const struct cursor *cursor, size_t ahead)
{
    static const struct report_field none = {.text = ""};
    size_t at = cursor->at + ahead;
    return at < cursor->fields->count ? &cursor->fields->items[at] : &none;
}

static bool is_digits(const struct report_field *field, const char *ending)
{
    size_t digits = 0;
    while (report_is_digit(field->text[digits]))
        digits++;
    return digits && strcmp(field->text + digits, ending) == 0;
}

static bool is_count(const struct report_field *field)
{
    struct report_row row;
    return report_read_count(field->text, field->length, &row);
}

static bool is_thread(const struct report_field *field)
{
    const char *dash = strrchr(field->text, '-');
    return dash && is_digits(&(struct report_field){.text = (char *)dash + 1}, "");
}

/* Joins the next field with the one after it, if the two are a number with a decimal comma. */
static void join_decimals(struct cursor *cursor, const char *ending)
{
    if (strcmp(cursor->separator, ",") == 0 && is_digits(peek(cursor, 0), "") &&
        !peek(cursor, 0)->was_quoted && is_digits(peek(cursor, 1), ending))
        report_join(cursor->fields, cursor->at, cursor->at + 1, ",");
}

/* A count is followed by its unit, and a time by a part or a count. perf writes a time with a point
 * in every locale, but a spreadsheet may have dropped its decimals. */
static void read_time(struct cursor *cursor)
{
    const struct report_field *first = peek(cursor, 0), *second = peek(cursor, 1);
    struct report_number time;
    if (strcmp(first->text, "summary") == 0) {
        cursor->at++;
        return;
    }
    size_t padding = strspn(first->text, " ");
    if (!report_read_number(first->text + padding, first->length - padding, &time))
        return;
    bool has_part = report_split_of(second->text, second->length) || is_thread(second);
    bool may_be_split = strcmp(cursor->separator, ",") == 0 && !time.has_decimals &&
                        !time.doubtful_mark && is_digits(second, "");
    bool is_stamp =
        first->length > 10 && first->text[first->length - 10] == '.' && !strpbrk(first->text, "eE");
    if (is_stamp ? second->length || !peek(cursor, 2)->length
                 : has_part || (is_count(second) && !may_be_split)) {
        cursor->time_s = report_fraction(&time);
        cursor->at++;
    }
}

static void read_part(struct cursor *cursor)
{
    struct report_row *row = &cursor->row;
    const struct report_field *field = peek(cursor, 0);
    if (!field->length || is_count(field))
        return;
    row->split = report_split_of(field->text, field->length);
    for (size_t n = 0; !row->split && n < 4; n++) {
        if (is_thread(peek(cursor, n)) && is_count(peek(cursor, n + 1))) {
            report_join(cursor->fields, cursor->at, cursor->at + n, cursor->separator);
            row->split = RESULTS_BY_THREAD;
        }
    }
    if (!row->split && is_thread(field))
        row->split = RESULTS_BY_THREAD;
    if (!row->split)
        return;
    row->key.label = report_text_of(peek(cursor, 0));
    cursor->at++;
    struct report_number cpus;
    if (results_sums_cpus(row->split) &&
        report_read_number(peek(cursor, 0)->text, peek(cursor, 0)->length, &cpus)) {
        row->cpu_count = (int)(cpus.whole % INT32_MAX);
        cursor->at++;
    }
}

/* The terms between two slashes have commas. The slash of a breakpoint's length has no partner. */
static void join_terms(struct cursor *cursor)
{
    const struct report_field *field = peek(cursor, 0);
    const char *slash = strchr(field->text, '/');
    if (!slash || strchr(slash + 1, '/') || field->was_quoted || pmk_spells(field->text, 4, "mem:"))
        return;
    for (size_t n = 1; cursor->at + n < cursor->fields->count; n++) {
        if (strchr(peek(cursor, n)->text, '/')) {
            report_join(cursor->fields, cursor->at, cursor->at + n, cursor->separator);
            return;
        }
    }
}

static bool skip_spread(struct cursor *cursor)
{
    join_decimals(cursor, "%");
    const struct report_field *field = peek(cursor, 0);
    bool is_spread = field->length && field->text[field->length - 1] == '%';
    cursor->at += is_spread;
    return is_spread;
}

static bool read_share(struct cursor *cursor)
{
    struct report_number running;
    const struct report_field *field = peek(cursor, 0);
    if (!report_read_number(field->text, field->length, &running))
        return false;
    cursor->at++;
    if (peek(cursor, 1)->length == 2)
        join_decimals(cursor, "");
    field = peek(cursor, 0);
    size_t length = field->length - (field->length && field->text[field->length - 1] == '%');
    if (!report_read_number(field->text, length, &cursor->share))
        return false;
    cursor->row.running_ns = running.is_whole ? running.whole : 0;
    cursor->row.percent = report_fraction(&cursor->share);
    return true;
}

/* What follows the event. An event that is in no cgroup has an empty field for it. */
static bool read_rest(struct cursor *cursor)
{
    size_t used = cursor->fields->count;
    while (used > cursor->at && !cursor->fields->items[used - 1].length)
        used--;
    if (used <= cursor->at)
        return true;
    if (!skip_spread(cursor) && !is_digits(peek(cursor, 0), "") && !is_count(peek(cursor, 0))) {
        cursor->row.key.cgroup = peek(cursor, 0)->length ? report_text_of(peek(cursor, 0)) : NULL;
        cursor->at++;
        skip_spread(cursor);
    }
    cursor->has_share = cursor->at < cursor->fields->count && peek(cursor, 0)->length;
    return !cursor->has_share || (read_share(cursor) && cursor->row.percent <= 1000);
}

static enum outcome read_fields(struct cursor *cursor)
{
    struct report_row *row = &cursor->row;
    read_time(cursor);
    read_part(cursor);
    if (!peek(cursor, 0)->length && !peek(cursor, 1)->length && !peek(cursor, 2)->length)
        return cursor->fields->count > cursor->at + 3 ? METRIC_ONLY : NO_ROW;
    join_decimals(cursor, "");
    bool has_count = report_read_count(peek(cursor, 0)->text, peek(cursor, 0)->length, row);
    if (cursor->at + 1 >= cursor->fields->count)
        return NO_ROW;
    row->unit = peek(cursor, 1)->text;
    cursor->at += 2;
    join_terms(cursor);
    row->name = report_text_of(peek(cursor, 0));
    bool is_whole = *row->name && !is_count(peek(cursor, 0)) && !report_is_digit(*row->unit);
    cursor->at++;
    is_whole = is_whole && read_rest(cursor);
    if (has_count)
        return is_whole ? ROW : DAMAGED;
    return is_whole && cursor->has_share ? BAD_COUNT : NO_ROW;
}

static enum outcome read_line(struct report_state *state, const char *line, const char *separator,
                              struct cursor *cursor)
{
    report_split(&state->fields, line, separator);
    *cursor = (struct cursor){
        .fields = &state->fields, .separator = separator, .row.percent = 100, .time_s = -1};
    return read_fields(cursor);
}

/* The comma comes late, since it may be the decimal mark. A line with no share could be anything,
 * so it must at least have one of perf's units or none. */
static enum outcome find_separator(struct report_state *state, const char *line,
                                   struct cursor *cursor)
{
    static const char *const separators[] = {";", "\t", "|", ",", "@", "~",
                                             "^", "!",  "#", ":", " "};
    for (size_t i = 0; i < PMK_COUNT_OF(separators); i++) {
        enum outcome outcome =
            strchr(line, *separators[i]) ? read_line(state, line, separators[i], cursor) : NO_ROW;
        if (outcome == BAD_COUNT && cursor->share.has_decimals && !strchr(" :", *separators[i]))
            return BAD_COUNT;
        if (outcome != ROW)
            continue;
        const char *unit = cursor->row.unit;
        if (cursor->has_share ? !strchr(unit, ' ')
                              : !strchr(" \t:#", *separators[i]) && !cursor->row.key.cgroup &&
                                    (!*unit || report_is_unit(unit, strlen(unit)))) {
            state->separator = separators[i];
            state->has_shares = cursor->has_share;
            return ROW;
        }
    }
    return NO_ROW;
}

enum report_verdict report_perf_fields(struct report_state *state, const char *line)
{
    struct report_reader *reader = &state->reader;
    struct cursor cursor;
    enum outcome outcome = state->format == REPORT_PERF_FIELDS
                               ? read_line(state, line, state->separator, &cursor)
                               : find_separator(state, line, &cursor);
    if (outcome == NO_ROW || outcome == METRIC_ONLY)
        return outcome == NO_ROW ? REPORT_FOREIGN : REPORT_TAKEN;
    if (outcome != ROW ||
        (state->has_shares && !cursor.has_share && cursor.row.state == PMK_VALUE_COUNTED))
        return report_verdict_of(report_refuse(
            reader, reader->line, "the line may be cut short, or mixed with the program's output",
            "this is no whole row of `perf stat -x`: %.120s", line));
    report_settle(state, REPORT_PERF_FIELDS);
    if (report_set_time(reader, cursor.time_s) != CLI_OK)
        return REPORT_REFUSED;
    report_learn_mark(reader, &cursor.share);
    return report_verdict_of(report_add_perf_row(reader, &cursor.row, NULL));
}
