/* From names and codes to descriptors. */
#include "pfm3.h"

#include "base/text.h"

#include <limits.h>

static int check_arguments(const void *input, const void *result)
{
    if (!pfm3_current)
        return PFMLIB_ERR_NOINIT;
    return input && result ? PFMLIB_SUCCESS : PFMLIB_ERR_INVAL;
}

static int find_name(const char *name, size_t length, unsigned *descriptor)
{
    for (unsigned i = 0; i < pfm3_current->event_count; i++) {
        const struct pfm3_event *event = &pfm3_current->events[i];
        if (!event->absent && pmk_spells(name, length, event->name)) {
            *descriptor = i;
            return PFMLIB_SUCCESS;
        }
    }
    return PFMLIB_ERR_NOTFOUND;
}

/* On the CPUs that libpfm 3 never knew, vendors write EVENT.MASK. */
static size_t name_length(const char *text)
{
    return strcspn(text, pfm3_current->classic ? ":" : ":.");
}

pfm_err_t pfm_find_event_byname(const char *name, unsigned int *descriptor)
{
    int status = check_arguments(name, descriptor);
    return status ? status : find_name(name, name_length(name), descriptor);
}

static int find_code(int code, uint64_t from, unsigned *descriptor)
{
    int status = check_arguments(descriptor, descriptor);
    for (; !status && from < pfm3_current->event_count; from++) {
        if (pfm3_current->events[from].code == code) {
            *descriptor = (unsigned)from;
            return PFMLIB_SUCCESS;
        }
    }
    return status ? status : PFMLIB_ERR_NOTFOUND;
}

pfm_err_t pfm_find_event_bycode(int code, unsigned int *descriptor)
{
    return find_code(code, 0, descriptor);
}

pfm_err_t pfm_find_event_bycode_next(int code, unsigned int after, unsigned int *descriptor)
{
    const struct pfm3_event *event;
    int status = pfm3_event_at(after, descriptor, &event);
    return status ? status : find_code(code, (uint64_t)after + 1, descriptor);
}

pfm_err_t pfm_find_event(const char *text, unsigned int *descriptor)
{
    int status = check_arguments(text, descriptor);
    if (status)
        return status;
    if (text[0] < '0' || text[0] > '9')
        return pfm_find_event_byname(text, descriptor);
    uint64_t code;
    if (!pmk_parse_number(text, strlen(text), 0, &code) || code > INT_MAX)
        return PFMLIB_ERR_INVAL;
    return find_code((int)code, 0, descriptor);
}

/* By name, or else by code. */
static int find_mask(const struct pfm3_event *event, const char *text, size_t length,
                     unsigned *index)
{
    uint64_t code;
    bool is_number = pmk_parse_number(text, length, 0, &code);
    for (int by_code = 0; by_code <= is_number; by_code++) {
        for (unsigned i = 0; i < event->mask_count; i++) {
            const struct pfm3_mask *mask = &event->masks[i];
            if (mask->absent ||
                !(by_code ? mask->code == code : pmk_spells(text, length, mask->name)))
                continue;
            *index = i;
            return PFMLIB_SUCCESS;
        }
    }
    return PFMLIB_ERR_UMASK;
}

pfm_err_t pfm_find_event_mask(unsigned int descriptor, const char *text, unsigned int *index)
{
    const struct pfm3_event *event;
    int status = pfm3_event_at(descriptor, text ? index : NULL, &event);
    return status ? status : find_mask(event, text, strlen(text), index);
}

static int add_mask(pfmlib_event_t *found, unsigned index)
{
    for (unsigned i = 0; i < found->num_masks; i++)
        if (found->unit_masks[i] == index)
            return PFMLIB_SUCCESS;
    if (found->num_masks == PFMLIB_MAX_MASKS_PER_EVENT)
        return PFMLIB_ERR_TOOMANY;
    found->unit_masks[found->num_masks++] = index;
    return PFMLIB_SUCCESS;
}

/* Adds every mask that fits inside `bits`. Together they must have them all. */
static int add_bit_set(const struct pfm3_event *event, uint64_t bits, pfmlib_event_t *found)
{
    uint64_t missing = bits;
    int status = PFMLIB_SUCCESS;
    for (unsigned i = 0; i < event->mask_count && !status; i++) {
        if (event->masks[i].absent || event->masks[i].code & ~bits)
            continue;
        missing &= ~(uint64_t)event->masks[i].code;
        status = add_mask(found, i);
    }
    return !status && (missing || !bits) ? PFMLIB_ERR_UMASK : status;
}

static int add_token(const struct pfm3_event *event, const char *text, size_t length,
                     pfmlib_event_t *found)
{
    unsigned index;
    uint64_t bits;
    if (!find_mask(event, text, length, &index))
        return add_mask(found, index);
    if (!pmk_parse_number(text, length, 0, &bits))
        return PFMLIB_ERR_UMASK;
    return add_bit_set(event, bits, found);
}

pfm_err_t pfm_find_full_event(const char *text, pfmlib_event_t *found)
{
    int status = check_arguments(text, found);
    if (status)
        return status;
    memset(found, 0, sizeof *found);
    size_t length = name_length(text);
    status = find_name(text, length, &found->event);
    while (!status && text[length]) {
        text += length + 1;
        length = strcspn(text, ":");
        status = add_token(&pfm3_current->events[found->event], text, length, found);
    }
    return status ? status : pfm3_check_event(found);
}

/* Takes the first of these names that the PMU has. */
static int find_any(const char *const *names, size_t count, pfmlib_event_t *event)
{
    int status = check_arguments(event, event);
    for (size_t i = 0; !status && i < count; i++)
        if (!pfm_find_full_event(names[i], event))
            return PFMLIB_SUCCESS;
    return status ? status : PFMLIB_ERR_NOTSUPP;
}

pfm_err_t pfm_get_cycle_event(pfmlib_event_t *event)
{
    static const char *const names[] = {"UNHALTED_CORE_CYCLES",       "CYCLES_NOT_IN_HALT",
                                        "CPU_CLK_UNHALTED:THREAD_P",  "CPU_CLK_UNHALTED",
                                        "CPU_OP_CYCLES_ALL",          "CPU_CYCLES",
                                        "global_power_events:RUNNING"};
    return find_any(names, PMK_COUNT_OF(names), event);
}

pfm_err_t pfm_get_inst_retired_event(pfmlib_event_t *event)
{
    static const char *const names[] = {
        "INSTRUCTION_RETIRED", "RETIRED_INSTRUCTIONS", "INST_RETIRED:ANY_P",
        "INST_RETIRED",        "IA64_INST_RETIRED",    "instr_retired:NBOGUSNTAG:NBOGUSTAG"};
    return find_any(names, PMK_COUNT_OF(names), event);
}
