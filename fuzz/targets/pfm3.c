/* The arguments of libpfm.so.3. Input: a PMU, events, changes to the structs, and a name. */
#include "fuzz.h"

#include <perfmon/pfmlib_amd64.h>
#include <perfmon/pfmlib_i386_p6.h>
#include <perfmon/pfmlib_itanium.h>
#include <perfmon/pfmlib_itanium2.h>
#include <perfmon/pfmlib_montecito.h>

#define SIZES(name) sizeof(pfmlib_##name##_input_param_t), sizeof(pfmlib_##name##_output_param_t)

static const struct model {
    const char *cpuid;
    size_t in_size, out_size;
} models[] = {
    {"ia64:7", SIZES(ita)},
    {"ia64:31", SIZES(ita2)},
    {"ia64:32", SIZES(mont)},
    {"GenuineIntel-6-8-1", SIZES(i386_p6)},
    {"AuthenticAMD-15-41-2", SIZES(amd64)},
    {"AuthenticAMD-25-61-2", SIZES(amd64)},
    {"GenuineIntel-6-37-3", SIZES(amd64)},
    {"ia64:99", 1, 1},
};

static const struct model *start(uint64_t choice)
{
    static const struct model *started;
    const struct model *model = &models[choice % PMK_COUNT_OF(models)];
    if (model != started) {
        setenv("PMUKIT_CPUID", model->cpuid, 1);
        CHECK(pfm_initialize() == PFMLIB_SUCCESS, "%s", model->cpuid);
    }
    return started = model;
}

static bool succeeded(int result)
{
    CHECK(result <= 0 && result > PFMLIB_ERR_NOMEM, "%d", result);
    return !result;
}

static void take_event(struct input *input, pfmlib_event_t *event)
{
    unsigned events, masks = 0;
    pfm_get_num_events(&events);
    *event = (pfmlib_event_t){.event = (unsigned)take_number(input, 2) % events};
    pfm_get_num_event_masks(event->event, &masks);
    for (uint64_t left = masks ? take_number(input, 1) % 4 : 0; left; left--)
        event->unit_masks[event->num_masks++] = (unsigned)take_number(input, 1) % masks;
}

static void check_registers(const pfmlib_input_param_t *in, const pfmlib_output_param_t *out)
{
    pfmlib_regmask_t implemented, used = {{0}};
    pfm_get_impl_pmcs(&implemented);
    CHECK(out->pfp_pmd_count >= in->pfp_event_count, "%u counters", out->pfp_pmd_count);
    for (unsigned i = 0; i < out->pfp_pmc_count; i++) {
        unsigned number = out->pfp_pmcs[i].reg_num;
        CHECK(pfm_regmask_isset(&implemented, number), "PMC %u", number);
        CHECK(!pfm_regmask_isset(&in->pfp_unavail_pmcs, number), "PMC %u", number);
    }
    for (unsigned i = 0; i < in->pfp_event_count; i++) {
        CHECK(!pfm_regmask_isset(&used, out->pfp_pmds[i].reg_num), "event %u", i);
        pfm_regmask_set(&used, out->pfp_pmds[i].reg_num);
    }
}

static void dispatch(struct input *input, const struct model *model, uint64_t choices)
{
    static pfmlib_input_param_t in;
    static pfmlib_output_param_t out;
    enum { MOST_EVENTS = 16 };
    size_t head = offsetof(pfmlib_input_param_t, pfp_events[MOST_EVENTS]);
    memset(&in, 0, head);
    memset(&in.pfp_unavail_pmcs, 0, sizeof in.pfp_unavail_pmcs);
    in.pfp_dfl_plm = PFM_PLM3;
    in.pfp_event_count = choices % MOST_EVENTS;
    for (unsigned i = 0; i < in.pfp_event_count; i++)
        take_event(input, &in.pfp_events[i]);
    void *model_in = allocate(model->in_size), *model_out = allocate(model->out_size);
    take_changes(input, model_in, model->in_size);
    take_changes(input, &in, head);
    take_changes(input, &in.pfp_unavail_pmcs, sizeof in.pfp_unavail_pmcs);
    if (succeeded(pfm_dispatch_events(&in, choices & 16 ? NULL : model_in, &out,
                                      choices & 32 ? NULL : model_out)))
        check_registers(&in, &out);
    free(model_in);
    free(model_out);
}

static void find(const char *text)
{
    pfmlib_event_t event = {0}, again = {0};
    char name[PMK_MAX_STRING];
    unsigned number;
    if (succeeded(pfm_find_event(text, &number)))
        CHECK(!pfm_get_event_name(number, name, sizeof name), "%s", text);
    if (!succeeded(pfm_find_full_event(text, &event)) ||
        !succeeded(pfm_get_full_event_name(&event, name, sizeof name)))
        return;
    CHECK(!pfm_find_full_event(name, &again) && again.event == event.event, "%s, %s", text, name);
}

static void describe(struct input *input)
{
    pfmlib_event_t event;
    take_event(input, &event);
    take_changes(input, &event, sizeof event);
    size_t size = take_number(input, 1);
    char *name = allocate(size), *description = NULL, *text = take_string(input);
    unsigned number;
    int code;
    if (succeeded(pfm_get_full_event_name(&event, name, size)))
        find(name);
    if (succeeded(pfm_get_event_mask_name(event.event, event.unit_masks[0], name, size)))
        CHECK(strlen(name) < size, "%s", name);
    succeeded(pfm_get_event_name(event.event, name, size));
    succeeded(pfm_get_pmu_name(name, (int)size));
    succeeded(pfm_get_event_code_counter(event.event, event.plm, &code));
    succeeded(pfm_find_event_bycode_next((int)event.plm, event.event, &number));
    succeeded(pfm_find_event_mask(event.event, text, &number));
    succeeded(pfm_get_event_mask_description(event.event, event.unit_masks[0], &description));
    pfm_ita_is_ear(event.event), pfm_ita2_is_btb(event.event), pfm_mont_is_etb(event.event);
    find(text);
    free(description);
    free(name);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    const struct model *model = start(take_number(&input, 1));
    uint64_t choices = take_number(&input, 1);
    if (choices & 128)
        describe(&input);
    else
        dispatch(&input, model, choices);
    return 0;
}
