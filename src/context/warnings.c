/* The warnings that a context gathers while it is made. */
#include "context/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

pmk_status pmk_warn(pmk_context *context, pmk_error *error, const char *format, ...)
{
    char **warnings = realloc(context->warnings, (context->warning_count + 1) * sizeof *warnings);
    if (!warnings)
        return pmk_fail_memory(error);
    context->warnings = warnings;
    char raw[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    pmk_error printable;
    pmk_hint(&printable, "%s", raw);
    warnings[context->warning_count] = strdup(printable.hint);
    if (!warnings[context->warning_count])
        return pmk_fail_memory(error);
    context->warning_count++;
    return PMK_OK;
}

const char *pmk_context_warning(const pmk_context *context, size_t index)
{
    return context && index < context->warning_count ? context->warnings[index] : NULL;
}
