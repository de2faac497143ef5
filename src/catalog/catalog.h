/* Read-only lookup in the compiled tables. */
#ifndef PMK_CATALOG_CATALOG_H
#define PMK_CATALOG_CATALOG_H

#include "catalog/table.h"
#include "catalog/word.h"

#include <pmukit/encode.h>

/* The table that the build compiled from data/. */
const struct pmk_table *pmk_builtin_table(void);

/* What lies `offset` bytes into a table or a model. */
static inline const void *pmk_at(const void *base, uint32_t offset)
{
    return (const char *)base + offset;
}

static inline const char *pmk_string_or_null(const void *base, uint32_t offset)
{
    return offset ? pmk_at(base, offset) : NULL;
}

static inline const struct pmk_box *pmk_box(const struct pmk_table *table, uint32_t number)
{
    return (const struct pmk_box *)pmk_at(table, table->boxes) + number;
}

static inline const struct pmk_entry *pmk_entry(const struct pmk_model *model, uint32_t number)
{
    return (const struct pmk_entry *)pmk_at(model, model->entries) + number;
}

static inline uint32_t pmk_entry_number(const struct pmk_model *model,
                                        const struct pmk_entry *entry)
{
    return (uint32_t)(entry - pmk_entry(model, 0));
}

static inline const char *pmk_entry_name(const struct pmk_entry *entry)
{
    return pmk_at(entry, entry->name);
}

static inline const struct pmk_usage *pmk_usage_of(const struct pmk_entry *entry)
{
    return pmk_at(entry, entry->usage);
}

static inline const struct pmk_step *pmk_entry_steps(const struct pmk_entry *entry)
{
    return (const struct pmk_step *)(pmk_usage_of(entry) + 1);
}

static inline const struct pmk_detail *pmk_detail(const struct pmk_entry *entry)
{
    return pmk_at(entry, entry->detail);
}

/* What the entry sets in each of the PMK_WORDS register values. */
static inline const uint64_t *pmk_entry_bits(const struct pmk_entry *entry)
{
    return pmk_detail(entry)->bits;
}

static inline const char *pmk_entry_description(const struct pmk_model *model,
                                                const struct pmk_entry *entry)
{
    uint32_t number = pmk_entry_number(model, entry);
    const uint32_t *of_events = pmk_at(model, model->descriptions);
    return number < model->event_count ? pmk_at(model, of_events[number])
                                       : pmk_at(entry, entry->description);
}

/* The string that an alias stands for, or NULL. */
static inline const char *pmk_entry_alias_of(const struct pmk_entry *entry)
{
    return pmk_string_or_null(pmk_usage_of(entry), pmk_usage_of(entry)->alias_of);
}

static inline const struct pmk_register *pmk_register(const struct pmk_model *model, int number)
{
    return (const struct pmk_register *)pmk_at(model, model->registers) + number;
}

static inline const struct pmk_field *pmk_field(const struct pmk_model *model, int number)
{
    return (const struct pmk_field *)pmk_at(model, model->fields) + number;
}

/* The event whose unit masks and modifiers `event` takes: itself, unless it is an alias. */
static inline const struct pmk_entry *pmk_real_event(const struct pmk_model *model,
                                                     const struct pmk_entry *event)
{
    return event->flags & PMK_RULE_ALIAS ? pmk_entry(model, event->first_umask) : event;
}

/* A unit mask's flags after `event`, which may be an alias. It is the vendor's name only after the
 * event's name that the vendor uses. */
static inline uint32_t pmk_umask_flags(const struct pmk_entry *event, const struct pmk_entry *umask)
{
    uint32_t published = event->flags & PMK_RULE_ALIAS ? event->flags & PMK_PUBLISHED_BY_ALIAS
                                                       : PMK_PUBLISHED_BY_EVENT;
    return umask->flags & PMK_EVENT_VENDOR && !(umask->flags & published)
               ? (umask->flags & ~(uint32_t)PMK_EVENT_VENDOR) | PMK_EVENT_SYNONYM
               : umask->flags;
}

/* A set of counters as pmk_encoding has it. */
static inline uint64_t pmk_widen_counters(uint32_t packed)
{
    return (packed & pmk_low_bits(PMK_GENERAL_BITS)) | (uint64_t)(packed >> PMK_GENERAL_BITS) << 32;
}

/* The modifiers of perf_event_attr, from PMK_MOD_U on. */
extern const struct pmk_modifier pmk_perf_modifiers[PMK_MOD_END - PMK_MOD_U];

static inline const struct pmk_modifier *pmk_modifier(const struct pmk_model *model, int id)
{
    return id >= PMK_MOD_U ? &pmk_perf_modifiers[id - PMK_MOD_U]
                           : (const struct pmk_modifier *)pmk_at(model, model->modifiers) + id;
}

const char *pmk_modifier_description(const struct pmk_model *model, int id);
const char *pmk_modifier_with_range(const struct pmk_model *model, int id);

/* The bits of a slot that hold a tag, in an index whose numbers are below `count`. */
static inline uint16_t pmk_tag_mask(size_t count)
{
    return count ? (uint16_t)(UINT64_MAX << (64 - __builtin_clzll(count))) : UINT16_MAX;
}

static inline uint32_t pmk_slot_tag(uint64_t key, uint16_t tag_mask)
{
    return (uint32_t)(key >> 48) & tag_mask;
}

/* The entry that `word` names among the `count` from number `first` on, or NULL. */
PMK_INLINE const struct pmk_entry *pmk_find_entry(const struct pmk_model *model,
                                                  struct pmk_input input, struct pmk_word word,
                                                  uint32_t first, uint32_t count)
{
    const uint16_t *slots = pmk_at(model, model->slots);
    uint64_t key = pmk_index_key(word.hash, first);
    uint32_t tag = pmk_slot_tag(key, model->tag_mask);
    for (uint32_t at = pmk_key_position(key), slot; (slot = slots[at & model->slot_mask]); at++) {
        /* Another name's tag makes the number too large. Only a huge model has a second turn. */
        for (uint32_t number = (slot ^ tag) - 1; number < count; number += PMK_SLOT_PERIOD) {
            const struct pmk_entry *entry = pmk_entry(model, first + number);
            if (entry->name_length == word.length &&
                pmk_word_is(input, word, pmk_entry_name(entry)))
                return entry;
        }
    }
    return NULL;
}

PMK_INLINE const struct pmk_entry *pmk_find_event(const struct pmk_model *model,
                                                  struct pmk_input input, struct pmk_word word)
{
    return pmk_find_entry(model, input, word, 0, model->event_count);
}

/* `event` is no alias. */
PMK_INLINE const struct pmk_entry *pmk_find_umask(const struct pmk_model *model,
                                                  const struct pmk_entry *event,
                                                  struct pmk_input input, struct pmk_word word)
{
    return pmk_find_entry(model, input, word, event->first_umask, event->umask_count);
}

/* Adjacent boxes of one model. */
struct pmk_boxes {
    uint32_t first, count;
};

/* The box of this name, or all the boxes of the model of this name; else a count of 0. */
struct pmk_boxes pmk_find_boxes(const struct pmk_table *table, struct pmk_input input,
                                struct pmk_word word);

/* The model after `previous`, the first after NULL, and NULL after the last. */
const struct pmk_model *pmk_next_model(const struct pmk_table *table,
                                       const struct pmk_model *previous);

/* The field of this name, or NULL. */
const struct pmk_field *pmk_find_field(const struct pmk_model *model, const char *name,
                                       size_t length);

#endif
