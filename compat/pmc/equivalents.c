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

/* A CPU's own names have no small letters. Without a PMU before it, a name that this CPU lacks
 * would be looked for in all of sysfs and tracefs, and might be found on an uncore PMU. */
static bool machine_has(const pmk_context *context, const char *event)
{
    pmk_encoding encoding;
    if (strpbrk(event, "abcdefghijklmnopqrstuvwxyz"))
        return pmk_encode(context, event, NULL, &encoding, NULL) == PMK_OK;
    pmk_pmu_info info = {.size = sizeof info};
    for (int n = 0; pmk_pmu_get(context, pmk_pmu_present(context, n), &info) == PMK_OK &&
                    info.kind == PMK_KIND_CORE;
         n++) {
        char prefixed[PMK_MAX_NAME];
        struct pmk_text text = pmk_text_start(prefixed, sizeof prefixed);
        pmk_text_addf(&text, "%s::%s", info.name, event);
        if (pmk_encode(context, prefixed, NULL, &encoding, NULL) == PMK_OK)
            return pmk_encode(context, event, NULL, &encoding, NULL) == PMK_OK;
    }
    return false;
}

bool pmk_pmc_equivalent(const pmk_context *context, struct pmk_pmc_alias alias,
                        char event[PMK_MAX_NAME])
{
    const char *at = alias.name + strcspn(alias.name, "=\n");
    for (size_t length; at += strspn(at, "= "), (length = strcspn(at, " \r\n")); at += length) {
        struct pmk_text text = pmk_text_start(event, PMK_MAX_NAME);
        pmk_text_add_bytes(&text, at, length);
        if (machine_has(context, event))
            return true;
    }
    return false;
}
