#include "race.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_barrier_t gate;

struct racer {
    pthread_t thread;
    int number;
    uint64_t (*work)(int thread);
    uint64_t result;
};

void fail(const char *condition, int line)
{
    fprintf(stderr, "line %d: not true: %s\n", line, condition);
    abort();
}

uint64_t digest(const char *text, uint64_t number)
{
    for (number++; text && *text; text++)
        number = (number ^ (unsigned char)*text) * 0x100000001b3;
    return number;
}

static void *take_part(void *argument)
{
    struct racer *racer = argument;
    pthread_barrier_wait(&gate);
    racer->result = racer->work(racer->number);
    return NULL;
}

uint64_t race(uint64_t (*work)(int thread))
{
    struct racer racers[THREADS];
    EXPECT(!pthread_barrier_init(&gate, NULL, THREADS));
    for (int i = 0; i < THREADS; i++) {
        racers[i] = (struct racer){.number = i, .work = work};
        EXPECT(!pthread_create(&racers[i].thread, NULL, take_part, &racers[i]));
    }
    for (int i = 0; i < THREADS; i++) {
        EXPECT(!pthread_join(racers[i].thread, NULL));
        EXPECT(racers[i].result == racers[0].result);
    }
    pthread_barrier_destroy(&gate);
    return racers[0].result;
}

int main(int argc, char **argv)
{
    /* Not exit(), since a leak checker cannot inspect a set-uid process. */
    if (argc == 2 && !strcmp(argv[1], "start"))
        _exit(start() != 0);
    run(argv + 1);
    return 0;
}
