/* Writes a model's own strings, and its registers, fields and modifiers. */
#include "compile/draft.h"

#include <inttypes.h>

struct writer {
    struct pmk_output *output;
    struct pmk_draft *draft;
    struct pmk_model *model;
    uint32_t base;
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
        PMK_WRITE(writer->output, writer->base + writer->model->registers, i, record,
                  pmk_register_shape);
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
        PMK_WRITE(writer->output, writer->base + array, i, record, pmk_field_shape);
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
        PMK_WRITE(writer->output, writer->base + array, i, it->record, pmk_modifier_shape);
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
            PMK_WRITE(writer->output, writer->base + array, place, moves[i], pmk_move_shape);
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
        PMK_WRITE(writer->output, writer->base + array, i, *rule, pmk_driver_rule_shape);
    }
    return array;
}

void pmk_emit_model(struct pmk_draft *draft, struct pmk_output *output)
{
    struct pmk_model *model = &draft->record;
    struct writer writer = {output, draft, model, draft->offset};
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
    model->driver_rules = put_driver_rules(&writer);
    model->box_patterns = put_string(&writer, draft->box_patterns);
}
