/* Writes the fully qualified string.
 *
 * Ours keeps the names that the user chose, and adds the default unit masks and the privilege
 * levels, so that it parses back to the same bits under any default. libpfm4's expands the aliases
 * and shows every modifier. */
#include "event/event.h"

/* Pieces are written unchecked, and the length is checked between them. */
enum { LONGEST_PIECE = PMK_MAX_NAME_LENGTH + 48 };

struct writer {
    const struct pmk_request *request;
    char *at, *limit;
};

static inline void add_bytes(struct writer *writer, const char *bytes, size_t length)
{
    if (writer->at > writer->limit || length > PMK_MAX_NAME_LENGTH) {
        writer->at = writer->limit + 1;
        return;
    }
    memcpy(writer->at, bytes, length);
    writer->at += length;
}

static inline void add_entry(struct writer *writer, const struct pmk_entry *entry)
{
    const char *name = pmk_entry_name(writer->request->model, entry);
    if (writer->at > writer->limit)
        return;
    *writer->at++ = ':';
    for (size_t i = 0; i < entry->name_length; i += 8)
        memcpy(writer->at + i, name + i, 8);
    writer->at += entry->name_length;
}

static void add_number(struct writer *writer, uint64_t value, bool hex)
{
    char digits[24];
    struct pmk_text text = pmk_text_start(digits, sizeof digits);
    if (hex)
        pmk_text_add_hex(&text, value);
    else
        pmk_text_add_decimal(&text, value);
    add_bytes(writer, digits, text.length);
}

static inline void add_modifier(struct writer *writer, const struct pmk_modifier *modifier,
                                uint64_t value)
{
    if (writer->at > writer->limit)
        return;
    uint64_t head = pmk_load(modifier->name);
    size_t length = head >> 56 ? strlen(modifier->name) : (size_t)(71 - __builtin_clzll(head)) / 8;
    char *at = writer->at;
    *at++ = ':';
    memcpy(at, modifier->name, sizeof modifier->name);
    at += length;
    *at++ = '=';
    *at = (char)('0' + value);
    writer->at = at + (value < 10);
    if (value >= 10)
        add_number(writer, value, false);
}

/* In the order of the table, each once. */
static void add_umasks(struct writer *writer, bool as_typed)
{
    const struct pmk_request *request = writer->request;
    for (const struct pmk_entry *last = NULL, *next;; last = next) {
        next = NULL;
        for (size_t i = 0; i < request->count; i++) {
            const struct pmk_choice *choice = &request->umasks[i];
            const struct pmk_entry *umask = as_typed ? choice->typed : choice->umask;
            if (umask && (!last || umask > last) && (!next || umask < next))
                next = umask;
        }
        if (!next)
            break;
        add_entry(writer, next);
    }
    if (request->has_number) {
        add_bytes(writer, ":", 1);
        add_number(writer, request->number, true);
    }
}

static void add_native_modifiers(struct writer *writer)
{
    const struct pmk_request *request = writer->request;
    uint32_t levels = 0;
    for (uint32_t rest = request->accepted; rest; rest &= rest - 1) {
        int id = pmk_lowest_bit(rest);
        const struct pmk_modifier *modifier = pmk_modifier(request->model, id);
        if (modifier->level & ~levels)
            add_modifier(writer, modifier, !!(request->levels & modifier->level));
        else if (!modifier->level && request->typed >> id & 1)
            add_modifier(writer, modifier, request->values[id]);
        levels |= modifier->level;
    }
}

static void add_pfm4_own_modifiers(struct writer *writer)
{
    const struct pmk_request *request = writer->request;
    if (request->umask_flags & PMK_EVENT_NO_MODIFIERS)
        return;
    uint32_t own = request->event->modifiers & (uint32_t)pmk_low_bits(PMK_MAX_MODIFIERS);
    for (; own; own &= own - 1) {
        int id = pmk_lowest_bit(own);
        const struct pmk_modifier *modifier = pmk_modifier(request->model, id);
        if (modifier->flags & PMK_MOD_QUIET ||
            (modifier->flags & PMK_MOD_IF_GIVEN && !(request->given >> id & 1)) ||
            !(request->accepted >> id & 1 || modifier->flags & PMK_MOD_LOUD))
            continue;
        bool has_register = (request->registers & modifier->registers) == modifier->registers;
        uint64_t word = has_register ? request->bits[modifier->code] : 0;
        add_modifier(writer, modifier,
                     modifier->level ? !!(request->register_levels & modifier->level)
                                     : pmk_field_take(modifier->mask, word));
    }
}

static void add_pfm4_perf_modifiers(struct writer *writer)
{
    const struct pmk_request *request = writer->request;
    uint32_t flags = pmk_perf_flags(request);
    uint64_t period =
        pmk_value_or_0(request, PMK_MOD_PERIOD) | pmk_value_or_0(request, PMK_MOD_FREQ);
    uint32_t hidden = 1U << PMK_MOD_CPU | 1U << PMK_MOD_PINNED |
                      (period ? 0 : 1U << PMK_MOD_PERIOD | 1U << PMK_MOD_FREQ);
    static const uint32_t excluded_by[PMK_MOD_END] = {
        [PMK_MOD_U] = PMK_PERF_EXCLUDE_USER,  [PMK_MOD_K] = PMK_PERF_EXCLUDE_KERNEL,
        [PMK_MOD_H] = PMK_PERF_EXCLUDE_HV,    [PMK_MOD_MG] = PMK_PERF_EXCLUDE_GUEST,
        [PMK_MOD_MH] = PMK_PERF_EXCLUDE_HOST,
    };
    for (uint32_t rest = request->accepted & ~hidden & ~0U << PMK_MOD_U; rest; rest &= rest - 1) {
        int id = pmk_lowest_bit(rest);
        uint64_t value = excluded_by[id]                              ? !(flags & excluded_by[id])
                         : id == PMK_MOD_PERIOD || id == PMK_MOD_FREQ ? period
                                                                      : pmk_value_or_0(request, id);
        add_modifier(writer, pmk_modifier(request->model, id), value);
    }
}

bool pmk_format(struct pmk_request *request, const char *pmu, char name[PMK_MAX_NAME])
{
    char buffer[PMK_MAX_NAME + LONGEST_PIECE];
    struct writer writer = {request, buffer, buffer + PMK_MAX_NAME - 1};
    bool native = request->dialect == PMK_DIALECT_NATIVE;
    add_bytes(&writer, pmu, strlen(pmu));
    add_bytes(&writer, ":", 1);
    if (request->model->traits & PMK_TRAIT_RAW_CODES) {
        add_bytes(&writer, ":", 1);
        add_bytes(&writer, request->input.bytes + request->span.start, request->span.length);
    } else {
        add_entry(&writer, native ? request->named : request->event);
    }
    add_umasks(&writer, native);
    if (native) {
        add_native_modifiers(&writer);
    } else {
        add_pfm4_own_modifiers(&writer);
        add_pfm4_perf_modifiers(&writer);
    }
    if (writer.at > writer.limit) {
        pmk_note(request, (struct pmk_problem){.kind = PMK_PROBLEM_NAME_TOO_LONG});
        return false;
    }
    *writer.at = '\0';
    memcpy(name, buffer, (size_t)(writer.at - buffer) + 1);
    return true;
}
