#include "base/embed.h"
#include "catalog/catalog.h"

PMK_EMBED(pmk_builtin_bytes, PMK_TABLE_PATH);

const struct pmk_table *pmk_builtin_table(void)
{
    return pmk_at(pmk_builtin_bytes, 0);
}
