/* Other tools' words for a modifier, rewritten as the ordinary grammar's: perf's terms after an
 * event's name (l2_rqsts.miss/cmask=2/), a field's name (:cmask=2), and the suffixes of Intel's
 * metrics (:c2, :SUP). */
#include "perf/spelling.h"

#include <inttypes.h>

/* What the attributes belong to. */
struct owner {
    const struct pmk_model *model;
    const struct pmk_entry *event; /* no alias */
    uint32_t accepted;
    bool dotted; /* its name is whole, as the vendor writes it */
};

static bool find_owner(const struct pmk_job *job, const char *name, struct owner *owner)
{
    int pmu, event;
    if (pmk_find_ordinary(job->context, name, &pmu, &event, NULL))
        return false;
    owner->model = pmk_unit_of_pmu(job->context, pmu).model;
    owner->event = pmk_real_event(owner->model, pmk_entry(owner->model, (uint32_t)event));
    owner->accepted = pmk_accepted_modifiers(owner->model, owner->event, PMK_DIALECT_NATIVE);
    owner->dotted = strchr(name, '.');
    return true;
}

static const struct pmk_modifier *modifier_named(const struct owner *owner, struct pmk_input name)
{
    const struct pmk_modifier *it = pmk_modifier_named(owner->model, owner->accepted, name);
    return it ? it : pmk_modifier_of_field(owner->model, owner->accepted, name);
}

static bool is_umask(const struct owner *owner, struct pmk_input name)
{
    return pmk_find_umask(owner->model, owner->event, name, pmk_whole_word(name));
}

/* As in perf, a bare field is 1 and 010 is ten. In uops_issued.any/any/ the term is the field. */
static void add_term(struct pmk_text *text, const struct owner *owner, struct pmk_input term)
{
    struct pmk_input value = term, key = pmk_take_part(&value, "=");
    const struct pmk_modifier *modifier = modifier_named(owner, key);
    bool is_field = pmk_modifier_of_field(owner->model, owner->accepted, key);
    uint64_t number = 1;
    if (pmk_is_report_term(key))
        return;
    if (key.length < term.length ? modifier && pmk_read_perf_number(value, &number)
                                 : is_field && (owner->dotted || !is_umask(owner, key)))
        pmk_text_addf(text, ":%s=%" PRIu64, modifier->name, number);
    else
        pmk_text_addf(text, ":%.*s", (int)term.length, term.bytes);
}

pmk_status pmk_read_name_with_terms(struct pmk_job *job, struct pmk_input name,
                                    struct pmk_input terms)
{
    char buffer[PMK_MAX_STRING + 2];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    struct owner owner;
    pmk_text_add_bytes(&text, name.bytes, name.length);
    job->claimed = find_owner(job, buffer, &owner);
    if (!job->claimed)
        return PMK_ERR_UNKNOWN_EVENT;
    for (struct pmk_input rest = terms; rest.length;)
        add_term(&text, &owner, pmk_trimmed(pmk_take_part(&rest, ",")));
    pmk_status status = pmk_read_rewritten(job, buffer);
    const pmk_error *error = job->error;
    if (status == PMK_ERR_UNKNOWN_ATTRIBUTE && error && owner.model->kind != PMK_KIND_OS &&
        pmk_find_field(owner.model, job->text + error->start, error->length))
        pmk_hint(job->error, "to set that field, name the kernel's PMU: PMU/%.*s,%.*s/",
                 PMK_QUOTE(name), PMK_QUOTE(terms));
    return status;
}

/* Only with a value, since a bare `any` is more likely a unit mask that this model lacks. */
static bool add_field(struct pmk_text *text, const struct owner *owner, struct pmk_input part)
{
    struct pmk_input value = part, key = pmk_take_part(&value, "=");
    const struct pmk_modifier *modifier =
        value.length ? pmk_modifier_of_field(owner->model, owner->accepted, key) : NULL;
    if (modifier)
        pmk_text_addf(text, ":%s=%.*s", modifier->name, (int)value.length, value.bytes);
    return modifier;
}

/* Only in lower case and with no leading zero, since C1 and c02 are unit masks on some models. */
static bool add_intel_suffix(struct pmk_text *text, const struct owner *owner,
                             struct pmk_input part)
{
    static const struct {
        char suffix[8], modifier[8];
    } levels[] = {{"sup", ":k"}, {"user", ":u"}};
    for (size_t i = 0; i < PMK_COUNT_OF(levels); i++) {
        if (pmk_spells(part.bytes, part.length, levels[i].suffix)) {
            pmk_text_add(text, levels[i].modifier);
            return true;
        }
    }
    size_t letters = strspn(part.bytes, "ceiq");
    struct pmk_input digits = {part.bytes + letters, part.length - letters};
    if (letters >= part.length || strspn(digits.bytes, "0123456789") != digits.length ||
        (digits.bytes[0] == '0' && digits.length > 1))
        return false;
    const struct pmk_modifier *modifier =
        modifier_named(owner, (struct pmk_input){part.bytes, letters});
    if (modifier)
        pmk_text_addf(text, ":%s=%.*s", modifier->name, (int)digits.length, digits.bytes);
    return modifier;
}

pmk_status pmk_read_other_modifiers(struct pmk_job *job, struct pmk_input whole)
{
    char buffer[PMK_MAX_STRING + 2];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    struct pmk_input rest = whole, head = pmk_take_part(&rest, ":");
    if (rest.length && rest.bytes[0] == ':') {
        pmk_take_part(&rest, ":");
        head = pmk_take_part(&rest, ":");
    }
    struct owner owner;
    pmk_text_add_bytes(&text, whole.bytes, (size_t)(head.bytes + head.length - whole.bytes));
    if (!pmk_is_native(job) || !find_owner(job, buffer, &owner) ||
        whole.bytes[whole.length - 1] == ':')
        return PMK_ERR_UNKNOWN_EVENT;
    bool changed = false;
    while (rest.length) {
        struct pmk_input part = pmk_take_part(&rest, ":");
        if (add_field(&text, &owner, part) ||
            (owner.dotted && !is_umask(&owner, part) && add_intel_suffix(&text, &owner, part)))
            changed = true;
        else
            pmk_text_addf(&text, ":%.*s", (int)part.length, part.bytes);
    }
    job->claimed = changed;
    return changed ? pmk_read_rewritten(job, buffer) : PMK_ERR_UNKNOWN_EVENT;
}
