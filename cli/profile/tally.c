#ifdef __linux__
#include "profile/tally.h"

#include <string.h>

static int by_place(const void *first, const void *second)
{
    const struct profile_place *a = first, *b = second;
    int order = PROFILE_ORDER(a->offset, b->offset);
    return order ? order : PROFILE_ORDER_POINTERS(a->module, b->module);
}

static int by_frame(const void *first, const void *second)
{
    const struct profile_frame *a = first, *b = second;
    int order = PROFILE_ORDER_POINTERS(a->caller, b->caller);
    order = order ? order : PROFILE_ORDER_POINTERS(a->place, b->place);
    return order ? order : strcmp(a->program, b->program);
}

void profile_start_tally(struct profile_tally *tally)
{
    *tally = (struct profile_tally){
        .processes = profile_new_processes(),
        .places = {.size = sizeof(struct profile_place), .compare = by_place},
        .frames = {.size = sizeof(struct profile_frame), .compare = by_frame},
    };
    tally->kernel = profile_module_of(&tally->processes.modules, 0, PROFILE_KERNEL);
    tally->unknown = profile_module_of(&tally->processes.modules, 0, PROFILE_UNKNOWN);
}

void profile_free_tally(struct profile_tally *tally)
{
    profile_set_free(&tally->frames, NULL);
    profile_set_free(&tally->places, NULL);
    profile_free_processes(&tally->processes);
}

/* Where no function can be named, one place stands for the whole module. */
static struct profile_place *place_of(struct profile_tally *tally,
                                      const struct profile_process *process, uint64_t address,
                                      uint32_t level)
{
    struct profile_place key = {.module = tally->unknown};
    const struct profile_mapping *mapping =
        level == PMK_LEVEL_USER ? profile_mapping_at(process, address) : NULL;
    if (level == PMK_LEVEL_KERNEL)
        key = (struct profile_place){.module = tally->kernel, .offset = address};
    else if (mapping && mapping->module->fd >= 0)
        key = (struct profile_place){.module = mapping->module,
                                     .offset = address - mapping->start + mapping->offset};
    else if (mapping)
        key.module = mapping->module;
    return profile_set_get(&tally->places, &key);
}

static struct profile_frame *frame_of(struct profile_tally *tally,
                                      const struct profile_frame *caller,
                                      const struct profile_place *place)
{
    return profile_set_get(&tally->frames,
                           &(struct profile_frame){.caller = caller, .place = place});
}

/* The chain starts with where the program was interrupted, for which `sampled` stands. A return
 * address follows its call, and may lie in the next function, so the byte before it is used. The
 * first address at user level is where the kernel was entered, and no return address. */
static void add_stack(struct profile_tally *tally, const struct profile_process *process,
                      const pmk_record *record, const struct profile_place *sampled)
{
    struct profile_frame root = {0};
    memcpy(root.program, process->name, sizeof root.program);
    struct profile_frame *frame = profile_set_get(&tally->frames, &root);
    for (uint32_t i = record->depth; i-- > 1;) {
        uint64_t address = record->chain[i] - (i != record->kernel_depth);
        uint32_t level = i < record->kernel_depth ? PMK_LEVEL_KERNEL : PMK_LEVEL_USER;
        frame = frame_of(tally, frame, place_of(tally, process, address, level));
    }
    profile_add_share(&frame_of(tally, frame, sampled)->share,
                      (struct profile_share){1, record->period});
}

static void add_sample(struct profile_tally *tally, const pmk_record *record)
{
    const struct profile_process *process = profile_process_of(&tally->processes, record->pid);
    struct profile_place *place = place_of(tally, process, record->ip, record->level);
    struct profile_share share = {1, record->period};
    if (!tally->total.samples)
        tally->first_period = record->period;
    tally->periods_differ |= record->period != tally->first_period;
    tally->exact += !!(record->flags & PMK_RECORD_EXACT);
    profile_add_share(&place->share, share);
    profile_add_share(&tally->total, share);
    if (record->chain)
        add_stack(tally, process, record, place);
}

void profile_add_record(struct profile_tally *tally, const pmk_record *record)
{
    if (record->kind == PMK_RECORD_SAMPLE)
        add_sample(tally, record);
    else
        profile_follow(&tally->processes, record);
}
#endif
