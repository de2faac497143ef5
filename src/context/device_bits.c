/* Between the words of perf_event_attr and a device's fields and registers. */
#include "context/device_bits.h"

/* Linux joins the unit mask and its extension into one field. */
static struct pmk_sysfs_format kernels_format_of(const struct pmk_model *model,
                                                 const struct pmk_field *field)
{
    static const char extensions[][12] = {"umask_ext", "umask2"};
    struct pmk_sysfs_format format = pmk_format_of(model, field);
    bool is_umask = !strcmp(pmk_at(model, field->name), "umask");
    for (size_t i = 0; is_umask && i < PMK_COUNT_OF(extensions); i++) {
        const struct pmk_field *more = pmk_find_field(model, extensions[i], strlen(extensions[i]));
        format.mask |= more ? pmk_format_of(model, more).mask : 0;
    }
    return format;
}

static bool has_formats(const struct pmk_device *device)
{
    return device->kernel && (device->kernel->sysfs.format_names.count || !device->model);
}

bool pmk_device_field(const struct pmk_device *device, struct pmk_input name,
                      struct pmk_sysfs_format *format, unsigned *registers)
{
    const struct pmk_field *field =
        device->model ? pmk_find_field(device->model, name.bytes, name.length) : NULL;
    *registers = field ? 1U << field->owner : 0;
    if (!has_formats(device)) {
        *format = field ? kernels_format_of(device->model, field) : (struct pmk_sysfs_format){0, 0};
        return format->mask != 0;
    }
    const struct pmk_sysfs_pmu *sysfs = &device->kernel->sysfs;
    int found = pmk_names_find(&sysfs->format_names, name.bytes, name.length);
    if (found >= 0)
        *format = sysfs->formats[found];
    return found >= 0;
}

const char *pmk_device_field_name(const struct pmk_device *device, size_t n)
{
    const struct pmk_model *model = device->model;
    if (has_formats(device)) {
        const struct pmk_names *names = &device->kernel->sysfs.format_names;
        return n < names->count ? names->items[n] : NULL;
    }
    for (int i = 0; i < model->field_count; i++)
        if (pmk_format_of(model, pmk_field(model, i)).mask && !n--)
            return pmk_at(model, pmk_field(model, i)->name);
    return NULL;
}

static uint64_t bits_behind(const struct pmk_move *move, uint64_t word)
{
    return (word >> move->rotation | word << (-move->rotation & 63)) & move->mask;
}

void pmk_words_to_bits(const struct pmk_model *model, const uint64_t *words,
                       uint64_t bits[PMK_WORDS])
{
    memset(bits, 0, PMK_WORDS * sizeof *bits);
    for (const struct pmk_move *move = pmk_at(model, model->moves[0]); move->mask; move++)
        bits[move->code] |= move->to == PMK_TO_TYPE ? 0 : bits_behind(move, words[move->to]);
}

/* Moves bits out of perf_event_attr's `words`, back into the registers that the encoding has. With
 * `may_add`, bits that are left over go to the first register that has a place for them. */
static void move_back(const struct pmk_model *model, bool may_add, uint64_t *words,
                      pmk_encoding *encoding)
{
    for (const struct pmk_move *move = pmk_at(model, model->moves[0]); move->mask; move++) {
        uint64_t bits = bits_behind(move, words[move->to]);
        if (!bits || !(may_add || encoding->registers & move->registers))
            continue;
        if (!(encoding->registers & move->registers))
            encoding->registers |= 1U << pmk_lowest_bit(move->registers);
        encoding->codes[move->code] |= bits;
        words[move->to] &= ~(bits << move->rotation | bits >> (-move->rotation & 63));
    }
}

/* False if the model's registers have no place for some bit. */
static bool set_registers(const struct pmk_model *model, pmk_encoding *encoding)
{
    const pmk_perf *perf = &encoding->perf;
    uint64_t words[PMK_TO_COUNT] = {perf->config, perf->config1, perf->config2};
    encoding->registers |= model->always_registers;
    move_back(model, false, words, encoding);
    move_back(model, true, words, encoding);
    /* The hypervisor's bit is set only if the string asks for that level. On AMD it means "host
     * only", and so is no part of counting at every level. */
    uint32_t levels = encoding->levels & (model->levels | PMK_LEVEL_USER | PMK_LEVEL_KERNEL);
    if (!(encoding->flags & PMK_ENCODING_LEVELS_NAMED) || levels == PMK_PERF_LEVELS)
        levels &= model->inverted[0] ? PMK_PERF_LEVELS : ~(uint32_t)PMK_LEVEL_HYPERVISOR;
    uint64_t level_bits = model->inverted[0];
    for (int level = 0; level < PMK_LEVEL_COUNT; level++)
        level_bits ^= levels >> level & 1 ? model->level_bits[level] : 0;
    encoding->codes[0] |= level_bits | words[0];
    for (uint32_t code = 0; code < PMK_WORDS; code++) {
        bool used = encoding->registers & model->code_registers[code];
        encoding->codes[code] = used ? encoding->codes[code] | model->always[code] : 0;
        encoding->code_count = used ? code + 1 : encoding->code_count;
    }
    return !(words[0] | words[1] | words[2] | perf->config3);
}

void pmk_set_codes(const pmk_context *context, const struct pmk_device *device,
                   pmk_encoding *encoding)
{
    const pmk_perf *perf = &encoding->perf;
    const uint64_t words[PMK_MAX_CODES] = {perf->config, perf->config1, perf->config2,
                                           perf->config3};
    memset(encoding->codes, 0, sizeof encoding->codes);
    encoding->code_count = 1;
    encoding->pmu = device->pmu;
    if (device->model && (set_registers(device->model, encoding) || !device->kernel))
        return;
    encoding->pmu = context->pmu_count + device->kernel->node.number;
    encoding->registers = 0;
    memcpy(encoding->codes, words, sizeof words);
    for (encoding->code_count = PMK_MAX_CODES; encoding->code_count > 1; encoding->code_count--)
        if (words[encoding->code_count - 1])
            break;
}

void pmk_bind_to_core_type(const pmk_context *context, const struct pmk_device *device,
                           pmk_encoding *encoding)
{
    pmk_perf *perf = &encoding->perf;
    encoding->event = -1;
    encoding->registers = 0;
    if (perf->type == PMK_TYPE_RAW) {
        perf->type = device->type;
        pmk_set_codes(context, device, encoding);
        return;
    }
    encoding->pmu = device->pmu;
    encoding->flags |= PMK_ENCODING_GENERIC;
    encoding->codes[0] = perf->config;
    encoding->codes[1] = (uint64_t)perf->type;
    encoding->code_count = 2;
    /* The upper half of config names the core type's PMU. Kernels before 5.13 refuse that, and a
     * machine with one core PMU does not need it. */
    if (device->type < 0)
        perf->type = PMK_TYPE_UNKNOWN;
    else if (strcmp(device->name, PMK_SOLE_CORE_PMU) != 0)
        perf->config |= (uint64_t)device->type << 32;
}
