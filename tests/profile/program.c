/* profiled PAGES [STEP]...: makes 3 * PAGES page faults in itself and PAGES in its library, once
 * for each step, or once if there is none. The steps: here, thread, child; `wait` reads a line
 * first. */
#include "faults.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

static long pages, size;

__attribute__((noinline)) static void in_program(volatile char *memory, long count, long page_size)
{
    TOUCH(memory, count); /* the line in the program */
}

__attribute__((noinline)) static void *both(void *unused)
{
    volatile char *memory = fresh_pages(4 * pages, size);
    in_program(memory, 3 * pages, size);
    in_library(memory + 3 * pages * size, pages, size);
    munmap((void *)memory, (size_t)(4 * pages * size));
    return unused;
}

/* A new thread or child first faults on its stack, and on code that it has not run yet. */
static void *warm_up_and_run(void *unused)
{
    volatile char stack[2048];
    for (size_t i = 0; i < sizeof stack; i++)
        stack[i] = 0;
    return both(unused);
}

int main(int argc, char **argv)
{
    pages = strtol(argv[1], NULL, 10);
    size = sysconf(_SC_PAGESIZE);
    for (int i = 2; i < argc || i == 2; i++) {
        const char *step = i < argc ? argv[i] : "here";
        pthread_t thread;
        if (!strcmp(step, "wait") && (puts("ready") < 0 || fflush(stdout) || getchar() == EOF))
            return 1;
        if (!strcmp(step, "thread"))
            pthread_create(&thread, NULL, warm_up_and_run, NULL), pthread_join(thread, NULL);
        else if (strcmp(step, "child") != 0)
            warm_up_and_run(NULL);
        else if (fork())
            wait(NULL);
        else
            _exit(warm_up_and_run(NULL) != NULL);
    }
    return 0;
}
