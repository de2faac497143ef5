/* Makes an encoding of the terms that have been read. */
#include "perf/terms.h"

static bool filters_levels(const struct pmk_device *device)
{
    return device->model ? device->model->levels != 0 : pmk_filters_levels(device->kernel);
}

static uint32_t flag_if(const struct pmk_terms *reader, int id, uint32_t flag)
{
    return reader->values[id] ? flag : 0;
}

/* A PMU that filters nothing refuses every exclude bit, so it gets only those that are asked for.
 */
static void set_levels(struct pmk_terms *reader)
{
    const struct pmk_letters *letters = &reader->job->letters;
    pmk_encoding *encoding = &reader->encoding;
    bool filters = filters_levels(reader->device);
    bool named = letters->levels || reader->given & (7U << PMK_MOD_U);
    uint32_t levels = letters->levels | flag_if(reader, PMK_MOD_U, PMK_LEVEL_USER) |
                      flag_if(reader, PMK_MOD_K, PMK_LEVEL_KERNEL) |
                      flag_if(reader, PMK_MOD_H, PMK_LEVEL_HYPERVISOR);
    if (!named)
        levels =
            filters && reader->job->options.levels ? reader->job->options.levels : PMK_PERF_LEVELS;
    uint32_t sides = letters->span.length ? letters->flags & PMK_PERF_SIDES
                     : filters            ? PMK_PERF_EXCLUDE_GUEST
                                          : 0;
    if (reader->given & (1U << PMK_MOD_MG | 1U << PMK_MOD_MH))
        sides = PMK_PERF_SIDES ^ flag_if(reader, PMK_MOD_MG, PMK_PERF_EXCLUDE_GUEST) ^
                flag_if(reader, PMK_MOD_MH, PMK_PERF_EXCLUDE_HOST);
    encoding->levels = levels & PMK_PERF_LEVELS;
    encoding->flags |= named ? PMK_ENCODING_LEVELS_NAMED : 0;
    encoding->perf.flags =
        (letters->flags & ~(uint32_t)PMK_PERF_SIDES) | sides | pmk_flags_of_levels(levels);
}

static void set_perf(struct pmk_terms *reader)
{
    const struct pmk_letters *letters = &reader->job->letters;
    pmk_perf *perf = &reader->encoding.perf;
    *perf = (pmk_perf){
        .type = reader->generic ? perf->type : reader->device->type,
        .config = reader->words[0],
        .config1 = reader->words[1],
        .config2 = reader->words[2],
        .config3 = reader->words[3],
        .period = reader->values[PMK_MOD_PERIOD] | reader->values[PMK_MOD_FREQ],
        .precise = letters->most_precise
                       ? pmk_most_precise(reader->job->context, reader->device->name)
                   : letters->precise ? letters->precise
                                      : (uint32_t)reader->values[PMK_MOD_PRECISE],
        .cpu = reader->given >> PMK_MOD_CPU & 1 ? (int32_t)reader->values[PMK_MOD_CPU] : -1,
    };
    set_levels(reader);
    perf->flags |= flag_if(reader, PMK_MOD_FREQ, PMK_PERF_FREQ) |
                   flag_if(reader, PMK_MOD_PINNED, PMK_PERF_PINNED) |
                   flag_if(reader, PMK_MOD_EXCL, PMK_PERF_EXCLUSIVE);
}

static bool write_name(struct pmk_terms *reader, struct pmk_input terms)
{
    pmk_perf perf = reader->encoding.perf;
    struct pmk_text name = pmk_text_start(reader->encoding.name, sizeof reader->encoding.name);
    pmk_text_addf(&name, "%s/", reader->device->name);
    for (size_t i = 0; i < terms.length; i++)
        if (terms.bytes[i] != ' ')
            pmk_text_add_bytes(&name, terms.bytes[i] == ':' ? "," : &terms.bytes[i], 1);
    pmk_text_add(&name, "/");
    bool filters = filters_levels(reader->device);
    if (filters || perf.flags & ~(uint32_t)PMK_PERF_FREQ || perf.precise)
        pmk_write_letters(&name, &perf, filters ? 0 : PMK_PERF_LEVELS);
    return pmk_text_fits(&name);
}

/* Gives the encoding its codes, and the number of its event if it is just that. */
static void identify(struct pmk_terms *reader)
{
    const struct pmk_job *job = reader->job;
    const struct pmk_device *device = reader->device;
    pmk_encoding *encoding = &reader->encoding;
    if (reader->generic) {
        pmk_bind_to_core_type(job->context, device, encoding);
        return;
    }
    pmk_set_codes(job->context, device, encoding);
    bool of_model = device->model && encoding->pmu == device->pmu;
    if (reader->bare || !of_model)
        encoding->event = -1;
    if (reader->sysfs_event >= 0 && (job->find_only || (!of_model && !reader->bare))) {
        encoding->pmu = job->context->pmu_count + device->kernel->node.number;
        encoding->event = reader->sysfs_event;
    }
}

pmk_status pmk_finish_terms(struct pmk_terms *reader, struct pmk_input terms)
{
    reader->blamed = terms;
    if (reader->generic && reader->bare)
        return pmk_refuse_term(reader, PMK_ERR_CONFLICT,
                               "%.*s is a generic event, and has no fields to set",
                               PMK_QUOTE(reader->event));
    if (reader->values[PMK_MOD_PERIOD] && reader->values[PMK_MOD_FREQ])
        return pmk_refuse_term(reader, PMK_ERR_VALUE, "period and freq exclude each other");
    set_perf(reader);
    if (!write_name(reader, terms))
        return pmk_refuse_term(reader, PMK_ERR_LIMIT, "the qualified string would pass %d bytes",
                               PMK_MAX_NAME - 1);
    identify(reader);
    pmk_store(reader->job, &reader->encoding);
    return PMK_OK;
}
