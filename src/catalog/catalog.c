#include "catalog/catalog.h"

#include "base/text.h"

struct pmk_boxes pmk_find_boxes(const struct pmk_table *table, struct pmk_input input,
                                struct pmk_word word)
{
    const uint16_t *slots = pmk_at(table, table->slots);
    uint64_t key = pmk_index_key(word.hash, 0);
    uint32_t tag = pmk_slot_tag(key, pmk_tag_mask(2 * (size_t)table->box_count));
    for (uint32_t at = pmk_key_position(key), slot; (slot = slots[at & table->slot_mask]); at++) {
        uint32_t number = ((slot ^ tag) - 1) / 2;
        bool whole = ((slot ^ tag) - 1) % 2;
        if (number >= table->box_count)
            continue;
        const struct pmk_box *box = pmk_box(table, number);
        const struct pmk_model *model = pmk_at(table, box->model);
        const char *name = whole ? pmk_at(model, model->name) : pmk_at(table, box->name);
        if (pmk_spells(input.bytes + word.start, word.length, name))
            return (struct pmk_boxes){number, whole ? model->box_count : 1};
    }
    return (struct pmk_boxes){0, 0};
}

const struct pmk_model *pmk_next_model(const struct pmk_table *table,
                                       const struct pmk_model *previous)
{
    uint32_t number = previous ? previous->first_box + previous->box_count : 0;
    return number < table->box_count ? pmk_at(table, pmk_box(table, number)->model) : NULL;
}

const struct pmk_field *pmk_find_field(const struct pmk_model *model, const char *name,
                                       size_t length)
{
    for (int i = 0; i < model->field_count; i++)
        if (pmk_spells(name, length, pmk_at(model, pmk_field(model, i)->name)))
            return pmk_field(model, i);
    return NULL;
}

bool pmk_word_folds_to(struct pmk_input input, struct pmk_word word, const char *name)
{
    uint64_t difference = 0;
    for (size_t i = 0; i < word.length; i += 8) {
        uint64_t typed = pmk_chunk(input, word.start + i);
        typed ^= (pmk_bytes_equal(typed, ':') >> 7) * (':' ^ '.');
        difference |= pmk_first_bytes(pmk_lower_chunk(typed) ^ pmk_lower_chunk(pmk_load(name + i)),
                                      word.length - i);
    }
    return !difference;
}
