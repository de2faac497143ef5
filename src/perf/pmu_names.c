/* Strings that name a PMU as Linux does: msr/tsc/, msr::tsc, and plain tsc. */
#include "base/guess.h"
#include "host/facts.h"
#include "perf/encoder.h"

struct lookup {
    struct pmk_encoder *encoder;
    struct pmk_tokens terms;
    char first[PMK_KERNEL_NAME_SIZE]; /* the first device's name */
    bool must_be_alike;               /* since no PMU was named */
};

static size_t stem_length(const char *name)
{
    size_t length = strlen(name);
    while (length && name[length - 1] >= '0' && name[length - 1] <= '9')
        length--;
    return length;
}

/* A bare name may be an event of several PMUs, whose counts are then added up. That makes sense
 * only for types of core and for the boxes of one unit. libpfm4's callers can open just one PMU. */
static pmk_status check_beside_first(struct lookup *lookup, const struct pmk_device *device)
{
    const struct pmk_encoder *encoder = lookup->encoder;
    if (!*lookup->first) {
        memcpy(lookup->first, device->name, sizeof lookup->first);
        return PMK_OK;
    }
    size_t stem = stem_length(device->name);
    bool alike = pmk_is_core_device(device) || (stem == stem_length(lookup->first) &&
                                                !strncmp(lookup->first, device->name, stem));
    if (pmk_gives_several(encoder->query.options.dialect) && (alike || !lookup->must_be_alike))
        return PMK_OK;
    pmk_status status = pmk_fail(encoder->error, PMK_ERR_CONFLICT,
                                 "this is an event of both %s and %s", lookup->first, device->name);
    struct pmk_input terms =
        pmk_between(lookup->terms.at ? lookup->terms.at : lookup->terms.end, lookup->terms.end);
    pmk_hint(encoder->error, "name the PMU, as in %s/%.*s/", device->name, PMK_QUOTE(terms));
    return status;
}

static pmk_status encode_terms(void *state, const struct pmk_device *device)
{
    struct lookup *lookup = state;
    pmk_status status = check_beside_first(lookup, device);
    return status ? status : pmk_encode_terms(lookup->encoder, device, lookup->terms);
}

pmk_status pmk_explain_device(const struct pmk_encoder *encoder)
{
    const pmk_context *context = encoder->query.context;
    struct pmk_input name = encoder->query.syntax->name;
    struct pmk_names names = {0};
    struct pmk_guess guess = {.typed = name.bytes, .length = name.length};
    char buffer[400];
    struct pmk_text list = pmk_text_start(buffer, sizeof buffer);
    if (encoder->error)
        pmk_host_list_names(&context->host, PMK_PMU_FOLDER, &names);
    for (size_t i = 0; i < names.count; i++) {
        pmk_guess_try(&guess, names.items[i]);
        if (list.length < sizeof buffer - PMK_KERNEL_NAME_SIZE)
            pmk_text_addf(&list, "%s%s", i ? ", " : "", names.items[i]);
    }
    pmk_status status =
        pmk_fail_at(encoder->error, PMK_ERR_UNKNOWN_PMU, pmk_span_in(encoder->query.syntax, name),
                    "the kernel has no PMU named \"%.*s\"", PMK_QUOTE(name));
    if (pmk_unit_named(context, name, pmk_whole_word(name)).model)
        pmk_hint(encoder->error, "that is pmukit's name for a PMU: write %.*s::EVENT",
                 PMK_QUOTE(name));
    else if (pmk_spells(name.bytes, name.length, "cpu") && context->candidate_count > 1 &&
             context->candidates[1].unit.model->kind == PMK_KIND_CORE)
        pmk_hint(encoder->error,
                 "this CPU has a PMU for each kind of core; \"pmukit host\" names them");
    else if (pmk_host_is_imagined(&context->host))
        pmk_hint(encoder->error, PMK_NEEDS_SYSFS);
    else if (guess.best)
        pmk_hint(encoder->error, "did you mean %s?", guess.best);
    else if (names.count)
        pmk_hint(encoder->error, "it has %s", buffer);
    else if (encoder->error && pmk_host_probe(&context->host, PMK_PMU_FOLDER))
        pmk_hint(encoder->error, "there is no " PMK_PMU_FOLDER ": is /sys mounted?");
    pmk_names_free(&names);
    return status;
}

typedef pmk_status device_finder(struct pmk_device_walk *walk, struct pmk_input name);

static pmk_status encode_on_each(struct lookup *lookup, device_finder *find, struct pmk_input name,
                                 pmk_device_visitor *encode)
{
    struct pmk_encoder *encoder = lookup->encoder;
    struct pmk_device_walk walk = {encoder->query.context, encode, lookup, encoder->error, 0};
    pmk_status status = find(&walk, name);
    encoder->recognized = status || walk.count;
    return encoder->recognized ? status : PMK_ERR_UNKNOWN_EVENT;
}

pmk_status pmk_read_pmu_with_terms(struct pmk_encoder *encoder)
{
    const struct pmk_syntax *syntax = encoder->query.syntax;
    struct lookup lookup = {.encoder = encoder, .terms = pmk_tokens_after(syntax->rest)};
    return syntax->form == PMK_FORM_SLASHES && !syntax->pmu.bytes
               ? encode_on_each(&lookup, pmk_each_device, syntax->name, encode_terms)
               : PMK_ERR_UNKNOWN_EVENT;
}

/* With no PMU before the slashes, the name is the first of the terms. */
static struct pmk_tokens name_and_terms(const struct pmk_syntax *syntax)
{
    return pmk_tokens_of(pmk_between(syntax->name.bytes, pmk_end_of(syntax->rest)));
}

/* cpu_atom::CYCLES:u=1 is the qualified string of a generic or raw event on one type of core. So
 * after a prefix, and unlike between slashes, the data's names come before those of sysfs. */
static pmk_status encode_after_prefix(void *state, const struct pmk_device *device)
{
    struct lookup *lookup = state;
    struct pmk_encoder *encoder = lookup->encoder;
    struct pmk_query query = pmk_query_with(encoder, PMK_READ_OTHER_WORDS);
    if (pmk_takes_perfs_modifiers(query.options.dialect))
        query.rules |= PMK_READ_PERFS_LETTERS;
    query.options.flags |= PMK_ENCODE_ABSENT;
    const struct pmk_unit units[] = {pmk_unit_named_string(query.context, "perf"),
                                     pmk_unit_named_string(query.context, "perf_raw"),
                                     pmk_unit_of_pmu(query.context, device->pmu)};
    pmk_status status = check_beside_first(lookup, device);
    for (size_t i = pmk_is_core_device(device) ? 0 : 2; i < 3 && units[i].model && !status; i++) {
        struct pmk_search search;
        query.unit = units[i];
        pmk_status found = pmk_find_first(&query, &search, NULL);
        if (found == PMK_ERR_UNKNOWN_EVENT || found == PMK_ERR_UNKNOWN_ATTRIBUTE)
            continue;
        return found ? pmk_find_first(&query, &search, encoder->error)
                     : pmk_store_matches(encoder, &search, i < 2 ? device : NULL);
    }
    return status ? status : pmk_encode_terms(encoder, device, lookup->terms);
}

pmk_status pmk_read_kernel_prefix(struct pmk_encoder *encoder)
{
    const struct pmk_syntax *syntax = encoder->query.syntax;
    struct lookup lookup = {.encoder = encoder, .terms = name_and_terms(syntax)};
    if (!syntax->pmu.length || !syntax->name.length || syntax->box.length ||
        pmk_unit_named(encoder->query.context, syntax->pmu, pmk_whole_word(syntax->pmu)).model)
        return PMK_ERR_UNKNOWN_EVENT;
    return encode_on_each(&lookup, pmk_each_device, syntax->pmu, encode_after_prefix);
}

pmk_status pmk_read_sysfs_event(struct pmk_encoder *encoder)
{
    const struct pmk_syntax *syntax = encoder->query.syntax;
    struct lookup lookup = {encoder, name_and_terms(syntax), .must_be_alike = true};
    struct pmk_tokens parts = lookup.terms;
    struct pmk_token name;
    if (encoder->name_is_known || !pmk_may_be_kernels(&encoder->query) ||
        !pmk_next_token(&parts, &name))
        return PMK_ERR_UNKNOWN_EVENT;
    return encode_on_each(&lookup, pmk_each_device_with, name.text, encode_terms);
}
