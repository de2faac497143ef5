/* The process's file: one JSON object, which docs/regions.md describes. */
#ifdef __linux__
#include "base/error.h"
#include "base/replace.h"
#include "host/host.h"
#include "region/json.h"
#include "region/region.h"

#include <errno.h>
#include <pmukit/host.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

static void write_rank(FILE *out)
{
    static const char variables[][24] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                         "MV2_COMM_WORLD_RANK", "SLURM_PROCID"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *text = pmk_host_getenv(variables[i]);
        uint64_t rank;
        if (text && pmk_parse_number(text, strlen(text), 10, &rank)) {
            pmk_json_whole(out, ", \"rank\": ", rank);
            return;
        }
    }
    fputs(", \"rank\": null", out);
}

/* What `pmukit report` needs to compute metrics on another machine. Any set has the constants. */
static void write_machine(FILE *out, const struct pmk_region_settings *settings)
{
    pmk_host_info host = {.size = sizeof host};
    pmk_metrics_options options = {.size = sizeof options, .flags = PMK_METRICS_NO_PLAN};
    pmk_metrics_info set = {.size = sizeof set};
    pmk_metrics *metrics = NULL;
    pmk_host_get(settings->context, &host);
    if (pmk_metrics_new(settings->context, "one = 1", &options, &metrics, NULL) == PMK_OK)
        pmk_metrics_get(metrics, &set);
    pmk_json_string(out, ",\n\"scope\": \"thread\", \"cpuid\": ", *host.cpuid ? host.cpuid : NULL);
    fputs(", \"constants\": {", out);
    for (int i = 0; i < set.constant_count; i++) {
        pmk_json_string(out, i ? ", " : "", set.constants[i].name);
        pmk_json_real(out, ": ", set.constants[i].value);
    }
    pmk_json_string(out, "},\n\"metric_list\": ", settings->metrics ? settings->metric_list : NULL);
    pmk_metrics_free(metrics);
}

static bool write_process(FILE *out, const char *host)
{
    pmk_json_string(out, "{\"process\": {\"host\": ", host);
    pmk_json_whole(out, ", \"pid\": ", (uint64_t)getpid());
    write_rank(out);
    pmk_json_string(out, ", \"name\": ", program_invocation_short_name);
    fputc('}', out);
    write_machine(out, &pmk_regions.settings);
    fputs(",\n\"regions\": [", out);
    bool written = pmk_write_region_rows(out);
    fputs("],\n\"notes\": [", out);
    for (const struct pmk_region_note *note = pmk_regions.notes; note; note = note->next)
        pmk_write_region_note(out, note == pmk_regions.notes ? "\n" : ",\n", &note->error,
                              note->times);
    /* A stream in memory that cannot grow sets no error in glibc, but takes no more. */
    return fputs("]}\n", out) >= 0 && written;
}

/* Gives the file's text, to be freed, or NULL for want of memory. */
static char *make_text(const char *host, size_t *length)
{
    char *text = NULL;
    FILE *out = open_memstream(&text, length);
    if (!out)
        return NULL;
    bool written = write_process(out, host);
    if (fclose(out) == 0 && written)
        return text;
    free(text);
    return NULL;
}

/* An earlier process may have had the same number, and its file must stay. */
static char *choose_path(const char *folder, char *host)
{
    for (char *slash = host; (slash = strchr(slash, '/'));)
        *slash = '_';
    for (int copy = 1;; copy++) {
        char *path, suffix[16] = "";
        if (copy > 1)
            snprintf(suffix, sizeof suffix, "-%d", copy);
        if (asprintf(&path, "%s/pmukit-regions.%s.%d%s.json", folder, host, (int)getpid(), suffix) <
            0)
            return NULL;
        if (access(path, F_OK))
            return path;
        free(path);
    }
}

static pmk_status write_file(pmk_error *error)
{
    struct utsname system = {0};
    struct pmk_bytes piece = {0};
    uname(&system);
    char *text = make_text(system.nodename, &piece.length);
    piece.start = text;
    if (!pmk_regions.path && pmk_regions.settings.folder)
        pmk_regions.path = choose_path(pmk_regions.settings.folder, system.nodename);
    pmk_status status = text && pmk_regions.path
                            ? pmk_replace_file(pmk_regions.path, &piece, 1, error)
                            : pmk_fail_memory(error);
    free(text);
    return status;
}

pmk_status pmk_write_region_file(pmk_error *error)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&pmk_regions.lock);
    pmk_status status = pmk_regions.threads ? write_file(error) : PMK_OK;
    pthread_mutex_unlock(&pmk_regions.lock);
    pthread_setcancelstate(cancel_state, NULL);
    return status;
}
#endif
