/* Takes the place of a program's main(). For each line "FIRST LAST" of its input, it runs the
 * program in a child with these calls failing, and prints a line that says how it went. The child's
 * output goes to the files "stdout" and "stderr". */
#include "faults.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_DESCRIPTORS = 128, MOST_SECONDS = 60 };

int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);
int __real_fcntl64(int fd, int command, long value);

static long count_descriptors(void)
{
    long count = 0;
    for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
        count += __real_fcntl64(fd, F_GETFD, 0) >= 0;
    return count;
}

static void redirect(int fd, const char *path, int flags)
{
    if (flags & O_CREAT) /* some file systems write a file out when it is truncated */
        unlink(path);
    int opened = open(path, flags, 0600);
    if (opened < 0 || dup2(opened, fd) < 0)
        abort();
    close(opened);
}

static _Noreturn void run_program(struct run *run, int argc, char **argv)
{
    redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    redirect(STDOUT_FILENO, "stdout", O_WRONLY | O_CREAT);
    redirect(STDERR_FILENO, "stderr", O_WRONLY | O_CREAT);
    alarm(MOST_SECONDS);
    long before = count_descriptors();
    this_run = run;
    int status = __real_main(argc, argv);
    run->descriptors = count_descriptors() - before;
    run->returned = true;
    fflush(NULL);
    _exit(status);
}

int __wrap_main(int argc, char **argv)
{
    struct run *run =
        mmap(NULL, sizeof *run, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (long first, last; run != MAP_FAILED && scanf("%ld %ld", &first, &last) == 2;) {
        *run = (struct run){.first = first, .last = last, .failed = "-"};
        int status;
        pid_t child = fork();
        if (child == 0)
            run_program(run, argc, argv);
        if (child < 0 || waitpid(child, &status, 0) != child)
            return 1;
        printf("%s %d %d %ld %ld %ld %ld %ld\n", run->failed,
               WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), run->returned,
               run->calls, run->blocks, run->mappings, run->descriptors, run->inheritable);
        fflush(stdout);
    }
    return 0;
}
