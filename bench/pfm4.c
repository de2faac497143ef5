/* Usage: pfm4 LIBRARY...
 * Times builds of libpfm.so.4 side by side, and prints a row for each task, with a column for each
 * library. A sample is a new process, the libraries take turns, and a figure is the least seen.
 * The strings are the unit masks that the last library lists for Skylake server. */
#include "timing.h"

#include <dlfcn.h>
#include <err.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum { SAMPLES = 41, MAX_LIBRARIES = 8, MAX_STRINGS = 4000 };

/* What a child process leaves for its parent. */
static struct {
    double result;
    int count;
    char strings[MAX_STRINGS][160];
} * box;

static struct {
    __typeof__(pfm_get_os_event_encoding) *encode;
    __typeof__(pfm_get_pmu_info) *pmu_info;
    __typeof__(pfm_get_event_info) *event_info;
    __typeof__(pfm_get_event_attr_info) *attr_info;
    __typeof__(pfm_get_event_next) *next;
} pfm;

static cpu_set_t all_cpus;

/* A short sample on a CPU that has just woken up runs slowly, which would favour a slow library. */
static void stay_on_one_cpu(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    if (sched_getaffinity(0, sizeof all_cpus, &all_cpus) || sched_setaffinity(0, sizeof one, &one))
        err(1, "cannot stay on one CPU");
}

static void start(const char *path, const char *pmu)
{
    if (pmu)
        setenv("LIBPFM_FORCE_PMU", pmu, 1);
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        errx(1, "%s", dlerror());
    pfm.encode = dlsym(library, "pfm_get_os_event_encoding");
    pfm.pmu_info = dlsym(library, "pfm_get_pmu_info");
    pfm.event_info = dlsym(library, "pfm_get_event_info");
    pfm.attr_info = dlsym(library, "pfm_get_event_attr_info");
    pfm.next = dlsym(library, "pfm_get_event_next");
    if (((int (*)(void))dlsym(library, "pfm_initialize"))())
        errx(1, "%s does not initialize", path);
}

static bool encodes(const char *string, bool named)
{
    char *name = NULL;
    struct perf_event_attr attr = {.size = sizeof attr};
    pfm_perf_encode_arg_t arg = {.attr = &attr, .fstr = named ? &name : NULL};
    bool done = !pfm.encode(string, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &arg);
    free(name);
    return done;
}

/* Returns how many attributes it saw. */
static int walk(pfm_pmu_t id, bool keep)
{
    int seen = 0;
    pfm_pmu_info_t pmu = {0};
    for (int idx = pfm.pmu_info(id, &pmu) ? -1 : pmu.first_event; idx != -1; idx = pfm.next(idx)) {
        pfm_event_info_t event = {0};
        pfm.event_info(idx, PFM_OS_NONE, &event);
        for (int i = 0; i < event.nattrs; i++, seen++) {
            pfm_event_attr_info_t it = {0};
            pfm.attr_info(idx, i, PFM_OS_NONE, &it);
            if (!keep || it.type != PFM_ATTR_UMASK || box->count == MAX_STRINGS)
                continue;
            snprintf(box->strings[box->count], sizeof *box->strings, "%s:%s:u", event.name,
                     it.name);
            box->count += encodes(box->strings[box->count], false);
        }
    }
    return seen;
}

static double collect(const char *path)
{
    start(path, "skx");
    return walk(PFM_PMU_INTEL_SKX, true);
}

static double first(const char *path, const char *string)
{
    double before = bench_now_ns();
    start(path, NULL);
    return encodes(string, false) ? (bench_now_ns() - before) / 1e3 : 0;
}

static double first_event(const char *path)
{
    return first(path, "task-clock");
}

static double first_tracepoint(const char *path)
{
    return first(path, "syscalls:sys_enter_write");
}

static double resident_kib(void)
{
    char text[4096] = "";
    FILE *status = fopen("/proc/self/status", "r");
    if (!status || !fread(text, 1, sizeof text - 1, status) || !strstr(text, "RssAnon:"))
        errx(1, "cannot read RssAnon");
    fclose(status);
    return strtod(strstr(text, "RssAnon:") + strlen("RssAnon:"), NULL);
}

static double private_memory(const char *path)
{
    double before = resident_kib();
    first_event(path);
    return resident_kib() - before;
}

static double rounds(int count, bool named)
{
    double before = bench_now_ns();
    for (int i = 0; i < count * box->count; i++)
        if (!encodes(box->strings[i % box->count], named))
            errx(1, "%s does not encode", box->strings[i % box->count]);
    return (bench_now_ns() - before) / count / box->count;
}

static void set_level(char letter)
{
    for (int i = 0; i < box->count; i++)
        box->strings[i][strlen(box->strings[i]) - 1] = letter;
}

/* Warms the library up on other strings, so that page faults are left out. */
static double seen_once(const char *path)
{
    start(path, "skx");
    set_level('k');
    rounds(1, false);
    set_level('u');
    return rounds(1, false);
}

static double warm(const char *path)
{
    seen_once(path);
    return rounds(5, false);
}

static double warm_named(const char *path)
{
    seen_once(path);
    return rounds(5, true);
}

/* Long enough for the threads to overlap, whatever the library's speed. */
static void *encode_for_a_while(void *done)
{
    for (double end = bench_now_ns() + 2e7; bench_now_ns() < end; *(double *)done += box->count)
        rounds(1, false);
    return NULL;
}

static double two_threads(const char *path)
{
    double done[2][16] = {{0}}; /* a cache line apart */
    pthread_t other;
    seen_once(path);
    double before = bench_now_ns();
    pthread_create(&other, NULL, encode_for_a_while, done[0]);
    encode_for_a_while(done[1]);
    pthread_join(other, NULL);
    return (bench_now_ns() - before) / (done[0][0] + done[1][0]);
}

static double enumerate(const char *path)
{
    int seen = 0;
    start(path, NULL);
    double before = bench_now_ns();
    for (int id = 0; id < PFM_PMU_MAX; id++)
        seen += walk((pfm_pmu_t)id, false);
    return (bench_now_ns() - before) / seen;
}

static double sample(double (*task)(const char *), const char *path)
{
    int status;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        if (task == two_threads)
            sched_setaffinity(0, sizeof all_cpus, &all_cpus);
        box->result = task(path);
        _exit(0);
    }
    if (waitpid(child, &status, 0) < 0 || status)
        exit(1);
    return box->result;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *title;
        double (*task)(const char *);
        int samples;
    } rows[] = {
        {"load, initialize, first event, us", first_event, 5 * SAMPLES},
        {"private memory, KiB", private_memory, 3},
        {"encode, ns", warm, SAMPLES},
        {"encode with the qualified string, ns", warm_named, SAMPLES},
        {"encode strings seen once, ns", seen_once, SAMPLES},
        {"encode on two threads, ns", two_threads, SAMPLES},
        {"enumerate, ns an attribute", enumerate, 5},
        {"load, first tracepoint, us (0: none)", first_tracepoint, SAMPLES},
    };
    if (argc < 2 || argc > MAX_LIBRARIES)
        errx(2, "usage: pfm4 LIBRARY...");
    box = mmap(NULL, sizeof *box, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (box == MAP_FAILED)
        err(1, "mmap");
    stay_on_one_cpu();
    sample(collect, argv[argc - 1]);
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        double least[MAX_LIBRARIES] = {0};
        for (int n = 0; n < rows[row].samples; n++) {
            for (int i = 1; i < argc; i++) {
                double result = sample(rows[row].task, argv[i]);
                least[i] = n && least[i] < result ? least[i] : result;
            }
        }
        printf("%-40s", rows[row].title);
        for (int i = 1; i < argc; i++)
            printf(" %12.0f", least[i]);
        putchar('\n');
    }
    return 0;
}
