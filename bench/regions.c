/* Times a region's begin and end beside two bare reads of the same group, and beside PAPI's
 * regions. Then measures time and memory for many regions and threads.
 *
 * The library reads its environment once, so each measurement has a process of its own. */
#include "timing.h"

#include <dlfcn.h>
#include <err.h>
#include <ftw.h>
#include <linux/perf_event.h>
#include <pmukit/region.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EVENTS = 2, ROUNDS = 2001, PAIRS = 50, MAX_THREADS = 640 };

static char folder[] = "/tmp/pmukit-regions-XXXXXX";
static int leader = -1;
static int (*papi_begin)(const char *), (*papi_end)(const char *);
static long regions_each;

static void open_bare(void)
{
    const uint64_t configs[EVENTS] = {PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_PAGE_FAULTS_MIN};
    for (int i = 0; i < EVENTS; i++) {
        struct perf_event_attr attr = {.size = sizeof attr,
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = configs[i],
                                       .exclude_kernel = 1,
                                       .read_format = PERF_FORMAT_GROUP |
                                                      PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                      PERF_FORMAT_TOTAL_TIME_RUNNING};
        int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
        if (fd < 0)
            err(1, "perf_event_open");
        leader = i ? leader : fd;
    }
}

static bool load_papi(void)
{
    static const char *const names[] = {"libpapi.so", "libpapi.so.7.1", "libpapi.so.7.0"};
    void *library = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names && !library; i++)
        library = dlopen(names[i], RTLD_NOW);
    if (!library)
        return false;
    *(void **)&papi_begin = dlsym(library, "PAPI_hl_region_begin");
    *(void **)&papi_end = dlsym(library, "PAPI_hl_region_end");
    setenv("PAPI_EVENTS", "perf::PAGE-FAULTS,perf::MINOR-FAULTS", 1);
    setenv("PAPI_OUTPUT_DIRECTORY", folder, 1);
    return papi_begin && papi_end && !papi_begin("work") && !papi_end("work");
}

#define TIME(result, pairs, pair)                      \
    do {                                               \
        double start = bench_now_ns();                 \
        for (int n = 0; n < (pairs); n++)              \
            if (pair)                                  \
                errx(1, "%s failed", #pair);           \
        (result) = (bench_now_ns() - start) / (pairs); \
    } while (0)

static void time_off(long unused)
{
    (void)unused;
    double times[ROUNDS];
    unsetenv("PMUKIT_REGIONS");
    unsetenv("PMUKIT_EVENTS");
    for (int round = 0; round < ROUNDS; round++)
        TIME(times[round], 1000, pmk_region_begin("work") || pmk_region_end("work"));
    printf("begin and end, switched off: %.1f ns\n", bench_median(times, ROUNDS));
}

/* In short turns, so that all meet the same noise, and few turns lose the CPU. */
static void time_on(long unused)
{
    (void)unused;
    double bare[ROUNDS], ours[ROUNDS], papi[ROUNDS];
    uint64_t words[3 + EVENTS];
    bool has_papi = load_papi();
    open_bare();
    for (int round = 0; round < ROUNDS; round++) {
        TIME(bare[round], 2 * PAIRS, read(leader, words, sizeof words) <= 0);
        TIME(ours[round], PAIRS, pmk_region_begin("work") || pmk_region_end("work"));
        if (has_papi)
            TIME(papi[round], PAIRS, papi_begin("work") || papi_end("work"));
    }
    double bare_ns = 2 * bench_median(bare, ROUNDS), our_ns = bench_median(ours, ROUNDS);
    printf("begin and end: %.0f ns; two bare read()s: %.0f ns, %+.1f%%\n", our_ns, bare_ns,
           100 * (our_ns / bare_ns - 1));
    if (has_papi)
        printf("PAPI_hl_region_begin and _end: %.0f ns, %.2f times as long\n",
               bench_median(papi, ROUNDS), bench_median(papi, ROUNDS) / our_ns);
    else
        puts("The comparison with PAPI needs libpapi, and its perf_event component.");
}

static void *use_regions(void *unused)
{
    char name[32];
    for (long i = 0; i < regions_each; i++) {
        snprintf(name, sizeof name, "region %ld", i);
        if (pmk_region_begin(name) || pmk_region_end(name))
            errx(1, "a region failed");
    }
    return unused;
}

static void time_growth(long threads)
{
    pthread_t made[MAX_THREADS];
    double start = bench_now_ns();
    for (long i = 0; i < threads; i++)
        if (pthread_create(&made[i], NULL, use_regions, NULL) || pthread_join(made[i], NULL))
            errx(1, "no thread");
    if (pmk_regions_write(NULL))
        errx(1, "cannot write the file");
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%6ld regions in each of %3ld threads, with the file: %6.1f ms, %5.1f MB\n",
           regions_each, threads, (bench_now_ns() - start) / 1e6, (double)usage.ru_maxrss / 1024);
}

static void in_child(void (*measure)(long), long argument)
{
    int status;
    if (fork() == 0) {
        measure(argument);
        fflush(stdout);
        _exit(0);
    }
    if (wait(&status) < 0 || status)
        errx(1, "a measurement failed");
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *where)
{
    (void)about;
    (void)kind;
    (void)where;
    return remove(path);
}

int main(void)
{
    static const long sizes[][2] = {
        {1000, 1}, {10000, 1}, {100000, 1}, {10, 64}, {10, MAX_THREADS}};
    if (!mkdtemp(folder))
        err(1, "mkdtemp");
    setenv("PMUKIT_REGIONS", folder, 1);
    setenv("PMUKIT_EVENTS", "page-faults:u,minor-faults:u", 1);
    in_child(time_off, 0);
    in_child(time_on, 0);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        regions_each = sizes[i][0];
        in_child(time_growth, sizes[i][1]);
    }
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0;
}
