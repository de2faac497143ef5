/* Writes the fully qualified string.
 *
 * Ours keeps the names that the user chose, and adds the default unit masks and the privilege
 * levels, so that it parses back to the same bits under any default. libpfm4's expands the aliases
 * and shows every modifier. */
#include "event/dialect.h"
#include "event/event.h"

/* The length is checked before each name, and once before all of the modifiers. */
enum { LONGEST_MODIFIER = 40, SLACK = PMK_MAX_NAME_LENGTH + 16 + PMK_MOD_END * LONGEST_MODIFIER };

struct writer {
    const struct pmk_request *request;
    char *at, *limit;
};

PMK_INLINE void add_bytes(struct writer *writer, const char *bytes, size_t length)
{
    if (writer->at > writer->limit || length > PMK_MAX_NAME_LENGTH) {
        writer->at = writer->limit + 1;
        return;
    }
    memcpy(writer->at, bytes, length);
    writer->at += length;
}

PMK_INLINE void add_entry(struct writer *writer, const struct pmk_entry *entry)
{
    const char *name = pmk_entry_name(entry);
    if (writer->at > writer->limit)
        return;
    *writer->at++ = ':';
    for (size_t i = 0; i < entry->name_length; i += 8)
        memcpy(writer->at + i, name + i, 8);
    writer->at += entry->name_length;
}

static char *put_number(char *at, uint64_t value, bool hex)
{
    struct pmk_text text = pmk_text_start(at, 24);
    if (hex)
        pmk_text_add_hex(&text, value);
    else
        pmk_text_add_decimal(&text, value);
    return at + text.length;
}

PMK_INLINE char *put_value(char *at, uint64_t value)
{
    *at = (char)('0' + value);
    return PMK_RARELY(value >= 10) ? put_number(at, value, false) : at + 1;
}

PMK_INLINE char *put_modifier(char *at, const struct pmk_modifier *modifier, uint64_t value)
{
    uint64_t head = pmk_load(modifier->name);
    size_t length =
        PMK_RARELY(head >> 56) ? strlen(modifier->name) : (size_t)(71 - __builtin_clzll(head)) / 8;
    *at = ':';
    memcpy(at + 1, modifier->name, sizeof modifier->name);
    at += length + 2;
    at[-1] = '=';
    return put_value(at, value);
}

/* In the order of the table, each once. */
PMK_INLINE void add_umasks(struct writer *writer, bool as_typed)
{
    const struct pmk_request *request = writer->request;
    if (request->count == 1 && !as_typed) {
        add_entry(writer, request->umasks[0].umask);
        return;
    }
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
    if (request->has_number && writer->at <= writer->limit) {
        *writer->at++ = ':';
        writer->at = put_number(writer->at, request->number, true);
    }
}

static char *put_native_modifiers(char *restrict at, const struct pmk_request *request)
{
    uint32_t levels = 0;
    for (uint32_t rest = request->accepted; rest; rest &= rest - 1) {
        int id = pmk_lowest_bit(rest);
        const struct pmk_modifier *modifier = pmk_modifier(request->model, id);
        if (modifier->level & ~levels)
            at = put_modifier(at, modifier, !!(request->levels & modifier->level));
        else if (!modifier->level && request->typed >> id & 1)
            at = put_modifier(at, modifier, request->values[id]);
        levels |= modifier->level;
    }
    return at;
}

static char *put_pfm4_own_modifiers(char *restrict at, const struct pmk_request *request)
{
    const struct pmk_model *model = request->model;
    const struct pmk_modifier *modifiers = pmk_modifier(model, 0);
    uint32_t shown =
        request->umask_flags & PMK_EVENT_NO_MODIFIERS ? 0 : pmk_usage_of(request->event)->modifiers;
    shown &=
        (request->accepted | model->loud) & ~model->quiet & (request->given | ~model->if_given);
    for (shown &= (uint32_t)pmk_low_bits(PMK_MAX_MODIFIERS); shown; shown &= shown - 1) {
        const struct pmk_modifier *modifier = &modifiers[pmk_lowest_bit(shown)];
        uint64_t value = request->bits[modifier->code] & modifier->mask;
        if (modifier->level)
            value = !!(request->register_levels & modifier->level);
        else if (PMK_RARELY(value))
            value = modifier->registers & ~request->registers
                        ? 0
                        : pmk_field_take(modifier->mask, value);
        at = put_modifier(at, modifier, value);
    }
    return at;
}

/* `start` is a literal, which makes this a store or two. */
PMK_INLINE char *put_perf_modifier(char *at, uint32_t accepted, int id, const char *start,
                                   uint64_t value)
{
    if (!(accepted >> id & 1))
        return at;
    size_t length = __builtin_strlen(start);
    memcpy(at, start, length + 1);
    return put_value(at + length, value);
}

static char *put_pfm4_perf_modifiers(char *restrict at, const struct pmk_request *request)
{
    uint32_t flags = pmk_perf_flags(request), accepted = request->accepted;
    uint64_t period =
        pmk_value_or_0(request, PMK_MOD_PERIOD) | pmk_value_or_0(request, PMK_MOD_FREQ);
    at = put_perf_modifier(at, accepted, PMK_MOD_U, ":u=", !(flags & PMK_PERF_EXCLUDE_USER));
    at = put_perf_modifier(at, accepted, PMK_MOD_K, ":k=", !(flags & PMK_PERF_EXCLUDE_KERNEL));
    at = put_perf_modifier(at, accepted, PMK_MOD_H, ":h=", !(flags & PMK_PERF_EXCLUDE_HV));
    if (PMK_RARELY(period)) {
        at = put_perf_modifier(at, accepted, PMK_MOD_PERIOD, ":period=", period);
        at = put_perf_modifier(at, accepted, PMK_MOD_FREQ, ":freq=", period);
    }
    at = put_perf_modifier(at, accepted, PMK_MOD_PRECISE,
                           ":precise=", pmk_value_or_0(request, PMK_MOD_PRECISE));
    at = put_perf_modifier(at, accepted, PMK_MOD_EXCL, ":excl=", !!(flags & PMK_PERF_EXCLUSIVE));
    at = put_perf_modifier(at, accepted, PMK_MOD_MG, ":mg=", !(flags & PMK_PERF_EXCLUDE_GUEST));
    at = put_perf_modifier(at, accepted, PMK_MOD_MH, ":mh=", !(flags & PMK_PERF_EXCLUDE_HOST));
    return put_perf_modifier(at, accepted, PMK_MOD_HW_SMPL,
                             ":hw_smpl=", pmk_value_or_0(request, PMK_MOD_HW_SMPL));
}

bool pmk_format(struct pmk_request *request, const char *pmu, char name[PMK_MAX_NAME])
{
    char buffer[PMK_MAX_NAME + SLACK];
    struct writer writer = {request, buffer, buffer + PMK_MAX_NAME - 1};
    bool native = !pmk_answers_as_pfm4(request->dialect);
    add_bytes(&writer, pmu, strlen(pmu));
    add_bytes(&writer, ":", 1);
    if (request->model->traits & PMK_TRAIT_RAW_CODES) {
        add_bytes(&writer, ":", 1);
        add_bytes(&writer, request->input.bytes + request->span.start, request->span.length);
    } else {
        add_entry(&writer, native ? request->named : request->event);
    }
    add_umasks(&writer, native);
    if (writer.at <= writer.limit)
        writer.at =
            native ? put_native_modifiers(writer.at, request)
                   : put_pfm4_perf_modifiers(put_pfm4_own_modifiers(writer.at, request), request);
    if (writer.at > writer.limit) {
        pmk_note(request, (struct pmk_problem){.kind = PMK_PROBLEM_NAME_TOO_LONG});
        return false;
    }
    *writer.at = '\0';
    memcpy(name, buffer, (size_t)(writer.at - buffer) + 1);
    return true;
}
