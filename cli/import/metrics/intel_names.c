#include "import/metrics/intel_names.h"

#include "import/import.h"

static const struct {
    const char *theirs, *ours;
} constants[] = {
    {"HYPERTHREADING_ON", "#smt_on"},
    {"smt_on", "#smt_on"},
    {"#SMT_on", "#smt_on"},
    {"Num_CPUs", "#cpus"},
    {"system.sockets[0].cpus.count * system.socket_count", "#cpus"},
    {"SOCKET_COUNT", "#packages"},
    {"CORES_PER_SOCKET", "(#cores / #packages)"},
    {"CHAS_PER_SOCKET", "#chas_per_package"},
    {"SYSTEM_TSC_FREQ", "#tsc_hz"},
    {"duration_time", "duration_time"},
    {"DURATIONTIMEINSECONDS", "duration_time"},
    {"#DurationTimeInSeconds", "duration_time"},
    {"DURATIONTIMEINMILLISECONDS", "(1000 * duration_time)"},
};

char *import_intel_constant(const char *name)
{
    for (size_t i = 0; i < PMK_COUNT_OF(constants); i++)
        if (pmk_same_name(constants[i].theirs, name))
            return import_format("%s", constants[i].ours);
    return NULL;
}

char *import_intel_tsc(bool has_cpus_utilized)
{
    return import_format("%s", has_cpus_utilized ? "(#tsc_hz * duration_time)" : "TSC");
}

static const struct {
    const char *domain, *unit;
} units[] = {
    {"GB/sec", "GB/s"}, {"MB/sec", "MB/s"},    {"NanoSeconds", "ns"},
    {"Seconds", "s"},   {"Scaled_Slots", "%"}, {"Clocks_Latency", "cycles"},
};

const char *import_intel_unit(const char *domain)
{
    for (size_t i = 0; i < PMK_COUNT_OF(units); i++)
        if (pmk_same_name(units[i].domain, domain))
            return units[i].unit;
    return NULL;
}
