/* libpfm 3's PMU types, and choosing the current one. */
#include "pfm3.h"

#include "../common/library_lock.h"
#include "base/text.h"
#include "base/unload.h"

#include <limits.h>
#include <stdlib.h>

#define X86(number, width, name, family)                                                \
    {                                                                                   \
        number, width, name, NULL, NULL, NULL, NULL, pfm3_dispatch_events_alone, family \
    }

static const struct pfm3_type types[] = {
    {PFMLIB_GEN_IA64_PMU, 47, "IA-64", "gen_ia64", NULL, "0-7", "4-7", pfm3_dispatch_gen_ia64,
     NULL},
    {PFMLIB_ITANIUM_PMU, 32, "itanium", "itanium", NULL, "0-13", "0-17", pfm3_dispatch_itanium,
     NULL},
    {PFMLIB_ITANIUM2_PMU, 47, "itanium2", "itanium2", NULL, "0-15", "0-17", pfm3_dispatch_itanium2,
     NULL},
    {PFMLIB_MONTECITO_PMU, 47, "dual-core Itanium 2", "montecito", NULL, "0-15,32-42",
     "4-15,32-39,48-63", pfm3_dispatch_montecito, NULL},
    {PFMLIB_AMD64_PMU, 48, "AMD64", NULL, NULL, NULL, NULL, pfm3_dispatch_x86_64, NULL},
    {PFMLIB_I386_P6_PMU, 32, "Intel P6 Processor Family", "i386_p6", "p6", NULL, NULL,
     pfm3_dispatch_p6, NULL},
    {PFMLIB_I386_PM_PMU, 32, "Intel Pentium M", "i386_pm", "pm", NULL, NULL, pfm3_dispatch_p6,
     NULL},
    {PFMLIB_INTEL_PPRO_PMU, 32, "Intel Pentium Pro", "i386_ppro", "ppro", NULL, NULL,
     pfm3_dispatch_p6, NULL},
    {PFMLIB_INTEL_PII_PMU, 32, "Intel Pentium II", "i386_pii", "pii", NULL, NULL, pfm3_dispatch_p6,
     NULL},
    {PFMLIB_INTEL_X86_64_PMU, 48, "Intel X86-64", NULL, NULL, NULL, NULL, pfm3_dispatch_x86_64,
     NULL},
    X86(PFMLIB_PENTIUM4_PMU, 40, "Intel Pentium 4", "netburst"),
    X86(PFMLIB_COREDUO_PMU, 40, "Intel Core Duo", "coreduo"),
    X86(PFMLIB_CORE_PMU, 40, "Intel Core", "core"),
    X86(PFMLIB_INTEL_ATOM_PMU, 40, "Intel Atom", "atom"),
    X86(PFMLIB_INTEL_NHM_PMU, 48, "Intel Nehalem", "nhm"),
    X86(PFMLIB_INTEL_WSM_PMU, 48, "Intel Westmere", "wsm"),
    X86(PFMLIB_GEN_IA32_PMU, 40, "Intel architectural PMU", "ix86arch"),
};

/* libpfm 3 has one table for these, so a descriptor means the same on each. */
static const char *const k8_revisions[] = {"amd64_k8_revb", "amd64_k8_revc", "amd64_k8_revd",
                                           "amd64_k8_reve", "amd64_k8_revf", "amd64_k8_revg"};

/* What libpfm 3 takes AMD64 to mean when it is forced with no identity: family 10h. */
#define USUAL_AMD64 "AuthenticAMD-16-2-0"

static struct pfm3_pmu *selected;

const struct pfm3_type *pfm3_type_at(size_t index)
{
    return index < PMK_COUNT_OF(types) ? &types[index] : NULL;
}

const struct pfm3_type *pfm3_type_of(int number)
{
    for (size_t i = 0; i < PMK_COUNT_OF(types); i++)
        if (types[i].number == number)
            return &types[i];
    return NULL;
}

static void free_pmu(struct pfm3_pmu *pmu)
{
    if (!pmu)
        return;
    pfm3_free_table(pmu);
    pmk_context_free(pmu->context);
    free(pmu);
}

/* Gives `pmu` a new context, and its first core PMU. */
static int open_context(struct pfm3_pmu *pmu, pmk_context_options options)
{
    pmk_context_free(pmu->context);
    pmu->context = NULL;
    options.size = sizeof options;
    if (options.pmu)
        options.flags = PMK_CONTEXT_ONLY_PMU | PMK_CONTEXT_NO_PACKS | PMK_CONTEXT_NO_ENVIRONMENT;
    pmk_error error;
    if (pmk_context_new(&options, &pmu->context, &error)) {
        pfm3_trace_refusal(&error);
        return error.code == PMK_ERR_NO_MEMORY ? PFMLIB_ERR_NOMEM : PFMLIB_ERR_NOTSUPP;
    }
    pmu->number = pmk_pmu_present(pmu->context, 0);
    pmu->model = pmk_model_of_pmu(pmu->context, pmu->number);
    return pmu->model && pmu->model->kind == PMK_KIND_CORE ? PFMLIB_SUCCESS : PFMLIB_ERR_NOTSUPP;
}

static bool is_named(const struct pmk_model *model, const char *name)
{
    return name && !strcmp(pmk_at(model, model->name), name);
}

/* A family is a model and its variants, such as wsm and wsm_dp. */
static bool is_of_family(const struct pmk_model *model, const struct pfm3_type *type)
{
    const char *name = pmk_at(model, model->name);
    size_t length = strcspn(name, "_");
    return length == strlen(type->family) && !strncmp(name, type->family, length);
}

static const struct pfm3_type *detected_type(const struct pfm3_pmu *pmu)
{
    const struct pmk_model *model = pmu->model;
    for (size_t i = 0; i < PMK_COUNT_OF(types); i++)
        if (is_named(model, types[i].model) || is_named(model, types[i].native))
            return &types[i];
    if (is_of_family(model, pfm3_type_of(PFMLIB_PENTIUM4_PMU)))
        return pfm3_type_of(PFMLIB_PENTIUM4_PMU);
    /* The parameters of the two types below are those of the usual event select. */
    if (strcmp(pmk_at(model, model->arch), "x86") != 0 || !pfm3_field(model, "cmask"))
        return NULL;
    bool intel = !strcmp(pmk_cpu_vendor(pmu->context), "GenuineIntel");
    return pfm3_type_of(intel ? PFMLIB_INTEL_X86_64_PMU : PFMLIB_AMD64_PMU);
}

/* Intel's counters have not always been as wide, and the CPU says how wide they are. */
static unsigned counter_width(const struct pfm3_pmu *pmu)
{
    unsigned reported =
        pmu->type->number == PFMLIB_INTEL_X86_64_PMU ? pmk_reported_counter_width(pmu->context) : 0;
    return reported ? reported : pmu->type->width;
}

static void number_registers(struct pfm3_pmu *pmu)
{
    const struct pfm3_type *type = pmu->type;
    pmu->counters = pfm3_counter_numbers(pmu->model, pmk_counters_of_model(pmu->model));
    pmu->width = counter_width(pmu);
    if (!type->pmcs) {
        pfm3_number_x86_registers(pmu);
        return;
    }
    pmk_parse_ranges(type->pmcs, strlen(type->pmcs), &pmu->pmcs);
    pmk_parse_ranges(type->pmds, strlen(type->pmds), &pmu->pmds);
}

static int describe_pmu(struct pfm3_pmu *pmu)
{
    const struct pmk_model *model = pmu->model;
    struct pmk_text name = pmk_text_start(pmu->name, sizeof pmu->name);
    pmk_text_add(&name, pmu->type->name);
    number_registers(pmu);
    for (size_t i = 0; i < PMK_COUNT_OF(k8_revisions); i++) {
        if (!is_named(model, k8_revisions[i]))
            continue;
        pmk_text_addf(&name, " (K8 Rev%c)", (int)('B' + i));
        pmu->classic = true;
        return pfm3_build_table(pmu, k8_revisions, PMK_COUNT_OF(k8_revisions));
    }
    pmu->classic = pmu->type->model != NULL;
    const char *title = pmk_at(model, model->title);
    if (!strncmp(title, pmu->name, name.length) && title[name.length] == ' ')
        title += name.length + 1;
    if (!pmu->classic && !pmu->type->family)
        pmk_text_addf(&name, " (%s)", title);
    const char *own = pmk_at(model, model->name);
    return pfm3_build_table(pmu, &own, 1);
}

/* This CPU's own model if it is of the type's family, and else the family's first. */
static int open_family(struct pfm3_pmu *pmu)
{
    int status = open_context(pmu, (pmk_context_options){0});
    if (status == PFMLIB_ERR_NOMEM || (!status && is_of_family(pmu->model, pmu->type)))
        return status;
    return open_context(pmu, (pmk_context_options){.pmu = pmu->type->family});
}

/* With no `type`, takes whichever the CPU has. With no `cpuid`, the CPU is this machine's. */
static int make_pmu(struct pfm3_pmu *pmu, const struct pfm3_type *type, const char *cpuid)
{
    pmu->type = type;
    int status = PFMLIB_SUCCESS;
    if (type && type->family) {
        status = open_family(pmu);
    } else if (!type || !type->model) {
        status = open_context(pmu, (pmk_context_options){.cpuid = cpuid});
        if (status)
            return status;
        pmu->type = detected_type(pmu);
        if (!pmu->type || (type && type != pmu->type))
            return PFMLIB_ERR_NOTSUPP;
    }
    if (pmu->type->model)
        status = open_context(pmu, (pmk_context_options){.pmu = pmu->type->model});
    if (!status)
        status = describe_pmu(pmu);
    return !status && pmk_context_check(pmu->context, NULL) ? PFMLIB_ERR_NOMEM : status;
}

static bool is_current(const struct pfm3_pmu *pmu)
{
    return selected && pmu->type == selected->type && pmu->width == selected->width &&
           pmu->event_count == selected->event_count &&
           is_named(pmu->model, pmk_at(selected->model, selected->model->name));
}

/* A failure leaves the current PMU as it was. So does choosing it again, since other threads may
 * be using it. */
static int select_pmu(const struct pfm3_type *type, const char *cpuid)
{
    struct pfm3_pmu *pmu = calloc(1, sizeof *pmu);
    int status = pmu ? make_pmu(pmu, type, cpuid) : PFMLIB_ERR_NOMEM;
    pmk_lock_library();
    if (!status && !is_current(pmu)) {
        struct pfm3_pmu *old = selected;
        pfm3_current = selected = pmu;
        pmu = old;
        pmk_watch_for_exit();
    }
    pmk_unlock_library();
    free_pmu(pmu);
    return status;
}

__attribute__((destructor)) static void free_if_unloaded(void)
{
    if (pmk_is_being_unloaded())
        free_pmu(selected);
}

pfm_err_t pfm_force_pmu(int number)
{
    const struct pfm3_type *type = pfm3_type_of(number);
    if (!type)
        return PFMLIB_ERR_NOTSUPP;
    return select_pmu(type, number == PFMLIB_AMD64_PMU ? USUAL_AMD64 : NULL);
}

/* Reads up to `room` decimal numbers between commas. Returns how many, or 0 for other text. */
static size_t read_numbers(const char *text, uint64_t *numbers, size_t room)
{
    for (size_t count = 0; count < room; count++) {
        size_t length = strcspn(text, ",");
        if (!pmk_parse_number(text, length, 10, &numbers[count]) || numbers[count] > INT_MAX)
            break;
        if (!text[length])
            return count + 1;
        text += length + 1;
    }
    return 0;
}

pfm_err_t pfm_initialize(void)
{
    pfm3_read_trace_variables();
    const char *forced = pmk_trusted_variable("LIBPFM_FORCE_PMU");
    if (!forced)
        return select_pmu(NULL, NULL);
    uint64_t numbers[4] = {0}; /* the type, and for AMD64 the family, model and stepping */
    size_t count = read_numbers(forced, numbers, PMK_COUNT_OF(numbers));
    if (count == 1)
        return pfm_force_pmu((int)numbers[0]);
    if (!count || numbers[0] != PFMLIB_AMD64_PMU)
        return PFMLIB_ERR_NOTSUPP;
    char cpuid[64];
    snprintf(cpuid, sizeof cpuid, "AuthenticAMD-%u-%X-%X", (unsigned)numbers[1],
             (unsigned)numbers[2], (unsigned)numbers[3]);
    return select_pmu(pfm3_type_of(PFMLIB_AMD64_PMU), cpuid);
}
