/* Strings that name a PMU as Linux does: msr/tsc/, msr::tsc, and plain tsc. */
#include "base/guess.h"
#include "host/facts.h"
#include "perf/spelling.h"

#include <stdio.h>

struct request {
    struct pmk_job *job;
    struct pmk_input terms;
    char first[PMK_KERNEL_NAME_SIZE]; /* the first device's name */
    bool one_unit;                    /* no PMU was named, so the devices must be alike */
};

static size_t stem_length(const char *name)
{
    size_t length = strlen(name);
    while (length && name[length - 1] >= '0' && name[length - 1] <= '9')
        length--;
    return length;
}

/* A sum over unlike PMUs means nothing, and libpfm4's callers can open only one. */
static pmk_status check_company(struct request *request, const struct pmk_device *device)
{
    struct pmk_job *job = request->job;
    job->claimed = true;
    if (!*request->first) {
        memcpy(request->first, device->name, sizeof request->first);
        return PMK_OK;
    }
    size_t stem = stem_length(device->name);
    bool alike = pmk_is_core_device(device) || (stem == stem_length(request->first) &&
                                                !strncmp(request->first, device->name, stem));
    if (pmk_is_native(job) && (alike || !request->one_unit))
        return PMK_OK;
    pmk_status status = pmk_fail(job->error, PMK_ERR_CONFLICT, "this is an event of both %s and %s",
                                 request->first, device->name);
    pmk_hint(job->error, "name the PMU, as in %s/%.*s/", device->name, PMK_QUOTE(request->terms));
    return status;
}

static pmk_status encode_terms(void *state, const struct pmk_device *device)
{
    struct request *request = state;
    pmk_status status = check_company(request, device);
    return status ? status : pmk_read_terms(request->job, device, request->terms);
}

static pmk_status explain_device(struct pmk_job *job, struct pmk_input name)
{
    struct pmk_names names = {0};
    struct pmk_guess guess = {.typed = name.bytes, .length = name.length};
    char buffer[400];
    struct pmk_text list = pmk_text_start(buffer, sizeof buffer);
    if (job->error)
        pmk_host_list_names(&job->context->host, PMK_PMU_FOLDER, &names);
    for (size_t i = 0; i < names.count; i++) {
        pmk_guess_try(&guess, names.items[i]);
        if (list.length < sizeof buffer - PMK_KERNEL_NAME_SIZE)
            pmk_text_addf(&list, "%s%s", i ? ", " : "", names.items[i]);
    }
    pmk_status status = pmk_fail_at(job->error, PMK_ERR_UNKNOWN_PMU, pmk_span_in(job, name),
                                    "the kernel has no PMU named \"%.*s\"", PMK_QUOTE(name));
    if (pmk_unit_named(job->context, name, pmk_whole_word(name)).model)
        pmk_hint(job->error, "that is pmukit's name for a PMU: write %.*s::EVENT", PMK_QUOTE(name));
    else if (pmk_spells(name.bytes, name.length, "cpu") && job->context->candidate_count > 1 &&
             job->context->candidates[1].unit.model->kind == PMK_KIND_CORE)
        pmk_hint(job->error,
                 "this CPU has a PMU for each kind of core; \"pmukit host\" names them");
    else if (pmk_host_is_imagined(&job->context->host))
        pmk_hint(job->error, PMK_NEEDS_SYSFS);
    else if (guess.best)
        pmk_hint(job->error, "did you mean %s?", guess.best);
    else if (names.count)
        pmk_hint(job->error, "it has %s", buffer);
    else if (job->error && pmk_host_probe(&job->context->host, PMK_PMU_FOLDER))
        pmk_hint(job->error, "there is no " PMK_PMU_FOLDER ": is /sys mounted?");
    pmk_names_free(&names);
    return status;
}

/* sched:sched_switch/period=10/ and tsc/period=10/: the terms join the name after colons. */
static pmk_status read_kernel_event_with_terms(struct pmk_job *job, struct pmk_input name,
                                               struct pmk_input terms)
{
    char buffer[PMK_MAX_STRING + 2];
    struct pmk_text text = pmk_text_start(buffer, sizeof buffer);
    pmk_text_add_bytes(&text, name.bytes, name.length);
    while (terms.length) {
        struct pmk_input term = pmk_trimmed(pmk_take_part(&terms, ",")), value = term;
        if (!pmk_is_report_term(pmk_take_part(&value, "=")))
            pmk_text_addf(&text, ":%.*s", (int)term.length, term.bytes);
    }
    struct pmk_job inner = *job;
    struct pmk_input joined = {buffer, text.length};
    inner.text = buffer;
    pmk_text_add_bytes(&text, ":", 1);
    inner.letters.span.start = (uint32_t)text.length;
    pmk_text_add(&text, job->text + job->letters.span.start);
    bool tracepoint = memchr(name.bytes, ':', name.length);
    pmk_status status =
        tracepoint ? pmk_read_tracepoints(&inner, joined) : pmk_read_sysfs_event(&inner, joined);
    job->count = inner.count;
    if (!status || inner.claimed)
        return pmk_move_span(job, buffer, status);
    return tracepoint ? pmk_fail_at(job->error, PMK_ERR_UNKNOWN_EVENT, pmk_span_in(job, name),
                                    "no event or tracepoint is named \"%.*s\"", PMK_QUOTE(name))
                      : explain_device(job, name);
}

static pmk_status check_bytes(const struct pmk_job *job, struct pmk_input text)
{
    /* Between the slashes, commas and spaces are in order. */
    char copy[PMK_MAX_STRING + 1];
    bool inside = false;
    for (size_t i = 0; i <= text.length; i++) {
        inside ^= text.bytes[i] == '/';
        copy[i] =
            (char)(inside && (text.bytes[i] == ',' || text.bytes[i] == ' ') ? '_' : text.bytes[i]);
    }
    return pmk_check_text((struct pmk_input){copy, text.length}, job->error);
}

pmk_status pmk_read_slashes(struct pmk_job *job, struct pmk_input text)
{
    pmk_status status = check_bytes(job, text);
    if (status)
        return status;
    /* Quotes hide a slash only among the terms. */
    struct pmk_input name = {text.bytes, strcspn(text.bytes, "/")};
    struct pmk_input rest = {name.bytes + name.length + 1, text.length - name.length - 1};
    struct request request = {.job = job, .terms = pmk_take_part(&rest, "/")};
    if (!name.length || request.terms.bytes[request.terms.length] != '/') {
        pmk_error_set(job->error, PMK_ERR_SYNTAX, (struct pmk_span){(uint32_t)name.length, 1}, 0,
                      name.length ? "this slash has no partner" : "a PMU's name is missing");
        pmk_hint(job->error, "write PMU/TERM,.../, such as cpu/event=0xc0/");
        return PMK_ERR_SYNTAX;
    }
    if (!pmk_read_letters(job, rest, &job->letters)) {
        pmk_error_set(job->error, PMK_ERR_UNKNOWN_ATTRIBUTE, pmk_span_in(job, rest), 0,
                      "\"%.*s\" is not a set of perf's modifiers", PMK_QUOTE(rest));
        pmk_hint(job->error, "they are u k h G H I D e P, each once, and p up to three times; no "
                             "colon comes before them");
        return PMK_ERR_UNKNOWN_ATTRIBUTE;
    }
    struct pmk_device_walk walk = {job->context, encode_terms, &request, job->error, 0};
    status = pmk_each_device(&walk, name);
    job->claimed |= status && !walk.count;
    if (status || walk.count)
        return status;
    status = pmk_read_name_with_terms(job, name, request.terms);
    return job->claimed ? status : read_kernel_event_with_terms(job, name, request.terms);
}

/* cpu_atom::CYCLES:u=1 is how a generic or raw event is written once it is aimed. */
static pmk_status encode_after_prefix(void *state, const struct pmk_device *device)
{
    struct request *request = state;
    struct pmk_job *job = request->job;
    pmk_status status = check_company(request, device);
    struct pmk_unit unit = pmk_unit_of_pmu(job->context, device->pmu);
    const char *prefixes[] = {"perf", "perf_raw", unit.model ? pmk_unit_box_name(&unit, 0) : NULL};
    for (size_t i = pmk_is_core_device(device) ? 0 : 2; i < 3 && prefixes[i] && !status; i++) {
        char text[PMK_MAX_STRING + PMK_MAX_NAME_LENGTH + 8];
        int pmu, event;
        snprintf(text, sizeof text, "%s::%.*s", prefixes[i], (int)request->terms.length,
                 request->terms.bytes);
        if (pmk_find_ordinary(job->context, text, &pmu, &event, NULL))
            continue;
        job->aim = i < 2 ? device : NULL;
        status = pmk_read_rewritten(job, text);
        job->aim = NULL;
        return status;
    }
    return status ? status : pmk_read_terms(job, device, request->terms);
}

pmk_status pmk_read_kernel_pmu(struct pmk_job *job, struct pmk_input text)
{
    struct pmk_input name = pmk_take_part(&text, ":");
    if (text.length < 2 || text.bytes[0] != ':' ||
        pmk_check_text((struct pmk_input){job->text, strlen(job->text)}, NULL) ||
        pmk_unit_named(job->context, name, pmk_whole_word(name)).model)
        return PMK_ERR_UNKNOWN_EVENT;
    struct request request = {.job = job, .terms = {text.bytes + 1, text.length - 1}};
    struct pmk_device_walk walk = {job->context, encode_after_prefix, &request, job->error, 0};
    pmk_status status = pmk_each_device(&walk, name);
    job->claimed |= status && !walk.count;
    return status || walk.count ? status : PMK_ERR_UNKNOWN_PMU;
}

pmk_status pmk_read_sysfs_event(struct pmk_job *job, struct pmk_input text)
{
    struct request request = {.job = job, .terms = text, .one_unit = true};
    struct pmk_device_walk walk = {job->context, encode_terms, &request, job->error, 0};
    bool ours = job->as_perf && pmk_generic_unit(job->context);
    pmk_status status = ours ? pmk_each_device_with(&walk, pmk_take_part(&text, ":")) : PMK_OK;
    job->claimed |= status && !walk.count;
    return status || walk.count ? status : PMK_ERR_UNKNOWN_EVENT;
}
