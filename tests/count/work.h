/* Pieces of work whose events are known exactly. A step is written KIND=AMOUNT:
 *
 *   faults=N  touches N fresh pages         writes=N  makes N write system calls
 *   hits=N    stores N times to WATCHED     loop=N    runs 2N instructions, on arm64
 *   sleeps=N  sleeps N times                spin=MS   uses MS milliseconds of CPU time
 *   cpu=N     moves to CPU N                wait      prints a line, then reads one
 *
 * On the x86 rig, tick=N makes N ticks, and ticks=MS one for each microsecond of MS milliseconds.
 *
 * "thread:" or "child:" before a step has a new thread or process do it. */
#ifndef PMK_TESTS_WORK_H
#define PMK_TESTS_WORK_H

/* Free in a process of any word size, also under AddressSanitizer. */
#define WATCHED 0x10000000

void work_prepare(void);

/* Exits if the step is unknown or fails. */
void work_do(const char *step);

/* The code that `loop` runs lies in the bytes from here on. */
void work_loop(unsigned long rounds);
enum { WORK_LOOP_BYTES = 64 };

#endif
