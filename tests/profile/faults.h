/* Page faults of a known number, each in the function that asks for it. */
#ifndef FAULTS_H
#define FAULTS_H

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A macro, so that the faults happen in the caller's own code and on its line. */
#define TOUCH(memory, pages)           \
    for (long i = 0; i < (pages); i++) \
    (memory)[i * page_size] = 1

static inline volatile char *fresh_pages(long pages, long page_size)
{
    size_t size = (size_t)((pages + 1) * page_size);
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        abort();
    madvise(memory, size, MADV_NOHUGEPAGE);
    return memory;
}

void in_library(volatile char *memory, long pages, long page_size);

#endif
