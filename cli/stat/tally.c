#include "stat/tally.h"

#include "results/ratios.h"

static struct stat_tally *tally_of(struct stat_job *job, size_t part, size_t row)
{
    size_t needed = (part + 1) * job->row_count;
    if (needed > job->tally_count) {
        job->tallies = cli_grow(job->tallies, &job->tally_capacity, needed, sizeof *job->tallies);
        memset(job->tallies + job->tally_count, 0,
               (needed - job->tally_count) * sizeof *job->tallies);
        job->tally_count = needed;
    }
    return &job->tallies[part * job->row_count + row];
}

static void add_run(pmk_value *sum, const pmk_value *value)
{
    sum->count += value->count;
    sum->raw += value->raw;
    sum->enabled_ns += value->enabled_ns;
    sum->running_ns += value->running_ns;
    sum->flags |= value->flags;
}

void stat_tally_add(struct stat_job *job, size_t part, size_t row, const pmk_value *value,
                    double margin)
{
    struct stat_tally *tally = tally_of(job, part, row);
    struct results_event *event = &job->results.events[row];
    /* As in perf, the machine's many sleeping threads get no rows. */
    bool slept = value->state == PMK_VALUE_NOT_COUNTED && !value->enabled_ns;
    if (value->state == PMK_VALUE_ABSENT ||
        (slept && job->target->is_every_task && job->repeats < 2))
        return;
    results_set_text(&event->unit, value->unit);
    event->scale = value->scale;
    tally->present = true;
    if (!tally->amounts.n)
        tally->sum = *value;
    else if (value->state == PMK_VALUE_COUNTED)
        add_run(&tally->sum, value);
    if (value->state == PMK_VALUE_COUNTED) {
        results_series_add(&tally->amounts, (double)value->count * value->scale);
        tally->margin += margin;
    }
    /* A run that the target slept through had no events, and belongs in the mean. A pinned event
     * that lost its counter reads the same, but what it missed is unknown. */
    tally->idle_runs += slept && !(job->rows[row].perf.flags & PMK_PERF_PINNED);
    for (; tally->idle_runs && tally->amounts.n; tally->idle_runs--)
        results_series_add(&tally->amounts, 0);
}

void stat_tally_clear(struct stat_job *job)
{
    job->tally_count = 0;
}

static uint64_t rounded_mean(uint64_t sum, uint64_t runs)
{
    return sum / runs + (2 * (sum % runs) >= runs);
}

static struct results_count count_of(const struct stat_tally *tally)
{
    const pmk_value *sum = &tally->sum;
    uint64_t runs = tally->amounts.n ? tally->amounts.n : 1;
    struct results_count count = {
        .present = true,
        .is_whole = sum->scale == 1 && sum->count % runs == 0,
        .has_raw = true,
        .state = sum->state,
        .marks = sum->flags,
        .amount = tally->amounts,
        .whole = sum->count / runs,
        .raw = rounded_mean(sum->raw, runs),
        .enabled_ns = rounded_mean(sum->enabled_ns, runs),
        .running_ns = rounded_mean(sum->running_ns, runs),
        .percent = tally->amounts.n ? 100 : 0,
        .margin = tally->margin / (double)runs * sum->scale,
    };
    count.amount.mean = (double)sum->count / (double)runs * sum->scale;
    if (sum->enabled_ns != sum->running_ns)
        count.percent = 100 * (double)sum->running_ns / (double)sum->enabled_ns;
    return count;
}

/* A row that was refused, or whose pass never ran. */
static struct results_count count_of_unopened(const struct results_event *event)
{
    pmk_value_state state = !event->error                              ? PMK_VALUE_NOT_COUNTED
                            : event->error->code == PMK_ERR_PERMISSION ? PMK_VALUE_NOT_PERMITTED
                                                                       : PMK_VALUE_NOT_SUPPORTED;
    return (struct results_count){.present = true, .state = state};
}

/* An event of the whole machine that is in several parts has one package's count in each. */
static void mark_packages(struct results *results, size_t row)
{
    size_t parts = 0;
    for (size_t p = 0; p < results->part_count; p++)
        parts += results_count(&results->parts[p], row) != NULL;
    for (size_t p = 0; parts > 1 && !results->has_regions && p < results->part_count; p++)
        if (results_count(&results->parts[p], row) &&
            results->parts[p].counts[row].marks & PMK_VALUE_MACHINE)
            results->parts[p].counts[row].marks |= PMK_VALUE_SOME_PACKAGES;
}

void stat_fill_counts(struct stat_job *job)
{
    struct results *results = &job->results;
    if (!results->part_count && !job->regions)
        results_part(results, (struct results_key){0});
    for (size_t row = 0; row < job->row_count; row++) {
        struct results_event *event = &results->events[row];
        bool is_anywhere = false;
        for (size_t p = 0; p < results->part_count; p++) {
            const struct stat_tally *tally = tally_of(job, p, row);
            if (event->error && (!p || !job->target->is_every_task))
                *results_put(&results->parts[p], row) = count_of_unopened(event);
            else if (tally->present)
                *results_put(&results->parts[p], row) = count_of(tally);
            else if (results_count(&results->parts[p], row))
                results->parts[p].counts[row] = (struct results_count){0};
            is_anywhere |= event->error || tally->present;
        }
        if (!is_anywhere && results->part_count)
            *results_put(&results->parts[0], row) = count_of_unopened(event);
        mark_packages(results, row);
        event->left_out =
            job->rows[row].optional && event->error && event->error->code != PMK_ERR_PERMISSION;
    }
}

int stat_fill_table(struct stat_job *job)
{
    stat_fill_counts(job);
    if (!job->ratios.set &&
        results_bind_ratios(&job->ratios, job->cli->context, &job->results) != CLI_OK)
        return CLI_FAILED;
    results_set_ratios(&job->ratios, &job->results);
    results_evaluate(&job->metrics, &job->results);
    stat_add_notes(job);
    return CLI_OK;
}
