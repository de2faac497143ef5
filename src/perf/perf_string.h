/* Writes perf's spellings. */
#ifndef PMK_PERF_PERF_STRING_H
#define PMK_PERF_PERF_STRING_H

#include "context/device_bits.h"

/* The exclude bits for the levels that are not among `levels`. */
static inline uint32_t pmk_flags_of_levels(uint32_t levels)
{
    return (levels & PMK_LEVEL_USER ? 0 : PMK_PERF_EXCLUDE_USER) |
           (levels & PMK_LEVEL_KERNEL ? 0 : PMK_PERF_EXCLUDE_KERNEL) |
           (levels & PMK_LEVEL_HYPERVISOR ? 0 : PMK_PERF_EXCLUDE_HV);
}

static inline uint32_t pmk_levels_filtered_by(const struct pmk_device *device)
{
    return device->model                                          ? device->model->levels
           : device->kernel && pmk_filters_levels(device->kernel) ? PMK_PERF_LEVELS
                                                                  : 0;
}

/* Writes the letters for `perf`. They name the levels if these are not `implied`. */
void pmk_write_letters(struct pmk_text *text, const pmk_perf *perf, uint32_t implied);

/* With no modifiers. False if it has no access. */
bool pmk_write_breakpoint(struct pmk_text *text, const pmk_perf *perf);
#define PMK_BREAKPOINT_ACCESSES "rwx" /* from the low bit of bp_type up */

/* As pmk_perf_string(), with no null pointer. */
pmk_status pmk_write_perf_string(const pmk_context *context, const pmk_encoding *encoding,
                                 char *buffer, size_t size);

/* Makes perf's spelling the encoding's qualified string. What perf cannot say (a CPU, no level,
 * neither host nor guest) is added as terms. */
pmk_status pmk_name_as_perf(const pmk_context *context, pmk_encoding *encoding);

#endif
