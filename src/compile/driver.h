#ifndef PMK_COMPILE_DRIVER_H
#define PMK_COMPILE_DRIVER_H

#include "compile/draft.h"

/* Gives each draft the rules of every `driver` block that names it. */
void pmk_read_drivers(const struct pmk_source *source, const struct pmk_list *drafts);

#endif
