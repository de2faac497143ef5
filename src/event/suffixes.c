/* The suffixes of Intel's metrics (:c2, :SUP, :u0x30, :percore), and fields by name (:cmask=2,
 * :opc=0x182). Which names an event takes is for its layout to say. */
#include "event/spelled.h"

static struct pmk_input text_of(const struct pmk_request *request, struct pmk_word word)
{
    return (struct pmk_input){request->input.bytes + word.start, word.length};
}

static void remember(struct pmk_request *request, struct pmk_span span)
{
    struct pmk_extras *extras = &request->extras;
    if (extras->suffix_count < PMK_MAX_SUFFIXES)
        extras->suffixes[extras->suffix_count++] = span;
    else
        pmk_reject(request, PMK_PROBLEM_NAME_TOO_LONG, span, 0);
}

static bool uses_register(const struct pmk_request *request, unsigned number)
{
    const struct pmk_entry *event = request->event;
    unsigned registers = request->model->always_registers | event->registers;
    for (uint32_t i = 0; i < event->umask_count; i++)
        registers |= pmk_entry(request->model, event->first_umask + i)->registers;
    return registers >> number & 1;
}

/* In a register that the event uses: a `view`, which exists only to be named, or a filter that has
 * no modifier. Where there is a modifier, the event says whether it takes that. */
static const struct pmk_field *settable_field(const struct pmk_request *request,
                                              struct pmk_input name)
{
    const struct pmk_model *model = request->model;
    const struct pmk_field *field = pmk_find_field(model, name.bytes, name.length);
    if (!field || model->kind == PMK_KIND_OS || !uses_register(request, field->owner))
        return NULL;
    bool has_modifier = pmk_modifier_of_field(model, model->offered[PMK_DIALECT_NATIVE], name) >= 0;
    return field->view || (field->code && !has_modifier) ? field : NULL;
}

static void set_field(struct pmk_request *request, const struct pmk_field *field,
                      struct pmk_input number, struct pmk_span span)
{
    struct pmk_extras *extras = &request->extras;
    uint64_t value, *mask = &extras->fields.mask[field->code];
    if (!pmk_parse_number(number.bytes, number.length, 0, &value) ||
        value > pmk_field_max(field->mask)) {
        pmk_reject(request, PMK_PROBLEM_FIELD_VALUE, span, 0);
        return;
    }
    uint64_t wanted = pmk_field_put(field->mask, value), *bits = &extras->fields.bits[field->code];
    if ((*bits ^ wanted) & *mask & field->mask)
        pmk_reject(request, PMK_PROBLEM_FIELD_REPEATED, span, 0);
    if (field->mask & ~*mask)
        remember(request, span);
    *mask |= field->mask;
    *bits |= wanted;
    extras->registers |= 1U << field->owner;
}

/* A field needs a value, since a bare `any` is more likely a unit mask that this model lacks. */
static bool read_field(struct pmk_request *request, struct pmk_word *word)
{
    struct pmk_input name = text_of(request, *word);
    int id = pmk_modifier_of_field(request->model, request->accepted, name);
    const struct pmk_field *field = settable_field(request, name);
    if (id >= 0) {
        pmk_parse_modifier(request, id, word);
    } else if (field) {
        *word = pmk_extend_word(request->input, *word);
        set_field(request, field,
                  pmk_between(pmk_end_of(name) + 1, pmk_end_of(text_of(request, *word))),
                  pmk_span_of(*word));
    }
    return id >= 0 || field;
}

/* These say how the counts are to be taken, and change no bit. */
static bool read_flag(struct pmk_request *request, struct pmk_word word)
{
    static const struct {
        char name[16];
        uint32_t flag;
        pmk_pmu_kind kind;
    } flags[] = {
        {"one_unit", PMK_ENCODING_ONE_UNIT, PMK_KIND_UNCORE},
        {"percore", PMK_ENCODING_PER_CORE, PMK_KIND_CORE},
        {"percore", PMK_ENCODING_PER_CORE, PMK_KIND_OS},
        {"retire_latency", PMK_ENCODING_RETIRE_LATENCY, PMK_KIND_CORE},
        {"perf_metrics", 0, PMK_KIND_CORE}, /* the slots lead those metrics in any case */
    };
    for (size_t i = 0; i < PMK_COUNT_OF(flags); i++) {
        if (flags[i].kind != request->model->kind ||
            !pmk_spells(request->input.bytes + word.start, word.length, flags[i].name))
            continue;
        if (flags[i].flag & ~request->extras.flags)
            remember(request, pmk_span_of(word));
        request->extras.flags |= flags[i].flag;
        return true;
    }
    return false;
}

static bool read_level(struct pmk_request *request, struct pmk_word word)
{
    struct pmk_input text = text_of(request, word);
    const char *name = pmk_spells(text.bytes, text.length, "sup")    ? "k"
                       : pmk_spells(text.bytes, text.length, "user") ? "u"
                                                                     : "?";
    int id = pmk_modifier_named(request->model, request->accepted, (struct pmk_input){name, 1});
    if (id >= 0)
        pmk_merge_typed(request, id, 1, pmk_span_of(word));
    return id >= 0;
}

/* u0x30 takes the place of the unit mask. */
static bool read_umask_number(struct pmk_request *request, struct pmk_word word)
{
    struct pmk_input text = text_of(request, word);
    const struct pmk_field *field = pmk_find_field(request->model, "umask", 5);
    if (text.length < 4 || strncmp(text.bytes, "u0x", 3) != 0 || !field)
        return false;
    set_field(request, field, pmk_between(text.bytes + 1, pmk_end_of(text)), pmk_span_of(word));
    return true;
}

/* c2 is c=2. Only in lower case and with no leading zero, since C1 and c02 are unit masks on some
 * models. */
static bool read_joined_number(struct pmk_request *request, struct pmk_word word)
{
    struct pmk_input text = text_of(request, word), name = {text.bytes, strspn(text.bytes, "ceiq")};
    struct pmk_input digits = pmk_between(pmk_end_of(name), pmk_end_of(text));
    uint64_t value;
    if (!pmk_parse_number(digits.bytes, digits.length, 10, &value) ||
        (digits.bytes[0] == '0' && digits.length > 1))
        return false;
    int id = pmk_modifier_named(request->model, request->accepted, name);
    id = id < 0 ? pmk_modifier_of_field(request->model, request->accepted, name) : id;
    if (id >= 0)
        pmk_merge_typed(request, id, value, pmk_span_of(word));
    return id >= 0;
}

bool pmk_parse_suffix(struct pmk_request *request, struct pmk_word *word)
{
    const char *bytes = request->input.bytes;
    if (bytes[word->start - 1] == '.')
        return false;
    if (pmk_word_end(*word) < request->input.length && bytes[pmk_word_end(*word)] == '=')
        return read_field(request, word);
    /* After a name with no dot, a short word is more likely a unit mask that this model lacks. */
    return read_flag(request, *word) || read_umask_number(request, *word) ||
           (pmk_is_dotted(request) &&
            (read_level(request, *word) || read_joined_number(request, *word)));
}
