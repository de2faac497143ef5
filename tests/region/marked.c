/* Usage: marked STEP...
 *
 * Does the steps, and prints the status of each call of a region that fails. A step is one of
 * work.h, in which a last # stands for the thread's number from 1, or:
 *
 *   +NAME, -NAME  begins, ends a region        threads=N  N threads do the rest, and are joined
 *   many=N        N regions, one after another  detach     a thread does the rest, while main exits
 *   deep=N        N regions inside one another  fork       a child does the rest, then the parent
 *   malloc=N      touches N KiB from malloc(), and frees them
 *   write, _exit, chdir, close, locale          as the C calls of these names */
#include "work.h"

#include <err.h>
#include <locale.h>
#include <pmukit/region.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_THREADS = 1000 };

struct job {
    char **steps;
    int number;
    sem_t *done; /* for a thread that never exits */
    pthread_t thread;
};

static void *run(void *argument);

static void check(pmk_status status)
{
    if (status != PMK_OK)
        dprintf(STDOUT_FILENO, "%s\n", pmk_status_name(status));
}

static bool has_number(const char *step, const char *prefix, long *number)
{
    bool has = strncmp(step, prefix, strlen(prefix)) == 0;
    *number = has ? strtol(step + strlen(prefix), NULL, 10) : 0;
    return has;
}

static void run_threads(char **steps, long count, sem_t *done)
{
    static struct job jobs[MAX_THREADS];
    for (int i = 0; i < count && i < MAX_THREADS; i++) {
        jobs[i] = (struct job){.steps = steps, .number = i + 1, .done = done};
        if (pthread_create(&jobs[i].thread, NULL, run, &jobs[i]))
            errx(1, "no thread");
    }
    for (int i = 0; i < count && i < MAX_THREADS; i++)
        if (done ? sem_wait(done) : pthread_join(jobs[i].thread, NULL))
            errx(1, "lost a thread");
}

static void many(long count)
{
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "r%ld", i);
        check(pmk_region_begin(name));
        check(pmk_region_end(name));
    }
}

static void deep(long count)
{
    for (long i = 0; i < 2 * count; i++)
        check(i < count ? pmk_region_begin("r") : pmk_region_end("r"));
}

static void use_heap(long kib)
{
    volatile char *block = malloc((size_t)kib << 10);
    for (long i = 0; block && i < kib; i++)
        block[i << 10] = 1;
    free((char *)block);
}

static void do_work(const char *step, int number)
{
    char text[64] = "";
    size_t length = strnlen(step, sizeof text - 1);
    memcpy(text, step, length);
    if (length && text[length - 1] == '#')
        text[length - 1] = (char)('0' + number);
    work_do(text);
}

static bool do_call(const char *step)
{
    if (strcmp(step, "_exit") == 0)
        _exit(0);
    if (strcmp(step, "write") == 0)
        check(pmk_regions_write(NULL));
    else if (strcmp(step, "chdir") == 0)
        return chdir("/") == 0;
    else if (strcmp(step, "locale") == 0)
        return setlocale(LC_NUMERIC, "") != NULL;
    else if (strcmp(step, "fork") == 0)
        return fork() == 0 || wait(NULL) > 0;
    else if (strcmp(step, "close") == 0)
        for (int fd = 3; fd < 100; fd++)
            close(fd);
    else
        return false;
    return true;
}

static void *run(void *argument)
{
    static sem_t done;
    const struct job *job = argument;
    for (char **step = job->steps; *step; step++) {
        long count;
        bool detach = strcmp(*step, "detach") == 0;
        if (has_number(*step, "threads=", &count) || (detach && !sem_init(&done, 0, 0))) {
            run_threads(step + 1, detach ? 1 : count, detach ? &done : NULL);
            break;
        }
        if (**step == '+' || **step == '-')
            check((**step == '+' ? pmk_region_begin : pmk_region_end)(*step + 1));
        else if (has_number(*step, "many=", &count))
            many(count);
        else if (has_number(*step, "deep=", &count))
            deep(count);
        else if (has_number(*step, "malloc=", &count))
            use_heap(count);
        else if (!do_call(*step))
            do_work(*step, job->number);
    }
    while (job->done && !sem_post(job->done))
        pause();
    return NULL;
}

int main(int argc, char **argv)
{
    (void)argc;
    work_prepare();
    run(&(struct job){.steps = argv + 1, .number = 1});
    return 0;
}
