/* The calls that ask about an Itanium event, whichever PMU is current. */
#include "ia64.h"

/* A descriptor of one model, whichever is current. `event` is NULL for a bad one. */
struct query {
    const struct pmk_model *model;
    const struct pmk_entry *event;
};

static struct query look_up(int type, unsigned descriptor)
{
    const struct pmk_table *table = pmk_builtin_table();
    const char *name = pfm3_type_of(type)->model;
    struct pmk_input input = {name, strlen(name)};
    struct pmk_boxes boxes = pmk_find_boxes(table, input, pmk_whole_word(input));
    const struct pmk_model *model = pmk_at(table, pmk_box(table, boxes.first)->model);
    bool found = boxes.count && descriptor < model->event_count;
    return (struct query){model, found ? pmk_entry(model, descriptor) : NULL};
}

static bool is_unit(struct query it, enum pfm3_unit unit)
{
    return it.event && pfm3_turns_on(it.model, it.event, unit);
}

static bool is_ear(struct query it)
{
    return is_unit(it, PFM3_IEAR) || is_unit(it, PFM3_DEAR);
}

static bool is_in_mode(struct query it, enum pfm3_unit unit, unsigned mode)
{
    return is_unit(it, unit) && pfm3_ear_mode(it.model, it.event) == mode;
}

static unsigned fact(struct query it, const char *field)
{
    return it.event ? pfm3_take(it.model, it.event, field) : 0;
}

static unsigned umask_of(struct query it)
{
    if (is_ear(it))
        return fact(it, is_unit(it, PFM3_IEAR) ? "iear_umask" : "dear_umask");
    return fact(it, "umask");
}

static int group_of(struct query it)
{
    if (pmk_shared_value(it.model, it.event, PFM3_L1_SET) >= 0)
        return PFMLIB_ITA2_EVT_L1_CACHE_GRP;
    return pmk_shared_value(it.model, it.event, PFM3_L2_SET) >= 0 ? PFMLIB_ITA2_EVT_L2_CACHE_GRP
                                                                  : PFMLIB_ITA2_EVT_NO_GRP;
}

static int set_of(struct query it)
{
    int set = pmk_shared_value(it.model, it.event, PFM3_L1_SET);
    return set >= 0 ? set : pmk_shared_value(it.model, it.event, PFM3_L2_SET);
}

/* Each model has the same calls under its own prefix. `answer` may use the query `it`. */
#define TEST(function, type, answer)                 \
    int function(unsigned int descriptor)            \
    {                                                \
        struct query it = look_up(type, descriptor); \
        return (answer) != 0;                        \
    }

#define GETTER(function, type, result_type, applies, answer)    \
    int function(unsigned int descriptor, result_type result[]) \
    {                                                           \
        struct query it = look_up(type, descriptor);            \
        if (!it.event || !result || !(applies))                 \
            return PFMLIB_ERR_INVAL;                            \
        *result = (result_type)(answer);                        \
        return PFMLIB_SUCCESS;                                  \
    }

#define QUERIES(x, type)                                                            \
    TEST(pfm_##x##_is_ear, type, is_ear(it))                                        \
    TEST(pfm_##x##_is_iear, type, is_unit(it, PFM3_IEAR))                           \
    TEST(pfm_##x##_is_iear_cache, type, is_in_mode(it, PFM3_IEAR, PFM3_CACHE_MODE)) \
    TEST(pfm_##x##_is_iear_tlb, type, is_in_mode(it, PFM3_IEAR, PFM3_TLB_MODE))     \
    TEST(pfm_##x##_is_dear, type, is_unit(it, PFM3_DEAR))                           \
    TEST(pfm_##x##_is_dear_cache, type, is_in_mode(it, PFM3_DEAR, PFM3_CACHE_MODE)) \
    TEST(pfm_##x##_is_dear_tlb, type, is_in_mode(it, PFM3_DEAR, PFM3_TLB_MODE))     \
    TEST(pfm_##x##_support_opcm, type, fact(it, "opm"))                             \
    TEST(pfm_##x##_support_iarr, type, fact(it, "iar"))                             \
    TEST(pfm_##x##_support_darr, type, fact(it, "dar"))                             \
    GETTER(pfm_##x##_get_event_maxincr, type, unsigned int, true, fact(it, "most")) \
    GETTER(pfm_##x##_get_event_umask, type, unsigned long, true, umask_of(it))      \
    GETTER(pfm_##x##_get_ear_mode, type, pfmlib_##x##_ear_mode_t, is_ear(it),       \
           pfm3_ear_mode(it.model, it.event))

#define LATER_QUERIES(x, type)                                                    \
    QUERIES(x, type)                                                              \
    TEST(pfm_##x##_is_dear_alat, type, is_in_mode(it, PFM3_DEAR, PFM3_ALAT_MODE)) \
    GETTER(pfm_##x##_get_event_group, type, int, true, group_of(it))              \
    GETTER(pfm_##x##_get_event_set, type, int, true, set_of(it))

QUERIES(ita, PFMLIB_ITANIUM_PMU)
TEST(pfm_ita_is_btb, PFMLIB_ITANIUM_PMU, is_unit(it, PFM3_BTB))
LATER_QUERIES(ita2, PFMLIB_ITANIUM2_PMU)
TEST(pfm_ita2_is_btb, PFMLIB_ITANIUM2_PMU, is_unit(it, PFM3_BTB))
LATER_QUERIES(mont, PFMLIB_MONTECITO_PMU)
TEST(pfm_mont_is_etb, PFMLIB_MONTECITO_PMU, is_unit(it, PFM3_BTB))
