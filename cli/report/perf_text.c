/* What `perf stat` prints for people:
 *
 *     [time] [part [cpus]] count [unit] event [cgroup] [# comment] [( +- spread% )] [(share%)]
 *
 * A pasted excerpt may lack the heading, so rows are taken before the format is settled. */
#include "report/formats.h"

#include <math.h>

#define HEADING "Performance counter stats for "

struct word {
    const char *text;
    size_t length;
    size_t gap; /* the spaces before it */
};

static bool is_space(char c)
{
    return c == ' ' || c == '\t';
}

static struct word next_word(const char **at)
{
    struct word word = {*at, 0, 0};
    for (; is_space(*word.text); word.text++)
        word.gap += *word.text == '\t' ? 8 : 1;
    while (word.text[word.length] && !is_space(word.text[word.length]))
        word.length++;
    *at = word.text + word.length;
    return word;
}

/* Whether `text` is one space and the next group of a number's digits, as French has it. */
static bool continues_number(const char *text)
{
    return text[0] == ' ' && report_is_digit(text[1]) && report_is_digit(text[2]) &&
           report_is_digit(text[3]) && (!text[4] || strchr(" \t,.", text[4]));
}

static bool read_count(const char **at, struct report_row *row)
{
    const char *end = *at;
    struct word word = next_word(&end);
    if (pmk_spells(word.text, word.length, "<not"))
        next_word(&end);
    else if (word.length <= 3)
        while (continues_number(end))
            next_word(&end);
    if (!report_read_count(word.text, (size_t)(end - word.text), row))
        return false;
    *at = end;
    return true;
}

static bool read_number(const char **at, struct report_number *number)
{
    struct report_row row;
    bool found = read_count(at, &row) && row.state == PMK_VALUE_COUNTED;
    *number = found ? row.count : (struct report_number){0};
    return found;
}

/* A time has nine decimals after a point, in every locale. */
static double read_time(const char **at)
{
    const char *end = *at;
    struct word word = next_word(&end);
    struct report_number time;
    if (word.length < 11 || word.text[word.length - 10] != '.' ||
        !report_read_number(word.text, word.length, &time) || !time.has_decimals)
        return -1;
    *at = end;
    return time.value;
}

/* A thread's name may have spaces. It ends with its id, which a count follows. */
static struct word find_thread(const char **at)
{
    enum { MAX_NAME = 80 };
    const char *start = *at + strspn(*at, " \t");
    for (const char *dash = start; (dash = strchr(dash, '-')) && dash - start < MAX_NAME; dash++) {
        const char *end = dash + 1 + strspn(dash + 1, "0123456789"), *rest = end;
        struct report_row row;
        if (end > dash + 1 && is_space(*end) && read_count(&rest, &row)) {
            *at = end;
            return (struct word){start, (size_t)(end - start), 0};
        }
    }
    return (struct word){0};
}

/* Reads up to the end of the count. */
static bool read_part_and_count(const char **at, struct report_row *row, struct word *label)
{
    if (read_count(at, row))
        return true;
    const char *end = *at;
    *label = next_word(&end);
    row->split = report_split_of(label->text, label->length);
    if (row->split) {
        *at = end;
    } else {
        *label = find_thread(at);
        row->split = RESULTS_BY_THREAD;
    }
    if (results_sums_cpus(row->split)) {
        struct word cpus = next_word(at);
        uint64_t count;
        if (!pmk_parse_number(cpus.text, cpus.length, 10, &count))
            return false;
        row->cpu_count = (int)(count % INT32_MAX);
    }
    return label->text && read_count(at, row);
}

static bool is_name(struct word word)
{
    return word.length && !strchr("#([", *word.text);
}

struct names {
    struct word unit, event, pmu, cgroup;
};

/* A unit follows the count after one space. That tells nothing where spaces were squeezed. */
static bool read_names(const char **at, bool keeps_spaces, struct names *names)
{
    names->event = next_word(at);
    const char *end = *at;
    struct word word = next_word(&end);
    if (is_name(word) &&
        (report_is_unit(names->event.text, names->event.length) ||
         (keeps_spaces && names->event.gap == 1 && names->event.length <= 8 && word.gap < 8))) {
        names->unit = names->event;
        names->event = word;
        *at = end;
        word = next_word(&end);
    }
    if (pmk_spells(word.text, word.length, "(msec)")) {
        names->unit = (struct word){"msec", 4, 0};
        *at = end;
        word = next_word(&end);
    } else if (word.length > 2 && *word.text == '[' && !memchr(word.text, '%', word.length) &&
               word.text[word.length - 1] == ']') {
        names->pmu = (struct word){word.text + 1, word.length - 2, 0};
        *at = end;
        word = next_word(&end);
    }
    if (is_name(word)) {
        names->cgroup = word;
        *at = end;
        word = next_word(&end);
    }
    return is_name(names->event) && !is_name(word) && *names->event.text != '%';
}

/* The number that ends at `end`, where the remarks have a percent sign. */
static const char *number_before(const char *start, const char *end, struct report_number *number)
{
    const char *at = end;
    while (at > start && (report_is_digit(at[-1]) || at[-1] == '.' || at[-1] == ','))
        at--;
    if (!report_read_number(at, (size_t)(end - at), number))
        return NULL;
    while (at > start && at[-1] == ' ')
        at--;
    return at > start ? at : NULL;
}

/* perf does not group the digits of a comment or of a time, so a mark there is the decimal one. */
static void learn_from_fraction(struct report_reader *reader, struct report_number number)
{
    if (number.doubtful_mark)
        number.decimal_mark = number.doubtful_mark;
    report_learn_mark(reader, &number);
}

static void read_remarks(struct report_reader *reader, const char *remarks, struct report_row *row,
                         double *spread)
{
    struct report_number number;
    const char *comment = remarks + strcspn(remarks, "#");
    comment += *comment == '#';
    if (read_number(&comment, &number))
        learn_from_fraction(reader, number);
    for (const char *sign = remarks; (sign = strchr(sign, '%')); sign++) {
        const char *before = number_before(remarks, sign, &number);
        if (before && (before[-1] == '(' || before[-1] == '[') &&
            (sign[1] == ')' || sign[1] == ']'))
            row->percent = report_fraction(&number);
        else if (before && before - remarks >= 2 && before[-1] == '-' && before[-2] == '+')
            *spread = report_fraction(&number);
        if (before)
            report_learn_mark(reader, &number);
    }
}

/* Copies the words into one buffer. Under --no-merge, `EVENT [PMU]` is that PMU's share alone. */
static void name_row(struct buffer *text, struct word label, const struct names *names,
                     struct report_row *row)
{
    const struct word words[] = {label, names->cgroup, names->unit, names->pmu, names->event};
    size_t starts[5];
    text->length = 0;
    for (size_t i = 0; i < 5; i++) {
        starts[i] = text->length;
        buffer_add_bytes(text, words[i].text, words[i].length);
        buffer_add_bytes(text, names->pmu.length && i >= 3 ? "/" : "", 1);
    }
    const char *bytes = buffer_text(text);
    row->key.label = label.length ? bytes + starts[0] : NULL;
    row->key.cgroup = names->cgroup.length ? bytes + starts[1] : NULL;
    row->unit = bytes + starts[2];
    row->name = bytes + starts[names->pmu.length ? 3 : 4];
}

static enum report_verdict read_row(struct report_state *state, const char *line)
{
    struct report_reader *reader = &state->reader;
    struct report_row row = {.percent = 100};
    struct word label = {0};
    struct names names = {0};
    const char *at = line;
    double time_s = read_time(&at), spread = 0;
    if (!read_part_and_count(&at, &row, &label) ||
        !read_names(&at, strstr(line, "   ") != NULL, &names))
        return REPORT_FOREIGN;
    /* Without a heading, "3 files copied" must not pass for a count in a cgroup. */
    bool is_sure = state->perf_text.has_heading || time_s >= 0;
    if (!is_sure && names.cgroup.length && names.cgroup.gap < 2)
        return REPORT_FOREIGN;
    if (time_s >= 0 && !state->format)
        report_drop_rows(reader);
    if (time_s >= 0)
        report_settle(state, REPORT_PERF_TEXT);
    if (state->perf_text.has_ended && report_end_run(reader, false) != CLI_OK)
        return REPORT_REFUSED;
    state->perf_text.has_ended = false;
    struct results_count *count;
    name_row(&state->text, label, &names, &row);
    if (report_set_time(reader, time_s) != CLI_OK)
        return REPORT_REFUSED;
    read_remarks(reader, at, &row, &spread);
    if (report_add_perf_row(reader, &row, &count) != CLI_OK)
        return REPORT_REFUSED;
    uint64_t runs = reader->results.repeats;
    if (runs > 1 && results_is_counted(count))
        count->amount = results_series_of(runs, count->amount.mean,
                                          spread / 100 * count->amount.mean * sqrt((double)runs));
    return REPORT_TAKEN;
}

static void read_target(struct results *results, char *text)
{
    static const struct {
        const char *start, *kind;
        pmk_scope scope;
    } kinds[] = {
        {"'system wide", "cpus", PMK_SCOPE_MACHINE}, {"'CPU(s) ", "cpus", PMK_SCOPE_UNKNOWN},
        {"process id '", "pid", PMK_SCOPE_THREAD},   {"thread id '", "tid", PMK_SCOPE_THREAD},
        {"'", "command", PMK_SCOPE_THREAD},          {"", "command", PMK_SCOPE_UNKNOWN}};
    size_t i = 0;
    while (strncmp(text, kinds[i].start, strlen(kinds[i].start)) != 0)
        i++;
    text += strlen(kinds[i].start);
    char *end = strrchr(text, '\''), *runs = end ? strchr(end, '(') : NULL;
    if (runs && !pmk_parse_number(runs + 1, strspn(runs + 1, "0123456789"), 10, &results->repeats))
        results->repeats = 0;
    if (end)
        *end = '\0';
    results_set_target(results, kinds[i].kind, kinds[i].scope == PMK_SCOPE_MACHINE ? "all" : text);
    results->scope = kinds[i].scope;
}

static int start_run(struct report_state *state, const char *target)
{
    if (!state->format)
        report_drop_rows(&state->reader);
    int status = report_end_run(&state->reader, false);
    report_settle(state, REPORT_PERF_TEXT);
    state->perf_text.has_heading = true;
    state->perf_text.has_ended = false;
    state->text.length = 0;
    buffer_add(&state->text, target);
    read_target(&state->reader.results, buffer_text(&state->text));
    return status;
}

/* "1.5 +- 0.1 seconds time elapsed", "0.5 seconds user" or "0.5 seconds sys". */
static enum report_verdict read_seconds(struct report_state *state, const char *line,
                                        const char *what)
{
    struct results *results = &state->reader.results;
    struct results_series *series = strncmp(what, "time elapsed", 12) == 0 ? &results->elapsed
                                    : strncmp(what, "user", 4) == 0        ? &results->user
                                    : strncmp(what, "sys", 3) == 0         ? &results->system
                                                                           : NULL;
    struct report_number seconds, error = {0};
    if (!series || !read_number(&line, &seconds))
        return REPORT_FOREIGN;
    if (next_word(&line).text[0] == '+')
        read_number(&line, &error);
    learn_from_fraction(&state->reader, seconds);
    uint64_t runs = error.value > 0 && results->repeats > 1 ? results->repeats : 1;
    *series = results_series_of(runs, report_fraction(&seconds),
                                report_fraction(&error) * sqrt((double)runs));
    if (results->part_count)
        report_settle(state, REPORT_PERF_TEXT);
    state->perf_text.has_ended = results->part_count;
    return REPORT_TAKEN;
}

/* Whether a line that is no row is still perf's own: a metric, or one run's time under --table. */
static bool is_remark(const char *line)
{
    return strchr(line, '#') || strstr(line, "%)") || strstr(line, "%]") || strstr(line, "```");
}

enum report_verdict report_perf_text(struct report_state *state, const char *line)
{
    const char *heading = strstr(line, HEADING), *seconds = strstr(line, " seconds ");
    if (heading)
        return report_verdict_of(start_run(state, heading + strlen(HEADING)));
    enum report_verdict verdict =
        seconds ? read_seconds(state, line, seconds + strlen(" seconds ")) : REPORT_FOREIGN;
    /* After the times come perf's advice, a prompt, or the next program's output. */
    if (verdict == REPORT_FOREIGN && state->perf_text.has_ended && state->perf_text.has_heading)
        return REPORT_TAKEN;
    if (verdict == REPORT_FOREIGN)
        verdict = read_row(state, line);
    return verdict == REPORT_FOREIGN && is_remark(line) ? REPORT_TAKEN : verdict;
}
