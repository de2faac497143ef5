/* Runs the same work in many threads at once. */
#ifndef PMK_TESTS_RACE_H
#define PMK_TESTS_RACE_H

#include <stdint.h>

enum { THREADS = 8 };

/* What each program defines. `start` opens its library, and is all that `PROGRAM start` does. */
int start(void);
void run(char **events);

#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
_Noreturn void fail(const char *condition, int line);

/* Each thread's work gives a digest of its answers, and all must give the same, which is returned.
 * `thread` counts from 0. */
uint64_t race(uint64_t (*work)(int thread));

/* Digests are added up, so that their order does not count. */
uint64_t digest(const char *text, uint64_t number);

#endif
