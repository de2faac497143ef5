/* The arguments of libpfm.so.4. Input: a machine, a call, its numbers, and an event string. */
#include "fuzz.h"

#include <perfmon/pfmlib_perf_event.h>

enum { HEAD = 12, MOST_SIZE = 256 };

struct call {
    uint64_t choices;
    int levels, index, attribute;
    pfm_os_t os;
    size_t size, other_size;
    char *text;
};

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    return mutate_event(machine(size ? data[0] & 1 : 0), HEAD, data, size, room, seed);
}

static void start(uint64_t choice)
{
    static uint64_t started = UINT64_MAX;
    if (choice == started)
        return;
    pfm_terminate();
    setenv("PMUKIT_HOST", choice & 1 ? HOSTS "/alder-lake" : HOSTS "/skylake-x", 1);
    if (choice & 2)
        setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
    else
        unsetenv("LIBPFM_ENCODE_INACTIVE");
    CHECK(pfm_initialize() == PFM_SUCCESS, "no start");
    started = choice;
}

/* A caller's struct is as large as it says, but never smaller than the first release's. */
static void *new_struct(size_t size, size_t least)
{
    return allocate(size > least ? size : least);
}

static bool succeeded(int result)
{
    CHECK(result >= PFM_ERR_TOOSMALL, "%d", result);
    check_printable(pfm_strerror(result));
    return result >= 0;
}

static void check_found(int index, char *name)
{
    pfm_event_info_t info = {0};
    CHECK(pfm_get_event_info(index, PFM_OS_NONE, &info) == PFM_SUCCESS, "%d, %s", index, name);
    if (name)
        check_printable(name);
    free(name);
}

static void encode_raw(const struct call *call)
{
    char *name = NULL;
    pfm_pmu_encode_arg_t *arg = new_struct(call->size, sizeof *arg), before;
    arg->size = call->size;
    arg->fstr = call->choices & 16 ? &name : NULL;
    arg->count = (int)(call->other_size % 8) - 1;
    if (call->choices & 32)
        arg->codes = allocate(arg->count > 0 ? (size_t)arg->count * sizeof *arg->codes : 0);
    before = *arg;
    if (succeeded(pfm_get_os_event_encoding(call->text, call->levels, PFM_OS_NONE, arg))) {
        CHECK(arg->codes && arg->count >= 1 && arg->count <= PMK_MAX_CODES, "%s", call->text);
        check_found(arg->idx, name);
    } else {
        CHECK(!name && !memcmp(arg, &before, sizeof before), "%s", call->text);
    }
    free(arg->codes);
    free(arg);
}

static void encode_perf(const struct call *call)
{
    char *name = NULL, before[MOST_SIZE];
    size_t size = call->other_size > PERF_ATTR_SIZE_VER0 ? call->other_size : PERF_ATTR_SIZE_VER0;
    char *attr = memset(allocate(size), call->choices & 32 ? UNTOUCHED : 0, size);
    uint32_t stated = (uint32_t)call->other_size;
    memcpy(attr + offsetof(struct perf_event_attr, size), &stated, sizeof stated);
    memcpy(before, attr, size);
    pfm_perf_encode_arg_t *arg = new_struct(call->size, sizeof *arg);
    *arg = (pfm_perf_encode_arg_t){.attr = (void *)attr, .size = call->size};
    arg->fstr = call->choices & 16 ? &name : NULL;
    if (succeeded(pfm_get_os_event_encoding(call->text, call->levels, call->os, arg)))
        check_found(arg->idx, name);
    else
        CHECK(!name && !memcmp(attr, before, size), "%s", call->text);
    free(attr);
    free(arg);
}

static void describe(const struct call *call)
{
    pfm_pmu_info_t *pmu = new_struct(call->size, sizeof *pmu);
    pfm_event_info_t *event = new_struct(call->size, sizeof *event);
    pfm_event_attr_info_t *attribute = new_struct(call->size, sizeof *attribute);
    pmu->size = event->size = attribute->size = call->size;
    int index = pfm_find_event(call->text);
    if (succeeded(index))
        check_found(index, NULL);
    else
        index = call->index;
    if (succeeded(pfm_get_pmu_info((pfm_pmu_t)call->attribute, pmu)) && pmu->nevents)
        check_found(pmu->first_event, strdup(pmu->name));
    if (succeeded(pfm_get_event_info(index, call->os, event)))
        CHECK(event->idx == index && event->name && event->desc, "%d", index);
    if (succeeded(pfm_get_event_attr_info(index, call->attribute, call->os, attribute)))
        CHECK(attribute->idx == call->attribute && attribute->name && attribute->desc, "%d", index);
    if ((index = pfm_get_event_next(index)) != -1)
        check_found(index, NULL);
    free(pmu);
    free(event);
    free(attribute);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    struct call call;
    start(take_number(&input, 1) & 3);
    call.choices = take_number(&input, 1);
    call.os = (pfm_os_t)take_signed(&input);
    call.levels = take_signed(&input);
    call.size = take_number(&input, 1);
    call.other_size = take_number(&input, 1);
    call.index = (int)take_number(&input, 4);
    call.attribute = (int16_t)take_number(&input, 2);
    call.text = take_string(&input);
    if (call.choices & 1)
        describe(&call);
    else if (call.os == PFM_OS_NONE)
        encode_raw(&call);
    else
        encode_perf(&call);
    free(call.text);
    return 0;
}
