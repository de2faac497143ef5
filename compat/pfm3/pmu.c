/* What the library and the current PMU say of themselves. */
#include "pfm3.h"

#include "base/text.h"

pfm_err_t pfm_get_version(unsigned int *version)
{
    if (!version)
        return PFMLIB_ERR_INVAL;
    *version = PFMLIB_VERSION;
    return PFMLIB_SUCCESS;
}

char *pfm_strerror(int code)
{
    static char *const texts[] = {
        [PFMLIB_SUCCESS] = "success",
        [-PFMLIB_ERR_NOTSUPP] = "this model or feature is not supported",
        [-PFMLIB_ERR_INVAL] = "an argument is invalid",
        [-PFMLIB_ERR_NOINIT] = "no PMU is selected: call pfm_initialize first",
        [-PFMLIB_ERR_NOTFOUND] = "no such event",
        [-PFMLIB_ERR_NOASSIGN] = "the events do not fit on the available registers",
        [-PFMLIB_ERR_FULL] = "the buffer is too short",
        [-PFMLIB_ERR_EVTMANY] = "an event is given too often",
        [-PFMLIB_ERR_MAGIC] = "a magic number is wrong",
        [-PFMLIB_ERR_FEATCOMB] = "these features cannot be combined",
        [-PFMLIB_ERR_EVTSET] = "the cache events come from too many sets",
        [-PFMLIB_ERR_EVTINCOMP] = "the branch trace excludes a data EAR in TLB or ALAT mode",
        [-PFMLIB_ERR_TOOMANY] = "too many unit masks",
        [-PFMLIB_ERR_IRRTOOBIG] = "a range is too wide for the debug registers",
        [-PFMLIB_ERR_IRREMPTY] = "a code range is empty",
        [-PFMLIB_ERR_IRRINVAL] = "a range is malformed",
        [-PFMLIB_ERR_IRRTOOMANY] = "too many code ranges",
        [-PFMLIB_ERR_DRRINVAL] = "the list of data ranges is empty",
        [-PFMLIB_ERR_DRRTOOMANY] = "too many data ranges",
        [-PFMLIB_ERR_BADHOST] = "this revision of the CPU lacks the event or feature",
        [-PFMLIB_ERR_IRRALIGN] = "a code range's bounds must be multiples of 16",
        [-PFMLIB_ERR_IRRFLAGS] = "a code range needs a fetch flag",
        [-PFMLIB_ERR_UMASK] = "a unit mask is unknown or missing",
        [-PFMLIB_ERR_NOMEM] = "out of memory",
    };
    return code <= 0 && code >= PFMLIB_ERR_NOMEM ? texts[-code] : "unknown error code";
}

pfm_err_t pfm_list_supported_pmus(int (*print)(const char *format, ...))
{
    if (!print)
        return PFMLIB_ERR_INVAL;
    print("supported PMU models:");
    for (size_t i = 0; pfm3_type_at(i); i++)
        print(" [%s]", pfm3_type_at(i)->name);
    print("\ncurrent PMU model: %s\n", pfm3_current ? pfm3_current->name : "none yet");
    return PFMLIB_SUCCESS;
}

static int copy_name(const char *source, char *name, size_t size)
{
    if (!name || !size)
        return PFMLIB_ERR_INVAL;
    struct pmk_text text = pmk_text_start(name, size);
    pmk_text_add(&text, source);
    return PFMLIB_SUCCESS;
}

pfm_err_t pfm_get_pmu_name_bytype(int number, char *name, size_t maxlen)
{
    const struct pfm3_type *type = pfm3_type_of(number);
    if (!type)
        return PFMLIB_ERR_INVAL;
    bool current = pfm3_current && pfm3_current->type == type;
    return copy_name(current ? pfm3_current->name : type->name, name, maxlen);
}

pfm_err_t pfm_get_pmu_name(char *name, int maxlen)
{
    if (!pfm3_current)
        return PFMLIB_ERR_NOINIT;
    return copy_name(pfm3_current->name, name, maxlen < 0 ? 0 : (size_t)maxlen);
}

pfm_err_t pfm_is_pmu_supported(int type)
{
    if (!pfm3_current)
        return PFMLIB_ERR_NOINIT;
    return pfm3_type_of(type) ? PFMLIB_SUCCESS : PFMLIB_ERR_NOTSUPP;
}

/* Checks that there is a PMU, and somewhere to write, before `statement` runs. */
#define ANSWER(result, statement)      \
    (!pfm3_current ? PFMLIB_ERR_NOINIT \
     : !(result)   ? PFMLIB_ERR_INVAL  \
                   : ((statement), PFMLIB_SUCCESS))

pfm_err_t pfm_get_pmu_type(int *type)
{
    return ANSWER(type, *type = pfm3_current->type->number);
}

pfm_err_t pfm_get_hw_counter_width(unsigned int *width)
{
    return ANSWER(width, *width = pfm3_current->width);
}

pfm_err_t pfm_get_num_events(unsigned int *count)
{
    return ANSWER(count, *count = pfm3_current->event_count);
}

pfm_err_t pfm_get_num_counters(unsigned int *count)
{
    return ANSWER(count, *count = (unsigned)pmk_bit_count(pfm3_current->counters));
}

pfm_err_t pfm_get_num_pmcs(unsigned int *count)
{
    return ANSWER(count, *count = (unsigned)pmk_bit_count(pfm3_current->pmcs));
}

pfm_err_t pfm_get_num_pmds(unsigned int *count)
{
    return ANSWER(count, *count = (unsigned)pmk_bit_count(pfm3_current->pmds));
}

pfm_err_t pfm_get_impl_counters(pfmlib_regmask_t *counters)
{
    return ANSWER(counters, pfm3_fill_regmask(counters, pfm3_current->counters));
}

pfm_err_t pfm_get_impl_pmcs(pfmlib_regmask_t *pmcs)
{
    return ANSWER(pmcs, pfm3_fill_regmask(pmcs, pfm3_current->pmcs));
}

pfm_err_t pfm_get_impl_pmds(pfmlib_regmask_t *pmds)
{
    return ANSWER(pmds, pfm3_fill_regmask(pmds, pfm3_current->pmds));
}
