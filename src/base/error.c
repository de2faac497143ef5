#include "base/error.h"

#include "base/bits.h"

#include <stdarg.h>
#include <stdio.h>

/* Messages quote the user's input, which must not reach a terminal or a log raw. */
PMK_PRINTF(3, 0)
static struct pmk_text format_printable(char *buffer, size_t size, const char *format,
                                        va_list arguments)
{
    char raw[sizeof((pmk_error *)0)->message];
    vsnprintf(raw, sizeof raw, format, arguments);
    struct pmk_text text = pmk_text_start(buffer, size);
    for (const char *c = raw; *c; c++) {
        if (*c >= ' ' && *c <= '~')
            pmk_text_add_bytes(&text, c, 1);
        else
            pmk_text_addf(&text, "\\x%02x", (unsigned char)*c);
    }
    return text;
}

void pmk_error_set(pmk_error *error, pmk_status code, struct pmk_span span, int system_error,
                   const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    struct pmk_text text =
        format_printable(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    if (system_error)
        pmk_text_addf(&text, ": %s", strerror(system_error));
    error->code = code;
    error->system_error = system_error;
    error->start = span.start;
    error->length = span.length;
    error->hint[0] = '\0';
}

void pmk_hint(pmk_error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    format_printable(error->hint, sizeof error->hint, format, arguments);
    va_end(arguments);
}

const char *pmk_version(void)
{
    return PMK_VERSION;
}

const char *pmk_status_name(pmk_status status)
{
    /* Arrays, not pointers, so that loading the library relocates nothing. */
    static const char names[][20] = {
        [PMK_OK] = "ok",
        [PMK_ERR_ARGUMENT] = "argument",
        [PMK_ERR_NO_MEMORY] = "no-memory",
        [PMK_ERR_SYSTEM] = "system",
        [PMK_ERR_LIMIT] = "limit",
        [PMK_ERR_TOO_SMALL] = "too-small",
        [PMK_ERR_UNSUPPORTED] = "unsupported",
        [PMK_ERR_PERMISSION] = "permission",
        [PMK_ERR_DATA] = "data",
        [PMK_ERR_SYNTAX] = "syntax",
        [PMK_ERR_UNKNOWN_PMU] = "unknown-pmu",
        [PMK_ERR_ABSENT_PMU] = "absent-pmu",
        [PMK_ERR_UNKNOWN_EVENT] = "unknown-event",
        [PMK_ERR_OTHER_MODEL] = "other-model",
        [PMK_ERR_UNKNOWN_ATTRIBUTE] = "unknown-attribute",
        [PMK_ERR_NEEDS_UMASK] = "needs-umask",
        [PMK_ERR_CONFLICT] = "conflict",
        [PMK_ERR_VALUE] = "value",
        [PMK_ERR_ALREADY_SET] = "already-set",
        [PMK_ERR_NEEDS_MODIFIER] = "needs-modifier",
        [PMK_ERR_NO_FIT] = "no-fit",
        [PMK_ERR_UNKNOWN_METRIC] = "unknown-metric",
        [PMK_ERR_NO_VALUE] = "no-value",
    };
    return (size_t)status < PMK_COUNT_OF(names) ? names[status] : "unknown";
}
