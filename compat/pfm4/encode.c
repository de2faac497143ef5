/* The encoding calls. A failure writes nothing. */
#include "pfm4.h"

#include <stdlib.h>
#include <string.h>

enum { ALL_LEVELS = PFM_PLM0 | PFM_PLM1 | PFM_PLM2 | PFM_PLM3 | PFM_PLMH };

/* Offsets in perf_event_attr, whose definition only Linux has. */
enum { ATTR_SIZE = 4, ATTR_CONFIG1 = 56, ATTR_CONFIG2 = 64, ATTR_FIRST_SIZE = 64 };

struct answer {
    pmk_encoding encoding;
    int idx;
    char *fstr;
};

__attribute__((always_inline)) static inline pfm_err_t encode(const struct pmk_pfm4 *state,
                                                              const char *event, int dfl_plm,
                                                              pfm_os_t os, bool named,
                                                              struct answer *answer)
{
    pmk_encode_options options = {
        .size = sizeof options,
        .levels = (uint32_t)dfl_plm | PMK_LEVEL_NONE,
        .flags = state->encode_flags | (named ? 0 : PMK_ENCODE_NO_NAME),
        .dialect = pmk_pfm4_dialect(os),
    };
    if (state->log)
        pmk_pfm4_log_encoding(state, event, options);
    pmk_status status = pmk_encode(state->context, event, &options, &answer->encoding, NULL);
    if (status)
        return pmk_pfm4_error(status, event);
    answer->idx = pmk_pfm4_index(state->context, answer->encoding.pmu, answer->encoding.event);
    if (answer->idx < 0)
        return answer->idx;
    answer->fstr = named ? strdup(answer->encoding.name) : NULL;
    return named && !answer->fstr ? PFM_ERR_NOMEM : PFM_SUCCESS;
}

static pfm_err_t encode_raw(const struct pmk_pfm4 *state, const char *event, int dfl_plm,
                            pfm_pmu_encode_arg_t *arg)
{
    if (!pmk_pfm4_size_fits(arg, arg->size, sizeof *arg))
        return PFM_ERR_INVAL;
    struct answer answer;
    pfm_err_t result = encode(state, event, dfl_plm, PFM_OS_NONE, arg->fstr, &answer);
    if (result)
        return result;
    int count = (int)answer.encoding.code_count;
    uint64_t *codes = arg->codes ? arg->codes : malloc((size_t)count * sizeof *codes);
    if (!codes || (arg->codes && arg->count < count)) {
        free(answer.fstr);
        return arg->codes ? PFM_ERR_TOOSMALL : PFM_ERR_NOMEM;
    }
    memcpy(codes, answer.encoding.codes, (size_t)count * sizeof *codes);
    arg->codes = codes;
    arg->count = count;
    arg->idx = answer.idx;
    if (arg->fstr)
        *arg->fstr = answer.fstr;
    return PFM_SUCCESS;
}

/* A program may set the extra words itself, for an event that has one register. */
static void keep_extra_words(pmk_encoding *encoding, const char *attr, uint32_t size)
{
    pmk_perf *perf = &encoding->perf;
    if (encoding->code_count == 1 && !perf->config1)
        memcpy(&perf->config1, attr + ATTR_CONFIG1, sizeof perf->config1);
    if (!perf->config2 && size >= ATTR_CONFIG2 + sizeof perf->config2)
        memcpy(&perf->config2, attr + ATTR_CONFIG2, sizeof perf->config2);
}

static pfm_err_t encode_perf(const struct pmk_pfm4 *state, const char *event, int dfl_plm,
                             pfm_os_t os, pfm_perf_encode_arg_t *arg)
{
    if (!pmk_pfm4_size_fits(arg, arg->size, sizeof *arg) || !arg->attr)
        return PFM_ERR_INVAL;
    uint32_t size;
    memcpy(&size, (char *)arg->attr + ATTR_SIZE, sizeof size);
    size = size ? size : ATTR_FIRST_SIZE;
    if (size < ATTR_FIRST_SIZE)
        return PFM_ERR_INVAL;
    struct answer answer;
    pfm_err_t result = encode(state, event, dfl_plm, os, arg->fstr, &answer);
    if (result)
        return result;
    keep_extra_words(&answer.encoding, (char *)arg->attr, size);
    pmk_status status = pmk_perf_attr(&answer.encoding.perf, arg->attr, size);
    if (status) {
        free(answer.fstr);
        /* The event was found, but the kernel has no PMU to open it on. */
        return status == PMK_ERR_ABSENT_PMU ? PFM_ERR_NOTSUPP : pmk_pfm4_error(status, "");
    }
    arg->idx = answer.idx;
    arg->cpu = answer.encoding.perf.cpu;
    if (arg->fstr)
        *arg->fstr = answer.fstr;
    return PFM_SUCCESS;
}

pfm_err_t pfm_get_os_event_encoding(const char *event, int dfl_plm, pfm_os_t os, void *arg)
{
    const struct pmk_pfm4 *state = pmk_pfm4_get();
    if (!state)
        return PFM_ERR_NOINIT;
    if (!event || !arg || dfl_plm & ~ALL_LEVELS)
        return PFM_ERR_INVAL;
    if ((unsigned)os >= PFM_OS_MAX)
        return PFM_ERR_NOTSUPP;
    return os == PFM_OS_NONE ? encode_raw(state, event, dfl_plm, arg)
                             : encode_perf(state, event, dfl_plm, os, arg);
}

pfm_err_t pfm_get_event_encoding(const char *event, int dfl_plm, char **fstr, int *idx,
                                 uint64_t **codes, int *count)
{
    if (!event || !codes || !count || (!*codes && *count) || (*codes && !*count))
        return PFM_ERR_INVAL;
    pfm_pmu_encode_arg_t arg = {.codes = *codes, .fstr = fstr, .count = *count};
    pfm_err_t result = pfm_get_os_event_encoding(event, dfl_plm, PFM_OS_NONE, &arg);
    if (result)
        return result;
    *codes = arg.codes;
    *count = arg.count;
    if (idx)
        *idx = arg.idx;
    return PFM_SUCCESS;
}

pfm_err_t pfm_get_perf_event_encoding(const char *event, int dfl_plm, struct perf_event_attr *attr,
                                      char **fstr, int *idx)
{
    pfm_perf_encode_arg_t arg = {.attr = attr, .fstr = fstr};
    pfm_err_t result = pfm_get_os_event_encoding(event, dfl_plm, PFM_OS_PERF_EVENT_EXT, &arg);
    if (!result && idx)
        *idx = arg.idx;
    return result;
}

int pfm_get_perf_counter_attr(const char *event, struct perf_event_attr *attr)
{
    return pfm_get_perf_event_encoding(event, PFM_PLM0 | PFM_PLM3, attr, NULL, NULL);
}
