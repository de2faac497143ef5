/* perf's modifier letters, as in cycles:upp. Letter case counts. */
#include "perf/spelling.h"

#include <inttypes.h>

enum { MOST_PRECISE = 3 };

/* S, W and b tell perf how to read, group and share counters, and change no encoding. */
static const char alphabet[] = "ukhpPGHIDeSWb";

static uint32_t count_of(struct pmk_input text, char letter)
{
    uint32_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.bytes[i] == letter;
    return count;
}

/* With no G or H, perf leaves guests out only for these. */
static uint32_t implied_side(bool no_letters, bool user, bool precise)
{
    return no_letters || user || precise ? PMK_PERF_EXCLUDE_GUEST : 0;
}

bool pmk_read_letters(const struct pmk_job *job, struct pmk_input text, struct pmk_letters *letters)
{
    size_t known = 0;
    for (const char *letter = alphabet; *letter; letter++) {
        uint32_t count = count_of(text, *letter);
        known += count <= (*letter == 'p' ? MOST_PRECISE : 1U) ? count : 0;
    }
    if (known != text.length)
        return false;
    bool guest = count_of(text, 'G'), host = count_of(text, 'H');
    *letters = (struct pmk_letters){
        .span = pmk_span_in(job, text),
        .levels = (count_of(text, 'u') ? PMK_LEVEL_USER : 0) |
                  (count_of(text, 'k') ? PMK_LEVEL_KERNEL : 0) |
                  (count_of(text, 'h') ? PMK_LEVEL_HYPERVISOR : 0),
        .flags = (count_of(text, 'I') ? PMK_PERF_EXCLUDE_IDLE : 0) |
                 (count_of(text, 'D') ? PMK_PERF_PINNED : 0) |
                 (count_of(text, 'e') ? PMK_PERF_EXCLUSIVE : 0),
        .precise = count_of(text, 'p'),
        .names_side = guest || host,
        .most_precise = count_of(text, 'P'),
    };
    if (letters->names_side)
        letters->flags |= (guest ? 0 : PMK_PERF_EXCLUDE_GUEST) | (host ? 0 : PMK_PERF_EXCLUDE_HOST);
    else
        letters->flags |= implied_side(!text.length, count_of(text, 'u'), letters->precise);
    return true;
}

uint32_t pmk_flags_of_levels(uint32_t levels)
{
    return (levels & PMK_LEVEL_USER ? 0 : PMK_PERF_EXCLUDE_USER) |
           (levels & PMK_LEVEL_KERNEL ? 0 : PMK_PERF_EXCLUDE_KERNEL) |
           (levels & PMK_LEVEL_HYPERVISOR ? 0 : PMK_PERF_EXCLUDE_HV);
}

uint32_t pmk_levels_of(const pmk_perf *perf)
{
    return (perf->flags & PMK_PERF_EXCLUDE_USER ? 0 : PMK_LEVEL_USER) |
           (perf->flags & PMK_PERF_EXCLUDE_KERNEL ? 0 : PMK_LEVEL_KERNEL) |
           (perf->flags & PMK_PERF_EXCLUDE_HV ? 0 : PMK_LEVEL_HYPERVISOR);
}

uint32_t pmk_most_precise(const pmk_context *context, const char *kernel_pmu)
{
    char text[16];
    uint64_t most;
    if (pmk_host_read_pmu(&context->host, kernel_pmu, "caps/max_precise", text, sizeof text) ||
        !pmk_parse_number(text, strlen(text), 10, &most))
        return 0;
    return most < MOST_PRECISE ? (uint32_t)most : MOST_PRECISE;
}

void pmk_write_letters(struct pmk_text *text, const pmk_perf *perf, uint32_t implied)
{
    uint32_t counted = pmk_levels_of(perf), levels = counted == implied ? 0 : counted;
    size_t start = text->length;
    pmk_text_addf(text, "%s%s%s%.*s%s%s%s", levels & PMK_LEVEL_USER ? "u" : "",
                  levels & PMK_LEVEL_KERNEL ? "k" : "", levels & PMK_LEVEL_HYPERVISOR ? "h" : "",
                  (int)perf->precise, "ppp", perf->flags & PMK_PERF_EXCLUDE_IDLE ? "I" : "",
                  perf->flags & PMK_PERF_PINNED ? "D" : "",
                  perf->flags & PMK_PERF_EXCLUSIVE ? "e" : "");
    if ((perf->flags & PMK_PERF_SIDES) !=
        implied_side(text->length == start, levels & PMK_LEVEL_USER, perf->precise))
        pmk_text_addf(text, "%s%s", perf->flags & PMK_PERF_EXCLUDE_GUEST ? "" : "G",
                      perf->flags & PMK_PERF_EXCLUDE_HOST ? "" : "H");
}

/* On a hardware event, a stray e, S or W is more likely an edge or a unit mask that it lacks. */
static bool suits(const struct pmk_job *job, const struct pmk_model *model)
{
    struct pmk_input text = {job->text + job->letters.span.start, job->letters.span.length};
    if (model->kind == PMK_KIND_OS)
        return true;
    if (count_of(text, 'e') || count_of(text, 'S') || count_of(text, 'W') || count_of(text, 'b'))
        return false;
    if (!model->levels)
        return text.length == count_of(text, 'D');
    return !job->letters.levels || job->letters.levels & model->levels;
}

/* The qualified string gains what the letters added, so that it parses back. */
static void extend_name(pmk_encoding *encoding, const pmk_perf *before, struct pmk_text *name)
{
    const pmk_perf *perf = &encoding->perf;
    uint32_t changed = perf->flags ^ before->flags;
    if (changed & PMK_PERF_EXCLUDE_IDLE) {
        /* No ordinary modifier says this, and a lone I would read as one. */
        pmk_text_add(name, ":");
        size_t start = name->length;
        pmk_write_letters(name, perf, pmk_levels_of(perf));
        if (name->length == start + 1)
            pmk_text_add(name, "GH");
        return;
    }
    if (perf->precise != before->precise)
        pmk_text_addf(name, ":precise=%" PRIu32, perf->precise);
    pmk_text_add(name, changed & PMK_PERF_EXCLUSIVE ? ":excl=1" : "");
    if (changed & PMK_PERF_SIDES)
        pmk_text_addf(name, ":mg=%d:mh=%d", !(perf->flags & PMK_PERF_EXCLUDE_GUEST),
                      !(perf->flags & PMK_PERF_EXCLUDE_HOST));
    pmk_text_add(name, changed & PMK_PERF_PINNED ? ":pinned=1" : "");
}

/* Our qualified string shows such a modifier only if it was typed. */
static bool undoes_a_zero(const char *name, uint32_t flags, uint32_t precise)
{
    return (precise && strstr(name, ":precise=0")) ||
           (flags & PMK_PERF_EXCLUSIVE && strstr(name, ":excl=0")) ||
           (flags & PMK_PERF_PINNED && strstr(name, ":pinned=0"));
}

static uint32_t wanted_precision(const struct pmk_job *job, const pmk_encoding *encoding)
{
    struct pmk_device device;
    if (!job->letters.most_precise)
        return job->letters.precise;
    if (pmk_device_of(job->context, encoding->pmu, &device))
        return pmk_most_precise(job->context, device.name);
    bool in_software = encoding->perf.type != PMK_TYPE_HARDWARE &&
                       encoding->perf.type != PMK_TYPE_CACHE && encoding->perf.type != PMK_TYPE_RAW;
    return in_software
               ? 0
               : pmk_most_precise(job->context, "cpu") | pmk_most_precise(job->context, "cpu_core");
}

pmk_status pmk_apply_letters(struct pmk_job *job, pmk_encoding *encoding)
{
    const struct pmk_letters *letters = &job->letters;
    const struct pmk_model *model = pmk_unit_of_pmu(job->context, encoding->pmu).model;
    pmk_perf *perf = &encoding->perf, before = *perf;
    uint32_t precise = wanted_precision(job, encoding);
    if (!suits(job, model) || (precise && job->options.dialect == PMK_DIALECT_PFM4_RAW))
        return pmk_fail_at(job->error, PMK_ERR_UNKNOWN_ATTRIBUTE, letters->span,
                           "this event does not take these modifiers");
    /* Letters do not change a side that ordinary modifiers have chosen. */
    bool has_side = (before.flags & PMK_PERF_SIDES) != PMK_PERF_EXCLUDE_GUEST && model->levels;
    uint32_t sides = (letters->names_side || !has_side ? letters->flags : before.flags) &
                     (model->levels ? PMK_PERF_SIDES : 0);
    if ((letters->levels && encoding->levels != letters->levels) ||
        (precise && before.precise && precise != before.precise) ||
        (has_side && sides != (before.flags & PMK_PERF_SIDES)) ||
        (pmk_is_native(job) && undoes_a_zero(encoding->name, letters->flags, precise)))
        return pmk_fail_at(job->error, PMK_ERR_ALREADY_SET, letters->span,
                           "these letters contradict an earlier modifier");
    perf->flags = ((before.flags | letters->flags) & ~(uint32_t)PMK_PERF_SIDES) | sides;
    perf->precise |= precise;
    encoding->flags |= letters->levels ? PMK_ENCODING_LEVELS_NAMED : 0;
    struct pmk_text name = {encoding->name, sizeof encoding->name, strlen(encoding->name)};
    if (name.length && pmk_is_native(job))
        extend_name(encoding, &before, &name);
    char *shown = pmk_is_native(job) ? NULL : strstr(encoding->name, ":precise=");
    if (shown)
        shown[strlen(":precise=")] = (char)('0' + perf->precise);
    return pmk_text_fits(&name) ? PMK_OK
                                : pmk_fail(job->error, PMK_ERR_LIMIT, "the string is too long");
}
