/* Finding PMUs in the context's tables, by number and by name. */
#include "context/context.h"

static struct pmk_unit unit_of_boxes(const struct pmk_loaded_table *loaded, struct pmk_boxes boxes)
{
    const struct pmk_table *table = loaded->table;
    return (struct pmk_unit){pmk_at(table, pmk_box(table, boxes.first)->model), table,
                             loaded->first_pmu + (int)boxes.first, boxes.first, boxes.count};
}

struct pmk_unit pmk_unit_of_model(const struct pmk_loaded_table *loaded,
                                  const struct pmk_model *model)
{
    return (struct pmk_unit){model, loaded->table, loaded->first_pmu + (int)model->first_box,
                             model->first_box, model->box_count};
}

struct pmk_unit pmk_unit_of_pmu(const pmk_context *context, int pmu)
{
    for (size_t i = context->table_count; pmu < context->pmu_count && i--;) {
        const struct pmk_loaded_table *loaded = &context->tables[i];
        if (pmu >= loaded->first_pmu)
            return unit_of_boxes(loaded,
                                 (struct pmk_boxes){(uint32_t)(pmu - loaded->first_pmu), 1});
    }
    return (struct pmk_unit){0};
}

struct pmk_unit pmk_unit_named(const pmk_context *context, struct pmk_input input,
                               struct pmk_word word)
{
    for (size_t i = context->table_count; i--;) {
        struct pmk_boxes boxes = pmk_find_boxes(context->tables[i].table, input, word);
        if (boxes.count)
            return unit_of_boxes(&context->tables[i], boxes);
    }
    return (struct pmk_unit){0};
}

struct pmk_unit pmk_unit_named_string(const pmk_context *context, const char *name)
{
    struct pmk_input input = {name, strlen(name)};
    return pmk_unit_named(context, input, pmk_whole_word(input));
}

struct pmk_unit pmk_next_unit(const pmk_context *context, struct pmk_unit unit)
{
    for (;;) {
        unit = pmk_unit_of_pmu(context, unit.first_pmu + (int)unit.box_count);
        if (!unit.model)
            return unit;
        unit.box_count = unit.model->box_count;
        if (pmk_unit_named_string(context, pmk_at(unit.model, unit.model->name)).model ==
            unit.model)
            return unit;
    }
}
