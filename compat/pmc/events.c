/* The names of the machine's class, and the event string that each stands for. */
#include "internal.h"

#include "api/compat.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>

enum { PERF_TYPE_SOFTWARE = 1, PERF_TYPE_TRACEPOINT = 2, CYCLE_COUNTER = 1 << 0 };

static bool is_name(const char *bytes, size_t length, const char *name)
{
    return !strncmp(bytes, name, length) && !name[length];
}

static bool class_has(const struct pmk_pmc_machine *machine, const char *name, size_t length)
{
    pmk_event_info info = {.size = sizeof info};
    for (int i = 0; pmk_event_get(machine->context, machine->class_pmu, i, PMK_DIALECT_NATIVE,
                                  &info) == PMK_OK;
         i++)
        if (is_name(name, length, info.name))
            return true;
    return false;
}

/* The hardware's counter n is number n + 1, after the cycle counter. */
static uint64_t renumber(uint64_t counters)
{
    if (counters & PMK_FIXED_COUNTER(0))
        return CYCLE_COUNTER;
    return (counters ? counters : UINT64_MAX) << 1;
}

static int choose_in_class(const struct pmk_pmc_machine *machine, const char *name,
                           struct pmk_pmc_choice *choice)
{
    struct pmk_text text = pmk_text_start(choice->event, sizeof choice->event);
    if (machine->class->time_stamp && (!strcmp(name, "tsc") || !strcmp(name, "clock"))) {
        pmk_text_add(&text, machine->class->time_stamp);
        choice->counters = CYCLE_COUNTER;
        return 0;
    }
    pmk_pmu_info pmu = {.size = sizeof pmu};
    if (!class_has(machine, name, strcspn(name, ":")) ||
        pmk_pmu_get(machine->context, machine->cpu_pmu, &pmu) != PMK_OK)
        return ESRCH;
    pmk_text_addf(&text, "%s::%s", pmu.name, name);
    pmk_encoding encoding;
    pmk_status status = pmk_encode(machine->context, choice->event, NULL, &encoding, NULL);
    if (status == PMK_ERR_UNKNOWN_EVENT || status == PMK_ERR_OTHER_MODEL)
        return 0; /* another CPU of the class has it, and here no counter does */
    if (status != PMK_OK || !pmk_text_fits(&text))
        return ESRCH;
    choice->counters = renumber(encoding.counters);
    choice->scarce = true;
    return 0;
}

static int choose_generic(const struct pmk_pmc_machine *machine, const char *name,
                          struct pmk_pmc_choice *choice)
{
    char equivalent[PMK_MAX_NAME];
    struct pmk_text text = pmk_text_start(choice->event, sizeof choice->event);
    for (struct pmk_pmc_alias alias = {0}; !text.length && pmk_pmc_next_alias(&alias);) {
        if (alias.length == strcspn(name, ":") && !memcmp(alias.name, name, alias.length) &&
            pmk_pmc_equivalent(machine->context, alias, equivalent)) {
            pmk_text_add(&text, equivalent);
            name += alias.length;
        }
    }
    pmk_text_add(&text, name);
    pmk_encoding encoding;
    pmk_error error;
    if (!pmk_text_fits(&text))
        return ESRCH;
    if (pmk_encode(machine->context, choice->event, NULL, &encoding, &error) != PMK_OK)
        return error.code == PMK_ERR_PERMISSION ? EACCES : ESRCH;
    choice->counters = UINT64_MAX;
    choice->scarce =
        encoding.perf.type != PERF_TYPE_SOFTWARE && encoding.perf.type != PERF_TYPE_TRACEPOINT;
    return 0;
}

int pmk_pmc_choose(const struct pmk_pmc_machine *machine, const char *name,
                   struct pmk_pmc_choice *choice)
{
    *choice = (struct pmk_pmc_choice){0};
    uint32_t mark = pmk_failure_mark(machine->context);
    int failure = machine->class->model ? choose_in_class(machine, name, choice)
                                        : choose_generic(machine, name, choice);
    int exhaustion = pmk_failure_since(machine->context, mark);
    return exhaustion ? exhaustion : failure;
}

/* The list is walked twice: with no `events` to size it, then to fill it. */
struct listing {
    const struct pmk_pmc_machine *machine;
    struct pmc_event *events;
    char *names;
    size_t count, name_bytes;
    const struct listing *room; /* what the first walk found, while the second fills it */
};

static void add(struct listing *listing, const char *name, size_t length, pmc_evid_t id)
{
    const struct listing *room = listing->room;
    if (room && listing->count < room->count && listing->name_bytes + length < room->name_bytes) {
        char *copy = memcpy(listing->names + listing->name_bytes, name, length);
        listing->events[listing->count] = (struct pmc_event){copy, id};
    }
    listing->count++;
    listing->name_bytes += length + 1;
}

/* Leaves out a name that is incomplete, or that an earlier PMU has listed. */
static void add_generic(struct listing *listing, int pmu, const char *event, const char *umask)
{
    char name[PMK_MAX_NAME];
    struct pmk_text text = pmk_text_start(name, sizeof name);
    pmk_text_addf(&text, "%s%s%s", event, umask ? ":" : "", umask ? umask : "");
    pmk_encoding encoding;
    if (pmk_text_fits(&text) &&
        pmk_encode(listing->machine->context, name, NULL, &encoding, NULL) == PMK_OK &&
        encoding.pmu == pmu)
        add(listing, name, text.length, (pmc_evid_t)listing->count);
}

static void add_pmu(struct listing *listing, int pmu)
{
    const pmk_context *context = listing->machine->context;
    pmk_event_info event = {.size = sizeof event};
    pmk_umask_info umask = {.size = sizeof umask};
    for (int i = 0; pmk_event_get(context, pmu, i, PMK_DIALECT_NATIVE, &event) == PMK_OK; i++) {
        if (pmu == listing->machine->class_pmu) {
            add(listing, event.name, strlen(event.name), (pmc_evid_t)event.code);
            continue;
        }
        add_generic(listing, pmu, event.name, NULL);
        for (int j = 0; pmk_umask_get(context, pmu, i, j, &umask) == PMK_OK; j++)
            add_generic(listing, pmu, event.name, umask.name);
    }
}

static void add_all(struct listing *listing)
{
    const pmk_context *context = listing->machine->context;
    if (listing->machine->class->model) {
        add_pmu(listing, listing->machine->class_pmu);
        return;
    }
    char equivalent[PMK_MAX_NAME];
    for (struct pmk_pmc_alias alias = {0}; pmk_pmc_next_alias(&alias);)
        if (pmk_pmc_equivalent(context, alias, equivalent))
            add(listing, alias.name, alias.length, (pmc_evid_t)listing->count);
    pmk_pmu_info info = {.size = sizeof info};
    for (int n = 0, pmu; (pmu = pmk_pmu_present(context, n)) >= 0; n++)
        if (pmk_pmu_get(context, pmu, &info) == PMK_OK &&
            (info.kind == PMK_KIND_CORE || !strcmp(info.name, "perf")))
            add_pmu(listing, pmu);
}

struct pmc_event *pmk_pmc_list_events(const struct pmk_pmc_machine *machine)
{
    uint32_t mark = pmk_failure_mark(machine->context);
    struct listing size = {.machine = machine};
    add_all(&size);
    struct pmc_event *events = calloc(1, (size.count + 1) * sizeof *events + size.name_bytes);
    if (events)
        add_all(&(struct listing){machine, events, (char *)(events + size.count + 1), 0, 0, &size});
    if (!pmk_failure_since(machine->context, mark))
        return events;
    free(events);
    return NULL;
}
