/* The kernel's tracepoints. Each call returns 0 or an errno: ENOENT if there is no such thing. */
#ifndef PMK_HOST_TRACEFS_H
#define PMK_HOST_TRACEFS_H

#include "host/sysfs.h"

/* After a failure, `names` is empty. */
int pmk_list_subsystems(const struct pmk_host *host, struct pmk_names *names);
int pmk_list_tracepoints(const struct pmk_host *host, const char *subsystem,
                         struct pmk_names *names);

/* Its perf_event_attr.config. */
int pmk_read_tracepoint(const struct pmk_host *host, const char *subsystem, const char *name,
                        uint64_t *id);

/* Sets the error for a failure to reach tracefs itself, and gives its code. */
pmk_status pmk_explain_tracefs(int failure, pmk_error *error);

#endif
