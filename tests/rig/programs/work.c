/* work [-l LOG] [-ms N] CPU:USER[:KERNEL]...
 *
 * Moves to each CPU in turn and ticks there, and appends /proc/simpmu/last to LOG. With -ms it
 * ticks for every microsecond of N ms of CPU time on each, and logs "rounds CPU MICROSECONDS". The
 * log of a run ends with the line "end". */
#include "simpmu.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static long cpu_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static long tick_for(long microseconds, long user, long kernel)
{
    long start = cpu_microseconds(), done = 0;
    for (long passed; (passed = cpu_microseconds() - start) < microseconds; done = passed)
        tick(user * (passed - done), kernel * (passed - done));
    return done;
}

static void log_counters(FILE *log)
{
    FILE *last = fopen("/proc/simpmu/last", "r");
    if (!last)
        err(1, "/proc/simpmu/last");
    for (char line[256]; fgets(line, sizeof line, last);)
        fputs(line, log);
    fclose(last);
}

static void work(const char *step, long milliseconds, FILE *log)
{
    int cpu;
    long user, kernel = 0;
    if (sscanf(step, "%d:%ld:%ld", &cpu, &user, &kernel) < 2)
        errx(2, "expected CPU:USER[:KERNEL], not %s", step);
    move_to_cpu(cpu);
    if (milliseconds) {
        long rounds = tick_for(milliseconds * 1000, user, kernel);
        if (log)
            fprintf(log, "rounds %d %ld\n", cpu, rounds);
    } else {
        tick(user, kernel);
        if (log)
            log_counters(log);
    }
}

int main(int argc, char **argv)
{
    FILE *log = NULL;
    long milliseconds = 0;
    int i = 1;
    for (; i + 1 < argc && argv[i][0] == '-'; i += 2) {
        if (!strcmp(argv[i], "-ms"))
            milliseconds = atol(argv[i + 1]);
        else if (log || !(log = fopen(argv[i + 1], "a")))
            err(1, "%s", argv[i + 1]);
    }
    for (; i < argc; i++)
        work(argv[i], milliseconds, log);
    return log && (fputs("end\n", log) < 0 || fclose(log));
}
