/* What the readings of a string share: encoding a part of it, and handing over the results. */
#include "perf/spelling.h"

struct pmk_input pmk_take_part(struct pmk_input *rest, const char *stops)
{
    struct pmk_input part = {rest->bytes, 0};
    while (part.length < rest->length && !strchr(stops, part.bytes[part.length])) {
        const char *at = part.bytes + part.length++;
        const char *quote = *at == '\'' ? memchr(at + 1, '\'', rest->length - part.length) : NULL;
        part.length += quote ? (size_t)(quote - at) : 0;
    }
    size_t taken = part.length + (part.length < rest->length);
    *rest = (struct pmk_input){rest->bytes + taken, rest->length - taken};
    return part;
}

struct pmk_input pmk_trimmed(struct pmk_input text)
{
    while (text.length && text.bytes[0] == ' ')
        text = (struct pmk_input){text.bytes + 1, text.length - 1};
    while (text.length && text.bytes[text.length - 1] == ' ')
        text.length--;
    return text;
}

bool pmk_is_report_term(struct pmk_input key)
{
    return pmk_spells(key.bytes, key.length, "name") ||
           pmk_spells(key.bytes, key.length, "metric-id") ||
           pmk_spells(key.bytes, key.length, "percore");
}

bool pmk_read_perf_number(struct pmk_input text, uint64_t *value)
{
    bool hex = text.length > 2 && pmk_lower(text.bytes[1]) == 'x';
    return pmk_parse_number(text.bytes, text.length, hex ? 0 : 10, value);
}

uint32_t pmk_job_levels(const struct pmk_job *job, bool kernel_named)
{
    if (job->letters.levels)
        return job->letters.levels;
    return job->options.levels || !kernel_named || !job->as_perf ? job->options.levels
                                                                 : PMK_PERF_LEVELS;
}

pmk_status pmk_move_span(const struct pmk_job *job, const char *rewritten, pmk_status status)
{
    pmk_error *error = job->error;
    if (!status || !error || !error->length)
        return status;
    const char *bytes = rewritten + error->start;
    size_t length = strlen(job->text);
    for (size_t end = length; end >= error->length; end--) {
        if (!memcmp(job->text + end - error->length, bytes, error->length)) {
            error->start = end - error->length;
            return status;
        }
    }
    error->start = 0;
    error->length = length;
    return status;
}

static pmk_status keep_first(void *state, pmk_encoding *encoding)
{
    pmk_encoding *first = state;
    if (first->pmu < 0)
        *first = *encoding;
    return PMK_OK;
}

pmk_status pmk_encode_part(struct pmk_job *job, const char *text, uint32_t levels,
                           pmk_encoding *encoding)
{
    pmk_encode_options options = job->options;
    options.levels = levels;
    if (job->find_only)
        options.dialect = PMK_DIALECT_NATIVE;
    encoding->pmu = -1;
    return pmk_move_span(
        job, text,
        pmk_each_ordinary(job->context, text, &options, keep_first, encoding, job->error));
}

pmk_status pmk_rename(const struct pmk_job *job, pmk_encoding *encoding, size_t length,
                      const char *head)
{
    if (job->options.flags & PMK_ENCODE_NO_NAME)
        return PMK_OK;
    size_t head_length = strlen(head), tail_size = strlen(encoding->name + length) + 1;
    if (head_length + tail_size > sizeof encoding->name)
        return pmk_fail(job->error, PMK_ERR_LIMIT, "the qualified string would pass %d bytes",
                        PMK_MAX_NAME - 1);
    memmove(encoding->name + head_length, encoding->name + length, tail_size);
    memcpy(encoding->name, head, head_length);
    return PMK_OK;
}

void pmk_store(struct pmk_job *job, const pmk_encoding *encoding)
{
    /* One kernel PMU may drive two kinds of core. Opening it twice would count everything twice. */
    const pmk_perf *perf = &encoding->perf, *last = &job->last_perf;
    if (job->count && perf->type > PMK_TYPE_RAW && perf->type == last->type &&
        perf->config == last->config && perf->config1 == last->config1)
        return;
    job->last_perf = *perf;
    if (job->count++ >= job->capacity)
        return;
    pmk_encoding *stored = &job->encodings[job->count - 1];
    memcpy(stored, encoding, offsetof(pmk_encoding, name) + strlen(encoding->name) + 1);
    if (job->options.flags & PMK_ENCODE_NO_NAME)
        stored->name[0] = '\0';
    /* These callers need an event's number, and bare bits are what the raw event stands for. */
    if (stored->event < 0 && (job->find_only || !pmk_is_native(job))) {
        stored->pmu = pmk_unit_named_string(job->context, "perf_raw").first_pmu;
        stored->event = 0;
    }
}

struct aiming {
    struct pmk_job *job;
    const pmk_encoding *original;
};

static pmk_status store_aimed(void *state, const struct pmk_device *device)
{
    const struct aiming *aiming = state;
    pmk_encoding aimed = *aiming->original;
    pmk_bind_to_core_type(aiming->job->context, device, &aimed);
    pmk_status status = pmk_rename(aiming->job, &aimed, strcspn(aimed.name, ":"), device->name);
    if (!status)
        pmk_store(aiming->job, &aimed);
    return status;
}

/* perf's spelling. What perf cannot say (a CPU, no level, neither host nor guest) is added as
 * terms. */
static pmk_status name_twin(const pmk_context *context, pmk_encoding *twin)
{
    const pmk_perf *perf = &twin->perf;
    if (perf->cpu < 0 && !pmk_perf_string(context, twin, twin->name, sizeof twin->name))
        return PMK_OK;
    pmk_encoding plain = *twin;
    plain.perf.flags &= PMK_PERF_FREQ;
    pmk_status status = pmk_perf_string(context, &plain, plain.name, sizeof plain.name);
    const char *end = strrchr(plain.name, '/');
    if (status || !end)
        return status ? status : PMK_ERR_UNSUPPORTED;
    struct pmk_text name = pmk_text_start(twin->name, sizeof twin->name);
    pmk_text_addf(&name, "%.*s,u=%d,k=%d,h=%d,mg=%d,mh=%d", (int)(end - plain.name), plain.name,
                  !(perf->flags & PMK_PERF_EXCLUDE_USER), !(perf->flags & PMK_PERF_EXCLUDE_KERNEL),
                  !(perf->flags & PMK_PERF_EXCLUDE_HV), !(perf->flags & PMK_PERF_EXCLUDE_GUEST),
                  !(perf->flags & PMK_PERF_EXCLUDE_HOST));
    if (perf->cpu >= 0)
        pmk_text_addf(&name, ",cpu=%d", (int)perf->cpu);
    pmk_text_add(&name, "/");
    pmk_write_letters(&name, perf, 0);
    return pmk_text_fits(&name) ? PMK_OK : PMK_ERR_LIMIT;
}

static pmk_status store_twin(void *state, const struct pmk_device *device)
{
    const struct aiming *aiming = state;
    const pmk_context *context = aiming->job->context;
    pmk_encoding twin = *aiming->original;
    twin.event = -1;
    twin.perf.type = device->type;
    /* Its name is perf's spelling, in which a level's letter also excludes the hypervisor. */
    if (pmk_is_subset(pmk_unit_of_pmu(context, twin.pmu).model) &&
        twin.perf.flags & (PMK_PERF_EXCLUDE_USER | PMK_PERF_EXCLUDE_KERNEL))
        twin.perf.flags |= PMK_PERF_EXCLUDE_HV;
    pmk_set_codes(context, device, &twin);
    pmk_status status = name_twin(context, &twin);
    if (status && !aiming->job->as_perf)
        return pmk_fail(aiming->job->error, status, "the event has no string on %s", device->name);
    if (status)
        *twin.name = '\0';
    pmk_store(aiming->job, &twin);
    return PMK_OK;
}

static bool runs_on_any_core(const struct pmk_job *job, const pmk_encoding *encoding)
{
    int64_t type = encoding->perf.type;
    return pmk_unit_of_pmu(job->context, encoding->pmu).model->kind == PMK_KIND_OS &&
           (type == PMK_TYPE_HARDWARE || type == PMK_TYPE_CACHE || type == PMK_TYPE_RAW);
}

pmk_status pmk_deliver(void *state, pmk_encoding *encoding)
{
    struct pmk_job *job = state;
    pmk_status status = job->letters.span.length ? pmk_apply_letters(job, encoding) : PMK_OK;
    if (status)
        return status;
    struct aiming aiming = {job, encoding};
    bool generic = runs_on_any_core(job, encoding);
    if (job->aim)
        return generic ? store_aimed(&aiming, job->aim)
                       : pmk_fail(job->error, PMK_ERR_UNKNOWN_EVENT,
                                  "a software event runs on no core PMU");
    bool on_each_core = pmk_is_native(job) && !job->find_only;
    struct pmk_device_walk walk = {job->context, generic ? store_aimed : store_twin, &aiming,
                                   job->error, 0};
    /* Another CPU's subset says nothing about this one's cores. */
    const struct pmk_candidate *candidate = pmk_candidate_of(job->context, encoding->pmu);
    bool subset = candidate && pmk_is_subset(candidate->unit.model);
    if (on_each_core && (generic || subset) && ((status = pmk_each_core_type(&walk)) || walk.count))
        return status;
    pmk_store(job, encoding);
    if (!on_each_core || generic)
        return PMK_OK;
    /* A string that names one box gives one encoding. */
    if (job->delivered++ && (status = pmk_each_further_box(&walk, encoding->pmu)))
        return status;
    return job->as_perf ? pmk_each_further_core_pmu(&walk, encoding->pmu) : PMK_OK;
}
