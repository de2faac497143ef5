/* Times pmk_counters_read() on a running group, beside a bare read() of the same kind of group. */
#include "timing.h"

#include <err.h>
#include <linux/perf_event.h>
#include <pmukit/pmukit.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_EVENTS = 8, ROUNDS = 4001, READS = 100 };

static void open_bare(int *fds, size_t count)
{
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_PAGE_FAULTS,
        .exclude_kernel = 1,
        .read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
    };
    for (size_t i = 0; i < count; i++) {
        fds[i] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, i ? fds[0] : -1, 0);
        if (fds[i] < 0)
            err(1, "perf_event_open");
    }
}

static double time_bare(int fd)
{
    uint64_t words[3 + MOST_EVENTS];
    double start = bench_now_ns();
    for (int i = 0; i < READS; i++)
        if (read(fd, words, sizeof words) <= 0)
            err(1, "read");
    return (bench_now_ns() - start) / READS;
}

static double time_ours(pmk_counters *counters)
{
    pmk_value values[MOST_EVENTS];
    double start = bench_now_ns();
    for (int i = 0; i < READS; i++)
        if (pmk_counters_read(counters, values, MOST_EVENTS, NULL) != PMK_OK)
            errx(1, "cannot read the counters");
    return (bench_now_ns() - start) / READS;
}

static void compare(const pmk_context *context, size_t count)
{
    const char *events[MOST_EVENTS];
    for (size_t i = 0; i < count; i++)
        events[i] = "page-faults:u";
    pmk_counters *counters;
    pmk_error error;
    if (pmk_counters_open(context, events, count, NULL, &counters, &error) != PMK_OK ||
        pmk_counters_start(counters, &error) != PMK_OK)
        errx(1, "%s", error.message);
    int fds[MOST_EVENTS];
    open_bare(fds, count);

    /* In short turns, so that both meet the same noise, and few turns lose the CPU. */
    double bare[ROUNDS], ours[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        bare[round] = time_bare(fds[0]);
        ours[round] = time_ours(counters);
    }
    double bare_ns = bench_median(bare, ROUNDS), our_ns = bench_median(ours, ROUNDS);
    printf("group of %zu: read() %.0f ns, pmk_counters_read() %.0f ns, %+.1f%%\n", count, bare_ns,
           our_ns, 100 * (our_ns / bare_ns - 1));
    pmk_counters_close(counters);
    while (count--)
        close(fds[count]);
}

int main(void)
{
    pmk_context *context;
    pmk_error error;
    if (pmk_context_new(NULL, &context, &error) != PMK_OK)
        errx(1, "%s", error.message);
    for (size_t count = 1; count <= MOST_EVENTS; count *= 2)
        compare(context, count);
    pmk_context_free(context);
    return 0;
}
