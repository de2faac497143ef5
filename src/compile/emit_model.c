/* Writes one model: first all that encoding reads, then the rest. */
#include "compile/draft.h"

#include <inttypes.h>

struct writer {
    struct pmk_output *output;
    struct pmk_draft *draft;
    struct pmk_model *model;
    uint32_t base;
    struct pmk_list entries; /* the events, then their unit masks */
    struct pmk_map names;    /* those already written, to their entries */
};

static uint32_t reserve(const struct writer *writer, size_t count, size_t size)
{
    return pmk_reserve(writer->output, count * size) - writer->base;
}

static uint32_t put_string(const struct writer *writer, const char *string)
{
    return string ? pmk_put_string(writer->output, string) - writer->base : 0;
}

/* `member` is the offset of a description in record `index` of the array at `array`. */
static void defer_prose(const struct writer *writer, uint32_t array, size_t index, size_t size,
                        size_t member, const char *text)
{
    pmk_defer_prose(writer->output, writer->base + array + index * size + member, writer->base,
                    text);
}

static void put_registers(const struct writer *writer)
{
    const struct pmk_list *registers = &writer->draft->layout->registers;
    writer->model->registers = reserve(writer, registers->count, sizeof(struct pmk_register));
    for (size_t i = 0; i < registers->count; i++) {
        const struct pmk_draft_register *it = registers->at[i];
        struct pmk_register record = it->record;
        record.name = put_string(writer, it->name);
        PMK_PUT(writer->output, writer->base + writer->model->registers, i, record,
                PMK_REGISTER_SHAPE);
    }
}

static void put_fields(const struct writer *writer)
{
    const struct pmk_list *fields = &writer->draft->layout->fields;
    uint32_t array = writer->model->fields =
        reserve(writer, fields->count, sizeof(struct pmk_field));
    for (size_t i = 0; i < fields->count; i++) {
        const struct pmk_draft_field *it = fields->at[i];
        struct pmk_field record = it->record;
        record.name = put_string(writer, it->name);
        PMK_PUT(writer->output, writer->base + array, i, record, PMK_FIELD_SHAPE);
        defer_prose(writer, array, i, sizeof record, offsetof(struct pmk_field, description),
                    it->description);
    }
}

static const char *with_range(const struct writer *writer, const struct pmk_draft_modifier *it)
{
    if (it->record.flags & PMK_MOD_BOOLEAN)
        return it->description;
    size_t size = strlen(it->description) + 64;
    struct pmk_text text = pmk_text_start(pmk_allocate(writer->output->arena, size), size);
    pmk_text_addf(&text, "%s [%" PRIu64 "-%" PRIu64 "]", it->description, it->record.min,
                  it->record.max);
    return text.buffer;
}

static void put_modifiers(const struct writer *writer)
{
    const struct pmk_list *modifiers = &writer->draft->modifiers;
    uint32_t array = reserve(writer, modifiers->count, sizeof(struct pmk_modifier));
    for (size_t i = 0; i < modifiers->count; i++) {
        const struct pmk_draft_modifier *it = modifiers->at[i];
        PMK_PUT(writer->output, writer->base + array, i, it->record, PMK_MODIFIER_SHAPE);
        defer_prose(writer, array, i, sizeof it->record, offsetof(struct pmk_modifier, description),
                    it->description);
        defer_prose(writer, array, i, sizeof it->record, offsetof(struct pmk_modifier, with_range),
                    with_range(writer, it));
    }
    writer->model->modifiers = array;
}

/* The fields of a register that travel the same way share one move. The moves are put in the
 * order of their registers. */
static uint32_t put_moves(const struct writer *writer, int route_number)
{
    const struct pmk_list *fields = &writer->draft->layout->fields;
    struct pmk_move moves[PMK_MAX_FIELDS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < fields->count; i++) {
        const struct pmk_draft_field *field = fields->at[i];
        struct pmk_route route = field->routes[route_number];
        if (!route.given || route.dropped)
            continue;
        uint64_t mask = field->record.mask;
        if (route.shift &&
            (route.shift > 0 ? mask >> (64 - route.shift) : mask << (64 + route.shift)))
            pmk_fault(writer->draft->source, writer->draft->head,
                      "field %s is shifted out of its word of perf_event_attr", field->name);
        struct pmk_move move = {0, (uint16_t)(1U << field->record.owner), field->record.code,
                                route.to, (uint16_t)(route.shift & 63)};
        size_t same = 0;
        while (same < count && (moves[same].registers != move.registers ||
                                moves[same].to != move.to || moves[same].rotation != move.rotation))
            same++;
        if (same == count)
            moves[count++] = move;
        moves[same].mask |= mask;
    }
    uint32_t array = reserve(writer, count + 1, sizeof *moves);
    size_t place = 0;
    for (int owner = 0; owner < PMK_MAX_REGISTERS; owner++) {
        for (size_t i = 0; i < count; i++) {
            if (moves[i].registers != 1U << owner)
                continue;
            PMK_PUT(writer->output, writer->base + array, place, moves[i], PMK_MOVE_SHAPE);
            place++;
        }
    }
    return array;
}

static uint32_t put_driver_rules(const struct writer *writer)
{
    const struct pmk_list *rules = &writer->draft->driver_rules;
    uint32_t array =
        rules->count ? reserve(writer, rules->count + 1, sizeof(struct pmk_driver_rule)) : 0;
    for (size_t i = 0; i < rules->count; i++) {
        const struct pmk_driver_rule *rule = rules->at[i];
        PMK_PUT(writer->output, writer->base + array, i, *rule, PMK_DRIVER_RULE_SHAPE);
    }
    return array;
}

static void add_entry(struct writer *writer, struct pmk_draft_entry *entry)
{
    if (writer->entries.count == PMK_SLOT_NUMBER - 1)
        pmk_fault(writer->draft->source, entry->line, "more than %d names in a model",
                  PMK_SLOT_NUMBER - 1);
    entry->number = (uint32_t)writer->entries.count;
    pmk_list_add(writer->output->arena, &writer->entries, entry);
}

static void number_entries(struct writer *writer)
{
    const struct pmk_list *events = &writer->draft->events;
    for (size_t i = 0; i < events->count; i++)
        add_entry(writer, events->at[i]);
    for (size_t i = 0; i < events->count; i++) {
        struct pmk_draft_entry *event = events->at[i];
        event->record.first_umask =
            event->target ? event->target->number : (uint32_t)writer->entries.count;
        event->record.umask_count = (uint16_t)event->umasks.count;
        for (size_t j = 0; j < event->umasks.count; j++)
            add_entry(writer, event->umasks.at[j]);
    }
    writer->model->event_count = (uint32_t)events->count;
    writer->model->entry_count = (uint32_t)writer->entries.count;
}

static void put_index(const struct writer *writer)
{
    struct pmk_index index = pmk_new_index(writer->output->arena, writer->entries.count);
    for (size_t i = 0; i < writer->draft->events.count; i++) {
        const struct pmk_draft_entry *event = writer->draft->events.at[i];
        pmk_index_add(index, event->name, 0, event->number);
        for (size_t j = 0; j < event->umasks.count; j++) {
            const struct pmk_draft_entry *umask = event->umasks.at[j];
            pmk_index_add(index, umask->name, event->record.first_umask, umask->number);
        }
    }
    writer->model->slot_mask = index.mask;
    writer->model->slots = pmk_put_index(writer->output, index) - writer->base;
}

static uint32_t put_steps(const struct writer *writer, const struct pmk_list *steps)
{
    uint32_t array = steps->count ? reserve(writer, steps->count, sizeof(struct pmk_step)) : 0;
    for (size_t i = 0; i < steps->count; i++) {
        const struct pmk_draft_step *it = steps->at[i];
        struct pmk_step step = {!it->umask, it->umask ? it->umask->number : it->id, it->value};
        PMK_PUT(writer->output, writer->base + array, i, step, PMK_STEP_SHAPE);
    }
    return array;
}

static void put_entries(struct writer *writer)
{
    uint32_t array = reserve(writer, writer->entries.count, sizeof(struct pmk_entry));
    for (size_t i = 0; i < writer->entries.count; i++) {
        struct pmk_draft_entry *it = writer->entries.at[i];
        const struct pmk_draft_entry *namesake = pmk_map_get(&writer->names, it->name);
        it->record.name = namesake ? namesake->record.name : put_string(writer, it->name);
        pmk_map_put(writer->output->arena, &writer->names, it->name, it);
        it->record.name_length = (uint8_t)strlen(it->name);
        it->record.steps = put_steps(writer, &it->steps);
        it->record.step_count = (uint8_t)it->steps.count;
        PMK_PUT(writer->output, writer->base + array, i, it->record, PMK_ENTRY_SHAPE);
    }
    reserve(writer, 1, 8); /* names are read eight bytes at a time */
    writer->model->entries = array;
}

static void put_details(const struct writer *writer)
{
    uint32_t array = reserve(writer, writer->entries.count, sizeof(struct pmk_detail));
    for (size_t i = 0; i < writer->entries.count; i++) {
        const struct pmk_draft_entry *it = writer->entries.at[i];
        PMK_PUT(writer->output, writer->base + array, i, it->detail, PMK_DETAIL_SHAPE);
        defer_prose(writer, array, i, sizeof it->detail, offsetof(struct pmk_detail, description),
                    it->text);
        if (it->alias_of)
            defer_prose(writer, array, i, sizeof it->detail, offsetof(struct pmk_detail, alias_of),
                        it->alias_of);
    }
    writer->model->details = array;
}

void pmk_emit_model(struct pmk_draft *draft, struct pmk_output *output)
{
    struct pmk_model *model = &draft->record;
    draft->offset = pmk_reserve(output, sizeof *model);
    struct writer writer = {output, draft, model, draft->offset, .names = {.exact = true}};
    model->name = put_string(&writer, draft->name);
    model->title = put_string(&writer, draft->title);
    model->arch = put_string(&writer, draft->arch);
    model->known_as = put_string(&writer, draft->known_as);
    model->unit = put_string(&writer, draft->unit);
    put_registers(&writer);
    put_fields(&writer);
    put_modifiers(&writer);
    model->moves[0] = put_moves(&writer, 0);
    model->moves[1] = put_moves(&writer, 1);
    number_entries(&writer);
    put_index(&writer);
    put_entries(&writer);
    put_details(&writer);
    model->driver_rules = put_driver_rules(&writer);
    model->box_patterns = put_string(&writer, draft->box_patterns);
    pmk_put_record(output, draft->offset, model, PMK_MODEL_SHAPE);
}
