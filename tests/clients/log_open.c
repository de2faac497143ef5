/* A preload that prints the config of each raw event that a program opens, and opens the CPU clock
 * in its place, so that the program goes on where there is no PMU. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

long syscall(long number, ...) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
    void *words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, void *);
    va_end(arguments);
    struct perf_event_attr *attr = words[0], clock;
    if (number == SYS_perf_event_open && attr->type == PERF_TYPE_RAW) {
        fprintf(stderr, "raw config %llx\n", (unsigned long long)attr->config);
        clock = (struct perf_event_attr){.type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1};
        words[0] = &clock;
    }
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
