/* Which present PMUs a walk of the ids finds. Any other gets its id when it is named.
 *
 * PAPI takes a `pmu::` prefix only if its walk found that PMU among the first 80 of the uncore, and
 * warns at every start if they have over 384 counters. So libpfm4's PMUs are all listed, and ours
 * only while they stay within both. */
#include "pfm4.h"

#include "../common/library_lock.h"
#include "api/compat.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { PAPI_PMUS = 80, PAPI_COUNTERS = 384, NEEDED = -1 };

/* A PMU of sysfs with more files of events than this would slow each program's start. */
enum { FEW_EVENT_FILES = 128 };

struct load {
    int pmus, counters;
};

static struct load load_of(const pmk_pmu_info *info)
{
    return info->kind == PMK_KIND_UNCORE ? (struct load){1, info->counters + info->fixed_counters}
                                         : (struct load){0};
}

static struct load sum(struct load a, struct load b)
{
    return (struct load){a.pmus + b.pmus, a.counters + b.counters};
}

static bool fits(struct load load)
{
    return load.pmus <= PAPI_PMUS && load.counters <= PAPI_COUNTERS;
}

/* The present boxes of one model, whose numbers are consecutive but for the absent ones. */
struct boxes {
    int first, last;
    int rank; /* NEEDED, or how many events it has, which tells the main units from the minor */
    struct load load;
};

/* Gathers them from present PMU number `*n` on, and moves that past them. */
static struct boxes next_boxes(const pmk_context *context, int *n)
{
    struct boxes boxes = {.first = pmk_pmu_present(context, *n)};
    pmk_pmu_info first = pmk_pfm4_info(context, boxes.first);
    bool needed = first.kind != PMK_KIND_UNCORE || pmk_pfm4_own_id(context, &first);
    boxes.rank = needed ? NEEDED : first.event_count;
    for (int pmu; (pmu = pmk_pmu_present(context, *n)) >= 0; ++*n) {
        pmk_pmu_info info = pmk_pfm4_info(context, pmu);
        if (info.model != first.model)
            break;
        boxes.last = pmu;
        boxes.load = sum(boxes.load, load_of(&info));
    }
    return boxes;
}

/* All or none, since programs add up the boxes that they find. */
static void list_boxes(const pmk_context *context, const struct boxes *boxes, struct load *load)
{
    if (boxes->rank != NEEDED && !fits(sum(*load, boxes->load)))
        return;
    *load = sum(*load, boxes->load);
    for (int pmu = boxes->first; pmu <= boxes->last; pmu++)
        if (pmk_pfm4_info(context, pmu).flags & PMK_PMU_PRESENT)
            pmk_pfm4_assign_present(context, pmu);
}

static int by_rank(const void *a, const void *b)
{
    const struct boxes *left = a, *right = b;
    return left->rank == right->rank ? left->first - right->first : right->rank - left->rank;
}

static void list_models(const pmk_context *context, struct load *load)
{
    struct boxes optional[PAPI_PMUS];
    size_t count = 0;
    for (int n = 0; pmk_pmu_present(context, n) >= 0;) {
        struct boxes boxes = next_boxes(context, &n);
        if (boxes.rank == NEEDED)
            list_boxes(context, &boxes, load);
        else if (count < PAPI_PMUS)
            optional[count++] = boxes;
    }
    qsort(optional, count, sizeof *optional, by_rank);
    for (size_t i = 0; i < count; i++)
        list_boxes(context, &optional[i], load);
}

static bool has_model(const pmk_context *context, const char *name)
{
    for (int n = 0, pmu; (pmu = pmk_pmu_present(context, n)) >= 0; n++) {
        const char *kernel_pmu = pmk_pfm4_info(context, pmu).kernel_pmu;
        if (kernel_pmu && !strcmp(kernel_pmu, name))
            return true;
    }
    return false;
}

struct listing {
    const pmk_context *context;
    struct load load;
};

/* One that only the kernel describes, such as `msr`, unless it is a numbered box. */
static void list_kernel_pmu(void *state, const char *name)
{
    struct listing *it = state;
    int pmu;
    if (isdigit((unsigned char)name[strlen(name) - 1]) || has_model(it->context, name) ||
        pmk_pmu_find(it->context, name, &pmu, NULL))
        return;
    pmk_pmu_info info = pmk_pfm4_info(it->context, pmu);
    if (!(info.flags & PMK_PMU_FROM_KERNEL) || info.kind == PMK_KIND_CORE)
        return;
    it->load = sum(it->load, load_of(&info));
    if (info.kind != PMK_KIND_UNCORE || fits(it->load))
        pmk_pfm4_assign_present(it->context, pmu);
}

static atomic_bool complete; /* every PMU that a walk should find has its id */

static void list_all(const pmk_context *context)
{
    struct listing listing = {.context = context};
    uint32_t mark = pmk_failure_mark(context);
    list_models(context, &listing.load);
    pmk_visit_small_kernel_pmus(context, FEW_EVENT_FILES, list_kernel_pmu, &listing);
    pmk_pfm4_list_owners(context);
    complete = !pmk_failure_since(context, mark);
}

int pmk_pfm4_pmu(const pmk_context *context, int id)
{
    if (!complete && !pmk_pfm4_is_taken(id)) {
        pmk_lock_library();
        if (!complete)
            list_all(context);
        pmk_unlock_library();
    }
    return pmk_pfm4_holder(id);
}

void pmk_pfm4_forget_listing(void)
{
    complete = false;
}
