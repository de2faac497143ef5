/* The info calls, for the PMUs of sysfs and for tracepoints. walk.c turns to them for a PMU or an
 * event that the tables lack. */
#ifndef PMK_API_KERNEL_WALK_H
#define PMK_API_KERNEL_WALK_H

#include "context/kernel.h"

/* The number of the event of `perf` whose modifiers a tracepoint takes, or -1. */
int pmk_tracepoint_model(const pmk_context *context);

pmk_status pmk_kernel_pmu_get(const pmk_context *context, int pmu, pmk_pmu_info *info);
pmk_status pmk_kernel_event_get(const pmk_context *context, int pmu, int event, pmk_dialect dialect,
                                pmk_event_info *info);
pmk_status pmk_kernel_umask_get(const pmk_context *context, int pmu, int event, int umask,
                                pmk_umask_info *info);
pmk_status pmk_kernel_modifier_get(const pmk_context *context, int pmu, int event,
                                   pmk_dialect dialect, int modifier, pmk_modifier_info *info);
pmk_status pmk_kernel_field_get(const pmk_context *context, const pmk_encoding *encoding, int field,
                                pmk_field_info *info);

#endif
