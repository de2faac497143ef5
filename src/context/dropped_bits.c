/* The one check that Linux will program every bit of an encoding.
 *
 * perf_event_open does not refuse bits that a driver does not know. It drops them and counts what
 * is left, which is another event. A PMU's format/ folder in sysfs lists the fields that the
 * running kernel knows. The model's driver rules add what the folder does not tell: fields that it
 * lists wrongly, and the event codes for which the driver writes each filter register. */
#include "catalog/driver.h"
#include "context/devices.h"
#include "host/facts.h"

#include <pmukit/host.h>

/* One word of perf_event_attr: a set of its bits for each thing that may happen to them. */
struct word_fate {
    uint64_t listed;  /* in format/; all of them if nothing says */
    uint64_t written; /* by the driver, for this event; all of them if nothing says */
    uint64_t forced;  /* to 1 by the driver */
};

/* A PMU that has neither a model nor a field `event` may use its words in ways of its own. */
static const struct pmk_sysfs_pmu *formats_to_trust(const pmk_context *context,
                                                    const struct pmk_device *device)
{
    const struct pmk_candidate *candidate = pmk_candidate_of(context, device->pmu);
    bool ours = !pmk_is_assumed(context, candidate) || (candidate && candidate->detected) ||
                pmk_kernel_pmu_at(context, device->pmu);
    const struct pmk_sysfs_pmu *sysfs = device->kernel && ours ? &device->kernel->sysfs : NULL;
    if (!sysfs || !sysfs->format_names.count)
        return NULL;
    return device->model || pmk_names_find(&sysfs->format_names, "event", 5) >= 0 ? sysfs : NULL;
}

/* A pack replaces a model's events, but the driver stays the one that the built-in model has. */
static const struct pmk_driver_rule *rules_of(const pmk_context *context,
                                              const struct pmk_model *model)
{
    if (!model || model->driver_rules || context->table_count == 1)
        return pmk_driver_rules(model);
    const struct pmk_table *table = context->tables[0].table;
    const char *name = pmk_at(model, model->name);
    struct pmk_input input = {name, strlen(name)};
    struct pmk_boxes boxes = pmk_find_boxes(table, input, pmk_whole_word(input));
    return pmk_driver_rules(boxes.count ? pmk_at(table, pmk_box(table, boxes.first)->model) : NULL);
}

static void apply_formats(const struct pmk_sysfs_pmu *sysfs, struct word_fate fates[])
{
    for (int word = 0; word < PMK_CONFIG_WORDS; word++)
        fates[word] = (struct word_fate){sysfs ? 0 : UINT64_MAX, UINT64_MAX, 0};
    for (size_t i = 0; sysfs && i < sysfs->format_names.count; i++)
        fates[sysfs->formats[i].word].listed |= sysfs->formats[i].mask;
}

static void apply_rules(const struct pmk_driver_rule *rules, bool has_sysfs, uint64_t config,
                        struct word_fate fates[])
{
    uint64_t bits[PMK_DRIVER_FORCES + 1] = {0};
    unsigned kinds = 0;
    for (const struct pmk_driver_rule *rule = rules; rule->kind; rule++) {
        if (rule->kind >= PMK_COUNT_OF(bits))
            continue;
        kinds |= 1U << rule->kind;
        bits[rule->kind] |= pmk_driver_rule_applies(rule, config) ? rule->bits : 0;
    }
    if (!has_sysfs && kinds & 1U << PMK_DRIVER_FORMAT)
        fates[0].listed = bits[PMK_DRIVER_FORMAT];
    fates[0].listed |= bits[PMK_DRIVER_UNLISTED];
    fates[0].written = ~bits[PMK_DRIVER_IGNORES];
    fates[1].forced = bits[PMK_DRIVER_FORCES];
    for (int word = 1; word <= 2; word++) {
        int kind = word == 1 ? PMK_DRIVER_CONFIG1 : PMK_DRIVER_CONFIG2;
        if (!(kinds & 1U << kind))
            continue;
        /* format/ omits some filter fields, so it only tells whether this kernel has filters. */
        fates[word].listed = fates[word].listed || !bits[kind] ? UINT64_MAX : 0;
        fates[word].written = bits[kind] | fates[word].forced;
    }
}

/* Writes "filter_nid (config1:32)". Where registers share a word, the encoding's own names it. */
static void name_bits(struct pmk_text *text, const struct pmk_model *model, uint32_t registers,
                      int word, uint64_t bits)
{
    for (int i = 0; model && i < model->field_count; i++) {
        const struct pmk_field *field = pmk_field(model, i);
        struct pmk_sysfs_format place = pmk_format_of(model, field);
        if (!field->view && (!registers || registers >> field->owner & 1) && place.word == word &&
            place.mask & bits)
            pmk_text_addf(text, "%s%s", text->length ? " and " : "",
                          (const char *)pmk_at(model, field->name));
    }
    bool named = text->length;
    pmk_text_addf(text, "%s%s:", named ? " (" : "", pmk_config_names[word]);
    pmk_text_add_ranges(text, bits);
    pmk_text_add(text, named ? ")" : "");
}

struct check {
    const struct pmk_device *device;
    const pmk_encoding *encoding;
    pmk_error *error;
};

static pmk_status refuse(const struct check *check, const char *verb, int word, uint64_t bits,
                         const char *cause)
{
    char buffer[256];
    struct pmk_text fields = pmk_text_start(buffer, sizeof buffer);
    name_bits(&fields, check->device->model, check->encoding->registers, word, bits);
    return pmk_fail(check->error, PMK_ERR_UNSUPPORTED,
                    "Linux would %s %s on %s and count something else: %s", verb, buffer,
                    check->device->name, cause);
}

static pmk_status check_word(const struct check *check, int word, uint64_t bits,
                             struct word_fate fate)
{
    pmk_status status = PMK_OK;
    if (bits & ~fate.listed) {
        status = refuse(check, "drop", word, bits & ~fate.listed, "its driver has no such field");
        pmk_hint(check->error,
                 "the fields are in " PMK_PMU_FOLDER
                 "/%s/format; the CPU, a hypervisor or an older "
                 "kernel may lack one",
                 check->device->name);
    } else if (bits & ~fate.written) {
        status = refuse(check, "drop", word, bits & ~fate.written,
                        word ? "its driver does not write that filter for this event code"
                             : "its driver does not write those bits to the register");
        pmk_hint(check->error, "choose an event or unit mask that does without it");
    } else if (bits && fate.forced & ~bits) {
        status = refuse(check, "set", word, fate.forced & ~bits, "its driver always does");
        pmk_hint(check->error, "set those bits too, if that is the count you want");
    }
    return status;
}

/* The enable and privilege bits of the first register, where the layout keeps them out of config.
 * A raw code that was copied from a register has them, and loses nothing when they are dropped. */
static uint64_t bits_set_by_kernel(const struct pmk_model *model)
{
    if (!model)
        return 0;
    uint64_t bits = model->always[0];
    for (int level = 0; level < PMK_LEVEL_COUNT; level++)
        bits |= model->level_bits[level];
    uint64_t words[PMK_TO_COUNT];
    pmk_move_to_perf(model, false, (uint64_t[PMK_WORDS]){UINT64_MAX, UINT64_MAX, UINT64_MAX},
                     UINT8_MAX, words);
    return bits & ~words[PMK_TO_CONFIG];
}

/* But such a code may ask for fewer levels than the exclude bits do, and Linux obeys only those. */
static pmk_status check_levels(const struct check *check)
{
    const struct pmk_model *model = check->device->model;
    const pmk_perf *perf = &check->encoding->perf;
    if (!model)
        return PMK_OK;
    uint64_t user = model->level_bits[pmk_lowest_bit(PMK_LEVEL_USER)];
    uint64_t kernel = model->level_bits[pmk_lowest_bit(PMK_LEVEL_KERNEL)];
    uint64_t counted = (perf->flags & PMK_PERF_EXCLUDE_USER ? 0 : user) |
                       (perf->flags & PMK_PERF_EXCLUDE_KERNEL ? 0 : kernel);
    uint64_t named = perf->config & (user | kernel) & bits_set_by_kernel(model);
    uint64_t wanted = named ^ model->inverted[0];
    if (!named || !(counted & ~wanted))
        return PMK_OK;
    pmk_status status = refuse(check, "ignore", 0, named,
                               "it takes no privilege level from the code, but from the modifiers");
    pmk_hint(check->error, "add the modifier %s", wanted & user ? "u" : "k");
    return status;
}

/* Such a driver probes the machine for each event, and names in events/ those that it found. */
static pmk_status check_listed(const struct check *check, const struct pmk_driver_rule *rule,
                               const struct pmk_sysfs_pmu *sysfs)
{
    uint64_t config = check->encoding->perf.config;
    while (rule->kind &&
           (rule->kind != PMK_DRIVER_ONLY_LISTED || !pmk_driver_rule_applies(rule, config)))
        rule++;
    if (!rule->kind || !sysfs || !sysfs->event_names.count || pmk_sysfs_lists_code(sysfs, config))
        return PMK_OK;
    char buffer[256];
    struct pmk_text names = pmk_text_start(buffer, sizeof buffer);
    for (size_t i = 0; i < sysfs->event_names.count; i++)
        pmk_text_addf(&names, "%s%s", i ? ", " : "", sysfs->event_names.items[i]);
    pmk_status status = pmk_fail(check->error, PMK_ERR_UNSUPPORTED,
                                 "Linux's %s PMU lacks this event on this machine, and has only %s",
                                 check->device->name, buffer);
    pmk_hint(check->error, "the CPU, a hypervisor or an older kernel may lack it");
    return status;
}

static pmk_status check_device(const pmk_context *context, const struct pmk_device *device,
                               const pmk_encoding *encoding, pmk_error *error)
{
    const pmk_perf *perf = &encoding->perf;
    const uint64_t words[PMK_CONFIG_WORDS] = {perf->config, perf->config1, perf->config2,
                                              perf->config3};
    const struct pmk_sysfs_pmu *sysfs = formats_to_trust(context, device);
    const struct pmk_driver_rule *rules = rules_of(context, device->model);
    struct word_fate fates[PMK_CONFIG_WORDS];
    apply_formats(sysfs, fates);
    apply_rules(rules, sysfs, perf->config, fates);
    fates[0].listed |= bits_set_by_kernel(device->model);
    struct check check = {device, encoding, error};
    pmk_status status = check_levels(&check);
    for (int word = 0; word < PMK_CONFIG_WORDS && !status; word++)
        status = check_word(&check, word, words[word], fates[word]);
    return status ? status : check_listed(&check, rules, sysfs);
}

pmk_status pmk_check_bits(const pmk_context *context, const pmk_encoding *encoding,
                          pmk_error *error)
{
    if (!context || !encoding)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a null pointer");
    int64_t type = encoding->perf.type;
    if (encoding->flags & PMK_ENCODING_GENERIC ||
        (type >= 0 && type < PMK_TYPE_DYNAMIC && type != PMK_TYPE_RAW))
        return PMK_OK;
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    struct pmk_device device;
    pmk_status status = pmk_device_that_counts(context, encoding->pmu, &device)
                            ? check_device(context, &device, encoding, error)
                            : PMK_OK;
    return pmk_check_exhaustion(&context->host, mark, status, error);
}
