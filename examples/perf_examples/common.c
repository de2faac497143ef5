#include "common.h"

#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

/* Fills in the event's own fields of `attr`. `levels` apply unless the name has its own. */
static void encode(const char *name, int levels, struct perf_event_attr *attr)
{
    int status = pfm_initialize();
    if (status != PFM_SUCCESS)
        errx(1, "cannot initialize libpfm: %s", pfm_strerror(status));
    pfm_perf_encode_arg_t arg = {.attr = attr, .size = sizeof arg};
    status = pfm_get_os_event_encoding(name, levels, PFM_OS_PERF_EVENT_EXT, &arg);
    if (status != PFM_SUCCESS)
        errx(1, "%s: %s", name, pfm_strerror(status));
}

void add_events(struct events *events, char *names)
{
    for (const char *name; (name = strsep(&names, ","));) {
        if (events->count == MAX_EVENTS)
            errx(2, "at most %d events", MAX_EVENTS);
        struct event *event = &events->at[events->count++];
        *event = (struct event){.name = name, .attr = {.size = sizeof event->attr}};
        encode(name, PFM_PLM0 | PFM_PLM3, &event->attr);
        event->attr.disabled = 1;
        event->attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    }
}

void add_default_events(struct events *events)
{
    static char names[] = "perf::task-clock,perf::page-faults,perf::cycles,perf::instructions";
    add_events(events, names);
    for (int i = 0; i < events->count; i++)
        events->at[i].optional = true;
}

struct event sampled_event(int argc, char **argv, unsigned long *iterations)
{
    static struct events events;
    static char any_machine[] = "perf::cpu-clock";
    char synopsis[128];
    snprintf(synopsis, sizeof synopsis, "%s [-n ITERATIONS] [-p PERIOD] [EVENT]",
             program_invocation_short_name);
    uint64_t period = 0;
    *iterations = DEFAULT_ITERATIONS;
    for (int option; (option = getopt(argc, argv, "n:p:h")) != -1;) {
        if (option == 'n')
            *iterations = parse_number(optarg, 1, ULONG_MAX);
        else if (option == 'p')
            period = parse_number(optarg, 1, INT64_MAX);
        else
            usage(option, synopsis);
    }
    add_events(&events, optind < argc ? argv[optind++] : any_machine);
    if (optind < argc || events.count > 1)
        usage('?', synopsis);
    struct perf_event_attr *attr = &events.at[0].attr;
    if (period || !attr->sample_period) { /* the name may have its own period= or freq= */
        attr->sample_period = period ? period : DEFAULT_PERIOD;
        attr->freq = 0;
    }
    return events.at[0];
}

/* The kernel takes any code, and another model's would count something else. */
static void refuse_other_model(const struct event *event)
{
    static const char *const variables[] = {"LIBPFM_FORCE_PMU", "LIBPFM_ENCODE_INACTIVE",
                                            "LIBPFM_PROC_CPUINFO", "PMUKIT_CPUID", "PMUKIT_HOST"};
    if (event->attr.type < PERF_TYPE_RAW)
        return;
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *value = getenv(variables[i]);
        if (value && *value)
            errx(1, "%s is not counted: with %s set, it may be another CPU's code", event->name,
                 variables[i]);
    }
}

static const char *advice(int failure)
{
    if (failure == EACCES || failure == EPERM)
        return " (see /proc/sys/kernel/perf_event_paranoid)";
    return failure == ENOENT ? " (this machine has no counter for it)" : "";
}

int open_event(struct event *event, pid_t pid, int cpu, int leader)
{
    struct perf_event_attr *attr = &event->attr;
    refuse_other_model(event);
    int fd = perf_event_open(attr, pid, cpu, leader, 0);
    if (fd < 0 && errno == EACCES && !attr->exclude_kernel) {
        struct perf_event_attr user = {.size = sizeof user};
        encode(event->name, PFM_PLM3, &user);
        attr->exclude_kernel = event->user_only = user.exclude_kernel;
        fd = perf_event_open(attr, pid, cpu, leader, 0);
    }
    int failure = errno;
    if (fd < 0 && !(event->optional && (failure == ENOENT || failure == EOPNOTSUPP)))
        errx(1, "cannot count %s: %s%s", event->name, strerror(failure), advice(failure));
    return fd;
}

void control(int fd, unsigned long request, int argument)
{
    if (fd >= 0 && ioctl(fd, request, argument))
        err(1, "cannot control a counter");
}

void print_count(const struct event *event, int fd)
{
    struct {
        uint64_t raw, enabled, running;
    } value = {0};
    if (fd >= 0 && read(fd, &value, sizeof value) < 0)
        err(1, "cannot read %s", event->name);
    if (!value.running) {
        printf("%20s %s\n", fd < 0 ? "not-supported" : "not-counted", event->name);
        return;
    }
    double share = (double)value.running / (double)value.enabled;
    if (value.running < value.enabled)
        printf("%20.0f %s (estimated from %.1f%% of the time)", (double)value.raw / share,
               event->name, 100 * share);
    else
        printf("%20" PRIu64 " %s", value.raw, event->name);
    puts(event->user_only ? " (user level only)" : "");
}

uint64_t parse_number(const char *text, uint64_t least, uint64_t most)
{
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (*text < '0' || *text > '9' || *end || errno || value < least || value > most)
        errx(2, "\"%s\" is not a number from %" PRIu64 " to %" PRIu64, text, least, most);
    return value;
}

void spin(unsigned long iterations)
{
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(iterations) : : "cc");
#elif defined(__x86_64__) || defined(__i386__)
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(iterations) : : "cc");
#else
    while (--iterations)
        __asm__ volatile("");
#endif
}

void usage(int option, const char *text)
{
    fprintf(option == 'h' ? stdout : stderr, "usage: %s\n", text);
    exit(option == 'h' ? 0 : 2);
}
