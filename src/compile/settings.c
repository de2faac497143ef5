/* Finding a setting of a model, which may inherit it. */
#include "compile/draft.h"

const struct pmk_line *pmk_last_line(const struct pmk_block *block, const char *keyword)
{
    for (size_t i = block->lines.count; i--;)
        if (pmk_line_is(block->lines.at[i], keyword))
            return block->lines.at[i];
    return NULL;
}

const struct pmk_line *pmk_setting(const struct pmk_draft *draft, const char *keyword)
{
    const struct pmk_line *line = NULL;
    for (size_t i = draft->lineage.count; i-- && !line;)
        line = pmk_last_line(draft->lineage.at[i], keyword);
    return line;
}
