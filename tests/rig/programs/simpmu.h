/* How a program on the rig makes the simulated counters count. */
#ifndef RIG_SIMPMU_H
#define RIG_SIMPMU_H

#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

/* Each enabled counter of this CPU gains its rate times the ticks of its privilege levels. */
static inline void tick(long user, long kernel)
{
    static _Thread_local int control = -1;
    if (control < 0)
        control = open("/proc/simpmu/control", O_WRONLY | O_CLOEXEC);
    char line[64];
    int length = snprintf(line, sizeof line, "tick %ld %ld\n", user, kernel);
    if (write(control, line, (size_t)length) != length)
        err(1, "/proc/simpmu/control");
}

static inline void move_to_cpu(int cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    if (sched_setaffinity(0, sizeof set, &set))
        err(1, "CPU %d", cpu);
}

#endif
