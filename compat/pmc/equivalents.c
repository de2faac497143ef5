/* Reads data/pmc/equivalents.txt: what pmc(3)'s names count on other CPUs. */
#include "internal.h"

#include "base/embed.h"
#include "base/text.h"

PMK_EMBED(pmk_pmc_equivalents, EQUIVALENTS_PATH);

bool pmk_pmc_next_alias(struct pmk_pmc_alias *alias)
{
    const char *at = alias->name ? alias->name + alias->length : pmk_pmc_equivalents;
    for (at += strspn(at, " \r\n"); *at == '#' || *at == '='; at += strspn(at, " \r\n"))
        at += strcspn(at, "\n");
    *alias = (struct pmk_pmc_alias){at, strcspn(at, " \r\n")};
    return alias->length > 0;
}

bool pmk_pmc_equivalent(const pmk_context *context, struct pmk_pmc_alias alias,
                        char event[PMK_MAX_NAME])
{
    const char *at = alias.name + strcspn(alias.name, "=\n");
    for (size_t length; at += strspn(at, "= "), (length = strcspn(at, " \r\n")); at += length) {
        struct pmk_text text = pmk_text_start(event, PMK_MAX_NAME);
        pmk_text_add_bytes(&text, at, length);
        pmk_encoding encoding;
        if (pmk_encode(context, event, NULL, &encoding, NULL) == PMK_OK)
            return true;
    }
    return false;
}
