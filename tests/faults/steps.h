/* A program of these tests prints each result. A call that fails is reported and made once more,
 * since a shortage that has passed must leave no trace. */
#ifndef PMK_TESTS_STEPS_H
#define PMK_TESTS_STEPS_H

#include <stdbool.h>
#include <stdio.h>

/* True if `failure`, an expression, is 0 the first or the second time. */
#define STEP(failure) (!report(#failure, (failure)) || !report(#failure, (failure)))

static inline bool report(const char *call, int failure)
{
    if (failure)
        fprintf(stderr, "%d from %s\n", failure, call);
    return failure;
}

#endif
