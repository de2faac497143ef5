/* What the files that word a refusal share. */
#ifndef PMK_CONTEXT_DIAGNOSE_H
#define PMK_CONTEXT_DIAGNOSE_H

#include "context/context.h"

/* How much of a word a message quotes. */
static inline int pmk_quoted_length(struct pmk_word word)
{
    return word.length < 80 ? (int)word.length : 80;
}

static inline const char *pmk_model_name(const struct pmk_model *model)
{
    return pmk_at(model, model->name);
}

#endif
