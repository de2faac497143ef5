/* From a match to the encodings that the caller gets: one for each box and type of core. */
#include "perf/encoder.h"

#include "perf/perf_string.h"

pmk_status pmk_rename(const struct pmk_encoder *encoder, pmk_encoding *encoding, size_t length,
                      const char *head)
{
    if (encoder->query.options.flags & PMK_ENCODE_NO_NAME)
        return PMK_OK;
    size_t head_length = strlen(head), tail_size = strlen(encoding->name + length) + 1;
    if (head_length + tail_size > sizeof encoding->name)
        return pmk_fail(encoder->error, PMK_ERR_LIMIT, "the qualified string would pass %d bytes",
                        PMK_MAX_NAME - 1);
    memmove(encoding->name + head_length, encoding->name + length, tail_size);
    memcpy(encoding->name, head, head_length);
    return PMK_OK;
}

static bool is_wanted(struct pmk_encoder *encoder, const pmk_encoding *encoding)
{
    const struct pmk_syntax *syntax = encoder->query.syntax;
    const pmk_perf *perf = &encoding->perf, *last = &encoder->last;
    /* One kernel PMU may drive two types of core. Opening it twice would count everything twice. */
    if (encoder->boxes && perf->type > PMK_TYPE_RAW && perf->type == last->type &&
        perf->config == last->config && perf->config1 == last->config1)
        return false;
    encoder->last = *perf;
    size_t box = encoder->boxes++;
    return syntax->box.length ? box == syntax->box_number
                              : !box || !(encoding->flags & PMK_ENCODING_ONE_UNIT);
}

void pmk_store(struct pmk_encoder *encoder, const pmk_encoding *encoding)
{
    const struct pmk_query *query = &encoder->query;
    if (!is_wanted(encoder, encoding) || encoder->count++ >= encoder->capacity)
        return;
    pmk_encoding *stored = &encoder->encodings[encoder->count - 1];
    memcpy(stored, encoding, offsetof(pmk_encoding, name) + strlen(encoding->name) + 1);
    if (query->options.flags & PMK_ENCODE_NO_NAME)
        stored->name[0] = '\0';
    if (stored->flags & PMK_ENCODING_RETIRE_LATENCY)
        stored->perf.type = PMK_TYPE_UNKNOWN;
    /* These callers need an event's number, and bare bits are what the raw event stands for. */
    if (stored->event < 0 && (query->find_only || !pmk_gives_several(query->options.dialect))) {
        stored->pmu = pmk_unit_named_string(query->context, "perf_raw").first_pmu;
        stored->event = 0;
    }
}

/* An encoding to repeat on other PMUs of the kernel. */
struct copying {
    struct pmk_encoder *encoder;
    const pmk_encoding *original;
};

static pmk_status store_on_core_type(void *state, const struct pmk_device *device)
{
    const struct copying *copying = state;
    pmk_encoding copy = *copying->original;
    pmk_bind_to_core_type(copying->encoder->query.context, device, &copy);
    pmk_status status = pmk_rename(copying->encoder, &copy, strcspn(copy.name, ":"), device->name);
    if (!status)
        pmk_store(copying->encoder, &copy);
    return status;
}

/* The data has no name for this PMU, so the copy is named in perf's way. */
static pmk_status store_on_device(void *state, const struct pmk_device *device)
{
    const struct copying *copying = state;
    const struct pmk_query *query = &copying->encoder->query;
    pmk_encoding copy = *copying->original;
    copy.event = -1;
    copy.perf.type = device->type;
    /* In perf's spelling, a level's letter also excludes the hypervisor. */
    if (pmk_is_subset(pmk_unit_of_pmu(query->context, copy.pmu).model) &&
        copy.perf.flags & (PMK_PERF_EXCLUDE_USER | PMK_PERF_EXCLUDE_KERNEL))
        copy.perf.flags |= PMK_PERF_EXCLUDE_HV;
    pmk_set_codes(query->context, device, &copy);
    pmk_status status = pmk_name_as_perf(query->context, &copy);
    if (status && query->syntax->pmu.bytes)
        return pmk_fail(copying->encoder->error, status, "the event has no string on %s",
                        device->name);
    if (status)
        *copy.name = '\0';
    pmk_store(copying->encoder, &copy);
    return PMK_OK;
}

static bool runs_on_any_core(const struct pmk_search *search, const pmk_encoding *encoding)
{
    int64_t type = encoding->perf.type;
    return search->unit.model->kind == PMK_KIND_OS &&
           (type == PMK_TYPE_HARDWARE || type == PMK_TYPE_CACHE || type == PMK_TYPE_RAW);
}

/* Stores an encoding, or its copies for the kernel's PMUs that the match stands for. */
static pmk_status store_copies(struct pmk_encoder *encoder, const struct pmk_search *search,
                               const pmk_encoding *encoding)
{
    struct copying copying = {encoder, encoding};
    bool generic = runs_on_any_core(search, encoding);
    struct pmk_device_walk walk = {search->context, generic ? store_on_core_type : store_on_device,
                                   &copying, encoder->error, 0};
    bool several = pmk_gives_several(search->options.dialect);
    /* The architectural events are those of every type of core, but only if this CPU has them. */
    bool everywhere = generic || (search->candidate && pmk_is_subset(search->unit.model));
    pmk_status status = several && everywhere ? pmk_each_core_type(&walk) : PMK_OK;
    if (status || walk.count)
        return status;
    pmk_store(encoder, encoding);
    bool names_one_box = search->named.model && search->named.box_count == 1;
    if (!several || generic || names_one_box)
        return PMK_OK;
    status = pmk_each_further_box(&walk, encoding->pmu);
    return status || search->named.model ? status : pmk_each_further_core_pmu(&walk, encoding->pmu);
}

void pmk_merge_most_precise(const pmk_context *context, const char *kernel_pmu,
                            struct pmk_request *request)
{
    const struct pmk_letters *letters = &request->extras.letters;
    uint64_t most, limit = pmk_modifier(request->model, PMK_MOD_PRECISE)->max;
    char text[16];
    if (pmk_has_letter(letters, "P") &&
        !pmk_host_read_pmu(&context->host, kernel_pmu, "caps/max_precise", text, sizeof text) &&
        pmk_parse_number(text, strlen(text), 10, &most) && most)
        pmk_merge_typed(request, PMK_MOD_PRECISE, most < limit ? most : limit,
                        pmk_span_in(request->syntax, letters->text));
}

static pmk_status write_match(const struct pmk_encoder *encoder, struct pmk_search *search,
                              pmk_encoding *encoding)
{
    struct pmk_request *request = &search->request;
    bool written = pmk_write_match(search, encoding);
    /* Only the encoding tells whether a generic event runs on the core, so it is written twice. */
    if (written && pmk_has_letter(&request->extras.letters, "P")) {
        struct pmk_device device;
        if (pmk_device_of(search->context, encoding->pmu, &device)) {
            pmk_merge_most_precise(search->context, device.name, request);
        } else if (runs_on_any_core(search, encoding)) {
            pmk_merge_most_precise(search->context, "cpu", request);
            pmk_merge_most_precise(search->context, "cpu_core", request);
        }
        written = !request->problem.kind && pmk_write_match(search, encoding);
    }
    return written && pmk_fill_extras(request, encoding)
               ? PMK_OK
               : pmk_refusal(pmk_explain(request, encoder->error));
}

pmk_status pmk_store_matches(struct pmk_encoder *encoder, struct pmk_search *search,
                             const struct pmk_device *core_type)
{
    pmk_encoding encoding;
    if (encoder->query.find_only) {
        encoder->encodings->pmu = search->unit.first_pmu + (int)search->box;
        encoder->encodings->event =
            (int)pmk_entry_number(search->unit.model, search->request.named);
        return PMK_OK;
    }
    pmk_status status;
    do {
        status = search->request.problem.kind
                     ? pmk_refusal(pmk_explain_sibling(search, encoder->error))
                     : write_match(encoder, search, &encoding);
        if (status)
            return status;
        if (!core_type)
            status = store_copies(encoder, search, &encoding);
        else if (runs_on_any_core(search, &encoding))
            status = store_on_core_type(&(struct copying){encoder, &encoding}, core_type);
        else
            status = pmk_fail(encoder->error, PMK_ERR_UNKNOWN_EVENT,
                              "a software event runs on no core PMU");
    } while (!status && pmk_next_sibling(search));
    const struct pmk_syntax *syntax = encoder->query.syntax;
    if (status || encoder->count)
        return status;
    return pmk_fail_at(encoder->error, PMK_ERR_VALUE, pmk_span_in(syntax, syntax->box),
                       "the boxes that have this event are numbered 0 to %zu", encoder->boxes - 1);
}

pmk_status pmk_encode_modifiers(const struct pmk_encoder *encoder, const struct pmk_query *query,
                                struct pmk_input name, pmk_encoding *encoding)
{
    const struct pmk_input like = {PMK_TRACEPOINT_MODEL, strlen(PMK_TRACEPOINT_MODEL)};
    struct pmk_query software = *query;
    struct pmk_search search;
    software.unit = *pmk_generic_unit(query->context);
    software.find_only = false;
    const struct pmk_entry *event = pmk_find_event(software.unit.model, like, pmk_whole_word(like));
    pmk_status status = pmk_find_known(&software, event, name, &search, encoder->error);
    if (status || (status = write_match(encoder, &search, encoding)))
        return status;
    encoding->event = -1;
    encoding->flags &= ~(uint32_t)PMK_PUBLIC_FLAGS;
    encoding->registers = 0;
    return pmk_rename(encoder, encoding, strlen("perf::") + like.length, "");
}
