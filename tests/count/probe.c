/* Usage: probe [--OPTION=VALUE]... EVENT... -- STEP...
 *
 * Opens the events through the public API, does the steps, and prints what it saw as JSON. The
 * options are the fields of pmk_count_options and pmk_sample_options; --group and --filter apply to
 * the events after them. A step is start, stop, reset, read, lap, split (the last reading), take
 * (the samples), poll, or one of work.h. Nothing is printed before the last step, since that would
 * be counted. */
#include "work.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pmukit/pmukit.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum { MAX_EVENTS = 64, MAX_READS = 8, MAX_PARTS = 32, MAX_FD = 1024 };

static pmk_count_options target = {.size = sizeof target};
static pmk_sample_options sampling = {.size = sizeof sampling};
static const char *events[MAX_EVENTS], *filters[MAX_EVENTS], *filter, *cgroups[MAX_PARTS];
static int groups[MAX_EVENTS], group;
static size_t event_count;
static bool filtered;

static pmk_counters *counters;
static pmk_sampler *sampler;
static pmk_error error;
static pmk_value reads[MAX_READS][MAX_EVENTS];
static size_t read_count;
static pmk_value parts[MAX_PARTS * MAX_EVENTS];
static bool has_parts;
static struct {
    uint64_t samples, periods, in_loop, at_watched, chained, lost_records, lost;
} seen;
static pmk_wakeup wakeup;
static volatile sig_atomic_t signals;

static void count_signal(int number)
{
    (void)number;
    signals++;
}

/* Refuses perf_event_open to this process, as a container's default profile does. */
static void add_seccomp_filter(void)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof code / sizeof *code, code};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
        err(1, "seccomp");
}

static void take_option(char *name)
{
    char *text = strchr(name, '=');
    if (!text)
        errx(2, "%s has no value", name);
    *text++ = '\0';
    uint64_t number = strtoull(text, NULL, 0);
#define OPTION(word, field, value) \
    if (strcmp(name, word) == 0) { \
        (field) = (value);         \
        return;                    \
    }
    OPTION("target", target.target, (pmk_target)number)
    OPTION("pid", target.pid, (int32_t)number)
    OPTION("cpus", target.cpus, text)
    OPTION("flags", target.flags, (uint32_t)number)
    OPTION("cgroup", cgroups[target.cgroup_count++ % MAX_PARTS], text)
    OPTION("filter", filter, *text ? text : NULL)
    OPTION("group", group, (int)number)
    OPTION("period", sampling.period, number)
    OPTION("frequency", sampling.frequency, number)
    OPTION("buffer_size", sampling.buffer_size, number)
    OPTION("wakeup", sampling.wakeup, (uint32_t)number)
    OPTION("signal", sampling.signal, SIGRTMIN)
    OPTION("chain", sampling.flags, PMK_SAMPLE_CALL_CHAIN)
    OPTION("seccomp", filtered, true)
    errx(2, "unknown option %s", name);
}

static pmk_status take_samples(void)
{
    pmk_record record = {.size = sizeof record};
    pmk_status status;
    while ((status = pmk_sampler_next(sampler, &record, &error)) == PMK_OK && record.kind) {
        seen.lost_records += record.lost;
        if (record.kind != PMK_RECORD_SAMPLE)
            continue;
        seen.samples++;
        seen.periods += record.period;
        seen.in_loop += record.ip - (uintptr_t)work_loop < WORK_LOOP_BYTES;
        seen.at_watched += record.address == WATCHED;
        seen.chained += record.depth && record.chain[0] == record.ip;
    }
    return status == PMK_OK ? pmk_sampler_lost(sampler, &seen.lost, &error) : status;
}

static pmk_status do_step(const char *step)
{
    if (strcmp(step, "start") == 0)
        return pmk_counters_start(counters, &error);
    if (strcmp(step, "stop") == 0)
        return pmk_counters_stop(counters, &error);
    if (strcmp(step, "reset") == 0)
        return pmk_counters_reset(counters, &error);
    if (strcmp(step, "read") == 0 && read_count < MAX_READS)
        return pmk_counters_read(counters, reads[read_count++], MAX_EVENTS, &error);
    if (strcmp(step, "lap") == 0 && read_count < MAX_READS)
        return pmk_counters_lap(counters, reads[read_count++], MAX_EVENTS, &error);
    if (strcmp(step, "split") == 0) {
        has_parts = true;
        return pmk_counters_split(counters, parts, sizeof parts / sizeof *parts, &error);
    }
    if (strcmp(step, "take") == 0)
        return take_samples();
    if (strcmp(step, "poll") == 0)
        return pmk_sampler_wait(sampler, 0, &wakeup, &error);
    work_do(step);
    return PMK_OK;
}

static void print_text(const char *key, const char *text)
{
    printf("\"%s\": \"", key);
    for (; *text; text++)
        printf("%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
    printf("\", ");
}

static void print_value(const pmk_value *value, size_t event)
{
    pmk_counter_info info = {.size = sizeof info};
    pmk_counter_get(counters, (int)event, &info);
    printf("%s{", event ? ", " : "");
    print_text("unit", value->unit);
    print_text("error", info.error ? info.error->message : "");
    printf("\"margin\": %" PRIu64 ", ", pmk_value_margin(value));
    printf("\"count\": %" PRIu64 ", \"raw\": %" PRIu64 ", \"enabled_ns\": %" PRIu64
           ", \"running_ns\": %" PRIu64 ", \"scale\": %g, \"state\": %d, \"flags\": %u, "
           "\"pass\": %d}",
           value->count, value->raw, value->enabled_ns, value->running_ns, value->scale,
           (int)value->state, value->flags, info.pass);
}

static void print_values(const pmk_value *values)
{
    printf("[");
    for (size_t i = 0; i < event_count; i++)
        print_value(&values[i], i);
    printf("]");
}

static void print_parts(void)
{
    pmk_counters_info set = {.size = sizeof set};
    pmk_part_info part = {.size = sizeof part};
    pmk_counters_get(counters, &set);
    printf("\"missed_threads\": %d, \"parts\": [", set.missed_threads);
    for (int n = 0; has_parts && pmk_part_get(counters, n, &part) == PMK_OK; n++) {
        printf("%s{\"cpu\": %d, \"thread\": %d, ", n ? ", " : "", part.cpu, part.thread);
        print_text("name", part.thread_name);
        print_text("cgroup", part.cgroup ? part.cgroup : "");
        printf("\"values\": ");
        print_values(&parts[(size_t)n * event_count]);
        printf("}");
    }
    printf("], ");
}

static void print_results(pmk_status status)
{
    printf("{");
    print_text("status", pmk_status_name(status));
    print_text("message", status ? error.message : "");
    print_text("hint", status ? error.hint : "");
    if (status == PMK_OK)
        print_parts();
    printf("\"reads\": [");
    for (size_t n = 0; status == PMK_OK && n < read_count; n++) {
        printf("%s", n ? ", " : "");
        print_values(reads[n]);
    }
    printf("], \"samples\": %" PRIu64 ", \"periods\": %" PRIu64 ", \"in_loop\": %" PRIu64
           ", \"at_watched\": %" PRIu64 ", \"chained\": %" PRIu64 ", \"lost_records\": %" PRIu64
           ", \"lost\": %" PRIu64 ", \"signals\": %d, \"wakeup\": %d, ",
           seen.samples, seen.periods, seen.in_loop, seen.at_watched, seen.chained,
           seen.lost_records, seen.lost, (int)signals, (int)wakeup);
}

/* Counts the open descriptors that have none of these flags. */
static int descriptors(int flags)
{
    int count = 0;
    for (int fd = 0; fd < MAX_FD; fd++) {
        int own = fcntl(fd, F_GETFD);
        count += own >= 0 && !(own & flags);
    }
    return count;
}

static pmk_status open_events(const pmk_context *context)
{
    if (!sampling.period && !sampling.frequency)
        return pmk_counters_open(context, events, event_count, &target, &counters, &error);
    pmk_status status = pmk_sampler_open(context, events[0], &target, &sampling, &sampler, &error);
    counters = pmk_sampler_counters(sampler);
    return status;
}

int main(int argc, char **argv)
{
    int at = 1, at_fault = -1;
    for (; at < argc && strcmp(argv[at], "--") != 0 && event_count < MAX_EVENTS; at++) {
        if (argv[at][0] == '-') {
            take_option(argv[at] + 2);
        } else {
            groups[event_count] = group;
            filters[event_count] = filter;
            events[event_count++] = argv[at];
        }
    }
    target.groups = groups;
    target.filters = filters;
    target.cgroups = cgroups;
    target.at_fault = &at_fault;
    if (filtered)
        add_seccomp_filter();
    work_prepare();
    memset(reads, 0, sizeof reads);
    signal(SIGRTMIN, count_signal);

    int open_before = descriptors(0), inheritable_before = descriptors(FD_CLOEXEC);
    pmk_context *context = NULL;
    pmk_status status = pmk_context_new(NULL, &context, &error);
    if (status == PMK_OK)
        status = open_events(context);
    int inheritable = descriptors(FD_CLOEXEC) - inheritable_before;
    while (status == PMK_OK && ++at < argc)
        status = do_step(argv[at]);
    print_results(status);
    if (sampler)
        pmk_sampler_close(sampler);
    else
        pmk_counters_close(counters);
    pmk_context_free(context);
    printf("\"at_fault\": %d, \"inheritable\": %d, \"leaked\": %d}\n", at_fault, inheritable,
           descriptors(0) - open_before);
    return 0;
}
