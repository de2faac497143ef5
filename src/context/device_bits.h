/* A device's fields, and the registers behind the words of perf_event_attr. */
#ifndef PMK_CONTEXT_DEVICE_BITS_H
#define PMK_CONTEXT_DEVICE_BITS_H

#include "context/devices.h"

enum { PMK_PERF_LEVELS = PMK_LEVEL_USER | PMK_LEVEL_KERNEL | PMK_LEVEL_HYPERVISOR };

bool pmk_device_field(const struct pmk_device *device, struct pmk_input name,
                      struct pmk_sysfs_format *format, unsigned *registers);
/* The name of field number `n`, or NULL past the last. */
const char *pmk_device_field_name(const struct pmk_device *device, size_t n);
bool pmk_layout_fits(const struct pmk_model *model, const struct pmk_sysfs_pmu *sysfs);
/* The bits of the model's registers that perf_event_attr's `words` stand for. */
void pmk_words_to_bits(const struct pmk_model *model, const uint64_t *words,
                       uint64_t bits[PMK_WORDS]);
/* Sets the encoding's PMU and codes from its `perf`, `levels` and `registers`. */
void pmk_set_codes(const pmk_context *context, const struct pmk_device *device,
                   pmk_encoding *encoding);
/* Turns an encoding of `perf` or `perf_raw` into one for this core type. */
void pmk_bind_to_core_type(const pmk_context *context, const struct pmk_device *device,
                           pmk_encoding *encoding);

#endif
