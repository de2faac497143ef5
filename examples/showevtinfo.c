/* Shows events through libpfm4's interface: showevtinfo [-L] [[PMU::]NAME]...
 *
 * A name that is no event shows those that contain it, and no name shows every event of this
 * machine. A prefix may name one of libpfm4's PMUs that the machine lacks. -L prints only names. */
#include <ctype.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdbool.h>
#include <string.h>

#define LAYER PFM_OS_PERF_EVENT_EXT

static bool names_only;

static bool starts_with(const char *text, const char *start, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (tolower((unsigned char)text[i]) != tolower((unsigned char)start[i]))
            return false;
    return true;
}

static bool matches(const char *name, const char *wanted, bool exactly)
{
    if (exactly)
        return starts_with(name, wanted, strlen(wanted) + 1);
    for (; *name; name++)
        if (starts_with(name, wanted, strlen(wanted)))
            return true;
    return false;
}

static void show_attribute(const pfm_event_attr_info_t *attribute, int number)
{
    bool is_umask = attribute->type == PFM_ATTR_UMASK;
    printf("%s-%02d : 0x%02" PRIx64 " : %s : [%s] : ", is_umask ? "Umask" : "Modif", number,
           attribute->code, attribute->ctrl == PFM_ATTR_CTRL_PMU ? "PMU" : "perf_event",
           attribute->name);
    if (!is_umask) {
        /* An integer's description ends with its range. */
        printf("%s (%s)\n", attribute->desc,
               attribute->type == PFM_ATTR_MOD_BOOL ? "boolean, 0 or 1" : "integer");
        return;
    }
    printf("%s%s%s", attribute->is_dfl ? "[default] " : "",
           attribute->is_precise ? "[precise] " : "", attribute->desc);
    printf(attribute->equiv ? " (alias of %s)\n" : "\n", attribute->equiv);
}

static void show_event(const pfm_pmu_info_t *pmu, const pfm_event_info_t *event)
{
    if (!names_only) {
        printf("#-----------------------------\nIDX      : %d\nPMU name : %s (%s)\n", event->idx,
               pmu->name, pmu->desc);
        printf("Name     : %s\nEquiv    : %s\nFlags    : %s\nDesc     : %s\n", event->name,
               event->equiv ? event->equiv : "None", event->is_precise ? "[precise]" : "None",
               event->desc);
        printf("Code     : 0x%" PRIx64 "\n", event->code);
    }
    int i, umasks = 0;
    pfm_for_each_event_attr(i, event)
    {
        pfm_event_attr_info_t attribute = {.size = sizeof attribute};
        pfm_get_event_attr_info(event->idx, i, LAYER, &attribute);
        bool is_umask = attribute.type == PFM_ATTR_UMASK;
        if (!names_only)
            show_attribute(&attribute, is_umask ? i : i - umasks);
        else if (is_umask)
            printf("%s::%s:%s\n", pmu->name, event->name, attribute.name);
        umasks += is_umask;
    }
    if (names_only && !umasks)
        printf("%s::%s\n", pmu->name, event->name);
}

static int show_matches(const char *query, bool exactly)
{
    const char *split = strstr(query, "::"), *wanted = split ? split + 2 : query;
    int shown = 0;
    for (int id = 0; id < PFM_PMU_MAX; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        if (pfm_get_pmu_info((pfm_pmu_t)id, &pmu) != PFM_SUCCESS)
            continue;
        size_t length = strlen(pmu.name);
        if (split ? split != query + length || !starts_with(query, pmu.name, length)
                  : !pmu.is_present)
            continue;
        for (int idx = pmu.first_event; idx != -1; idx = pfm_get_event_next(idx)) {
            pfm_event_info_t event = {.size = sizeof event};
            pfm_get_event_info(idx, LAYER, &event);
            if (matches(event.name, wanted, exactly)) {
                show_event(&pmu, &event);
                shown++;
            }
        }
        if (split)
            break;
    }
    return shown;
}

/* An event string with attributes, such as INST_RETIRED:ANY_P:u, shows its event. */
static bool show_named(const char *text)
{
    pfm_event_info_t event = {.size = sizeof event};
    pfm_pmu_info_t pmu = {.size = sizeof pmu};
    if (pfm_get_event_info(pfm_find_event(text), LAYER, &event) ||
        pfm_get_pmu_info(event.pmu, &pmu))
        return false;
    show_event(&pmu, &event);
    return true;
}

static int show(const char *query)
{
    if (show_matches(query, true) || show_named(query) || show_matches(query, false))
        return 0;
    fprintf(stderr, "no event matches %s\n", query);
    if (strstr(query, "::"))
        fputs("a PMU that has no id here is shown with LIBPFM_FORCE_PMU=NAME\n", stderr);
    return 1;
}

int main(int argc, char **argv)
{
    names_only = argc > 1 && !strcmp(argv[1], "-L");
    int first = 1 + names_only, status = 0;
    if (first < argc && argv[first][0] == '-') {
        fputs("usage: showevtinfo [-L] [[PMU::]NAME]...\n", stderr);
        return 2;
    }
    pfm_err_t result = pfm_initialize();
    if (result != PFM_SUCCESS) {
        fprintf(stderr, "cannot initialize libpfm: %s\n", pfm_strerror(result));
        return 1;
    }
    if (first == argc)
        show_matches("", false);
    for (int i = first; i < argc; i++)
        status |= show(argv[i]);
    pfm_terminate();
    return status;
}
