/* Which PMU stands under which of libpfm4's ids.
 *
 * A PMU has its own id where libpfm4 knows it. One that has none, and a core PMU whose id older
 * programs do not walk to, borrows one. An id is handed out when it is first needed, and stays. */
#include "pfm4.h"

#include "../common/library_lock.h"
#include "api/compat.h"

#include <string.h>

enum {
    OLD_PMU_MAX = 517, /* of libpfm4 4.13, which today's PCP and perf were built with */
    MAX_PMUS = 1 << 15
};

static const uint16_t spare_ids[] = {PFM4_SPARE_IDS};

static _Atomic uint16_t id_of[MAX_PMUS];     /* of the PMUs in use; 0 until then */
static _Atomic uint16_t pmu_at[PFM_PMU_MAX]; /* plus 1 */
static atomic_bool from_sysfs[PFM_PMU_MAX];

/* A model takes the id of the one that libpfm4 knows it as, and a pack's that of the one it
 * hides. */
int pmk_pfm4_own_id(const pmk_context *context, const pmk_pmu_info *info)
{
    const char *name = info->known_as ? info->known_as : info->name;
    if (info->pfm4_id || !(info->known_as || info->flags & PMK_PMU_FROM_PACK))
        return info->pfm4_id;
    int pmu;
    if (!pmk_pmu_find(context, name, &pmu, NULL) && pmk_pfm4_info(context, pmu).pfm4_id)
        return pmk_pfm4_info(context, pmu).pfm4_id;
    for (pmu = 0; pmu < pmk_pmu_count(context); pmu++) {
        pmk_pmu_info other = pmk_pfm4_info(context, pmu);
        if (other.pfm4_id && !strcmp(other.name, name))
            return other.pfm4_id;
    }
    return 0;
}

void pmk_pfm4_list_owners(const pmk_context *context)
{
    for (int pmu = 0; pmu < pmk_pmu_count(context) && pmu < MAX_PMUS; pmu++) {
        int id = pmk_pfm4_info(context, pmu).pfm4_id;
        if (id > 0 && id < PFM_PMU_MAX && !pmu_at[id])
            pmu_at[id] = (uint16_t)(pmu + 1);
    }
}

bool pmk_pfm4_is_taken(int id)
{
    return pmu_at[id] && id_of[pmu_at[id] - 1] == id;
}

/* After the spare ids come those of other architectures, and then those of any absent PMU. */
static int borrow_id(const pmk_context *context)
{
    for (size_t i = 0; i < sizeof spare_ids / sizeof *spare_ids; i++)
        if (!pmu_at[spare_ids[i]])
            return spare_ids[i];
    pmk_pfm4_list_owners(context);
    const char *arch = pmk_pfm4_info(context, pmk_pmu_present(context, 0)).arch;
    int absent = 0;
    for (int id = 1; id < PFM_PMU_MAX; id++) {
        if (!pmu_at[id] || pmk_pfm4_is_taken(id))
            continue;
        pmk_pmu_info owner = pmk_pfm4_info(context, pmu_at[id] - 1);
        if (owner.flags & PMK_PMU_PRESENT)
            continue;
        if (arch && strcmp(owner.arch, arch) != 0)
            return id;
        absent = id;
    }
    return absent;
}

static void assign(const pmk_context *context, int pmu)
{
    pmk_pmu_info info = {.size = sizeof info};
    if (pmu >= MAX_PMUS || id_of[pmu] || pmk_pmu_get(context, pmu, &info))
        return;
    bool present = info.flags & PMK_PMU_PRESENT;
    int id = present ? pmk_pfm4_own_id(context, &info) : info.pfm4_id;
    if (id <= 0 || id >= (present && info.kind == PMK_KIND_CORE ? OLD_PMU_MAX : PFM_PMU_MAX) ||
        pmk_pfm4_is_taken(id))
        id = borrow_id(context);
    if (id) {
        from_sysfs[id] = info.flags & PMK_PMU_FROM_KERNEL;
        pmu_at[id] = (uint16_t)(pmu + 1);
    }
    id_of[pmu] = (uint16_t)id;
}

/* Another interface's names for the core PMU, such as pmc(3)'s, would look like a second core. */
void pmk_pfm4_assign_present(const pmk_context *context, int pmu)
{
    pmk_pmu_info info = pmk_pfm4_info(context, pmu);
    if (info.pfm4_id || !(info.flags & PMK_PMU_ARCHITECTURAL))
        assign(context, pmu);
}

/* The core PMUs are served first, so that theirs do not depend on the order of the calls. */
static void assign_cores(const pmk_context *context)
{
    for (int n = 0, pmu; (pmu = pmk_pmu_present(context, n)) >= 0; n++) {
        if (pmk_pfm4_info(context, pmu).kind != PMK_KIND_CORE)
            break;
        pmk_pfm4_assign_present(context, pmu);
    }
}

__attribute__((noinline)) static int first_id(const pmk_context *context, int pmu)
{
    pmk_lock_library();
    uint32_t mark = pmk_failure_mark(context);
    pmk_pmu_info info = pmk_pfm4_info(context, pmu);
    if (!info.pfm4_id || info.kind != PMK_KIND_OS)
        assign_cores(context);
    if (!pmk_failure_since(context, mark))
        assign(context, pmu);
    pmk_unlock_library();
    return id_of[pmu] ? id_of[pmu] : pmk_pfm4_failure_since(context, mark, PFM_ERR_TOOMANY);
}

int pmk_pfm4_index(const pmk_context *context, int pmu, int event)
{
    if (pmu >= MAX_PMUS)
        return PFM_ERR_TOOMANY;
    int id = atomic_load_explicit(&id_of[pmu], memory_order_acquire);
    if (!id && (id = first_id(context, pmu)) < 0)
        return id;
    return id << PMK_PFM4_EVENT_BITS | (event > 0 ? event : 0);
}

int pmk_pfm4_holder(int id)
{
    return pmu_at[id] - 1;
}

bool pmk_pfm4_is_shown_at(int pmu, int id)
{
    return id_of[pmu] == id;
}

bool pmk_pfm4_is_from_sysfs(int id)
{
    return from_sysfs[id];
}

void pmk_pfm4_forget_ids(const pmk_context *context)
{
    for (int pmu = 0; pmu < pmk_pmu_count(context) && pmu < MAX_PMUS; pmu++)
        id_of[pmu] = 0;
    for (int id = 0; id < PFM_PMU_MAX; id++) {
        pmu_at[id] = 0;
        from_sysfs[id] = false;
    }
}
