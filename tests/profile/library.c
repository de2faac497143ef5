#include "faults.h"

/* It comes first, so that the page of the code is mapped before in_library() starts. */
__attribute__((constructor)) static void load_code(void)
{
    __asm__ volatile("");
}

void in_library(volatile char *memory, long pages, long page_size)
{
    TOUCH(memory, pages); /* the line in the library */
}
