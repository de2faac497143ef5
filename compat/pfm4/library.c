/* Starting and stopping the library. */
#include "pfm4.h"

#include "../common/library_lock.h"
#include "api/compat.h"
#include "base/unload.h"

#include <stdlib.h>
#include <string.h>

_Atomic(const struct pmk_pfm4 *) pmk_pfm4_state;
static struct pmk_pfm4 state;

static bool is_on(const char *variable)
{
    const char *value = getenv(variable);
    return value && strtol(value, NULL, 10) > 0;
}

/* Printed unasked, since the caller's error code cannot list the choices. */
static pfm_err_t refuse_to_start(const pmk_error *error)
{
    if (error->code == PMK_ERR_NO_MEMORY)
        return PFM_ERR_NOMEM;
    fprintf(stderr, "libpfm: %s%s%s%s\n",
            error->code == PMK_ERR_UNKNOWN_PMU ? "LIBPFM_FORCE_PMU: " : "", error->message,
            error->hint[0] ? "; " : "", error->hint);
    return PFM_ERR_NOTSUPP;
}

static pfm_err_t start(void)
{
    char forced[128];
    pmk_context_options options = {
        .size = sizeof options,
        .pmu = getenv("LIBPFM_FORCE_PMU"),
        .disabled_pmus = getenv("LIBPFM_DISABLED_PMUS"),
        .cpuinfo = pmk_trusted_variable("LIBPFM_PROC_CPUINFO"),
        .flags = PMK_CONTEXT_ONLY_PMU,
    };
    if (options.pmu) {
        size_t length = strcspn(options.pmu, ",");
        length = length < sizeof forced ? length : sizeof forced - 1;
        memcpy(forced, options.pmu, length);
        forced[length] = '\0';
        options.pmu = length ? forced : NULL;
    }
    pmk_error error;
    if (pmk_context_new(&options, &state.context, &error))
        return refuse_to_start(&error);
    state.encode_flags = getenv("LIBPFM_ENCODE_INACTIVE") ? PMK_ENCODE_ABSENT : 0;
    state.debug = is_on("LIBPFM_DEBUG");
    state.log = NULL;
    if (state.debug || is_on("LIBPFM_VERBOSE"))
        state.log = getenv("LIBPFM_DEBUG_STDOUT") ? stdout : stderr;
    pmk_pfm4_log_start(&state);
    pmk_watch_for_exit();
    atomic_store_explicit(&pmk_pfm4_state, &state, memory_order_release);
    return PFM_SUCCESS;
}

pfm_err_t pfm_initialize(void)
{
    pmk_lock_library();
    pfm_err_t result = pmk_pfm4_get() ? PFM_SUCCESS : start();
    pmk_unlock_library();
    return result;
}

static void stop(void)
{
    pmk_lock_library();
    if (atomic_exchange(&pmk_pfm4_state, NULL)) {
        pmk_pfm4_forget_ids();
        pmk_pfm4_forget_listing();
        pmk_context_free(state.context);
    }
    pmk_unlock_library();
}

void pfm_terminate(void)
{
    stop();
}

/* It must not call pfm_terminate(), which another copy of libpfm in the process may define. */
__attribute__((destructor)) static void free_if_unloaded(void)
{
    if (pmk_is_being_unloaded())
        stop();
}

int pfm_get_version(void)
{
    return LIBPFM_VERSION;
}
