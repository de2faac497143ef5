/* Compiling `schedule` blocks. A block is compiled once for each layout that it is used with. */
#ifndef PMK_COMPILE_SCHEDULE_H
#define PMK_COMPILE_SCHEDULE_H

#include "catalog/schedule.h"
#include "compile/draft.h"

struct pmk_draft_rule {
    struct pmk_rule record;
    const char *name;
    struct pmk_list tests, transfers;
};

struct pmk_rule_reader {
    const struct pmk_source *source;
    const struct pmk_layout *layout;
    const struct pmk_line *line;
    struct pmk_map operands;  /* those that `bits` lines have named */
    struct pmk_map resources; /* the first rule that shares each */
    struct pmk_list rules[PMK_RULE_KINDS];
};

/* schedule_terms.c. Each of these adds to the rule. */
void pmk_read_condition(const struct pmk_rule_reader *reader, const struct pmk_term *term,
                        struct pmk_draft_rule *rule);
void pmk_read_assignment(const struct pmk_rule_reader *reader, const char *target,
                         const char *value, struct pmk_draft_rule *rule);
void pmk_read_put(const struct pmk_rule_reader *reader, const char *list,
                  struct pmk_draft_rule *rule);
void pmk_name_bits(struct pmk_rule_reader *reader, const char *name, const char *operand);
uint64_t pmk_read_counter_set(const struct pmk_rule_reader *reader, const char *text);

/* schedule_rules.c */
void pmk_read_rule(struct pmk_rule_reader *reader);

/* schedule.c: writes the schedules, and points each model, which is already written, at its own. */
void pmk_put_schedules(const struct pmk_source *source, const struct pmk_list *drafts,
                       struct pmk_output *output);

#endif
