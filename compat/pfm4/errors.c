/* libpfm4's error codes. */
#include "pfm4.h"

#include "api/compat.h"

#include <errno.h>
#include <string.h>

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

pfm_err_t pmk_pfm4_failure_since(const pmk_context *context, uint32_t mark, pfm_err_t otherwise)
{
    int failure = pmk_failure_since(context, mark);
    return !failure ? otherwise : failure == ENOMEM ? PFM_ERR_NOMEM : PFM_ERR_NOTSUPP;
}
