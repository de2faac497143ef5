/* A user's program. Each of the files beside this one uses one library, and prints one line. */
#include <stdio.h>

__attribute__((weak)) void use_pmukit(void), use_pfm(void), use_pfm3(void), use_pmc(void);
