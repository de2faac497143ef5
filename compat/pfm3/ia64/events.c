/* What the data says of an Itanium event. */
#include "ia64.h"

int pfm3_unit_register(const struct pmk_model *model, enum pfm3_unit unit)
{
    static const char fields[][12] = {"iear_plm", "dear_plm", "btb_plm"};
    const struct pmk_field *field = pfm3_field(model, fields[unit]);
    return field ? field->owner : -1;
}

bool pfm3_turns_on(const struct pmk_model *model, const struct pmk_entry *event,
                   enum pfm3_unit unit)
{
    int number = pfm3_unit_register(model, unit);
    return number >= 0 && event->registers >> number & 1;
}

unsigned pfm3_ear_mode(const struct pmk_model *model, const struct pmk_entry *event)
{
    if (pfm3_turns_on(model, event, PFM3_DEAR))
        return pfm3_take(model, event, "dear_mode");
    return pfm3_field(model, "iear_cache") ? !pfm3_take(model, event, "iear_cache")
                                           : pfm3_take(model, event, "iear_tlb");
}
