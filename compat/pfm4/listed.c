/* Which present PMUs a walk of the ids finds. Any other gets its id when it is named.
 *
 * PAPI takes a `pmu::` prefix only if its walk found that PMU among the first 80 of the uncore, and
 * warns at every start if they have over 384 counters. So libpfm4's PMUs are all listed, and ours
 * only while they stay within both. */
#include "pfm4.h"

#include "context/host.h"
#include "host/facts.h"
#include "host/sysfs.h"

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

static bool count_file(void *count, const char *name)
{
    (void)name;
    return ++*(int *)count <= FEW_EVENT_FILES;
}

static bool has_few_events(const pmk_context *context, const char *name)
{
    char path[sizeof PMK_PMU_FOLDER + PMK_KERNEL_NAME_SIZE + sizeof "/events"];
    int count = 0;
    snprintf(path, sizeof path, PMK_PMU_FOLDER "/%s/events", name);
    pmk_host_list(pmk_host_of(context), path, count_file, &count);
    return count && count <= FEW_EVENT_FILES;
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

/* Those that only the kernel describes, such as `msr`, unless they are numbered boxes. */
static void list_sysfs(const pmk_context *context, struct load load)
{
    struct pmk_names names;
    pmk_host_list_names(pmk_host_of(context), PMK_PMU_FOLDER, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        int pmu;
        if (isdigit((unsigned char)name[strlen(name) - 1]) || pmk_is_disabled(context, name) ||
            !has_few_events(context, name) || has_model(context, name) ||
            pmk_pmu_find(context, name, &pmu, NULL))
            continue;
        pmk_pmu_info info = pmk_pfm4_info(context, pmu);
        if (!(info.flags & PMK_PMU_FROM_KERNEL) || info.kind == PMK_KIND_CORE)
            continue;
        load = sum(load, load_of(&info));
        if (info.kind != PMK_KIND_UNCORE || fits(load))
            pmk_pfm4_assign_present(context, pmu);
    }
    pmk_names_free(&names);
}

void pmk_pfm4_list_present(const pmk_context *context)
{
    struct load load = {0};
    list_models(context, &load);
    if (!pmk_host_is_imagined(pmk_host_of(context)))
        list_sysfs(context, load);
}
