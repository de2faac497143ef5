/* What LIBPFM_VERBOSE and LIBPFM_DEBUG print. */
#include "pfm4.h"

#include <string.h>

/* A skipped pack changes the answers, no call can tell of it, and the user can mend it. */
static bool is_printed_unasked(const char *warning)
{
    return !strncmp(warning, "skipped ", strlen("skipped "));
}

void pmk_pfm4_log_start(const struct pmk_pfm4 *state)
{
    const char *warning;
    for (size_t i = 0; (warning = pmk_context_warning(state->context, i)); i++)
        if (state->log || is_printed_unasked(warning))
            fprintf(state->log ? state->log : stderr, "libpfm: %s\n", warning);
    for (int n = 0, pmu; state->debug && (pmu = pmk_pmu_present(state->context, n)) >= 0; n++) {
        pmk_pmu_info info = {.size = sizeof info};
        pmk_pmu_get(state->context, pmu, &info);
        fprintf(state->log, "libpfm: found %s (%s)\n", info.name, info.title);
    }
}

static void log_registers(const struct pmk_pfm4 *state, const pmk_encoding *encoding)
{
    pmk_field_info field = {.size = sizeof field};
    int code = -1;
    for (int i = 0; !pmk_field_get(state->context, encoding, i, &field); i++) {
        if (field.code != code)
            fprintf(state->log, "%s[%s=0x%" PRIx64, code < 0 ? "" : "] ", field.register_name,
                    encoding->codes[field.code]);
        code = field.code;
        fprintf(state->log, field.value < 10 ? " %s=%" PRIu64 : " %s=0x%" PRIx64, field.name,
                field.value);
    }
    fprintf(state->log, "%s%s\n", code < 0 ? "" : "] ", encoding->name);
}

static void log_perf(FILE *log, const pmk_perf *perf)
{
    fprintf(log,
            "PERF[type=%" PRId64 " config=0x%" PRIx64 " config1=0x%" PRIx64 " config2=0x%" PRIx64
            " exclude_user=%d exclude_kernel=%d exclude_hv=%d exclude_host=%d exclude_guest=%d"
            " period=%" PRIu64 " freq=%d precise=%" PRIu32 "]\n",
            perf->type, perf->config, perf->config1, perf->config2,
            !!(perf->flags & PMK_PERF_EXCLUDE_USER), !!(perf->flags & PMK_PERF_EXCLUDE_KERNEL),
            !!(perf->flags & PMK_PERF_EXCLUDE_HV), !!(perf->flags & PMK_PERF_EXCLUDE_HOST),
            !!(perf->flags & PMK_PERF_EXCLUDE_GUEST), perf->period, !!(perf->flags & PMK_PERF_FREQ),
            perf->precise);
}

/* Encodes the event again, for the message or the name that the caller may not have asked for. */
void pmk_pfm4_log_encoding(const struct pmk_pfm4 *state, const char *event,
                           pmk_encode_options options)
{
    pmk_encoding encoding;
    pmk_error error;
    options.flags &= ~(uint32_t)PMK_ENCODE_NO_NAME;
    if (pmk_encode(state->context, event, &options, &encoding, &error)) {
        fprintf(state->log, "libpfm: %s%s%s\n", error.message, error.hint[0] ? "; " : "",
                error.hint);
        return;
    }
    pmk_perf perf = encoding.perf;
    bool for_perf = options.dialect != PMK_DIALECT_PFM4_RAW;
    if (for_perf) { /* to show the registers at the levels that the kernel will set */
        options.levels = encoding.levels | PMK_LEVEL_NONE;
        pmk_encode(state->context, event, &options, &encoding, NULL);
    }
    log_registers(state, &encoding);
    if (for_perf)
        log_perf(state->log, &perf);
}
