/* Recording a machine: a copy of every file that this folder's code may read. */
#include "base/bits.h"
#include "base/error.h"
#include "host/facts.h"
#include "host/internal.h"
#include "host/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#define WRITE_FLAGS (O_WRONLY | O_CREAT | O_EXCL | O_BINARY | O_NOINHERIT)
#define mkdir(path, mode) mkdir(path)
#else
#define WRITE_FLAGS (O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC)
#endif

/* The new recording is made here, inside the target, and then moved into place. */
#define STAGE "/.pmukit-recording"

enum { MAX_FILE_BYTES = 64 << 20 };

struct recorder {
    const struct pmk_host *host;
    struct pmk_host stage;
    int failure; /* the first errno */
};

static void fail(struct recorder *recorder, int failure)
{
    if (!recorder->failure)
        recorder->failure = failure;
}

/* Creates the recording's file `path` and the folders above it. Returns a descriptor, or -1. */
static int create(struct recorder *recorder, const char *path)
{
    char located[PMK_PATH_SIZE];
    if (recorder->failure || !pmk_host_locate(&recorder->stage, path, located)) {
        fail(recorder, ENAMETOOLONG);
        return -1;
    }
    for (char *slash = located + strlen(recorder->stage.root); (slash = strchr(slash, '/'));) {
        *slash = '\0';
        if (mkdir(located, 0777) && errno != EEXIST)
            fail(recorder, errno);
        *slash++ = '/';
    }
    int file = open(located, WRITE_FLAGS, 0666);
    if (file < 0)
        fail(recorder, errno);
    return file;
}

static void append(struct recorder *recorder, int file, const char *bytes, size_t count)
{
    while (count && !recorder->failure) {
        ssize_t written = write(file, bytes, count);
        if (written >= 0) {
            bytes += written;
            count -= (size_t)written;
        } else if (errno != EINTR) {
            fail(recorder, errno);
        }
    }
}

static void finish(struct recorder *recorder, int file)
{
    if (file >= 0 && close(file))
        fail(recorder, errno);
}

static void save(struct recorder *recorder, const char *path, const char *text)
{
    int file = create(recorder, path);
    append(recorder, file, text, strlen(text));
    finish(recorder, file);
}

/* What the machine lacks or hides is left out, but running short of resources spoils the copy. */
static void note_read_failure(struct recorder *recorder, int failure)
{
    if (pmk_is_exhaustion(failure))
        fail(recorder, failure);
}

static void copy_file(struct recorder *recorder, const char *path)
{
    char block[4096];
    int source = pmk_host_open_file(recorder->host, path);
    if (source < 0) {
        note_read_failure(recorder, errno);
        return;
    }
    ssize_t count = read(source, block, sizeof block);
    note_read_failure(recorder, count < 0 ? errno : 0);
    int copy = count < 0 ? -1 : create(recorder, path);
    for (size_t total = 0; count > 0 && !recorder->failure; total += sizeof block) {
        append(recorder, copy, block, (size_t)count);
        count = read(source, block, sizeof block);
        if (count < 0 || total > MAX_FILE_BYTES)
            fail(recorder, count < 0 ? errno : EFBIG);
    }
    finish(recorder, copy);
    close(source);
}

/* Copying by pattern. A "*" in a path stands for every name in that folder. */
struct expansion {
    struct recorder *recorder;
    const char *folder, *rest;
};

static void copy_matches(struct recorder *recorder, const char *folder, const char *pattern);

static bool copy_match(void *state, const char *name)
{
    const struct expansion *expansion = state;
    char path[PMK_PATH_SIZE];
    struct pmk_text text = pmk_text_start(path, sizeof path);
    pmk_text_addf(&text, "%s/%s", expansion->folder, name);
    copy_matches(expansion->recorder, path, expansion->rest);
    return !expansion->recorder->failure;
}

static void copy_matches(struct recorder *recorder, const char *folder, const char *pattern)
{
    char path[PMK_PATH_SIZE];
    struct pmk_text text = pmk_text_start(path, sizeof path);
    const char *star = strstr(pattern, "/*");
    pmk_text_add(&text, folder);
    pmk_text_add_bytes(&text, pattern, star ? (size_t)(star - pattern) : strlen(pattern));
    if (star) {
        struct expansion expansion = {recorder, path, star + 2};
        note_read_failure(recorder, pmk_host_list(recorder->host, path, copy_match, &expansion));
    } else {
        copy_file(recorder, path);
    }
}

static void copy_files(struct recorder *recorder)
{
    static const char patterns[][64] = {
        "/proc/cpuinfo",
        "/proc/service_levels",
        "/proc/sys/kernel/nmi_watchdog",
        "/proc/sys/kernel/osrelease",
        "/proc/sys/kernel/perf_event_paranoid",
        "/sys/hypervisor/type",
        PMK_PMU_FOLDER "/cpu/allow_tsx_force_abort",
        PMK_CPU_FOLDER "/online",
        PMK_CPU_FOLDER "/smt/active",
        PMK_CPU_FOLDER "/*/regs/identification/midr_el1",
        PMK_CPU_FOLDER "/*/topology/core_id",
        PMK_CPU_FOLDER "/*/topology/die_id",
        PMK_CPU_FOLDER "/*/topology/physical_package_id",
        PMK_CPU_FOLDER "/*/topology/core_siblings_list",
        PMK_CPU_FOLDER "/*/topology/thread_siblings_list",
        PMK_NODE_FOLDER "/*/cpulist",
    };
    static const char of_each_pmu[][16] = {"/*/type",     "/*/cpus",     "/*/cpumask", "/*/alias",
                                           "/*/format/*", "/*/events/*", "/*/caps/*"};
    for (size_t i = 0; i < PMK_COUNT_OF(patterns); i++)
        copy_matches(recorder, "", patterns[i]);
    for (size_t i = 0; i < PMK_COUNT_OF(of_each_pmu); i++)
        copy_matches(recorder, PMK_PMU_FOLDER, of_each_pmu[i]);
    char tracefs[PMK_TRACEFS_PATH_SIZE];
    if (!pmk_host_find_tracefs(recorder->host, tracefs))
        copy_matches(recorder, tracefs, "/*/*/id");
}

/* /proc/sysinfo and the device tree hold serial numbers, so they are not copied. Only the one fact
 * that detection reads from each is written. */
static void save_identity_extras(struct recorder *recorder)
{
    for (size_t i = 0; i < recorder->host->core_type_count; i++) {
        const struct pmk_cpu_id *id = &recorder->host->core_types[i].id;
        const struct pmk_attached_chip *chip =
            pmk_attached_chip_named(id->vendor, strlen(id->vendor));
        char path[64], line[64];
        if (i == 0 && strcmp(id->vendor, "s390") == 0) {
            snprintf(line, sizeof line, "Type: %llu\n", (unsigned long long)id->part[0]);
            save(recorder, "/proc/sysinfo", line);
        } else if (chip) {
            snprintf(path, sizeof path, "/proc/device-tree/%s@0/name", chip->node);
            snprintf(line, sizeof line, "%s\n", chip->node);
            save(recorder, path, line);
        }
    }
}

static void save_cpuid(struct recorder *recorder)
{
    static const uint32_t leaves[][2] = {
        {0, 0},    {1, 0},    {7, 0},    {7, 1},          {0xa, 0},        {0x15, 0},
        {0x1a, 0}, {0x23, 0}, {0x23, 1}, {0x80000000, 0}, {0x80000001, 0}, {0x80000022, 0},
    };
    char lines[1024];
    struct pmk_text text = pmk_text_start(lines, sizeof lines);
    for (size_t i = 0; i < PMK_COUNT_OF(leaves); i++) {
        uint32_t leaf = leaves[i][0], last[4], r[4];
        if (pmk_host_cpuid(recorder->host, leaf & 0x80000000, 0, last) && leaf <= last[0] &&
            pmk_host_cpuid(recorder->host, leaf, leaves[i][1], r))
            pmk_text_addf(&text, "%08x %x: %08x %08x %08x %08x\n", (unsigned)leaf,
                          (unsigned)leaves[i][1], (unsigned)r[0], (unsigned)r[1], (unsigned)r[2],
                          (unsigned)r[3]);
    }
    if (text.length)
        save(recorder, PMK_RECORDING_CPUID, lines);
}

static void save_marker(struct recorder *recorder)
{
    char lines[512], identity[PMK_IDS_TEXT_SIZE];
    struct pmk_text text = pmk_text_start(lines, sizeof lines);
    pmk_text_addf(&text, "version: %d\n", PMK_RECORDING_VERSION);
    pmk_host_format_ids(recorder->host, identity, sizeof identity);
    if (recorder->host->assumed)
        pmk_text_addf(&text, "cpuid: %s\n", identity);
    save(recorder, PMK_RECORDING_MARKER, lines);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status, (void)where;
    return kind == FTW_DP ? rmdir(path) : unlink(path);
}

/* Never follows a link out of the folder. */
static void remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static const char parts[][16] = {PMK_RECORDING_MARKER, PMK_RECORDING_CPUID, "/proc", "/sys"};

static int move_part(size_t part, const char *from_folder, const char *to_folder)
{
    char from[PMK_PATH_SIZE + 32], to[PMK_PATH_SIZE + 32];
    snprintf(from, sizeof from, "%s%s", from_folder, parts[part]);
    snprintf(to, sizeof to, "%s%s", to_folder, parts[part]);
    return rename(from, to) && errno != ENOENT ? errno : 0;
}

/* Moves all of a recording's parts, or none. Returns 0 or an errno. */
static int move_parts(const char *from, const char *to)
{
    for (size_t part = 0; part < PMK_COUNT_OF(parts); part++) {
        int failure = move_part(part, from, to);
        if (failure) {
            while (part--)
                move_part(part, to, from);
            return failure;
        }
    }
    return 0;
}

/* Swaps the recordings. The old one is moved into the temporary folder, and is removed with it. */
static int move_into_place(const struct pmk_host *stage, const char *folder)
{
    char old[PMK_PATH_SIZE];
    if (!pmk_host_locate(stage, "/old", old))
        return ENAMETOOLONG;
    int failure = mkdir(old, 0777) ? errno : move_parts(folder, old);
    if (failure)
        return failure;
    failure = move_parts(stage->root, folder);
    if (failure)
        move_parts(old, folder);
    return failure;
}

/* Whether some of the old recording could not be moved back. Only an empty folder can be
 * removed. */
static bool holds_old_parts(const struct pmk_host *stage)
{
    char old[PMK_PATH_SIZE];
    return pmk_host_locate(stage, "/old", old) && rmdir(old) &&
           (errno == ENOTEMPTY || errno == EEXIST);
}

static bool note_entry(void *state, const char *name)
{
    (void)name;
    *(bool *)state = true;
    return false;
}

static pmk_status check_target(const struct pmk_host *target, pmk_error *error)
{
    bool has_entries = false;
    int failure = pmk_host_list(target, "", note_entry, &has_entries);
    if (failure)
        return pmk_fail_system(error, PMK_ERR_SYSTEM, failure, "cannot record into \"%.300s\"",
                               target->root);
    if (!has_entries || pmk_host_is_recording(target) || pmk_exhaustion_since(target, 0))
        return pmk_check_exhaustion(target, 0, PMK_OK, error);
    pmk_status status = pmk_fail(
        error, PMK_ERR_ARGUMENT,
        "\"%.300s\" is not empty and is not a recorded host, so it was left alone", target->root);
    pmk_hint(error, "name a new folder");
    return status;
}

pmk_status pmk_host_write_recording(const struct pmk_host *host, const char *folder,
                                    pmk_error *error)
{
    char root[PMK_PATH_SIZE], stage[PMK_PATH_SIZE];
    struct pmk_host target = {.root = root};
    snprintf(root, sizeof root, "%s", folder);
    if (!pmk_host_locate(&target, STAGE, stage))
        return pmk_fail(error, PMK_ERR_LIMIT, "the folder's name is too long");
    bool created = mkdir(folder, 0777) == 0;
    if (!created && errno != EEXIST)
        return pmk_fail_system(error, PMK_ERR_SYSTEM, errno, "cannot create \"%.300s\"", folder);
    pmk_status status = check_target(&target, error);
    if (status)
        return status;

    struct recorder recorder = {.host = host, .stage = {.root = stage}};
    uint32_t mark = pmk_exhaustion_mark(host);
    remove_tree(stage); /* of a run that was killed */
    copy_files(&recorder);
    save_identity_extras(&recorder);
    save_cpuid(&recorder);
    save_marker(&recorder);
    fail(&recorder, pmk_exhaustion_since(host, mark));
    if (!recorder.failure)
        recorder.failure = move_into_place(&recorder.stage, folder);
    bool stranded = recorder.failure && holds_old_parts(&recorder.stage);
    if (!stranded)
        remove_tree(stage);
    if (!recorder.failure)
        return PMK_OK;
    if (created)
        rmdir(folder);
    status = pmk_fail_system(error, PMK_ERR_SYSTEM, recorder.failure,
                             "cannot record into \"%.300s\"", folder);
    if (stranded)
        pmk_hint(error, "move the earlier recording back from \"%.300s/old\"", stage);
    return status;
}
