/* The kernel's own descriptions of its PMUs and tracepoints, read into memory. */
#ifndef PMK_HOST_SYSFS_H
#define PMK_HOST_SYSFS_H

#include "host/exhaustion.h"

#include <string.h>

enum { PMK_CONFIG_WORDS = 4, PMK_FILE_NAME_SIZE = 256, PMK_MAX_FOLDER_NAMES = 100000 };

/* The names in a folder, sorted so that "imc_2" comes before "imc_10". */
struct pmk_names {
    char **items;
    size_t count;
};

/* Keeps the names that pmk_is_kernel_name() accepts. Returns 0 or an errno. */
int pmk_host_list_names(const struct pmk_host *host, const char *path, struct pmk_names *names);
void pmk_names_free(struct pmk_names *names);

/* Frees the names that are not wanted. */
void pmk_names_filter(struct pmk_names *names, pmk_name_visitor *wanted, void *state);

/* Whether a name fits the `length` bytes of a pattern with * and ?, in any letter case. */
bool pmk_name_fits(const char *pattern, size_t length, const char *name);

/* Whether the PMU `name` fits a pattern as perf has it: whole, or without "uncore_" before it, or
 * without the number of its box. So "imc" and "uncore_imc_*" both fit "uncore_imc_3". */
bool pmk_unit_has_box(const char *pattern, size_t length, const char *name);

/* Whether `name` fits one of the comma-separated `patterns`, in which % is a decimal number. */
bool pmk_name_fits_numbered(const char *patterns, const char *name);

/* The index of a name: the exact one, else the first that differs only in letter case; or -1. */
int pmk_names_find(const struct pmk_names *names, const char *bytes, size_t length);

/* Whether this could name a PMU, an event, a field or a tracepoint. No such name leaves a
 * folder. */
bool pmk_is_kernel_name(const char *bytes, size_t length);

extern const char pmk_config_names[PMK_CONFIG_WORDS][8];

/* A file of `format/`. A field that we cannot read, or that lies in an unknown word, has no
 * bits. */
struct pmk_sysfs_format {
    int word; /* 0 for config, 1 for config1, ... */
    uint64_t mask;
};

/* A file of `events/`. */
struct pmk_sysfs_event {
    char *terms;      /* "event=0x04,umask=0x03"; NULL if it or its scale cannot be read */
    char *unit;       /* or NULL */
    double scale;     /* 1 if it has none */
    bool snapshot;    /* a reading is a level, such as bytes in use, and not a running count */
    bool per_package; /* every CPU of a package reads the same counter */
};

struct pmk_sysfs_pmu {
    int64_t type;
    char *cpus;  /* or NULL */
    bool shared; /* `cpus` came from a cpumask file: it counts for more than one CPU */
    struct pmk_names format_names, event_names;
    struct pmk_sysfs_format *formats;
    struct pmk_sysfs_event *events;
};

/* Returns 0 or an errno: ENOENT if there is no such PMU, EINVAL if its type is no number. */
int pmk_sysfs_pmu_read(const struct pmk_host *host, const char *name, struct pmk_sysfs_pmu *pmu);
void pmk_sysfs_pmu_free(struct pmk_sysfs_pmu *pmu);

/* The CPUs to open a PMU on, as a string to free, or NULL if it names none. Returns 0 or an
 * errno. */
int pmk_sysfs_read_cpus(const struct pmk_host *host, const char *name, char **cpus, bool *shared);

/* Linux calls a machine's only core PMU "cpu". Those of a hybrid x86 are "cpu_" and the type of
 * core. The first of them and "cpu" have PERF_TYPE_RAW, so that raw codes reach them. */
#define PMK_SOLE_CORE_PMU "cpu"
#define PMK_BIG_CORE_PMU "cpu_core"

static inline bool pmk_names_a_core_type(const char *pmu)
{
    return !strncmp(pmu, "cpu_", 4);
}

static inline bool pmk_has_raw_type(const char *pmu)
{
    return !strcmp(pmu, PMK_SOLE_CORE_PMU) || !strcmp(pmu, PMK_BIG_CORE_PMU);
}

/* Whether a PMU's events/ has this name, in any letter case. */
bool pmk_sysfs_has_event(const struct pmk_host *host, const char *pmu, const char *bytes,
                         size_t length);

/* The core PMUs that each cover some of the CPUs, by type; none where one `cpu` covers all. */
int pmk_sysfs_list_cores(const struct pmk_host *host, struct pmk_names *names);

/* Whether one of the PMU's named events is "event=CODE". */
bool pmk_sysfs_lists_code(const struct pmk_sysfs_pmu *sysfs, uint64_t code);

#endif
