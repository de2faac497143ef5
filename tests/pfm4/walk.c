/* Walks libpfm.so.4 as its clients do, and prints one tab-separated line for each thing it sees.
 *
 *     walk          PMU  id  name  type  present  description
 *     walk events   also EVENT  name  unit masks  modifiers of each layer
 *                   and  STUCK  string, for a name that no added attribute makes valid
 */
#include <perfmon/pfmlib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static pfm_event_attr_info_t attribute(int idx, int number, pfm_os_t os)
{
    pfm_event_attr_info_t it = {.size = sizeof it};
    CHECK(pfm_get_event_attr_info(idx, number, os, &it) == PFM_SUCCESS);
    CHECK(it.desc && strlen(it.desc) < 1024);
    CHECK(it.type >= PFM_ATTR_UMASK && it.type <= PFM_ATTR_MOD_INTEGER);
    return it;
}

static pfm_err_t encode(const char *text)
{
    uint64_t codes[8];
    pfm_pmu_encode_arg_t arg = {.codes = codes, .count = 8};
    return pfm_get_os_event_encoding(text, PFM_PLM3, PFM_OS_NONE, &arg);
}

/* Whether `text` encodes with up to `spare` more attributes, from number `first` on. */
static bool completes(const pfm_event_info_t *event, const char *text, int first, int spare)
{
    if (!spare)
        return encode(text) == PFM_SUCCESS;
    for (int i = first; i < event->nattrs; i++) {
        char longer[1024];
        pfm_event_attr_info_t it = attribute(event->idx, i, PFM_OS_NONE);
        snprintf(longer, sizeof longer, "%s:%s%s", text, it.name,
                 it.type == PFM_ATTR_MOD_INTEGER ? "=1" : "");
        if (completes(event, longer, i + 1, spare - 1))
            return true;
    }
    return false;
}

static void try_name(const pfm_pmu_info_t *pmu, const pfm_event_info_t *event, const char *umask)
{
    char text[512];
    snprintf(text, sizeof text, "%s::%s%s%s", pmu->name, event->name, *umask ? ":" : "", umask);
    /* Only a few events need two more, and they are small. */
    for (int spare = 0; spare <= (event->nattrs < 150 ? 2 : 1); spare++)
        if (completes(event, text, 0, spare))
            return;
    printf("STUCK\t%s\t%d\n", text, encode(text));
}

static void list_attributes(int idx, pfm_os_t os, bool umasks)
{
    pfm_event_info_t event = {.size = sizeof event};
    CHECK(pfm_get_event_info(idx, os, &event) == PFM_SUCCESS);
    putchar('\t');
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t it = attribute(idx, i, os);
        if (umasks == (it.type == PFM_ATTR_UMASK))
            printf("%s%s%s ", it.name, it.type == PFM_ATTR_MOD_INTEGER ? "=" : "",
                   it.ctrl == PFM_ATTR_CTRL_PERF_EVENT ? "*" : "");
    }
}

static void walk_event(const pfm_pmu_info_t *pmu, int idx)
{
    char text[512];
    pfm_event_info_t event = {.size = sizeof event};
    CHECK(pfm_get_event_info(idx, PFM_OS_NONE, &event) == PFM_SUCCESS);
    CHECK(event.pmu == pmu->pmu && event.desc && strlen(event.desc) < 1024);
    snprintf(text, sizeof text, "%s::%s", pmu->name, event.name);
    CHECK(!pmu->is_present || pfm_find_event(text) == idx);
    printf("EVENT\t%s", event.name);
    list_attributes(idx, PFM_OS_NONE, true);
    for (int os = 0; os < PFM_OS_MAX; os++)
        list_attributes(idx, (pfm_os_t)os, false);
    putchar('\n');
    try_name(pmu, &event, "");
    for (int i = 0; i < event.nattrs && attribute(idx, i, PFM_OS_NONE).type == PFM_ATTR_UMASK; i++)
        try_name(pmu, &event, attribute(idx, i, PFM_OS_NONE).name);
}

int main(int argc, char **argv)
{
    bool with_events = argc > 1 && !strcmp(argv[1], "events");
    const char *previous = NULL;
    pfm_pmu_info_t pmu = {.size = sizeof pmu};
    CHECK(pfm_initialize() == PFM_SUCCESS);
    for (int id = 0, result; (result = pfm_get_pmu_info((pfm_pmu_t)id, &pmu)) != PFM_ERR_INVAL;
         id++) {
        if (result == PFM_ERR_NOTSUPP)
            continue;
        printf("PMU\t%d\t%s\t%d\t%d\t%s\n", id, pmu.name, pmu.type, pmu.is_present, pmu.desc);
        bool encodes = pmu.is_present || getenv("LIBPFM_ENCODE_INACTIVE");
        /* The boxes of one model share their title and their events. */
        for (int idx = pmu.first_event; with_events && encodes && pmu.desc != previous && idx != -1;
             idx = pfm_get_event_next(idx))
            walk_event(&pmu, idx);
        previous = pmu.desc;
    }
    pfm_terminate();
    return 0;
}
