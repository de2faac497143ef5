/* AMD's manuals write ExRetInstr for the event that its files, and the data, call ex_ret_instr. */
#include "event/spelled.h"

bool pmk_is_camel_case(struct pmk_input text)
{
    bool lower = false, upper = false;
    for (const char *at = text.bytes; at < pmk_end_of(text); at++) {
        lower |= *at != pmk_upper(*at);
        upper |= *at != pmk_lower(*at);
    }
    return lower && upper;
}

static bool spells_but_for_underscores(struct pmk_input text, const char *name)
{
    for (const char *at = text.bytes;; at++, name++) {
        while (at < pmk_end_of(text) && *at == '_')
            at++;
        name += strspn(name, "_");
        if (at == pmk_end_of(text) || pmk_lower(*at) != pmk_lower(*name))
            return at == pmk_end_of(text) && !*name;
    }
}

const struct pmk_entry *pmk_find_camel_case(const struct pmk_model *model, struct pmk_input text,
                                            uint32_t first, uint32_t count)
{
    const struct pmk_entry *found = NULL;
    for (uint32_t i = pmk_is_camel_case(text) ? 0 : count; i < count; i++) {
        const struct pmk_entry *it = pmk_entry(model, first + i);
        if (!spells_but_for_underscores(text, pmk_entry_name(it)))
            continue;
        if (found &&
            memcmp(pmk_entry_bits(found), pmk_entry_bits(it), PMK_WORDS * sizeof(uint64_t)) != 0)
            return NULL;
        found = found ? found : it;
    }
    return found;
}
