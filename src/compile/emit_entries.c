/* Writes the events and unit masks of all models as one array: each model's events in turn, then
 * the lists of unit masks. Events with equal lists share one, within a model and between models. */
#include "compile/draft.h"

struct writer {
    struct pmk_output *output;
    uint32_t array;
    size_t event_count, entry_count; /* of all models; the second grows as lists are placed */
    struct pmk_map lists;            /* from the content of a list to its `struct umask_list` */
};

struct umask_list {
    size_t place; /* of its first unit mask in the array */
    const struct pmk_draft_entry *first_user;
    const struct pmk_draft *indexed_by; /* the last model that put it in its index */
};

/* One model's events, and their lists. */
struct model {
    struct pmk_draft *draft;
    size_t place; /* of its first event in the array */
    struct umask_list **lists;
};

/* Adds all that the table keeps of these unit masks. False if one has steps: those hold entry
 * numbers, which differ from one model to the next, so the list cannot be shared. */
static bool describe_list(struct pmk_text *key, const struct pmk_list *umasks)
{
    for (size_t i = 0; i < umasks->count; i++) {
        const struct pmk_draft_entry *it = umasks->at[i];
        const struct pmk_full_entry *record = &it->record;
        const uint32_t rules[] = {record->flags,      record->uses,      record->fixes,
                                  record->requires,   record->registers, record->group,
                                  record->needs_group};
        if (it->steps.count || it->alias_of)
            return false;
        pmk_text_add_bytes(key, it->name, strlen(it->name) + 1);
        pmk_text_add_bytes(key, it->text, strlen(it->text) + 1);
        pmk_text_add_bytes(key, (const char *)record->bits, sizeof record->bits);
        pmk_text_add_bytes(key, (const char *)rules, sizeof rules);
        pmk_text_add_bytes(key, (const char *)&it->detail, sizeof it->detail);
    }
    return true;
}

static struct umask_list *place_list(struct writer *writer, const struct pmk_draft_entry *event)
{
    struct pmk_arena *arena = writer->output->arena;
    char none[1];
    struct pmk_text key = pmk_text_start(none, sizeof none);
    bool shared = describe_list(&key, &event->umasks);
    struct umask_list *list = NULL;
    if (shared) {
        key = pmk_text_start(pmk_allocate(arena, key.length + 1), key.length + 1);
        describe_list(&key, &event->umasks);
        list = pmk_map_find(&writer->lists, key.buffer, key.length);
    }
    if (list)
        return list;
    list = pmk_allocate(arena, sizeof *list);
    *list = (struct umask_list){writer->entry_count, event, NULL};
    writer->entry_count += event->umasks.count;
    if (shared)
        pmk_map_store(arena, &writer->lists, key.buffer, key.length, list);
    return list;
}

/* Entry numbers count from the model's first event. */
static void number_entries(struct writer *writer, struct model *model)
{
    struct pmk_draft *draft = model->draft;
    size_t count = draft->events.count;
    model->lists = pmk_allocate(writer->output->arena, count * sizeof(struct umask_list *));
    for (size_t i = 0; i < draft->events.count; i++) {
        struct pmk_draft_entry *event = draft->events.at[i];
        model->lists[i] = place_list(writer, event);
        event->number = (uint32_t)i;
        event->first_umask = (uint32_t)(model->lists[i]->place - model->place);
        for (size_t j = 0; j < event->umasks.count; j++)
            ((struct pmk_draft_entry *)event->umasks.at[j])->number =
                event->first_umask + (uint32_t)j;
        count += event->umasks.count;
        if (count > PMK_MAX_ENTRIES)
            pmk_fault(draft->source, event->line, "more than %d names in a model", PMK_MAX_ENTRIES);
    }
    draft->record.event_count = (uint32_t)draft->events.count;
    draft->record.entry_count = (uint32_t)count;
}

/* The bits of a slot that the numbers of these events and their unit masks do not need. */
static uint16_t spare_bits(const struct pmk_list *events)
{
    size_t most = events->count;
    for (size_t i = 0; i < events->count; i++)
        most |= ((const struct pmk_draft_entry *)events->at[i])->umasks.count;
    return pmk_tag_mask(most);
}

static void put_index(const struct writer *writer, const struct model *model)
{
    struct pmk_draft *draft = model->draft;
    struct pmk_index index = pmk_new_index(writer->output->arena, draft->record.entry_count);
    index.tag_mask = draft->record.tag_mask = spare_bits(&draft->events);
    for (size_t i = 0; i < draft->events.count; i++) {
        const struct pmk_draft_entry *event = draft->events.at[i];
        pmk_index_add(index, event->name, 0, event->number);
        for (size_t j = 0; j < event->umasks.count && model->lists[i]->indexed_by != draft; j++) {
            const struct pmk_draft_entry *umask = event->umasks.at[j];
            pmk_index_add(index, umask->name, event->first_umask, (uint32_t)j);
        }
        model->lists[i]->indexed_by = draft;
    }
    draft->record.slot_mask = index.mask;
    draft->record.slots = pmk_put_index(writer->output, index) - draft->offset;
}

static uint32_t share_detail(struct pmk_output *output, const struct pmk_draft_entry *entry)
{
    struct pmk_detail detail = {.code = entry->detail.code};
    memcpy(detail.bits, entry->record.bits, sizeof detail.bits);
    uint32_t offset = pmk_reserve(output, sizeof detail);
    pmk_write_record(output, offset, &detail, pmk_detail_shape);
    return pmk_share_block(output, offset);
}

static uint32_t share_usage(struct pmk_output *output, const struct pmk_draft_entry *entry)
{
    const struct pmk_full_entry *full = &entry->record;
    struct pmk_usage usage = {.modifiers = full->modifiers,
                              .counters = entry->detail.counters,
                              .precise_counters = entry->detail.precise_counters,
                              .fixes = full->fixes,
                              .requires = full->requires,
                              .step_count = (uint8_t)entry->steps.count,
                              .group = full->group,
                              .needs_group = full->needs_group,
                              .groups = full->groups,
                              .needed_groups = full->needed_groups,
                              .raw_field = full->raw_field};
    uint32_t offset =
        pmk_reserve_words(output, sizeof usage + entry->steps.count * sizeof(struct pmk_step));
    for (size_t i = 0; i < entry->steps.count; i++) {
        const struct pmk_draft_step *it = entry->steps.at[i];
        struct pmk_step step = {!it->umask, it->umask ? it->umask->number : it->id, it->value};
        PMK_WRITE(output, offset + sizeof usage, i, step, pmk_step_shape);
    }
    usage.alias_of = entry->alias_of ? pmk_put_string(output, entry->alias_of) - offset : 0;
    pmk_write_record(output, offset, &usage, pmk_usage_shape);
    return pmk_share_block(output, offset);
}

/* Writes the entry at `place` in the array, but for its description. */
static void put_entry(const struct writer *writer, const struct pmk_draft_entry *it, size_t place)
{
    uint32_t offset = writer->array + (uint32_t)(place * sizeof(struct pmk_entry));
    struct pmk_entry entry = {.flags = it->record.flags,
                              .first_umask = it->target ? it->target->number : it->first_umask,
                              .umask_count = (uint16_t)it->umasks.count,
                              .name_length = (uint8_t)strlen(it->name),
                              .registers = it->record.registers};
    entry.name = pmk_share_string(writer->output, it->name) - offset;
    entry.detail = share_detail(writer->output, it) - offset;
    entry.usage = share_usage(writer->output, it) - offset;
    pmk_write_record(writer->output, offset, &entry, pmk_entry_shape);
}

/* The names are written ahead of the records, since a name between two would cost padding. */
static void put_names(struct pmk_output *output, const struct pmk_list *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        const struct pmk_draft_entry *entry = entries->at[i];
        pmk_share_string(output, entry->name);
        put_names(output, &entry->umasks);
    }
}

static void put_entries(const struct writer *writer, const struct model *model)
{
    const struct pmk_list *events = &model->draft->events;
    put_names(writer->output, events);
    for (size_t i = 0; i < events->count; i++) {
        const struct pmk_draft_entry *event = events->at[i];
        put_entry(writer, event, model->place + i);
        for (size_t j = 0; j < event->umasks.count && model->lists[i]->first_user == event; j++)
            put_entry(writer, event->umasks.at[j], model->lists[i]->place + j);
    }
}

static void put_descriptions(const struct writer *writer, const struct model *model)
{
    struct pmk_draft *draft = model->draft;
    uint32_t array = pmk_reserve_words(writer->output, draft->events.count * sizeof(uint32_t));
    draft->record.descriptions = array - draft->offset;
    for (size_t i = 0; i < draft->events.count; i++) {
        const struct pmk_draft_entry *event = draft->events.at[i];
        pmk_defer_prose(writer->output, array + i * sizeof(uint32_t), draft->offset, event->text);
        for (size_t j = 0; j < event->umasks.count && model->lists[i]->first_user == event; j++) {
            const struct pmk_draft_entry *umask = event->umasks.at[j];
            size_t offset = writer->array + (model->lists[i]->place + j) * sizeof(struct pmk_entry);
            pmk_defer_prose(writer->output, offset + offsetof(struct pmk_entry, description),
                            (uint32_t)offset, umask->text);
        }
    }
}

void pmk_emit_entries(const struct pmk_list *drafts, struct pmk_output *output)
{
    struct writer writer = {.output = output, .lists = {.exact = true}};
    struct model *models = pmk_allocate(output->arena, drafts->count * sizeof *models);
    for (size_t i = 0; i < drafts->count; i++) {
        models[i] = (struct model){drafts->at[i], writer.event_count, NULL};
        writer.event_count += models[i].draft->events.count;
    }
    writer.entry_count = writer.event_count;
    for (size_t i = 0; i < drafts->count; i++)
        number_entries(&writer, &models[i]);
    writer.array = pmk_reserve(output, writer.entry_count * sizeof(struct pmk_entry));
    for (size_t i = 0; i < drafts->count; i++) {
        struct pmk_draft *draft = models[i].draft;
        draft->record.entries =
            writer.array + (uint32_t)(models[i].place * sizeof(struct pmk_entry)) - draft->offset;
        put_index(&writer, &models[i]);
        put_entries(&writer, &models[i]);
        put_descriptions(&writer, &models[i]);
    }
}
