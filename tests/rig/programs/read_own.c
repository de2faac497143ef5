/* read_own EVENT...
 *
 * Counts for its own thread through the library, and reads while the counters run: after 255 ticks
 * and after 510 more. Prints a line for each read, with each event's count and whether it came from
 * RDPMC. */
#include "simpmu.h"

#include <inttypes.h>
#include <pmukit/pmukit.h>

enum { MOST = 16 };

int main(int argc, char **argv)
{
    pmk_context *context;
    pmk_counters *counters;
    pmk_value values[MOST];
    pmk_error error;
    size_t count = (size_t)argc - 1;
    move_to_cpu(0);
    if (pmk_context_new(NULL, &context, &error) ||
        pmk_counters_open(context, (const char *const *)argv + 1, count, NULL, &counters, &error) ||
        pmk_counters_start(counters, &error))
        errx(1, "%s", error.message);
    for (long ticks = 255; ticks <= 510; ticks += 255) {
        tick(ticks, 0);
        if (pmk_counters_read(counters, values, MOST, &error))
            errx(1, "%s", error.message);
        for (size_t i = 0; i < count; i++)
            printf("%" PRIu64 ":%s%c", values[i].count,
                   values[i].flags & PMK_VALUE_USER_READ ? "rdpmc" : "kernel",
                   i + 1 < count ? ' ' : '\n');
    }
    return 0;
}
