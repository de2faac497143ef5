/* Gives the catalog's events and unit masks their descriptors. */
#include "pfm3.h"

#include <stdlib.h>

const struct pfm3_pmu *pfm3_current;

/* One event, as one revision of the CPU has it. */
struct version {
    const pmk_context *context;
    int pmu, event;
    pmk_event_info info;
};

static struct version version_at(const pmk_context *context, int pmu, int event)
{
    struct version version = {context, pmu, event, {.size = sizeof version.info}};
    pmk_event_get(context, pmu, event, PMK_DIALECT_NATIVE, &version.info);
    return version;
}

/* Has no name if the revision lacks the event. */
static struct version find_version(const pmk_context *context, const char *revision,
                                   const char *name)
{
    int pmu = pmk_pmu_of_name(context, revision);
    const struct pmk_model *model = pmk_model_of_pmu(context, pmu);
    struct pmk_input input = {name, strlen(name)};
    const struct pmk_entry *entry =
        model ? pmk_find_event(model, input, pmk_whole_word(input)) : NULL;
    return entry ? version_at(context, pmu, (int)pmk_entry_number(model, entry))
                 : (struct version){0};
}

static unsigned find_mask(const struct pfm3_event *event, const pmk_umask_info *info)
{
    unsigned at = 0;
    while (at < event->mask_count && (event->masks[at].code != (unsigned)info->code ||
                                      strcmp(event->masks[at].name, info->name) != 0))
        at++;
    return at;
}

/* A mask that the event does not have yet goes after the one that it follows in this version. */
static int merge_masks(struct pfm3_event *event, const struct version *version, bool current)
{
    if (!version->info.umask_count)
        return PFMLIB_SUCCESS;
    size_t room = event->mask_count + (size_t)version->info.umask_count;
    struct pfm3_mask *masks = realloc(event->masks, room * sizeof *masks);
    if (!masks)
        return PFMLIB_ERR_NOMEM;
    event->masks = masks;
    memset(masks + event->mask_count, 0, (room - event->mask_count) * sizeof *masks);
    bool first = !event->mask_count;
    for (unsigned i = 0, next = 0; i < (unsigned)version->info.umask_count; i++, next++) {
        pmk_umask_info info = {.size = sizeof info};
        pmk_umask_get(version->context, version->pmu, version->event, (int)i, &info);
        unsigned known = first ? event->mask_count : find_mask(event, &info);
        if (known < event->mask_count) {
            next = known;
        } else {
            memmove(masks + next + 1, masks + next, (event->mask_count++ - next) * sizeof *masks);
            masks[next] =
                (struct pfm3_mask){info.name, info.description, (unsigned)info.code, true};
        }
        masks[next].absent &= !current;
        event->combines |= !(info.flags & PMK_EVENT_ALONE);
    }
    return PFMLIB_SUCCESS;
}

/* An event that is only a heading has the code of its first unit mask. */
static int select_code(const struct version *version)
{
    const struct pmk_model *model = pmk_model_of_pmu(version->context, version->pmu);
    const struct pmk_entry *entry =
        pmk_real_event(model, pmk_entry(model, (uint32_t)version->event));
    if (!(entry->flags & PMK_RULE_SETS_SELECT) && entry->umask_count)
        entry = pmk_entry(model, entry->first_umask);
    return (int)pmk_field_take(model->select_mask, pmk_entry_bits(entry)[0]);
}

static int add_event(struct pfm3_pmu *pmu, const struct version *newest,
                     const char *const *revisions, size_t count)
{
    struct pfm3_event *event = &pmu->events[pmu->event_count++];
    *event = (struct pfm3_event){.name = newest->info.name,
                                 .description = newest->info.description,
                                 .code = select_code(newest),
                                 .absent = true};
    int status = PFMLIB_SUCCESS;
    while (count-- && !status) {
        struct version version = find_version(pmu->context, revisions[count], event->name);
        bool current = version.info.name && version.pmu == pmu->number;
        status = merge_masks(event, &version, current);
        if (current) {
            event->absent = false;
            /* libpfm 3 knew no default masks. */
            event->needs_mask = pmu->classic ? version.info.umask_count != 0
                                             : (version.info.flags & PMK_EVENT_NEEDS_UMASK) != 0;
        }
    }
    if (event->absent)
        event->mask_count = 0;
    return status;
}

int pfm3_build_table(struct pfm3_pmu *pmu, const char *const *revisions, size_t count)
{
    int newest = pmk_pmu_of_name(pmu->context, revisions[count - 1]);
    const struct pmk_model *model = pmk_model_of_pmu(pmu->context, newest);
    if (!model || !model->event_count)
        return PFMLIB_ERR_NOTSUPP;
    pmu->events = calloc(model->event_count, sizeof *pmu->events);
    int status = pmu->events ? PFMLIB_SUCCESS : PFMLIB_ERR_NOMEM;
    for (int i = 0; i < (int)model->event_count && !status; i++) {
        struct version version = version_at(pmu->context, newest, i);
        status = add_event(pmu, &version, revisions, count);
    }
    return status;
}

void pfm3_free_table(struct pfm3_pmu *pmu)
{
    for (unsigned i = 0; i < pmu->event_count; i++)
        free(pmu->events[i].masks);
    free(pmu->events);
}

int pfm3_check_event(const pfmlib_event_t *given)
{
    const struct pfm3_event *event;
    int status = pfm3_event_at(given ? given->event : 0, given, &event);
    if (status)
        return status;
    if (given->num_masks > PFMLIB_MAX_MASKS_PER_EVENT)
        return PFMLIB_ERR_TOOMANY;
    for (unsigned i = 0; i < given->num_masks; i++)
        if (given->unit_masks[i] >= event->mask_count)
            return PFMLIB_ERR_UMASK;
    return event->needs_mask && !given->num_masks ? PFMLIB_ERR_UMASK : PFMLIB_SUCCESS;
}
