/* Adding up an event's runs, and what every format asks about the result. */
#include "stat/stat.h"

#include <inttypes.h>
#include <math.h>

void stat_series_add(struct stat_series *series, double value)
{
    double step = value - series->mean;
    series->mean += step / (double)++series->n;
    series->squares += step * (value - series->mean);
}

double stat_deviation(const struct stat_series *series)
{
    return series->n > 1 ? sqrt(series->squares / (double)(series->n - 1)) : 0;
}

double stat_spread(const struct stat_series *series)
{
    return series->mean > 0 ? 100 * stat_deviation(series) / sqrt((double)series->n) / series->mean
                            : 0;
}

void stat_value_add(pmk_value *sum, const pmk_value *value)
{
    sum->count += value->count;
    sum->raw += value->raw;
    sum->enabled_ns += value->enabled_ns;
    sum->running_ns += value->running_ns;
    sum->flags |= value->flags;
}

void stat_row_add(struct stat_row *row, const pmk_value *value)
{
    if (!stat_is_counted(row))
        row->sum = *value;
    else if (value->state == PMK_VALUE_COUNTED)
        stat_value_add(&row->sum, value);
    if (value->state == PMK_VALUE_COUNTED)
        stat_series_add(&row->counts, (double)value->count * value->scale);
    /* A run that the target slept through had no events, and belongs in the mean. A pinned event
     * that lost its counter reads the same, but what it missed is unknown. */
    row->idle_runs += value->state == PMK_VALUE_NOT_COUNTED && !value->enabled_ns &&
                      !(row->perf.flags & PMK_PERF_PINNED);
    for (; row->idle_runs && stat_is_counted(row); row->idle_runs--)
        stat_series_add(&row->counts, 0);
}

bool stat_is_counted(const struct stat_row *row)
{
    return row->counts.n > 0;
}

bool stat_is_shown(const struct stat_row *row)
{
    return !row->optional || row->sum.state != PMK_VALUE_NOT_SUPPORTED;
}

const char *stat_state(const struct stat_row *row)
{
    static const char names[][16] = {"counted", "not counted", "not supported", "not permitted"};
    return names[row->sum.state];
}

double stat_amount(const struct stat_row *row)
{
    return (double)row->sum.count / (double)row->counts.n * row->sum.scale;
}

uint64_t stat_mean(const struct stat_row *row, uint64_t sum)
{
    uint64_t runs = row->counts.n ? row->counts.n : 1;
    return sum / runs + (2 * (sum % runs) >= runs);
}

double stat_share(const struct stat_row *row)
{
    if (!row->sum.enabled_ns)
        return stat_is_counted(row) ? 100 : 0;
    return 100 * (double)row->sum.running_ns / (double)row->sum.enabled_ns;
}

bool stat_is_whole(const struct stat_row *row)
{
    return row->sum.scale == 1 && row->sum.count % row->counts.n == 0;
}

const char *stat_amount_text(const struct stat_row *row, char text[STAT_NUMBER_SIZE])
{
    /* A double would lose the last digits of a large count. */
    if (stat_is_whole(row))
        snprintf(text, STAT_NUMBER_SIZE, "%" PRIu64, stat_mean(row, row->sum.count));
    else
        snprintf(text, STAT_NUMBER_SIZE, "%.15g", stat_amount(row));
    return text;
}

bool stat_is_time(const struct stat_row *row)
{
    return strcmp(row->sum.unit, "ns") == 0;
}
