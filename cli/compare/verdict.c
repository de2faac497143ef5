/* Which changes are significant, and which pass a limit. */
#include "compare/compare.h"
#include "compare/statistics.h"

#include <math.h>
#include <stdlib.h>

/* The chance that a report marks any change at all where there is none. */
static const double report_risk = 0.05;

static int read_limit(struct comparison *comparison, const char *option, const char *text)
{
    const char *equals = strrchr(text, '=');
    bool is_upper = strcmp(option, "fail-above") == 0;
    char *end = NULL;
    double percent = equals ? strtod(equals + 1, &end) : 0;
    if (!equals || equals == text || end == equals + 1 || strcmp(end, "%") != 0 ||
        !isfinite(percent) || (is_upper && percent < 0))
        return cli_usage_error("--%s takes NAME=PERCENT%%, such as instructions=1%%, not \"%.80s\"",
                               option, text);
    comparison->limits = cli_grow(comparison->limits, &comparison->limit_capacity,
                                  comparison->limit_count + 1, sizeof *comparison->limits);
    comparison->limits[comparison->limit_count++] = (struct compare_limit){
        cli_copy(text, (size_t)(equals - text)), is_upper ? percent : -fabs(percent), is_upper};
    return CLI_OK;
}

int compare_read_limits(struct comparison *comparison, const struct cli *cli)
{
    for (size_t i = 0; i < cli->given_count; i++) {
        const struct cli_given *given = &cli->given[i];
        if (strncmp(given->option->name, "fail-", 5) == 0 &&
            read_limit(comparison, given->option->name, given->value) != CLI_OK)
            return CLI_USAGE;
    }
    return CLI_OK;
}

/* On a hybrid CPU, a metric's name stands for its row on each type of core. */
static bool applies_to(const struct compare_limit *limit, const struct compare_row *row)
{
    return pmk_same_name(limit->name, row->name) || pmk_same_name(limit->name, row->label) ||
           (pmk_same_name(limit->name, "time") && strcmp(row->name, COMPARE_TIME) == 0);
}

static int check_row(const struct comparison *comparison, size_t row)
{
    for (size_t s = 0; s < comparison->subject_count; s++) {
        const struct compare_cell *cell = compare_cell(comparison, s, row);
        if (!compare_has_value(cell))
            return cli_fail(
                "cannot check the limit on %.200s, which has no value for \"%.200s\"%s%s",
                comparison->rows[row].label, comparison->subjects[s].name,
                cell && cell->error ? ": " : "", cell && cell->error ? cell->error : "");
    }
    return CLI_OK;
}

int compare_check_limits(const struct comparison *comparison)
{
    if (comparison->limit_count && comparison->subject_count < 2)
        return cli_usage_error("a limit needs a baseline and something to compare with it");
    for (size_t i = 0; i < comparison->limit_count; i++) {
        bool found = false;
        for (size_t r = 0; r < comparison->row_count; r++) {
            if (!applies_to(&comparison->limits[i], &comparison->rows[r]))
                continue;
            found = true;
            if (check_row(comparison, r) != CLI_OK)
                return CLI_FAILED;
        }
        if (!found)
            return cli_fail(
                "cannot check the limit on %.200s, which was not measured; name it with "
                "-e or -M, and see `pmukit host` for what this machine can count",
                comparison->limits[i].name);
    }
    return CLI_OK;
}

static bool can_compare(const struct comparison *comparison, size_t subject, size_t row)
{
    return compare_has_value(compare_cell(comparison, 0, row)) &&
           compare_has_value(compare_cell(comparison, subject, row));
}

/* A row that never varies cannot be marked by chance, and so takes no share of the risk. */
static size_t count_tests(const struct comparison *comparison)
{
    size_t count = 0;
    for (size_t s = 1; s < comparison->subject_count; s++)
        for (size_t r = 0; r < comparison->row_count; r++)
            count += can_compare(comparison, s, r) &&
                     (compare_cell(comparison, 0, r)->series.squares > 0 ||
                      compare_cell(comparison, s, r)->series.squares > 0);
    return count ? count : 1;
}

static void set_change(const struct compare_row *row, const struct compare_cell *baseline,
                       struct compare_cell *cell, double risk)
{
    bool is_count = !row->pmu && (!row->unit || !*row->unit);
    struct compare_change change =
        compare_means(&baseline->series, &cell->series, is_count ? 1 : 0, risk);
    double whole = baseline->series.mean != 0 ? fabs(baseline->series.mean) : NAN;
    cell->compared = true;
    cell->has_interval = !isnan(change.margin);
    /* A mean that was read from a file has lost its last digits. */
    cell->significant = fabs(change.difference) > change.margin + 1e-12 * fabs(cell->series.mean);
    cell->difference = change.difference;
    cell->change_percent = change.difference == 0 ? 0 : 100 * change.difference / whole;
    cell->margin_percent = 100 * change.margin / whole;
}

/* Noise must not fail a build, so a change counts only if it is significant. With no spread to
 * tell by, it is taken as it stands. */
static void apply_limit(struct comparison *comparison, const struct compare_limit *limit,
                        size_t subject, size_t row)
{
    const struct compare_cell *cell = compare_cell(comparison, subject, row);
    bool from_zero = isnan(cell->change_percent);
    double change = from_zero ? copysign(INFINITY, cell->difference) : cell->change_percent;
    if (limit->is_upper ? change <= limit->percent : change >= limit->percent)
        return;
    bool fails = cell->significant || !cell->has_interval;
    char amount[40] = "changed from 0";
    if (!from_zero)
        snprintf(amount, sizeof amount, "changed by %+.2f%%", change);
    results_note(fails ? &comparison->failures : &comparison->notes,
                 fails ? "" : "more runs would tell",
                 "%.200s of \"%.200s\" %s, past the limit of %+g%%%s", comparison->rows[row].label,
                 comparison->subjects[subject].name, amount, limit->percent,
                 fails ? "" : ", but that may be chance");
}

/* A small command shows our own size as its peak memory, and that depends on our options and on the
 * files that we have read. Linux counts it only roughly. */
static bool may_be_our_memory(const struct comparison *comparison, size_t subject, size_t row)
{
    const double slack = 1.1;
    return strcmp(comparison->rows[row].name, COMPARE_MEMORY) == 0 &&
           compare_cell(comparison, 0, row)->series.mean < slack * comparison->least_memory &&
           compare_cell(comparison, subject, row)->series.mean < slack * comparison->least_memory;
}

static void judge_cell(struct comparison *comparison, size_t subject, size_t row, double risk)
{
    const struct compare_cell *baseline = compare_cell(comparison, 0, row);
    struct compare_cell *cell = compare_cell(comparison, subject, row);
    set_change(&comparison->rows[row], baseline, cell, risk);
    if (cell->significant && may_be_our_memory(comparison, subject, row)) {
        cell->significant = false;
        results_note(
            &comparison->notes, "",
            "a peak_memory this small is that of pmukit itself, so its change is not marked");
    }
    if (!cell->has_interval)
        results_note(&comparison->notes,
                     comparison->subjects[subject].is_command
                         ? "make several runs, with -r"
                         : "save several runs, with `stat -r` or `stat --append`",
                     "a change with no interval rests on one value from each side");
    if ((baseline->marks ^ cell->marks) & (PMK_VALUE_USER_ONLY | PMK_VALUE_MACHINE))
        results_note(&comparison->notes, "count both as the same user, with the same options",
                     "%.200s does not cover the same code on both sides",
                     comparison->rows[row].label);
    for (size_t i = 0; i < comparison->limit_count; i++)
        if (applies_to(&comparison->limits[i], &comparison->rows[row]))
            apply_limit(comparison, &comparison->limits[i], subject, row);
}

/* Each interval gets an equal share of the risk (Bonferroni's correction). At 5% each, a report of
 * ten rows would mark something in two runs of five. */
void compare_judge(struct comparison *comparison)
{
    double risk = report_risk / (double)count_tests(comparison);
    for (size_t s = 1; s < comparison->subject_count; s++)
        for (size_t r = 0; r < comparison->row_count; r++)
            if (can_compare(comparison, s, r))
                judge_cell(comparison, s, r, risk);
}
