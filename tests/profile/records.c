/* profile_records FLAGS SCRIPT: samples the page faults of a shell script that it starts, and takes
 * records only when a wait tells it to. It prints each as a line, and last how it ended. */
#include <err.h>
#include <inttypes.h>
#include <pmukit/pmukit.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static pmk_error failure;

static void check(pmk_status status)
{
    if (status != PMK_OK)
        errx(1, "%s", failure.message);
}

static void print_time(const char *label)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    printf("%s %" PRIu64 "\n", label, (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
}

static void print_records(pmk_sampler *sampler)
{
    pmk_record it = {.size = sizeof it};
    while (check(pmk_sampler_next(sampler, &it, &failure)), it.kind != PMK_RECORD_NONE)
        printf("record %d %" PRIu64 " %d %d %d %" PRIu32 " %" PRIu64 " %" PRIu64 " %" PRIu64
               " %s\n",
               it.kind, it.time_ns, it.pid, it.tid, it.parent_pid, it.flags, it.ip, it.address,
               it.length, it.name ? it.name : "-");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    pmk_context *context;
    pmk_sampler *sampler;
    pmk_wakeup wakeup;
    pmk_count_options target = {.size = sizeof target, .target = PMK_TARGET_COMMAND};
    pmk_sample_options options = {
        .size = sizeof options, .period = 1, .flags = strtoul(argv[1], NULL, 10)};
    check(pmk_context_new(NULL, &context, &failure));
    check(pmk_sampler_open(context, "page-faults:u", &target, &options, &sampler, &failure));
    check(pmk_counters_start(pmk_sampler_counters(sampler), &failure));
    check(pmk_sampler_wait(sampler, 30, &wakeup, &failure));
    if (wakeup != PMK_WAKEUP_NONE)
        errx(1, "a wait gave %d before there was a command", wakeup);
    print_time("start");
    if (!fork()) {
        execl("/bin/sh", "sh", "-c", argv[2], (char *)NULL);
        _exit(127);
    }
    do {
        check(pmk_sampler_wait(sampler, -1, &wakeup, &failure));
        print_records(sampler);
    } while (wakeup != PMK_WAKEUP_ENDED);
    print_time("end");
    check(pmk_sampler_wait(sampler, -1, &wakeup, &failure));
    wait(NULL);
    pmk_sampler_close(sampler);
    pmk_context_free(context);
    return wakeup != PMK_WAKEUP_ENDED;
}
