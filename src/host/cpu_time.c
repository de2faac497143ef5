#include "host/cpu_time.h"

#ifdef __linux__
#include "host/host.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static uint64_t ticks_to_ns(uint64_t ticks)
{
    return ticks * (1000000000 / (uint64_t)sysconf(_SC_CLK_TCK));
}

struct pmk_cpu_time pmk_task_time(int id, bool one_thread, bool children)
{
    char path[64], text[2048];
    if (one_thread)
        snprintf(path, sizeof path, "/proc/%d/task/%d/stat", id, id);
    else
        snprintf(path, sizeof path, "/proc/%d/stat", id);
    /* The task's name comes first, in brackets, and may hold any character. */
    const char *rest =
        pmk_host_read(&(struct pmk_host){0}, path, text, sizeof text) ? NULL : strrchr(text, ')');
    uint64_t user, system, child_user, child_system;
    /* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers */
    if (!rest || sscanf(rest,
                        ") %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %" SCNu64 " %" SCNu64
                        " %" SCNu64 " %" SCNu64,
                        &user, &system, &child_user, &child_system) != 4)
        return (struct pmk_cpu_time){0};
    return (struct pmk_cpu_time){ticks_to_ns(user + (children ? child_user : 0)),
                                 ticks_to_ns(system + (children ? child_system : 0)), true};
}

void pmk_cpu_times(struct pmk_cpu_time *times, size_t count)
{
    memset(times, 0, count * sizeof *times);
    FILE *file = fopen("/proc/stat", "re");
    if (!file)
        return;
    char line[512];
    while (fgets(line, sizeof line, file) && strncmp(line, "cpu", 3) == 0) {
        uint64_t cpu, user, nice, system, irq, soft_irq;
        /* The first line, which has no number, is the sum. */
        /* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers */
        if (line[3] != ' ' &&
            sscanf(line,
                   "cpu%" SCNu64 " %" SCNu64 " %" SCNu64 " %" SCNu64 " %*s %*s %" SCNu64
                   " %" SCNu64,
                   &cpu, &user, &nice, &system, &irq, &soft_irq) == 6 &&
            cpu < count)
            times[cpu] = (struct pmk_cpu_time){ticks_to_ns(user + nice),
                                               ticks_to_ns(system + irq + soft_irq), true};
    }
    fclose(file);
}

struct pmk_cpu_time pmk_cgroup_time(int folder)
{
    char text[256] = "";
    int fd = openat(folder, "cpu.stat", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return (struct pmk_cpu_time){0};
    uint64_t user_us = 0, system_us = 0;
    bool known = read(fd, text, sizeof text - 1) > 0 &&
                 /* NOLINTNEXTLINE(cert-err34-c): the kernel wrote these numbers */
                 sscanf(text, "usage_usec %*s user_usec %" SCNu64 " system_usec %" SCNu64, &user_us,
                        &system_us) == 2;
    close(fd);
    return (struct pmk_cpu_time){user_us * 1000, system_us * 1000, known};
}
#endif
