/* Finding the PMUs that Linux has for a name, a unit or a type of core. */
#ifndef PMK_CONTEXT_DEVICES_H
#define PMK_CONTEXT_DEVICES_H

#include "context/kernel.h"
#include "host/facts.h"

/* A PMU by its name in sysfs. It has a model, a description from the kernel, or both. */
struct pmk_device {
    char name[PMK_KERNEL_NAME_SIZE];
    int64_t type;
    int pmu; /* the model's box, else the kernel's PMU */
    const struct pmk_model *model;
    const struct pmk_kernel_pmu *kernel;
};

static inline bool pmk_is_core_device(const struct pmk_device *device)
{
    return device->model ? device->model->kind == PMK_KIND_CORE
                         : device->kernel && pmk_is_core_pmu(device->kernel);
}

/* Each walk calls `visit` until it fails, and sets `count` to the number of calls. */
typedef pmk_status pmk_device_visitor(void *state, const struct pmk_device *device);
struct pmk_device_walk {
    const pmk_context *context;
    pmk_device_visitor *visit;
    void *state;
    pmk_error *error; /* for a PMU whose description in sysfs cannot be read */
    size_t count;
};
/* The PMU of this name, or each box of the unit: "imc" is as good as "uncore_imc_*". */
pmk_status pmk_each_device(struct pmk_device_walk *walk, struct pmk_input name);
pmk_status pmk_each_device_with(struct pmk_device_walk *walk, struct pmk_input event);
/* Visits nothing unless the CPU has several kinds of core. */
pmk_status pmk_each_core_type(struct pmk_device_walk *walk);
/* The further kernel PMUs of the core model `pmu`, as where an Arm has one for each cluster. */
pmk_status pmk_each_further_core_pmu(struct pmk_device_walk *walk, int pmu);
/* If `pmu` is the last present box of its model, the kernel's boxes that the model does not
 * list. */
pmk_status pmk_each_further_box(struct pmk_device_walk *walk, int pmu);
/* The device that one of the context's PMUs is. False if Linux has no name for it. */
bool pmk_device_of(const pmk_context *context, int pmu, struct pmk_device *device);

/* The present box that the kernel calls `name`, or -1. */
int pmk_box_named(const pmk_context *context, const char *name);
/* The device that counts an encoding for `pmu`. A raw code goes to the first core PMU, and a box
 * that the data does not list gets the model of its unit. */
bool pmk_device_that_counts(const pmk_context *context, int pmu, struct pmk_device *device);

/* Whether the user chose this model, so that sysfs may tell of another CPU. */
static inline bool pmk_is_assumed(const pmk_context *context, const struct pmk_candidate *candidate)
{
    return !candidate || candidate->forced || pmk_host_is_imagined(&context->host);
}

/* Where the layout sends a field. It has no bits if the kernel sets that field itself. */
struct pmk_sysfs_format pmk_format_of(const struct pmk_model *model, const struct pmk_field *field);

#endif
