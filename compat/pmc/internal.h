/* What the files of libpmc share. Functions that return an int give 0 or an errno value. */
#ifndef PMK_PMC_INTERNAL_H
#define PMK_PMC_INTERNAL_H

#include <pmc.h>
#include <pmukit/count.h>

#include <stdbool.h>

enum { PMK_PMC_MAX_COUNTERS = 64 };

struct pmk_pmc_class {
    int id;                 /* its types are the next two numbers */
    const char *model;      /* in the catalog; NULL for the generic class */
    const char *names[3];   /* of the class and its types */
    const char *time_stamp; /* what counter 0 counts, where the model has no event for it */
};

struct pmk_pmc_machine {
    pmk_context *context;
    const struct pmk_pmc_class *class;
    int class_pmu; /* has every name of the class; -1 for the generic class */
    int cpu_pmu;   /* has those that this CPU can count */
    int counter_count;
};

/* What to open for a name. */
struct pmk_pmc_choice {
    char event[PMK_MAX_NAME];
    uint64_t counters; /* bit n: it can count on counter n */
    bool scarce;       /* it takes one of the hardware's counters */
};

/* The kernel sums an inherited event over all its heirs, so the process's share needs its own. */
struct pmk_pmc_counter {
    pmk_counters *own, *family; /* NULL until it is configured */
    struct pmk_pmc_choice choice;
    uint64_t reset_value;
    bool running, has_run;
    int failure; /* why a set is missing, in a child that could not open it again */
};

/* machine.c */
int pmk_pmc_identify(struct pmk_pmc_machine *machine);
const char *pmk_pmc_class_or_type_name(int id);
int pmk_pmc_counter_type(const struct pmk_pmc_machine *machine, int counter);

/* events.c */
int pmk_pmc_choose(const struct pmk_pmc_machine *machine, const char *name,
                   struct pmk_pmc_choice *choice);
/* NULL for want of memory or descriptors. */
struct pmc_event *pmk_pmc_list_events(const struct pmk_pmc_machine *machine);

/* equivalents.c: steps through the names that may have an equivalent, from a zeroed struct. */
struct pmk_pmc_alias {
    const char *name;
    size_t length;
};
bool pmk_pmc_next_alias(struct pmk_pmc_alias *alias);
/* Writes the event that an alias stands for on this machine, if there is one. */
bool pmk_pmc_equivalent(const pmk_context *context, struct pmk_pmc_alias alias,
                        char event[PMK_MAX_NAME]);

/* counter.c */
int pmk_pmc_open(const pmk_context *context, struct pmk_pmc_counter *counter, bool with_family);
void pmk_pmc_close(struct pmk_pmc_counter *counter);
int pmk_pmc_start(struct pmk_pmc_counter *counter);
int pmk_pmc_stop(struct pmk_pmc_counter *counter);
int pmk_pmc_read(const struct pmk_pmc_counter *counter, bool with_family, uint64_t *value);

#endif
