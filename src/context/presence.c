/* Which candidates the kernel exports, asked only when a box is named. */
#include "context/context.h"

#include "host/facts.h"

#include <stdlib.h>

enum { PERF_TYPE_RAW = 4 };

const struct pmk_candidate *pmk_candidate_of(const pmk_context *context, int pmu)
{
    for (size_t i = 0; i < context->candidate_count; i++) {
        const struct pmk_candidate *candidate = &context->candidates[i];
        if ((uint32_t)(pmu - candidate->unit.first_pmu) < candidate->unit.box_count)
            return candidate;
    }
    return NULL;
}

static bool try_name(const pmk_context *context, const char *name, size_t length,
                     struct pmk_kernel_box *answer)
{
    struct pmk_text text = pmk_text_start(answer->name, sizeof answer->name);
    pmk_text_add_bytes(&text, name, length);
    answer->type = pmk_host_pmu_type(&context->host, answer->name);
    return answer->type >= 0;
}

static void read_kernel(const pmk_context *context, const struct pmk_unit *unit,
                        struct pmk_kernel_box *answer)
{
    const char *names =
        pmk_string_or_null(unit->table, pmk_box(unit->table, unit->first_box)->kernel);
    if (!names) {
        *answer = (struct pmk_kernel_box){.type = PERF_TYPE_RAW};
        if (unit->model->kind == PMK_KIND_OS)
            answer->type = PMK_TYPE_UNKNOWN;
        return;
    }
    if (!strcmp(names, "cpu")) {
        *answer = (struct pmk_kernel_box){PERF_TYPE_RAW, "cpu"};
        return;
    }
    for (const char *name = names; *name; name += strspn(name, ",")) {
        size_t length = strcspn(name, ",");
        if (try_name(context, name, length, answer))
            return;
        name += length;
    }
    try_name(context, names, strcspn(names, ","), answer);
    if (!strcmp(answer->name, "cpu_core"))
        answer->type = PERF_TYPE_RAW;
}

const struct pmk_kernel_box *pmk_ask_kernel(const pmk_context *context,
                                            const struct pmk_candidate *candidate, int pmu,
                                            struct pmk_kernel_box *spare)
{
    _Atomic(const struct pmk_kernel_box *) *slot =
        candidate ? &candidate->kernel[pmu - candidate->unit.first_pmu] : NULL;
    const struct pmk_kernel_box *known =
        slot ? atomic_load_explicit(slot, memory_order_acquire) : NULL;
    if (known)
        return known;
    struct pmk_unit unit = pmk_unit_of_pmu(context, pmu);
    read_kernel(context, &unit, spare);
    struct pmk_kernel_box *kept = slot ? malloc(sizeof *kept) : NULL;
    if (!kept)
        return spare;
    *kept = *spare;
    if (atomic_compare_exchange_strong(slot, &known, kept))
        return kept;
    free(kept);
    return known;
}

void pmk_forget_kernel(struct pmk_candidate *candidate)
{
    for (uint32_t i = 0; i < candidate->unit.box_count; i++)
        free((void *)atomic_load(&candidate->kernel[i]));
    free(candidate->kernel);
}

static bool is_disabled(const char *list, const char *name)
{
    for (const char *item = list; *item; item += strspn(item, ",")) {
        size_t length = strcspn(item, ",");
        for (const char *at = name; length && *at; at++)
            if (!strncmp(at, item, length))
                return true;
        item += length;
    }
    return false;
}

bool pmk_box_is_present(const pmk_context *context, const struct pmk_candidate *candidate,
                        uint32_t box)
{
    if (context->disabled &&
        is_disabled(context->disabled, pmk_unit_box_name(&candidate->unit, box)))
        return false;
    struct pmk_kernel_box spare;
    return candidate->certain ||
           pmk_ask_kernel(context, candidate, candidate->unit.first_pmu + (int)box, &spare)->type >=
               0;
}
