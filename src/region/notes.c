/* A library must not print, and programs seldom check these calls, so their file says what
 * failed. */
#ifdef __linux__
#include "base/error.h"
#include "region/region.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Besides one for each event, since each may have a reason of its own not to be counted. */
enum { MAX_NOTES = 100 };

static struct pmk_region_note *find_or_add(const pmk_error *error)
{
    struct pmk_region_note **link = &pmk_regions.notes, *last = NULL;
    size_t count = 0, most = MAX_NOTES + pmk_regions.settings.event_count;
    for (; *link; link = &last->next, count++) {
        last = *link;
        if (strcmp(last->error.message, error->message) == 0)
            return last;
    }
    if (count > most)
        return last;
    *link = calloc(1, sizeof **link);
    if (*link && count == most)
        (void)pmk_fail(&(*link)->error, PMK_ERR_LIMIT, "further notes were left out");
    else if (*link)
        (*link)->error = *error;
    return *link;
}

const struct pmk_region_note *pmk_add_error_note(const pmk_error *error)
{
    pthread_mutex_lock(&pmk_regions.lock);
    struct pmk_region_note *note = find_or_add(error);
    if (note)
        note->times++;
    pthread_mutex_unlock(&pmk_regions.lock);
    return note;
}

pmk_status pmk_add_note(pmk_status code, const char *hint, const char *format, ...)
{
    pmk_error error = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    snprintf(error.hint, sizeof error.hint, "%s", hint);
    pmk_add_error_note(&error);
    return code;
}

void pmk_free_notes(struct pmk_region_note *notes)
{
    for (struct pmk_region_note *next; notes; notes = next) {
        next = notes->next;
        free(notes);
    }
}
#endif
