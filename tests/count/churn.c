/* Usage: churn THREADS [MORE]
 *
 * Makes THREADS threads and prints a line. Until it has read a line, it then makes up to MORE, one
 * after another. At last thread number n, from 1, stores n % 8 + 1 times to the address of work.h,
 * and the sum of these is printed. */
#include "work.h"

#include <err.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static sem_t go, done;

static void *run(void *step)
{
    while (sem_wait(&go))
        continue;
    work_do(step);
    sem_post(&done);
    return NULL;
}

static long make_thread(unsigned long number)
{
    static char steps[][8] = {"hits=1", "hits=2", "hits=3", "hits=4",
                              "hits=5", "hits=6", "hits=7", "hits=8"};
    pthread_t thread;
    pthread_attr_t how;
    pthread_attr_init(&how);
    pthread_attr_setstacksize(&how, 1 << 17);
    pthread_attr_setdetachstate(&how, PTHREAD_CREATE_DETACHED);
    if (pthread_create(&thread, &how, run, steps[number % 8]))
        errx(1, "no thread");
    pthread_attr_destroy(&how);
    return (long)(number % 8 + 1);
}

int main(int argc, char **argv)
{
    if (argc < 2)
        errx(2, "usage: churn THREADS [MORE]");
    unsigned long first = strtoul(argv[1], NULL, 10), count = 0;
    unsigned long most = first + (argc > 2 ? strtoul(argv[2], NULL, 10) : 0);
    long hits = 0;
    work_prepare();
    sem_init(&go, 0, 0);
    sem_init(&done, 0, 0);
    while (count < first)
        hits += make_thread(++count);
    dprintf(STDOUT_FILENO, "\n");
    while (!poll(&(struct pollfd){.events = POLLIN}, 1, count < most ? 0 : -1)) {
        hits += make_thread(++count);
        usleep(200);
    }
    for (unsigned long i = 0; i < count; i++)
        sem_post(&go);
    for (unsigned long i = 0; i < count; i++)
        while (sem_wait(&done))
            continue;
    dprintf(STDOUT_FILENO, "%ld\n", hits);
    return 0;
}
