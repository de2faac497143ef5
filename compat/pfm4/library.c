/* Starting and stopping the library, and its error codes. */
#include "pfm4.h"

#include "base/library_lock.h"
#include "base/unload.h"
#include "host/host.h"

#include <stdlib.h>
#include <string.h>

_Atomic(const struct pmk_pfm4 *) pmk_pfm4_state;
static struct pmk_pfm4 state;

/* Held only while starting and while handing out ids, so waiting is rare. */
void pmk_pfm4_lock(void)
{
    pmk_lock_library();
}

void pmk_pfm4_unlock(void)
{
    pmk_unlock_library();
}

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
        .cpuinfo = pmk_host_getenv("LIBPFM_PROC_CPUINFO"),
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
    pmk_pfm4_lock();
    pfm_err_t result = pmk_pfm4_get() ? PFM_SUCCESS : start();
    pmk_pfm4_unlock();
    return result;
}

static void stop(void)
{
    pmk_pfm4_lock();
    if (atomic_exchange(&pmk_pfm4_state, NULL)) {
        pmk_pfm4_forget_ids(state.context);
        pmk_context_free(state.context);
    }
    pmk_pfm4_unlock();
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

/* Programs and scripts match these texts, so they are part of the interface. */
const char *pfm_strerror(int code)
{
    static const char texts[][48] = {
        "success",
        "not supported",
        "invalid parameters",
        "pfmlib not initialized",
        "event not found",
        "invalid combination of model specific features",
        "invalid or missing unit mask",
        "out of memory",
        "invalid event attribute",
        "invalid event attribute value",
        "attribute value already set",
        "too many parameters",
        "parameter is too small",
    };
    return code <= 0 && code >= PFM_ERR_TOOSMALL ? texts[-code] : "unknown error code";
}

/* libpfm4 splits a string at its first "::", wherever that is, and takes the left for a PMU. */
static bool has_late_prefix(const char *event)
{
    const char *split = strstr(event, "::");
    return split && strcspn(event, ":.") < (size_t)(split - event);
}

pfm_err_t pmk_pfm4_error(pmk_status status, const char *event)
{
    if (strpbrk(event, ", \t\n"))
        return PFM_ERR_INVAL;
    if (has_late_prefix(event))
        return PFM_ERR_NOTFOUND;
    switch (status) {
    case PMK_ERR_ARGUMENT:
        return PFM_ERR_INVAL;
    case PMK_ERR_NO_MEMORY:
        return PFM_ERR_NOMEM;
    case PMK_ERR_LIMIT:
        return PFM_ERR_TOOMANY;
    case PMK_ERR_TOO_SMALL:
        return PFM_ERR_TOOSMALL;
    case PMK_ERR_UNSUPPORTED:
    case PMK_ERR_SYSTEM:
        return PFM_ERR_NOTSUPP;
    case PMK_ERR_UNKNOWN_ATTRIBUTE:
    case PMK_ERR_NEEDS_MODIFIER:
        return PFM_ERR_ATTR;
    case PMK_ERR_NEEDS_UMASK:
        return PFM_ERR_UMASK;
    case PMK_ERR_CONFLICT:
        return PFM_ERR_FEATCOMB;
    case PMK_ERR_VALUE:
        return PFM_ERR_ATTR_VAL;
    case PMK_ERR_ALREADY_SET:
        return PFM_ERR_ATTR_SET;
    default:
        return PFM_ERR_NOTFOUND;
    }
}
