/* Choosing the event, its rate and its precision, and opening it. */
#ifdef __linux__
#include "profile/profile.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_PRECISE = 3 };

/* The bytes of one CPU's ring buffer, and of those of all CPUs. */
enum { LEAST_BUFFER = 64 << 10, MOST_BUFFER = 8 << 20, ALL_BUFFERS = 64 << 20 };

static uint64_t first_buffer_size(const struct profile *profile)
{
    uint64_t buffers = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN) * profile->sampler_count;
    uint64_t size = MOST_BUFFER;
    while (size > 4 * LEAST_BUFFER && size * buffers > ALL_BUFFERS)
        size /= 2;
    return size;
}

void profile_close(struct profile *profile)
{
    for (size_t i = 0; i < profile->sampler_count; i++) {
        pmk_sampler_close(profile->samplers[i].samples);
        pmk_sampler_close(profile->samplers[i].tasks);
        profile->samplers[i] = (struct profile_samplers){0};
    }
}

static pmk_status open_all(struct profile *profile, const char *event, uint64_t buffer_size,
                           pmk_error *error)
{
    const pmk_context *context = profile->cli->context;
    pmk_sample_options samples = profile->options;
    samples.buffer_size = buffer_size;
    pmk_sample_options tasks = {.size = sizeof tasks,
                                .period = 1,
                                .buffer_size = buffer_size / 4,
                                .flags = PMK_SAMPLE_TASKS | PMK_SAMPLE_MONOTONIC};
    pmk_status status = PMK_OK;
    for (size_t i = 0; i < profile->sampler_count && status == PMK_OK; i++) {
        pmk_count_options target = profile->target.options;
        target.flags &= ~(uint32_t)PMK_COUNT_PARTIAL;
        target.pid = profile->target.pid_count ? profile->target.pids[i] : 0;
        struct profile_samplers *pair = &profile->samplers[i];
        status = pmk_sampler_open(context, event, &target, &samples, &pair->samples, error);
        if (status == PMK_OK)
            status = pmk_sampler_open(context, "dummy:u", &target, &tasks, &pair->tasks, error);
    }
    if (status != PMK_OK)
        profile_close(profile);
    return status;
}

/* How much memory this user may lock depends on what their other programs have locked. */
static pmk_status open_with_any_buffer(struct profile *profile, const char *event, pmk_error *error)
{
    for (uint64_t size = first_buffer_size(profile);; size /= 2) {
        pmk_status status = open_all(profile, event, size, error);
        if (status == PMK_OK || size == LEAST_BUFFER ||
            (error->system_error != EPERM && error->system_error != ENOMEM))
            return status;
    }
}

static bool is_kernels_own(const pmk_perf *perf)
{
    return perf->type == PERF_TYPE_SOFTWARE || perf->type == PERF_TYPE_TRACEPOINT ||
           perf->type == PERF_TYPE_BREAKPOINT;
}

/* The kernel's own events are rare enough to take each one, which makes their shares exact. */
static void choose_rate(pmk_sample_options *options, const pmk_perf *perf)
{
    bool is_clock = perf->type == PERF_TYPE_SOFTWARE && (perf->config == PERF_COUNT_SW_CPU_CLOCK ||
                                                         perf->config == PERF_COUNT_SW_TASK_CLOCK);
    if (!options->period && !options->frequency && !perf->period && is_kernels_own(perf) &&
        !is_clock)
        options->period = 1;
}

/* Linux accepts precision for any event of Intel's, but before Ice Lake one that the vendor does
 * not call precise then gives no samples at all. So only such events get it, and the kernel's names
 * for cycles and for what retires. */
static bool can_be_precise(const pmk_encoding *encoding)
{
    uint32_t generic = (uint32_t)encoding->perf.config; /* the upper half may name a core type */
    if (encoding->perf.type != PERF_TYPE_HARDWARE)
        return encoding->flags & PMK_EVENT_PRECISE;
    return generic == PERF_COUNT_HW_CPU_CYCLES || generic == PERF_COUNT_HW_INSTRUCTIONS ||
           generic == PERF_COUNT_HW_BRANCH_INSTRUCTIONS || generic == PERF_COUNT_HW_BRANCH_MISSES;
}

static bool opens_with_precision(struct profile *profile, int level)
{
    const char *event = profile->event;
    struct buffer text = {0};
    buffer_add(&text, event);
    buffer_addf(&text, "%s%.*s", event[strlen(event) - 1] == '/' ? "" : ":", level, "ppp");
    pmk_error error;
    bool opened = open_with_any_buffer(profile, buffer_text(&text), &error) == PMK_OK;
    free(text.bytes);
    profile->added_precision = opened ? level : 0;
    return opened;
}

static pmk_status open_event(struct profile *profile, pmk_error *error)
{
    pmk_encoding encoding;
    /* Opening explains better why an event does not encode, and takes one that stands for
     * several. */
    if (pmk_encode(profile->cli->context, profile->event, NULL, &encoding, NULL) == PMK_OK) {
        choose_rate(&profile->options, &encoding.perf);
        bool may_choose = can_be_precise(&encoding) && !encoding.perf.precise;
        for (int level = may_choose ? MOST_PRECISE : 0; level; level--)
            if (opens_with_precision(profile, level))
                return PMK_OK;
    }
    return open_with_any_buffer(profile, profile->event, error);
}

int profile_open(struct profile *profile)
{
    profile->sampler_count = profile->target.pid_count ? profile->target.pid_count : 1;
    profile->samplers = cli_allocate(profile->sampler_count, sizeof *profile->samplers);
    pmk_error error;
    if (!profile->event) {
        profile->event = "cycles";
        if (open_event(profile, &error) == PMK_OK)
            return CLI_OK;
        profile->event = "cpu-clock";
        profile->fell_back = true;
    }
    if (open_event(profile, &error) == PMK_OK)
        return CLI_OK;
    return cli_report(&error, error.length ? profile->event : NULL);
}

int profile_start(struct profile *profile)
{
    pmk_error error;
    for (size_t i = 0; i < profile->sampler_count; i++) {
        const struct profile_samplers *pair = &profile->samplers[i];
        if (pmk_counters_start(pmk_sampler_counters(pair->tasks), &error) != PMK_OK)
            return cli_report(&error, NULL);
        /* Now that no change to its mappings can be missed, read those that it has. */
        if (profile->target.options.target == PMK_TARGET_PROCESS)
            profile_process_of(&profile->tally.processes, profile->target.pids[i]);
        if (pmk_counters_start(pmk_sampler_counters(pair->samples), &error) != PMK_OK)
            return cli_report(&error, NULL);
    }
    return CLI_OK;
}

int profile_stop(struct profile *profile)
{
    pmk_error error;
    for (size_t i = 0; i < profile->sampler_count; i++) {
        const struct profile_samplers *pair = &profile->samplers[i];
        pmk_counters *counters = pmk_sampler_counters(pair->samples);
        uint64_t lost, lost_tasks;
        pmk_value value;
        if (pmk_counters_stop(counters, &error) ||
            pmk_counters_stop(pmk_sampler_counters(pair->tasks), &error) ||
            pmk_counters_read(counters, &value, 1, &error) ||
            pmk_sampler_lost(pair->samples, &lost, &error) ||
            pmk_sampler_lost(pair->tasks, &lost_tasks, &error))
            return cli_report(&error, NULL);
        profile->lost += lost;
        profile->lost_task_records += lost_tasks;
        profile->value_flags |= value.flags;
    }
    return CLI_OK;
}
#endif
