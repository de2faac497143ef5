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
    MAX_PMUS = 1 << 15,
    RECENT_IDS = 256
};

enum use { FREE, TAKEN, TAKEN_FROM_SYSFS };

static const uint16_t spare_ids[] = {PFM4_SPARE_IDS};

/* These are kept small, so that they fit in the page that loading has mapped already. */
static _Atomic uint16_t pmu_at[PFM_PMU_MAX]; /* plus 1. It stays as it is once the id is taken */
static _Atomic uint8_t use_of[PFM_PMU_MAX];
static _Atomic uint16_t recent_id[RECENT_IDS]; /* a guess, by the low bits of the PMU's number */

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
    return use_of[id] != FREE;
}

bool pmk_pfm4_is_shown_at(int pmu, int id)
{
    return pmk_pfm4_is_taken(id) && pmu_at[id] == pmu + 1;
}

/* 0 if it has none yet. */
static int find_id(int pmu)
{
    for (int id = 1; id < PFM_PMU_MAX; id++) {
        if (!pmk_pfm4_is_shown_at(pmu, id))
            continue;
        recent_id[(unsigned)pmu % RECENT_IDS] = (uint16_t)id;
        return id;
    }
    return 0;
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
    if (pmu >= MAX_PMUS || find_id(pmu) || pmk_pmu_get(context, pmu, &info))
        return;
    bool present = info.flags & PMK_PMU_PRESENT;
    int id = present ? pmk_pfm4_own_id(context, &info) : info.pfm4_id;
    if (id <= 0 || id >= (present && info.kind == PMK_KIND_CORE ? OLD_PMU_MAX : PFM_PMU_MAX) ||
        pmk_pfm4_is_taken(id))
        id = borrow_id(context);
    if (!id)
        return;
    pmu_at[id] = (uint16_t)(pmu + 1);
    use_of[id] = info.flags & PMK_PMU_FROM_KERNEL ? TAKEN_FROM_SYSFS : TAKEN;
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

__attribute__((noinline)) static int find_or_assign(const pmk_context *context, int pmu)
{
    int id = find_id(pmu);
    if (id)
        return id;
    pmk_lock_library();
    uint32_t mark = pmk_failure_mark(context);
    pmk_pmu_info info = pmk_pfm4_info(context, pmu);
    if (!info.pfm4_id || info.kind != PMK_KIND_OS)
        assign_cores(context);
    if (!pmk_failure_since(context, mark))
        assign(context, pmu);
    pmk_unlock_library();
    id = find_id(pmu);
    return id ? id : pmk_pfm4_failure_since(context, mark, PFM_ERR_TOOMANY);
}

int pmk_pfm4_index(const pmk_context *context, int pmu, int event)
{
    if (pmu >= MAX_PMUS)
        return PFM_ERR_TOOMANY;
    int id = recent_id[(unsigned)pmu % RECENT_IDS];
    if (!pmk_pfm4_is_shown_at(pmu, id) && (id = find_or_assign(context, pmu)) < 0)
        return id;
    return id << PMK_PFM4_EVENT_BITS | (event > 0 ? event : 0);
}

int pmk_pfm4_holder(int id)
{
    return pmu_at[id] - 1;
}

bool pmk_pfm4_is_from_sysfs(int id)
{
    return use_of[id] == TAKEN_FROM_SYSFS;
}

void pmk_pfm4_forget_ids(void)
{
    for (int id = 0; id < PFM_PMU_MAX; id++) {
        pmu_at[id] = 0;
        use_of[id] = FREE;
    }
}
