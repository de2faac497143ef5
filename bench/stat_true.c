/* Usage: stat_true PMUKIT
 * Times `pmukit stat -- true` beside `perf stat -- true`, from the spawn to the exit. */
#include "timing.h"

#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 201 };

static double time_stat(char *program)
{
    char *words[] = {program, "stat", "--", "true", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int status;
    double start = bench_now_ns();
    if (posix_spawnp(&child, program, &actions, NULL, words, environ) ||
        waitpid(child, &status, 0) < 0 || status)
        errx(1, "`%s stat -- true` failed", program);
    double ms = (bench_now_ns() - start) / 1e6;
    posix_spawn_file_actions_destroy(&actions);
    return ms;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        errx(2, "usage: stat_true PMUKIT");
    double perf[ROUNDS], ours[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        perf[round] = time_stat("perf");
        ours[round] = time_stat(argv[1]);
    }
    double perf_ms = bench_median(perf, ROUNDS), our_ms = bench_median(ours, ROUNDS);
    printf("stat -- true: perf %.2f ms, pmukit %.2f ms, %.1f times faster\n", perf_ms, our_ms,
           perf_ms / our_ms);
    return 0;
}
