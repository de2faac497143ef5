/* Opening a host: this machine, or one recorded in a folder. */
#include "base/error.h"
#include "host/internal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/auxv.h>
#endif

static bool is_privileged(void)
{
#if defined(__linux__)
    return getauxval(AT_SECURE) != 0; /* also covers file capabilities */
#elif defined(_WIN32)
    return false;
#else
    return getuid() != geteuid() || getgid() != getegid();
#endif
}

const char *pmk_host_getenv(const char *name)
{
    const char *value = getenv(name);
    return value && *value && !is_privileged() ? value : NULL;
}

/* What the marker file of a recording says. Keys that later releases add are passed over. */
struct marker {
    uint64_t version;
    char cpuid[PMK_IDS_TEXT_SIZE]; /* if the identity was given when it was recorded */
};

static bool read_marker_line(void *state, const char *key, const char *value)
{
    struct marker *marker = state;
    if (strcmp(key, "version") == 0)
        pmk_parse_number(value, strlen(value), 10, &marker->version);
    else if (strcmp(key, "cpuid") == 0)
        snprintf(marker->cpuid, sizeof marker->cpuid, "%s", value);
    return true;
}

bool pmk_host_is_recording(const struct pmk_host *host)
{
    struct marker marker = {0};
    pmk_host_scan(host, PMK_RECORDING_MARKER, read_marker_line, &marker);
    return marker.version != 0;
}

/* A folder made by hand needs no marker, but must hold something that we would read. */
static pmk_status check_unmarked(const struct pmk_host *host, pmk_error *error)
{
    pmk_status status = PMK_OK;
    int failure = pmk_host_probe(host, "/.");
    if (failure)
        status = pmk_fail_system(error, PMK_ERR_DATA, failure,
                                 "cannot open the recorded host \"%.300s\"", host->root);
    else if (pmk_host_probe(host, "/proc") && pmk_host_probe(host, "/sys"))
        status = pmk_fail(error, PMK_ERR_DATA,
                          "\"%.300s\" is not a recorded host: it has neither proc nor sys in it",
                          host->root);
    if (status)
        pmk_hint(error, "name a folder made by `pmukit host --record FOLDER`");
    return status;
}

static pmk_status check_recording(const struct pmk_host *host, struct marker *marker,
                                  pmk_error *error)
{
    int failure = pmk_host_scan(host, PMK_RECORDING_MARKER, read_marker_line, marker);
    uint64_t version = marker->version;
    if (failure == ENOENT || failure == ENOTDIR)
        return check_unmarked(host, error);
    if (failure)
        return pmk_fail_system(error, PMK_ERR_DATA, failure,
                               "cannot read \"%.300s" PMK_RECORDING_MARKER "\"", host->root);
    if (version == 0)
        return pmk_fail(error, PMK_ERR_DATA,
                        "\"%.300s" PMK_RECORDING_MARKER "\" is damaged: it gives no version",
                        host->root);
    if (version <= PMK_RECORDING_VERSION)
        return PMK_OK;
    pmk_status status = pmk_fail(error, PMK_ERR_DATA,
                                 "the host \"%.300s\" was recorded in format %llu, and ours is %d",
                                 host->root, (unsigned long long)version, PMK_RECORDING_VERSION);
    pmk_hint(error, "use a newer pmukit");
    return status;
}

static pmk_status identify(struct pmk_host *host, pmk_error *error)
{
    bool live = !host->root && !host->cpuinfo;
    if (live && pmk_identify_from_cpuid(host))
        return PMK_OK;
    int failure = pmk_identify_from_files(host);
    if (live)
        return PMK_OK; /* the kernel's generic events need no /proc */
    if (failure && (host->cpuinfo || failure != ENOENT))
        return pmk_fail_system(error, PMK_ERR_DATA, failure, "cannot read \"%.300s%s\"",
                               host->cpuinfo ? host->cpuinfo : host->root,
                               host->cpuinfo ? "" : "/proc/cpuinfo");
    if (!host->core_type_count)
        pmk_identify_from_cpuid(host);
    return PMK_OK;
}

static bool copy_path(const char *path, char **copy)
{
    if (!path || !*path)
        return true;
    *copy = strdup(path);
    return *copy != NULL;
}

pmk_status pmk_host_open(struct pmk_host *host, const char *root, const char *cpuid,
                         const char *cpuinfo, pmk_error *error)
{
    *host = (struct pmk_host){0};
    struct marker marker = {0};
    pmk_status status = PMK_OK;
    if (!copy_path(root, &host->root) || !copy_path(cpuinfo, &host->cpuinfo))
        status = pmk_fail_memory(error);
    if (!status && host->root)
        status = check_recording(host, &marker, error);
    if (!cpuid || !*cpuid)
        cpuid = marker.cpuid;
    host->assumed = *cpuid != '\0';
    if (!status)
        status = host->assumed ? pmk_identify_from_text(host, cpuid, error) : identify(host, error);
    status = pmk_check_exhaustion(host, 0, status, error);
    if (status)
        pmk_host_close(host);
    return status;
}

void pmk_host_close(struct pmk_host *host)
{
    free(host->root);
    free(host->cpuinfo);
    *host = (struct pmk_host){0};
}
