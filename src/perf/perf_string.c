/* The string that makes `perf -e` count what an encoding does. */
#include "perf/perf_string.h"

#include "event/spelled.h"
#include "host/facts.h"
#include "perf/fields.h"
#include "perf/generic.h"

#include <inttypes.h>
#include <stdio.h>

static uint32_t levels_of(const pmk_perf *perf)
{
    return (perf->flags & PMK_PERF_EXCLUDE_USER ? 0 : PMK_LEVEL_USER) |
           (perf->flags & PMK_PERF_EXCLUDE_KERNEL ? 0 : PMK_LEVEL_KERNEL) |
           (perf->flags & PMK_PERF_EXCLUDE_HV ? 0 : PMK_LEVEL_HYPERVISOR);
}

void pmk_write_letters(struct pmk_text *text, const pmk_perf *perf, uint32_t implied)
{
    uint32_t counted = levels_of(perf), levels = counted == implied ? 0 : counted;
    size_t start = text->length;
    pmk_text_addf(text, "%s%s%s%.*s%s%s%s", levels & PMK_LEVEL_USER ? "u" : "",
                  levels & PMK_LEVEL_KERNEL ? "k" : "", levels & PMK_LEVEL_HYPERVISOR ? "h" : "",
                  (int)perf->precise, "ppp", perf->flags & PMK_PERF_EXCLUDE_IDLE ? "I" : "",
                  perf->flags & PMK_PERF_PINNED ? "D" : "",
                  perf->flags & PMK_PERF_EXCLUSIVE ? "e" : "");
    if ((perf->flags & PMK_PERF_SIDES) !=
        pmk_implied_sides(text->length != start, levels & PMK_LEVEL_USER, perf->precise))
        pmk_text_addf(text, "%s%s", perf->flags & PMK_PERF_EXCLUDE_GUEST ? "" : "G",
                      perf->flags & PMK_PERF_EXCLUDE_HOST ? "" : "H");
}

bool pmk_write_breakpoint(struct pmk_text *text, const pmk_perf *perf)
{
    pmk_text_addf(text, "mem:0x%" PRIx64 "/%" PRIu64 ":", perf->config1, perf->config2);
    for (int bit = 0; PMK_BREAKPOINT_ACCESSES[bit]; bit++)
        pmk_text_add_bytes(text, &PMK_BREAKPOINT_ACCESSES[bit], perf->bp_type >> bit & 1);
    return perf->bp_type != 0;
}

/* The string so far. A term opens the slashes if they are not open yet. */
struct writer {
    struct pmk_text text;
    bool in_terms;
};

static void start_term(struct writer *writer)
{
    pmk_text_add(&writer->text, writer->in_terms ? "," : "/");
    writer->in_terms = true;
}

static void add_term(struct writer *writer, const char *name, uint64_t value)
{
    start_term(writer);
    pmk_text_addf(&writer->text, "%s=0x%" PRIx64, name, value);
}

/* Several fields may share their bits, as offcore_rsp and ldlat do. The one to show is that of a
 * register which the encoding uses. */
static bool suits(const struct pmk_device *device, const pmk_encoding *encoding, unsigned registers)
{
    return !device->model || !registers || registers & encoding->registers;
}

/* Names the fields that sysfs is known to have, and leaves in `words` what they do not cover. */
static void add_fields(struct writer *writer, const struct pmk_device *device,
                       const pmk_encoding *encoding, uint64_t words[PMK_CONFIG_WORDS])
{
    const struct pmk_names *names = &device->kernel->sysfs.format_names;
    uint64_t covered[PMK_CONFIG_WORDS] = {0};
    for (int place = 0; place < 64 * PMK_CONFIG_WORDS; place++) {
        for (size_t i = 0; i < names->count; i++) {
            struct pmk_sysfs_format format = device->kernel->sysfs.formats[i];
            if (!format.mask || format.word * 64 + pmk_lowest_bit(format.mask) != place ||
                format.mask & covered[format.word])
                continue;
            unsigned registers;
            struct pmk_input name = {names->items[i], strlen(names->items[i])};
            pmk_device_field(device, name, &format, &registers);
            uint64_t value = pmk_field_take(format.mask, words[format.word]);
            if (!suits(device, encoding, registers) || (!value && strcmp(name.bytes, "event") != 0))
                continue;
            add_term(writer, name.bytes, value);
            covered[format.word] |= format.mask;
            words[format.word] &= ~format.mask;
        }
    }
}

/* perf applies a scale and a unit only to an event that is given by its name in sysfs. */
static bool add_scaled_event(struct writer *writer, const struct pmk_device *device,
                             const uint64_t words[PMK_CONFIG_WORDS])
{
    const struct pmk_sysfs_pmu *sysfs = &device->kernel->sysfs;
    for (size_t i = 0; i < sysfs->event_names.count; i++) {
        struct pmk_words its = {0};
        if ((sysfs->events[i].unit || sysfs->events[i].scale != 1) &&
            !pmk_set_sysfs_event(device, (int)i, &its, (struct pmk_span){0}, NULL) &&
            !strchr(sysfs->events[i].terms, '?') && !memcmp(its.values, words, sizeof its.values)) {
            start_term(writer);
            pmk_text_add(&writer->text, sysfs->event_names.items[i]);
            return true;
        }
    }
    return false;
}

static void add_device(struct writer *writer, const struct pmk_device *device,
                       const pmk_encoding *encoding)
{
    const pmk_perf *perf = &encoding->perf;
    const uint64_t whole[] = {perf->config, perf->config1, perf->config2, perf->config3};
    uint64_t left[PMK_CONFIG_WORDS];
    memcpy(left, whole, sizeof left);
    pmk_text_add(&writer->text, device->name);
    bool scaled = (encoding->unit && *encoding->unit) || encoding->scale != 1;
    if (scaled && device->kernel && add_scaled_event(writer, device, whole))
        return;
    struct writer before = *writer;
    if (device->kernel)
        add_fields(writer, device, encoding, left);
    if (writer->in_terms && !(left[0] | left[1] | left[2] | left[3]))
        return;
    *writer = before;
    for (int word = 0; word < PMK_CONFIG_WORDS; word++)
        if (whole[word] || !word)
            add_term(writer, pmk_config_names[word], whole[word]);
}

static void add_tracepoint(struct writer *writer, const pmk_encoding *encoding)
{
    struct pmk_syntax syntax;
    if (encoding->flags & PMK_EVENT_TRACEPOINT && !pmk_scan(encoding->name, &syntax, NULL)) {
        struct pmk_input whole =
            pmk_between(syntax.name.bytes, pmk_end_of(pmk_tracepoint_name(&syntax).name));
        pmk_text_add_bytes(&writer->text, whole.bytes, whole.length);
    } else {
        pmk_text_add(&writer->text, "tracepoint");
        add_term(writer, "config", encoding->perf.config);
    }
}

/* A hybrid CPU has no `cpu`. The kernel gives an event of the raw type to its first core type. */
static bool leave_missing_cpu(const pmk_context *context, struct pmk_device *device)
{
    bool may_lack = !device->kernel && !pmk_host_is_imagined(&context->host);
    const struct pmk_names *cores = may_lack ? pmk_core_pmus(context) : NULL;
    if (!cores || cores->count < 2 ||
        pmk_host_pmu_type(&context->host, cores->items[0]) != PMK_TYPE_RAW)
        return false;
    snprintf(device->name, sizeof device->name, "%s", cores->items[0]);
    return true;
}

static bool add_event(struct writer *writer, const pmk_context *context,
                      const pmk_encoding *encoding)
{
    const pmk_perf *perf = &encoding->perf;
    struct pmk_device device;
    bool named = pmk_device_of(context, encoding->pmu, &device);
    bool plain = !named || !strcmp(device.name, "cpu");
    if (encoding->flags & PMK_ENCODING_GENERIC) {
        if (!plain) {
            pmk_text_add(&writer->text, device.name);
            start_term(writer);
        }
        return pmk_write_generic(&writer->text, (int64_t)encoding->codes[1], encoding->codes[0]);
    }
    if (named && plain && leave_missing_cpu(context, &device))
        plain = false;
    bool has_fields = device.kernel && device.kernel->sysfs.format_names.count;
    /* perf's rNNN takes terms too, and works on machines whose core PMU is not called `cpu`. */
    if (perf->type == PMK_TYPE_RAW && plain && !has_fields && (!perf->period || !named) &&
        !(perf->config1 | perf->config2 | perf->config3)) {
        pmk_text_addf(&writer->text, "r%" PRIx64, perf->config);
    } else if (named || perf->type == PMK_TYPE_RAW) {
        if (!named)
            memcpy(device.name, "cpu", sizeof "cpu");
        add_device(writer, &device, encoding);
    } else if (perf->type == PMK_TYPE_TOOL && device.model && encoding->event >= 0) {
        pmk_text_add(&writer->text,
                     pmk_entry_name(pmk_entry(device.model, (uint32_t)encoding->event)));
    } else if (perf->type == PMK_TYPE_TRACEPOINT) {
        add_tracepoint(writer, encoding);
    } else if (perf->type == PMK_TYPE_BREAKPOINT) {
        return pmk_write_breakpoint(&writer->text, perf) && !perf->period;
    } else {
        return pmk_write_generic(&writer->text, perf->type, perf->config);
    }
    return true;
}

/* The exclude bit of a level that the PMU cannot filter makes no difference, so it gets whichever
 * value needs fewer letters. False if perf has no letters for the other bits. */
static bool add_letters(struct writer *writer, uint32_t filtered, pmk_perf perf)
{
    uint32_t counted = levels_of(&perf), levels = filtered ? filtered : PMK_PERF_LEVELS;
    const uint32_t nowhere = PMK_PERF_EXCLUDE_HOST | PMK_PERF_EXCLUDE_GUEST;
    if (!(counted & levels) || (perf.flags & nowhere) == nowhere)
        return false;
    if (!filtered && !(perf.flags & ~(uint32_t)PMK_PERF_FREQ) && !perf.precise)
        return true;
    perf.flags &= ~pmk_flags_of_levels(0);
    if ((counted & levels) != (levels & PMK_PERF_LEVELS))
        perf.flags |= pmk_flags_of_levels(counted & levels);
    char letters[16];
    struct pmk_text text = pmk_text_start(letters, sizeof letters);
    pmk_write_letters(&text, &perf, PMK_PERF_LEVELS);
    pmk_text_addf(&writer->text, "%s%s", text.length && !writer->in_terms ? ":" : "", letters);
    return true;
}

pmk_status pmk_write_perf_string(const pmk_context *context, const pmk_encoding *encoding,
                                 char *buffer, size_t size)
{
    const struct pmk_device pmu = {.model = pmk_unit_of_pmu(context, encoding->pmu).model,
                                   .kernel = pmk_kernel_pmu_at(context, encoding->pmu)};
    if (!pmu.model && !pmu.kernel)
        return PMK_ERR_ARGUMENT;
    if (encoding->flags & PMK_ENCODING_RETIRE_LATENCY)
        return PMK_ERR_UNSUPPORTED;
    char string[PMK_MAX_NAME];
    struct writer writer = {pmk_text_start(string, sizeof string), false};
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    pmk_status status = add_event(&writer, context, encoding) ? PMK_OK : PMK_ERR_UNSUPPORTED;
    if ((status = pmk_check_exhaustion(&context->host, mark, status, NULL)))
        return status;
    if (encoding->perf.period) {
        start_term(&writer);
        pmk_text_addf(&writer.text, "%s=%" PRIu64,
                      encoding->perf.flags & PMK_PERF_FREQ ? "freq" : "period",
                      encoding->perf.period);
    }
    pmk_text_add(&writer.text, writer.in_terms ? "/" : "");
    if (!add_letters(&writer, pmk_levels_filtered_by(&pmu), encoding->perf) ||
        !pmk_text_fits(&writer.text))
        return PMK_ERR_UNSUPPORTED;
    if (writer.text.length >= size)
        return PMK_ERR_TOO_SMALL;
    memcpy(buffer, string, writer.text.length + 1);
    return PMK_OK;
}

pmk_status pmk_name_as_perf(const pmk_context *context, pmk_encoding *encoding)
{
    const pmk_perf *perf = &encoding->perf;
    if (perf->cpu < 0 &&
        !pmk_write_perf_string(context, encoding, encoding->name, sizeof encoding->name))
        return PMK_OK;
    pmk_encoding plain = *encoding;
    plain.perf.flags &= PMK_PERF_FREQ;
    pmk_status status = pmk_write_perf_string(context, &plain, plain.name, sizeof plain.name);
    const char *end = strrchr(plain.name, '/');
    if (status || !end)
        return status ? status : PMK_ERR_UNSUPPORTED;
    struct pmk_text name = pmk_text_start(encoding->name, sizeof encoding->name);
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
