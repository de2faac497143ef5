/* Checks a table from a file. The engine trusts every offset, number and shift in a table, and a
 * checksum only shows that a file is as its writer left it. */
#include "pack/validate.h"

#include "base/bits.h"
#include "pack/pack.h"

enum { TAIL = 8 }; /* the zeros that end a table, and with it every string */

/* One slot must be empty, to end a search. */
static bool is_index(struct room room, uint32_t offset, uint32_t mask)
{
    if (mask & (mask + 1) || !HOLDS(room, offset, mask + (uint64_t)1, uint16_t))
        return false;
    const uint16_t *slots = pmk_at(room.base, offset);
    for (uint64_t i = 0; i <= mask; i++)
        if (!slots[i])
            return true;
    return false;
}

static bool are_moves(struct room room, uint32_t offset)
{
    for (uint64_t i = 0; i <= PMK_MAX_FIELDS && HOLDS(room, offset, i + 1, struct pmk_move); i++) {
        const struct pmk_move *move = (const struct pmk_move *)pmk_at(room.base, offset) + i;
        if (!move->mask)
            return true;
        if (move->code >= PMK_WORDS || move->to >= PMK_TO_COUNT || move->rotation >= 64)
            return false;
    }
    return false;
}

static bool are_driver_rules(struct room room, uint32_t offset)
{
    for (uint64_t i = 0; offset && HOLDS(room, offset, i + 1, struct pmk_driver_rule); i++)
        if (!((const struct pmk_driver_rule *)pmk_at(room.base, offset))[i].kind)
            return true;
    return !offset;
}

static bool is_layout(struct room room, const struct pmk_model *model)
{
    if (model->register_count > PMK_MAX_REGISTERS || model->field_count > PMK_MAX_FIELDS ||
        !HOLDS(room, model->registers, model->register_count, struct pmk_register) ||
        !HOLDS(room, model->fields, model->field_count, struct pmk_field) || !model->select_mask)
        return false;
    unsigned registers = model->always_registers;
    for (int code = 0; code < PMK_WORDS; code++)
        registers |= model->code_registers[code];
    bool sound = !(registers >> model->register_count);
    for (int i = 0; i < model->register_count; i++) {
        const struct pmk_register *it = pmk_register(model, i);
        sound &= is_string(room, it->name) && it->code < PMK_WORDS;
    }
    for (int i = 0; i < model->field_count; i++) {
        const struct pmk_field *it = pmk_field(model, i);
        sound &= is_string(room, it->name) && it->description < room.size && it->mask &&
                 it->owner < model->register_count && it->code < PMK_WORDS;
    }
    return sound && are_moves(room, model->moves[0]) && are_moves(room, model->moves[1]);
}

/* The ids that stand for a modifier in this model. */
static uint32_t modifier_ids(const struct pmk_model *model)
{
    const uint32_t own = (1U << PMK_MAX_MODIFIERS) - 1;
    return (model->offered[PMK_DIALECT_PFM4_RAW] & own) | ((1U << PMK_MOD_END) - 1 - own);
}

static bool are_modifiers(struct room room, const struct pmk_model *model)
{
    uint32_t ids = modifier_ids(model), used = model->conditional | model->edge | model->cmask;
    for (size_t i = 0; i < PMK_COUNT_OF(model->offered); i++)
        used |= model->offered[i];
    bool sound = !(used & ~ids);
    for (int id = 0; sound && id < PMK_MAX_MODIFIERS; id++) {
        if (!(ids >> id & 1))
            continue;
        if (!HOLDS(room, model->modifiers, id + 1, struct pmk_modifier))
            return false;
        const struct pmk_modifier *it = pmk_modifier(model, id);
        sound = it->name[0] && !it->name[sizeof it->name - 1] && it->description < room.size &&
                it->with_range < room.size && it->code < PMK_WORDS && it->also_code < PMK_WORDS &&
                !(it->registers >> model->register_count) && !(it->level >> PMK_LEVEL_COUNT);
    }
    return sound;
}

/* The unit masks among an entry's steps must be those of `event`. */
static bool are_steps(const struct pmk_model *model, const struct pmk_entry *entry,
                      const struct pmk_entry *event)
{
    const struct pmk_step *steps = pmk_entry_steps(entry);
    bool is_alias = entry->flags & PMK_RULE_ALIAS;
    for (const struct pmk_step *step = steps; step < steps + pmk_usage_of(entry)->step_count;
         step++) {
        if (step->is_modifier
                ? !is_alias || step->id >= 32 || !(modifier_ids(model) >> step->id & 1)
                : step->id - event->first_umask >= event->umask_count)
            return false;
        /* An alias is expanded in full, so it cannot lead back to itself. */
        if (!step->is_modifier && is_alias && pmk_entry(model, step->id)->flags & PMK_RULE_ALIAS)
            return false;
    }
    return true;
}

/* The room for the offsets that count from `record`, which lies in `room`. */
static struct room room_from(struct room room, const void *record)
{
    return (struct room){record, room.size - (uint64_t)((const char *)record - room.base)};
}

static bool is_usage(struct room room, const struct pmk_model *model, const struct pmk_usage *usage)
{
    room = room_from(room, usage);
    return HOLDS(room, sizeof *usage, usage->step_count, struct pmk_step) &&
           usage->alias_of < room.size && usage->group < PMK_MAX_GROUPS &&
           usage->needs_group < PMK_MAX_GROUPS &&
           !((usage->modifiers | usage->fixes | usage->requires) & ~modifier_ids(model));
}

static bool is_entry(struct room room, const struct pmk_model *model, const struct pmk_entry *entry,
                     const struct pmk_entry *event)
{
    room = room_from(room, entry);
    return is_string(room, entry->name) &&
           entry->name + (uint64_t)entry->name_length <= room.size &&
           !pmk_entry_name(entry)[entry->name_length] &&
           !(entry->registers >> model->register_count) &&
           HOLDS(room, entry->detail, 1, struct pmk_detail) &&
           HOLDS(room, entry->usage, 1, struct pmk_usage) &&
           is_usage(room, model, pmk_usage_of(entry)) && are_steps(model, entry, event);
}

/* An alias must stand for a plain event, whose unit masks must lie past the model's events. */
static bool are_events_linked(struct room room, const struct pmk_model *model)
{
    uint64_t count = model->event_count;
    for (uint32_t i = 0; i < model->event_count; i++) {
        const struct pmk_entry *event = pmk_entry(model, i);
        uint64_t end = (uint64_t)event->first_umask + event->umask_count;
        count += event->umask_count;
        if (event->flags & PMK_RULE_ALIAS
                ? event->umask_count || event->first_umask >= model->event_count ||
                      pmk_real_event(model, event)->flags & PMK_RULE_ALIAS
                : event->first_umask < model->event_count ||
                      !HOLDS(room, model->entries, end, struct pmk_entry))
            return false;
    }
    return count == model->entry_count;
}

static bool are_entries(struct room room, const struct pmk_model *model)
{
    bool sound = model->entry_count <= PMK_MAX_ENTRIES &&
                 HOLDS(room, model->entries, model->event_count, struct pmk_entry) &&
                 HOLDS(room, model->descriptions, model->event_count, uint32_t) &&
                 are_events_linked(room, model);
    for (uint32_t i = 0; sound && i < model->event_count; i++) {
        const struct pmk_entry *event = pmk_entry(model, i);
        sound = is_entry(room, model, event, pmk_real_event(model, event)) &&
                ((const uint32_t *)pmk_at(model, model->descriptions))[i] < room.size &&
                (pmk_usage_of(event)->raw_field < model->field_count ||
                 pmk_usage_of(event)->raw_field == UINT8_MAX);
        for (uint32_t j = 0; sound && j < event->umask_count; j++) {
            const struct pmk_entry *umask = pmk_entry(model, event->first_umask + j);
            sound = is_entry(room, model, umask, event) &&
                    umask->description < room_from(room, umask).size;
        }
    }
    return sound;
}

static bool is_model(struct room table, uint32_t offset)
{
    if (!offset || !HOLDS(table, offset, 1, struct pmk_model))
        return false;
    struct room room = {table.base + offset, table.size - offset};
    const struct pmk_model *model = pmk_at(room.base, 0);
    return is_string(room, model->name) && is_string(room, model->title) &&
           is_string(room, model->arch) && is_string(room, model->unit) &&
           model->known_as < room.size && model->kind <= PMK_KIND_OS && model->counters <= 32 &&
           model->max_codes <= PMK_WORDS && !(model->levels >> PMK_LEVEL_COUNT) &&
           model->box_patterns < room.size && are_driver_rules(room, model->driver_rules) &&
           is_layout(room, model) && are_modifiers(room, model) && are_entries(room, model) &&
           is_index(room, model->slots, model->slot_mask) &&
           (!model->schedule || pmk_schedule_is_sound(room, model->schedule));
}

static bool are_boxes(struct room room, const struct pmk_table *table)
{
    if (table->box_count > PMK_MAX_BOXES ||
        !HOLDS(room, table->boxes, table->box_count, struct pmk_box))
        return false;
    for (uint32_t first = 0; first < table->box_count;) {
        uint32_t offset = pmk_box(table, first)->model;
        if (!is_model(room, offset))
            return false;
        const struct pmk_model *model = pmk_at(table, offset);
        if (model->first_box != first || !model->box_count ||
            model->box_count > table->box_count - first)
            return false;
        for (uint32_t end = first + model->box_count; first < end; first++) {
            const struct pmk_box *box = pmk_box(table, first);
            if (box->model != offset || !is_string(room, box->name) || box->kernel >= room.size ||
                box->pfm4_id > UINT16_MAX)
                return false;
        }
    }
    return true;
}

/* Whether `offset` is that of one of the models that are_boxes() has checked. */
static bool is_known_model(struct room room, const struct pmk_table *table, uint32_t offset)
{
    if (!HOLDS(room, offset, 1, struct pmk_model))
        return false;
    uint32_t box = ((const struct pmk_model *)pmk_at(table, offset))->first_box;
    return box < table->box_count && pmk_box(table, box)->model == offset;
}

static bool is_cpu(struct room room, const struct pmk_table *table, const struct pmk_cpu *cpu)
{
    for (uint64_t i = 0; i <= table->box_count + 128 && HOLDS(room, cpu->models, i + 1, uint32_t);
         i++) {
        uint32_t offset = ((const uint32_t *)pmk_at(table, cpu->models))[i];
        if (!offset)
            return is_string(room, cpu->vendor) && cpu->names < room.size;
        if (!is_known_model(room, table, offset))
            return false;
    }
    return false;
}

/* A context takes it for granted that a model's name leads to the model. */
static bool are_models_indexed(const struct pmk_table *table)
{
    for (const struct pmk_model *model = NULL; (model = pmk_next_model(table, model));) {
        const char *name = pmk_at(model, model->name);
        struct pmk_input input = {name, strlen(name)};
        struct pmk_boxes found = pmk_find_boxes(table, input, pmk_whole_word(input));
        if (found.first != model->first_box || found.count != model->box_count)
            return false;
    }
    return true;
}

bool pmk_table_is_sound(const void *bytes, size_t size)
{
    const struct pmk_table *table = bytes;
    if (size < sizeof *table + TAIL || table->size != size || table->version != PMK_TABLE_VERSION ||
        memcmp((const char *)bytes + size - TAIL, (char[TAIL]){0}, TAIL) != 0)
        return false;
    struct room room = {bytes, size - TAIL};
    bool sound = are_boxes(room, table) && is_index(room, table->slots, table->slot_mask) &&
                 pmk_metrics_are_sound(room, table) && are_models_indexed(table) &&
                 HOLDS(room, table->cpus, table->cpu_count, struct pmk_cpu);
    for (uint32_t i = 0; sound && i < table->cpu_count; i++)
        sound = is_cpu(room, table, (const struct pmk_cpu *)pmk_at(table, table->cpus) + i);
    return sound;
}
