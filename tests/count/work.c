#include "work.h"

#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int null_fd, control_fd;
static size_t page_size;
static volatile uint32_t *watched;

static char *map(void *address, size_t size)
{
    char *memory = mmap(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED || (address && memory != address))
        err(1, "mmap");
    return memory;
}

void work_prepare(void)
{
    null_fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
    control_fd = open("/proc/simpmu/control", O_WRONLY | O_CLOEXEC);
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    watched = (uint32_t *)map((void *)WATCHED, page_size);
    watched[16] = 0;
}

/* The sanitizer's shadow memory would fault too. */
__attribute__((no_sanitize("address"))) static void faults(unsigned long count)
{
    char *memory = map(NULL, count * page_size);
    madvise(memory, count * page_size, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        ((volatile char *)memory)[i * page_size] = 1;
    munmap(memory, count * page_size);
}

static void writes(unsigned long count)
{
    while (count--)
        if (write(null_fd, "", 1) != 1)
            err(1, "write");
}

static void hits(unsigned long count)
{
    while (count--)
        *watched = 1;
}

__attribute__((noinline)) void work_loop(unsigned long rounds)
{
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(rounds) : : "cc");
#else
    while (rounds--)
        __asm__ volatile("");
#endif
}

static long waits_so_far(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* On a virtual CPU that is held up, a sleep can be over before the task has been switched out. */
static void sleeps(unsigned long count)
{
    while (count--) {
        long before = waits_so_far();
        do
            usleep(1000);
        while (waits_so_far() == before);
    }
}

static void spin(unsigned long ms)
{
    for (clock_t end = clock() + (clock_t)ms * (CLOCKS_PER_SEC / 1000); clock() < end;)
        work_loop(100000);
}

static void tick(unsigned long count)
{
    if (dprintf(control_fd, "tick %lu\n", count) < 0)
        err(1, "tick");
}

static void ticks(unsigned long ms)
{
    clock_t start = clock();
    for (unsigned long done = 0, due; done < ms * 1000; done = due) {
        due = (unsigned long)(clock() - start);
        due = due < ms * 1000 ? due : ms * 1000;
        tick(due - done);
    }
}

static void move(unsigned long cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    if (sched_setaffinity(0, sizeof set, &set))
        err(1, "cpu=%lu", cpu);
}

static void wait_for_line(unsigned long unused)
{
    (void)unused;
    char byte = '\n';
    if (write(STDOUT_FILENO, &byte, 1) != 1 || read(STDIN_FILENO, &byte, 1) < 0)
        err(1, "wait");
}

static void *do_plain(void *step)
{
    static const struct {
        const char *name;
        void (*run)(unsigned long amount);
    } kinds[] = {{"faults=", faults}, {"writes=", writes},    {"hits=", hits}, {"loop=", work_loop},
                 {"sleeps=", sleeps}, {"spin=", spin},        {"cpu=", move},  {"tick=", tick},
                 {"ticks=", ticks},   {"wait", wait_for_line}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        size_t length = strlen(kinds[i].name);
        if (strncmp(step, kinds[i].name, length) == 0) {
            kinds[i].run(strtoul((char *)step + length, NULL, 10));
            return NULL;
        }
    }
    errx(2, "unknown step %s", (char *)step);
}

static void in_thread(const char *step)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, do_plain, (void *)step) || pthread_join(thread, NULL))
        errx(1, "no thread");
}

static void in_child(const char *step)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        do_plain((void *)step);
        _exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0 || status)
        errx(1, "the child failed");
}

void work_do(const char *step)
{
    if (strncmp(step, "thread:", 7) == 0)
        in_thread(step + 7);
    else if (strncmp(step, "child:", 6) == 0)
        in_child(step + 6);
    else
        do_plain((void *)step);
}
