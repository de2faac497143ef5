/* The stages that bring the vendors' names into a model. docs/data-format.md gives the rules. */
#ifndef PMK_COMPILE_VENDOR_H
#define PMK_COMPILE_VENDOR_H

#include "compile/draft.h"

/* vendor_merge.c */
/* Before any name is merged: flags the curated unit mask of this name as the vendor's. True if
 * there is one, and it is no alias. */
bool pmk_mark_published(const struct pmk_draft *draft, const struct pmk_draft_entry *vendor);
/* True if it overruled a curated name or made an alias: the aliases must be expanded anew. */
bool pmk_merge_name(struct pmk_draft *draft, const struct pmk_draft_entry *vendor);
/* The bits of an event with these unit masks and the defaults of its other groups. False if a
 * group is left without a unit mask. */
bool pmk_sum_bits(const struct pmk_draft *draft, const struct pmk_draft_entry *event,
                  const struct pmk_list *umasks, struct pmk_full_entry *sum);

/* vendor_synonyms.c: once all the names are merged. */
void pmk_mark_synonyms(const struct pmk_draft *draft);

#endif
