/* What the calls that can fail share with the server that makes them fail. */
#ifndef PMK_TESTS_FAULTS_H
#define PMK_TESTS_FAULTS_H

#include <stdbool.h>

/* One run of the program. It lies in memory that the run shares with the server. */
struct run {
    long first, last; /* the calls that fail, counting from 1 */
    long calls;
    long blocks, mappings, descriptors; /* those that are held */
    long inheritable;                   /* descriptors that were opened without close-on-exec */
    bool returned;                      /* from main(), and not by exit() */
    char failed[32];                    /* the first call that was made to fail */
};

extern struct run *this_run;

#endif
