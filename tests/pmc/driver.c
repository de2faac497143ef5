/* Calls libpmc as its arguments say, and prints a line for each call:
 *
 *     pmc_driver configure 0 page-faults 0  start 0  touch 100  stop 0  value 0
 *
 * A failure prints "errno N". The event "hits" is a breakpoint on what `hit N` writes N times.
 * `fork N` runs the next N words in a child, and `thread N` in a thread. */
#include <errno.h>
#include <inttypes.h>
#include <pmc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

struct script {
    char **at, **end;
};

static volatile long target;

static const char *word(struct script *script)
{
    if (script->at == script->end)
        abort();
    return *script->at++;
}

static uint64_t number(struct script *script)
{
    return strtoull(word(script), NULL, 0);
}

static void report(int status, uint64_t value)
{
    if (status)
        printf("errno %d\n", errno);
    else
        printf("%" PRIu64 "\n", value);
}

static void report_name(const char *name)
{
    if (name)
        puts(name);
    else
        report(-1, 0);
}

static void configure(struct script *script)
{
    char hits[64];
    snprintf(hits, sizeof hits, "mem:0x%" PRIxPTR ":w:u", (uintptr_t)&target);
    int counter = (int)number(script);
    const char *name = word(script);
    name = !strcmp(name, "hits") ? hits : !strcmp(name, "null") ? NULL : name;
    report(pmc_configure_counter(counter, name, number(script), 0), 0);
}

static void get_value(int (*get)(int, uint64_t *), int counter)
{
    uint64_t value = 0;
    int status = get(counter, &value);
    report(status, value);
}

static void get_type(int counter)
{
    int type;
    if (pmc_get_counter_type(counter, &type))
        report(-1, 0);
    else
        printf("%d\n", type);
}

static void list(void)
{
    const struct pmc_event *event = pmc_get_counter_event_list();
    if (!event)
        report(-1, 0);
    for (; event && event->name; event++)
        printf("%s %d %s\n", event->name, event->val, pmc_get_counter_event_name(event->val));
}

static void pass_null(void)
{
    report(pmc_get_counter_type(0, NULL), 0);
    report(pmc_get_counter_value(0, NULL), 0);
    report(pmc_get_accumulated_counter_value(0, NULL), 0);
}

/* Faults on the same page each time, so that a sanitizer's shadow memory adds no faults. */
static void touch(uint64_t faults)
{
    static char *page;
    if (!page)
        page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (; faults; faults--) {
        *(volatile char *)page = 1;
        madvise(page, 1, MADV_DONTNEED);
    }
}

/* Counts, with nothing else, a loop that on arm64 is two instructions an iteration. */
static void measure_loop(struct script *script)
{
    int counter = (int)number(script);
    uint64_t left = number(script);
    int status = pmc_start_counter(counter);
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(left) : : "cc");
#else
    while (--left)
        __asm__ volatile("");
#endif
    report(status ? status : pmc_stop_counter(counter), 0);
}

static void *run(void *argument);

static void run_apart(struct script *script, int in_child)
{
    size_t count = number(script);
    struct script part = {script->at, script->at + count};
    script->at += count;
    fflush(stdout);
    pthread_t thread;
    int status;
    if (!in_child) {
        if (pthread_create(&thread, NULL, run, &part) || pthread_join(thread, NULL))
            abort();
    } else if (fork() == 0) {
        run(&part);
        _exit(fflush(stdout));
    } else if (wait(&status) < 0 || status) {
        abort();
    }
}

static void step(struct script *script, const char *name)
{
    if (!strcmp(name, "configure"))
        configure(script);
    else if (!strcmp(name, "start"))
        report(pmc_start_counter((int)number(script)), 0);
    else if (!strcmp(name, "stop"))
        report(pmc_stop_counter((int)number(script)), 0);
    else if (!strcmp(name, "value"))
        get_value(pmc_get_counter_value, (int)number(script));
    else if (!strcmp(name, "accumulated"))
        get_value(pmc_get_accumulated_counter_value, (int)number(script));
    else if (!strcmp(name, "counters"))
        printf("%d\n", pmc_get_num_counters());
    else if (!strcmp(name, "class"))
        printf("%d\n", pmc_get_counter_class());
    else if (!strcmp(name, "type"))
        get_type((int)number(script));
    else if (!strcmp(name, "class-name"))
        report_name(pmc_get_counter_class_name((int)number(script)));
    else if (!strcmp(name, "type-name"))
        report_name(pmc_get_counter_type_name((int)number(script)));
    else if (!strcmp(name, "event-name"))
        report_name(pmc_get_counter_event_name((pmc_evid_t)number(script)));
    else if (!strcmp(name, "list"))
        list();
    else if (!strcmp(name, "pass-null"))
        pass_null();
    else if (!strcmp(name, "touch"))
        touch(number(script));
    else if (!strcmp(name, "loop"))
        measure_loop(script);
    else if (!strcmp(name, "hit"))
        for (uint64_t left = number(script); left; left--)
            target = 1;
    else if (!strcmp(name, "fork") || !strcmp(name, "thread"))
        run_apart(script, name[0] == 'f');
    else if (strcmp(name, "system") != 0 || system(word(script)))
        abort();
}

static void *run(void *argument)
{
    struct script *script = argument;
    while (script->at < script->end)
        step(script, word(script));
    return NULL;
}

int main(int argc, char **argv)
{
    run(&(struct script){argv + 1, argv + argc});
    return 0;
}
