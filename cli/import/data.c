#include "import/data.h"

#include "base/embed.h"
#include "common/memory.h"

PMK_EMBED(import_rules_bytes, IMPORT_RULES_PATH);
PMK_EMBED(import_data_bytes, IMPORT_DATA_PATH);

const char *import_rules_text(void)
{
    return import_rules_bytes;
}

const struct pmk_parsed *import_built_in_data(void)
{
    static struct pmk_parsed *parsed;
    if (parsed)
        return parsed;
    /* The build has compiled this text, so only memory can run out. */
    struct pmk_source_file file = {"data", import_data_bytes, strlen(import_data_bytes)};
    if (pmk_parse_text(&file, &parsed, NULL) != PMK_OK)
        cli_out_of_memory();
    return parsed;
}
